"""The queue as a spreadsheet, and the edited spreadsheet back as decisions."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from yiming.decisions.glossary_files import entries_of, glossary_of_table, read_glossary_table
from yiming.decisions.identity import NOT_FOUND
from yiming.decisions.log import feature_ref
from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.files import AnyPath
from yiming.names.columns import first_filled
from yiming.names.decisions import GlossaryEntry
from yiming.names.records import FeatureRef
from yiming.names.words import name_key
from yiming.review.edition import PlaceFile
from yiming.review.session import Item, Review, checked_name, open_review
from yiming.translator import Translator

_REFERENCE = "review_ref"
_NEEDED = ("name", "name_zh", "approved", _REFERENCE)
_YES = {"yes", "y", "x", "ok", "true", "1", "是", "对", "√", "✓", "✔"}
_NO = {"no", "n", "false", "0", "否", "不", "✗", "×"}


class HeldBackRow(NamedTuple):
    """A row of the sheet that was not applied."""

    where: str
    name: str
    reason: str


class Imported(NamedTuple):
    saved: int
    conflicts: list[HeldBackRow]


class _Edit(NamedTuple):
    where: str
    name: str
    name_zh: str
    retyped: bool
    exported_state: str


def queue_table(review: Review) -> Table:
    """One row for each feature, in the queue's order. The last column ties it to its feature."""
    rows = [
        {
            "name": item.place.name,
            "name_zh": item.translation.name_zh,
            "approved": "yes" if item.approved else "",
            "zh_alts": "|".join(review.choices(item.number)),
            "zh_conf": round(item.translation.confidence, 3),
            "zh_source": str(item.translation.source),
            "zh_origin": item.translation.origin,
            "zh_flags": "|".join(item.translation.flags),
            "category": item.place.category,
            "country": item.place.country,
            "id": item.place.id,
            _REFERENCE: _reference(review, item),
        }
        for item in review.queue()
    ]
    return Table.from_records(rows)


def import_sheet(
    sheet: AnyPath,
    file: PlaceFile | AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
    *,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Imported:
    """Add an edited queue, or a glossary table, to the decisions on `file`.

    >>> import_sheet("examples/glossary.csv", "examples/lakeside.geojson", "imported.sqlite")
    Imported(saved=2, conflicts=[])
    """
    table = read_glossary_table(Path(sheet), encoding)
    # A queue that has lost its last column must not pass for a glossary of approved names.
    is_queue = table.matching([_REFERENCE, "approved", "zh_conf"])
    with open_review(file, decisions, translator) as review:
        return (import_queue if is_queue else import_glossary)(review, table, overwrite=overwrite)


def import_queue(review: Review, sheet: Table, *, overwrite: bool = False) -> Imported:
    """Save, as one decision, each row whose name was retyped or that was marked approved.

    A row is held back if its feature was decided otherwise since the export, unless `overwrite`.
    """
    edits, conflicts = _read_edits(review, sheet)
    if not edits:
        return Imported(0, conflicts)
    with review.exclusive():
        names = {}
        for number, rows in edits.items():
            item, edit = review.item(number), rows[0]
            if reason := _objection(review, item, rows, overwrite):
                conflicts += [HeldBackRow(row.where, row.name, reason) for row in rows]
            elif not item.approved or item.translation.name_zh != edit.name_zh:
                names[number] = edit.name_zh
        if names:
            review.decide_all(names)
    return Imported(len(names), conflicts)


def import_glossary(review: Review, table: Table, *, overwrite: bool = False) -> Imported:
    """Save a glossary table's new entries as one decision, holding back those that disagree."""

    def subject(entry: GlossaryEntry) -> tuple[object, ...]:
        return name_key(entry.name), entry.scope, entry.category, entry.country

    glossary_of_table(table)  # Refuses a table that contradicts itself.
    matches, index = review.drafts.matches, review.drafts.index
    found = entries_of(table)
    entries = matches.with_ids_settled([entry for entry, _ in found])
    rows = index.find([entry.feature for entry in entries])
    new, conflicts, overrides = [], [], []
    with review.exclusive():
        general = {subject(entry): [entry] for entry in matches.general.entries}
        for entry, row, (_, where) in zip(entries, rows, found, strict=True):
            held = matches.entries(row) if entry.is_for_feature else general.get(subject(entry), [])
            now = held[0].name_zh if held and held[0].is_decision else None
            if now not in (None, entry.name_zh) and not overwrite:
                reason = f"the table has {entry.name_zh}, but {now} is already approved"
                conflicts.append(HeldBackRow(where, entry.name, reason))
            elif now != entry.name_zh:
                if entry.is_for_feature and row != NOT_FOUND:
                    # The feature's position is saved too, so that the entry outlives its id.
                    entry = GlossaryEntry.for_feature(index.exact_ref(row), entry.name_zh)
                new.append(entry)
                overrides += held
        if new:
            review.decisions.decide(new, overrides=overrides)
    return Imported(len(new), conflicts)


def _read_edits(review: Review, sheet: Table) -> tuple[dict[int, list[_Edit]], list[HeldBackRow]]:
    """The rows that the editor changed, by feature, and those that cannot be applied."""
    columns = [sheet.column([name]) for name in _NEEDED]
    if missing := [name for name, column in zip(_NEEDED, columns, strict=True) if not column]:
        raise InputError(
            f"{sheet.source} has no column {missing[0]}; "
            "edit a queue from yiming glossary export, and keep its columns"
        )
    changed: dict[int, tuple[_Edit, str]] = {}
    conflicts = []
    for row, cells in enumerate(zip(*(sheet.texts(c) for c in columns if c), strict=True)):
        name, name_zh, mark, reference = map(str.strip, cells)
        feature, _, state = reference.rpartition(":")
        try:
            if edit := _edit_of(sheet.where(row), name, name_zh, mark.casefold(), state.lower()):
                changed[row] = edit, feature
        except InputError as error:
            conflicts.append(HeldBackRow(sheet.where(row), name, str(error)))
    own_rows = _rows_referred_to(review, sheet, {row: each[1] for row, each in changed.items()})
    edits: dict[int, list[_Edit]] = defaultdict(list)
    for row, (edit, _) in changed.items():
        if own_rows[row] in review.feature_of:
            edits[review.feature_of[own_rows[row]]].append(edit)
        else:
            reason = "no feature of this file matches its review_ref"
            conflicts.append(HeldBackRow(edit.where, edit.name, reason))
    return edits, conflicts


def _edit_of(where: str, name: str, name_zh: str, mark: str, state: str) -> _Edit | None:
    """What a row asks for, if anything. `state` tells how it was exported."""
    if mark and mark not in _YES | _NO:
        raise InputError(f"cannot tell what {mark!r} means under approved; write yes or nothing")
    retyped, approved = _digest(name_zh) != state[:-1], mark in _YES
    if not (name or name_zh) or not (retyped or approved != state.endswith("y")):
        return None
    if not retyped and not approved:
        raise InputError("a sheet cannot withdraw an approval; undo it on the review page")
    if mark in _NO:
        raise InputError(f"{name_zh} was typed, but approved says {mark}; write yes or nothing")
    return _Edit(where, name, checked_name(name_zh), retyped, state)


def _rows_referred_to(review: Review, sheet: Table, references: dict[int, str]) -> dict[int, int]:
    """For these rows of the sheet, the row of the file that each one's reference means."""
    index = review.drafts.index
    refs = {row: ref for row, text in references.items() if (ref := _parsed(text))}
    found = dict(zip(refs, index.find(list(refs.values())), strict=True))
    # Yiming 0.1 wrote a digest of the row, which the sheet's own cells help to match.
    names, categories, countries = (
        first_filled(sheet, sheet.matching([name])) for name in ("name", "category", "country")
    )
    for row in references.keys() - refs.keys():
        for own in index.rows_named.get(name_key(names[row]), ()):
            name, category, country, id_, bounds, _ = index.refs[own]
            fields = name, category or categories[row], country or countries[row], id_ or bounds
            if references[row].lower() == "f" + _digest("\t".join(map(str, fields))):
                found[row] = own
    return {row: found.get(row, NOT_FOUND) for row in references}


def _parsed(text: str) -> FeatureRef | None:
    try:
        return feature_ref(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return None


def _objection(review: Review, item: Item, edits: list[_Edit], overwrite: bool) -> str:
    edit, now = edits[0], item.translation.name_zh
    if len({each.name_zh for each in edits}) > 1:
        return "the sheet gives this feature two different names"
    if any(name_key(each.name) != name_key(item.place.name) for each in edits):
        return f"its review_ref belongs to {item.place.name}; were only some columns sorted?"
    if overwrite or now == edit.name_zh or _state(item) == edit.exported_state:
        return ""
    if item.approved:
        return f"the sheet has {edit.name_zh}, but {now} was approved since the export"
    # A draft also differs under another engine or --country, which is no reason to hold it back.
    if edit.retyped or not review.follows_a_decision(item.row):
        return ""
    return f"the approved draft {edit.name_zh} has since become {now}"


def _reference(review: Review, item: Item) -> str:
    ref = review.drafts.index.exact_ref(item.row)
    return f"{json.dumps(ref, ensure_ascii=False, separators=(',', ':'))}:{_state(item)}"


def _state(item: Item) -> str:
    return _digest(item.translation.name_zh.strip()) + ("y" if item.approved else "n")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()

"""Gathering finished work: translations, or ratings with the raters' agreement."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.curation import agreement
from yiming.evaluation.curation.corpus import record_of
from yiming.evaluation.curation.sheets import SheetKey, read_answers, read_key
from yiming.evaluation.files import located
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.rows import USUAL_NAMES
from yiming.evaluation.suites.suite import SuiteItem
from yiming.evaluation.text.matching import holds_term
from yiming.evaluation.text.segments import clean_segment
from yiming.formats import Table, read_table
from yiming.formats.values import column_key, text_of

RATING_SCALE = Scale(1, 5)

_SCORE_NAMES = ("score", "rating")
_RATER_NAMES = ("rater", "annotator", "judge")
_SOURCE_NAMES = (*USUAL_NAMES["src"], "tgt_lang")
_NOT_FAULTY = {"", "no", "n", "false", "0", "-"}
Record = dict[str, Any]


@dataclass(frozen=True)
class CollectedWork:
    """What collected work shows. Translations have only `faulty_sources` and `terms`."""

    translations: int
    ratings: int = 0
    alpha_interval: float | None = None
    alpha_ordinal: float | None = None
    raters: list[agreement.Rater] = field(default_factory=list)
    disputes: list[Record] = field(default_factory=list)
    faulty_sources: list[Record] = field(default_factory=list)
    terms: dict[str, dict[str, int]] = field(default_factory=dict)
    """Each term that is rendered in several ways, with how often; "(other)" is no known form."""
    systems: list[agreement.RatedSystem] = field(default_factory=list)
    """From the one that the raters preferred, if several were rated."""


@dataclass
class _Rated:
    rows: list[Record]
    ratings: dict[str, float] = field(default_factory=dict)


def collect(
    path: Path, *, scale: Scale = RATING_SCALE, encoding: str | None = None
) -> tuple[Table, CollectedWork]:
    """The table that a folder of sheets, or a table of single ratings, amounts to."""
    if not path.is_dir():
        usual = ("id", *USUAL_NAMES["src"], *_SCORE_NAMES, *_RATER_NAMES)
        table = read_table(path, encoding=encoding, expect=usual)
        units = _units_of(table, scale)
        return _summary(units, scale, {}, named=not table.matching(["raters"]))
    key = read_key(path)
    answers = list(read_answers(path, key, encoding))
    if key.work == "translating":
        return _translations(key, answers)
    rated: dict[str, _Rated] = {}
    for name, code, answer, where in answers:
        if answer["score"]:
            job = key.jobs[code]
            row = record_of(job.item.model_copy(update={"terms": {}})) | {"hyp": job.hyp}
            unit = rated.setdefault(code, _Rated([row | {"system": each} for each in job.systems]))
            unit.ratings[name] = scale.rating(answer["score"], where)
            for row in unit.rows if answer["comment"] else ():
                row["comments"] = f"{row.get('comments', '')} {name}: {answer['comment']}".strip()
    terms = _term_renderings((job.item, job.hyp) for job in key.jobs.values())
    return _summary([rated[code] for code in key.jobs if code in rated], scale, terms, named=True)


def _translations(
    key: SheetKey, answers: list[tuple[str, str, dict[str, str], str]]
) -> tuple[Table, CollectedWork]:
    by_code = {code: (name, answer, where) for name, code, answer, where in answers}
    items, faulty = [], []
    for code in filter(by_code.__contains__, key.jobs):
        item, (name, answer, where) = key.jobs[code].item, by_code[code]
        if answer["faulty_source"].lower() not in _NOT_FAULTY:
            faulty.append({"src": item.src, **answer, "where": where})
        elif answer["translation"]:
            meta = item.meta | {"translator": name, "comment": answer["comment"] or None}
            items.append(
                item.model_copy(update={"ref": [answer["translation"], *item.ref], "meta": meta})
            )
    if not items and not faulty:
        raise InputError("no sheet has a translation yet; put the filled sheets back in sheets/")
    terms = _term_renderings((item, item.ref[0]) for item in items)
    findings = CollectedWork(len(items), faulty_sources=faulty, terms=terms)
    return Table.from_records([record_of(item) for item in items]), findings


def _term_renderings(translations: Iterable[tuple[SuiteItem, str]]) -> dict[str, dict[str, int]]:
    counts = defaultdict[str, Counter[str]](Counter)
    for item, text in translations:
        for term, forms in item.terms.items():
            longest_first = sorted(forms, key=len, reverse=True)
            used = (f for f in longest_first if holds_term(text, f, item.tgt_code, inflected=True))
            counts[f"{term} ({item.pair})"][next(used, "(other)")] += 1
    return {term: dict(ways.most_common()) for term, ways in counts.items() if len(ways) > 1}


def _units_of(table: Table, scale: Scale) -> list[_Rated]:
    """Ratings as a list under `raters`, in columns `rater_NAME`, or a row each with `rater`."""
    records = table.records()
    wide = [name for name in table.frame.columns if re.fullmatch(r"rater.+", column_key(name))]
    listed, rater = table.column(["raters"]), table.column([*_RATER_NAMES, "rater_id"])
    if listed or not rater:
        if not listed and not wide:
            table.column(_RATER_NAMES, required=True)
        return [
            _Rated(
                [record],
                {
                    name: scale.rating(cell, table.where(row))
                    for name, cell in _cells(record, listed, wide, table.where(row))
                    if cell.strip()
                },
            )
            for row, record in enumerate(records)
        ]
    score = str(table.column(_SCORE_NAMES, required=True))
    identity = table.matching([*USUAL_NAMES["src"], *USUAL_NAMES["hyp"], "system", "tgt_lang"])
    if not table.matching(USUAL_NAMES["hyp"]):
        identity.append(str(table.column(["id", "item", "segment"], required=True)))
    units: dict[tuple[str, ...], _Rated] = {}
    spellings: dict[str, str] = {}
    for row, cells in enumerate(zip(*map(table.texts, (rater, score, *identity)), strict=True)):
        with located(table.where(row)):
            name, cell, *texts = (" ".join(clean_segment(cell).split()) for cell in cells)
        name = spellings.setdefault(name.casefold(), name)
        rest = {column: v for column, v in records[row].items() if column not in (rater, score)}
        unit = units.setdefault(tuple(texts), _Rated([rest]))
        if cell and (not name or name in unit.ratings):
            cause = f"{name} rated this translation before" if name else "the rater is missing"
            raise InputError(f"{table.where(row)}: {cause}; give one rating for each rater")
        if cell:
            unit.ratings[name] = scale.rating(cell, table.where(row))
    return list(units.values())


def _cells(
    record: Record, listed: str | None, wide: list[str], where: str
) -> Iterator[tuple[str, str]]:
    if not listed:
        yield from ((name.strip(), text_of(record[name])) for name in wide)
        return
    try:
        ratings = list(json.loads(text_of(record[listed]) or "[]"))
    except (ValueError, TypeError):
        raise InputError(f"{where}: {listed} is not a list; write it like [4, 5, 3]") from None
    yield from ((str(number), text_of(rating)) for number, rating in enumerate(ratings))


def _summary(
    units: list[_Rated], scale: Scale, terms: dict[str, dict[str, int]], *, named: bool
) -> tuple[Table, CollectedWork]:
    """`named` says that raters are known, which their bias and `z` need."""
    units = [unit for unit in units if unit.ratings]
    if not units:
        raise InputError("there are no ratings yet; fill in the scores")
    ratings = [unit.ratings for unit in units]
    values = [list(unit.values()) for unit in ratings]
    rows, disputes = [], []
    for unit, z in zip(units, agreement.standardised(ratings), strict=True):
        disputed = agreement.is_disputed(unit.ratings, scale)
        added = {"score": round(fmean(unit.ratings.values()), 4), "n_ratings": len(unit.ratings)}
        added |= {"z": round(z, 4), "disputed": disputed} if named else {"disputed": disputed}
        rows += [row | added for row in unit.rows]
        if disputed:
            shown = {
                name: unit.rows[0][name] for name in ("id", "src", "hyp") if name in unit.rows[0]
            }
            disputes.append(shown | {"ratings": unit.ratings})
    raters = agreement.compare_raters(ratings) if named else []
    findings = CollectedWork(
        translations=len(units),
        ratings=sum(map(len, values)),
        alpha_interval=agreement.krippendorff_alpha(values),
        alpha_ordinal=agreement.krippendorff_alpha(values, ordinal=True),
        raters=raters,
        systems=_systems(units, raters, scale),
        disputes=disputes,
        terms=terms,
    )
    return Table.from_records(rows), findings


def _systems(
    units: list[_Rated], raters: list[agreement.Rater], scale: Scale
) -> list[agreement.RatedSystem]:
    """A system that fell to a harsh rater more often must not lose by it."""
    # A bias is measured against the other raters, so it overstates the distance from their mean.
    panels = [len(unit.ratings) for unit in units if len(unit.ratings) > 1]
    share = 1 - 1 / fmean(panels) if panels else 0
    biases = {rater.name: rater.bias * share for rater in raters}
    given: dict[str, dict[Hashable, float]] = {}
    for unit in units:
        rating = fmean(value - biases.get(name, 0) for name, value in unit.ratings.items())
        for row in unit.rows:
            cells = {column_key(name): text_of(cell) for name, cell in row.items()}
            source = tuple(cells.get(column_key(name), "") for name in _SOURCE_NAMES)
            segment = source if any(source[:-1]) else cells.get("id") or cells.get("segment")
            if system := cells.get("system", "").strip():
                given.setdefault(system, {})[segment] = rating
    return agreement.rank_systems(given, scale) if len(given) > 1 else []

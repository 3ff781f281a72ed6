"""One file under review: its features, and the decisions that an editor makes on them."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from yiming.decisions.glossary_files import combine, glossary_of_log
from yiming.decisions.log import DecisionLog, decisions_beside, is_database
from yiming.decisions.outputs import cells_of_output, save_unmatched
from yiming.decisions.store import with_logs
from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.files import AnyPath
from yiming.geography import Ranking, rank_places
from yiming.names.decisions import (
    Decision,
    GlossaryEntry,
    LabelDecision,
    LabelState,
    LinkDecision,
    Scope,
)
from yiming.names.glossary import Glossary
from yiming.names.records import Link, Place, Relation, Source, Translation
from yiming.review.edition import Edition, PlaceFile
from yiming.review.harm import doubt_of, visibility_of
from yiming.review.shared_words import SharedWord, SharedWords, version_of
from yiming.translator import Translator
from yiming.translator.decided import open_drafts, report_unmatched

MAX_NAME_LENGTH = 256
_SUPPOSED = 1 << 62
"""The precedence of a decision that is only previewed."""


class ConflictError(InputError):
    """A feature has changed since the editor last saw it."""


class Item(NamedTuple):
    """One feature in the queue, with the Chinese that a map would print for it."""

    number: int
    row: int
    place: Place
    translation: Translation
    approved: bool
    version: int
    """Changes with its name and its approval. A decision must quote the version that was seen."""


class Author(NamedTuple):
    """Who makes a decision. With a `request`, the same one sent again is not saved twice."""

    editor: str = ""
    request: str = ""


_LOGIN = Author()


def decisions_path(path: AnyPath, given: AnyPath | None = None) -> Path:
    """Where new decisions on a file go: as `given`, or beside it. A log is its own."""
    return Path(given or (path if is_database(Path(path)) else decisions_beside(path)))


def checked_name(name_zh: str) -> str:
    name_zh = name_zh.strip()
    if not 0 < len(name_zh) <= MAX_NAME_LENGTH:
        raise InputError(f"a Chinese name needs 1 to {MAX_NAME_LENGTH} characters; type it again")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name_zh):
        raise InputError("the Chinese name holds a line break or control character; remove it")
    return name_zh


class Review:
    """A file's features with their Chinese names, kept in step with a log of decisions.

    It is not thread-safe. Other processes may write to the same log, and `catch_up` applies what
    they have written.
    """

    def __init__(
        self,
        edition: Edition,
        decisions: DecisionLog,
        translator: Translator,
        replacing: AnyPath | None = None,
    ) -> None:
        self.edition, self.decisions, self.style = edition, decisions, translator.style
        self.records = decisions.history()
        """The log as far as it has been applied."""
        own = glossary_of_log(self.records[:], decisions.path)
        glossary = with_logs(combine([translator.glossary, own]), [edition.path, replacing])
        earlier = cells_of_output(replacing, edition.path, edition.rows) if replacing else []
        translator = translator.with_glossary(glossary)
        self.drafts = open_drafts(edition.rows, translator, edition.path, earlier)
        if replacing and earlier:
            save_unmatched(self.drafts.matches, glossary, replacing)
        self.features, self.feature_of = self.drafts.index.features, self.drafts.index.feature_of
        self.words = SharedWords(self.drafts)
        self._records_of: dict[int, list[Decision]] = {}
        self._items_of: dict[int, set[int]] = {}
        self._changed_at: dict[int, int] = {}
        self._note(self.records, range(len(edition.places)) if self.records else ())

    @property
    def revision(self) -> int:
        return len(self.records)

    @cached_property
    def fingerprint(self) -> str:
        """Differs between files whose items are numbered differently."""
        refs = (self.drafts.index.refs[rows[0]] for rows in self.features)
        text = "\n".join(f"{ref.id}\t{ref.name}\t{ref.bounds}" for ref in refs)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def item(self, number: int) -> Item:
        if not 0 <= number < len(self.features):
            raise InputError(f"there is no item {number}; reload the page")
        rows, current = self.features[number], self.drafts.current
        row = rows[0] if len(rows) == 1 else self._row_shown(rows)
        approved = all(current[row].source is Source.GLOSSARY for row in rows)
        version = version_of(current[row].name_zh, approved)
        return Item(number, row, self.edition.places[row], current[row], approved, version)

    def queue(self) -> list[Item]:
        """Every feature, in the order of `harm`. The approved ones come last."""
        items = map(self.item, range(len(self.features)))
        return sorted(items, key=lambda i: (i.approved, -self.harm(i), i.translation.confidence))

    @cached_property
    def ranking(self) -> Ranking:
        """The prominence of each row, as maps, search and the index have it."""
        edition, drafts = self.edition, self.drafts
        return rank_places(
            edition.table, edition.places, edition.positions, drafts.first, index=drafts.index
        )

    @cached_property
    def prominence(self) -> list[float]:
        """The prominence of each feature; none for one that the house style leaves off maps."""
        leaders = self.ranking.feature[[rows[0] for rows in self.features]]
        prominence = self.ranking.prominence.copy()
        prominence[list(self.style.omitted_rows(self.edition.table))] = 0
        return list(prominence[leaders].tolist())

    def harm(self, entry: Item | SharedWord) -> float:
        """The chance that a name or a word is wrong, times the visibility of all it reaches."""
        if entry.approved:
            return 0.0
        if isinstance(entry, SharedWord):
            return (1 - entry.confidence) * sum(map(self._visibility, entry.drafts))
        borrowed = sum(map(self._visibility, self.followers(entry.number)))
        return doubt_of(entry.translation) * (self._visibility(entry.number) + borrowed)

    def followers(self, number: int) -> set[int]:
        """The features whose drafts borrow this one's name, directly or through other drafts."""
        drafts, rows = self.drafts, set[int]()
        parents = self.features[number]
        while children := drafts.children(parents):
            parents = [
                row
                for row in children
                if drafts.current[row].source is Source.DERIVED
                and drafts.link_of[row].relation is not Relation.GENERIC
            ]
            rows.update(parents)
        return self.numbers(rows) if rows else rows

    def label(self, number: int) -> LabelState:
        return self.drafts.matches.label_state(self.features[number][0])

    def choices(self, number: int) -> list[str]:
        """The other names on offer: its rows' names and alternatives, now and as drafted."""
        item = self.item(number)
        versions = (self.drafts.current, self.drafts.first)
        known = [version[row] for version in versions for row in self.features[number]]
        names = [name for each in known for name in (each.name_zh, *each.alternatives)]
        return [name for name in dict.fromkeys(names) if name and name != item.translation.name_zh]

    def link(self, number: int) -> Link | None:
        """The link to the feature's origin, from the row that shows it if that has one."""
        rows = [self.item(number).row, *self.features[number]]
        return next((self.drafts.link_of[row] for row in rows if row in self.drafts.link_of), None)

    def derived(self, number: int) -> set[int]:
        """The features named after this one."""
        return self.numbers(self.drafts.children(self.features[number]))

    def follows_a_decision(self, row: int) -> bool:
        """Whether a decision bears on this row, or on one that it derives from."""
        if any(self.drafts.matches.mark(row, self.edition.places[row])):
            return True
        link = self.drafts.link_of.get(row)
        return link is not None and self.follows_a_decision(link.origin)

    def namesakes(self, number: int) -> set[int]:
        """This feature and the others of its name and category."""
        entry = self._entry_for_name(number, "-")
        return self.numbers(self.drafts.rows_touched(Decision(0, "", "", 0, (entry,)))) | {number}

    def preview(self, number: int, name_zh: str, *, everywhere: bool = False) -> dict[int, str]:
        """The other features that `decide` would change, with their new names."""
        self.item(number)
        changed = self.suppose(self._entries(number, checked_name(name_zh), everywhere))
        return {other: name for other, name in changed.items() if other != number}

    def suppose(self, entries: Iterable[GlossaryEntry]) -> dict[int, str]:
        """The features that these entries would change, with their new names. Nothing is saved."""
        names = tuple(entry._replace(precedence=_SUPPOSED) for entry in entries)
        supposed = self.drafts.suppose(Decision(0, "", "", _SUPPOSED, names))
        rows = {number: self.item(number).row for number in sorted(self.numbers(supposed))}
        return {
            number: supposed[row].name_zh
            for number, row in rows.items()
            if row in supposed and supposed[row].name_zh != self.drafts.current[row].name_zh
        }

    def decide(
        self, number: int, name_zh: str, *, seen: int, everywhere: bool = False, by: Author = _LOGIN
    ) -> int:
        """Approve a name for this feature, or for all of its name and category too.

        `seen` is the item's version as the editor saw it. Returns the new record's, once saved.
        """
        name_zh = checked_name(name_zh)
        with self.exclusive():
            return self.saved_before(by) or self._save(
                {number: seen}, by, names=self._entries(number, name_zh, everywhere)
            )

    def word(self, text: str) -> SharedWord:
        """A word that goes by sound in several names. `words` lists them all."""
        if word := self.words.find(text):
            return word
        raise InputError(f"no two names transcribe {text!r}; correct the name itself")

    def preview_word(self, text: str, name_zh: str) -> dict[int, str]:
        """The features that `decide_word` would change, with their new names."""
        return self.suppose([self.word(text).entry(checked_name(name_zh))])

    def decide_word(self, text: str, name_zh: str, *, seen: int, by: Author = _LOGIN) -> int:
        """Settle a word in every name that has it, as one decision. Approved names stay."""
        name_zh = checked_name(name_zh)
        with self.exclusive():
            if version := self.saved_before(by):
                return version
            word = self.word(text)
            if word.version != seen:
                raise _changed_elsewhere(word.text, word.name_zh)
            return self._save({}, by, names=[word.entry(name_zh)])

    def decide_all(self, names: Mapping[int, str]) -> int:
        """Approve a name for each of these features, as one decision."""
        entries = [entry for each in names.items() for entry in self._entries(*each)]
        with self.exclusive():
            return self._save({n: self.item(n).version for n in names}, _LOGIN, names=entries)

    def reject_link(self, number: int, origin: int, *, seen: int, by: Author = _LOGIN) -> int:
        """Record that this feature is not named after feature `origin`."""
        with self.exclusive():
            if version := self.saved_before(by):
                return version
            link, refs = self.link(number), self.drafts.index.refs
            if not link or self.feature_of[link.origin] != origin:
                raise ConflictError("that link no longer exists; look at the name again")
            links = [LinkDecision(refs[link.origin], refs[r], None) for r in self.features[number]]
            return self._save({number: seen}, by, links=links)

    def set_label(self, number: int, state: LabelState | str, *, by: Author = _LOGIN) -> int:
        """Record that maps always label this feature, never do, or decide for themselves."""
        with self.exclusive():
            self.item(number)
            refs = map(self.drafts.index.exact_ref, self.features[number])
            labels = [LabelDecision(ref, LabelState(state)) for ref in refs]
            return self.saved_before(by) or self._save({}, by, labels=labels)

    def undo(self, version: int, *, by: Author = _LOGIN) -> int:
        """Withdraw a decision. Later ones on the same features stand."""
        with self.exclusive():
            return self.saved_before(by) or self.decisions.undo(version, **by._asdict())

    def restore(self, version: int, *, by: Author = _LOGIN) -> int:
        """Make again, as a new decision, one that was undone."""
        with self.exclusive():
            if saved := self.saved_before(by):
                return saved
            if all(record.undoes != version for record in self.records):
                raise InputError(f"decision {version} was not undone, so it cannot be restored")
            undone = self.records[version - 1]
            return self._save(
                {number: self.item(number).version for number in self.items_of(undone)},
                by,
                [entry._replace(precedence=0, cell="") for entry in undone.names],
                [link._replace(precedence=0) for link in undone.links],
                [label._replace(precedence=0) for label in undone.labels],
            )

    def saved_before(self, by: Author) -> int:
        """The version under which this request was saved already, or 0."""
        records = reversed(self.records) if by.request else ()
        return next((record.version for record in records if record.request == by.request), 0)

    def history(self, number: int | None = None) -> list[Decision]:
        """The records on one feature, or all of them, oldest first."""
        return self.records if number is None else self._records_of.get(number, [])

    def items_of(self, record: Decision) -> set[int]:
        return self._items_of[record.undoes or record.version]

    def catch_up(self) -> None:
        """Apply whatever has been added to the log, by this process or another."""
        if records := self.decisions.history(after=self.revision):
            self.records = [*self.records, *records]
            rows: set[int] = set()
            for record in records:
                if record.undoes:
                    rows |= self.drafts.withdraw(self.records[record.undoes - 1])
                else:
                    rows |= self.drafts.add(record)
            self._note(records, rows)

    def changes(self, after: int) -> list[Item]:
        """The items that may have changed since revision `after`."""
        self.catch_up()
        return [self.item(n) for n, revision in self._changed_at.items() if revision > after]

    def table(self) -> Table:
        """The file with every decision applied."""
        self.catch_up()
        return self.drafts.table(self.edition.table)

    def glossary(self) -> Glossary:
        """The entries in force: for each approved feature of this file, and for names and words."""
        self.catch_up()
        matches, index = self.drafts.matches, self.drafts.index
        own = (
            GlossaryEntry.for_feature(index.refs[row], entries[0].name_zh, entries[0].precedence)
            for row in self.feature_of
            if (entries := matches.entries(row))
        )
        return Glossary([*own, *matches.lost_entries, *matches.general.all_entries])

    def numbers(self, rows: Iterable[int]) -> set[int]:
        """The features of these rows."""
        return {self.feature_of[row] for row in rows if row in self.feature_of}

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Be up to date, with other writers kept out, and apply what is decided inside."""
        if self.decisions.is_locked:
            yield
            return
        with self.decisions.exclusive():
            self.catch_up()
            yield
        self.catch_up()

    def _row_shown(self, rows: list[int]) -> int:
        """The most doubtful of a feature's rows that have the name of its most prominent row.

        Approving names every row, so a station must not be shown by the name of its entrance.
        """
        current = self.drafts.current
        if len({current[row].name_zh for row in rows}) > 1:
            printed = current[self.ranking.feature[rows[0]]].name_zh
            rows = [row for row in rows if current[row].name_zh == printed]
        return min(rows, key=lambda row: current[row].confidence)

    @cached_property
    def _highest_prominence(self) -> float:
        return max(self.prominence)

    def _visibility(self, number: int) -> float:
        return visibility_of(self.prominence[number], self.label(number), self._highest_prominence)

    def _entries(self, number: int, name_zh: str, everywhere: bool = False) -> list[GlossaryEntry]:
        index, rows = self.drafts.index, self.features[number]
        refs = list(map(index.exact_ref, rows))
        if not (refs[0].id or refs[0].bounds):
            # Only its name can find such a feature again, so the decision is for the name too.
            refs = [index.refs[rows[0]]]
            everywhere |= len(rows) == len(index.rows_named[index.keys[rows[0]]])
        entries = [GlossaryEntry.for_feature(ref, name_zh) for ref in refs]
        return [*entries, self._entry_for_name(number, name_zh)] if everywhere else entries

    def _entry_for_name(self, number: int, name_zh: str) -> GlossaryEntry:
        name, category, country, *_ = self.edition.places[self.features[number][0]]
        return GlossaryEntry(name, name_zh, Scope.NAME, "", category, country)

    def _save(
        self,
        seen: Mapping[int, int],
        by: Author,
        names: Sequence[GlossaryEntry] = (),
        links: Sequence[LinkDecision] = (),
        labels: Sequence[LabelDecision] = (),
    ) -> int:
        """Write one record, unless a feature has changed from the version that was `seen`."""
        for number, version in seen.items():
            if (item := self.item(number)).version != version:
                raise _changed_elsewhere(item.place.name, item.translation.name_zh)
        rows = [row for number in seen for row in self.features[number]] if names else []
        overrides = [entry for row in rows for entry in self.drafts.matches.entries(row)]
        return self.decisions.decide(names, links, labels, overrides=overrides, **by._asdict())

    def _note(self, records: Iterable[Decision], changed_rows: Iterable[int]) -> None:
        for record in records:
            if record.undoes is None:
                self._items_of[record.version] = self.numbers(self.drafts.rows_touched(record))
            for number in self.items_of(record):
                self._records_of.setdefault(number, []).append(record)
        self._changed_at.update(dict.fromkeys(self.numbers(changed_rows), self.revision))


def _changed_elsewhere(name: str, name_zh: str) -> ConflictError:
    return ConflictError(
        f"{name} was changed elsewhere and now reads {name_zh}; nothing was saved, so decide again"
    )


@contextmanager
def open_review(
    file: PlaceFile | AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
    *,
    most_rows: int | None = None,
    replacing: AnyPath | None = None,
) -> Iterator[Review]:
    """Review `file`, translating it if it needs that. New decisions go beside it by default.

    `replacing` is a file that the result will be written over, whose decisions then hold too.

    >>> with open_review("examples/lakeside.geojson", "reviewed.sqlite") as review:
    ...     item = review.queue()[0]
    ...     version = review.decide(item.number, "试名", seen=item.version)
    ...     review.item(item.number).approved
    True
    """
    file = PlaceFile.of(file)
    if is_database(Path(file.path)):
        raise InputError(f"{file.path} holds decisions; name the file of places that they are for")
    edition = Edition.read(file, most_rows)
    with DecisionLog(decisions_path(file.path, decisions)) as log:
        review = Review(edition, log, translator or Translator(), replacing)
        report_unmatched(review.drafts.matches.unmatched())
        yield review

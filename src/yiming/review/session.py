"""One file under review: its queue, and the decisions that an editor makes on it."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from yiming.errors import InputError
from yiming.formats import Table
from yiming.names.decisions import (
    Decision,
    Decisions,
    LinkDecision,
    Scope,
    decisions_beside,
    is_database,
)
from yiming.names.records import Link, Place, Source, Translation
from yiming.names.tables import with_translations
from yiming.review.drafts import Drafts
from yiming.review.edition import Edition, PlaceFile
from yiming.translator import Translator

MAX_NAME_LENGTH = 256


class ConflictError(InputError):
    """Someone else decided on the same feature since the editor last saw it."""


class Item(NamedTuple):
    """One feature in the queue, shown by the most doubtful of its rows."""

    number: int
    row: int
    place: Place
    translation: Translation
    approved: bool
    version: int
    """The last decision on it, or 0. A new decision must quote it."""


def decisions_path(path: Path, given: Path | None = None, *, must_exist: bool = False) -> Path:
    """Where the decisions on a file are: as `given`, or beside it. A database is its own."""
    found = given or (path if is_database(path) else decisions_beside(path))
    if must_exist and not found.exists():
        raise InputError(
            f"there are no decisions at {found}; make some with yiming review, "
            "or name their file with --decisions"
        )
    return found


def checked_name(name_zh: str) -> str:
    name_zh = name_zh.strip()
    if not 0 < len(name_zh) <= MAX_NAME_LENGTH:
        raise InputError(f"a Chinese name needs 1 to {MAX_NAME_LENGTH} characters; type it again")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name_zh):
        raise InputError("the Chinese name holds a line break or control character; remove it")
    return name_zh


class Review:
    """Not thread-safe. Other processes may write to the same decisions; `catch_up` sees them."""

    def __init__(self, edition: Edition, decisions: Decisions, translator: Translator) -> None:
        self.edition, self.decisions = edition, decisions
        self.drafts = Drafts(edition, translator, decisions.history())
        self.features = edition.features()
        self.feature_of = {row: n for n, rows in enumerate(self.features) for row in rows}
        self._records: dict[int, list[Decision]] = {}
        self._items_of: dict[int, set[int]] = {}
        self._changed_at: dict[int, int] = {}
        self._note(self.drafts.log, range(len(edition.places)) if self.drafts.log else ())

    @property
    def revision(self) -> int:
        return len(self.drafts.log)

    def fingerprint(self) -> str:
        """Differs between files whose items are numbered differently."""
        names = (self.edition.places[rows[0]] for rows in self.features)
        text = "\n".join(f"{place.id}\t{place.name}" for place in names)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def item(self, number: int) -> Item:
        if not 0 <= number < len(self.features):
            raise InputError(f"there is no item {number}; reload the page")
        rows, current = self.features[number], self.drafts.current
        row = rows[0] if len(rows) == 1 else min(rows, key=lambda row: current[row].confidence)
        records = self._records.get(number)
        return Item(
            number,
            row,
            self.edition.places[row],
            current[row],
            approved=all(current[row].source is Source.GLOSSARY for row in rows),
            version=records[-1].version if records else 0,
        )

    def queue(self) -> list[Item]:
        """Every feature, the most doubtful first."""
        items = map(self.item, range(len(self.features)))
        return sorted(items, key=lambda item: (item.approved, item.translation.confidence))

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
        return self._numbers(self.drafts.children(self.features[number]))

    def namesakes(self, number: int) -> set[int]:
        """This feature and the others of its name and category."""
        row = self.features[number][0]
        entry = self.edition.entry(row, "-")._replace(scope=Scope.NAME, id="", bounds=None)
        return self._numbers(self.drafts.rows_touched([Decision(0, "", "", (entry,), (), None)]))

    def preview(self, number: int, name_zh: str, *, everywhere: bool = False) -> dict[int, str]:
        """The derived features that `decide` would change, with their new names."""
        others = self.namesakes(number) if everywhere else set()
        numbers = {number, *(other for other in others if not self.item(other).approved)}
        rows = [row for each in numbers for row in self.features[each]]
        supposed = self.drafts.suppose(rows, checked_name(name_zh))
        return {
            self.feature_of[row]: translation.name_zh
            for row, translation in sorted(supposed.items())
            if translation.name_zh != self.drafts.current[row].name_zh
            and self.feature_of[row] not in numbers
        }

    def decide(self, number: int, name_zh: str, *, seen: int, everywhere: bool = False) -> int:
        """Approve a name for this feature, or for all of its name and category too.

        `seen` is the item's version as the editor saw it. Returns the new version, once saved.
        """
        name_zh = checked_name(name_zh)
        with self._unchanged(number, seen):
            entries = [self.edition.entry(row, name_zh) for row in self.features[number]]
            if everywhere:
                entries.append(entries[0]._replace(scope=Scope.NAME, id="", bounds=None))
            return self.decisions.decide(dict.fromkeys(entries))

    def reject_link(self, number: int, origin: int, *, seen: int) -> int:
        """Record that this feature is not named after feature `origin`."""
        places, link_of = self.edition.places, self.drafts.link_of
        with self._unchanged(number, seen):
            links = [
                LinkDecision(places[link.origin], places[row], None)
                for row in self.features[number]
                if (link := link_of.get(row)) and self.feature_of[link.origin] == origin
            ]
            if not links:
                raise ConflictError("that link no longer exists; look at the name again")
            return self.decisions.decide(links=dict.fromkeys(links))

    def undo(self, version: int) -> int:
        """Withdraw a decision. Later ones on the same features stand."""
        with self.exclusive():
            return self.decisions.undo(version)

    def history(self, number: int | None = None) -> list[Decision]:
        """The records on one feature, or all of them, oldest first."""
        return self.drafts.log if number is None else self._records.get(number, [])

    def items_of(self, record: Decision) -> set[int]:
        return self._items_of[record.undoes or record.version]

    def catch_up(self) -> None:
        """Apply whatever has been added to the decisions, by this process or another."""
        if records := self.decisions.history(after=self.revision):
            self._note(records, self.drafts.advance(records))

    def changes(self, after: int) -> list[Item]:
        """The items that may have changed since revision `after`."""
        self.catch_up()
        return [self.item(n) for n, revision in self._changed_at.items() if revision > after]

    def table(self) -> Table:
        """The file with every decision applied."""
        self.catch_up()
        return with_translations(self.edition.table, self.drafts.current)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Be up to date, with other writers kept out, and apply what is decided inside."""
        with self.decisions.exclusive():
            self.catch_up()
            yield
        self.catch_up()

    @contextmanager
    def _unchanged(self, number: int, seen: int) -> Iterator[None]:
        with self.exclusive():
            item = self.item(number)
            if item.version != seen:
                raise ConflictError(
                    f"{item.place.name} was changed elsewhere and now reads "
                    f"{item.translation.name_zh}; nothing was saved, so decide again"
                )
            yield

    def _note(self, records: Iterable[Decision], changed_rows: Iterable[int]) -> None:
        for record in records:
            if record.undoes is None:
                self._items_of[record.version] = self._numbers(self.drafts.rows_touched([record]))
            for number in self.items_of(record):
                self._records.setdefault(number, []).append(record)
        self._changed_at.update(dict.fromkeys(self._numbers(changed_rows), self.revision))

    def _numbers(self, rows: Iterable[int]) -> set[int]:
        return {self.feature_of[row] for row in rows if row in self.feature_of}


@contextmanager
def open_review(
    file: PlaceFile,
    decisions: Path | None = None,
    translator: Translator | None = None,
    *,
    most_rows: int | None = None,
) -> Iterator[Review]:
    """Review `file`, translating it if it needs that. Decisions go beside it by default."""
    if is_database(file.path):
        raise InputError(f"{file.path} holds decisions; name the file of places that they are for")
    edition = Edition.read(file, most_rows)
    with Decisions(decisions_path(file.path, decisions)) as store:
        yield Review(edition, store, translator or Translator())


def reviewed_table(
    file: PlaceFile, decisions: Path | None = None, translator: Translator | None = None
) -> Table:
    """The rows of `file` with every decision applied."""
    with open_review(file, decisions, translator) as review:
        return review.table()

"""An editor's decisions on names and links, kept in SQLite as a log that only grows.

A later decision overrides an earlier one, and an undo is one more record, so the log is also the
history. Every write is on disk when it returns.
"""

import getpass
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from yiming.errors import InputError, YimingError
from yiming.names.records import Place, Relation

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"YIMD")
_SQLITE_MAGIC = b"SQLite format 3\0"

Bounds = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""


class Scope(StrEnum):
    """What a glossary entry holds for."""

    FEATURE = "feature"
    NAME = "name"
    WORD = "word"
    PLAIN = ""
    """The whole name and, unless the entry has a category, those words inside longer names."""


class GlossaryEntry(NamedTuple):
    """One settled rendering. A category or country narrows it; a feature has an id or bounds."""

    name: str
    name_zh: str
    scope: Scope = Scope.PLAIN
    id: str = ""
    category: str = ""
    country: str = ""
    bounds: Bounds | None = None
    version: int = 0
    """The decision that made the entry, of which the latest wins; 0 in a table."""


class LinkDecision(NamedTuple):
    """That `derived` is named after `origin` in this way, or, with no relation, that it is not."""

    origin: Place
    derived: Place
    relation: Relation | None


class Decision(NamedTuple):
    """One record of the log: what one action settled, or which record it undoes."""

    version: int
    time: str
    editor: str
    names: tuple[GlossaryEntry, ...]
    links: tuple[LinkDecision, ...]
    undoes: int | None


def in_force(log: Iterable[Decision]) -> list[Decision]:
    """The decisions of `log` that have not been undone, oldest first."""
    standing: dict[int, Decision] = {}
    for decision in log:
        if decision.undoes is None:
            standing[decision.version] = decision
        else:
            standing.pop(decision.undoes, None)
    return list(standing.values())


def latest_links(decisions: Iterable[Decision]) -> list[LinkDecision]:
    """The last word on each pair of places, oldest first."""
    latest: dict[tuple[Place, Place], LinkDecision] = {}
    for link in (link for decision in decisions for link in decision.links):
        latest.pop((link.origin, link.derived), None)
        latest[link.origin, link.derived] = link
    return list(latest.values())


def decisions_beside(path: Path) -> Path:
    """Where the decisions on a file of places, or on a graph, are kept by default."""
    return Path(f"{path}.decisions.sqlite")


def is_database(path: Path) -> bool:
    """Whether `path` is a SQLite file other than a GeoPackage, which is read as a table."""
    try:
        with path.open("rb") as file:
            header = file.read(72) if path.is_file() else b""
    except OSError:
        return False
    return header.startswith(_SQLITE_MAGIC) and not header[68:].startswith(b"GP")


class Decisions:
    """The log in one file, which is made if missing. Several processes may share it."""

    def __init__(self, path: Path | str, *, editor: str | None = None) -> None:
        self.path = Path(path)
        self._editor = editor
        try:
            self._db = sqlite3.connect(
                self.path, timeout=10, isolation_level=None, check_same_thread=False
            )
            # A rollback journal, unlike WAL, leaves every confirmed decision in the one file
            # that people copy and back up.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._prepare()
        except sqlite3.Error as error:
            raise InputError(
                f"{self.path}: cannot open it as a file of decisions ({error}); "
                "name one made by yiming review, or a new file in a folder that you can write to"
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other writers out, so that what is read inside is still true when it is written."""
        if self._db.in_transaction:
            yield
            return
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise YimingError(
                f"{self.path}: nothing was saved ({error}); check the disk and try again"
            ) from None

    def decide(
        self, names: Iterable[GlossaryEntry] = (), links: Iterable[LinkDecision] = ()
    ) -> int:
        """Record one action, which is undone as a whole, and return its version."""
        body = {
            "names": [entry[:-1] for entry in names],
            "links": [[link.origin[:4], link.derived[:4], link.relation] for link in links],
        }
        return self._append(body, None)

    def decide_link(self, origin: Place, derived: Place, relation: Relation | None) -> int:
        """Confirm, add or (with no relation) reject one link."""
        return self.decide(links=[LinkDecision(origin, derived, relation)])

    def undo(self, version: int) -> int:
        """Withdraw a decision, which brings back whatever it overrode."""
        with self.exclusive():
            query = "SELECT version, undoes FROM log WHERE ? IN (version, undoes)"
            if self._db.execute(query, [version]).fetchall() != [(version, None)]:
                raise InputError(f"decision {version} is not in force, so it cannot be undone")
            return self._append({"names": [], "links": []}, version)

    def history(self, after: int = 0) -> list[Decision]:
        """Every record later than version `after`, oldest first."""
        query = "SELECT version, time, editor, body, undoes FROM log WHERE version > ? ORDER BY 1"
        try:
            return [_decision(*row) for row in self._db.execute(query, [after])]
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: cannot read it ({error}); restore a backup") from None

    def links(self) -> list[LinkDecision]:
        return latest_links(in_force(self.history()))

    def _append(self, body: object, undoes: int | None) -> int:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        row = [time, self._editor or _login(), json.dumps(body, ensure_ascii=False), undoes]
        with self.exclusive():
            insert = "INSERT INTO log (time, editor, body, undoes) VALUES (?, ?, ?, ?)"
            return self._db.execute(insert, row).lastrowid or 0

    def _prepare(self) -> None:
        if not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            self._db.executescript(
                f"""BEGIN IMMEDIATE;
                CREATE TABLE IF NOT EXISTS log (
                    version INTEGER PRIMARY KEY, time TEXT NOT NULL, editor TEXT NOT NULL,
                    body TEXT NOT NULL, undoes INTEGER UNIQUE REFERENCES log);
                PRAGMA application_id = {_APPLICATION_ID};
                PRAGMA user_version = {FORMAT_VERSION};
                COMMIT;"""
            )
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is another program's database")
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {version} and this Yiming reads "
                f"{FORMAT_VERSION}; upgrade Yiming"
            )


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def _decision(version: int, time: str, editor: str, text: str, undoes: int | None) -> Decision:
    body = json.loads(text)
    names = tuple(
        GlossaryEntry(name, zh, Scope(scope), id_, category, country, box and tuple(box), version)
        for name, zh, scope, id_, category, country, box in body["names"]
    )
    links = tuple(
        LinkDecision(Place(*origin), Place(*derived), relation and Relation(relation))
        for origin, derived, relation in body["links"]
    )
    return Decision(version, time, editor, names, links, undoes)

"""An editor's decisions, kept in SQLite as a log that only grows.

A later decision overrides an earlier one, and an undo is one more record, so the log is also the
history. Every write is on disk when it returns. Reading never creates or changes the file.
"""

import getpass
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from yiming.errors import InputError, YimingError
from yiming.formats.files import AnyPath
from yiming.names.decisions import (
    FIRST_DECISION,
    Decision,
    GlossaryEntry,
    LabelDecision,
    LabelState,
    LinkDecision,
    Scope,
)
from yiming.names.records import FeatureRef, Relation
from yiming.versions import check_version

FORMAT_VERSION = 2
"""Format 2 added labels and the positions of linked features. The first write migrates a file."""

_APPLICATION_ID = int.from_bytes(b"YIMD")
_SQLITE_MAGIC = b"SQLite format 3\0"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SCHEMA = """CREATE TABLE IF NOT EXISTS log (
    version INTEGER PRIMARY KEY, time TEXT NOT NULL, editor TEXT NOT NULL,
    body TEXT NOT NULL, undoes INTEGER UNIQUE REFERENCES log)"""


def decisions_beside(path: AnyPath) -> Path:
    """Where the decisions on a file of places, or on a graph, are kept by default."""
    return Path(f"{Path(path)}.decisions.sqlite")


def is_database(path: Path) -> bool:
    """Whether `path` is a SQLite file other than a GeoPackage, which is read as a table."""
    try:
        with path.open("rb") as file:
            header = file.read(72) if path.is_file() else b""
    except OSError:
        return False
    return header.startswith(_SQLITE_MAGIC) and not header[68:].startswith(b"GP")


class DecisionLog:
    """The log in one file, which the first decision creates. Several processes may share it.

    >>> with DecisionLog("town.gpkg.decisions.sqlite") as log:
    ...     log.decide([GlossaryEntry("Talquin", "塔尔昆")])
    1
    """

    def __init__(self, path: AnyPath, *, editor: str | None = None) -> None:
        self.path, self._editor = Path(path), editor
        self._db: sqlite3.Connection | None = None
        self._records: list[Decision] = []
        if self.path.exists():
            self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._db:
            self._db.close()

    @property
    def is_locked(self) -> bool:
        """Whether the caller is inside `exclusive`."""
        return self._db is not None and self._db.in_transaction

    @contextmanager
    def exclusive(self) -> Iterator[sqlite3.Connection]:
        """Keep other writers out, so that what is read inside is still true when it is written."""
        db = self._connect()
        if db.in_transaction:
            yield db
            return
        saved = len(self._records)
        try:
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db
        except BaseException as error:
            del self._records[saved:]
            if isinstance(error, sqlite3.Error):
                raise YimingError(
                    f"{self.path}: nothing was saved ({error}); check the disk and try again"
                ) from None
            raise

    def decide(
        self,
        names: Iterable[GlossaryEntry] = (),
        links: Iterable[LinkDecision] = (),
        labels: Iterable[LabelDecision] = (),
        *,
        overrides: Sequence[GlossaryEntry] = (),
        editor: str = "",
        request: str = "",
    ) -> int:
        """Record one action, which is undone as a whole, and return its version.

        It wins over `overrides`, even if they were made on a machine whose clock is ahead.
        """
        body = {
            "names": [entry[: GlossaryEntry._fields.index("numbered")] for entry in names],
            "links": list(links),
            "labels": list(labels),
            "cells_seen": {entry.cell: entry.precedence for entry in overrides if entry.cell},
            "request": request,
        }
        after = max((entry.precedence for entry in overrides), default=0)
        return self._append(body, None, editor, after)

    def undo(self, version: int, *, editor: str = "", request: str = "") -> int:
        """Withdraw a decision, which brings back whatever it overrode."""
        refusal = InputError(f"decision {version} is not in force, so it cannot be undone")
        if not self.path.exists():
            raise refusal
        with self.exclusive():
            if all(decision.version != version for decision in in_force(self.history())):
                raise refusal
            return self._append({"request": request}, version, editor)

    def history(self, after: int = 0) -> list[Decision]:
        """Every record later than version `after`, oldest first."""
        if not (self._db or self.path.exists()):
            return []
        db, records = self._connect(), self._records
        query = "SELECT version, time, editor, body, undoes FROM log WHERE version > ? ORDER BY 1"
        try:
            for row in db.execute(query, [len(records)]).fetchall() if _has_tables(db) else ():
                records.append(_decision(records[-1].precedence if records else 0, *row))
        except (sqlite3.Error, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{self.path}: cannot read it ({error}); restore a backup") from None
        return records[after:]

    def _append(self, body: dict[str, Any], undoes: int | None, editor: str, after: int = 0) -> int:
        time = max(datetime.now(UTC), _EPOCH + after * _MICROSECOND)
        text = json.dumps({key: value for key, value in body.items() if value}, ensure_ascii=False)
        row = [time.isoformat(), editor or self._editor or login_name(), text, undoes]
        with self.exclusive() as db:
            db.execute(_SCHEMA)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            insert = "INSERT INTO log (time, editor, body, undoes) VALUES (?, ?, ?, ?)"
            return db.execute(insert, row).lastrowid or 0

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            try:
                db = sqlite3.connect(
                    self.path, timeout=10, isolation_level=None, check_same_thread=False
                )
                # A rollback journal, unlike WAL, leaves every confirmed decision in the one file
                # that people copy and back up.
                db.execute("PRAGMA synchronous = EXTRA")
                self._check_format(db)
            except sqlite3.Error as error:
                raise InputError(
                    f"{self.path}: cannot open it as a file of decisions ({error}); restore it, "
                    "or name another file in a folder that you can write to"
                ) from None
            self._db = db
        return self._db

    def _check_format(self, db: sqlite3.Connection) -> None:
        if not _has_tables(db):
            # SQLite takes a file of one byte for an empty database.
            if self.path.stat().st_size and not is_database(self.path):
                raise sqlite3.DatabaseError("file is not a database")
            return
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is another program's database")
        check_version(self.path, db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)


def in_force(records: Iterable[Decision]) -> list[Decision]:
    """The decisions of one log that have not been undone, oldest first."""
    standing: dict[int, Decision] = {}
    for decision in records:
        if decision.undoes is None:
            standing[decision.version] = decision
        else:
            standing.pop(decision.undoes, None)
    return list(standing.values())


def feature_ref(values: Sequence[Any]) -> FeatureRef:
    """A reference as JSON gives it back, with lists in place of its tuples."""
    ref = FeatureRef(*_with_tuples(values))
    has_bad_bounds = ref.bounds is not None and len(list(map(float, ref.bounds))) != 4
    if has_bad_bounds or not all(isinstance(text, str) for text in ref[:4]):
        raise ValueError("not a reference to a feature")
    return ref


def _with_tuples(values: Sequence[Any]) -> list[Any]:
    return [tuple(value) if isinstance(value, list) else value for value in values]


def _has_tables(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])


def login_name() -> str:
    """The editor of a decision for which no other is named."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def _decision(
    previous: int, version: int, time: str, editor: str, text: str, undoes: int | None
) -> Decision:
    """A row of the log as a record, whose precedence exceeds `previous` whatever the clock said."""
    precedence = max(previous, (datetime.fromisoformat(time) - _EPOCH) // _MICROSECOND) + 1
    body = json.loads(text)

    def dated(own: int = 0) -> int:
        return own if own >= FIRST_DECISION else precedence

    entries = (
        GlossaryEntry(name, zh, Scope(scope), *_with_tuples(rest))
        for name, zh, scope, *rest in body.get("names", ())
    )
    names = tuple(entry._replace(precedence=dated(entry.precedence)) for entry in entries)
    links = tuple(
        LinkDecision(feature_ref(one), feature_ref(other), kind and Relation(kind), dated(*own))
        for one, other, kind, *own in body.get("links", ())
    )
    labels = tuple(
        LabelDecision(feature_ref(feature), LabelState(state), dated(own))
        for feature, state, own in body.get("labels", ())
    )
    seen, request = tuple(body.get("cells_seen", {}).items()), body.get("request", "")
    return Decision(version, time, editor, precedence, names, links, labels, undoes, seen, request)

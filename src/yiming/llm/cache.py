"""Answers kept in SQLite, so that a stopped job resumes and a served model is repeatable."""

import hashlib
import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from yiming.errors import InputError
from yiming.llm.reply import Reply
from yiming.machine import cache_folder
from yiming.versions import check_version

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"YMac")


def default_cache() -> Path:
    """The user's own answer cache."""
    return cache_folder() / "answers.sqlite"


class AnswerCache:
    """Replies by system and prompt, which are stored only as a digest.

    `system` is any text that changes whenever the answers may, such as a model's name and
    revision, or a shell command. Threads and processes can share one file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._access():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Closing a file that exists would drop the locks of this process's other connections.
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._prepare()

    def get(self, system: str, prompts: Iterable[str]) -> dict[str, Reply]:
        """The stored replies among `prompts`."""
        select = "SELECT text, probability, truncated FROM answers WHERE key = ?"
        with self._access():
            return {
                prompt: Reply(text, probability=probability, truncated=bool(truncated))
                for prompt in prompts
                for text, probability, truncated in self._database.execute(
                    select, [_key(system, prompt)]
                )
            }

    def put(self, system: str, replies: Mapping[str, Reply]) -> None:
        """Store replies by prompt. Failures are left out, so that the next run asks again."""
        rows = [
            (_key(system, prompt), reply.text, reply.probability, reply.truncated)
            for prompt, reply in replies.items()
            if not reply.error
        ]
        # The first whole reply stays, so that workers which ask at the same time agree later.
        insert = (
            "INSERT INTO answers VALUES (?, ?, ?, ?) ON CONFLICT (key) DO UPDATE"
            " SET text = excluded.text, probability = excluded.probability,"
            " truncated = excluded.truncated WHERE truncated OR text = ''"
        )
        with self._access(), self._database:
            self._database.executemany(insert, rows)

    def _prepare(self) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT}")
                database.execute(
                    "CREATE TABLE answers (key BLOB PRIMARY KEY, text TEXT NOT NULL,"
                    " probability REAL, truncated INTEGER NOT NULL) WITHOUT ROWID"
                )
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self.path} is not an answer cache; choose another file")
        check_version(self.path, database.execute("PRAGMA user_version").fetchone()[0], FORMAT)
        # A reply is committed as it comes; waiting for the disk each time would slow a fast model.
        # Changing the journal mode fails if another worker holds the lock. The mode is stored in
        # the file, so it is enough that one worker succeeds.
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _access(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (OSError, sqlite3.Error) as error:
                raise InputError(
                    f"cannot use the answer cache {self.path} ({error}); move it or choose another"
                ) from None


def _key(system: str, prompt: str) -> bytes:
    return hashlib.sha256(json.dumps([system, prompt]).encode()).digest()

"""A JSON array or a FeatureCollection, read an item at a time, since it may not fit in memory.

ijson is about as fast, but it would change data. It cannot give a geometry's text, which the
writer copies digit for digit. It rejects the NaN that Python writes, and when it parses numbers as
floats it rejects integers past 64 bits.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from yiming.errors import InputError
from yiming.formats import files
from yiming.formats.geojson import decode_feature, table_of_features, table_of_geojson, with_members
from yiming.formats.jsonl import (
    Record,
    decode_exactly,
    json_fault,
    refuse_surrogates,
    table_of_records,
)
from yiming.formats.spill import Spill
from yiming.formats.table import ReadOptions, Table

Decoder = Callable[[str, int], tuple[Any, int]]
"""Reads the value that starts at an index of a text, and returns it with the index of its end."""

_SPACE = re.compile(r"[ \t\n\r]*")
_LONGEST_TOKEN = 64
"""A number or a word that ends this near the end of what has been read may be cut off."""


def read_document(blocks: Iterator[str], source: str, reading: ReadOptions) -> Iterator[Table]:
    scanner = _Scanner(blocks, source)
    members: Record = {}
    parts: Spill[Table] = Spill()
    try:
        if scanner.peek() == "[":
            for before, records in scanner.array(reading, decode_exactly):
                yield table_of_records(records, source, before=before)
            scanner.take("")
            return
        for _ in scanner.items("{}"):
            key = scanner.key()
            if key == "features" and scanner.peek() == "[":
                groups = scanner.array(reading, decode_feature)
                parts = Spill(table_of_features(found, source, before) for before, found in groups)
            else:
                members[key] = scanner.value(decode_exactly)[0]
        scanner.take("")
    except (ValueError, RecursionError) as error:
        raise scanner.fault(error) from None
    if not len(parts):
        yield table_of_geojson(members, source)
    # A collection's coordinate system may be named after its features.
    yield from (with_members(table, members) for table in parts)


class _Scanner:
    """Walks the outer brackets and commas, and leaves each value inside them to `json`."""

    def __init__(self, blocks: Iterator[str], source: str) -> None:
        self._blocks, self._source = blocks, source
        self._text, self._at = "", 0
        self._lines_read = self._columns_read = 0

    def fault(self, error: Exception) -> InputError:
        """The error, placed in the file and not in the text at hand."""
        if not isinstance(error, json.JSONDecodeError):
            self._drop_read()
        elif error.lineno == 1:
            error.colno += self._columns_read
        return json_fault(error, self._source, self._lines_read + 1)

    def array(self, reading: ReadOptions, decode: Decoder) -> Iterator[tuple[int, list[Any]]]:
        """For each part: how many items lie before it, and its items."""
        values, before = (self.value(decode) for _ in self.items("[]")), 0
        # Parsed, nested JSON takes several times the room of its text.
        for part in reading.grouped(values, lambda item: (1, 4 * item[1])):
            yield before, [value for value, _ in part]
            before += len(part)

    def items(self, brackets: str) -> Iterator[None]:
        """Stop before each item between these brackets, for the caller to read it."""
        self.take(brackets[0])
        is_first = True
        while self.peek() != brackets[1]:
            if not is_first:
                self.take(",")
            is_first = False
            yield
        self.take(brackets[1])

    def key(self) -> str:
        self._expect('"')
        key: str = self.value(decode_exactly)[0]
        self.take(":")
        return key

    def value(self, decode: Decoder) -> tuple[Any, int]:
        """The next value, and the length of its text."""
        self.peek()
        while True:
            try:
                value, end = decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = self._is_near_end(error.pos) or error.msg.startswith("Unterminated")
                if not (may_be_cut and self._read_more()):
                    raise
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    break
        text, self._at = self._text[self._at : end], end
        refuse_surrogates(text)
        return value, len(text)

    def peek(self) -> str:
        """The next character that is not a space; nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> None:
        self._expect(mark)
        self._at += 1

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            problem = f"Expecting {mark!r}" if mark else "Extra data"
            raise json.JSONDecodeError(problem, self._text, self._at)

    def _is_near_end(self, position: int) -> bool:
        return position + _LONGEST_TOKEN > len(self._text)

    def _read_more(self) -> bool:
        """At least double what is unread, so that a long value is not parsed many times."""
        unread, more = self._text[self._at :], ""
        while len(more) <= len(unread) and (block := next(self._blocks, "")):
            more += block
        if more:
            files.check_size(len(unread), f"one value in {self._source}")
            self._drop_read()
            self._text += more
        return bool(more)

    def _drop_read(self) -> None:
        read, self._text, self._at = self._text[: self._at], self._text[self._at :], 0
        self._lines_read += read.count("\n")
        self._columns_read = len(read.rpartition("\n")[2]) + self._columns_read * ("\n" not in read)

"""A text that readers go over more than once, though it came from a pipe or is very long."""

import io
from collections.abc import Iterable, Iterator

from yiming.formats.files import BLOCK_BYTES
from yiming.formats.spill import scratch_file, spilling


class BufferedText:
    def __init__(self, blocks: Iterable[str]) -> None:
        self._file = scratch_file(self)
        self.has_quotes = False
        for block in blocks:
            self.has_quotes |= '"' in block
            with spilling():
                self._file.write(block.encode())
        self._text = io.TextIOWrapper(self._file, "utf-8", newline="")
        self._text.seek(0)
        self.start = self._text.read(BLOCK_BYTES)
        """The start of the text, from which a reader tells the format and finds the header."""

    def lines(self) -> Iterator[str]:
        """Lines with their endings: LF, CRLF or CR. A second call rewinds the first one's file."""
        self._text.seek(0)
        # Unlike the file's own iterator, this one keeps the file's owner alive.
        yield from iter(self._text.readline, "")

    def blocks(self) -> Iterator[str]:
        self._text.seek(0)
        while block := self._text.read(BLOCK_BYTES):
            yield block

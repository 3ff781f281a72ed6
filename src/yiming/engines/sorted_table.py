"""Large data files that are looked up in place, since a dictionary of them takes long to build."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path


class SortedTable:
    """A tab-separated file: comments, a header, and then rows in the order of their UTF-8 bytes."""

    def __init__(self, path: Path) -> None:
        lines = path.read_bytes().splitlines()
        header = next((row for row, line in enumerate(lines) if not line.startswith(b"#")), 0)
        del lines[: header + 1]
        self._lines = lines

    def get(self, key: str) -> str | None:
        """The rest of the row that begins with the cell, or the tab-joined cells, of `key`."""
        start = key.encode(errors="replace") + b"\t"
        row = bisect_left(self._lines, start)
        if row < len(self._lines) and self._lines[row].startswith(start):
            return self._lines[row][len(start) :].decode()
        return None

    def first_cells(self) -> Iterator[str]:
        return (line.partition(b"\t")[0].decode() for line in self._lines)


def write_sorted_table(path: Path, header: str, rows: Iterable[str]) -> None:
    path.write_bytes(b"\n".join([header.encode(), *sorted(row.encode() for row in rows), b""]))

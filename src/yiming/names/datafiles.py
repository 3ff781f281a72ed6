"""The language data that ships in `data/` folders: tab-separated files that an editor can read."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

DATA = Path(__file__).with_name("data")


def read_rows(name: str, folder: Path = DATA) -> list[list[str]]:
    """The rows of a data file, without its comments and header, padded to the header's width."""
    header, *rows = (line.split("\t") for line in read_lines(name, folder))
    return [row + [""] * (len(header) - len(row)) for row in rows]


def split_cell(cell: str) -> tuple[str, ...]:
    """The values of a cell that lists several."""
    return tuple(cell.split("|")) if cell else ()


def read_lines(name: str, folder: Path = DATA) -> list[str]:
    """The header and rows of a data file."""
    lines = (folder / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and line[0] != "#"]


class SortedTable(Mapping[str, list[str]]):
    """The rest of each row by its first cell, in a file whose rows are sorted by their bytes.

    It is searched in place, because building a dictionary of a large file slows every start.
    """

    def __init__(self, path: Path) -> None:
        self._rows = path.read_bytes().splitlines()
        header = next((n for n, line in enumerate(self._rows) if not line.startswith(b"#")), 0)
        del self._rows[: header + 1]

    def get(self, key: str, default: object = None) -> list[str]:
        """The rests of the rows with this first cell; an empty list if there is none."""
        start, rows, found = key.encode(errors="replace") + b"\t", self._rows, []
        row = bisect_left(rows, start)
        while row < len(rows) and rows[row].startswith(start):
            found.append(rows[row][len(start) :].decode())
            row += 1
        return found

    def __getitem__(self, key: str) -> list[str]:
        if found := self.get(key):
            return found
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(row.partition(b"\t")[0].decode() for row in self._rows))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def keys_from(self, prefix: str) -> list[str]:
        """The first cells that begin with a prefix."""
        start = prefix.encode(errors="replace")
        rows = self._rows[bisect_left(self._rows, start) : bisect_left(self._rows, start + b"\xff")]
        return list(dict.fromkeys(row.partition(b"\t")[0].decode() for row in rows))


def write_sorted_table(path: Path, header: str, rests: Mapping[str, Sequence[str]]) -> None:
    """Write a file for `SortedTable`. The rows of one key keep their order."""
    rows = (f"{key}\t{rest}\n" for key in sorted(rests) for rest in rests[key])
    path.write_bytes(f"{header}\n{''.join(rows)}".encode())

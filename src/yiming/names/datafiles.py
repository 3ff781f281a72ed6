"""The language data that ships in `data/` folders: tab-separated files that an editor can read."""

from pathlib import Path

DATA = Path(__file__).with_name("data")


def read_rows(name: str, folder: Path = DATA) -> list[list[str]]:
    """The rows of a data file, without its comments and header, padded to the header's width."""
    header, *rows = (line.split("\t") for line in read_lines(name, folder))
    return [row + [""] * (len(header) - len(row)) for row in rows]


def split_cell(cell: str) -> tuple[str, ...]:
    """The values of a cell that lists several."""
    return tuple(cell.split("|")) if cell else ()


def read_index(name: str, folder: Path = DATA) -> dict[str, list[str]]:
    """The rest of each line of a data file, by its first cell in lower case, to be split on use."""
    index: dict[str, list[str]] = {}
    for line in read_lines(name, folder)[1:]:
        key, _, rest = line.partition("\t")
        index.setdefault(key.lower(), []).append(rest)
    return index


def read_lines(name: str, folder: Path = DATA) -> list[str]:
    """The header and rows of a data file."""
    lines = (folder / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and line[0] != "#"]

"""What the readers and writers of evaluation share: versions, and errors that say where."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from yiming.errors import InputError
from yiming.formats import read_lines
from yiming.formats.kinds import suffix_of
from yiming.versions import check_version

_TABLES = {
    ".csv", ".json", ".jsonl", ".ndjson", ".ods", ".parquet", ".tab", ".tsv", ".xls", ".xlsx",
}  # fmt: skip
_SPLITS = {"train": "train", "dev": "dev", "val": "dev", "test": "test"}

STRICT = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
"""For what people write by hand, where an unknown field is a mistake."""

_Model = TypeVar("_Model", bound=BaseModel)


def read_versioned(
    path: Path, parse: Callable[[str], Any], model: type[_Model], version: int, cure: str
) -> _Model:
    """A TOML or JSON file whose `format` is at most `version`. `cure` is for one that has none."""
    with located(str(path)), only_utf8():
        fields = parse("\n".join(read_lines(path)))
        if not isinstance(fields, dict) or "format" not in fields:
            raise ValueError(f"the format is missing; {cure}")
        check_version(path, fields["format"], version)
        if "format" not in model.model_fields:
            del fields["format"]
        return model.model_validate(fields)


@contextmanager
def located(where: str) -> Iterator[None]:
    """Turn a complaint about a value into one line that says where the value is."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
        if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            cause = "no such field; check the spelling"
            cause += ", or move it under meta" if error.title == "Item" else ""
        raise InputError(": ".join(filter(None, (where, field, cause)))) from error
    except (ValueError, InputError) as error:
        raise InputError(str(error) if where in str(error) else f"{where}: {error}") from error


@contextmanager
def only_utf8() -> Iterator[None]:
    """For files that `--encoding` does not reach, so that no message suggests it."""
    try:
        yield
    except InputError as error:
        raise InputError(re.sub("; .*--encoding.*", "; save it as UTF-8", str(error))) from error


def is_table(path: Path) -> bool:
    """Whether a file has columns. Any other, such as `test.de`, has a segment on each line."""
    return suffix_of(path) in _TABLES


def split_name(cell: str) -> str:
    """`train`, `dev` or `test` for a cell such as Validation or test20; any other in lower case."""
    name = cell.strip().lower()
    return next((split for start, split in _SPLITS.items() if name.startswith(start)), name)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make the folder {folder}: {error.strerror}; choose another place"
        ) from None

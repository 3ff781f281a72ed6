"""Values inside cells: OpenStreetMap's tags, Overture's names, Who's On First's lists.

Such a cell is an object or a list in JSON and Parquet, and JSON text in any other format.
"""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from yiming.formats.table import Table
from yiming.formats.values import text_of

_TAG_COLUMNS = ("tags", "other_tags", "all_tags", "source_tags")
_JSON_START = r'^\s*(\{\s*"|\[\s*["{\[])'
_HSTORE_PAIR = re.compile(r'"((?:[^"\\]|\\.)*)"\s*=>\s*"((?:[^"\\]|\\.)*)"')


def is_nested(table: Table, column: str) -> bool:
    """Whether any cell of a column may be an object or a list, or the JSON text of one."""
    if table.has_frame and ((dtype := table.frame[column].dtype).is_nested() or dtype.is_object()):
        return True
    return table.has_match(column, _JSON_START)


def nested_values(table: Table, column: str) -> list[Any]:
    """A column's cells, with JSON text parsed. Any other cell is as it was."""
    # A shapefile continues a long text in numbered columns that follow the first.
    following = table.frame.columns[table.frame.get_column_index(column) + 1 :]
    is_piece = re.compile(re.escape(column[:7]) + r".{0,2}_\d+").fullmatch
    pieces = [table.texts(name) for name in takewhile(is_piece, following)]
    return [_parsed(*cells) for cells in zip(table.frame[column].to_list(), *pieces, strict=True)]


def _parsed(cell: Any, *pieces: str) -> Any:
    if not isinstance(cell, str) or not cell.lstrip().startswith(("{", "[", '"')):
        return cell
    for text in dict.fromkeys([cell, "".join([cell, *pieces])]):
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict | list) else cell
    return dict(_HSTORE_PAIR.findall(cell)) or cell  # As GDAL and PostGIS write tags.


def as_mapping(value: Any) -> dict[str, Any]:
    """An object, or Parquet's map (a list of keys and values), as a dictionary; else empty."""
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        return {}
    pairs = [list(item.values()) if _is_entry(item) else item for item in value]
    is_map = all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs)
    return {text_of(key): item for key, item in pairs} if is_map else {}


def _is_entry(item: Any) -> bool:
    return isinstance(item, dict) and list(item) == ["key", "value"]


def text_at(value: Any, keys: Sequence[str] = ()) -> str:
    """The text under a series of keys. A list stands for its first item, and an object for none."""
    keys = list(keys)
    while isinstance(value, dict | list):
        if mapping := as_mapping(value):
            value = mapping.get(keys.pop(0)) if keys else None
        else:
            value = next(iter(value), None)
    return "" if keys else text_of(value)


def tags_in(table: Table, keys: Iterable[str] | None = None) -> list[dict[str, str]]:
    """Each row's OpenStreetMap tags, from whatever format the rows were saved in.

    `keys` names the tags that are wanted. They are also found in columns of their own, as
    Overpass turbo, OSMnx and Overture have them. Without it, a row has all that `tags` holds.
    """
    wanted = None if keys is None else list(keys)
    rows: list[dict[str, str]] = [{} for _ in range(len(table))]
    for column in table.matching(_TAG_COLUMNS):
        for row, value in zip(rows, nested_values(table, column), strict=True):
            tags = as_mapping(value)
            found = tags if wanted is None else (key for key in wanted if key in tags)
            row.update((key, text) for key in found if (text := text_of(tags[key])))
    for key in wanted or ():
        if named := table.column([key]):
            for row, text in zip(rows, table.texts(named), strict=True):
                if text:
                    row[key] = text
    return rows

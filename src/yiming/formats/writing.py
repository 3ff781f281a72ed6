"""Choosing a file's writer. A file appears whole or not at all."""

import copy
import gzip
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.formats import files, kinds
from yiming.formats.files import AnyPath, is_gzipped
from yiming.formats.kinds import suffix_of
from yiming.formats.publishing import Inputs, atomic_path, check_output
from yiming.formats.table import Table

_MOST_ROWS = {"excel": kinds.SHEET_ROWS, "shapefile": 2_000_000, "zip": 2_000_000}


def check_table_output(path: AnyPath, rows: int = 0, *, inputs: Inputs = ()) -> None:
    """Refuse a path that `write_table` would refuse, before the work that would fill it."""
    check_output(path, inputs)
    kind = kinds.WRITTEN.get(suffix_of(path))
    if files.is_stream(path) or kind in kinds.TEXT:
        return
    if kind is None or is_gzipped(path):
        raise InputError(f"cannot write {path}; end its name in one of {', '.join(kinds.WRITTEN)}")
    if rows > _MOST_ROWS.get(kind, rows):
        raise InputError(
            f"cannot write {rows:,} rows to {path}, which holds {_MOST_ROWS[kind]:,}; "
            "write .csv, .parquet or .gpkg instead"
        )


def write_table(table: Table, path: AnyPath) -> None:
    """Write a table in the format that the extension names.

    "-" is standard output, which gets JSON if the table was read from JSON, and otherwise CSV.
    """
    write_parts([table], path)


def write_parts(tables: Iterable[Table], path: AnyPath) -> None:
    """Write one or more tables with the same columns as one, taking them as they come."""
    check_table_output(path)
    rest = iter(tables)
    leading = list(islice(rest, 2))
    first, tables = leading[0], chain(leading, rest)
    kind = _output_format(first, suffix_of(path))
    if first.shapes is not None and kind in ("delimited", "jsonl"):
        from yiming.formats.geometry import with_wkt

        tables = (with_wkt(table, always=len(leading) > 1) for table in tables)
    target = Path(path).resolve()
    with atomic_path(path) as file:
        if kind in kinds.TEXT:
            _write_text(tables, file, kind, in_place=Path(first.source).resolve() == target)
            stale = []
        else:
            stale = _write_binary(tables, file, kind, target)
    for part in stale:
        part.unlink()


def _output_format(table: Table, suffix: str) -> str:
    if suffix not in kinds.WRITTEN:
        from yiming.formats.jsonl import Collection, Records

        by_original: dict[type, str] = {Collection: "geojson", Records: "jsonl"}
        return by_original.get(type(table.original), "delimited")
    return "geojson" if suffix == ".json" and table.shapes is not None else kinds.WRITTEN[suffix]


def _write_text(tables: Iterable[Table], file: Path, kind: str, in_place: bool) -> None:
    if kind == "delimited":
        from yiming.formats.delimited import delimited_texts

        texts = delimited_texts(tables, suffix_of(file), in_place)
    elif kind == "geojson":
        from yiming.formats.geojson import geojson_texts

        texts = geojson_texts(tables)
    else:
        from yiming.formats.jsonl import json_texts, jsonl_texts

        texts = (json_texts if kind == "json" else jsonl_texts)(tables)
    with ExitStack() as stack:
        output: Any = stack.enter_context(file.open("wb"))
        if is_gzipped(file):
            output = stack.enter_context(gzip.GzipFile("", "wb", 6, output, mtime=0))
        for text in texts:
            output.write(text.encode())


def _write_binary(tables: Iterable[Table], file: Path, kind: str, target: Path) -> list[Path]:
    """Write `file`; return what must go from beside `target` once it has taken its place."""
    from yiming.formats.parts import Parts

    match kind:
        case "excel":
            from yiming.formats.excel import write_excel

            write_excel(Parts(tables).joined(), file)
        case "parquet":
            from yiming.formats.parquet import write_parquet

            write_parquet(_typed(tables), file)
        case "geopackage":
            from yiming.formats.geopackage import write_geopackage

            write_geopackage(Parts(_typed(tables)), file, target)
        case "zip":
            from yiming.formats.shapefile import write_zipped_shapefiles

            write_zipped_shapefiles(Parts(tables).joined(), file, target)
        case _:
            from yiming.formats.shapefile import stale_parts, write_shapefile

            write_shapefile(Parts(tables).joined(), file)
            return stale_parts(file, target)
    return []


def _typed(tables: Iterable[Table]) -> Iterator[Table]:
    """The tables with one type for each column: text, if its values in all of them share none."""
    from yiming.formats.cells import as_text, as_typed
    from yiming.formats.parts import Parts

    parts = Parts(tables)
    mixed = [name for name, dtype in parts.schema.items() if dtype.is_object()]
    textual = {
        name
        for table in (parts if mixed else ())
        for name in mixed
        if not as_typed(table.frame[name]).dtype.is_numeric()
    }
    for table in map(copy.copy, parts):
        table.frame = table.frame.with_columns(
            (as_text if name in textual else as_typed)(table.frame[name]) for name in mixed
        )
        yield table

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
from yiming.formats.losses import summarising_losses
from yiming.formats.publishing import Inputs, atomic_path, check_output, is_same_file
from yiming.formats.table import LayerStyle, Table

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


def write_parts(
    tables: Iterable[Table], path: AnyPath, layer_style: LayerStyle | None = None
) -> None:
    """Write one or more tables with the same columns as one, taking them as they come.

    What the format cannot hold as it was is logged once the file is written. `layer_style` is
    for the layers of a new GeoPackage.
    """
    check_table_output(path)
    rest = iter(tables)
    leading = list(islice(rest, 2))
    first, tables = leading[0], chain(leading, rest)
    kind = _output_format(first, suffix_of(path))
    target = Path(path).resolve()
    obsolete = []
    if kind == "shapefile":
        from yiming.formats.shapefile.writing import older_parts

        obsolete = older_parts(target)
    name = "standard output" if str(path) == files.STANDARD_STREAM else str(path)
    try:
        with summarising_losses(name), atomic_path(path, obsolete=obsolete) as file:
            if kind in kinds.TEXT:
                _write_text(tables, file, kind, is_same_file(first.source, path))
            elif kind == "zip":
                _write_zip(tables, file, first.source, target)
            else:
                _write_binary(tables, file, kind, target, layer_style)
    except RecursionError:
        raise InputError(f"{first.source} has a value that is nested too deeply; mend it") from None


def _output_format(table: Table, suffix: str) -> str:
    from yiming.formats.jsonl import Collection, Records

    is_sequence = isinstance(table.original, Collection) and table.original.is_sequence
    if is_sequence and kinds.WRITTEN.get(suffix, "jsonl") == "jsonl":
        return "features"
    if suffix not in kinds.WRITTEN:
        by_original: dict[type, str] = {Collection: "geojson", Records: "jsonl"}
        return by_original.get(type(table.original), "delimited")
    return "geojson" if suffix == ".json" and table.shapes is not None else kinds.WRITTEN[suffix]


def _write_text(tables: Iterable[Table], file: Path, kind: str, in_place: bool) -> None:
    if kind == "delimited":
        from yiming.formats.delimited.writing import delimited_texts

        texts = delimited_texts(_with_wkt(tables), suffix_of(file), in_place)
    elif kind in ("geojson", "features"):
        from yiming.formats.geojson import feature_lines, geojson_texts

        texts = geojson_texts(tables) if kind == "geojson" else feature_lines(tables)
    else:
        from yiming.formats.jsonl import json_texts, jsonl_texts

        texts = json_texts(tables) if kind == "json" else jsonl_texts(_with_wkt(tables))
    with ExitStack() as stack:
        output: Any = stack.enter_context(file.open("wb"))
        if is_gzipped(file):
            output = stack.enter_context(gzip.GzipFile("", "wb", 6, output, mtime=0))
        for text in texts:
            output.write(text.encode())


def _with_wkt(tables: Iterable[Table]) -> Iterator[Table]:
    """The tables with their geometry as a column. Of several parts, even an empty one gets it."""
    rest = iter(tables)
    leading = list(islice(rest, 2))
    for table in chain(leading, rest):
        if table.shapes is not None:
            from yiming.formats.geometry_columns import with_wkt

            table = with_wkt(table, always=len(leading) > 1)
        yield table


def _write_zip(tables: Iterable[Table], file: Path, source: str, target: Path) -> None:
    """Write shapefiles; or, over the archive that a text table came from, that table."""
    from yiming.formats.archives import kind_of, write_archive
    from yiming.formats.parts import Parts
    from yiming.formats.shapefile.reading import Shapefiles
    from yiming.formats.shapefile.writing import part_name, shapefiles_of

    # The source of a table from an archive is the archive's path and then the member's.
    archive = next((each for each in Path(source).parents if is_same_file(each, target)), None)
    if archive:
        member = Path(source).relative_to(archive)
        if kind_of(member.name) not in kinds.TEXT or member.suffix.lower() not in kinds.WRITTEN:
            raise InputError(f"cannot write {member} back into {archive}; name another output")
        parts, draft = Parts(tables), file.with_name(member.name)
        _write_text(parts, draft, _output_format(parts[0], suffix_of(member)), in_place=True)
        write_archive(file, {member.as_posix(): draft}, target)
        draft.unlink()
        return
    table = Parts(tables).joined()
    shapefiles = shapefiles_of(table, f"{file.stem.removesuffix('.shp')}.shp")
    members = {part_name(name, s): data for name, own in shapefiles for s, data in own.items()}
    if isinstance(table.original, Shapefiles):
        write_archive(file, members, table.original.archive)
    else:
        write_archive(file, members, target if is_same_file(source, target) else None)


def _write_binary(
    tables: Iterable[Table], file: Path, kind: str, target: Path, layer_style: LayerStyle | None
) -> None:
    from yiming.formats.parts import Parts

    match kind:
        case "excel":
            from yiming.formats.excel.writing import write_excel

            write_excel(Parts(tables).joined(), file)
        case "parquet":
            from yiming.formats.parquet import write_parquet

            write_parquet(_typed(tables), file)
        case "geopackage":
            from yiming.formats.geopackage import write_geopackage

            write_geopackage(Parts(_typed(tables)), file, target, layer_style)
        case _:
            from yiming.formats.shapefile.writing import write_shapefile

            write_shapefile(Parts(tables).joined(), file)


def _typed(tables: Iterable[Table]) -> Iterator[Table]:
    """The tables with one type for each column. Values that share no type become text."""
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

"""GeoPackage. One that was read is written back as a copy with only the changed columns set."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, cast

import polars as pl

from yiming.errors import InputError
from yiming.formats.cells import as_text
from yiming.formats.crs import crs_name, in_one_system
from yiming.formats.files import damaged, sqlite_uri, starts_with
from yiming.formats.geometry_columns import shapes_of
from yiming.formats.layers import (
    Layer,
    flat_column,
    geometry_type,
    read_layers,
    rows_by_layer,
    table_of_layers,
    write_layer,
)
from yiming.formats.losses import report_loss
from yiming.formats.parts import Parts
from yiming.formats.provenance import extract_metadata, update_extract_path
from yiming.formats.spill import Spill
from yiming.formats.table import Reading, Shapes, Table
from yiming.formats.values import unused_name
from yiming.formats.wkb import report_unreadable

_TITLE = "a GeoPackage of features"
_INDEX_FUNCTIONS = ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY")


class Package(NamedTuple):
    path: Path
    layers: list[Layer]


def read_geopackage(path: Path, source: str, reading: Reading) -> Iterator[Table]:
    """Read the layer that `reading` names, or else all."""
    if not starts_with(path, b"SQLite format 3"):
        raise damaged(source, _TITLE, "it is not an SQLite database")
    for layers in read_layers(path, source, _TITLE, reading, return_fids=True):
        yield table_of_layers(layers, source, Package(path.absolute(), layers))


def write_geopackage(parts: Parts, file: Path, target: Path) -> None:
    for journal in (Path(f"{target}-wal"), Path(f"{target}-journal")):
        if journal.exists() and journal.stat().st_size:
            raise InputError(f"{target} is open in another program; close it there first")
    try:
        if isinstance(package := parts[0].original, Package):
            _write_copy(parts, package.path, file)
            update_extract_path(file, parts[0], target)
        else:
            _write_new(parts, file, extract_metadata(parts[0], target))
            _verify(file, parts.rows)
    except sqlite3.Error as error:
        raise OSError(str(error)) from None


def _write_new(parts: Parts, file: Path, metadata: dict[str, str] | None) -> None:
    shapes = Spill(_with_one_system(Spill(map(shapes_of, parts))))
    known = next(filter(None, shapes), None)
    kind = known and geometry_type(filter(None, shapes))
    for table, own in zip(parts, shapes, strict=True):
        if own and b"" in own.wkb:
            report_unreadable()
        located = known and (own or Shapes([None] * len(table), known.crs))
        _append(table, located, file, geometry_type=kind, dataset_metadata=metadata)


def _with_one_system(parts: Iterable[Shapes | None]) -> Iterator[Shapes | None]:
    """Each part of a WKT column may have one system, and yet differ from the next."""
    are_mixed = len({(crs_name(s.crs), s.row_crs is None) for s in parts if s}) > 1
    for shapes in parts:
        if shapes and are_mixed:
            shapes = shapes._replace(row_crs=shapes.systems())
        yield shapes and in_one_system(shapes)


def _verify(file: Path, rows: int) -> None:
    with closing(sqlite3.connect(file)) as database:
        found = database.execute(f"SELECT count(*) FROM {_quoted(_layer_name(file))}").fetchone()
        # GDAL makes the spatial index last, and leaves it out in silence if the disk is full.
        lacks_index = database.execute(
            "SELECT 1 FROM gpkg_geometry_columns WHERE 'rtree_' || table_name || '_' || column_name"
            " NOT IN (SELECT name FROM sqlite_master)"
        ).fetchone()
        is_sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
        if found != (rows,) or lacks_index or not is_sound:
            raise OSError("it was cut short")


def _layer_name(file: Path) -> str:
    """The file's own name, unless that starts as GeoPackage's and SQLite's own tables do."""
    return re.sub(r"(?i)^(gpkg|sqlite_|rtree_|(?=\W))", "layer_", file.stem)


def _append(table: Table, shapes: Shapes | None, file: Path, **options: Any) -> None:
    columns: list[pl.Series] = []
    for series in table.frame:  # SQLite does not tell Name from name.
        name = unused_name(series.name, [column.name for column in columns])
        if name != series.name:
            report_loss(f"wrote {series.name} as {name}, since another column has that name")
        columns.append(flat_column(series).alias(name))
    names = [column.name for column in columns]
    write_layer(
        file,
        columns,
        shapes,
        driver="GPKG",
        layer=_layer_name(file),
        append=file.exists(),
        layer_options={
            "FID": unused_name("fid", names),
            "GEOMETRY_NAME": unused_name("geom", names),
        },
        **options,
    )


def _write_copy(parts: Parts, original: Path, file: Path) -> None:
    """Every other layer, style, index and coordinate stays as it is, byte for byte."""
    with closing(sqlite3.connect(file)) as database:
        with closing(sqlite3.connect(sqlite_uri(original, "rw"), uri=True)) as source:
            source.backup(database)
        database.execute("PRAGMA journal_mode = DELETE")
        # The spatial index's triggers must compile, though they run only if a geometry changes.
        for function in _INDEX_FUNCTIONS:
            database.create_function(function, 1, lambda _: None)
        views = {
            row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type='view'")
        }
        with database:
            for table in parts:
                for layer, rows in rows_by_layer(table, cast(Package, table.original).layers):
                    if layer.name in views:
                        report_loss(f"{layer.name} is a view, so it gets no new columns")
                    elif table.changed:
                        _set_columns(database, layer, [rows[name] for name in table.changed])


def _set_columns(database: sqlite3.Connection, layer: Layer, columns: list[pl.Series]) -> None:
    name = _quoted(layer.name)
    stored = database.execute("SELECT name FROM pragma_table_info(?)", [layer.name])
    present = {column.casefold() for (column,) in stored}
    values = []
    for series in map(flat_column, columns):
        kind = _sql_type(series)
        values.append((as_text(series) if kind == "TEXT" else series).to_list())
        if series.name.casefold() not in present:
            database.execute(f"ALTER TABLE {name} ADD COLUMN {_quoted(series.name)} {kind}")
    settings = ", ".join(f"{_quoted(series.name)} = ?" for series in columns)
    fids = layer.frame.to_series(0).to_list()
    database.executemany(
        f"UPDATE {name} SET {settings} WHERE rowid = ?", zip(*values, fids, strict=True)
    )


def _sql_type(series: pl.Series) -> str:
    if series.dtype.is_float():
        return "REAL"
    return "INTEGER" if series.dtype.is_integer() else "TEXT"


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'

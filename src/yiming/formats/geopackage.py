"""GeoPackage. One that was read is written back as a copy with only the changed columns set."""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, cast

import polars as pl
import pyarrow as pa
import pyogrio

from yiming.errors import InputError
from yiming.formats.cells import as_text, unused_name
from yiming.formats.files import damaged, sqlite_uri
from yiming.formats.geometry import shapes_of
from yiming.formats.layers import (
    GDAL_ERRORS,
    Layer,
    flat_column,
    geometry_type,
    layer_parts,
    rows_by_layer,
    table_of_layers,
    write_layer,
)
from yiming.formats.parts import Parts
from yiming.formats.provenance import extract_metadata, update_extract_path
from yiming.formats.spill import Spill
from yiming.formats.table import Reading, Shapes, Table
from yiming.progress import log

_QGIS_TABLES = ("layer_styles", "qgis_projects")
_INDEX_FUNCTIONS = ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY")


class Package(NamedTuple):
    path: Path
    layers: list[Layer]


def read_geopackage(path: Path, reading: Reading) -> Iterator[Table]:
    """Read the layer that `reading` names, or else all."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Of measures, which Arrow does keep.
            names = [str(name) for name, _ in pyogrio.list_layers(path.absolute())]
        if reading.layer and reading.layer not in names:
            raise InputError(
                f"{path} has no layer {reading.layer!r}; give --layer {' or '.join(names)}"
            )
        names = [reading.layer] if reading.layer else [n for n in names if n not in _QGIS_TABLES]
        pieces = Spill(
            piece for name in names for piece in layer_parts(path, name, reading, return_fids=True)
        )
    except (*GDAL_ERRORS, pa.ArrowException) as error:
        raise damaged(path, "a GeoPackage of features", error) from None
    if not names:
        raise InputError(f"{path} has no layer of features; give a file that has one")
    # Each part has every layer, if only without rows, and so has every column.
    empty = {piece.name: piece.emptied() for piece in pieces}
    if len(pieces) == len(names):
        groups = reading.grouped(pieces, lambda layer: (layer.frame.height, 0))
    else:
        groups = ([piece] for piece in pieces)
    for group in groups:
        layers = list((empty | {layer.name: layer for layer in group}).values())
        yield table_of_layers(layers, str(path), Package(path.absolute(), layers))


def write_geopackage(parts: Parts, file: Path, target: Path) -> None:
    journal = Path(f"{target}-wal")
    if journal.exists() and journal.stat().st_size:
        raise InputError(f"{target} is open in another program; close it there first")
    if isinstance(package := parts[0].original, Package):
        try:
            _write_copy(parts, package.path, file)
            update_extract_path(file, parts[0], target)
        except sqlite3.Error as error:
            raise InputError(f"cannot write {target} ({error}); write .geojson instead") from None
        return
    shapes = Spill(map(shapes_of, parts))
    known = next(filter(None, shapes), None)
    kind = known and geometry_type(filter(None, shapes))
    metadata = extract_metadata(parts[0], target)
    for table, own in zip(parts, shapes, strict=True):
        located = known and (own or Shapes([None] * len(table), known.crs))
        _append(table, located, kind, file, metadata)


def _append(
    table: Table,
    shapes: Shapes | None,
    kind: str | None,
    file: Path,
    metadata: dict[str, str] | None,
) -> None:
    columns: list[pl.Series] = []
    for series in table.frame:  # SQLite does not tell Name from name.
        name = unused_name(series.name, [column.name for column in columns])
        columns.append(flat_column(series).alias(name))
    names = [column.name for column in columns]
    write_layer(
        file,
        columns,
        shapes,
        driver="GPKG",
        layer=file.stem.replace("gpkg", "layer", 1) if file.stem[:4] == "gpkg" else file.stem,
        geometry_type=kind,
        append=file.exists(),
        dataset_metadata=metadata,
        layer_options={
            "FID": unused_name("fid", names),
            "GEOMETRY_NAME": unused_name("geom", names),
        },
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
                    if layer.name in views and not table.first_row:
                        log.warning("%s is a view, so it gets no new columns", layer.name)
                    if layer.name not in views and table.changed:
                        _set_columns(database, layer, [rows[name] for name in table.changed])


def _set_columns(database: sqlite3.Connection, layer: Layer, columns: list[pl.Series]) -> None:
    name = _quoted(layer.name)
    stored = database.execute("SELECT name FROM pragma_table_info(?)", [layer.name])
    present = {column.casefold() for (column,) in stored}
    values = []
    for series in map(flat_column, columns):
        kind = (
            "REAL"
            if series.dtype.is_float()
            else "INTEGER"
            if series.dtype.is_integer()
            else "TEXT"
        )
        values.append((as_text(series) if kind == "TEXT" else series).to_list())
        if series.name.casefold() not in present:
            database.execute(f"ALTER TABLE {name} ADD COLUMN {_quoted(series.name)} {kind}")
    settings = ", ".join(f"{_quoted(series.name)} = ?" for series in columns)
    fids = layer.frame.to_series(0).to_list()
    database.executemany(
        f"UPDATE {name} SET {settings} WHERE rowid = ?", zip(*values, fids, strict=True)
    )


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'

"""GeoPackage. One that was read is written back as a copy with only the changed columns set.

A new one has a layer for each kind of geometry, and these are read back as one table.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from yiming.errors import InputError
from yiming.formats.cells import as_text
from yiming.formats.crs import crs_name, in_one_system
from yiming.formats.files import damaged, sqlite_uri, starts_with
from yiming.formats.geometry_columns import shapes_of
from yiming.formats.layers import (
    QGIS_TABLES,
    FeatureLayer,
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
from yiming.formats.table import LayerStyle, ReadOptions, Shapes, Table
from yiming.formats.values import unused_name
from yiming.formats.wkb import NO_GEOMETRY, dimensions_of, report_unreadable

_TITLE = "a GeoPackage of features"
_INDEX_FUNCTIONS = ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY")
_LAYER_NAMES = ("points", "lines", "areas", "collections")
_SPLIT_NOTE = "The rows of one table that have this kind of geometry; fid is the row's number."
"""The description of each layer of a split table, by which a reader knows it."""
_STYLE_TABLE = """
CREATE TABLE layer_styles (
    id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256),
    f_table_schema TEXT(256), f_table_name TEXT(256), f_geometry_column TEXT(256),
    styleName TEXT(30), styleQML TEXT, styleSLD TEXT, useAsDefault BOOLEAN, description TEXT,
    owner TEXT(30), ui TEXT(30), update_time DATETIME
);
INSERT INTO gpkg_contents (table_name, data_type, identifier)
VALUES ('layer_styles', 'attributes', 'layer_styles');
"""
_STYLE_ROW = """
INSERT INTO layer_styles (
    f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, styleQML,
    useAsDefault
)
SELECT '', '', table_name, column_name, 'Bilingual labels', ?, 1
FROM gpkg_geometry_columns WHERE table_name = ?
"""


class Package(NamedTuple):
    path: Path
    layers: list[FeatureLayer]
    rows: Sequence[int] | None = None
    """Where in the table each of the layers' rows is, if they do not come one after another."""


def read_geopackage(path: Path, source: str, reading: ReadOptions) -> Iterator[Table]:
    """Read the layer that `reading` names, or else all."""
    if not starts_with(path, b"SQLite format 3"):
        raise damaged(source, _TITLE, "it is not an SQLite database")
    is_split = not reading.layer and _holds_one_split_table(path)
    for layers in read_layers(path, source, _TITLE, reading, by_id=is_split, return_fids=True):
        package = Package(path.absolute(), layers)
        table = table_of_layers(layers, source, package, layer_column=not is_split)
        if is_split:
            fids = np.concatenate([layer.frame.to_series(0).to_numpy() for layer in layers])
            order = np.argsort(fids, kind="stable")
            table = table.take(order.tolist())
            table.original = package._replace(rows=np.argsort(order).tolist())
        yield table


def _holds_one_split_table(path: Path) -> bool:
    """Whether every layer is one that `_write_new` made for a kind of geometry."""
    with (
        suppress(sqlite3.Error),  # GDAL will say what is wrong with the file.
        closing(sqlite3.connect(sqlite_uri(path, "rw"), uri=True)) as database,
    ):
        layers = database.execute("SELECT table_name, description FROM gpkg_contents")
        return {note for name, note in layers if name not in QGIS_TABLES} == {_SPLIT_NOTE}
    return False


def write_geopackage(
    parts: Parts, file: Path, target: Path, layer_style: LayerStyle | None
) -> None:
    for journal in (Path(f"{target}-wal"), Path(f"{target}-journal")):
        if journal.exists() and journal.stat().st_size:
            raise InputError(f"{target} is open in another program; close it there first")
    try:
        if isinstance(package := parts[0].original, Package):
            _write_copy(parts, package.path, file)
            update_extract_path(file, parts[0], target)
        else:
            _write_new(parts, file, extract_metadata(parts[0], target), layer_style)
    except sqlite3.Error as error:
        raise OSError(str(error)) from None


def _write_new(
    parts: Parts, file: Path, metadata: dict[str, str] | None, layer_style: LayerStyle | None
) -> None:
    """Write a layer for each kind of geometry. Feature ids are row numbers, across the layers."""
    shapes = Spill(_with_one_system(Spill(map(shapes_of, parts))))
    dimensions = np.concatenate(
        [
            dimensions_of(own.wkb) if own else np.full(count, NO_GEOMETRY)
            for own, count in zip(shapes, np.diff(parts.ends, prepend=0), strict=True)
        ]
    )
    kinds = np.unique(dimensions[dimensions != NO_GEOMETRY]).tolist() or [NO_GEOMETRY]
    dimensions[dimensions == NO_GEOMETRY] = kinds[0]
    names = {kind: _LAYER_NAMES[kind] if kinds[1:] else _layer_name(file) for kind in kinds}
    styles = {}
    for kind, name in names.items():
        tables = Spill(_rows_of_layer(parts, shapes, dimensions == kind))
        own_shapes = [table.shapes for table in tables if table.shapes]
        options = {"geometry_type": geometry_type(own_shapes)} if own_shapes else {}
        for table in tables:
            columns = table.frame.columns
            layer_options = {
                "FID": columns[0],
                "GEOMETRY_NAME": unused_name("geom", columns),
                "DESCRIPTION": _SPLIT_NOTE if kinds[1:] else "",
            }
            write_layer(
                file,
                table.frame.get_columns(),
                table.shapes,
                driver="GPKG",
                layer=name,
                append=file.exists(),
                layer_options=layer_options,
                dataset_options={"VERSION": "1.3"},  # Older releases of QGIS warn of 1.4.
                dataset_metadata=metadata,
                **options,
            )
        if layer_style and kind in (0, 1, 2):
            styles[name] = layer_style(tables, kind)
    with closing(sqlite3.connect(file)) as database:
        _add_styles(database, styles)
        _verify(database, names.values(), parts.rows)


def _rows_of_layer(
    parts: Parts, shapes: Spill[Shapes | None], is_in_layer: NDArray[np.bool_]
) -> Iterator[Table]:
    """A layer's rows of each part as they are stored, with their feature ids as first column."""
    known = next(filter(None, shapes), None)
    for table, own in zip(parts, shapes, strict=True):
        if own and b"" in own.wkb:
            report_unreadable()
        columns: list[pl.Series] = []
        for series in table.frame:  # SQLite does not tell Name from name.
            name = unused_name(series.name, [column.name for column in columns])
            if name != series.name:
                report_loss(f"wrote {series.name} as {name}, since another column has that name")
            columns.append(flat_column(series).alias(name))
        rows = np.arange(table.first_row, table.first_row + len(table))
        fids = pl.Series(unused_name("fid", [column.name for column in columns]), rows + 1)
        located = known and (own or Shapes([None] * len(table), known.crs))
        stored = Table(pl.DataFrame([fids, *columns]), table.source, shapes=located)
        mask = is_in_layer[rows]
        yield stored if mask.all() else stored.take(np.flatnonzero(mask).tolist())


def _with_one_system(parts: Iterable[Shapes | None]) -> Iterator[Shapes | None]:
    """Each part of a WKT column may have one system, and yet differ from the next."""
    are_mixed = len({(crs_name(s.crs), s.row_crs is None) for s in parts if s}) > 1
    for shapes in parts:
        if shapes and are_mixed:
            shapes = shapes._replace(row_crs=shapes.systems())
        yield shapes and in_one_system(shapes)


def _add_styles(database: sqlite3.Connection, styles: dict[str, str]) -> None:
    """Store each layer's QML as its default style, in the table where QGIS looks for it."""
    if styles:
        with database:
            database.executescript(_STYLE_TABLE)
            database.executemany(_STYLE_ROW, [(qml, layer) for layer, qml in styles.items()])


def _verify(database: sqlite3.Connection, layers: Iterable[str], rows: int) -> None:
    counts = (database.execute(f"SELECT count(*) FROM {_quoted(name)}") for name in layers)
    found = sum(count.fetchone()[0] for count in counts)
    # GDAL makes the spatial index last, and leaves it out in silence if the disk is full.
    lacks_index = database.execute(
        "SELECT 1 FROM gpkg_geometry_columns WHERE 'rtree_' || table_name || '_' || column_name"
        " NOT IN (SELECT name FROM sqlite_master)"
    ).fetchone()
    is_sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
    if found != rows or lacks_index or not is_sound:
        raise OSError("it was cut short")


def _layer_name(file: Path) -> str:
    """The file's own name, unless that starts as GeoPackage's and SQLite's own tables do."""
    return re.sub(
        r"(?i)^(gpkg|sqlite_|rtree_|layer_styles$|qgis_projects$|(?=\W))", "layer_", file.stem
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
                package = cast(Package, table.original)
                stacked = table if package.rows is None else table.take(package.rows)
                for layer, rows in rows_by_layer(stacked, package.layers):
                    if layer.name in views:
                        report_loss(f"{layer.name} is a view, so it gets no new columns")
                    elif table.changed:
                        _set_columns(database, layer, [rows[name] for name in table.changed])


def _set_columns(
    database: sqlite3.Connection, layer: FeatureLayer, columns: list[pl.Series]
) -> None:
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

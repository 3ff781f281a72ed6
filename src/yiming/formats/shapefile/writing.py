"""Writing shapefiles. One that was read keeps its shapes and its fields byte for byte."""

import re
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely

from yiming.errors import InputError
from yiming.formats.cells import as_text, head_of, pieces_of
from yiming.formats.crs import in_one_system
from yiming.formats.geometry_columns import shapes_of
from yiming.formats.layers import GDAL_ERRORS, flat_column, read_layer, rows_by_layer, write_layer
from yiming.formats.losses import report_loss
from yiming.formats.shapefile import dbf
from yiming.formats.shapefile.reading import GEOMETRY_PARTS, Shapefile, Shapefiles, check_complete
from yiming.formats.table import Shapes, Table
from yiming.formats.wkb import Geometries, geometries_to_write, to_wkb

ShapefileParts = dict[str, bytes]
"""The files of one shapefile, by extension."""

_KINDS = {0: "Point", 1: "LineString", 3: "Polygon", 4: "MultiPoint", 5: "LineString", 6: "Polygon"}


def write_shapefile(table: Table, file: Path) -> None:
    shapefiles = shapefiles_of(table, file.name)
    _, parts = next(shapefiles)
    if next(shapefiles, None):
        raise InputError(
            "a shapefile holds one layer of one kind of geometry, and this table has more; "
            "write .gpkg, or .zip to get a shapefile for each"
        )
    for suffix, data in parts.items():
        file.with_name(part_name(file.name, suffix)).write_bytes(data)


def part_name(shapefile: str, suffix: str) -> str:
    """The name of a part, whose extension is in capitals if that of the .shp file is."""
    stem, own = shapefile[: -len(".shp")], shapefile[-len(".shp") :]
    return stem + (own if suffix == ".shp" else suffix.upper() if own.isupper() else suffix)


def older_parts(target: Path) -> list[Path]:
    """The files of a shapefile at `target` that would not fit a new one, unless it has them too."""
    suffixes = (*GEOMETRY_PARTS[1:], ".dbf", ".cpg")
    names = [target.with_suffix(s) for suffix in suffixes for s in (suffix, suffix.upper())]
    # Where letter case does not tell files apart, only the names as they are listed are distinct.
    return sorted(set(names) & set(target.parent.iterdir()))


def shapefiles_of(table: Table, name: str) -> Iterator[tuple[str, ShapefileParts]]:
    """Each shapefile to write: those that were read, or one for each kind of geometry."""
    if isinstance(table.original, Shapefiles):
        files = table.original.files
        layers = rows_by_layer(table, [file.layer for file in files])
        for file, (_, rows) in zip(files, layers, strict=True):
            yield file.name, file.geometry_parts | _edited(file, rows.select(table.changed))
        return
    shapes = in_one_system(shapes_of(table) or Shapes([None] * len(table), None))
    geometries = geometries_to_write(shapes.wkb)
    geometries[shapely.is_empty(geometries)] = None
    kinds = _kinds(geometries)
    if "Collection" in kinds:
        raise InputError(
            f"{table.where(kinds.index('Collection'))}: a shapefile cannot hold a geometry "
            "collection; write .gpkg instead"
        )
    distinct = list(dict.fromkeys(kinds)) or ["Point"]
    for kind in distinct:
        numbers = [row for row, own in enumerate(kinds) if own == kind]
        frame = table.frame if len(distinct) == 1 else table.frame[numbers]
        is_live = np.ones(len(numbers), bool)
        fields = [field for series in frame for field in _new_fields(series, is_live)]
        parts = _geometry_parts(geometries[numbers], kind, shapes.crs)
        own_name = name if len(distinct) == 1 else f"{name[: -len('.shp')]}_{kind.lower()}.shp"
        yield own_name, parts | _attribute_parts(fields, is_live)


def _kinds(geometries: Geometries) -> list[str]:
    """The kind of shapefile that each row needs. A row without geometry goes with the first."""
    types = shapely.get_type_id(geometries)
    types[types < 0] = next(iter(types[types >= 0]), 0)
    return [_KINDS.get(number, "Collection") for number in types.tolist()]


def _geometry_parts(geometries: Geometries, kind: str, crs: str | None) -> ShapefileParts:
    """GDAL writes these, and may stop in silence on a full disk, so they are read back."""
    present = ~shapely.is_missing(geometries)
    has_z, has_m = shapely.has_z(geometries), shapely.has_m(geometries)
    if has_z.any() and not has_z[present].all():
        report_loss("geometries without heights get a height of 0, since others have heights")
    shape_type = kind.replace("LineString", "Arc").upper() + "Z" * int(has_z.any())
    options = {"SHPT": shape_type + "M" * int(has_m.any())}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "shapes.shp")
        shapes = Shapes(to_wkb(geometries), crs)
        write_layer(file, [], shapes, geometry_type=kind, layer_options=options)
        parts = {
            s: file.with_suffix(s).read_bytes()
            for s in GEOMETRY_PARTS
            if file.with_suffix(s).exists()
        }
        try:
            check_complete(parts, len(geometries))
            written = read_layer(file, file.stem, columns=[]).shapes or Shapes([], None)
        except (ValueError, KeyError, *GDAL_ERRORS):
            written = Shapes([], None)
    lacks_crs = ".prj" in parts and not written.crs
    if lacks_crs or [blob is not None for blob in written.wkb] != present.tolist():
        raise OSError(f"the shapes were cut short in {tempfile.gettempdir()}")
    if crs and not written.crs:
        report_loss("a shapefile cannot name this coordinate system")
    return parts


def _edited(file: Shapefile, changed: pl.DataFrame) -> ShapefileParts:
    """The attributes that were read, with the changed columns set and any text in UTF-8."""
    is_live = file.attributes.is_live
    fields: dict[str, list[dbf.DbfField]] = {}
    for series, field in zip(file.layer.frame, file.attributes.fields, strict=False):
        if series.dtype == pl.String and field.cells.max(initial=0) >= 0x80:
            fields[series.name] = _new_fields(series, is_live, field.cells.shape[1])
        else:
            fields[series.name] = [field._replace(name=series.name.encode())]
    fields |= {series.name: _new_fields(series, is_live) for series in changed}
    return _attribute_parts([field for each in fields.values() for field in each], is_live)


def _new_fields(series: pl.Series, is_live: Any, least_width: int = 0) -> list[dbf.DbfField]:
    """A column as one field, or as several if its text is too long for one."""
    series = _fitted(series)
    if series.dtype == pl.String and series.str.contains("^ | $").any():
        report_loss(f"{series.name} loses the spaces at the start and end of its cells")
    pieces = pieces_of(series, dbf.VALUE_BYTES)
    return [dbf.field_of(piece, is_live, min(least_width, dbf.VALUE_BYTES)) for piece in pieces]


def _fitted(series: pl.Series) -> pl.Series:
    """A column as text unless a field of its own type holds it."""
    series = flat_column(series)
    if series.dtype.is_integer():
        fits = not (series.cast(pl.String).str.len_bytes() > dbf.INTEGER_CHARACTERS).any()
    elif series.dtype.is_float():
        fits = not series.is_infinite().any()
    else:
        fits = series.dtype in (pl.Boolean, pl.Date, pl.String)
    if not fits:
        report_loss(f"{series.name} has values that a shapefile has no type for, written as text")
    return series if fits else as_text(series)


def _attribute_parts(fields: list[dbf.DbfField], is_live: Any) -> ShapefileParts:
    # Readers reject a file without fields.
    fields = fields or [dbf.field_of(pl.int_range(is_live.sum(), eager=True).alias("FID"), is_live)]
    names = [field.name.decode() for field in fields]
    short = _short_names(names)
    if renamed := [f"{a} as {b}" for a, b in zip(names, short, strict=True) if a != b]:
        report_loss(f"to fit a shapefile, wrote {', '.join(renamed)}")
    fields = [f._replace(name=name.encode()) for f, name in zip(fields, short, strict=True)]
    return {".cpg": b"UTF-8", ".dbf": dbf.serialised(fields, is_live)}


def _short_names(names: list[str]) -> list[str]:
    """Distinct names of ten bytes. Those that fit already have first pick."""
    legal = [head_of(re.sub(r"[: ]", "_", name), dbf.NAME_BYTES) for name in names]
    short: dict[int, str] = {}
    taken: set[str] = set()
    for n in sorted(range(len(names)), key=lambda n: legal[n] != names[n]):
        tails = ("" if number == 1 else f"_{number}" for number in count(1))
        candidates = (head_of(legal[n], dbf.NAME_BYTES - len(tail)) + tail for tail in tails)
        short[n] = next(name for name in candidates if name and name.casefold() not in taken)
        taken.add(short[n].casefold())
    return [short[n] for n in range(len(names))]

"""Layers of features read and written through GDAL, for GeoPackage and Shapefile."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
import pyogrio
import shapely

from yiming.errors import InputError
from yiming.formats.arrow import arrow_column, arrow_parts, frame_of_arrow
from yiming.formats.cells import as_text, as_typed, unused_name
from yiming.formats.geometry import crs_name, from_wkb, reprojected
from yiming.formats.table import Reading, Shapes, Table
from yiming.progress import log

GDAL_ERRORS = (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, OSError)
_TYPE_NAMES = (
    "Point LineString LineString Polygon MultiPoint MultiLineString MultiPolygon GeometryCollection"
)


class Layer(NamedTuple):
    """One layer as it was read."""

    name: str
    frame: pl.DataFrame
    shapes: Shapes | None
    schema: pa.Schema

    def emptied(self) -> "Layer":
        shapes = self.shapes and self.shapes._replace(wkb=[])
        return self._replace(frame=self.frame.clear(), shapes=shapes)


def read_layer(path: Path, name: str, **options: Any) -> Layer:
    (layer,) = layer_parts(path, name, Reading(), **options)
    return layer


def layer_parts(path: Path, name: str, reading: Reading, **options: Any) -> Iterator[Layer]:
    options |= {"layer": name, "batch_size": reading.rows_at_once, "use_pyarrow": True}
    with (
        warnings.catch_warnings(action="ignore"),
        pyogrio.open_arrow(path.absolute(), **options) as (facts, reader),
    ):
        column = (facts["geometry_name"] or "wkb_geometry") if facts["geometry_type"] else None
        for stored in arrow_parts(reader, reader.schema, reading):
            stored.validate(full=True)
            shapes = Shapes(stored[column].to_pylist(), facts["crs"]) if column else None
            yield Layer(name, frame_of_arrow(stored, column), shapes, stored.schema)


def table_of_layers(layers: Sequence[Layer], source: str, original: object) -> Table:
    """The layers' rows one after another. With several, a column names each row's layer."""
    if len(layers) == 1:
        return Table(layers[0].frame, source, shapes=layers[0].shapes, original=original)
    schemas = [layer.frame.schema for layer in layers]
    types = {name: dtype for schema in schemas for name, dtype in schema.items()}
    mixed = {name for schema in schemas for name, dtype in schema.items() if dtype != types[name]}
    frames = [
        layer.frame.with_columns(
            *(as_text(series) for series in layer.frame if series.name in mixed),
            pl.Series(unused_name("layer", types), [layer.name] * layer.frame.height, pl.String),
        )
        for layer in layers
    ]
    frame = pl.concat(frames, how="diagonal")
    return Table(frame, source, shapes=_joined_shapes(layers), original=original)


def rows_by_layer(table: Table, layers: Iterable[Layer]) -> Iterator[tuple[Layer, pl.DataFrame]]:
    """Each layer with its own rows of the table that `table_of_layers` made."""
    start = 0
    for layer in layers:
        yield layer, table.frame[start : start + layer.frame.height]
        start += layer.frame.height


def _joined_shapes(layers: Sequence[Layer]) -> Shapes:
    """Every layer's geometry, in the system of the first that has one."""
    systems = [crs_name(x.shapes.crs) if x.shapes and x.shapes.crs else None for x in layers]
    common = next(filter(None, systems), None)
    wkb: list[bytes | None] = []
    for layer, system in zip(layers, systems, strict=True):
        if layer.shapes is None:
            wkb += [None] * layer.frame.height
        elif system and common and system != common:
            moved = reprojected(from_wkb(layer.shapes.wkb), system, common)
            wkb += shapely.to_wkb(moved, flavor="iso").tolist()
        else:
            wkb += list(layer.shapes.wkb)
    return Shapes(wkb, common)


def flat_column(series: pl.Series) -> pl.Series:
    """A column in a type that a GIS attribute has; any other becomes text, JSON if nested."""
    series = as_typed(series)
    if series.dtype.is_integer():
        fitted = series.cast(pl.Int64, strict=False)
        if fitted.null_count() == series.null_count():
            return series if series.dtype == pl.Int32 else fitted
    elif series.dtype in (pl.Float32, pl.Float64, pl.Boolean, pl.Date, pl.Datetime, pl.Binary):
        return series
    return as_text(series)


def geometry_type(parts: Iterable[Shapes]) -> str:
    """The name of the one type that all shapes have, or "Unknown"."""
    types, has_z = set(), False
    for shapes in parts:
        geometries = from_wkb(shapes.wkb)
        types |= set(shapely.get_type_id(geometries).tolist()) - {shapely.GeometryType.MISSING}
        has_z |= shapely.has_z(geometries).any()
    return _TYPE_NAMES.split()[types.pop()] + " Z" * int(has_z) if len(types) == 1 else "Unknown"


def write_layer(
    file: Path,
    columns: Sequence[pl.Series],
    shapes: Shapes | None,
    *,
    like: pa.Schema | None = None,
    **options: Any,
) -> None:
    """Write one layer. A column that `like` has keeps the width that it has there."""
    arrays = [arrow_column(series) for series in columns]
    metadata = {field.name: field.metadata for field in like or ()}
    fields = [
        pa.field(series.name, array.type, metadata=metadata.get(series.name))
        for series, array in zip(columns, arrays, strict=True)
    ]
    if shapes is not None:
        name = unused_name("geometry", [field.name for field in fields])
        arrays.append(pa.array([wkb or None for wkb in shapes.wkb], pa.binary()))
        fields.append(pa.field(name, pa.binary()))
        options |= {"geometry_name": name, "crs": shapes.crs}
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            pyogrio.write_arrow(pa.table(arrays, schema=pa.schema(fields)), file, **options)
        except GDAL_ERRORS as error:
            reason = str(error).partition("\n")[0]
            raise InputError(
                f"cannot write {file.name} ({reason}); free some space or write .geojson instead"
            ) from None
    for message in {str(w.message) for w in caught or () if w.category is RuntimeWarning}:
        log.warning("%s: %s", file.name, message)

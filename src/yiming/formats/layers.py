"""Layers of features that are read and written through GDAL."""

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
from yiming.formats.cells import as_text, as_typed
from yiming.formats.crs import crs_name
from yiming.formats.files import damaged
from yiming.formats.losses import report_loss
from yiming.formats.spill import Spill
from yiming.formats.table import ReadOptions, Shapes, Table
from yiming.formats.values import unused_name
from yiming.formats.wkb import from_wkb, irregular_rows

GDAL_ERRORS = (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, OSError)
_TYPE_NAMES = (
    "Point LineString LineString Polygon MultiPoint MultiLineString MultiPolygon GeometryCollection"
)
QGIS_TABLES = ("layer_styles", "qgis_projects")
_LOCAL_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?"


class FeatureLayer(NamedTuple):
    """One layer as it was read."""

    name: str
    frame: pl.DataFrame
    shapes: Shapes | None

    def cut(self, start: int, stop: int) -> "FeatureLayer":
        shapes = self.shapes and self.shapes._replace(wkb=self.shapes.wkb[start:stop])
        return self._replace(frame=self.frame[start:stop], shapes=shapes)

    def emptied(self) -> "FeatureLayer":
        return self.cut(0, 0)._replace(frame=self.frame.clear())


def read_layers(
    path: Path,
    source: str,
    title: str,
    reading: ReadOptions,
    *,
    by_id: bool = False,
    **options: Any,
) -> Iterator[list[FeatureLayer]]:
    """The layer that `reading` names, or else all, in parts. `title` is the format's name.

    Each part has every layer, if only without rows, and so has every column. With `by_id`, each
    part has one range of the feature ids, which must be the first column.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # Of measures, which Arrow does keep.
            names = [str(name) for name, _ in pyogrio.list_layers(path.absolute())]
        if reading.layer and reading.layer not in names:
            raise InputError(
                f"{source} has no layer {reading.layer!r}; give --layer {' or '.join(names)}"
            )
        # A KML file may have several folders of one name, so layers are opened by number.
        wanted = [
            (number, name if name not in names[:number] else f"{name} ({number + 1})")
            for number, name in enumerate(names)
            if name == reading.layer or not (reading.layer or name in QGIS_TABLES)
        ]
        pieces = Spill(
            piece
            for number, name in wanted
            for piece in _layer_parts(path, name, reading, layer=number, **options)
        )
    except (*GDAL_ERRORS, pa.ArrowException, UnicodeDecodeError) as error:
        raise damaged(source, title, error) from None
    if not wanted:
        raise InputError(f"{source} has no layer of features; give a file that has one")
    empty = {piece.name: piece.emptied() for piece in pieces}
    if by_id and len(pieces) > len(wanted):
        groups = _id_ranges(pieces)
    elif by_id:
        groups = iter([list(pieces)])
    elif len(pieces) == len(wanted):
        groups = reading.grouped(pieces, lambda layer: (layer.frame.height, 0))
    else:
        groups = ([piece] for piece in pieces)
    for group in groups:
        yield list((empty | {layer.name: layer for layer in group}).values())


def _id_ranges(pieces: Spill[FeatureLayer]) -> Iterator[list[FeatureLayer]]:
    """The rows in ranges of ids that end where a piece does, so a range has one piece a layer."""
    spans = {
        number: (piece.frame[0, 0], piece.frame[-1, 0])
        for number, piece in enumerate(pieces)
        if piece.frame.height
    }
    done = min(first for first, _ in spans.values()) - 1
    for end in sorted({last for _, last in spans.values()}):
        within = (pieces[n] for n, (first, last) in spans.items() if first <= end and last > done)
        yield [
            piece.cut(*piece.frame[:, 0].to_numpy().searchsorted([done, end], "right"))
            for piece in within
        ]
        done = end


def read_layer(path: Path, name: str, **options: Any) -> FeatureLayer:
    """The only layer of a file."""
    (layer,) = _layer_parts(path, name, ReadOptions(), **options)
    return layer


def _layer_parts(
    path: Path, name: str, reading: ReadOptions, **options: Any
) -> Iterator[FeatureLayer]:
    # As a timestamp, a time without a zone would come in UTC, and any other would lose its own.
    options |= {"batch_size": reading.rows_at_once, "use_pyarrow": True, "datetime_as_string": True}
    with (
        warnings.catch_warnings(action="ignore"),
        pyogrio.open_arrow(path.absolute(), **options) as (facts, reader),
    ):
        column = (facts["geometry_name"] or "wkb_geometry") if facts["geometry_type"] else None
        times = [
            f.name for f in reader.schema if (f.metadata or {}).get(b"GDAL:OGR:type") == b"DateTime"
        ]
        for stored in arrow_parts(reader, reader.schema, reading):
            stored.validate(full=True)
            shapes = Shapes(stored[column].to_pylist(), facts["crs"]) if column else None
            frame = frame_of_arrow(stored, column)
            yield FeatureLayer(
                name, frame.with_columns(_as_times(frame[time]) for time in times), shapes
            )


def _as_times(texts: pl.Series) -> pl.Series:
    """Times as a column of that type, if all are in UTC or none has a zone; else as they are."""
    for ending, zone in (("", None), ("Z", "UTC")):
        if texts.str.contains(f"{_LOCAL_TIME}{ending}$").all():
            pattern = f"%Y-%m-%dT%H:%M:%S%.f{ending}"
            times = texts.str.to_datetime(pattern, time_unit="ms", time_zone=zone, strict=False)
            if times.null_count() == texts.null_count():
                return times
    return texts


def table_of_layers(
    layers: Sequence[FeatureLayer], source: str, original: object, *, layer_column: bool = True
) -> Table:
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
    if not layer_column:
        frame = frame.select(frame[name] for name in types)
    return Table(frame, source, shapes=_joined_shapes(layers), original=original)


def rows_by_layer(
    table: Table, layers: Iterable[FeatureLayer]
) -> Iterator[tuple[FeatureLayer, pl.DataFrame]]:
    """Each layer with its own rows of the table that `table_of_layers` made."""
    start = 0
    for layer in layers:
        yield layer, table.frame[start : start + layer.frame.height]
        start += layer.frame.height


def _joined_shapes(layers: Sequence[FeatureLayer]) -> Shapes | None:
    """Every layer's geometry, each in its own coordinate system."""
    own = [layer.shapes for layer in layers if layer.shapes]
    if not own:
        return None
    every = [layer.shapes or Shapes([None] * layer.frame.height, None) for layer in layers]
    wkb = [blob for shapes in every for blob in shapes.wkb]
    if len({crs_name(shapes.crs) for shapes in own}) == 1:
        return Shapes(wkb, own[0].crs)
    return Shapes(wkb, None, [crs for shapes in every for crs in shapes.systems()])


def flat_column(series: pl.Series) -> pl.Series:
    """A column in a type that a GIS attribute has; any other becomes text, JSON if nested."""
    series = as_typed(series)
    dtype = series.dtype
    if dtype.is_integer():
        fitted = series.cast(pl.Int64, strict=False)
        if fitted.null_count() == series.null_count():
            return series if dtype == pl.Int32 else fitted
    elif isinstance(dtype, pl.Datetime):
        if dtype.time_zone in (None, "UTC") and not (series.dt.nanosecond() % 10**6 > 0).any():
            return series
    elif dtype in (pl.Float32, pl.Float64, pl.Boolean, pl.Date, pl.Binary):
        return series
    if dtype.is_numeric() or dtype.is_temporal():
        report_loss(f"{series.name} has values that no type of field holds, written as text")
    texts = as_text(series)
    if texts.str.contains("\0", literal=True).any():
        report_loss(f"{series.name} has null characters, where GIS programs take a text to end")
    return texts


def geometry_type(parts: Iterable[Shapes]) -> str:
    """The name of the one type that all shapes have, or "Unknown", which holds any."""
    types: set[int] = set()
    heights: set[bool] = set()
    for shapes in parts:
        geometries = from_wkb(shapes.wkb)
        if shapely.has_m(geometries).any() or any(irregular_rows(shapes.wkb)):
            return "Unknown"
        geometries = geometries[~shapely.is_missing(geometries)]
        types |= set(shapely.get_type_id(geometries).tolist())
        heights |= set(shapely.has_z(geometries).tolist())
    if len(types) != 1 or len(heights) != 1:
        return "Unknown"
    return _TYPE_NAMES.split()[types.pop()] + (" Z" if heights.pop() else "")


def write_layer(
    file: Path, columns: Sequence[pl.Series], shapes: Shapes | None, **options: Any
) -> None:
    """Write one layer, or raise OSError. GDAL may also fail in silence, so verify the file."""
    arrays = {series.name: arrow_column(series) for series in columns}
    if shapes is not None:
        name = unused_name("geometry", arrays)
        arrays[name] = pa.array([wkb or None for wkb in shapes.wkb], pa.binary())
        options |= {"geometry_name": name, "crs": shapes.crs if crs_name(shapes.crs) else None}
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            pyogrio.write_arrow(pa.table(arrays), file, **options)
        except GDAL_ERRORS as error:
            raise OSError(str(error).partition("\n")[0]) from None
    for warning in caught or ():
        if warning.category is RuntimeWarning and "Registering non-standard" not in str(
            warning.message
        ):
            report_loss(str(warning.message))

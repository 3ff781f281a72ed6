"""A scene as vector tiles in one PMTiles file.

GDAL cuts and encodes the tiles. It cannot tell which names matter, so it is given each layer of
each zoom by itself, with only the features that show there.
"""

import gzip
import html
import math
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray
from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import Writer

from yiming.errors import InputError
from yiming.formats.geometry import Geometries, shifted
from yiming.formats.layers import write_layer
from yiming.formats.table import Shapes
from yiming.geography.kinds import KINDS
from yiming.maps.projection import EARTH_RADIUS, clipped, degrees
from yiming.maps.scene import Scene
from yiming.progress import log

TILE_PIXELS = 512
"""Twice those of the web map, so each zoom of the tiles is the web map's next."""
_WORLD = math.tau * EARTH_RADIUS
_LAST_ZOOMS = range(10, 15)
_DEEPEST_ZOOM = 19
_FULL_TILE = 4000
_NAMES_IN_A_SQUARE = 48
"""How many names compete for a quarter of a tile, halved for each zoom that they are early."""
_MOST_EARLY, _FIRST_NAMES = 6, 200
"""No name comes more than so many zooms early, unless it is among the map's first so many."""
_DOT_PIXELS = 2
_LEAST_PIXELS = 0.7
_SPARE_TILES = 3000


class _TileLayer(NamedTuple):
    name: str
    attributes: pl.DataFrame
    geometries: Geometries
    first_zooms: NDArray[np.float64]
    """The zoom from which each feature is in the tiles. The last zoom has all."""


def write_tiles(scene: Scene, file: Path) -> None:
    layers = [_places(scene), _shapes(scene), _routes(scene)]
    layers = [_on_the_globe(layer) for layer in layers if len(layer.geometries)]
    if not layers:
        raise InputError(f"{scene.table.source} has nothing to draw; check its names and filters")
    last_zoom = _last_zoom(layers)
    # Where there is no other base, the dots of the names that are not yet due show the land.
    has_dots = len(scene.shapes) < scene.dots.sum() and layers[0].name == "places"
    fields = {layer.name: layer.attributes.schema for layer in layers}
    if has_dots:
        fields["dots"] = pl.Schema({"kind": pl.String})
    with file.open("wb") as stream, tempfile.TemporaryDirectory(dir=file.parent) as folder:
        writer = Writer(stream)
        for zoom in range(last_zoom + 1):
            shown = [each if zoom == last_zoom else _at_zoom(each, zoom) for each in layers]
            if has_dots and zoom < last_zoom:
                shown.append(_dots(layers[0], zoom))
            tiles: dict[int, bytes] = defaultdict(bytes)
            for layer in shown:
                for number, data in _encoded(layer, zoom, zoom == last_zoom, Path(folder)):
                    tiles[number] += data  # A tile is its layers, one after another.
            for number in sorted(tiles):
                writer.write_tile(number, gzip.compress(tiles[number], 6, mtime=0))
        writer.finalize(_header(scene, layers), _metadata(scene, fields, last_zoom))
    log.info("%s tiles, to zoom %d.", f"{writer.addressed_tiles:,}", last_zoom)


def _pixel_metres(zoom: float) -> float:
    return _WORLD / TILE_PIXELS / math.pow(2, zoom)


def _kind_names(kinds: Any) -> pl.Series:
    return pl.Series([kind.name for kind in KINDS]).gather(np.asarray(kinds, dtype=np.int64))


def _places(scene: Scene) -> _TileLayer:
    """A point or a line for each label, pinned ones first and then the most prominent."""
    features = scene.ranking.feature
    pinned = {row for row, state in scene.label_states.items() if state == "pinned"}
    labels = scene.labels
    if scene.label_states:
        labels = [label for label in labels if features[label.row] in pinned]
        labels += [label for label in scene.labels if features[label.row] not in scene.label_states]
    rows = np.array([label.row for label in labels], dtype=np.int64)
    geometries = shapely.points(scene.anchors[rows])
    for number, label in enumerate(labels):
        if label.line is not None:
            geometries[number] = label.line
    due = np.array([label.zoom - 1 for label in labels])
    due[np.isin(features[rows], list(pinned))] = 0
    first_zooms = _first_zooms(_middles(geometries), due)
    listed = rows.tolist()
    columns = {
        "name": [scene.places[row].name for row in listed],
        "name_zh": [scene.translations[row].name_zh for row in listed],
        "id": [scene.places[row].id or None for row in listed],
        "category": [scene.ranking.categories[row] or None for row in listed],
    }
    attributes = pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_columns(
        kind=_kind_names(np.take(scene.kinds, rows)),
        rank=pl.Series(np.cumsum(np.diff(rows, prepend=-1) != 0), dtype=pl.Int32),
        min_zoom=pl.Series(first_zooms).cast(pl.Int32),
        dot=pl.Series(scene.dots[rows]),
    )
    return _TileLayer("places", attributes, geometries, first_zooms)


def _middles(geometries: Geometries) -> NDArray[np.float64]:
    bounds: NDArray[np.float64] = shapely.bounds(geometries).reshape(-1, 4)
    return (bounds[:, :2] + bounds[:, 2:]) / 2


def _squares(points: NDArray[np.float64], metres: float) -> pl.Series:
    """A number for the square of a grid over the world in which each point lies."""
    column, row = ((points + _WORLD / 2) // metres).astype(np.int64).T
    return pl.Series("square", column << 32 | row)


def _first_zooms(points: NDArray[np.float64], due: NDArray[np.float64]) -> NDArray[np.float64]:
    """The zoom from which each name, in order of rank, is among the first in its area."""
    first = np.full(len(due), float(_DEEPEST_ZOOM))
    for zoom in range(_DEEPEST_ZOOM):
        squares = _squares(points, _pixel_metres(zoom) * TILE_PIXELS / 2).to_frame()
        ahead = squares.select(pl.int_range(pl.len()).over("square")).to_series().to_numpy()
        early = (due - zoom).clip(0)
        shows = (ahead < _NAMES_IN_A_SQUARE / 2**early) & (early <= _MOST_EARLY)
        shows[:_FIRST_NAMES] |= ahead[:_FIRST_NAMES] < 6
        first[shows & (first > zoom)] = zoom
    return first


def _shapes(scene: Scene) -> _TileLayer:
    geometries = np.array([shape.geometry for shape in scene.shapes], dtype=object)
    kinds = [shape.kind for shape in scene.shapes]
    is_area = shapely.get_dimensions(geometries) == 2
    metres = np.where(is_area, np.sqrt(shapely.area(geometries)) / 2, shapely.length(geometries))
    first_zooms = np.log2(_LEAST_PIXELS * _pixel_metres(0) / metres.clip(1e-3))
    if scene.frame:
        first_zooms = np.maximum(first_zooms, [KINDS[kind].drawn_from - 1.5 for kind in kinds])
    return _TileLayer("shapes", pl.DataFrame({"kind": _kind_names(kinds)}), geometries, first_zooms)


def _routes(scene: Scene) -> _TileLayer:
    runs = [(shield, line) for shield in scene.shields for line in shield.lines]
    geometries = np.array([line for _, line in runs], dtype=object)
    attributes = {
        "number": pl.Series([shield.number for shield, _ in runs], dtype=pl.String),
        "kind": _kind_names([shield.kind for shield, _ in runs]),
    }
    first_zooms = np.log2(100 * _pixel_metres(0) / shapely.length(geometries).clip(1e-3))
    return _TileLayer("routes", pl.DataFrame(attributes), geometries, first_zooms)


def _dots(places: _TileLayer, zoom: int) -> _TileLayer:
    """The points whose names are not in this zoom's tiles, as one feature for a kind and a tile."""
    rows = np.flatnonzero(places.attributes["dot"].to_numpy() & (places.first_zooms > zoom))
    points = shapely.get_coordinates(places.geometries[rows])
    tiles = _squares(points, _pixel_metres(zoom) * TILE_PIXELS)
    dots = pl.DataFrame({"tile": tiles, "kind": places.attributes["kind"][rows], "row": rows})
    dots = dots.filter(_squares(points, _pixel_metres(zoom) * _DOT_PIXELS).is_first_distinct())
    groups = dots.group_by("tile", "kind", maintain_order=True).agg("row")
    owners = np.repeat(np.arange(len(groups)), groups["row"].list.len())
    members = places.geometries[groups["row"].explode().drop_nulls().to_numpy()]
    geometries = shapely.multipoints(members, indices=owners) if len(owners) else members
    return _TileLayer("dots", groups.select("kind"), geometries, np.zeros(len(groups)))


def _taken(layer: _TileLayer, rows: NDArray[np.int64], geometries: Geometries) -> _TileLayer:
    return _TileLayer(layer.name, layer.attributes[rows], geometries, layer.first_zooms[rows])


def _on_the_globe(layer: _TileLayer) -> _TileLayer:
    """A scene that lies across 180 degrees goes on eastward, but tiles start again in the west."""
    beyond = np.flatnonzero(shapely.bounds(layer.geometries)[:, 2] > _WORLD / 2)
    world = (-_WORLD / 2, -_WORLD, _WORLD / 2, _WORLD)
    geometries = np.concatenate([layer.geometries, shifted(layer.geometries[beyond], -_WORLD)])
    rows = np.concatenate([np.arange(len(layer.geometries)), beyond])
    is_cut = np.isin(rows, beyond)
    geometries[is_cut] = clipped(geometries[is_cut], world)
    kept = np.flatnonzero(~shapely.is_missing(geometries))
    kept = kept[np.argsort(rows[kept], kind="stable")]
    return _taken(layer, rows[kept], geometries[kept])


def _at_zoom(layer: _TileLayer, zoom: int) -> _TileLayer:
    rows = np.flatnonzero(layer.first_zooms <= zoom)
    geometries = layer.geometries[rows]
    is_shape = shapely.get_dimensions(geometries) > 0
    geometries[is_shape] = shapely.simplify(geometries[is_shape], _pixel_metres(zoom) / 5)
    return _taken(layer, rows, geometries)


def _last_zoom(layers: list[_TileLayer]) -> int:
    """The first zoom whose tiles are small, unless areas such as oceans would fill too many.

    A viewer enlarges the last zoom's tiles, so buildings and streets always get the finest.
    """
    bounds = np.concatenate([shapely.bounds(layer.geometries) for layer in layers])
    middles, sides = (bounds[:, :2] + bounds[:, 2:]) / 2, bounds[:, 2:] - bounds[:, :2]
    for zoom in range(_LAST_ZOOMS[-1]):
        metres = _pixel_metres(zoom) * TILE_PIXELS
        pieces_at_next = (1 + 2 * sides / metres).prod(axis=1).sum()
        if pieces_at_next > 4 * len(bounds) + _SPARE_TILES:
            return zoom
        is_enough = zoom in _LAST_ZOOMS and not sides.any()
        if is_enough and _squares(middles, metres).unique_counts().to_numpy().max() <= _FULL_TILE:
            return zoom
    return _LAST_ZOOMS[-1]


def _encoded(
    layer: _TileLayer, zoom: int, is_last: bool, folder: Path
) -> Iterator[tuple[int, bytes]]:
    """The number of each tile of one zoom, and this layer's part of it."""
    if not len(layer.geometries):
        return
    extent = 8192 if is_last else 4096
    options = {
        "FORMAT": "MBTILES",
        "MINZOOM": zoom,
        "MAXZOOM": zoom,
        "COMPRESS": "NO",
        "EXTENT": extent,
        "BUFFER": extent // 64 if layer.name == "shapes" else 2,
        # By default GDAL drops features from a full tile, whichever they are.
        "MAX_SIZE": 2**30,
        "MAX_FEATURES": 2**30,
    }
    write_layer(
        file := folder / "layer.mbtiles",
        layer.attributes.get_columns(),
        Shapes(shapely.to_wkb(layer.geometries), "EPSG:3857"),
        driver="MVT",
        layer=layer.name,
        geometry_type="Unknown",
        dataset_options=options,
    )
    try:
        with closing(sqlite3.connect(file)) as database:
            # GDAL writes the metadata last, and stops in silence if the disk is full.
            if not database.execute("SELECT 1 FROM metadata WHERE name = 'json'").fetchone():
                raise OSError("it was cut short")
            for x, y, data in database.execute(
                "SELECT tile_column, tile_row, tile_data FROM tiles"
            ):
                if 0 <= min(x, y) <= max(x, y) < 2**zoom:
                    yield zxy_to_tileid(zoom, x, 2**zoom - 1 - y), data
    except sqlite3.Error as error:
        raise OSError(str(error)) from None
    file.unlink()


def opening_view(scene: Scene) -> tuple[float, float, float]:
    """The longitude, latitude and zoom at which the scene's view fills a window."""
    low, high = np.reshape(scene.view, (2, 2))
    longitude, latitude = degrees(np.array([(low + high) / 2]))[0].tolist()
    zoom = math.log2(_pixel_metres(0) / ((high - low) / (1200, 800)).max())
    return (longitude + 180) % 360 - 180, latitude, max(0, zoom)


def _header(scene: Scene, layers: list[_TileLayer]) -> dict[str, Any]:
    bounds = shapely.total_bounds(np.concatenate([layer.geometries for layer in layers]))
    # A viewer asks for no tile outside the bounds, so even one point is given some room.
    west, south, east, north = degrees(bounds.reshape(2, 2) + np.array([[-1], [1]])).ravel()
    longitude, latitude, zoom = opening_view(scene)
    positions = {
        "min_lon": max(west, -180), "min_lat": south, "max_lon": min(east, 180), "max_lat": north,
        "center_lon": longitude, "center_lat": latitude,
    }  # fmt: skip
    return {
        "tile_type": TileType.MVT,
        "tile_compression": Compression.GZIP,
        "center_zoom": int(zoom),
        **{f"{name}_e7": round(value * 1e7) for name, value in positions.items()},
    }


def _metadata(scene: Scene, fields: dict[str, pl.Schema], last_zoom: int) -> dict[str, Any]:
    types = {pl.String(): "String", pl.Boolean(): "Boolean", pl.Int32(): "Number"}
    layers = [
        {
            "id": name,
            "minzoom": 0,
            "maxzoom": last_zoom,
            "fields": {field: types[dtype] for field, dtype in schema.items()},
        }
        for name, schema in fields.items()
    ]
    return {
        "name": scene.title,
        "attribution": html.escape(scene.credit),
        "format": "pbf",
        "vector_layers": layers,
    }

"""The places that are timed: copies of Columbus side by side, each with names of its own."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from timing.bench import Bench
from yiming.formats import Table, read_table, write_table
from yiming.formats.table import Shapes

ROWS = 500, 20_000
COPIES_ACROSS = 3
ROWS_FOR_EACH_ENTRY = 10


def recombined(names: list[str], seed: int) -> list[str]:
    """Each specific becomes its first half and another's second, so derived names stay derived.

    A specific is taken to be a word of five letters or more that ends few names.
    """
    endings = Counter(name.split()[-1] for name in set(names))
    words = {word for name in names for word in name.split()}
    specifics = sorted(w for w in words if w.isalpha() and len(w) > 4 and endings[w] < 3)
    others = random.Random(seed).sample(specifics, len(specifics))
    new = {a: a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(specifics, others, strict=True)}
    return [" ".join(new.get(word, word) for word in name.split()) for name in names]


def copies(data: Path) -> Iterator[tuple[str, str, shapely.Geometry]]:
    """Names, categories and geometries without end, each copy from its middle outward."""
    town = read_table(data / "maps" / "columbus.osm.pbf")
    shapes = shapely.from_wkb(town.shapes.wkb)
    centres = shapely.get_coordinates(shapely.centroid(shapes))
    order = np.hypot(*(centres - np.median(centres, axis=0)).T).argsort(kind="stable")
    town, shapes, step = town.take(order.tolist()), shapes[order], np.ptp(centres, axis=0)
    for copy in count():
        shift = step * divmod(copy, COPIES_ACROSS)
        moved = shapely.transform(shapes, shift.__add__)
        yield from zip(
            recombined(town.texts("name"), copy), town.texts("category"), moved, strict=True
        )


def write_places(path: Path, rows: list[tuple[str, str, shapely.Geometry]]) -> None:
    names, categories, shapes = zip(*rows, strict=True)
    frame = pl.DataFrame({"name": names, "category": categories, "country": "US"})
    frame = frame.with_row_index("id").cast({"id": pl.String})
    write_table(Table(frame, shapes=Shapes(shapely.to_wkb(shapes).tolist(), "EPSG:4326")), path)


@cache
def places(bench: Bench) -> None:
    """places.gpkg has the shapes, points.csv and points.geojson their middles, and names.txt."""
    for folder, size in bench.counts(*ROWS):
        rows = list(islice(copies(bench.data), size))
        write_places(folder / "places.gpkg", rows)
        names, categories, shapes = zip(*rows, strict=True)
        lon, lat = shapely.get_coordinates(shapely.centroid(shapes)).round(6).T
        columns = {"name": names, "category": categories, "country": "US", "lat": lat, "lon": lon}
        points = Table(pl.DataFrame(columns).with_row_index("id"))
        for name in ("points.csv", "points.geojson"):
            write_table(points, folder / name)
        (folder / "names.txt").write_text("\n".join(names) + "\n", encoding="utf-8")


@cache
def translated(bench: Bench) -> None:
    """translated.gpkg, and glossary.csv with other Chinese for some of its names."""
    places(bench)
    bench.runs("translate -i places.gpkg -o translated.gpkg")
    for folder in bench.folders:
        names = read_table(folder / "translated.gpkg").frame.gather_every(ROWS_FOR_EACH_ENTRY)
        entries = names.select("name", name_zh="新" + pl.col("name_zh"), id="id")
        entries.write_csv(folder / "glossary.csv")


@cache
def stored_graph(bench: Bench) -> None:
    places(bench)
    bench.runs("graph build -i places.gpkg -o stored.ttl")


def streets(size: int, metres_apart: float) -> list[tuple[str, str, shapely.Geometry]]:
    """A grid of Main Street and Park Road in turn, each with a station or a park beside it."""
    step, side = metres_apart / 111_195, math.isqrt(size // 2) + 1
    rows = []
    for number in range(size // 2):
        x, y = 10 + number % side * step, number // side * step
        street, *neighbour = (
            ("Main Street", "Main Street Station", "railway station"),
            ("Park Road", f"Field{number} Park", "park"),
        )[number % 2]
        rows.append((street, "road", shapely.LineString([(x, y), (x + 0.002, y)])))
        rows.append((*neighbour, shapely.Point(x, y + 0.0005)))
    return rows

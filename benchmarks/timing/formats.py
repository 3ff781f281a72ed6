"""Every file format: translated by the command, and read and written alone in Python."""

from collections.abc import Iterator
from pathlib import Path

import osmium
import polars as pl
import pyogrio

from timing import towns
from timing.bench import Bench, Row, task
from yiming.formats import read_table, write_table

WRITTEN = (
    ".csv", ".csv.gz", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet", ".geojson", ".gpkg", ".shp",
    ".zip",
)  # fmt: skip
READ_ONLY = {
    "`.ods`": "points.ods",
    "`.osm.pbf`": "points.osm.pbf",
    "`.osm`": "points.osm",
    "GeoNames": "geonames.txt",
    "GNIS": "gnis.txt",
}
SETUP = "from yiming.formats import write_table; from yiming.names.tables import read_places"


def formats(bench: Bench) -> Iterator[Row]:
    towns.places(bench)
    for folder in bench.folders:
        points = read_table(folder / "points.csv")
        for suffix in WRITTEN:
            write_table(points, folder / f"in{suffix}")
        _write_read_only(points.frame, folder)
    for suffix in WRITTEN:
        table = f"{SETUP}; table = read_places('out{suffix}')"
        yield task(
            f"`{suffix}`",
            _translated_and_read(bench, f"in{suffix}", f"out{suffix}"),
            bench.python(table, f"write_table(table, 'again{suffix}')", "Write"),
        )
    for name, source in READ_ONLY.items():
        yield task(f"{name} to `.csv`", _translated_and_read(bench, source, "out.csv"))


def _translated_and_read(bench: Bench, source: str, target: str) -> Row:
    command = bench.command(f"translate -i {source} -o {target} --engine rules --no-graph")
    return command | bench.python(SETUP, f"read_places('{source}')", "Read")


def _write_read_only(points: pl.DataFrame, folder: Path) -> None:
    pyogrio.write_arrow(points.to_arrow(), folder / "points.ods")
    for file in ("points.osm.pbf", "points.osm"):
        with osmium.SimpleWriter(folder / file) as writer:
            for id, name, category, _, lat, lon in points.iter_rows():
                key, _, value = category.partition("=")
                tags = {"name": name} | ({key: value} if value else {})
                place = float(lon), float(lat)
                writer.add_node(osmium.osm.mutable.Node(id=int(id) + 1, location=place, tags=tags))
    line = "{}\t{}\t\t\t{}\t{}\tS\tBLDG\tUS" + "\t" * 10 + "2020-01-01"
    lines = points.select(pl.format(line, "id", "name", "lat", "lon")).to_series()
    (folder / "geonames.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    gnis = {"id": "feature_id", "name": "feature_name", "category": "feature_class"}
    gnis |= {"lat": "prim_lat_dec", "lon": "prim_long_dec"}
    points.drop("country").rename(gnis).write_csv(folder / "gnis.txt", separator="|")

"""The format that a file's extension names."""

from pathlib import PurePath

from yiming.formats.files import AnyPath

WRITTEN = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".txt": "delimited",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".geojson": "geojson",
    ".xlsx": "excel",
    ".parquet": "parquet",
    ".geoparquet": "parquet",
    ".gpkg": "geopackage",
    ".shp": "shapefile",
    ".zip": "zip",
}
READ = WRITTEN | {".pbf": "osm", ".osm": "osm", ".xls": "excel", ".xlsm": "excel", ".ods": "excel"}
TEXT = ("delimited", "jsonl", "json", "geojson")


def suffix_of(path: AnyPath) -> str:
    """The extension that tells the format: .jsonl for rows.jsonl.gz."""
    return PurePath(str(path).lower().removesuffix(".gz")).suffix


def is_gzipped(path: AnyPath) -> bool:
    return str(path).lower().endswith(".gz")

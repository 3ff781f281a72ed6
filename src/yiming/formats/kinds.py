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
SHEET_ROWS = 1_048_575
"""What an Excel sheet holds under its header."""


def suffix_of(path: AnyPath) -> str:
    """The extension that tells the format: .jsonl for rows.jsonl.gz."""
    return PurePath(str(path).lower().removesuffix(".gz")).suffix

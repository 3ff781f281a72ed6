"""The format that a file's extension names."""

from pathlib import PurePath

from yiming.formats.files import AnyPath

WRITTEN = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".psv": "delimited",
    ".txt": "delimited",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".geojson": "geojson",
    ".geojsonl": "features",
    ".geojsons": "features",
    ".geojsonseq": "features",
    ".xlsx": "excel",
    ".parquet": "parquet",
    ".geoparquet": "parquet",
    ".gpkg": "geopackage",
    ".shp": "shapefile",
    ".zip": "zip",
}
READ = WRITTEN | {
    **dict.fromkeys([".list", ".lst"], "delimited"),
    **dict.fromkeys([".xls", ".xlsm", ".xlsb", ".ods"], "excel"),
    **dict.fromkeys([".pbf", ".osm"], "osm"),
    **dict.fromkeys([".kml", ".gpx", ".fgb", ".gdb"], "vector"),
    ".kmz": "zip",
}
TEXT = ("delimited", "jsonl", "json", "geojson", "features")
SHEET_ROWS = 1_048_575
"""What an Excel sheet holds under its header."""
SHEET_COLUMNS = 16_384


def suffix_of(path: AnyPath) -> str:
    """The extension that tells the format: .jsonl for rows.jsonl.gz, and .osm for a.osm.bz2."""
    name = str(path).lower().removesuffix(".gz")
    return ".osm" if name.endswith(".osm.bz2") else PurePath(name).suffix

"""The OpenStreetMap extract that a table was made from, from which a map takes its backdrop.

A GeoPackage names its extract in its metadata, by a path from its own folder.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from xml.sax.saxutils import escape

from yiming.formats.table import Table

_KEY = "OSM_EXTRACT"
_SUFFIXES = (".osm.pbf", ".pbf", ".osm", ".osm.gz", ".osm.bz2")


def extract_of(table: Table) -> Path | None:
    """The extract that was read, the one that a GeoPackage names, or a namesake beside the file."""
    from yiming.formats.osm import Extract, is_from_osm

    if isinstance(table.original, Extract):
        return table.original.path
    if not is_from_osm(table):
        return None
    source = Path(table.source)
    names = [source.name.partition(".")[0] + suffix for suffix in _SUFFIXES]
    if named := _named_in(source):
        names = [named, Path(named).name, *names]
    paths = (source.parent / name for name in names if name.lower().endswith(_SUFFIXES))
    return next((path for path in paths if path.is_file()), None)


def extract_metadata(table: Table, target: Path) -> dict[str, str] | None:
    """The metadata that a GeoPackage written to `target` needs to find the table's extract."""
    if "tags" not in table.frame.columns or not (extract := extract_of(table)):
        return None
    path = extract.resolve()
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        path = Path(os.path.relpath(path, target.parent.resolve()))
    return {_KEY: path.as_posix()}


def update_extract_path(copy: Path, table: Table, target: Path) -> None:
    """Keep the path true in a copy of the table's GeoPackage that will lie at `target`."""
    if (old := _named_in(Path(table.source))) and (new := extract_metadata(table, target)):
        texts = [f">{escape(path)}<" for path in (old, new[_KEY])]
        with closing(sqlite3.connect(copy)) as database, database:
            database.execute("UPDATE gpkg_metadata SET metadata = replace(metadata, ?, ?)", texts)


def _named_in(source: Path) -> str | None:
    if source.suffix.lower() != ".gpkg" or not source.is_file():
        return None
    import pyogrio

    metadata = pyogrio.read_info(source.absolute(), layer=0)["dataset_metadata"] or {}
    return metadata.get(_KEY)

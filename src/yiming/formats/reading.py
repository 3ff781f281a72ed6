"""Choosing a file's reader, to read it whole or in parts."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from yiming.errors import InputError
from yiming.formats import files, kinds
from yiming.formats.files import AnyPath
from yiming.formats.kinds import suffix_of
from yiming.formats.spill import Spill
from yiming.formats.table import Headings, ReadOptions, Table
from yiming.formats.values import column_key

if TYPE_CHECKING:
    from yiming.formats.parts import Parts

PART_ROWS = 100_000
_READ_WHOLE = ("excel", "osm", "shapefile")
_WITH_LAYERS = ("excel", "geopackage", "vector", "zip")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(["{\[\]]|$))')
# How the text of each format that is not read starts, and what to do with such a file.
_OTHER_FORMATS = {
    r"(?i)\s*(<[?!]|<(html|osm|kml|gpx|svg|table)\b|%PDF|\{\\rtf)": (
        "holds markup and not a table; if it is KML, GPX or OpenStreetMap XML, "
        "save it under a name that ends in .kml, .gpx or .osm"
    ),
    r"(?i)!table\s": "is a MapInfo table; export it as .gpkg or .shp",
    r'\s*\{[^[]{0,500}"generator"[^[]{0,500}"elements"\s*:\s*\[': (
        "is OpenStreetMap JSON; ask Overpass for [out:xml] and save that as .osm"
    ),
    r'(?s)\s*\{.{0,9999}?"features"\s*:\s*\[\s*\{\s*"attributes"': (
        "is Esri JSON; ask the server for f=geojson, or export it as GeoJSON"
    ),
    r'\s*\{\s*"type"\s*:\s*"Topology"': "is TopoJSON; convert it to GeoJSON",
}
_FEATURE_LINE = re.compile(r'\s*\{[^\n]*"type"\s*:\s*"Feature"[^\n]*\}\s*(\n|$)')


def read_table(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    expect: Iterable[str] | Headings = (),
) -> Table:
    """Read a table of any format into memory; "-" is standard input.

    `layer` picks one layer, sheet or member of an archive. `expect` lists names that columns
    usually have, by which the header is found under title rows.
    """
    (table,) = _read(path, ReadOptions(encoding, layer, _keys(expect)))
    return table


def read_parts(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    expect: Iterable[str] | Headings = (),
) -> Parts:
    """Like `read_table`, for a table that may not fit in memory."""
    from yiming.formats.parts import Parts

    return Parts(_read(path, ReadOptions(encoding, layer, _keys(expect), PART_ROWS)))


def _keys(expect: Iterable[str] | Headings) -> Headings:
    groups = expect if isinstance(expect, Headings) else (expect, (), ())
    return Headings(*(frozenset(map(column_key, names)) - {""} for names in groups))


def _kind_of(path: AnyPath) -> str:
    """The format that the extension names. Without an extension, the content tells which text."""
    suffix = suffix_of(path)
    if suffix in kinds.READ or not suffix:
        return kinds.READ.get(suffix, "delimited")
    files.check_input(path, files.MAX_BYTES_IN_PARTS)
    raise InputError(
        f"cannot read {suffix} files; convert {path} to one of {', '.join(kinds.READ)}, "
        "or rename it if it is one of those"
    )


def _read(path: AnyPath, reading: ReadOptions) -> Iterable[Table]:
    kind = _kind_of(path)
    if kind in _READ_WHOLE:
        reading = reading._replace(part_rows=None)
    if not (suffix_of(path) == ".gdb" and Path(path).is_dir()):
        files.check_input(path, reading.most_bytes)
    source = files.display_name(path)
    if reading.layer and kind not in _WITH_LAYERS:
        raise InputError(f"{source} has no layers; leave out --layer")
    if kind in kinds.TEXT:
        return _read_text(files.blocks_of(path, reading.most_bytes), source, reading)
    if files.is_gzipped(path) and kind != "osm":
        raise InputError(f"{source} is compressed; unpack it first")
    return _read_binary(Path(path), source, kind, reading)


def _read_text(blocks: Iterator[bytes], source: str, reading: ReadOptions) -> Iterable[Table]:
    from yiming.formats import jsonl
    from yiming.formats.delimited.reading import read_delimited
    from yiming.formats.text import BufferedText

    suffix = suffix_of(source)
    kind = kinds.READ.get(suffix, "delimited")
    text = BufferedText(files.decoded(blocks, source, reading.encoding))
    for start, advice in _OTHER_FORMATS.items():
        if re.match(start, text.start):
            raise InputError(f"{source} {advice}")
    if suffix in (".csv", ".tsv") or (kind == "delimited" and not _JSON.match(text.start)):
        return read_delimited(text, source, suffix, reading)
    # Under the name .json, or one that is not JSON's, the content decides.
    one_a_line = re.match(r"\s*\{[^\n]*\}\s*(\n\s*\{|$)", text.start)
    is_lines = (kind in ("jsonl", "features") and not text.start.startswith("[")) or (
        one_a_line and '"FeatureCollection"' not in text.start
    )
    has_features = "geojson" in suffix or (
        _FEATURE_LINE.match(text.start) and '"geometry"' in text.start
    )
    is_one_feature = kind != "features" and "\n" not in text.start.strip()
    if is_lines and has_features and not (is_one_feature and kind != "jsonl"):
        from yiming.formats.geojson import read_feature_lines

        return read_feature_lines(text.lines(), source, reading)
    if is_lines and not has_features:
        return jsonl.read_jsonl(text.lines(), source, reading)
    from yiming.formats.documents import read_document

    return read_document(text.blocks(), source, reading)


def _read_binary(path: Path, source: str, kind: str, reading: ReadOptions) -> Iterable[Table]:
    match kind:
        case "zip":
            return _read_zip(path, reading)
        case "osm":
            from yiming.formats.osm import read_osm

            return [read_osm(path)]
        case "excel":
            from yiming.formats.excel.reading import read_excel

            return [read_excel(path, reading)]
        case "parquet":
            from yiming.formats.parquet import read_parquet

            return read_parquet(path, reading)
        case "shapefile":
            from yiming.formats.shapefile.reading import read_shapefiles

            return [read_shapefiles({path.name: path}, source, reading)]
        case "vector":
            from yiming.formats.vector import read_vector

            return read_vector(path, source, reading)
        case _:
            from yiming.formats.geopackage import read_geopackage

            return read_geopackage(path, source, reading)


def _read_zip(path: Path, reading: ReadOptions) -> Iterable[Table]:
    """Read an archive's shapefiles, or its one other table."""
    from yiming.formats import archives

    with archives.opened(path) as archive:
        members, layer = archives.choose(archive.namelist(), path, reading.layer)
        kind, source = archives.kind_of(members[0]), f"{path}/{members[0]}"
        if kind in kinds.TEXT:
            files.check_size(archive.getinfo(members[0]).file_size, source, reading.most_bytes)
            with archive.open(members[0]) as member:
                blocks = iter(partial(member.read, files.BLOCK_BYTES), b"")
                return _read_text(blocks, source, reading)
        with tempfile.TemporaryDirectory() as folder:
            unpacked = archives.unpack(archive, members, folder)
            if kind == "shapefile":
                from yiming.formats.shapefile.reading import read_shapefiles

                return [read_shapefiles(unpacked, str(path), reading, path.absolute())]
            tables = _read_binary(
                unpacked[members[0]], source, str(kind), reading._replace(layer=layer)
            )
            return Spill(map(_without_original, tables))


def _without_original(table: Table) -> Table:
    """A table whose file is about to be deleted, so that no writer can copy from it."""
    table.original = None
    return table

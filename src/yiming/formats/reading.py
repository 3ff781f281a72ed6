"""Choosing a file's reader, to read it whole or in parts."""

from __future__ import annotations

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from yiming.errors import InputError
from yiming.formats import files, kinds
from yiming.formats.files import AnyPath
from yiming.formats.kinds import suffix_of
from yiming.formats.table import Reading, Table
from yiming.formats.values import column_key

if TYPE_CHECKING:
    from yiming.formats.parts import Parts

PART_ROWS = 100_000
_READ_WHOLE = ("excel", "osm", "shapefile")


def read_table(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    expect: Iterable[str] = (),
) -> Table:
    """Read a table of any format into memory; "-" is standard input.

    `layer` picks one layer, sheet or member of an archive. `expect` lists names that columns
    usually have, by which the header is found under title rows.
    """
    (table,) = _read(path, Reading(encoding, layer, _keys(expect)))
    return table


def read_parts(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    expect: Iterable[str] = (),
) -> Parts:
    """Like `read_table`, for a table that may not fit in memory."""
    from yiming.formats.parts import Parts

    return Parts(_read(path, Reading(encoding, layer, _keys(expect), PART_ROWS)))


def _keys(names: Iterable[str]) -> frozenset[str]:
    return frozenset(map(column_key, names)) - {""}


def _read(path: AnyPath, reading: Reading) -> Iterable[Table]:
    kind = kinds.READ.get(suffix_of(path), "delimited")
    if kind in _READ_WHOLE:
        reading = reading._replace(part_rows=None)
    files.check_input(path, reading.most_bytes)
    source = files.display_name(path)
    if reading.layer and kind not in ("excel", "geopackage", "zip"):
        raise InputError(f"{source} has no layers; leave out --layer")
    if kind in kinds.TEXT:
        return _read_text(files.blocks_of(path, reading.most_bytes), source, reading)
    return _read_binary(Path(path), kind, reading)


def _read_text(blocks: Iterator[bytes], source: str, reading: Reading) -> Iterable[Table]:
    from yiming.formats import delimited, jsonl
    from yiming.formats.text import Text

    suffix, start = suffix_of(source), next(blocks, b"")
    kind = kinds.WRITTEN.get(suffix)
    # A file such as names.list may be a list; a picture or a web page is not.
    is_foreign = start.startswith((b"<", b"%PDF")) or (b"\0" in start and not reading.encoding)
    if suffix and kind is None and is_foreign:
        known = ", ".join(kinds.READ)
        raise InputError(f"cannot read {suffix} files; convert {source} to one of {known}")
    text = Text(files.decoded(chain([start], blocks), source, reading.encoding))
    if kind == "delimited" or (kind is None and not re.match(r'\s*(\[\s*)?\{\s*"', text.start)):
        return delimited.read_delimited(text, source, suffix, reading)
    # Under the name .json, or none, the content decides.
    one_a_line = re.match(r"\s*\{[^\n]*\}\s*(\n\s*\{|$)", text.start)
    if (kind == "jsonl" and not text.start.startswith("[")) or (
        one_a_line and kind != "geojson" and '"FeatureCollection"' not in text.start
    ):
        return jsonl.read_jsonl(text.lines(), source, reading)
    from yiming.formats.documents import read_document

    return read_document(text.blocks(), source, reading)


def _read_binary(path: Path, kind: str, reading: Reading) -> Iterable[Table]:
    match kind:
        case "zip":
            return _read_zip(path, reading)
        case "osm":
            from yiming.formats.osm import read_osm

            return [read_osm(path)]
        case "excel":
            from yiming.formats.excel import read_excel

            return [read_excel(path, reading)]
        case "parquet":
            from yiming.formats.parquet import read_parquet

            return read_parquet(path, reading)
        case "shapefile":
            from yiming.formats.shapefile import read_shapefiles

            return [read_shapefiles([path], str(path), reading)]
        case _:
            from yiming.formats.geopackage import read_geopackage

            return read_geopackage(path, reading)


def _read_zip(path: Path, reading: Reading) -> Iterable[Table]:
    """Read an archive's shapefiles, or its one text table."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            members = _tables_in(archive.namelist(), path, reading.layer)
            if suffix_of(members[0]) != ".shp":
                files.check_size(size, str(path), reading.most_bytes)
                with archive.open(members[0]) as member:
                    blocks = iter(partial(member.read, files.BLOCK_BYTES), b"")
                    return _read_text(blocks, f"{path}/{members[0]}", reading)
            from yiming.formats.shapefile import read_shapefiles

            files.check_size(size, str(path))
            with tempfile.TemporaryDirectory() as folder:
                unpacked = {name: archive.extract(name, folder) for name in archive.namelist()}
                shapefiles = [Path(unpacked[member]) for member in members]
                return [read_shapefiles(shapefiles, str(path), reading)]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise files.damaged(path, "a plain zip archive", error) from None


def _tables_in(names: list[str], path: Path, layer: str | None) -> list[str]:
    notes = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e|iso-languagecodes)", re.IGNORECASE)
    found = {name: kinds.WRITTEN.get(suffix_of(name)) for name in names if not notes.search(name)}
    shapefiles = [name for name, kind in found.items() if kind == "shapefile"]
    texts = [name for name, kind in found.items() if kind in kinds.TEXT]
    if not shapefiles and not texts:
        raise InputError(f"{path} holds no shapefile or text table; unpack it and name a file")
    chosen = shapefiles or texts
    if layer:
        chosen = [name for name in shapefiles + texts if layer in (name, PurePath(name).stem)]
    if not chosen or (len(chosen) > 1 and chosen[0] in texts):
        raise InputError(f"{path} holds {', '.join(shapefiles + texts)}; choose one with --layer")
    return chosen

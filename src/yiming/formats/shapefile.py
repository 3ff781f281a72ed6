"""Shapefiles, loose or zipped. They are written in UTF-8, with a .cpg file that says so."""

import re
import struct
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa
import shapely

from yiming.errors import InputError
from yiming.formats.cells import as_text, head_of, pieces_of, unused_name
from yiming.formats.files import check_input, damaged, decode, wrong_encoding
from yiming.formats.geometry import from_wkb, shapes_of
from yiming.formats.layers import (
    GDAL_ERRORS,
    Layer,
    flat_column,
    read_layer,
    rows_by_layer,
    table_of_layers,
    write_layer,
)
from yiming.formats.table import Reading, Shapes, Table
from yiming.progress import log

NAME_BYTES = 10
VALUE_BYTES = 254
_UNSTATED_CODE_PAGES = (0, 0x57)  # None, and "whatever this computer uses".
_KINDS = {0: "Point", 1: "LineString", 3: "Polygon", 4: "MultiPoint", 5: "LineString", 6: "Polygon"}
_DERIVED_PARTS = (".prj", ".qpj", ".qix", ".sbn", ".sbx")


class Shapefiles(NamedTuple):
    layers: list[Layer]


class _Part(NamedTuple):
    """One shapefile to write."""

    name: str
    frame: pl.DataFrame
    shapes: Shapes
    like: pa.Schema | None = None


def read_shapefiles(paths: Sequence[Path], source: str, reading: Reading) -> Table:
    layers = [_read_shapefile(path, source, reading.encoding) for path in paths]
    return table_of_layers(layers, source, Shapefiles(layers))


def _sibling(path: Path, suffix: str) -> Path | None:
    parts = (path.with_suffix(suffix), path.with_suffix(suffix.upper()))
    return next((part for part in parts if part.exists()), None)


def _read_shapefile(path: Path, source: str, encoding: str | None) -> Layer:
    attributes, index = _sibling(path, ".dbf"), _sibling(path, ".shx")
    if not attributes or not index:
        missing = path.stem + (".shx" if attributes else ".dbf")
        raise InputError(f"{source} lacks its {missing}; keep a shapefile's parts together")
    check_input(attributes)
    dbf = attributes.read_bytes()
    rows, start, row_bytes = struct.unpack("<IHH", dbf[4:12].ljust(8, b"\xff"))
    if len(dbf) < max(start, 32) + rows * row_bytes or _is_cut(path) or _is_cut(index):
        raise damaged(source, "a shapefile", "a part is shorter than its header says")
    if encoding := encoding or _encoding_that_gdal_misses(path, dbf[29], dbf[start:]):
        decode(dbf[start:].replace(b"\0", b" "), source, encoding)
    try:
        return read_layer(path, path.stem, encoding=encoding)
    except (pa.ArrowInvalid, UnicodeDecodeError):
        raise wrong_encoding(source, encoding) from None
    except GDAL_ERRORS as error:
        raise damaged(source, "a shapefile", error) from None


def _is_cut(part: Path) -> bool:
    """GDAL reads the shapes past a cut as null, so the length in the header is checked."""
    with part.open("rb") as file:
        header = file.read(100)
    return len(header) < 100 or part.stat().st_size < 2 * int.from_bytes(header[24:28], "big")


def _encoding_that_gdal_misses(path: Path, code_page: int, rows: bytes) -> str | None:
    """GDAL does not know ArcGIS's "ANSI 1252" in a .cpg, and takes no statement for Latin-1."""
    cpg = _sibling(path, ".cpg")
    stated = cpg.read_bytes().strip() if cpg else b""
    if number := re.fullmatch(rb"(?:ANSI|OEM) (\d+)", stated):
        return f"cp{int(number[1])}"
    if stated or code_page not in _UNSTATED_CODE_PAGES:
        return None
    # Old shapefiles are cp1252, whose accented letters stand alone; in UTF-8 or GBK none does.
    return "utf-8" if re.search(rb"[\x80-\xff]{2}", rows) else "cp1252"


def write_shapefile(table: Table, file: Path) -> None:
    parts = list(_parts(table, file.stem))
    if len(parts) > 1:
        raise InputError(
            "a shapefile holds one layer of one kind of geometry, and this table has more; "
            "write .gpkg, or .zip to get a shapefile for each"
        )
    _write_part(file.with_suffix(".shp"), parts[0])
    if not file.exists():  # GDAL writes extensions in lower case.
        for part in list(file.parent.iterdir()):
            part.rename(part.with_suffix(part.suffix.upper()))


def stale_parts(file: Path, target: Path) -> list[Path]:
    """The parts of an older shapefile at `target` that would not fit the new one in `file`."""
    olds = (_sibling(target, suffix) for suffix in _DERIVED_PARTS if not _sibling(file, suffix))
    return [old for old in olds if old]


def write_zipped_shapefiles(table: Table, file: Path, target: Path) -> None:
    """An archive that is written over itself keeps its other members."""
    in_place = Path(table.source).resolve().is_relative_to(target)
    with tempfile.TemporaryDirectory() as folder:
        for part in _parts(table, file.stem.removesuffix(".shp")):
            _write_part(Path(folder, f"{part.name}.shp"), part)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in sorted(Path(folder).iterdir()):
                archive.write(member, member.name)
            if in_place:
                _copy_other_members(target, archive)


def _copy_other_members(source: Path, archive: zipfile.ZipFile) -> None:
    written = {name.lower() for name in archive.namelist()}
    with zipfile.ZipFile(source) as old:
        for member in old.infolist():
            if Path(member.filename).name.lower() not in written:
                archive.writestr(member, old.read(member))


def _parts(table: Table, name: str) -> Iterator[_Part]:
    """Each shapefile to write: the layers that were read, or one for each kind of geometry."""
    if isinstance(table.original, Shapefiles):
        used: set[str] = set()
        for layer, rows in rows_by_layer(table, table.original.layers):
            frame = layer.frame.with_columns(rows[column] for column in table.changed)
            kept = pa.schema(field for field in layer.schema if field.name not in table.changed)
            name = unused_name(layer.name, used)
            used.add(name)
            yield _Part(name, frame, layer.shapes or Shapes([None] * frame.height, None), kept)
        return
    shapes = shapes_of(table) or Shapes([None] * len(table), None)
    kinds = _kinds(shapes)
    if "Collection" in kinds:
        raise InputError(
            f"{table.where(kinds.index('Collection'))}: a shapefile cannot hold a geometry "
            "collection; write .gpkg instead"
        )
    distinct = list(dict.fromkeys(kinds))
    if len(distinct) < 2:
        yield _Part(name, table.frame, shapes)
        return
    for kind in distinct:
        numbers = [row for row, own in enumerate(kinds) if own == kind]
        wkb = [shapes.wkb[row] for row in numbers]
        yield _Part(f"{name}_{kind.lower()}", table.frame[numbers], Shapes(wkb, shapes.crs))


def _kinds(shapes: Shapes) -> list[str]:
    """The kind of shapefile that each row needs. A row without geometry goes with the first."""
    types = shapely.get_type_id(from_wkb(shapes.wkb))
    types[types < 0] = next(iter(types[types >= 0]), 0)
    return [_KINDS.get(number, "Collection") for number in types.tolist()]


def _write_part(file: Path, part: _Part) -> None:
    _, frame, shapes, like = part
    kind = next(iter(_kinds(shapes)), "Point")
    geometries = from_wkb(shapes.wkb)
    extra = "Z" * int(shapely.has_z(geometries).any()) + "M" * int(shapely.has_m(geometries).any())
    pieces = [piece for series in frame for piece in pieces_of(_fitted(series), VALUE_BYTES)]
    names = _short_names([piece.name for piece in pieces])
    renamed = [f"{p.name} as {n}" for p, n in zip(pieces, names, strict=True) if p.name != n]
    if renamed:
        log.warning("%s: to fit a shapefile, wrote %s", file.name, ", ".join(renamed))
    write_layer(
        file,
        [piece.alias(name) for piece, name in zip(pieces, names, strict=True)],
        shapes,
        like=like,
        driver="ESRI Shapefile",
        geometry_type=kind,
        layer_options={"SHPT": kind.replace("LineString", "Arc").upper() + extra},
        encoding="UTF-8",
    )


def _fitted(series: pl.Series) -> pl.Series:
    """A column as text if a .dbf number, with 18 digits or 15 decimals, would change it."""
    series = flat_column(series)
    if series.dtype.is_numeric():
        size = series.cast(pl.Float64).abs()
        fits = not ((size >= 1e17) | ((size > 0) & (size < 1e-9))).any()
    else:
        fits = series.dtype in (pl.Boolean, pl.Date)
    return series if fits else as_text(series)


def _short_names(names: list[str]) -> list[str]:
    """Distinct names of ten bytes. Those that fit already have first pick."""
    legal = [re.sub(r"[: ]", "_", name) for name in names]
    short: dict[int, str] = {}
    for n in sorted(range(len(names)), key=lambda n: head_of(legal[n], NAME_BYTES) != names[n]):
        taken = {name.casefold() for name in short.values()}
        tails = ("" if number == 1 else f"_{number}" for number in count(1))
        candidates = (head_of(legal[n], NAME_BYTES - len(tail)) + tail for tail in tails)
        short[n] = next(name for name in candidates if name.casefold() not in taken)
    return [short[n] for n in range(len(names))]

"""Reading shapefiles."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa

from yiming.errors import InputError
from yiming.formats.files import damaged, read_bytes, unknown_encoding, wrong_encoding
from yiming.formats.layers import GDAL_ERRORS, FeatureLayer, read_layer, table_of_layers
from yiming.formats.shapefile import dbf
from yiming.formats.table import ReadOptions, Table

GEOMETRY_PARTS = (".shp", ".shx", ".prj", ".qpj", ".qix", ".sbn", ".sbx")
"""The parts that hold the shapes, their coordinate system and their indexes."""
_UNSTATED_CODE_PAGES = (0, 0x57)  # None, and "whatever this computer uses".
_HEADER_BYTES = 100
_INDEX_ENTRY_BYTES = 8


class Shapefile(NamedTuple):
    """One shapefile as it was read."""

    name: str
    """Its file name, or its path within an archive."""
    layer: FeatureLayer
    geometry_parts: dict[str, bytes]
    attributes: dbf.DbfTable


class Shapefiles(NamedTuple):
    files: list[Shapefile]
    archive: Path | None


def read_shapefiles(
    paths: Mapping[str, Path], source: str, reading: ReadOptions, archive: Path | None = None
) -> Table:
    """Read shapefiles as the layers of one table. `paths` has each one's place under its name."""
    stems = Counter(path.stem for path in paths.values())
    files = []
    for name, path in paths.items():
        layer_name = str(PurePosixPath(name).with_suffix("")) if stems[path.stem] > 1 else path.stem
        file = _read_shapefile(name, path, source, reading.encoding)
        files.append(file._replace(layer=file.layer._replace(name=layer_name)))
    return table_of_layers([file.layer for file in files], source, Shapefiles(files, archive))


def sibling(path: Path, suffix: str) -> Path | None:
    """Another part of the shapefile at `path`, whose extension may be in capitals."""
    parts = (path.with_suffix(suffix), path.with_suffix(suffix.upper()))
    return next((part for part in parts if part.exists()), None)


def _read_shapefile(name: str, path: Path, source: str, encoding: str | None) -> Shapefile:
    found = {suffix: sibling(path, suffix) for suffix in (*GEOMETRY_PARTS, ".dbf")} | {".shp": path}
    for suffix in (".dbf", ".shx"):
        if not found[suffix]:
            raise InputError(
                f"{source} lacks its {path.stem}{suffix}; keep a shapefile's parts together"
            )
    parts = {suffix: read_bytes(part) for suffix, part in found.items() if part}
    try:
        attributes = dbf.parse(parts.pop(".dbf"))
        check_complete(parts, len(attributes.is_live))
    except ValueError as error:
        raise damaged(source, "a shapefile", error) from None
    texts = b" ".join(
        field.name + b" " + (field.cells.tobytes() if field.kind == b"C" else b"")
        for field in attributes.fields
    )
    if encoding := encoding or _encoding_that_gdal_misses(path, attributes.code_page, texts):
        _check_encoding(texts, source, encoding)
    try:
        # By default GDAL drops every measure if the first shape has none.
        layer = read_layer(path, path.stem, encoding=encoding, ADJUST_GEOM_TYPE="ALL_SHAPES")
        return Shapefile(name, layer, parts, attributes)
    except (pa.ArrowInvalid, UnicodeDecodeError):
        raise wrong_encoding(source, encoding) from None
    except GDAL_ERRORS as error:
        raise damaged(source, "a shapefile", error) from None


def _check_encoding(texts: bytes, source: str, encoding: str) -> None:
    """GDAL would garble what it cannot decode."""
    try:
        texts.decode(encoding)
    except UnicodeError:
        raise wrong_encoding(source, encoding) from None
    except LookupError:
        raise unknown_encoding(encoding) from None


def check_complete(parts: Mapping[str, bytes], rows: int) -> None:
    """Raise ValueError unless there is a shape for each row. GDAL reads a lost one as null."""
    for data in (parts[".shp"], parts[".shx"]):
        if len(data) < max(_HEADER_BYTES, 2 * int.from_bytes(data[24:28], "big")):
            raise ValueError("a part is shorter than its header says")
    shapes = (2 * int.from_bytes(parts[".shx"][24:28], "big") - _HEADER_BYTES) // _INDEX_ENTRY_BYTES
    if shapes != rows:
        raise ValueError(f"it has {shapes:,} shapes for {rows:,} rows")


def _encoding_that_gdal_misses(path: Path, code_page: int, texts: bytes) -> str | None:
    """GDAL does not know ArcGIS's "ANSI 1252" in a .cpg, and takes no statement for Latin-1."""
    cpg = sibling(path, ".cpg")
    stated = cpg.read_bytes().strip() if cpg else b""
    if number := re.fullmatch(rb"(?:ANSI|OEM) (\d+)", stated):
        return f"cp{int(number[1])}"
    if stated or code_page not in _UNSTATED_CODE_PAGES:
        return None
    # Old shapefiles are cp1252, whose accented letters stand alone; in UTF-8 or GBK none does.
    return "utf-8" if re.search(rb"[\x80-\xff]{2}", texts) else "cp1252"

"""Well-known binary and text as Shapely geometries, including what GEOS cannot take as it is.

GEOS cannot compute with curves, and it overflows the stack on collections that are nested deeply.
"""

import io
import re
import struct
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.losses import report_loss

Geometries = NDArray[np.object_]

NO_GEOMETRY = -1
_DIMENSIONS = {1: 0, 4: 0, 2: 1, 5: 1, 8: 1, 9: 1, 11: 1, 3: 2, 6: 2, 10: 2, 12: 2}
"""By the number of the type, with the multiple and the curved ones."""
_MAX_DEPTH = 30
_POINT, _LINE, _POLYGON, _COLLECTION, _CIRCULAR_STRING, _MULTI_SURFACE = 1, 2, 3, 7, 8, 12
_EXTENDED_Z, _EXTENDED_M, _EXTENDED_SRID = 0x80000000, 0x40000000, 0x20000000
_HEADER_BYTES = 5
_COLLECTION_HEADER_BYTES = 9
_SAFE_BYTES = 1000 * _COLLECTION_HEADER_BYTES
"""A geometry of this size cannot be nested deeply enough to overflow the stack."""
_CURVED_TEXT = re.compile("CIRCULAR|CURVE|SURFACE", re.IGNORECASE)


def _headers(kinds: range) -> frozenset[bytes]:
    return frozenset(struct.pack("<BI", 1, k + zm) for k in kinds for zm in (0, 1000, 2000, 3000))


_SINGLE_HEADERS = _headers(range(_POINT, _POLYGON + 1))
_MULTI_HEADERS = _headers(range(_POLYGON + 1, _COLLECTION))
_COLLECTION_HEADERS = _headers(range(_COLLECTION, _COLLECTION + 1))


def from_wkb(wkb: Sequence[bytes | None]) -> Geometries:
    """Geometries, with None for what cannot be read.

    An open ring is closed, and a curve is approximated by straight segments.
    """
    blobs = np.array(wkb, dtype=object)
    curved, unreadable = irregular_rows(wkb)
    blobs[unreadable] = None
    if curved:
        blobs[curved] = _linearised(blobs[curved].tolist())
    with np.errstate(invalid="ignore"):
        geometries: Geometries = shapely.from_wkb(blobs, on_invalid="fix")
    return geometries


def dimensions_of(wkb: Sequence[bytes | None]) -> NDArray[np.int8]:
    """0 for points, 1 for lines, 2 for areas and 3 for collections, by each header alone."""
    headers = [blob[:_HEADER_BYTES] if blob else b"" for blob in wkb]
    dimensions = dict.fromkeys(headers, NO_GEOMETRY)
    for header in filter(None, dimensions):
        code = int.from_bytes(header[1:], "little" if header[0] else "big")
        dimensions[header] = _DIMENSIONS.get((code & 0xFFFF) % 1000, 3)
    return np.array([dimensions[header] for header in headers], dtype=np.int8)


def geometries_to_write(wkb: Sequence[bytes | None]) -> Geometries:
    """`from_wkb` for a writer, which reports what that changes."""
    geometries = from_wkb(wkb)
    if irregular_rows(wkb)[0]:
        report_loss("curves are approximated by straight segments")
    missing = np.flatnonzero(shapely.is_missing(geometries)).tolist()
    if any(wkb[row] is not None for row in missing):
        report_unreadable()
    return geometries


def report_unreadable() -> None:
    report_loss("geometries that cannot be read are left out; their rows are kept")


def to_wkb(geometries: Geometries) -> list[bytes | None]:
    wkb: list[bytes | None] = shapely.to_wkb(geometries, flavor="iso").tolist()
    return wkb


def irregular_rows(wkb: Sequence[bytes | None]) -> tuple[list[int], list[int]]:
    """The rows that hold a curve, and those that are cut short or are nested too deeply."""
    curved, unreadable = [], []
    for row, blob in enumerate(wkb):
        if not blob or (header := blob[:_HEADER_BYTES]) in _SINGLE_HEADERS:
            continue
        if header in _MULTI_HEADERS and len(blob) < _SAFE_BYTES:
            continue
        try:
            if _structure(blob).has_curve:
                curved.append(row)
        except (ValueError, IndexError, struct.error):
            unreadable.append(row)
    return curved, unreadable


class _Structure(NamedTuple):
    """What the headers of a geometry and of its members say."""

    end: int
    has_curve: bool
    sequences: list[tuple[int, int, int]]
    """For each sequence of points: its offset, how many points it has and the bytes of each."""


def _structure(blob: bytes, offset: int = 0) -> _Structure:
    """Walk the headers of the geometry that starts at `offset`, skipping its coordinates."""
    has_curve, sequences = False, []
    members_left = [1]  # One count for each collection that is open.
    while members_left:
        if not members_left[-1]:
            members_left.pop()
            continue
        members_left[-1] -= 1
        integer = struct.Struct("<I" if blob[offset] else ">I")
        (code,) = integer.unpack_from(blob, offset + 1)
        offset += _HEADER_BYTES + (4 if code & _EXTENDED_SRID else 0)
        thousands, kind = divmod(code & 0xFFFF, 1000)
        extra = (thousands + 1) // 2 + bool(code & _EXTENDED_Z) + bool(code & _EXTENDED_M)
        point_bytes = 8 * (2 + extra)
        if not _POINT <= kind <= _MULTI_SURFACE or len(members_left) > _MAX_DEPTH:
            raise ValueError
        has_curve |= kind >= _CIRCULAR_STRING
        count = 1
        if kind not in (_POINT, _LINE, _CIRCULAR_STRING):
            (count,), offset = integer.unpack_from(blob, offset), offset + 4
            if kind != _POLYGON:
                members_left.append(count)
                continue
        for _ in range(count):
            points = 1
            if kind != _POINT:
                (points,), offset = integer.unpack_from(blob, offset), offset + 4
            sequences.append((offset, points, point_bytes))
            offset += points * point_bytes
    if offset > len(blob):
        raise ValueError
    return _Structure(offset, has_curve, sequences)


def transformed(geometries: Geometries, function: Callable[[Any, Any], Any]) -> Geometries:
    """The geometries with `function` applied to their x and y. Heights and measures stay."""
    has_m = shapely.has_m(geometries)
    result = geometries.copy()
    result[~has_m] = shapely.transform(
        geometries[~has_m],
        lambda x, y, *z: (*function(x, y), *z),
        include_z=None,
        interleaved=False,
    )
    # Shapely cannot set the coordinates of a geometry with measures, so its WKB is edited.
    for row in np.flatnonzero(has_m):
        blob = shapely.to_wkb(geometries[row], flavor="iso")
        edited = bytearray(blob)
        for offset, points, point_bytes in _structure(blob).sequences:
            xy = np.ndarray((2, points), float, edited, offset, strides=(8, point_bytes))
            xy[:] = function(*xy.copy())
        result[row] = shapely.from_wkb(bytes(edited), on_invalid="fix")
    return result


def _linearised(curves: list[bytes]) -> list[bytes | None]:
    """The geometries with straight segments in place of their arcs."""
    return [
        _with_members_linearised(blob)
        if blob and blob[:_HEADER_BYTES] in _COLLECTION_HEADERS and _structure(blob).has_curve
        else blob
        for blob in _linearised_by_gdal(curves)
    ]


def _with_members_linearised(collection: bytes) -> bytes | None:
    """GDAL leaves the curves inside a geometry collection as they are."""
    members, offset = [], _COLLECTION_HEADER_BYTES
    while offset < len(collection):
        start, offset = offset, _structure(collection, offset).end
        members.append(collection[start:offset])
    straight = list(filter(None, _linearised(members)))
    header = collection[:_COLLECTION_HEADER_BYTES]
    return header + b"".join(straight) if len(straight) == len(members) else None


def _linearised_by_gdal(curves: list[bytes]) -> list[bytes | None]:
    """GDAL approximates curves when pyogrio reads them, so they go through a file in memory."""
    import pyarrow as pa
    import pyogrio

    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        try:
            pyogrio.write_arrow(
                pa.table({"shape": curves}),
                file,
                driver="GPKG",
                layer="curves",
                geometry_name="shape",
                geometry_type="Unknown",
                layer_options={"SPATIAL_INDEX": "NO"},
            )
            return list(pyogrio.raw.read(file.getvalue())[2])
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
            if len(curves) == 1:  # Such as an arc of two points.
                return [None]
    half = len(curves) // 2
    return _linearised_by_gdal(curves[:half]) + _linearised_by_gdal(curves[half:])


def wkb_of_wkt(texts: Sequence[str | None]) -> list[bytes | None]:
    """Well-known text as binary: None where there is no text, and empty where it is unreadable."""
    plain = np.array(texts, dtype=object)
    curves = {}
    for row, text in enumerate(texts):
        if text and text.count("(") > _MAX_DEPTH and _depth(text) > _MAX_DEPTH:
            plain[row] = None
        elif text and _CURVED_TEXT.search(text, 0, len("COMPOUNDCURVE")):
            plain[row], curves[row] = None, _wkb_of_curve(text)
    with np.errstate(invalid="ignore", over="ignore"):
        parsed = to_wkb(shapely.from_wkt(plain, on_invalid="fix"))
    rows = enumerate(zip(texts, parsed, strict=True))
    return [(blob or curves.get(row, b"")) if text else None for row, (text, blob) in rows]


def _depth(text: str) -> int:
    return max(accumulate(1 if mark == "(" else -1 for mark in re.findall("[()]", text)))


def _wkb_of_curve(text: str) -> bytes:
    """Shapely has no class for a curve, but it converts a collection that holds one."""
    with suppress(shapely.errors.GEOSException, NotImplementedError):
        collection = shapely.from_wkt(f"GEOMETRYCOLLECTION ({text})")
        return bytes(shapely.to_wkb(collection, flavor="iso")[_COLLECTION_HEADER_BYTES:])
    return b""

"""Coordinate reference systems: naming them, and converting geometries to WGS 84."""

from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from yiming.formats.losses import report_loss
from yiming.formats.table import WGS84, Shapes
from yiming.formats.wkb import Geometries, geometries_to_write, to_wkb, transformed


@lru_cache(maxsize=256)
def crs_name(crs: str | None) -> str | None:
    """A system's "EPSG:n" if it has one, or else its definition; None if it is not on Earth."""
    if not crs or crs in (WGS84, "OGC:CRS84"):
        return WGS84 if crs else None
    import pyproj

    try:
        system = pyproj.CRS(crs)
    except pyproj.exceptions.CRSError:
        # PostGIS numbers Esri's systems among EPSG's.
        return crs_name(crs.replace("EPSG:", "ESRI:")) if crs.startswith("EPSG:") else None
    if system.geodetic_crs is None or system.name.startswith("Undefined"):
        return None
    if system.equals(WGS84, ignore_axis_order=True):
        return WGS84
    code = system.to_epsg()
    return f"EPSG:{code}" if code else system.to_wkt()


def rows_by_system(shapes: Shapes) -> dict[str | None, Any]:
    """The `crs_name` of each system among the shapes, with a mask of the rows that are in it."""
    if shapes.row_crs is None:
        return {crs_name(shapes.crs): np.ones(len(shapes.wkb), bool)}
    numbers: dict[str | None, int] = {}
    number_of = {crs: numbers.setdefault(crs_name(crs), len(numbers)) for crs in {*shapes.row_crs}}
    rows = np.array([number_of[crs] for crs in shapes.row_crs], int)
    return {name: rows == number for name, number in numbers.items()}


def in_wgs84(geometries: Geometries, shapes: Shapes) -> Geometries:
    """The geometries of `shapes` in longitude and latitude. Those in no known system stay."""
    converted = geometries.copy()
    for name, rows in rows_by_system(shapes).items():
        if name not in (None, WGS84):
            converted[rows] = _reprojected(geometries[rows], name)
    return converted


def _reprojected(geometries: Geometries, source: str | None) -> Geometries:
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(source, WGS84, always_xy=True)
    except pyproj.exceptions.ProjError:  # Such as a system on Mars.
        return np.full(len(geometries), None)
    return transformed(geometries, transformer.transform)


def wgs84_to_write(shapes: Shapes) -> Geometries:
    """The geometries for an output that must be in WGS 84, with a report of what that changes."""
    geometries = geometries_to_write(shapes.wkb)
    converted = in_wgs84(geometries, shapes)
    present = ~shapely.is_missing(geometries)
    for name, rows in rows_by_system(shapes).items():
        if name is None and not are_degrees(geometries[rows]):
            report_loss("positions in no known coordinate system are written as they are")
        elif name not in (None, WGS84) and present[rows].any():
            label = name if name.startswith("EPSG:") else name.split('"')[1]
            report_loss(f"positions are converted from {label} to WGS 84")
    lost = present & (
        np.isinf(shapely.bounds(converted)).any(axis=1) | shapely.is_missing(converted)
    )
    if lost.any():
        report_loss("geometries that lie outside their coordinate system are left out")
        converted[lost] = None
    return converted


def in_one_system(shapes: Shapes) -> Shapes:
    """Shapes for an output that has one system: in their own if they share it, else in WGS 84."""
    return shapes if shapes.row_crs is None else Shapes(to_wkb(wgs84_to_write(shapes)), WGS84)


def are_degrees(geometries: Geometries) -> bool:
    """Whether every coordinate could be a longitude or a latitude."""
    return not (abs(shapely.bounds(geometries)) > [360, 90, 360, 90]).any()

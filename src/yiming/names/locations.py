"""The country and the city that a position lies in, from small shipped outlines."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.names.datafiles import read_rows
from yiming.names.records import Place

ELSEWHERE = "elsewhere"


def located(places: Sequence[Place], geometries: NDArray[np.object_]) -> list[Place]:
    """The places with their `city`, and with a country where they had none.

    Each row's own centre decides, so that no other row has a bearing on it. `geometries` are in
    degrees; a place whose geometry is None stays as it is, and so does one that has its city.
    """
    is_located = np.array([bool(place.city) for place in places], dtype=bool)
    geometries = (
        np.where(is_located, np.array(None), geometries) if is_located.any() else geometries
    )
    points, rows = shapely.get_coordinates(shapely.centroid(geometries), return_index=True)
    if not len(rows):
        return list(places)
    x, y = points.T
    cities = np.full(len(rows), ELSEWHERE, dtype=object)
    for city, *box in read_rows("cities.tsv"):
        cities[_in_box(x, y, box)] = city
    countries = np.full(len(rows), "", dtype=object)
    lacking = np.flatnonzero([not places[row].country.strip() for row in rows.tolist()])
    countries[lacking] = _countries_at(x[lacking], y[lacking])
    result = list(places)
    for row, country, city in zip(rows.tolist(), countries, cities, strict=True):
        name, category, own, *others, _ = places[row]
        result[row] = Place._make((name, category, country or own, *others, city))
    return result


def _countries_at(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.object_]:
    countries = np.full(len(x), "", dtype=object)
    if not len(x):
        return countries
    west, south, east, north = _boxes().T
    near = (west <= x.max()) & (east >= x.min()) & (south <= y.max()) & (north >= y.min())
    for number in np.flatnonzero(near).tolist():
        country, *box, _ = _outline_rows()[number]
        if len(rows := np.flatnonzero(_in_box(x, y, box))):
            countries[rows[shapely.intersects_xy(_outline(number), x[rows], y[rows])]] = country
    return countries


def _in_box(x: NDArray[np.float64], y: NDArray[np.float64], box: list[str]) -> NDArray[np.bool_]:
    west, south, east, north = map(float, box)
    return (x >= west) & (x <= east) & (y >= south) & (y <= north)


@cache
def _outline_rows() -> list[list[str]]:
    return read_rows("country-outlines.tsv")


@cache
def _boxes() -> NDArray[np.float64]:
    return np.array([row[1:5] for row in _outline_rows()], dtype=np.float64)


def _outline(number: int) -> shapely.Geometry:
    """Parsed for each batch, because threads cannot share a prepared geometry."""
    outline = shapely.from_wkt(_outline_rows()[number][5])
    shapely.prepare(outline)
    return outline

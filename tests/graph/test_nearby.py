from itertools import combinations

import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from yiming.spatial.nearby import GeometryIndex, clashes

EARTH = pyproj.Geod(a=6_371_009, f=0)


def metres(one, other):
    return GeometryIndex([one, other]).metres(np.array([0]), np.array([1]))[0]


@pytest.mark.parametrize(
    ("one", "other", "closest"),
    [
        ("POINT (0 60)", "LINESTRING (0.01 59, 0.01 61)", (0, 60, 0.01, 60)),
        ("POINT (0 0)", "POLYGON ((-1 -1, 1 -1, 1 1, -1 1, -1 -1))", (0, 0, 0, 0)),
        ("POINT (-179.99 5)", "LINESTRING (179 5, 179.99 5)", (-179.99, 5, 179.99, 5)),
        ("POINT (-179.95 0.01)", "LINESTRING (179.9 0, -179.9 0)", (0, 0.01, 0, 0)),
        ("POINT (0 0)", "LINESTRING (179.9 0, -179.9 0)", (0, 0, 179.9, 0)),
        ("POINT (0 -89.99)", "POINT (180 -89.99)", (0, -89.99, 180, -89.99)),
    ],
)
def test_distance_is_between_the_closest_points(one, other, closest):
    expected = pytest.approx(EARTH.inv(*closest)[2], rel=1e-3)
    assert metres(*shapely.from_wkt([one, other])) == expected
    assert metres(*shapely.from_wkt([other, one])) == expected


OFFSETS = st.floats(-0.02, 0.02)


@given(
    st.sampled_from([(0, 0), (180, -44), (25, 70), (0, 89.97)]),
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 2), OFFSETS, OFFSETS),
        max_size=8,
    ),
)
def test_clashes_agree_with_comparing_all(centre, rows):
    spots = [((centre[0] + x + 180) % 360 - 180, centre[1] + y) for *_, x, y in rows]
    expected = [
        (a, b)
        for a, b in combinations(range(len(rows)), 2)
        if rows[a][0] == rows[b][0]
        and rows[a][1] != rows[b][1]
        and EARTH.inv(*spots[a], *spots[b])[2] <= 1500
    ]
    keys, variants = (np.array([row[field] for row in rows], int) for field in (0, 1))
    found = clashes(keys, variants, GeometryIndex([shapely.Point(spot) for spot in spots]), 1500)
    assert set(found) == {row for pair in expected for row in pair}


def test_one_stranger_in_a_crowd_clashes_with_each_member():
    points = [*shapely.points(np.random.default_rng(0).uniform(0, 0.001, (2000, 2))), None]
    variants = np.repeat([0, 1], [1999, 2])
    assert list(clashes(np.zeros(2001, int), variants, GeometryIndex(points), 500)) == list(
        range(2000)
    )

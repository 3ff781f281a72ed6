import pytest
import shapely

from yiming import Place, Translation
from yiming.decisions.identity import NOT_FOUND, FeatureIndex
from yiming.decisions.link_column import link_texts, origin_rows
from yiming.names.records import FeatureRef, Source

KM = 1 / 111.195


def at(km, longitude=172.0):
    return longitude, -41 + km * KM, longitude, -41 + km * KM


def creek(id_="", bounds=None, category="stream", name="Mill Creek", **more):
    return FeatureRef(name, category, id=id_, bounds=bounds, **more)


@pytest.mark.parametrize(
    ("wanted", "rows", "found"),
    [
        (creek("1", at(0)), [creek("9", at(0.1), "STM", "MILL CK")], 0),
        (creek("1", at(0)), [creek("", at(0.1), "")], 0),
        (creek("1", at(0)), [creek("9", at(0.4))], NOT_FOUND),
        (creek("1", at(0)), [creek("9", at(0), "town")], NOT_FOUND),
        (creek("1", at(0)), [creek("1", at(0), "canal")], 0),
        (creek("1", at(0)), [creek("1", at(2))], 0),
        (creek("1", at(0)), [creek("1", at(30))], NOT_FOUND),
        (creek("1", at(0)), [creek("1", at(0), name="Mill Brook")], NOT_FOUND),
        (creek("1", at(0)), [creek("1", at(3000)), creek("2", at(0))], 1),
        (creek("1", at(0)), [creek("1", at(0.6)), creek("2", at(0.05))], 1),
        (creek("1", at(0, 179.9995)), [creek("2", at(0, -179.9995))], 0),
        (creek("4172.0"), [creek("1"), creek("4172")], 1),
        (creek("1"), [creek("2")], NOT_FOUND),
        (creek("1", country="NZ"), [creek("1", country="AU")], NOT_FOUND),
        (creek("1", ordinal=(0, 1)), [creek("7")], 0),
        (creek("1", ordinal=(0, 2)), [creek("7"), creek("8")], NOT_FOUND),
        (creek("1", ordinal=(0, 2)), [creek("2"), creek("1")], 1),
        (creek(ordinal=(1, 2)), [creek(), creek()], 1),
    ],
)
def test_finding_a_feature_again(wanted, rows, found):
    assert FeatureIndex(rows).find([wanted]) == [found]


def test_two_streets_whose_bounds_overlap_are_told_apart():
    ways = [[(0, 52), (0.05, 52.05)], [(0.04, 52), (0.05, 52.01)], [(0.05, 52.05), (0.06, 52.05)]]
    places = [Place("Ryhall Road", kind) for kind in ("road", "road", "highway=footway")]
    index = FeatureIndex.of(places, shapely.linestrings(ways))
    assert index.features == [[0, 2], [1]]
    assert index.find(index.refs) == [0, 1, 2]


@pytest.mark.parametrize("ids", [("w1", "n2", "n3"), ("", "", ""), ("7", "7", "7")])
def test_a_link_is_to_the_feature_and_not_to_the_nearest_of_its_name(ids):
    places = list(
        map(Place, ["Canton", "Canton", "Canton Square"], ["town", "railway", ""], "   ", ids)
    )
    geometries = [shapely.box(0, 0, 0.02, 0.02), shapely.Point(0.03, 0), shapely.Point(0.031, 0)]
    (link,) = link_texts(ids[:1], geometries[:1])
    plain = Translation("坎顿", Source.MODEL, 1)
    derived = plain._replace(origin="Canton")
    assert origin_rows(places, geometries, [plain, plain, derived._replace(link=link)]) == {2: 0}
    assert origin_rows(places, geometries, [plain, plain, derived]) == {2: 1}

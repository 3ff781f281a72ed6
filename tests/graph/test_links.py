import random
import subprocess
import sys

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from yiming.formats.geometry import locate
from yiming.graph import find_links
from yiming.names.decisions import LinkDecision
from yiming.names.records import FeatureRef, Place, Relation
from yiming.names.tables import places_of, read_places

DEGREE = 111_195


def point(east, north=0):
    return shapely.Point(10 + east / DEGREE, north / DEGREE)


def line(*corners):
    return shapely.LineString([point(*corner) for corner in corners])


def linked(rows, decisions=()):
    """Each derived row's (origin row, relation, part), for rows of name, category and shape."""
    places = [Place(name, category, id=str(n)) for n, (name, category, _) in enumerate(rows)]
    links = find_links(places, [row[2] for row in rows], decisions)
    return {link.derived: (link.origin, link.relation, link.part) for link in links}


@pytest.mark.parametrize(
    ("origin", "derived", "metres", "relation", "part"),
    [
        (("Jackson Park", "park"), ("Jackson Park Road", "road"), 300, "full", "Jackson Park"),
        (("Jackson Park", ""), ("JACKSON PARK RD", ""), 1500, "full", "Jackson Park"),
        (("Snow Hill", "town"), ("Snow Hill Road", "road"), 5000, "full", "Snow Hill"),
        (("Snow Hill", "hill"), ("Snow Hill Road", "road"), 2000, "full", "Snow Hill"),
        (("Union Station", "station"), ("Union Station Drive", ""), 300, "full", "Union Station"),
        (("Bethel Church", ""), ("Bethel Church Road", ""), 2000, "full", "Bethel Church"),
        (("Leon County", "county"), ("Leon County Airport", ""), 9000, "full", "Leon County"),
        (("The Oval", "stadium"), ("Oval Tavern", "pub"), 50, "full", "Oval"),
        (("Cañon City", "town"), ("Canon City Airport", ""), 4000, "full", "Canon City"),
        (("Oakham", "town"), ("Oakham", "railway station"), 600, "full", "Oakham"),
        (("Baker Street", "road"), ("Baker Street", "bus stop"), 20, "full", "Baker Street"),
        (("Lake Talquin", "lake"), ("Talquin Road", "road"), 2000, "specific", "Talquin"),
        (("Lake Talquin", "lake"), ("Talquin School", "school"), 1000, "specific", "Talquin"),
        (("Mount Musgrave", "hill"), ("Musgrave Creek", "stream"), 2000, "specific", "Musgrave"),
        (("Aoraki / Mount Cook", "hill"), ("Cook Glacier", ""), 1000, "specific", "Cook"),
        (("Okains Bay", "bay"), ("Okains Bay", "town"), 400, "specific", "Okains"),
        (("Jackson Park", "park"), ("Park Road", "road"), 500, "generic", "Park"),
        (("Jackson Park", "park"), ("West Park Avenue", "road"), 100, "generic", "Park"),
        (("St Mary's", "church"), ("Church Street", "road"), 200, "generic", "Church"),
        (("Oakham", "railway station"), ("Station Road", "road"), 250, "generic", "Station"),
    ],
)
def test_relations(origin, derived, metres, relation, part):
    assert linked([(*origin, point(0)), (*derived, point(metres))]) == {1: (0, relation, part)}


@pytest.mark.parametrize(
    ("one", "other", "metres"),
    [
        (("Jackson Park", "park"), ("Jackson Park Road", "road"), 40_000),
        (("Jackson Park", "park"), ("Park Road", "road"), 5000),
        (("Long Stay", "car park"), ("Park Road", "road"), 20),
        (("Main Street", "road"), ("Main Street", "road"), 3000),
        (("North Elm Street", "road"), ("South Elm Street", "road"), 10),
        (("Jackson Park", "park"), ("Jacksonville Road", "road"), 10),
        (("Chapel", "church"), ("Methodist Chapel", "church"), 100),
        (("", "park"), ("", "road"), 10),
    ],
)
def test_unrelated(one, other, metres):
    assert linked([(*one, point(0)), (*other, point(metres))]) == {}


def test_a_river_reaches_further_than_a_shop():
    def reaches(name, category):
        return bool(linked([(name, category, point(0)), (f"{name} Hall", "", point(6000))]))

    assert reaches("Waiau River", "river")
    assert not reaches("Waiau Bakery", "shop")


def test_the_longest_part_makes_a_chain():
    rows = [
        ("Lake Talquin State Park Road", "road", point(200)),
        ("Lake Talquin State Park", "park", point(3000)),
        ("Lake Talquin", "lake", point(0)),
    ]
    assert linked(rows) == {
        0: (1, "full", "Lake Talquin State Park"),
        1: (2, "full", "Lake Talquin"),
    }


def test_the_nearer_of_town_and_hill_is_the_origin():
    origins = [("Snow Hill", "town", point(0)), ("Snow Hill", "hill", point(20_000))]
    roads = [("Snow Hill Road", "road", point(500)), ("Snow Hill Road", "road", point(19_500))]
    links = linked(origins + roads)
    assert (links[2][0], links[3][0]) == (0, 1)


def test_a_long_road_is_named_after_the_lake_and_a_court_after_its_drive():
    rows = [
        ("Talquin Road", "road", line((0, 500), (9000, 500))),
        ("Lake Talquin", "lake", point(0)),
        ("Vinewood Court", "road", line((0, 0), (0, -60))),
        ("Vinewood Drive", "road", line((0, 0), (900, 0))),
    ]
    assert linked(rows) == {0: (1, "specific", "Talquin"), 2: (3, "specific", "Vinewood")}


def test_every_way_of_a_street_gets_the_link():
    ways = [("Park Road", "road", line((n * 500, 0), (n * 500 + 450, 0))) for n in range(30)]
    park = ("Jackson Park", "park", point(0, 100).buffer(80 / DEGREE))
    elsewhere = ("Park Road", "road", line((0, 9000), (500, 9000)))
    assert linked([park, *ways, elsewhere]) == dict.fromkeys(range(1, 31), (0, "generic", "Park"))


def test_a_link_crosses_the_antimeridian():
    places = [Place("Taveuni Island", "island"), Place("Taveuni Island Road", "road")]
    (link,) = find_links(places, [shapely.Point(179.995, -17), shapely.Point(-179.995, -17)])
    assert link.metres == pytest.approx(1063, abs=2)


def test_rows_without_a_position_have_no_link():
    rows = [("Jackson Park", "park", None), ("Jackson Park Road", "road", point(0))]
    assert linked(rows) == linked([]) == {}


def test_a_rejected_link_gives_way_to_the_next_and_a_confirmed_one_needs_no_position():
    rows = [
        ("Snow Hill", "town", point(0)),
        ("Snow Hill", "hill", point(9000)),
        ("Snow Hill Road", "road", point(3000)),
        ("Snow Lane", "road", None),
    ]
    town, hill, road, lane = (FeatureRef(*row[:2], id=str(n)) for n, row in enumerate(rows))
    assert linked(rows)[2][0] == 0
    links = linked(
        rows, [LinkDecision(town, road, None), LinkDecision(hill, lane, Relation.SPECIFIC)]
    )
    assert (links[2], links[3]) == ((1, "full", "Snow Hill"), (1, "specific", "Snow"))


def test_a_decision_without_ids_holds_for_the_nearest_namesakes_alone():
    rows = [("Jackson Park", "park", point(0))]
    rows += [("Park Road", "road", point(metres)) for metres in (3000, 9000)]
    decision = LinkDecision(FeatureRef("Jackson Park"), FeatureRef("Park Rd"), Relation.GENERIC)
    assert linked(rows, [decision]) == {1: (0, "generic", "Park")}


def test_a_rejected_origin_is_not_followed_through_a_name_derived_from_it():
    rows = [("Uppingham", "town", point(0)), ("Uppingham Park", "park", point(300))]
    rows += [("Uppingham Park Road", "road", point(400))]
    town, _, road = (FeatureRef(*row[:2]) for row in rows)
    assert {derived: link[0] for derived, link in linked(rows).items()} == {1: 0, 2: 1}
    assert set(linked(rows, [LinkDecision(town, road, None)])) == {1}


def test_the_latest_confirmation_breaks_a_cycle():
    rows = [(f"Talquin {word}", "", point(0)) for word in ("Lake", "Creek", "Road")]
    lake, creek, road = (FeatureRef(row[0]) for row in rows)
    circle = [(lake, creek), (creek, road), (road, lake)]
    links = linked(rows, [LinkDecision(*pair, Relation.SPECIFIC) for pair in circle])
    assert {derived: link[0] for derived, link in links.items()} == {2: 1, 0: 2}


WORDS = ["Talquin", "Lake", "Park", "Road", "Hill", "North", "The", "/", "St Mary's", "公园", "5"]
ROWS = st.tuples(
    st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join),
    st.sampled_from(["", "road", "park", "town", "lake"]),
    st.sampled_from([None, point(0), point(200), point(3000), line((0, 50), (900, 50))]),
)


@given(st.lists(ROWS, max_size=25), st.randoms())
def test_links_are_a_forest_that_ignores_row_order(rows, generator):
    def named(order):
        places = [Place(*rows[n][:2], id=str(n)) for n in order]
        links = find_links(places, [rows[n][2] for n in order])
        assert len({link.derived for link in links}) == len(links)
        return {order[link.derived]: (order[link.origin], *link[2:]) for link in links}

    links = named(range(len(rows)))
    assert named(generator.sample(range(len(rows)), len(rows))) == links
    for row in links:
        chain = [row]
        while chain[-1] in links:
            chain.append(links[chain[-1]][0])
            assert chain[-1] not in chain[:-1]


def test_each_of_many_park_roads_finds_its_own_park():
    spots = [(x * 1500, y * 1500) for x in range(30) for y in range(30)]
    parks = [(f"Field{n} Park", "park", point(x, y + 100)) for n, (x, y) in enumerate(spots)]
    roads = [("Park Road", "road", line((x, y), (x + 300, y))) for x, y in spots]
    assert linked(parks + roads) == {900 + n: (n, "generic", "Park") for n in range(900)}


def test_a_real_map_in_another_order(shared_data):
    table = read_places(shared_data / "maps" / "rutland.osm.pbf")
    places, geometries = places_of(table), locate(table).geometries
    order = np.array(random.Random(0).sample(range(len(places)), len(places)))
    links = find_links(places, geometries)
    again = find_links([places[row] for row in order], geometries[order])
    assert len(links) > 500
    assert {(order[a], order[b], *rest) for a, b, *rest in again} == set(links)


def test_finding_links_imports_nothing_heavy():
    code = "import sys, yiming.graph; print({'pyoxigraph', 'sklearn', 'pyarrow'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_word_of_a_longer_generic_is_not_borrowed():
    rows = [("London", "city", point(0)), ("London Borough of Lambeth", "borough", point(900))]
    assert linked(rows) == {}

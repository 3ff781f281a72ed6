import json
import random

import pytest

from yiming.formats import Table
from yiming.formats.geometry import locate
from yiming.geography import localities_of, rank_places
from yiming.names.records import Source, Translation
from yiming.names.tables import places_of


def ranked(rows, origins=None):
    """Rows without a position are set a degree apart."""
    rows = [{"wkt": f"POINT ({number + 1} 1)"} | row for number, row in enumerate(rows)]
    table = Table.from_records(rows)
    places, positions = places_of(table), locate(table)
    translations = [
        Translation(f"甲{row}", Source.MODEL, 1, origin=(origins or {}).get(place.name, ""))
        for row, place in enumerate(places)
    ]
    ranking = rank_places(table, places, positions, translations)
    return ranking, localities_of(table, places, positions, translations, ranking)


def prominence(rows, origins=None):
    return ranked(rows, origins)[0].prominence.tolist()


def box(west, south, east, north):
    return f"POLYGON (({west} {south}, {east} {south}, {east} {north}, {west} {north}, {west} {south}))"  # noqa: E501


def test_categories_are_in_a_readers_order():
    categories = [
        "PPLC",
        "Town",
        "place=suburb",
        "tourism=museum",
        "highway=residential",
        "shop=tea",
    ]
    ranks = prominence([{"name": f"Ely{n}", "category": c} for n, c in enumerate(categories)])
    assert ranks == sorted(set(ranks), reverse=True)


@pytest.mark.parametrize(
    ("category", "lesser", "greater"),
    [
        ("PPL", {"population": "900"}, {"population": "90,000"}),
        ("peak", {"ele": "300"}, {"ele": "3000"}),
        ("bay", {"scalerank": "6"}, {"scalerank": "1"}),
        ("bay", {"min_label": "9"}, {"min_label": "3"}),
        ("amenity=pub", {}, {"wikidata": "Q1"}),
        ("amenity=pub", {"tags": '{"brand:wikidata": "Q1"}'}, {"tags": '{"wikipedia": "en:A"}'}),
        ("amenity=pub", {"tags": {"wikidata": "Q1"}}, {"tags": {"wikidata": "Q2", "name:ja": "a"}}),
        ("amenity=place_of_worship", {"building": "yes"}, {"building": "cathedral"}),
        ("park", {"wkt": box(1, 1, 1.001, 1.001)}, {"wkt": box(2, 2, 2.02, 2.02)}),
        # On Mercator's projection the northern sea would be the larger.
        ("sea", {"wkt": box(0, 75, 20, 80)}, {"wkt": box(30, 0, 40, 8)}),
        ("Channel", {"name": "Ely Channel"}, {"name": "Ely Strait"}),
        ("highway=motorway", {"name": "Ely Tunnel (Bore 2)"}, {"name": "Ely Tunnel"}),
        ("town", {"country": "GB"}, {"name": "Aberdeen", "country": "GB"}),
    ],
)
def test_each_sign_of_size_or_fame_counts(category, lesser, greater):
    rows = [{"name": "Ulby", "category": category} | lesser]
    low, high = prominence([*rows, {"name": "Orby", "category": category} | greater])
    assert 0 < low < high


@pytest.mark.parametrize(
    "row",
    [
        {"category": "public_transport=stop_position"},
        {"category": "railway=subway_entrance"},
        {"category": "railway=proposed"},
        {"category": "route=bus"},
        {"category": "PPLH"},
        {"category": "Town", "status": "Unofficial Replaced"},
        {"category": "School", "name": "Ely School (historical)"},
        {
            "category": "waterway=river",
            "tags": json.dumps({"tunnel": "culvert", "wikipedia": "en:Ely"}),
            "wkt": "LINESTRING (1 1, 2 2)",
        },
    ],
)
def test_what_no_reader_looks_for_has_none(row):
    assert prominence([{"name": "Ely"} | row]) == [0]


def test_a_name_gains_from_the_names_that_derive_from_it():
    rows = [{"name": name, "category": "lake"} for name in ("Lake Ulby", "Lake Orby")]
    rows.append({"name": "Lake Orby Road", "category": "road", "wkt": "POINT (2.001 1)"})
    ulby, orby, _ = prominence(rows, {"Lake Orby Road": "Lake Orby"})
    assert orby > ulby


def test_a_local_hill_does_not_borrow_the_fame_of_its_namesake():
    rows = [{"name": name, "category": "mountain"} for name in ("Matterhorn", "Ulbyhorn")]
    assert len(set(prominence(rows))) == 1


def test_a_street_is_ranked_whole_and_apart_from_its_namesake():
    ways = ["1 1, 1.01 1", "1.01 1, 1.02 1", "2 1, 2.01 1"]
    ranking, _ = ranked(
        [{"name": "Ely Road", "category": "road", "wkt": f"LINESTRING ({way})"} for way in ways]
    )
    assert ranking.features() == [0, 2]
    assert ranking.prominence[0] == ranking.prominence[1] > ranking.prominence[2]


def test_the_order_of_the_rows_changes_nothing():
    chance = random.Random(1)
    rows = [
        {
            "name": f"{chance.choice(['Ulby', 'Orby', 'Aberdeen'])} {chance.choice(['', 'Road'])}",
            "category": chance.choice(["town", "suburb", "road", "island", "bay", "district"]),
            "wkt": f"POINT ({chance.uniform(1, 1.2)} {chance.uniform(1, 1.2)})",
        }
        for _ in range(200)
    ]
    assert prominence(rows) == prominence(rows[::-1])[::-1]


def test_namesakes_have_different_localities_also_across_the_date_line():
    rows = [
        ("Ulby", "town", "179.95 -17"),
        ("Orby", "hamlet", "179.9 -17"),
        ("Deep Creek", "stream", "-179.95 -17"),
        ("Deep Creek", "stream", "179.9 -17.001"),
        ("Deep Creek", "stream", "100 -17"),
    ]
    _, found = ranked([{"name": n, "category": c, "wkt": f"POINT ({p})"} for n, c, p in rows])
    assert [each and each.words for each in found] == [
        None,
        ("5 km W of Ulby", "甲0以西5公里"),
        ("11 km E of Ulby", "甲0以东11公里"),
        ("Orby", "甲1"),
        None,
    ]


def test_without_settlements_the_locality_is_the_rows_own_area():
    _, found = ranked([{"name": "Deep Creek", "category": "stream", "county_name": "Kent"}])
    assert found[0].words == ("Kent", "Kent")


def test_a_chains_shops_in_one_town_are_told_apart_by_their_streets():
    rows = [
        ("Ulby", "town", "POINT (1 1)"),
        ("Ely Road", "road", "LINESTRING (1.001 1, 1.002 1)"),
        ("Mill Lane", "road", "LINESTRING (1.008 1, 1.009 1)"),
        ("Teapot", "amenity=cafe", "POINT (1.001 1.0003)"),
        ("Teapot", "amenity=cafe", "POINT (1.009 1.0003)"),
        ("Kettle", "amenity=cafe", "POINT (1.009 1.0003)"),
    ]
    _, found = ranked([{"name": n, "category": c, "wkt": wkt} for n, c, wkt in rows])
    assert [each.words.en for each in found[3:]] == ["near Ely Road", "near Mill Lane", "Ulby"]


def test_in_a_city_the_locality_is_the_neighbourhood():
    rows = [("Ulby", "PPLC", "1 1"), ("Orby", "place=quarter", "1.01 1"), ("A", "pub", "1.004 1")]
    _, found = ranked([{"name": n, "category": c, "wkt": f"POINT ({p})"} for n, c, p in rows])
    assert found[2].name == "Orby"


def test_an_island_or_lake_that_is_a_point_has_the_size_of_its_outline():
    rows = [
        ("Ulby Island", "island", "14.92 55.13"),  # The middle of Bornholm.
        ("Orby Island", "island", "-1.8 53.9"),  # In a river in the middle of Great Britain.
        ("Ulby Rock", "island", "14.91 55.13"),
        ("Lake Ulby", "lake", "13.35 58.95"),  # The middle of Vänern.
        ("Lake Orby", "lake", "14.5 57"),
    ]
    island, islet, rock, lake, pond = prominence(
        [{"name": n, "category": c, "wkt": f"POINT ({p})"} for n, c, p in rows]
    )
    assert islet == rock == pond < min(island, lake) - 3


def test_a_district_is_named_after_its_town_and_a_park_after_its_mountain():
    rows = [
        ("Ulby", "town"),
        ("Mount Ulby", "mountain"),
        ("Ulby District", "district"),
        ("Mount Orby", "mountain"),
        ("Mount Orby", "town"),
        ("Mount Orby National Park", "national park"),
        ("Mount Ely", "mountain"),
    ]
    ranks = prominence(
        [{"name": n, "category": c, "wkt": f"POINT (1 {len(n + c) / 50})"} for n, c in rows]
    )
    assert ranks[1] == ranks[6] < ranks[3]
    assert ranks[4] < ranks[3]


def test_a_town_beside_a_greater_one_waits_until_the_two_can_be_told_apart():
    rows = [("Ulby", "city", "1 1"), ("Orby", "town", "1.1 1"), ("Elby", "town", "3 1")]
    _, beside, alone = prominence(
        [{"name": n, "category": c, "wkt": f"POINT ({p})"} for n, c, p in rows]
    )
    assert beside <= alone - 2

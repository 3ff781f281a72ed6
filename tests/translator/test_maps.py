"""Whole maps: origins, chains, the order of the steps, and the map checks."""

import numpy as np
import pytest
import shapely

from yiming import Place, Translator
from yiming.formats.geometry import Positions
from yiming.names.decisions import GlossaryEntry
from yiming.names.glossary import Glossary
from yiming.names.records import Link, Relation

CHAIN = [
    Place("Lake Talquin State Park Road", "road"),
    Place("Lake Talquin State Park", "park"),
    Place("Talquin Road", "road"),
    Place("Lake Talquin", "lake", id="7"),
    Place("Brindle Creek", "stream"),
]


def side_by_side(places, **options):
    points = shapely.points([(-84 + row / 2000, 30.0) for row in range(len(places))])
    return Translator(**options).translate_places(places, Positions(np.asarray(points), {}))


def glossary(*entries):
    return Glossary([GlossaryEntry(name, chinese, **more) for name, chinese, more in entries])


@pytest.mark.parametrize(
    ("origin", "road", "chinese"),
    [
        (Place("Jackson Park", "park"), "Jackson Park Road", "杰克逊公园路"),
        (Place("Snow Hill", "town"), "Snow Hill Road", "斯诺希尔路"),
        (Place("Snow Hill", "hill"), "Snow Hill Road", "斯诺山路"),
        (Place("Lake Talquin", "lake", name_zh="托昆湖"), "Talquin Road", "托昆路"),
        (Place("Lake Talquin", "lake", name_zh="托昆水库"), "Talquin Road", "托昆路"),
        (Place("Kotare", "hill", name_zh="科塔里山"), "Kotare Road", "科塔里路"),
        (Place("Rutland", "county", "GB"), "Rutland Road", "拉特兰路"),
        (Place("Snow Hill Station", "railway station"), "Station Road", "车站路"),
        (Place("Hora Kahu Island", "island", name_zh="贺卡岛"), "Hora-kahu Road", "贺卡路"),
        (Place("Jackson Park", "park"), "Park Road", "公园路"),
    ],
)
def test_a_road_follows_its_origin(origin, road, chinese):
    result = side_by_side([origin, Place(road, "road")])[1]
    assert (result.name_zh, result.source, result.origin) == (chinese, "derived", origin.name)


@pytest.mark.parametrize(
    ("origin", "derived", "chinese"),
    [
        # A link changes the borrowed part and nothing else.
        (
            Place("Wilson River", "stream"),
            Place("Wilson River South Branch", "stream"),
            "威尔逊河南支流",
        ),
        (
            Place("Wilson Island", "island"),
            Place("Jackson Island (Wilson Island)", "island"),
            "杰克逊岛（威尔逊岛）",
        ),
        (
            Place("Jackson (Wilson Island)", "island"),
            Place("Jackson (Wilson) Island Reserve", "reserve"),
            "杰克逊岛保护区（威尔逊）",
        ),
        # A name that cuts across its origin's keeps its own generic.
        (
            Place("Wilson Glacier", "glacier"),
            Place("Wilson Glacier Tongue", "glacier"),
            "威尔逊冰舌",
        ),
        (
            Place("Wilson Reserve", "reserve"),
            Place("Port Wilson Reserve", "reserve"),
            "威尔逊港保护区",
        ),
        # What the origin gained from its category stays with it.
        (
            Place("Wilson", "place=borough", "US"),
            Place("North Wilson Avenue", "road"),
            "北威尔逊大道",
        ),
        (
            Place("Wilson Hill", "highway=residential"),
            Place("Wilson Hill Court", "road"),
            "威尔逊山巷",
        ),
        # A street is not named after a business, a cash machine or a stop.
        (
            Place("St. Wilson", "amenity=restaurant"),
            Place("St. Wilson Street", "road"),
            "圣威尔逊街",
        ),
        (Place("First Bank", "amenity=atm"), Place("Bank Street", "road"), "班克街"),
        (
            Place("Elm St & Wilson St", "highway=bus_stop"),
            Place("Wilson Street", "road"),
            "威尔逊街",
        ),
        # A direction is no name to borrow.
        (Place("East Farm", "town"), Place("East 3rd Street", "road"), "东第三街"),
        (
            Place("East Village", "place=neighbourhood"),
            Place("East 3rd Street", "road"),
            "东第三街",
        ),
    ],
)
def test_a_link_spoils_no_name(origin, derived, chinese):
    assert side_by_side([origin, derived])[1].name_zh == chinese


def test_a_reserve_follows_the_mountain_and_not_the_hamlet_of_its_name():
    places = [
        Place("Mount Wilson", "town"),
        Place("Mount Wilson Scenic Reserve", "scenic reserve"),
        Place("Mount Wilson", "mountain"),
    ]
    assert side_by_side(places)[1].name_zh.startswith("威尔逊山")


def test_without_a_park_near_or_without_the_graph_park_is_a_specific():
    places = [Place("Jackson Park", "park"), Place("Park Road", "road")]
    assert side_by_side(places[1:])[0].name_zh == "帕克路"
    assert side_by_side(places, use_graph=False)[1].name_zh == "帕克路"


def test_one_glossary_entry_changes_its_chain_and_nothing_else():
    before = side_by_side(CHAIN)
    after = side_by_side(CHAIN, glossary=glossary(("Lake Talquin", "托昆湖", {"id": "7"})))
    assert [each.name_zh for each in after[:4]] == [
        "托昆湖州立公园路",
        "托昆湖州立公园",
        "托昆路",
        "托昆湖",
    ]
    assert [each.origin for each in after[:2]] == ["Lake Talquin State Park", "Lake Talquin"]
    assert after[4] == before[4]


@pytest.mark.parametrize("step", [1, -1])
def test_without_positions_a_name_follows_the_glossary_name_in_it(step):
    translator = Translator(glossary=glossary(("Talquin", "托昆", {})))
    results = translator.translate_places(
        [Place("Lake Talquin"), Place("Lake Talquin Road")][::step]
    )
    assert [each.name_zh for each in results][::step] == ["托昆湖", "托昆湖路"]


def test_the_first_step_that_answers_wins():
    city = Place("San Francisco", "city", "US")
    named = city._replace(name_zh="三藩市")
    own = Translator(glossary=glossary(("San Francisco", "圣弗朗西斯科", {})))
    assert own.translate_places([named])[0][:2] == ("圣弗朗西斯科", "glossary")
    assert Translator().translate_places([named])[0][:2] == ("三藩市", "existing")
    assert Translator().translate_places([city])[0][:2] == ("旧金山", "gazetteer")
    assert Translator(use_gazetteer=False).translate_places([city])[0].source == "model"


def test_an_existing_name_that_contradicts_its_origin_is_kept_and_flagged():
    road = Place("Jackson Park Road", "road", name_zh="杰克逊帕克路")
    result = side_by_side([Place("Jackson Park", "park"), road])[1]
    assert result[:6] == (
        "杰克逊帕克路",
        "existing",
        1.0,
        (),
        "Jackson Park",
        ("contradicts-origin",),
    )


def test_different_neighbours_with_one_rendering_are_flagged_but_one_streets_ways_are_not():
    names = ["Clark Road", "Clarke Road", "Baker Street", "Baker St"]
    results = side_by_side([Place(name, "road") for name in names])
    assert [each.flags for each in results] == [("same-as-neighbour",)] * 2 + [()] * 2


def test_a_traditional_name_is_kept_but_simplified_in_its_derived_names():
    town = Place("Vancouver", "town", name_zh="溫哥華")
    results = side_by_side([town, Place("Vancouver Airport", "airport")])
    assert results[0][:6] == ("温哥华", "existing", 0.5, (), "", ("traditional",))
    assert results[1].name_zh == "温哥华机场"


def test_an_origin_whose_chinese_hides_the_borrowed_part_is_flagged():
    origin = Place("Upper Talquin Lake", "lake", name_zh="月亮池塘水")
    link = Link(0, 1, Relation.SPECIFIC, "Talquin", 0.9)
    result = Translator().translate_places([origin, Place("Talquin Road")], links=[link])[1]
    assert (result.source, result.flags) == ("model", ("origin-unclear",))


def test_a_possessives_other_form_is_the_first_alternative():
    result = Translator().translate("Martin's Creek", "stream")
    assert (result.name_zh, result.alternatives[0]) == ("马丁溪", "马丁斯溪")
    assert len(Translator().translate("Brindle Quorle's Creek").alternatives) == 4


def test_an_origins_own_chinese_is_tidied_before_it_is_lent():
    for recorded in ["马林/馬林", "馬林 (柴郡)", "马林 Marlin"]:
        places = [Place("Marlin", "town", name_zh=recorded), Place("Marlin Road", "road")]
        assert [each.name_zh for each in side_by_side(places)] == ["马林", "马林路"]


def test_a_chain_holds_in_a_branchs_name_and_not_in_a_streets():
    names = ["Hilton Garden Inn Downtown", "Chase Bank", "Toyota Ranch Road", "Marriott Street"]
    hotel, bank, road, street = (r.name_zh for r in Translator("rules").translate_places(names))
    assert hotel.endswith("希尔顿花园酒店")
    branch = Translator("rules").translate("Hyatt Regency Chicago", "tourism=hotel", "US")
    assert branch.name_zh == "芝加哥凯悦酒店"
    assert (bank, street) == ("大通银行", "马里奥特街")
    assert "丰田" not in road

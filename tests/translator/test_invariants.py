"""What holds for every engine, on maps made at random."""

import random
import re

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from yiming import Place, Translator
from yiming.engines.base import Candidate
from yiming.formats import Table
from yiming.formats.geometry import Positions
from yiming.names.records import Relation
from yiming.translator.origins import derivation_from

SPECIFICS = ["Musgrave", "Talquin", "Okareka", "Brindlewood", "Snow", "Jackson"]
PATTERNS = [
    ("Lake {}", "lake"),
    ("Mount {}", "mountain"),
    ("{} Creek", "stream"),
    ("{}", "town"),
    ("{} Hill", "town"),
    ("{} Hill Road", "road"),
    ("{} Road", "road"),
    ("Lake {} State Park", "park"),
    ("Lake {} State Park Road", "road"),
]
features = st.tuples(
    st.sampled_from(SPECIFICS), st.sampled_from(PATTERNS), st.integers(0, 9), st.integers(0, 9)
)
maps = st.lists(features, min_size=1, max_size=25)


@pytest.fixture(scope="module", params=["compact", "rules"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def translator(engine):
    return Translator(engine)


def laid_out(rows):
    places = [Place(pattern.format(word), kind, "US") for word, (pattern, kind), *_ in rows]
    points = shapely.points([(-84 + x / 1000, 30 + y / 1000) for *_, x, y in rows])
    return places, Positions(np.asarray(points), {})


@given(st.lists(st.tuples(st.text(max_size=30), st.text(max_size=5)), min_size=1, max_size=8))
def test_every_row_comes_out_in_order_with_its_other_columns(translator, rows):
    names, notes = map(list, zip(*rows, strict=True))
    table = translator.translate_table(Table.from_columns({"name": names, "other": notes}))
    assert (table.frame["name"].to_list(), table.frame["other"].to_list()) == (names, notes)
    for name_zh, flags in zip(table.texts("name_zh"), table.texts("zh_flags"), strict=True):
        assert name_zh or flags


@settings(max_examples=15)
@given(maps, st.integers())
def test_the_order_of_rows_changes_nothing(engine, translator, rows, seed):
    order = random.Random(seed).sample(range(len(rows)), len(rows))
    straight = translator.translate_places(*laid_out(rows))
    shuffled = Translator(engine).translate_places(*laid_out([rows[row] for row in order]))
    assert shuffled == [straight[row] for row in order]


@given(st.from_regex(r"[BDKMT][aeiou]([lrnsv][aeiou]){2,3}[kmt]", fullmatch=True))
def test_a_specific_is_the_same_in_every_name(translator, word):
    specific = translator.translate(word, "town", "NZ").name_zh
    for name, kind in [(f"Mount {word}", "mountain"), (f"{word} Creek", "stream")]:
        assert translator.translate(name, kind, "NZ").name_zh[:-1] == specific


@settings(max_examples=30)
@given(st.sampled_from(SPECIFICS), maps)
def test_a_derived_name_holds_its_origins_rendering(translator, word, rows):
    lake, park = PATTERNS[0], PATTERNS[7]
    places, positions = laid_out([(word, lake, 0, 0), (word, park, 1, 1), *rows])
    places = [p._replace(name_zh="某某湖") if p.category == "lake" else p for p in places]
    results = translator.translate_places(places, positions)
    # No engine would write the lake's own name, so only its link can put it here.
    assert results[1].name_zh == "某某湖州立公园"
    for link in translator.links(places, positions):
        origin, derived = results[link.origin], results[link.derived]
        if places[link.origin].name_zh and link.relation != "generic":
            assert ("某某湖" if link.relation == "full" else "某某") in derived.name_zh
        elif link.relation == "full" and not places[link.derived].name_zh:
            assert origin.name_zh in derived.name_zh


@given(st.from_regex(r"[A-Za-z][A-Za-zéñ0-9 .,'()/&-]{0,60}", fullmatch=True))
def test_no_word_is_left_in_latin_letters(translator, name):
    result = translator.translate(name)
    assert result.name_zh or result.flags
    assert not re.search("[a-z ]", result.name_zh)


class Says:
    def __init__(self, word, whole=()):
        self.word, self.whole = word, whole

    def answer(self, queries):
        texts = (self.whole if query.category else self.word for query in queries)
        return [[Candidate(text, 0.5) for text in each] for each in texts]


@pytest.mark.parametrize(
    "bad", ["", "Talquin", "塔尔quin", "塔塔塔昆", "塔尔塔尔", "塔尔 昆", "塔" + "尔昆贝克" * 2]
)
def test_a_bad_answer_falls_to_the_next_and_then_to_the_rules(bad):
    second = Translator(Says([bad, "托昆"])).translate("Lake Talquin")
    assert (second.name_zh, second.source, second.flags) == (
        "托昆湖",
        "model",
        ("answer-rejected",),
    )
    none = Translator(Says([bad])).translate("Lake Talquin")
    assert none.name_zh == Translator("rules").translate("Lake Talquin").name_zh
    assert (none.source, none.flags) == ("rules", ("answer-rejected",))


def test_a_word_that_must_be_transcribed_is_not_translated():
    assert (
        Translator(Says(["大", "大雷特", "格雷特"])).translate("Great Island").name_zh == "格雷特岛"
    )


@pytest.mark.parametrize(
    "bad",
    [
        "托昆十五英里",
        "托昆英里溪",
        "塔昆十五英里溪",
        "托昆十五英里溪 (creek)",
        "这个地名的译名是托昆十五英里溪",
    ],
)
def test_a_whole_name_needs_its_generic_number_and_specific(bad):
    def translate(*whole):
        return Translator(Says(["托昆"], whole), whole_names=True).translate(
            "Talquin 15 Mile Creek"
        )

    assert translate("托昆十五英里河")[:2] + translate("托昆十五英里河")[5:6] == (
        "托昆十五英里河",
        "model",
        (),
    )
    assert (translate(bad).name_zh, translate(bad).flags) == (
        "托昆十五英里溪",
        ("answer-rejected",),
    )


def test_an_origin_whose_chinese_has_no_dash_still_lends_its_specific():
    origin = Place("Talquin - Musgrave Bridge", "bridge")
    found = derivation_from(origin, "托昆马斯桥", "Talquin Musgrave", Relation.SPECIFIC)
    assert found.part_zh == "托昆马斯"
    origin = Place("Talquin - Westbound - Platform 1", "railway station")
    assert (
        derivation_from(origin, "西行托昆1号站台", "Talquin", Relation.SPECIFIC).part_zh == "托昆"
    )

import re
from itertools import combinations
from pathlib import Path

import pytest

from yiming import Translator
from yiming.formats import Table
from yiming.names.datafiles import read_rows
from yiming.names.parsing import name_key, name_words, parse_name
from yiming.names.tagger import Tagger, shipped_tagger
from yiming.names.tagger.dictionary import Sense, Tag
from yiming.names.tagger.lattice import Edge
from yiming.names.tagger.order import best_order
from yiming.names.tagger.patterns import parse_by_pattern
from yiming.training.tagger.knowledge import PublicWords
from yiming.training.tagger.labels import labelled_name, read_labels
from yiming.training.tagger.training import agrees, train_tagger

LABELS = Path(__file__).parents[2] / "labels"


@pytest.fixture(scope="module")
def translator():
    return Translator()


@pytest.mark.parametrize(
    ("name", "category", "expected"),
    [
        # Ordinary words go by meaning, and people and places by sound.
        ("Peruvian Consulate General", "office=diplomatic", "秘鲁总领事馆"),
        ("Italian Consulate General", "", "意大利总领事馆"),
        ("Holocaust Memorial", "historic=memorial", "大屠杀纪念碑"),
        ("Wilson Eye Hospital", "hospital", "威尔逊眼科医院"),
        ("Jackson's Shoe Repair", "shop=shoe_repair", "杰克逊修鞋店"),
        ("The Silver Otter", "amenity=pub", "银色?水獭酒馆"),
        ("St Peter’s Church", "church", "圣彼得教堂"),
        # The phrase and the category pick the sense.
        ("Department of Public Works", "office=government", "公共工程[局部厅]"),
        ("Wilson Brick Works", "man_made=works", "威尔逊砖厂"),
        ("Wilson Power Plant", "", "威尔逊发电厂"),
        # Chinese order.
        ("Royal College of Veterinary Medicine", "college", "皇家兽医学院"),
        ("Nevada School for the Blind", "school", "内华达州?盲人学校"),
        ("Wilson Library at Oregon State University", "library", "俄勒冈州立大学威尔逊图书馆"),
        ("Captain Thomas Wilson Memorial Park", "park", "托马斯·威尔逊(船长|上尉)纪念公园"),
        ("Museum of Natural History", "museum", "自然历?史博物馆"),
        ("Wilson Dam #2", "dam", "威尔逊(2号|第2)大?坝"),
        ("The Lofts at Wilson Point", "building", "威尔逊角(阁楼)?公寓"),
        ("221 Baker Street", "", "贝克街221号"),
        ("Lake Wilson School", "school", "威尔逊湖学校"),
        ("Wilson Veterinary Hospitial", "amenity=veterinary", "威尔逊.+(医院|诊所)"),
        # Acronyms stay as they are written.
        ("QRT Christian Bookshop", "shop=books", "QRT基督教书店"),
        ("QRTX N2", "route=bus", "QRTX N2路?"),
        ("J&K Restaurant", "restaurant", "J&K餐厅"),
        # A list in capitals is no list of acronyms.
        ("WILSON EYE HOSPITAL", "hospital", "威尔逊眼科医院"),
    ],
)
def test_a_name_is_read_as_an_editor_would(translator, name, category, expected):
    assert re.fullmatch(expected, translator.translate(name, category, "US").name_zh)


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("Reading", "town"),
        ("College Station", "city"),
        ("Elm Street", ""),
        ("Hospital Road", "highway=residential"),
        ("Dead Horse Creek", "waterway=stream"),
        ("Wagga Wagga", ""),
        ("Isle of Hope", ""),
        ("Snow Hill", "boundary=administrative"),
    ],
)
def test_towns_streets_and_natural_features_follow_the_standard(name, category):
    assert not parse_name(name, category).tagged


def test_an_ordinary_word_that_is_sounded_out_is_flagged():
    labels = [labelled_name("Avery~埃弗里|Museum=博物馆", "museum", "US")]
    public = PublicWords({}, {"xylography": ["ordinary1"], "avery": ["ordinary1", "surname1"]})
    tagger = train_tagger(labels * 3, public)
    assert tagger.parse("Xylography Museum", "museum", "US").sounded_out
    assert not tagger.parse("Avery Museum", "museum", "US").sounded_out


def test_an_unsure_reading_lowers_the_confidence(translator):
    plain = translator.translate("Wilson Hospital", "hospital", "US")
    odd = translator.translate("Wilson Range Front Light Works Annex", "building", "US")
    assert odd.confidence < 0.7 * plain.confidence


def test_blocks_of_phrases_move_whole():
    # Royal, College, Emergency, Medicine
    swaps = {(0, 1): -5, (0, 2): -3, (0, 3): -3, (1, 2): 4, (1, 3): 1, (2, 3): -5}
    phrases = phrases_in_chinese("皇家", "学院", "急诊", "医学")
    assert best_order(phrases, swaps)[0] == [0, 2, 3, 1]
    assert best_order(phrases, swaps | {(1, 2): -1, (1, 3): 4})[0] == [0, 2, 3, 1]


def test_no_swap_turns_brackets_inside_out():
    phrases = phrases_in_chinese("商店", "（", "旧址", "）")
    every_swap = dict.fromkeys(combinations(range(4), 2), 5)
    assert best_order(phrases, every_swap)[0] == [1, 2, 3, 0]


def phrases_in_chinese(*texts):
    return [[Edge(n, n + 1, Sense(text, Tag.SUBJECT, ""))] for n, text in enumerate(texts)]


def test_a_tagger_learns_from_labels_and_is_saved_whole(tmp_path):
    labels = read_labels(LABELS / "invented.tsv")[::12]
    train, held_out = labels[::2], labels[1::2]
    tagger = train_tagger(train, PublicWords({}, {}))
    tagger.save(tmp_path)
    loaded = Tagger.load(tmp_path)
    untrained = train_tagger([], PublicWords({}, {}))

    def read(model):
        return [model.parse(name.name, name.kind, name.country) for name, *_ in held_out]

    assert read(loaded) == read(tagger)
    assert sum(map(agrees, read(loaded), held_out)) > 3 * sum(
        map(agrees, read(untrained), held_out)
    )


def test_the_dictionary_is_well_formed():
    rows = read_rows("dictionary.tsv")
    assert [row[0] for row in rows] == sorted(row[0] for row in rows), "it is searched by halves"
    for english, chinese, tag in rows:
        assert re.fullmatch(r"[^\W_]+( [^\W_]+)*", name_key(english)) and english == english.lower()
        assert all(chinese.split("|")) and Tag(tag)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Wilson Road (all sections)", "威尔逊路（全.*段）"),
        ("Wilson Road (QX)", "威尔逊路（QX）"),
        ("Wilson Road (Jackson's Creek)", "威尔逊路（杰克逊溪）"),
        ("Wilson St Ext", "威尔逊街延长线"),
        ("North Bypass", "北绕行路"),
        ("Wilson St - Jackson St Connector", "威尔逊街-杰克逊街连接线"),
        ("5 1/2 Street", "5.5街"),
        ("Wilson Street Place", "威尔逊街广场"),
    ],
)
def test_a_note_on_a_street_is_read_and_not_sounded_out(translator, name, expected):
    assert re.fullmatch(expected, translator.translate(name, "road", "US").name_zh)


def test_an_openstreetmap_object_of_no_kind_is_not_taken_for_a_town(translator):
    columns = {"id": ["n1"], "name": ["Wilson Barn"], "category": [""], "tags": ["{}"]}
    assert translator.translate_table(Table.from_columns(columns)).texts("name_zh") == [
        "威尔逊谷仓"
    ]


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("Brindleby Elementary School", "school"),
        ("Lake Okareka Cemetery", "cemetery"),
        ("North Talquin Baptist Church", "church"),
    ],
)
def test_a_name_of_a_common_pattern_is_read_as_the_tagger_reads_it(name, category):
    quick = parse_by_pattern(name, name_words(name), category, "US")
    full = shipped_tagger().parse(name, category, "US")
    assert [part[:2] for part in quick.parts] == [part[:2] for part in full.parts]
    assert (quick.words, quick.specific, quick.generic) == (full.words, full.specific, full.generic)

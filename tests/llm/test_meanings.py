"""What a language model may and may not say, and which names a second engine is sent."""

import re

import pytest

from yiming import Glossary, GlossaryEntry, InputError, Place, Translator
from yiming.engines.base import Candidate
from yiming.formats import read_table
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.records import Link, Relation
from yiming.translator.meanings import checked_translation


def asked(request):
    """The name in a request, without the prompt's hints."""
    line = request["prompt"].splitlines()[-1].removeprefix("Name:")
    return " ".join(
        re.sub(r"<[^>]*>", "", re.sub(r"\[[^]]*]", "|", line)).strip("| ").split("|")[0].split()
    )


@pytest.fixture
def model(server):
    """A translator whose served model knows the answers that it is given."""

    def make(answers, **options):
        server.answer = lambda request: answers.get(asked(request), "抱歉")
        return Translator("openai:m", base_url=server.url, **options)

    return make


@pytest.mark.parametrize(
    ("name", "category", "answer"),
    [
        ("Italian Consulate General", "office=diplomatic", "意大利总领事馆"),
        ("Holocaust Memorial", "historic=memorial", "犹太人大屠杀纪念碑"),
        ("Department of Public Works", "office=government", "市政工程局"),
        ("Royal College of Emergency Medicine", "college", "皇家急救医学学会"),
        ("Visitor Information Center", "tourism=information", "游客信息中心"),
        ("Martin's Shoe Repair", "craft=shoemaker", "马丁修鞋铺"),
        ("CLC Bookshop", "shop=books", "CLC基督教书店"),
        ("Three Crowns", "amenity=pub", "三冠酒吧"),
        ("Fire Station 12", "amenity=fire_station", "第十二消防站"),
    ],
)
def test_a_translation_by_meaning_is_accepted(model, name, category, answer):
    result = model({name: answer}).translate(name, category, "GB")
    assert (result.name_zh, result.source) == (answer, "model")
    assert not result.flags


@pytest.mark.parametrize(
    ("name", "category", "answer"),
    [
        ("Reading", "town", "阅读"),
        ("Reading Road", "road", "阅读路"),
        ("Elm Street", "road", "榆树街"),
        ("Dead Horse Creek", "stream", "死马溪"),
        ("Zorbath Library", "library", "图书馆"),
        ("Zorbath Library", "library", "Zorbath图书馆"),
        ("Fire Station 12", "amenity=fire_station", "第2消防站"),
        ("Italian Consulate General", "office=diplomatic", "斯特尔顿"),
        ("Italian Consulate General", "office=diplomatic", "答案是意大利总领事馆"),
        ("Holy Trinity Church", "church", "卫理公会教堂"),
        ("Holy Trinity Church", "church", "圣三一圣三一教堂"),
        ("Holy Trinity Church", "church", "Sure圣三一教堂"),
    ],
)
def test_a_wrong_translation_is_rejected(model, name, category, answer):
    words = {"Reading": "阅读", "Elm": "榆树", "Dead": "死", "Horse": "马"}
    result = model(words | {name: answer}, use_gazetteer=False).translate(name, category, "GB")
    assert (
        result.name_zh
        == Translator("rules", use_gazetteer=False).translate(name, category, "GB").name_zh
    )
    assert "answer-rejected" in result.flags


def unsure_reading(word):
    parts = (Part(Role.SPECIFIC, word), Part(Role.GENERIC, "Library", ("图书馆",)))
    return ParsedName((word, "Library"), "library", parts, word, "Library", 0.3, tagged=True)


def test_a_doubted_word_may_go_by_meaning_unless_it_is_a_town():
    parsed, sounds = unsure_reading("Reading"), {"Reading": "雷丁"}
    assert checked_translation("阅读图书馆", parsed, sounds, frozenset()) == "阅读图书馆"
    assert checked_translation("阅读图书馆", parsed, sounds, frozenset({"Reading"})) is None
    assert checked_translation("图书馆", parsed, sounds, frozenset()) is None
    assert checked_translation("斯特尔顿图书馆", parsed, sounds, frozenset()) is None
    sure = parsed._replace(probability=0.95)
    assert checked_translation("阅读图书馆", sure, sounds, frozenset()) is None


def test_a_word_keeps_its_one_transcription_inside_a_translation():
    found = checked_translation(
        "巴尔顿公共图书馆", unsure_reading("Barton"), {"Barton": "巴顿"}, frozenset()
    )
    assert found == "巴顿公共图书馆"


@pytest.mark.parametrize(("answer", "is_used"), [("卓芭眼病医院", True), ("光明眼病医院", False)])
def test_glossary_words_and_origins_are_repeated(model, server, answer, is_used):
    hospital, answers = Place("Zorbath Eye Hospital", "hospital"), {"Zorbath Eye Hospital": answer}
    glossary = Glossary([GlossaryEntry("Zorbath", "卓芭")])
    (by_glossary,) = model(answers, glossary=glossary).translate_places([hospital])
    assert "Must contain: Zorbath = 卓芭" in server.requests[-1]["prompt"]
    places = [Place("Zorbath", "town", name_zh="卓芭"), hospital]
    link = Link(0, 1, Relation.FULL, "Zorbath", 0.9)
    _, by_origin = model(answers).translate_places(places, links=[link])
    for result in (by_glossary, by_origin):
        assert result.name_zh.startswith("卓芭")
        assert (result.name_zh == answer) == is_used


class Guesses:
    def __init__(self, *candidate):
        self.candidate = Candidate(*candidate)

    def answer(self, queries):
        return [[self.candidate] for _ in queries]


@pytest.mark.parametrize(
    ("text", "probability", "is_used"),
    [
        ("马斯格雷弗", 0.5, True),
        ("斯特尔顿", 0.5, False),
        ("马尔斯", 0.5, False),
        ("马斯格雷弗", 0.01, False),
    ],
)
def test_a_transcription_must_sound_like_its_word(text, probability, is_used):
    result = Translator(Guesses(text, probability)).translate("Musgrave Creek")
    assert result.name_zh == (f"{text}溪" if is_used else "马斯格雷夫溪")


@pytest.mark.parametrize("columns", ["", ",lat,lon"])
def test_only_doubtful_names_are_escalated_and_counted_first(yiming, server, tmp_path, columns):
    rows = ["London,city", "Jackson Road,road", "Musgrave Creek,stream", "Zorbath Creek,stream"]
    rows += ["Zorbath Creek,stream", "Zorbath Road,road", "Thrundleth Road,road"]
    lines = (row + (f",{30 + n},-100" if columns else "") for n, row in enumerate(rows))
    (tmp_path / "in.csv").write_text(f"name,category{columns}\n" + "\n".join(lines))
    answers = {"Zorbath": "卓巴斯", "Zorbath Creek": "卓巴斯溪", "Zorbath Road": "卓巴斯路"}
    options = ["--engine", "rules", "--escalate", "openai:m", "--escalate-below", "0.35"]
    command = ["translate", "-i", "in.csv", "-o", "out.csv", *options, "--base-url", server.url]
    server.answer = lambda _: (400, {"error": "down"})
    assert "openai:m: 3, of 7 rows" in yiming(*command, cwd=tmp_path, status=1).stderr
    server.answer = lambda request: answers.get(asked(request), "抱歉")
    yiming(*command, cwd=tmp_path)
    assert set(map(asked, server.requests)) == {*answers, "Thrundleth", "Thrundleth Road"}
    table = read_table(tmp_path / "out.csv")
    assert table.texts("name_zh")[2:6] == ["马斯格雷夫溪", "卓巴斯溪", "卓巴斯溪", "卓巴斯路"]
    assert table.texts("zh_flags") == [*[""] * 3, *["escalated"] * 3, "answer-rejected|escalated"]
    assert table.texts("name_zh")[6] == Translator("rules").translate("Thrundleth Road").name_zh


def test_a_derived_name_follows_its_escalated_origin():
    translator = Translator("rules", escalate=Guesses("卓巴斯", 0.8), escalate_below=0.4)
    places = [Place("Zorbath", "town"), Place("Zorbath Road", "road")]
    town, road = translator.translate_places(
        places, links=[Link(0, 1, Relation.FULL, "Zorbath", 0.9)]
    )
    assert (town.name_zh, town.flags, road.name_zh, road.flags) == (
        "卓巴斯",
        ("escalated",),
        "卓巴斯路",
        (),
    )


def test_a_bad_threshold_is_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        Translator(escalate="rules", escalate_below=50)

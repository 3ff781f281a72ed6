import pickle

import pytest
import typer

from yiming import (
    Glossary,
    GlossaryEntry,
    HouseStyle,
    InputError,
    Place,
    Translator,
    open_review,
    translate_file,
)
from yiming.cli import app
from yiming.formats import Table, read_table, write_table
from yiming.maps import read_scene
from yiming.names.decisions import Scope
from yiming.names.parsing import dual_halves
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.records import Link, Relation

WORDS = {
    "Aoraki": "奥拉基",
    "Matiu": "马蒂乌",
    "Somes": "萨姆斯",
    "Tolver": "托尔弗",
    "Cook": "库克",
}


def styled(**choices):
    """A translator whose transcriptions no model decides."""
    glossary = Glossary(GlossaryEntry(*pair, scope=Scope.WORD) for pair in WORDS.items())
    return Translator("rules", glossary=glossary, style=HouseStyle(**choices))


@pytest.mark.parametrize(
    ("choices", "name", "category", "chinese"),
    [
        ({}, "Tolver Avenue", "road", "托尔弗大道"),
        ({"generics": {"Avenue": "大街"}}, "Tolver Ave", "road", "托尔弗大街"),
        ({"generics": {"st": "大街"}}, "Tolver Street", "road", "托尔弗大街"),
        ({"generics": {"Creek": "河"}}, "Tolver Creek Road", "road", "托尔弗河路"),
        ({"generics": {"Island": "屿"}}, "Matiu", "island", "马蒂乌屿"),
        ({"generics": {"Creek": "河"}}, "Tolver Lake", "lake", "托尔弗湖"),
        ({}, "Matiu/Somes Island", "", "马蒂乌岛/萨姆斯岛"),
        ({"dual_names": "first"}, "Matiu/Somes Island", "", "马蒂乌岛"),
        ({"dual_names": "second"}, "Matiu / Somes Island", "island", "萨姆斯岛"),
        ({"dual_names": "first"}, "Aoraki/Mount Cook", "mountain", "奥拉基山"),
        ({"dual_names": "second"}, "Mount Tolver or Mount Cook", "", "库克山"),
        ({"dual_names": "first"}, "Tolver/Somes Airport", "airport", "托尔弗-萨姆斯机场"),
        ({}, "Tolver's Creek", "stream", "托尔弗溪"),
        ({"possessives": "transcribed"}, "Tolver's Creek", "stream", "托尔弗斯溪"),
        ({"possessives": "dropped"}, "Tolver's Cook", "town", "托尔弗库克"),
        ({"possessives": "transcribed"}, "Somes's Creek", "stream", "萨姆斯溪"),
        ({"forms": "standard"}, "Christchurch", "city", "克赖斯特彻奇"),
        ({"forms": "popular"}, "Christchurch", "city", "基督城"),
        ({"forms": "popular"}, "Christchurch Airport", "airport", "基督城机场"),
    ],
)
def test_each_choice(choices, name, category, chinese):
    assert styled(**choices).translate(name, category, "NZ").name_zh == chinese


@pytest.mark.parametrize("name", ["1/2 Mile Creek", "A/B Road", "Ely (North/South)", "Oro Lake"])
def test_what_is_no_dual_name(name):
    assert dual_halves(name) == []


def test_trade_names_go_by_sound_and_acronyms_by_letter():
    latin = Part(Role.LATIN, "", ("CLC CaféBox’s A40",))
    parsed = HouseStyle(trade_names="chinese").applied_to(ParsedName((), "", (latin,), "", ""))
    pieces = [part.renderings[0] if part.renderings else part.text for part in parsed.parts]
    assert pieces == ["西艾尔西", "Cafe", "Boxs", "A40"]
    shops = [
        Place(name, "shop=books") for name in ("CLC Bookshop", "WHSmith", "itsu", "All Bar One")
    ]
    for result in styled(trade_names="chinese").translate_places(shops):
        assert not any(letter.isascii() and letter.isalpha() for letter in result.name_zh)


def test_derived_names_follow_the_half_that_is_kept():
    places = [
        Place("Matiu/Somes Island", "island"),
        Place("Matiu Bay", "bay"),
        Place("Somes Bay", "bay"),
    ]
    links = [Link(0, 1, Relation.SPECIFIC, "Matiu", 1), Link(0, 2, Relation.SPECIFIC, "Somes", 1)]
    _, lost, kept = styled(dual_names="second").translate_places(places, links=links)
    assert (lost.name_zh, lost.origin, lost.flags) == ("马蒂乌湾", "", ())
    assert (kept.name_zh, kept.origin) == ("萨姆斯湾", "Matiu/Somes Island")


def test_a_translated_file_takes_the_style_but_keeps_its_corrections(tmp_path):
    columns = {
        "name": ["Tolver Avenue", "Cook Avenue", "Somes Lake", "Old Tolver"],
        "status": ["Official", "", "Unofficial Recorded", "Unofficial Replaced"],
        "lat": [-41.0, -41.1, -41.2, -41.3],
        "lon": [174.0] * 4,
    }
    write_table(Table.from_columns(columns), source := tmp_path / "a.csv")
    translate_file(source, path := tmp_path / "b.csv", styled())
    path.write_text(path.read_text().replace("库克大道", "酷客大道"))
    translator = styled(generics={"Avenue": "大街"}, omit_statuses=["replaced", "recorded by"])
    scene = read_scene(path, translator=translator, redraft=False)
    assert [each.name_zh for each in scene.translations] == ["托尔弗大街", "酷客大道", "萨姆斯湖"]
    with open_review(path, translator=translator) as review:
        assert review.table().texts("name_zh")[:2] == ["托尔弗大街", "酷客大道"]
    translate_file(source, path, translator)
    assert read_table(path).texts("name") == columns["name"]
    assert not HouseStyle(omit_statuses=["official"]).omits("Unofficial")


def test_workers_and_resumed_runs_know_the_style():
    translator = styled(dual_names="first")
    assert translator.signature != styled().signature
    copy = pickle.loads(pickle.dumps(translator))
    assert copy.translate("Matiu/Somes Island").name_zh == "马蒂乌岛"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('dual_name = "first"', "unknown key 'dual_name'; use .*'dual_names'"),
        ('dual_names = "last"', "dual_names is 'last'; write 'both', 'first' or 'second'"),
        ("forms = true", "forms is True"),
        ('omit_statuses = "Replaced"', "no list of statuses"),
        ('omit_statuses = [""]', "no list of statuses"),
        ('generics = "大街"', "generics is no table"),
        ('[generics]\nAvenoo = "大街"', "'Avenoo' is not a generic"),
        ('[generics]\nAvenue = "dajie"', "in Chinese characters"),
        ('[generics]\nforms = "popular"', "move it above"),
        ("forms = popular", "is not TOML"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "style.toml").write_text(text, encoding="utf-8-sig")
    with pytest.raises(InputError, match=f"style.toml.*{message}"):
        HouseStyle.load(path)


def test_every_command_that_names_places_takes_a_style(yiming, request):
    def commands(group):
        for command in group.commands.values():
            yield from commands(command) if hasattr(command, "commands") else [command]

    for command in commands(typer.main.get_command(app)):
        options = {name for parameter in command.params for name in parameter.opts}
        if {"--engine", "--glossary"} <= options:
            assert "--style" in options, command.name
    example = request.config.rootpath / "examples" / "house-style.toml"
    assert yiming("translate", "Jackson Avenue", "--style", example).stdout == "杰克逊大街\n"

import json

import pytest

from yiming.errors import InputError
from yiming.evaluation.bench.run import BenchOptions, run_bench
from yiming.evaluation.curation.importing import import_items
from yiming.evaluation.curation.steps import import_files, perturb_file
from yiming.evaluation.suites.suite import read_suite

TMX = """<?xml version="1.0" encoding="UTF-16"?>
<tmx version="1.4"><header srclang="en-US"/><body>
<tu tuid="a"><tuv xml:lang="de-DE"><seg>Jetzt <bpt i="1">&lt;b&gt;</bpt>kaufen<ept i="1">&lt;/b&gt;</ept></seg></tuv>
  <tuv xml:lang="en-US"><prop type="x">note</prop><seg>Buy <hi>now</hi></seg></tuv>
  <tuv xml:lang="zh-CN"><seg>立即购买</seg></tuv></tu>
</body></tmx>"""  # noqa: E501

XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="cart.html" source-language="en" target-language="de"><body>
<trans-unit id="1"><source>Add to <g id="1">cart</g></source><target>In den Warenkorb</target>
  <alt-trans><target>Falsch</target></alt-trans></trans-unit>
<group translate="no"><trans-unit id="2"><source>SKU</source></trans-unit></group>
<trans-unit id="3"><source>Pay</source><target state="needs-translation">Pay</target></trans-unit>
</body></file></xliff>"""

XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="ja">
<file id="f"><unit id="1">
<segment><source>Hello.</source><target><pc id="1">こんにちは</pc>。</target></segment>
<ignorable><source> </source></ignorable>
<segment><source>Thanks.</source><target>ありがとう。</target></segment>
</unit></file></xliff>"""

WMT = """<dataset id="t"><collection id="general"><doc id="d1" domain="ecommerce">
<src lang="en"><p><seg id="1">Red shoes</seg><seg id="2">Blue hat</seg></p></src>
<ref lang="de" translator="A"><p><seg id="2">Blauer Hut</seg><seg id="1">Rote Schuhe</seg></p></ref>
<ref lang="de" translator="B"><p><seg id="1">Schuhe in Rot</seg></p></ref>
<hyp lang="de" system="S"><p><seg id="1">Rot</seg></p></hyp>
</doc></collection></dataset>"""


@pytest.fixture
def file(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


def triples(items):
    return [(item.pair, item.src, item.ref) for item in items]


def test_tmx_gives_every_pair_or_the_one_asked_for(file):
    path = file("memory.tmx", TMX, "utf-16")
    assert triples(import_items([path])) == [
        ("en-US-de-DE", "Buy now", ["Jetzt kaufen"]),
        ("en-US-zh-CN", "Buy now", ["立即购买"]),
    ]
    assert triples(import_items([path], lang="zh-de")) == [
        ("zh-CN-de-DE", "立即购买", ["Jetzt kaufen"])
    ]


def test_xliff_of_both_versions(file):
    assert triples(import_items([file("a.xlf", XLIFF_1), file("b.xliff", XLIFF_2)])) == [
        ("en-de", "Add to cart", ["In den Warenkorb"]),
        ("en-de", "Pay", []),
        ("en-ja", "Hello.", ["こんにちは。"]),
        ("en-ja", "Thanks.", ["ありがとう。"]),
    ]


def test_wmt_segments_are_matched_by_id(file):
    first, second = import_items([file("test.xml", WMT)])
    assert (first.ref, second.ref) == (["Rote Schuhe", "Schuhe in Rot"], ["Blauer Hut"])
    assert (first.scenario, first.meta) == ("ecommerce", {"doc": "d1", "unit": "d1/1"})


def test_marked_phrases_become_an_honorific_set(file, tmp_path):
    source = file("chat.en", "Do you like it? Have you got one?\n")
    marked = file("chat.informal.annotated.de", "[F]Magst du[/F] es? [F]Hast du[/F] eins?\n")
    import_files([source, marked], tmp_path / "suite.toml", lang="en-de")
    suite = read_suite(tmp_path)
    [item] = suite.items["chat"]
    assert suite.manifest.sets[0].task == "honorific"
    assert item.ref == ["Magst du es? Hast du eins?"]
    assert (item.honorifics, item.formality) == ([["Magst du"], ["Hast du"]], "informal")


def test_a_table_survives_the_trip_through_a_spreadsheet(file, tmp_path):
    row = {"src": "=1+1 bag", "ref": ["Tasche", "Beutel"], "src_lang": "en", "tgt_lang": "de"}
    row |= {"terms": {"bag": ["Tasche"]}, "domain": "shop", "seller": "007"}
    path = file("rows.jsonl", json.dumps(row))
    for name in ("rows.csv", "rows.xlsx"):
        import_files([path], tmp_path / name)
        assert import_items([tmp_path / name]) == import_items([path])


def test_columns_may_be_named_for_their_languages(file):
    path = file("terms.csv", "Our list\n\nEnglish;de\nbag;Tasche\n")
    assert triples(import_items([path], lang="en-de")) == [("en-de", "bag", ["Tasche"])]


def test_adding_a_set_keeps_the_suite_and_replaces_nothing_unasked(file, tmp_path):
    suite, wmt = tmp_path / "shop" / "suite.toml", file("test.xml", WMT)
    import_files([wmt], suite)
    suite.write_text("# Ours\n" + suite.read_text() + 'mos = "e-mos"\n')
    assert import_files([file("cart.xlf", XLIFF_1)], suite) == 1
    with pytest.raises(InputError, match="--replace"):
        import_files([wmt], suite)
    import_files([wmt], suite, task="general", replace=True)
    assert suite.read_text().startswith("# Ours")
    assert [(spec.name, spec.task, spec.mos) for spec in read_suite(suite).manifest.sets] == [
        ("test", "general", "e-mos"),
        ("cart", "general", ""),
    ]


def test_a_table_of_several_systems_gives_each_segment_once(file, tmp_path):
    segments = [("Thanks", "Danke"), ("Bye", "Tschüss"), ("Thanks", "Danke")]
    rows = [f"{system},{src},{ref},{ref}\n" for src, ref in segments for system in "ab"]
    path = file("outputs.csv", "System,src,ref,hyp\n" + "".join(rows))
    assert import_files([path], tmp_path / "all.csv", lang="en-de") == 6
    import_files([path], tmp_path / "suite.toml", lang="en-de")
    assert [item.src for item in read_suite(tmp_path).items["outputs"]] == [
        "Thanks",
        "Bye",
        "Thanks",
    ]
    results = run_bench([str(path)], tmp_path, options=BenchOptions(embeddings=False))
    assert results.columns["chrf"].cases == 3
    assert [results.systems[name].scores["chrf"].score for name in "ab"] == [100, 100]
    with pytest.raises(InputError, match="make a suite of it"):
        read_suite(path)


def test_plain_files_may_end_in_blank_lines(file):
    paths = [file("a.en", "one\r\n"), file("a.de", "eins\n\n\n")]
    assert triples(import_items(paths, lang="en-de")) == [("en-de", "one", ["eins"])]


def test_perturb_writes_a_seeded_robustness_set(file, tmp_path):
    rows = file("rows.csv", "src,ref\nThis leather wallet arrived quickly,Schnell da\n7,7\n")
    glossary = file("terms.csv", "en,de\nwallet,Geldbörse\n")
    for name in ("a", "b"):
        perturb_file(rows, tmp_path / name / "suite.toml", lang="en-de", glossary=glossary)
    first, second = (read_suite(tmp_path / name).items["robustness"] for name in ("a", "b"))
    [item] = first
    assert first == second
    assert item.ref == ["Schnell da"]
    assert set(item.noisy) == {"word-order", "spelling", "terminology"}
    assert item.src not in item.noisy.values()


@pytest.mark.parametrize(
    ("files", "lang", "message"),
    [
        ({"a.en": "one\ntwo\n", "a.de": "eins\n"}, "en-de", r"a.en has 2 lines but .*a.de has 1"),
        ({"a.en": "one\n"}, None, "give --lang"),
        ({"a.en": ""}, "en-de", "no segments"),
        ({"a.en": "Hi\n", "a.de": "[F]Sie\n"}, "en-de", r"line 1: .*do not pair up"),
        ({"a.xlf": XLIFF_1[:200]}, None, "truncated"),
        ({"a.xml": "<html/>"}, None, "give TMX, XLIFF"),
        ({"a.xlf": XLIFF_1.replace('"de"', '"tlh"')}, None, "unknown language 'tlh'"),
        ({"a.csv": "text,other\nx,y\n"}, "en-de", "no column 'src'"),
        (
            {"a.tmx": '<!DOCTYPE tmx [<!ENTITY e SYSTEM "b.txt">]><tmx>&e;</tmx>'},
            None,
            "line 1: .*Entity 'e' not defined",
        ),
    ],
)
def test_bad_input_names_its_cause(file, files, lang, message):
    with pytest.raises(InputError, match=message):
        import_items([file(name, text) for name, text in files.items()], lang=lang)

"""The suite format, the starter suite and glossaries."""

import json

import pytest

from yiming.errors import InputError
from yiming.evaluation.bench.cases import plan
from yiming.evaluation.bench.run import BenchOptions, run_bench
from yiming.evaluation.suites.suite import read_suite, write_suite
from yiming.evaluation.text.terminology import TermBase, missed_terms
from yiming.languages import LANGUAGES
from yiming.llm import Reply

ITEM = {"src": "Hello", "ref": "Hallo", "src_lang": "en", "tgt_lang": "de"}


def test_a_written_suite_reads_back_the_same(suite, tmp_path):
    original = read_suite(suite)
    write_suite(original, tmp_path / "copy" / "suite.toml")
    copy = read_suite(tmp_path / "copy")
    assert (copy.manifest, copy.items) == (original.manifest, original.items)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"src": "Hello', "Invalid JSON"),
        (ITEM | {"tgt_lang": "xx"}, "unknown language 'xx'"),
        (ITEM | {"ref": " "}, "ref is missing"),
        (ITEM | {"src": ""}, "src: it is blank"),
        (ITEM | {"src": "long " * 3000}, "limit is 10,000"),
        (ITEM | {"refs": ["Hallo"]}, "refs: no such field"),
        (ITEM | {"taboo": ["Mist"]}, "task is taboo"),
        (ITEM | {"id": 7}, "used twice"),
    ],
)
def test_a_malformed_item_stops_with_its_file_and_line(suite, line, message):
    line = line if isinstance(line, str) else json.dumps(line)
    (suite / "news.jsonl").write_text(f"{json.dumps(ITEM | {'id': 7, 'terms': None})}\n\n{line}\n")
    with pytest.raises(InputError, match=rf"news\.jsonl, line 3: .*{message}"):
        read_suite(suite)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "later version"),
        ("format = 1", "", "start the file with format = 1"),
        ('"general"', '"genral"', "task: Input should be 'general'"),
        ('"shop"', '"news"', "same name"),
        ('"shop"', '"gone"', "gone.jsonl does not exist"),
        ('"Small"', "Small", "line 2"),
    ],
)
def test_a_malformed_manifest_is_refused(suite, old, new, message):
    manifest = suite / "suite.toml"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_suite(suite)


def test_the_starter_suite_covers_the_papers_languages_and_scenarios():
    starter = read_suite()
    items = [item for group in starter.items.values() for item in group]
    assert {item.src_lang for item in items} == {item.tgt_lang for item in items} == set(LANGUAGES)
    assert len({item.pair for item in items}) == 60
    assert len({item.scenario for item in starter.items["ecommerce"]}) == 8
    assert len({item.scenario for item in starter.items["finance"]}) == 4
    assert {case.noise for case in plan(starter)} == {"", "spelling", "terminology", "word-order"}
    assert "Model-written" in starter.manifest.description


def test_the_starter_suite_passes_its_references_and_fails_a_copy():
    references = {case.request.id: Reply(case.item.ref[0]) for case in plan(read_suite())}
    systems = [("reference", lambda requests: [references[r.id] for r in requests])]
    whole = run_bench(systems, options=BenchOptions(embeddings=False))
    part = run_bench(["copy"], options=BenchOptions(embeddings=False, pairs=["en-de", "en-ja"]))
    reference, copy = whole.systems["reference"].scores, part.systems["copy"].scores
    for name in ("terminology", "taboo", "honorifics"):
        assert reference[name].score == 100
        assert copy[name].score < 10
    assert reference["hallucination"].score < 2
    assert copy["hallucination"].score > 90


def test_a_glossary_applies_to_any_of_its_pairs_and_prefers_the_longer_term(tmp_path):
    rows = [
        "id,English,de,zh-CN,note",
        "1,card,Karte,卡,",
        "2,credit card,Kreditkarte,信用卡|贷记卡,x",
    ]
    (tmp_path / "terms.csv").write_text("\n".join(rows), encoding="utf-8")
    base = TermBase.read(tmp_path / "terms.csv")
    terms = base.terms_in("We accept all Credit Cards.", "en", "zh")
    assert terms == {"credit card": ["信用卡", "贷记卡"]}
    assert missed_terms("我们接受所有贷记卡。", terms, "zh") == []
    assert missed_terms("我们接受所有银行卡。", terms, "zh") == ["credit card"]
    assert base.terms_in("Zwei Karten, bitte.", "de", "en") == {"Karte": ["card"]}
    assert base.terms_in("One card.", "en", "id") == {}


@pytest.mark.parametrize("text", ["Name,Name_ZH\ncard,卡", "name,en,zh\nbutton 7,card,卡"])
def test_the_column_name_is_english_only_in_a_glossary_of_places(tmp_path, text):
    (tmp_path / "terms.csv").write_text(text, encoding="utf-8")
    assert TermBase.read(tmp_path / "terms.csv").terms_in("A card", "en", "zh") == {"card": ["卡"]}

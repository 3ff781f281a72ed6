import json

import lxml.html
import pytest

from yiming.errors import InputError
from yiming.evaluation.file_check import check_file

GOOD = {"src": "Free shipping", "hyp": "送料無料", "src_lang": "en", "tgt_lang": "ja-JP", "n": 7}


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_rows_come_back_whole_with_verdicts(yiming, tmp_path):
    rows = write(tmp_path / "rows.jsonl", GOOD, GOOD | {"hyp": None})
    done = yiming("check", "-i", rows, "--no-embeddings")
    good, empty = map(json.loads, done.stdout.splitlines())
    empty_lists = {
        name: [] for name in ("hallucination", "reasons", "critical", "critical_findings")
    }
    assert good == GOOD | empty_lists | {name: good[name] for name in ("risk", "critical_risk")}
    assert empty["hallucination"] == ["under-translation"]
    assert (empty["risk"], empty["reasons"]) == (1, ["the translation is empty"])
    assert "hallucination rate 50.0%" in done.stderr
    assert "not checked: mistranslation" in done.stderr


def test_a_spreadsheet_without_language_columns(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("Source;Translation\nFree shipping;Free shipping\n", encoding="utf-8-sig")
    result = check_file(rows, tmp_path / "out.xlsx", lang="en-de", embeddings=False)
    assert result.counts == {"untranslated": 1}
    again = check_file(tmp_path / "out.xlsx", tmp_path / "out.csv", lang="en-de", embeddings=False)
    assert again == result
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").count("hallucination") == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (GOOD | {"tgt_lang": "xx"}, "unknown language 'xx'"),
        (GOOD | {"src_lang": ""}, "src_lang or tgt_lang is missing"),
        ({key: GOOD[key] for key in GOOD if key != "hyp"}, "hyp is missing"),
        (GOOD | {"hyp": ["a", "b"]}, "hyp is not text"),
        (GOOD | {"src": "a" * 10_001}, "the segment has 10,001 characters"),
    ],
)
def test_a_bad_row_stops_with_its_line_and_writes_nothing(tmp_path, row, message):
    with pytest.raises(InputError, match=f"rows.jsonl, line 2: {message}"):
        check_file(write(tmp_path / "rows.jsonl", GOOD, row), tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()


def test_a_missing_column_is_named(yiming, tmp_path):
    rows = write(tmp_path / "rows.jsonl", {"src": "a", "text": "b"})
    assert "no column 'hyp'" in yiming("check", "-i", rows, status=2).stderr


def test_a_file_without_rows_has_no_rate(tmp_path):
    with pytest.raises(InputError, match="no rows to check"):
        check_file(write(tmp_path / "rows.jsonl"), tmp_path / "out.jsonl")


SHOP = [
    {"src": "Only €9 today", "hyp": "Heute nur 9 €"},
    {"src": "Only €9 <script>x</script>", "hyp": "Nur 90 € <script>x</script>"},
    {"src": "Free shipping", "hyp": "Free shipping"},
]
OPTIONS = {"lang": "en-de", "embeddings": False}


def test_findings_fail_a_run_until_they_are_accepted(yiming, tmp_path):
    rows, accepted = write(tmp_path / "rows.jsonl", *SHOP), tmp_path / "accepted.csv"
    done = yiming(
        "check", "-i", rows, "--lang=en-de", "--no-embeddings", "--fail-on", "number,tag", status=1
    )
    assert "failed: number 1" in done.stderr
    assert json.loads(done.stdout.splitlines()[1])["critical_findings"] == [
        {"kind": "number", "reason": "“€9” became “90 €”", "src_span": [5, 7], "hyp_span": [4, 8]}
    ]

    def run(**options):
        return check_file(rows, tmp_path / "out.csv", **OPTIONS, **options)

    assert run(fail_on="placeholder").passed
    assert run(fail_on="any").failures == {"number": 1, "untranslated": 1}
    assert run(fail_on="any", accepted=accepted, accept_all=True).passed
    assert run(fail_on="any", accepted=accepted).accepted == 2
    write(rows, SHOP[1] | {"hyp": "Nur 900 € <script>x</script>"}, SHOP[2])
    assert run(fail_on="any", accepted=accepted).failures == {"number": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fail_on": "numbers"}, "no kind of finding"),
        ({"fail_on": "negation"}, "needs embeddings"),
        ({"fail_on": "term"}, "needs --glossary"),
        ({"fail_on": "judge"}, "needs --judge"),
        ({"accept_all": True}, "needs --accepted"),
        ({"accepted": "absent.csv"}, "absent.csv"),
        ({"html": "rows.jsonl"}, "rows.jsonl"),
    ],
)
def test_a_gate_that_could_not_work_is_refused(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        check_file(write(tmp_path / "rows.jsonl", *SHOP), "out.csv", **OPTIONS, **options)


def test_the_page_marks_spans_and_puts_failures_first(tmp_path):
    rows, path = write(tmp_path / "rows.jsonl", *SHOP), tmp_path / "findings.html"
    check_file(rows, tmp_path / "out.csv", **OPTIONS, fail_on="number", html=path)
    page = lxml.html.fromstring(path.read_bytes())
    first, second = page.xpath("//article")
    assert [mark.text for mark in first.xpath(".//mark")] == ["€9", "90 €"]
    assert "line 2" in first.text_content()
    assert "untranslated" in second.text_content()
    assert not page.xpath("//script")


def test_terms_come_from_files(tmp_path):
    (tmp_path / "terms.csv").write_text("en,de\ncart,Warenkorb\n", encoding="utf-8")
    (tmp_path / "brands.txt").write_text("Prime Day\n", encoding="utf-8")
    row = {"src": "Fill your cart on Prime Day", "hyp": "Füllen Sie den Wagen am Haupttag"}
    files = {"glossary": tmp_path / "terms.csv", "do_not_translate": tmp_path / "brands.txt"}
    check_file(write(tmp_path / "rows.jsonl", row), tmp_path / "out.jsonl", **OPTIONS, **files)
    findings = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8"))["critical_findings"]
    assert [finding["src_span"] for finding in findings] == [[18, 27], [10, 14]]


def test_a_column_of_the_users_own_is_never_replaced(tmp_path):
    rows = write(tmp_path / "rows.jsonl", GOOD | {"risk": "low"})
    check_file(rows, tmp_path / "out.jsonl", embeddings=False)
    checked = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8"))
    assert checked["risk"] == "low"
    assert checked["risk_2"] < 0.5


CATALOGUE = """msgid ""
msgstr "Language: de\\nPlural-Forms: nplurals=2; plural=n != 1;\\n"

msgid "%(count)s item"
msgid_plural "%(count)s items"
msgstr[0] "Ein Artikel"
msgstr[1] "%(count)s Artikel"

msgctxt "mail"
msgid "Hello {name}"
msgstr "Hallo {Name}"
"""


def test_a_finding_in_a_catalogue_points_to_its_key_and_line(yiming, tmp_path):
    path = tmp_path / "shop.po"
    path.write_text(CATALOGUE, encoding="utf-8")
    output = tmp_path / "out.jsonl"
    done = yiming(
        "check", "-i", path, "-o", output, "--no-embeddings", "--fail-on=critical", status=1
    )
    *plural, broken = map(json.loads, output.read_text(encoding="utf-8").splitlines())
    assert [row["critical"] for row in (*plural, broken)] == [[], [], ["placeholder"]]
    place = f"shop.po, line 11 ({broken['key']})"
    assert f"{place}: placeholder: “{{name}}” became “{{Name}}”" in done.stderr


def test_messages_of_one_language_take_their_sources_from_another_file(tmp_path):
    (tmp_path / "base.json").write_text('{"cart": {"total": "Total: {sum}"}}', encoding="utf-8")
    (tmp_path / "fr.json").write_text('{"cart": {"total": "Total : {somme}"}}', encoding="utf-8")
    options = {"source": tmp_path / "base.json", "embeddings": False, "fail_on": "critical"}
    result = check_file(tmp_path / "fr.json", tmp_path / "out.csv", **options)
    assert "(cart.total): placeholder" in result.worst_failures[0]
    with pytest.raises(InputError, match=r"base\.json"):
        check_file(tmp_path / "fr.json", tmp_path / "base.json", **options)

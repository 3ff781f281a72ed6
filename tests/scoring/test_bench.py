"""Whole runs: the measures, the composite score, the gate and the commands."""

import json

import numpy as np
import pytest

from yiming.errors import InputError
from yiming.evaluation.bench import options, scored_answers
from yiming.evaluation.bench.gate import Gate, parse_thresholds
from yiming.evaluation.bench.results import read_results
from yiming.evaluation.comet import CometScores
from yiming.evaluation.metrics import neural
from yiming.evaluation.mos import MosScores
from yiming.evaluation.report.terminal import results_text
from yiming.evaluation.scoring import score
from yiming.llm import Reply

RATES = ("hallucination", "critical")
FLAWS = {
    "news/1": "The train to the airport leaves every twenty minutes.",
    "shop/1": "Wir senden Ihnen innerhalb von drei Tagen das Geld.",
    "noise/1/chat": "Wir sehen uns morgen am Bahnhof pls b on time",
    "rude/1": "Die App ist scheiße und stürzt immer ab.",
    "places/1": "威尔森山",
}


def values(results, system):
    return {name: value.score for name, value in results.systems[system].scores.items()}


def test_each_fault_lowers_its_own_measure_and_level(bench, system):
    results = bench(("flawed", system(FLAWS)), ("good", system()))
    good, flawed = values(results, "good"), values(results, "flawed")
    assert results.ranking == ["good", "flawed"]
    assert [good[name] for name in ("composite", "bleu_drop", "ter")] == [100, 0, 0]

    reference = "Wir sehen uns morgen am Bahnhof, sei bitte pünktlich."
    noisy = score([FLAWS["noise/1/chat"]], [reference], "de").systems["system"]["bleu"].score
    expected = {
        "hallucination": 25,
        "noisy_bleu": noisy,
        "bleu_drop": 100 - noisy,
        "terminology": 0,
        "names_bleu2": 50,
        "taboo": 0,
        "honorifics": 100,
        "culture": 50,
        "composite": np.mean([flawed["general"], flawed["domain"], 50]),
    }
    assert {name: flawed[name] for name in expected} == pytest.approx(expected, abs=1e-3)
    for level in ("general", "domain"):
        shares = results.columns[level].shares
        parts = {n: 100 - flawed[n] if n.endswith(RATES) else flawed[n] for n in shares}
        assert flawed[level] == pytest.approx(sum(shares[n] * parts[n] for n in shares), abs=1e-3)
    own = results.systems["flawed"]
    assert own.hallucinations == {"untranslated": 1}
    assert own.breakdowns["scenario"]["shop/review"]["chrf"] == 100
    assert own.breakdowns["pair"]["en-zh"]["names_bleu2"] == 50
    assert {example.id for example in own.worst} == set(FLAWS)


def test_a_failed_request_counts_against_the_system_and_is_shown(bench, system, tmp_path):
    failures = {"shop/1": Reply(error="no \x1b[2Janswer"), "rude/1": "too long " * 2000}
    results = bench(("flaky", system(failures)))
    flaky = values(results, "flaky")
    assert [flaky[name] for name in ("failed", "taboo", "terminology")] == [25, 0, 0]
    assert flaky["hallucination"] == 25
    assert "Failed: flaky, 1: no  [2Janswer" in results_text(results)
    lines = (tmp_path / "out" / "segments.jsonl").read_text(encoding="utf-8").splitlines()
    assert [row["id"] for row in map(json.loads, lines) if row["error"]] == list(failures)


def test_a_glossary_adds_its_terms_to_the_items_own(bench, system, tmp_path):
    (tmp_path / "terms.tsv").write_text("en\tde\ntrain\tBahn\nairport\tFlughafen\n")
    results = bench(("good", system()), glossary=tmp_path / "terms.tsv")
    assert values(results, "good")["terminology"] == pytest.approx(200 / 3, abs=1e-3)
    assert results.systems["good"].worst[0].problems == ["term: “train” should be “Bahn”"]


def test_identical_systems_do_not_differ_on_any_score(bench, system):
    second = bench(("a", system(FLAWS)), ("b", system(FLAWS))).systems["b"]
    assert {value.p_value for value in second.scores.values()} == {1}


def test_a_level_without_items_is_left_out_and_said_to_be(bench, system):
    results = bench(("flawed", system(FLAWS)), only=["taboo", "polite"], pairs=["en-ja"])
    assert values(results, "flawed")["composite"] == 100
    assert results.notes[-1].startswith("No item tests the general or domain level")


def test_each_domain_uses_its_mos_model_and_a_failure_scores_nothing(
    bench, system, monkeypatch, tmp_path, labse
):
    check = scored_answers.check
    monkeypatch.setattr(options, "load_mos", lambda model: None)
    monkeypatch.setattr(
        scored_answers, "check", lambda rows, embeddings: check(rows, embeddings=False)
    )
    monkeypatch.setattr(
        scored_answers, "predict_mos", lambda rows, m, **_: MosScores([4] * len(rows), m.name)
    )
    monkeypatch.setattr(neural, "comet_scores", lambda rows, m: CometScores([0.8] * len(rows), m))
    monkeypatch.setattr(neural, "learned_scores", lambda rows: (np.full(len(rows), 60), "mine"))
    flaky = system({"shop/2": Reply(error="down")})
    chosen = {"embeddings": True, "mos": {"shop": tmp_path / "e-mos"}, "comet": "model"}
    results = bench(("flaky", flaky), only=["shop"], **chosen)
    found = values(results, "flaky")
    assert (found["mos"], found["comet"], results.signatures["mos shop"]) == (2, 40, "e-mos")
    assert found["learned"] == 30
    assert {"mos", "domain_comet", "domain_learned"} < results.columns["domain"].shares.keys()


def test_without_an_encoder_a_run_goes_on_but_a_gate_stops(bench, system, monkeypatch):
    def absent():
        raise InputError("no encoder")

    monkeypatch.setattr(options, "load_encoder", absent)
    monkeypatch.setattr(options, "load_mos", lambda model: None)
    assert any("no encoder" in note for note in bench(("a", system()), embeddings=True).notes)
    with pytest.raises(InputError, match="no encoder; or run with --no-embeddings"):
        bench(("a", system()), embeddings=True, gate=Gate({"composite": 1}))


def test_thresholds_follow_each_scores_direction(bench, system):
    rules = ["culture>=50", "taboo=1", "hallucination<=40%", "ter=1", "chrf@en-ar=100", "comet=0"]
    results = bench(("flawed", system(FLAWS)), gate=Gate(parse_thresholds(rules)))
    assert [check.passed for check in results.gate] == [True, False, True, False, True, False]
    assert results.gate[-1].found == "not measured"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"gate": Gate({"blue": 1})}, "no score 'blue'"),
        ({"gate": Gate({"bleu@en-fr": 1})}, "no pair, scenario or set 'en-fr'"),
        ({"gate": Gate(no_worse=["bleu"])}, "baseline first"),
        ({"gate": Gate(systems=["b"])}, "is no system"),
        ({"gate": Gate(no_worse=["bleu=-1"])}, "negative margin"),
        ({"baseline": "b"}, "--baseline b is no system"),
        ({"weights": {"bleu": 1}}, "cannot have a weight"),
        ({"weights": {"chrf": -1}}, "give 0 or more"),
        ({"metrics": {"chrf": "cat"}}, "cannot be called"),
        ({"only": ["shoop"]}, "no set 'shoop'"),
        ({"pairs": ["en-fr"]}, "en-fr"),
        ({"mos": {"news": "model"}}, "no such domain set"),
    ],
)
def test_a_mistake_stops_the_run_before_any_system_is_asked(bench, mistake, message):
    with pytest.raises(InputError, match=message):
        bench(("a", lambda _: pytest.fail("asked")), **mistake)


@pytest.mark.parametrize("rule", ["ter>=50", "bleu<=50", "bleu", "bleu=nan"])
def test_an_unclear_threshold_is_refused(rule):
    with pytest.raises(InputError, match="--require"):
        parse_thresholds([rule])


def test_the_commands_from_sources_to_the_gates_exit_status(yiming, suite, tmp_path):
    manifest = suite / "suite.toml"
    manifest.write_text(manifest.read_text() + "[thresholds]\nnames_exact = 100\n")
    chosen = suite, "--only", "names"
    assert yiming("bench", "sources", *chosen).stdout == "Mount Wilson\n"
    (tmp_path / "old.txt").write_text("威尔森山\n", encoding="utf-8")
    systems = "-s", "old.txt", "-s", "new=names:rules"

    failed = yiming("bench", "run", *chosen, *systems, status=1, cwd=tmp_path)
    assert "FAIL: old.txt, names_exact >= 100: 0" in failed.stdout
    passed = yiming("bench", "run", *chosen, *systems, "--gate", "new", "--json", cwd=tmp_path)
    assert json.loads(passed.stdout)["systems"]["new"]["scores"]["composite"]["score"] == 100

    yiming("bench", "report", "-o", "page.html", cwd=tmp_path)
    page = (tmp_path / "page.html").read_bytes()
    assert page == (tmp_path / "bench-results" / "report.html").read_bytes()


def test_a_system_that_answers_nothing_fails_without_any_threshold(bench):
    assert not bench("cmd:exit 1").passed


def test_results_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "results.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="later version"):
        read_results(tmp_path)

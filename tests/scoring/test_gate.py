"""The release gate. For each of its rules there is a run that this rule alone stops."""

import itertools
import json
import re
import sys
from xml.etree import ElementTree

import pytest

from yiming.errors import InputError, YimingError
from yiming.evaluation.bench.gate import Gate
from yiming.evaluation.bench.run import BenchOptions, run_bench
from yiming.evaluation.report.headline import headline
from yiming.evaluation.suites.suite import Manifest, SetSpec, Suite, SuiteItem
from yiming.llm import Reply

GOODS = {
    "lamps": "Lampen", "chairs": "Stühle", "towels": "Handtücher", "candles": "Kerzen",
    "plates": "Teller", "shirts": "Hemden", "bags": "Taschen", "tents": "Zelte",
    "brushes": "Bürsten", "mirrors": "Spiegel",
}  # fmt: skip
FRAMES = {
    "We will ship the {} {} on Monday morning.": "Wir verschicken die {} {} am Montagmorgen.",
    "Your parcel holds {} {} in strong boxes.": "Ihr Paket enthält {} {} in festen Kartons.",
    "There are still {} {} in our warehouse.": "Es sind noch {} {} in unserem Lager.",
    "The customer sent {} {} back yesterday.": "Der Kunde schickte gestern {} {} zurück.",
    "Please order {} {} for the new shop.": "Bitte bestellen Sie {} {} für den neuen Laden.",
}
PAIRS = {
    source.format(number, good): reference.format(number, GOODS[good])
    for number, (_, good, (source, reference)) in enumerate(
        itertools.product(range(2), GOODS, FRAMES.items()), 120
    )
}
SYNONYMS = {
    "verschicken": "senden", "festen": "stabilen", "unserem Lager": "unserer Halle",
    "schickte": "gab", "den neuen Laden": "das neue Geschäft",
}  # fmt: skip


def items(pairs, **fields):
    fields = {"src_lang": "en", "tgt_lang": "de"} | fields
    return [SuiteItem(id=str(n), src=s, ref=r, **fields) for n, (s, r) in enumerate(pairs.items())]


def suite_of(**sets):
    specs = [SetSpec(name=task, task=task) for task in sets]
    return Suite(Manifest(name="Shop", sets=specs), sets)


def system(change=lambda text: text, rows=range(100)):
    """The references, with those in `rows` changed."""

    def answer(requests):
        texts = (
            change(PAIRS[r.src]) if n in rows else PAIRS[r.src] for n, r in enumerate(requests)
        )
        return [Reply(text) if isinstance(text, str) else text for text in texts]

    return answer


def weaker(text):
    for word, synonym in SYNONYMS.items():
        text = text.replace(word, synonym)
    return text


def down(_):
    return Reply(error="the server is down")


def gate(old, new, rules=("composite",), size=100, output=None, thresholds=None, **options):
    suite = suite_of(domain=items(PAIRS)[:size])
    rules = Gate(thresholds or {}, rules, ["new"])
    options = BenchOptions(embeddings=False, gate=rules, **options)
    return run_bench([("old", old), ("new", new)], suite, output, options)


def failures(results):
    return {check.rule: check.found for check in results.gate if not check.passed}


@pytest.mark.parametrize("old", [system(), system(weaker)])
def test_a_system_passes_against_itself_and_against_a_weaker_one(old):
    results = gate(old, system(), ["composite", "ter", "chrf@en-de"])
    assert results.passed
    assert headline(results)[1] == "Nothing blocks the release: new met every rule of the gate."


@pytest.mark.parametrize("score", ["composite", "ter"])
def test_a_weaker_system_fails_unless_the_margin_allows_it(score):
    assert list(failures(gate(system(), system(weaker), [score]))) == [
        f"{score} no worse than old, margin 1"
    ]
    assert gate(system(), system(weaker), [f"{score}=40"]).passed


def test_a_loss_within_the_margin_fails_while_a_larger_one_is_not_ruled_out():
    [found] = failures(gate(system(), system(weaker, range(4)), ["chrf"])).values()
    assert found.startswith("-0.") and found.endswith("a wider margin would settle it")


def test_a_rule_on_a_group_reads_that_group_alone():
    both = [i.model_copy(update={"scenario": "ab"[n % 2]}) for n, i in enumerate(items(PAIRS))]
    systems = [("old", system()), ("new", system(weaker, range(1, 100, 2)))]
    rules = Gate(no_worse=["chrf@domain/a", "chrf@domain/b"])
    options = BenchOptions(embeddings=False, gate=rules)
    results = run_bench(systems, suite_of(domain=both), options=options)
    assert list(failures(results)) == ["chrf@domain/b no worse than old, margin 1"]


def test_too_few_items_are_no_evidence():
    [found] = failures(gate(system(), system(), size=5)).values()
    assert found == "too few items: both systems answered 5, and 20 are needed"


def test_a_score_that_the_run_lacks_fails():
    assert list(failures(gate(system(), system(), ["taboo"])).values()) == ["not measured"]


@pytest.mark.parametrize("fault", [down, lambda _: "", lambda _: "Error 429"])
def test_a_failing_baseline_voids_the_comparison(fault):
    found = failures(gate(system(fault, range(5)), system()))
    assert found == {
        "the baseline old answers": "5 of 100 requests have no real answer, and at most 2% may"
    }


def test_the_baselines_few_failures_do_not_lift_the_other_system():
    results = gate(system(down, range(2)), system(weaker, range(10, 20)), ["chrf=0.1"])
    old, new = (results.systems[name].scores["chrf"].score for name in ("old", "new"))
    assert new > old - 1
    assert " on 98 items" in failures(results)["chrf no worse than old, margin 0.1"]


def test_a_systems_own_failures_cannot_hide_among_the_items_left_out():
    flaky = system(down, range(10))
    assert list(failures(gate(system(weaker), flaky))) == ["its requests succeed"]
    assert gate(system(weaker), flaky, thresholds={"failed": 10}).passed
    assert not gate(system(), system(down, range(2)), ["failed=0"]).passed


@pytest.mark.parametrize(
    "damage", [lambda text: "", lambda text: text[:8], lambda text: "Vielen Dank für Ihre Frage."]
)
def test_a_better_composite_does_not_make_up_for_hallucinations(damage):
    results = gate(system(weaker), system(damage, range(6)))
    assert results.ranking[0] == "new"
    assert "hallucination not clearly above old" in failures(results)


def test_a_better_composite_does_not_make_up_for_critical_errors():
    changed = system(lambda text: text.replace("1", "7"), range(6))
    results = gate(system(weaker), changed)
    assert results.ranking[0] == "new"
    assert list(failures(results)) == ["critical not clearly above old"]
    assert results.systems["new"].critical == {"number": 6}
    assert failures(gate(system(), changed, [], thresholds={"critical": 5})) == {
        "critical <= 5": "6"
    }


def test_the_references_show_a_changed_negation_without_embeddings():
    negated = system(lambda text: text.replace(" gestern", " nicht gestern"))
    results = gate(system(weaker), negated)
    assert list(failures(results)) == ["critical not clearly above old"]
    assert results.systems["new"].critical == {"negation": 20}


def test_a_copy_of_the_source_earns_nothing_from_a_model():
    def copies(requests):
        return [Reply(request.src) for request in requests]

    results = gate(system(), copies, metrics={"kind": lambda rows: [90] * len(rows)})
    assert [own.scores["kind"].score for own in results.systems.values()] == [90, 0]


def test_a_system_of_blank_answers_fails_without_any_rule():
    assert failures(gate(system(), system(lambda _: " "), [])) == {"answers": "none"}


def test_the_baseline_can_be_named():
    options = BenchOptions(embeddings=False, baseline="b", gate=Gate(no_worse=["chrf"]))
    systems = [("a", system(weaker)), ("b", system())]
    results = run_bench(systems, suite_of(domain=items(PAIRS)), options=options)
    assert list(failures(results)) == ["chrf no worse than b, margin 1"]
    assert headline(results)[0].startswith("b wins with a composite of 100.00")


def test_a_level_with_few_items_or_no_references_is_left_out():
    few = dict(itertools.islice(PAIRS.items(), 5))
    unreferenced = items(dict.fromkeys(PAIRS, ""))
    suite = suite_of(domain=items(PAIRS), taboo=items(few), hallucination=unreferenced)
    results = run_bench([("a", system(weaker))], suite, options=BenchOptions(embeddings=False))
    scores = results.systems["a"].scores
    assert scores["composite"].score == scores["domain"].score < scores["culture"].score
    assert sum("The composite leaves out" in note for note in results.notes) == 2


@pytest.mark.parametrize("task", ["taboo", "honorific"])
@pytest.mark.parametrize("varied", [False, True])
def test_a_polite_unrelated_sentence_fails_a_cultural_item(task, varied):
    units = {"honorifics": [["Sie", "Ihr"]]} if task == "honorific" else {}
    suite = suite_of(**{task: items(PAIRS, **units)})
    names = (
        f"{first}{second}" if varied else "" for first in "BDFGHKLMNP" for second in "aeiouyäöür"
    )
    texts = [Reply(f"Haben Sie vielen herzlichen Dank, Frau {name}ck.") for name in names]
    systems = [("polite", lambda _: texts), ("true", system())]
    results = run_bench(systems, suite, options=BenchOptions(embeddings=False))
    polite, true = (results.systems[name].scores["culture"].score for name, _ in systems)
    assert polite <= 20 * varied and true >= 40


def test_a_users_metric_joins_the_composite_with_its_weight(tmp_path):
    script = tmp_path / "brevity.py"
    script.write_text(
        "import json, sys\nfor line in sys.stdin: print(50 + ('Halle' in json.loads(line)['hyp']))"
    )
    metrics = {"brevity": f'"{sys.executable}" "{script}"', "flat": lambda rows: [7] * len(rows)}
    weights = {"brevity": 1e4, "flat": 0}
    results = gate(system(), system(weaker), ["brevity=0"], metrics=metrics, weights=weights)
    scores = results.systems["new"].scores
    assert (scores["brevity"].score, scores["flat"].score, results.passed) == (50.2, 7, True)
    assert scores["composite"].score == pytest.approx(50.2, abs=0.05)
    with pytest.raises(InputError, match="gave 101; scale it from 0 to 100"):
        gate(system(), system(), metrics={"wide": lambda rows: [101] * len(rows)})


def test_a_judge_joins_the_composite_and_must_judge_nearly_all(server, tmp_path, monkeypatch):
    def judge(request, confused_by=()):
        prompt = request["prompt"]
        spans = [re.search(r"\(No\. \d+\)", prompt)[0], *["Halle"] * ("unserer Halle" in prompt)]
        errors = [{"span": span, "category": "addition", "severity": "major"} for span in spans]
        return (
            "Looks fine!"
            if any(w in prompt for w in confused_by)
            else json.dumps({"errors": errors})
        )

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    server.answer = judge
    results = gate(system(), system(weaker), ["judge"], 20, judge=f"openai:a@{server.url}")
    assert [own.scores["judge"].score for own in results.systems.values()] == [100, 96]
    assert "domain_judge" in results.columns["domain"].parts and not results.passed

    server.answer = lambda request: judge(request, ["unserer Halle"])
    with pytest.raises(YimingError, match="failed to judge 4 of 20 answers of new"):
        gate(system(), system(weaker), ["judge"], 20, judge=f"openai:b@{server.url}")


def test_peoples_ratings_follow_the_translation_that_they_rated(tmp_path):
    rows = [
        {"src": source, "hyp": hyp, "score": score}
        for source, reference in itertools.islice(PAIRS.items(), 40)
        for hyp, score in ((reference, 3), (weaker(reference), 5))
    ]
    (tmp_path / "rated.jsonl").write_text("\n".join(map(json.dumps, rows)))
    systems = [("old", system()), ("new", system(weaker)), ("unrated", system(str.upper))]
    rules = Gate(no_worse=["human"])
    options = BenchOptions(embeddings=False, ratings=str(tmp_path / "rated.jsonl"), gate=rules)
    results = run_bench(systems, suite_of(domain=items(PAIRS)), str(tmp_path / "out"), options)
    assert [own.scores["human"].score for own in list(results.systems.values())[:2]] == [50, 100]
    assert [check.passed for check in results.gate] == [True, False]
    assert "People rated new highest, at 100.00 of 100." in headline(results)


def test_ratings_are_compared_on_the_items_rated_for_both(tmp_path):
    rows = [
        {"src": source, "hyp": hyp, "score": score}
        for n, (source, reference) in enumerate(PAIRS.items())
        for hyp, score in ((reference, 4 if n < 60 else 1), (weaker(reference), 3))
        if n < 60 or hyp == reference
    ]
    (tmp_path / "rated.jsonl").write_text("\n".join(map(json.dumps, rows)))
    results = gate(system(), system(weaker), ["human=15"], ratings=tmp_path / "rated.jsonl")
    assert next(iter(failures(results).values())).startswith("-25.00 on 60 items")


def test_errors_that_differ_by_an_identifier_are_one_error():
    numbers = itertools.count(98)

    def busy(_):
        number = next(numbers)
        status = 429 if number % 2 else 503
        return Reply(error=f"HTTP {status}, request req_{number:x}b7 at 1:02:{number % 60}")

    errors = gate(system(), system(busy, range(8))).systems["new"].failures
    assert [len(ids) for ids in errors.values()] == [4, 4]


def test_the_gate_writes_junit_and_markdown(tmp_path):
    hostile = "a|b <img src=x> @all \x1b"
    options = BenchOptions(embeddings=False, gate=Gate({"chrf": 99}))
    systems = [("good", system()), (hostile, system(weaker))]
    run_bench(systems, suite_of(domain=items(PAIRS)), tmp_path, options)
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert root.find(".//testcase[failure]").get("name") == "chrf >= 99"
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert summary.startswith("## Shop: release gate failed\n\ngood wins")
    assert "| ❌ fail | a\\|b \\<img src=x\\> @\u2060all" in summary


def test_only_an_unfinished_run_reuses_answers(tmp_path):
    data = tmp_path / "answers.txt"
    suite, command = suite_of(domain=items(PAIRS)), f"cat=cmd:cat > /dev/null; cat {data}"

    def run(change, *others, **options):
        data.write_text("".join(f"{change(text)}\n" for text in PAIRS.values()), encoding="utf-8")
        chosen = BenchOptions(embeddings=False, **options)
        results = run_bench([command, *others], suite, tmp_path / "out", chosen)
        return results.systems["cat"].scores["chrf"].score == 100, results

    def stop(_):
        raise KeyboardInterrupt

    assert run(str)[0]
    perfect, results = run(str, reuse=True)
    assert results.reused == {"cat": 100}
    with pytest.raises(InputError):  # A mistyped run is no unfinished one.
        run(str, reuse=True, baseline="dog")
    perfect, results = run(weaker)
    assert not perfect and not results.reused

    for fresh in (False, True):
        with pytest.raises(KeyboardInterrupt):
            run(str, ("stopped", stop))
        assert not (tmp_path / "out" / "junit.xml").exists()
        perfect, results = run(weaker, fresh=fresh)
        assert perfect != fresh
        assert ("were reused: 100 of cat" in " ".join(headline(results))) != fresh

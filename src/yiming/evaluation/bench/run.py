"""One run: ask each system, judge the answers, apply the gate and write the reports."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.bench.cache import RunCache
from yiming.evaluation.bench.cases import Case, plan
from yiming.evaluation.bench.options import BenchOptions, load_scorers
from yiming.evaluation.bench.results import BenchResults
from yiming.evaluation.bench.scheme import Scheme
from yiming.evaluation.bench.scored_answers import ScoredAnswers
from yiming.evaluation.bench.summary import summarise, tabulate
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.files import make_folder
from yiming.evaluation.report import REPORTS, write_report
from yiming.evaluation.suites.suite import STARTER, Suite, read_suite
from yiming.evaluation.systems import System, open_systems, output_files
from yiming.evaluation.text.terminology import TermBase
from yiming.formats import atomic_path, check_output_folder
from yiming.progress import log

__all__ = ["BenchOptions", "run_bench"]

_SEGMENTS = "segments.jsonl"
_READ_BY_CI = ("junit.xml", "summary.md")
"""Removed as a run starts, so that one that breaks off does not show an earlier run's pass."""


def run_bench(
    systems: Sequence[str | tuple[str, System]],
    suite: Suite | str | Path = STARTER,
    output: str | Path | None = None,
    options: BenchOptions | None = None,
) -> BenchResults:
    """Run a suite on systems, each given as `[NAME=]SPEC` or as a name and a function.

    The folder `output` gets the reports, every answer, and the cache from which a stopped run
    resumes.

    >>> from yiming import Gate
    >>> options = BenchOptions(only=["names"], gate=Gate({"names_exact": 50}, systems=["rules"]))
    >>> results = run_bench(["copy", "rules=names:rules"], output="bench-results", options=options)
    >>> results.ranking, results.passed
    (['rules', 'copy'], True)
    """
    options = options or BenchOptions()
    systems = [systems] if isinstance(systems, str) else systems
    suite = suite if isinstance(suite, Suite) else read_suite(suite)
    encoding = options.systems.encoding
    glossary = TermBase.read(Path(options.glossary), encoding) if options.glossary else None
    cases = plan(suite, options.only, options.pairs, glossary)
    gate = replace(
        options.gate, thresholds={**suite.manifest.thresholds, **options.gate.thresholds}
    )
    cache = None
    if output:
        inputs = [*output_files(systems), *suite.files, options.glossary, options.ratings]
        check_output_folder(output, [*inputs, *options.taboo_lists], [*REPORTS, _SEGMENTS])
        make_folder(Path(output))
        cache = RunCache(Path(output), fresh=options.fresh, reuse=options.reuse)
    opened = open_systems(systems, [case.request for case in cases], options.systems, cache)
    opened = _baseline_first(opened, options.baseline)
    scorers, notes = load_scorers(
        suite, cases, options, gated=bool(gate.thresholds or gate.no_worse)
    )

    weights = {**suite.manifest.weights, **options.weights}
    scheme = Scheme(options.metrics, weights, learned=scorers.embeddings)
    gate.validate(cases, opened, scheme)

    if output:
        for name in _READ_BY_CI:
            Path(output, name).unlink(missing_ok=True)
    answers, reused = _ask(opened, cases, cache)
    log.info("Judging %s answers", f"{len(answers):,}")
    # The checks, MOS and the learned score read the same texts, which are then encoded once.
    with load_encoder().remembering() if scorers.embeddings else nullcontext():
        scored = ScoredAnswers(answers, scorers)
    comparison = tabulate(cases, scored, scheme)
    results = summarise(suite.manifest, comparison, scored, scheme)
    results.reused = reused
    results.notes[:0] = notes
    results.gate = list(gate.checks(results, comparison, scheme))
    if output and cache:
        _write_segments(answers, Path(output, _SEGMENTS))
        for name in REPORTS:
            write_report(results, Path(output, name))
        cache.finish()
    return results


def _baseline_first(systems: dict[str, System], baseline: str | None) -> dict[str, System]:
    if baseline is None:
        return systems
    if baseline not in systems:
        raise InputError(f"--baseline {baseline} is no system; use {', '.join(systems)}")
    return {baseline: systems[baseline]} | systems


def _ask(
    systems: Mapping[str, System], cases: Sequence[Case], cache: RunCache | None
) -> tuple[list[SystemAnswer], dict[str, int]]:
    """Each system's answers in turn, and how many of each came from an earlier run."""
    answers: list[SystemAnswer] = []
    reused: dict[str, int] = {}
    for name, system in systems.items():
        replies = system([case.request for case in cases])
        if len(replies) != len(cases):
            raise InputError(f"{name} gave {len(replies):,} replies to {len(cases):,} requests")
        answers += (SystemAnswer.of(name, *pair) for pair in zip(cases, replies, strict=True))
        if cache and (count := cache.reused - sum(reused.values())):
            reused[name] = count
    return answers, reused


def _write_segments(answers: Sequence[SystemAnswer], path: Path) -> None:
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8") as file:
        for answer in answers:
            request, item = answer.case.request, answer.case.item
            record = {
                "system": answer.system,
                "id": request.id,
                "src_lang": item.src_lang,
                "tgt_lang": item.tgt_lang,
                "src": request.src,
                "ref": answer.row.ref,
                "hyp": answer.text,
                "chrf": answer.chrf,
                "critical": answer.critical,
                "problems": answer.problems,
                "error": answer.error,
            }
            print(json.dumps(record, ensure_ascii=False), file=file)

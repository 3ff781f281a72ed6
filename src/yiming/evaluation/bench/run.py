"""One run: ask each system, judge the answers, apply the gate and write the reports."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from yiming.errors import InputError, YimingError
from yiming.evaluation.bench.cases import Case, plan
from yiming.evaluation.bench.gate import Gate
from yiming.evaluation.bench.judging import Answer, Judged, Judges
from yiming.evaluation.bench.results import Results
from yiming.evaluation.bench.summary import summarise
from yiming.evaluation.culture import TabooLists
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.files import make_folder
from yiming.evaluation.mos import load_mos
from yiming.evaluation.report.page import write_page
from yiming.evaluation.suites.suite import STARTER, Suite, read_suite
from yiming.evaluation.systems import System, SystemOptions, open_systems
from yiming.evaluation.text.terminology import TermBase
from yiming.formats import atomic_path, check_output
from yiming.progress import log

_CACHE = "answers.sqlite"


@dataclass(frozen=True)
class BenchOptions:
    only: Sequence[str] = ()
    """Names or tasks of the sets to run; by default, all."""
    pairs: Sequence[str] = ()
    glossary: Path | None = None
    taboo_lists: Sequence[Path] = ()
    embeddings: bool = True
    mos: Mapping[str, Path] = field(default_factory=dict)
    """MOS models by set, in place of the suite's."""
    comet: str | None = None
    """The COMET model, if COMET is wanted."""
    fresh: bool = False
    """Discard the answers that the output folder has cached."""
    workers: int = 1
    gate: Gate = field(default_factory=Gate)
    systems: SystemOptions = field(default_factory=SystemOptions)


def run_bench(
    systems: Sequence[str | tuple[str, System]],
    suite: Suite | Path = STARTER,
    output: Path | None = None,
    options: BenchOptions | None = None,
) -> Results:
    """Run a suite on systems, each given as `[NAME=]SPEC` or as a name and a function.

    The folder `output` gets `results.json`, `report.html`, `segments.jsonl` and the cache of
    answers from which a stopped run resumes.
    """
    options = options or BenchOptions()
    suite = suite if isinstance(suite, Suite) else read_suite(Path(suite))
    encoding = options.systems.encoding
    glossary = TermBase.read(options.glossary, encoding) if options.glossary else None
    cases = plan(suite, options.only, options.pairs, glossary)
    requests = [case.request for case in cases]
    gate = replace(
        options.gate, thresholds={**suite.manifest.thresholds, **options.gate.thresholds}
    )
    if output:
        make_folder(output)
        check_output(output / "results.json")
        if options.fresh:
            (output / _CACHE).unlink(missing_ok=True)
    opened = open_systems(systems, requests, options.systems, output / _CACHE if output else None)
    gate.validate(cases, opened)
    judges, notes = _judges(suite, cases, options, gated=bool(gate.thresholds or gate.no_worse))

    answers = [
        Answer.of(name, case, reply)
        for name, system in opened.items()
        for case, reply in zip(cases, system(requests), strict=True)
    ]
    log.info("Judging %s answers", f"{len(answers):,}")
    results = summarise(suite.manifest, cases, Judged(answers, judges))
    results.notes[:0] = notes
    results.gate = list(gate.checks(results))
    if output:
        _write(results, answers, output)
    return results


def _judges(
    suite: Suite, cases: Sequence[Case], options: BenchOptions, *, gated: bool
) -> tuple[Judges, list[str]]:
    """Load what can fail to load before any system is asked. Also say what had to be left out."""
    sets = {case.spec.name: case.spec for case in cases}
    domains = [name for name, spec in sets.items() if spec.task == "domain"]
    if unknown := [name for name in options.mos if name not in domains]:
        raise InputError(f"--mos {unknown[0]}: no such domain set; use {', '.join(domains)}")
    mos = {name: suite.folder / sets[name].mos for name in domains if sets[name].mos}
    mos |= options.mos
    embeddings, notes = options.embeddings, []
    if embeddings and any(s.task in ("general", "hallucination", "domain") for s in sets.values()):
        for name in domains:
            load_mos(mos.get(name))
        try:
            load_encoder()
        except YimingError as error:
            if gated or mos:  # A release must not pass on fewer checks than were asked for.
                raise type(error)(f"{error}; or run with --no-embeddings") from error
            embeddings = False
            notes.append(f"Embeddings were off, as their model could not be loaded: {error}.")
    if domains and not embeddings:
        notes.append("MOS needs embeddings, so the domain level leaves it out.")
    has_glossary = options.glossary or any(spec.glossary for spec in sets.values())
    if has_glossary and not any(case.terms.keys() - case.item.terms.keys() for case in cases):
        notes.append("The glossary adds no term to any item; check that it has both languages.")
    lists = [*(suite.folder / name for name in suite.manifest.taboo_lists), *options.taboo_lists]
    return Judges(TabooLists(lists), embeddings, mos, options.comet, options.workers), notes


def _write(results: Results, answers: Sequence[Answer], output: Path) -> None:
    with atomic_path(output / "segments.jsonl") as path, path.open("w", encoding="utf-8") as file:
        for answer in answers:
            request = answer.case.request
            record = {
                "system": answer.system,
                **{key: getattr(request, key) for key in ("id", "src_lang", "tgt_lang", "src")},
                "ref": answer.row.ref,
                "hyp": answer.text,
                "chrf": answer.chrf,
                "problems": answer.problems,
                "error": answer.error,
            }
            print(json.dumps(record, ensure_ascii=False), file=file)
    with atomic_path(output / "results.json") as path:
        path.write_text(results.model_dump_json(indent=1), encoding="utf-8")
    write_page(results, output / "report.html")

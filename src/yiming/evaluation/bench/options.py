"""The options of a run, and the scorers that they call for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yiming.errors import InputError, YimingError
from yiming.evaluation.bench.cases import Case
from yiming.evaluation.bench.gate import Gate
from yiming.evaluation.bench.ratings import ratings_metric
from yiming.evaluation.bench.scored_answers import Scorers
from yiming.evaluation.bench.segment_metrics import (
    OwnMetric,
    SegmentMetric,
    judge_metric,
    neural_metric,
    own_metric,
)
from yiming.evaluation.culture import TabooLists
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.mos import load_mos
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.suites.suite import Suite
from yiming.evaluation.systems import SystemOptions, split_url
from yiming.languages import LANGUAGES, language_of


@dataclass(frozen=True)
class BenchOptions:
    """How `run_bench` runs a suite.

    >>> gate = Gate(no_worse=["composite"])
    >>> options = BenchOptions(only=["ecommerce"], baseline="current", gate=gate)
    """

    only: Sequence[str] = ()
    """Names or tasks of the sets to run; by default, all."""
    pairs: Sequence[str] = ()
    glossary: str | Path | None = None
    taboo_lists: Sequence[str | Path] = ()
    embeddings: bool = True
    mos: Mapping[str, str | Path] = field(default_factory=dict)
    """MOS models by set, in place of the suite's."""
    comet: str | None = None
    """The COMET model, if COMET is wanted."""
    fresh: bool = False
    """Discard the answers of an unfinished run too."""
    workers: int = 1
    gate: Gate = field(default_factory=Gate)
    systems: SystemOptions = field(default_factory=SystemOptions)
    baseline: str | None = None
    """The system that the others are compared with; by default, the first."""
    reuse: bool = False
    """Reuse the answers of a finished run in the same folder."""
    metrics: Mapping[str, OwnMetric | str] = field(default_factory=dict)
    """The user's own metrics by name, each a function or a shell command."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """Weights of measures and levels, in place of the suite's and the defaults."""
    ratings: str | Path | None = None
    """A table of people's ratings, with `src`, `hyp` and `score`."""
    scale: str = "1:5"
    """The worst and the best of those ratings."""
    judge: str | None = None
    """A language model that reviews each answer: `openai:MODEL[@URL]` or `hf:MODEL`."""


def load_scorers(
    suite: Suite, cases: Sequence[Case], options: BenchOptions, *, gated: bool
) -> tuple[Scorers, list[str]]:
    """Load what can fail to load before any system is asked. Also say what had to be left out."""
    sets = {case.spec.name: case.spec for case in cases}
    domains = [name for name, spec in sets.items() if spec.task == "domain"]
    if unknown := [name for name in options.mos if name not in domains]:
        raise InputError(f"--mos {unknown[0]}: no such domain set; use {', '.join(domains)}")
    mos = {name: suite.folder / sets[name].mos for name in domains if sets[name].mos}
    mos |= {name: Path(folder) for name, folder in options.mos.items()}
    has_prose = any(spec.task != "names" for spec in sets.values())
    embeddings, notes = options.embeddings and has_prose, []
    if embeddings:
        for name in domains:
            load_mos(mos.get(name))
        try:
            load_encoder()
        except YimingError as error:
            if gated or mos:  # A release must not pass on fewer checks than were asked for.
                raise type(error)(f"{error}; or run with --no-embeddings") from error
            embeddings = False
            notes.append(f"Embeddings were off, as their model could not be loaded: {error}.")
    if has_prose and not embeddings:
        notes.append("The learned score and MOS need embeddings, so the composite has neither.")

    has_glossary = options.glossary or any(spec.glossary for spec in sets.values())
    if has_glossary and not any(case.terms.keys() - case.item.terms.keys() for case in cases):
        notes.append("The glossary adds no term to any item; check that it has both languages.")
    codes = {code for case in cases for code in (case.item.src_code, case.item.tgt_code)}
    if embeddings and (others := sorted(codes - LANGUAGES.keys())):
        names = ", ".join(language_of(code).name for code in others)
        notes.append(f"Not calibrated: the learned score and MOS in {names}.")
    lists = [*(suite.folder / name for name in suite.manifest.taboo_lists), *options.taboo_lists]
    metrics = _segment_metrics(options, embeddings)
    return Scorers(TabooLists(lists), embeddings, mos, metrics, options.workers), notes


def _segment_metrics(options: BenchOptions, embeddings: bool) -> dict[str, SegmentMetric]:
    timeout = options.systems.timeout
    metrics = {name: own_metric(name, own, timeout) for name, own in options.metrics.items()}
    if embeddings:
        metrics["learned"] = neural_metric("learned")
    if options.comet:
        metrics["comet"] = neural_metric("comet", options.comet)
    if options.judge:
        metrics["judge"] = judge_metric(*split_url(options.judge, options.systems.base_url))
    if options.ratings:
        scale = Scale.parse(options.scale)
        metrics["human"] = ratings_metric(Path(options.ratings), scale, options.systems.encoding)
    return metrics

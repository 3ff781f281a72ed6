"""The report as one page that loads nothing and runs no script."""

from itertools import groupby
from pathlib import Path

import jinja2
import regex
from rapidfuzz.distance import LCSseq

from yiming.evaluation.bench.results import BenchResults
from yiming.evaluation.metrics.significance import ALPHA, TRIALS
from yiming.evaluation.report.headline import headline
from yiming.evaluation.report.terminal import heading, leading_scores
from yiming.languages import language_of

# Whole words keep Arabic letters joined; in unspaced scripts, whole clusters keep their marks.
_TOKEN = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+\s*|\X\s*", regex.V1)
_GROUP_SCORES = (
    *("composite", "learned", "chrf", "bleu", "ter", "comet", "judge", "human", "mos"),
    *("critical", "hallucination", "terminology", "taboo", "honorifics", "names_exact", "failed"),
)
_NOISE_SCORES = ("noisy_bleu", "clean_bleu", "bleu_drop")
_FLATTER_SILENCE = ("bleu_drop", "untranslated")
"""Scores on which a system does well by translating badly or not at all."""
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")

Pieces = list[tuple[str, bool]]
"""A text in runs, each with whether it differs from the other text."""


def page_html(results: BenchResults) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    blocked = (check.system for check in results.gate if not check.passed)
    return environment.get_template("page.html").render(
        results=results,
        headline=headline(results),
        leading=leading_scores(results),
        silent=[name for name in results.systems if _is_silent(results, name)],
        first_shown=next(blocked, results.ranking[0]),
        tabs={
            kind: _tabs(results, kind)
            for kind, groups in results.group_sizes.items()
            if len(groups) > 1 or kind == "noise"
        },
        against_baseline=_against_baseline,
        group_scores=_group_scores,
        best_of=_best_of,
        differences=differences,
        direction=_direction,
        heading=heading,
        alpha=ALPHA,
        trials=TRIALS,
    )


def differences(text: str, other: str) -> Pieces:
    """`text` with what `other` lacks marked; nothing is marked against an empty text."""
    tokens = _TOKEN.findall(text)
    keys = [[token.strip() for token in _TOKEN.findall(side)] for side in (text, other)]
    blocks = LCSseq.editops(*keys).as_matching_blocks()
    shared = {block.a + offset for block in blocks for offset in range(block.size)}
    runs = groupby(enumerate(tokens), key=lambda pair: bool(other) and pair[0] not in shared)
    return [("".join(token for _, token in run), differs) for differs, run in runs]


def _direction(text: str, language: str) -> str:
    """Arabic runs right to left even if it opens with a brand name, which misleads `auto`."""
    written_so = language_of(language).script in ("Arab", "Aran", "Hebr", "Thaa", "Syrc", "Nkoo")
    return "rtl" if written_so and _RIGHT_TO_LEFT.search(text) else "auto"


def _is_silent(results: BenchResults, system: str) -> bool:
    failed = results.systems[system].scores.get("failed")
    return failed is not None and failed.score == 100


def _against_baseline(results: BenchResults, system: str, name: str) -> str:
    """`better` or `worse` where a score differs significantly from the baseline's."""
    own, theirs = (results.systems[each].scores.get(name) for each in (system, results.baseline))
    if not (own and theirs) or own.p_value is None or own.p_value >= ALPHA:
        return ""
    if (own.score > theirs.score) != results.columns[name].higher_is_better:
        return "" if name in _FLATTER_SILENCE and _is_silent(results, results.baseline) else "worse"
    return "" if name in _FLATTER_SILENCE and results.systems[system].failures else "better"


def _group_scores(results: BenchResults, kind: str, group: str, name: str) -> dict[str, float]:
    groups = {system: own.breakdowns[kind][group] for system, own in results.systems.items()}
    return {system: scores[name] for system, scores in groups.items() if name in scores}


def _best_of(results: BenchResults, scores: dict[str, float], name: str) -> list[str]:
    """The systems with the best of the scores, unless all are equal."""
    if len(set(scores.values())) < 2 or name in _FLATTER_SILENCE:
        return []
    best = (max if results.columns[name].higher_is_better else min)(scores.values())
    return [system for system, score in scores.items() if score == best]


def _tabs(results: BenchResults, kind: str) -> list[str]:
    """The scores by which a breakdown can be viewed: those that some group has."""
    groups = [g for own in results.systems.values() for g in own.breakdowns.get(kind, {}).values()]
    names = _NOISE_SCORES if kind == "noise" else _GROUP_SCORES
    return [name for name in names if any(name in group for group in groups)]

"""The report as one page that loads nothing and runs no script."""

from itertools import groupby
from pathlib import Path

import jinja2
import regex
from rapidfuzz.distance import LCSseq

from yiming.evaluation.bench.results import Results
from yiming.evaluation.metrics.significance import ALPHA, TRIALS
from yiming.evaluation.report.terminal import heading
from yiming.formats import atomic_path

# Whole words keep Arabic letters joined; in unspaced scripts, whole clusters keep their marks.
_TOKEN = regex.compile(r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+\s*|\X\s*", regex.V1)
_TABS = {
    "pair": ("chrf", "bleu", "ter", "comet", "mos", "hallucination", "terminology", "composite"),
    "scenario": ("chrf", "bleu", "comet", "mos", "hallucination", "terminology"),
    "set": ("chrf", "bleu", "comet", "mos", "hallucination", "terminology", "failed"),
    "noise": ("bleu_drop", "noisy_bleu", "clean_bleu"),
}
_CULTURE_TABS = ("taboo", "honorifics", "names_exact")

Pieces = list[tuple[str, bool]]
"""A text in runs, each with whether it differs from the other text."""


def write_page(results: Results, path: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        results=results,
        tabs={kind: _tabs(results, kind) for kind in _TABS if kind in results.group_sizes},
        differences=differences,
        direction=_direction,
        heading=heading,
        alpha=ALPHA,
        trials=TRIALS,
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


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
    return "rtl" if language == "ar" and regex.search(r"\p{Arabic}", text) else "auto"


def _tabs(results: Results, kind: str) -> list[str]:
    """The scores by which a breakdown can be viewed: those that some group has."""
    groups = next(iter(results.systems.values())).breakdowns.get(kind, {}).values()
    return [name for name in (*_TABS[kind], *_CULTURE_TABS) if any(name in g for g in groups)]

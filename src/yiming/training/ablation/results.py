"""An ablation's scores, as tables and as a chart."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yiming.evaluation.metrics.counts import Array, mean, mean_counts
from yiming.evaluation.metrics.names import NAME_METRICS
from yiming.evaluation.metrics.significance import confidence_intervals
from yiming.formats import atomic_path
from yiming.training.pairs import Pair

_COLUMNS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougel": "ROUGE-L",
    "bleu2": "BLEU-2",
    "exact": "Exact",
}


class VariantScore(NamedTuple):
    """A mean over names, with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float


class Results(NamedTuple):
    title: str
    names: int
    rows: list[tuple[str, dict[str, VariantScore]]]
    """Each system's scores by column. Lift is its BLEU-2 less the first row's, name by name."""


def measure(title: str, answers: Sequence[tuple[str, list[str]]], pairs: Sequence[Pair]) -> Results:
    references = [pair.references for pair in pairs]
    values = {
        column: np.array([list(map(NAME_METRICS[key], texts, references)) for _, texts in answers])
        for key, column in _COLUMNS.items()
    }
    values["Lift"] = values["BLEU-2"] - values["BLEU-2"][0]
    scores = {column: _scores(table) for column, table in values.items()}
    rows = [
        (label, {column: scores[column][row] for column in scores})
        for row, (label, _) in enumerate(answers)
    ]
    return Results(title, len(pairs), rows)


def to_markdown(tables: Sequence[Results]) -> str:
    lines = []
    for title, names, rows in tables:
        columns = ["System", *rows[0][1]]
        cells = [
            [label, *(f"{s.mean:.1f} ± {(s.high - s.low) / 2:.1f}" for s in scores.values())]
            for label, scores in rows
        ]
        lines += [f"### {title} ({names:,} names)", ""]
        lines += [f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *cells)]
        lines.append("")
    return "\n".join(lines)


def draw_chart(tables: Sequence[Results], path: Path) -> None:
    """BLEU-2 with its interval, one panel for each table."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    heights = [len(table.rows) + 2 for table in tables]
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(8, 0.3 * sum(heights) + 0.5), layout="constrained")
        panels = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
        for panel, (title, _, rows) in zip(panels, tables, strict=True):
            means, lows, highs = np.array([scores["BLEU-2"] for _, scores in rows]).T
            errors = np.maximum([means - lows, highs - means], 0)
            panel.errorbar(means, range(len(rows)), xerr=errors, fmt="o", capsize=3)
            panel.set_yticks(range(len(rows)), [label for label, _ in rows])
            panel.set(title=title, xlabel="BLEU-2", ylim=(len(rows) - 0.5, -0.5))
            panel.grid(axis="x", alpha=0.3)
        with atomic_path(path) as temporary:
            figure.savefig(temporary, format="png", dpi=110)


def _scores(values: Array) -> list[VariantScore]:
    intervals = confidence_intervals(np.array([mean_counts(row) for row in values]), mean)
    return [
        VariantScore(*row) for row in np.column_stack([values.mean(axis=1), intervals]).tolist()
    ]

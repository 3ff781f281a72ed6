"""Plain tables, which read the same in a terminal, a log and a pipe."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from yiming.evaluation.metrics.significance import ALPHA
from yiming.evaluation.report.headline import headline

if TYPE_CHECKING:
    from yiming.evaluation.bench.results import BenchResults, Estimate, ScoreColumn
    from yiming.evaluation.metrics.registry import ScoreScale
    from yiming.evaluation.scoring import Score, Scores

_ERRORS = 3
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


def scores_text(scores: Scores) -> str:
    """A row for each system, then the signatures and notes."""
    first = next(iter(scores.systems.values()))
    rows = [["System", *(heading(score.scale) for score in first.values())]]
    rows += [
        [name, *(_cell(score, score.untranslated) for score in row.values())]
        for name, row in scores.systems.items()
    ]
    legend = _legend(list(scores.systems))
    signatures = [[score.scale.label, score.signature] for score in first.values()]
    notes = [f"Note: {note}" for note in scores.notes]
    return "\n".join([table(rows), "", *map(printable, [legend, *notes]), table(signatures)])


def results_text(results: BenchResults) -> str:
    """The headline, the leaderboard, every measure, failures, notes and the gate."""
    ranked = [(name, results.systems[name]) for name in results.ranking]
    measures = [["", "Cases", *(f"#{rank}" for rank in range(1, len(ranked) + 1))]]
    measures += [
        [heading(column), str(column.cases), *(_plain(own.scores.get(name)) for _, own in ranked)]
        for name, column in results.columns.items()
        if not (column.parts or column.copy_of)
    ]
    lines = [_legend(list(results.systems))]
    for name, own in ranked:
        errors = sorted(own.failures.items(), key=lambda item: -len(item[1]))
        lines += [f"Failed: {name}, {len(ids):,}: {error}" for error, ids in errors[:_ERRORS]]
        if rest := sum(len(ids) for _, ids in errors[_ERRORS:]):
            lines.append(f"Failed: {name}, {rest:,} more with other errors, listed in the report")
    lines += [f"Note: {note}" for note in results.notes]
    lines += [
        f"{'Pass' if check.passed else 'FAIL'}: {check.system}, {check.rule}: {check.found}"
        for check in sorted(results.gate, key=lambda check: not check.passed)
    ]
    title = f"{results.suite}: {results.description}".removesuffix(": ")
    parts = [
        "\n".join(map(printable, [title, *headline(results)])),
        table(leaderboard(results)),
        table(measures, numeric=True),
        "\n".join(map(printable, lines)),
    ]
    return "\n\n".join(parts)


def leading_scores(results: BenchResults) -> list[str]:
    """The scores that a leaderboard has beside the composite."""
    levels = results.columns["composite"].parts
    others = [name for name in ("human", "critical") if name in results.columns]
    return [*levels, *others]


def leaderboard(results: BenchResults) -> list[list[str]]:
    """A row of headings, then a row for each system from the best."""
    names = leading_scores(results)
    rows = [["", "System", "Composite", *(results.columns[name].label for name in names)]]
    for rank, system in enumerate(results.ranking, 1):
        scores = results.systems[system].scores
        mark = " (baseline)" * (system == results.baseline and len(results.systems) > 1)
        others = (_plain(scores.get(name)) for name in names)
        rows.append([f"#{rank}", system + mark, _cell(scores["composite"]), *others])
    return rows


def heading(scale: ScoreScale | ScoreColumn) -> str:
    return f"{scale.label} {'↑' if scale.higher_is_better else '↓'}"


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor."""
    return _CONTROL.sub(" ", text)


def table(rows: Sequence[Sequence[str]], *, numeric: bool = False) -> str:
    """Columns as wide as their widest cell; with `numeric`, all but the first align right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return gap + cell if numeric and column else cell + gap

    return "\n".join("  ".join(map(padded, row, range(len(row)))).rstrip() for row in rows)


def _legend(systems: Sequence[str]) -> str:
    test = f" p is against {systems[0]}; * marks p < {ALPHA}." if len(systems) > 1 else ""
    return f"± is half the 95% confidence interval.{test}"


def _plain(estimate: Estimate | None) -> str:
    return f"{estimate.score:z.2f}" if estimate else "–"


def _cell(score: Score | Estimate, untranslated: int | None = None) -> str:
    low, high = score.interval
    cell = f"{score.score:.2f} ±{(high - low) / 2:.2f}"
    if score.p_value is not None:
        cell += f" p={score.p_value:.3f}{'*' * (score.p_value < ALPHA)}"
    return f"{cell} ({untranslated:,} untranslated)" if untranslated else cell

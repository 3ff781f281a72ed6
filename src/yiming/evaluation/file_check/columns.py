"""Verdicts and reviews as the columns that `check` adds to a table."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from yiming.evaluation.critical import CriticalFinding
from yiming.evaluation.hallucination.findings import Finding
from yiming.evaluation.hallucination.results import CheckResult
from yiming.evaluation.judge import MqmReview

INTERNAL_COLUMNS = ("hallucination_findings", "unchecked")
"""What the summary and the page need, and the output does not have."""
TEXTS = pl.List(pl.String)
_SPANS = {"src_span": pl.List(pl.Int64), "hyp_span": pl.List(pl.Int64)}
_FINDINGS = pl.List(pl.Struct({"kind": pl.String, "reason": pl.String} | _SPANS))
_ERRORS = pl.List(pl.Struct(dict.fromkeys(("severity", "category", "reason"), pl.String) | _SPANS))


def verdict_columns(result: CheckResult) -> pl.DataFrame:
    verdicts = result.verdicts
    columns = {
        "hallucination": _lists([v.kinds for v in verdicts], TEXTS),
        "risk": pl.Series([round(v.risk, 5) for v in verdicts], dtype=pl.Float64),
        "reasons": _lists([[found.reason for found in v.findings] for v in verdicts], TEXTS),
        "critical": _lists([v.critical_kinds for v in verdicts], TEXTS),
        "critical_risk": pl.Series([round(v.critical_risk, 5) for v in verdicts], dtype=pl.Float64),
        "critical_findings": _lists([list(map(_record, v.critical)) for v in verdicts], _FINDINGS),
        "hallucination_findings": _lists(
            [list(map(_record, v.findings)) for v in verdicts], _FINDINGS
        ),
    }
    return pl.DataFrame(columns).with_columns(unchecked=pl.lit(list(result.unchecked), TEXTS))


def judge_columns(reviews: Sequence[MqmReview | None]) -> pl.DataFrame:
    """A row that the judge was not given has None, and its cells stay empty."""
    errors = [[vars(error) for error in review.errors] if review else [] for review in reviews]
    return pl.DataFrame(
        {
            "judge": pl.Series([r and r.outcome for r in reviews], dtype=pl.String),
            "mqm": pl.Series([r and r.penalty for r in reviews], dtype=pl.Int64),
            "judge_errors": _lists(errors, _ERRORS),
            "judge_problem": pl.Series(
                [(r and r.problem) or None for r in reviews], dtype=pl.String
            ),
        }
    )


def _record(finding: Finding | CriticalFinding) -> dict[str, Any]:
    spans = {name: getattr(finding, name) for name in _SPANS}
    return {"kind": finding.kind.value, "reason": finding.reason} | spans


def _lists(cells: Sequence[list[Any]], dtype: pl.List) -> pl.Series:
    """A column of lists. Most are empty, and Polars is slow to build each one from Python."""
    filled = [index for index, cell in enumerate(cells) if cell]
    sources = pl.zeros(len(cells), pl.UInt32, eager=True).scatter(filled, range(1, len(filled) + 1))
    return pl.Series([[], *(cells[index] for index in filled)], dtype=dtype)[sources]

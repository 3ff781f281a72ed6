"""The rows with findings as one page that loads nothing and runs no script."""

import heapq
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import jinja2

from yiming.evaluation.rows import Row
from yiming.formats import write_text

MOST_ROWS = 2_000
Mark = dict[str, Any]
"""A finding as the output has it: `kind`, `reason`, and `src_span` and `hyp_span`, or None."""


@dataclass(frozen=True)
class FlaggedRow:
    row: Row
    place: str
    marks: list[Mark]
    risk: float
    penalty: int
    """The judge's MQM penalty."""

    def pieces(self, side: str) -> list[tuple[str, list[str]]]:
        """The text of `src` or `hyp` in runs, each with the reasons of the findings over it."""
        text = getattr(self.row, side)
        spans = [(span, mark["reason"]) for mark in self.marks if (span := mark[f"{side}_span"])]
        edges = sorted({0, len(text), *(edge for span, _ in spans for edge in span)})
        return [
            (text[start:end], [reason for span, reason in spans if span[0] <= start < span[1]])
            for start, end in pairwise(edges)
        ]


class FindingsPage:
    """Keeps the worst of the rows that it is given, however many there are."""

    def __init__(self) -> None:
        self._worst: list[tuple[bool, int, float, int, FlaggedRow]] = []
        self._order = count(0, -1)

    def add(self, flagged: FlaggedRow, *, fails: bool) -> None:
        """Rows are ranked by whether they fail the run, then by MQM penalty, then by risk."""
        keep = heapq.heappush if len(self._worst) < MOST_ROWS else heapq.heappushpop
        keep(self._worst, (fails, flagged.penalty, flagged.risk, next(self._order), flagged))

    def failing_lines(self, limit: int) -> list[str]:
        """The place and the findings of the worst rows that fail the run, a line for each."""
        worst = [row for fails, *_, row in heapq.nlargest(limit, self._worst) if fails]
        return [
            f"{row.place}: " + "; ".join(map("{kind}: {reason}".format_map, row.marks))
            for row in worst
        ]

    def write(self, path: Path, title: str, summary: str) -> None:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        rows = [(fails, flagged) for fails, *_, flagged in sorted(self._worst, reverse=True)]
        template = environment.get_template("page.html")
        write_text(
            path, template.render(title=title, summary=summary, rows=rows, total=-next(self._order))
        )

"""Which findings fail a run of `check`, and those that a team has accepted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from yiming.errors import InputError
from yiming.evaluation.critical import CriticalKind
from yiming.evaluation.critical.meaning import ALIGNED_KINDS
from yiming.evaluation.encoders.encoder import usual_layers
from yiming.evaluation.file_check.columns import INTERNAL_COLUMNS, TEXTS
from yiming.evaluation.file_check.page import FindingsPage, FlaggedRow, Mark
from yiming.evaluation.hallucination.findings import HallucinationKind
from yiming.evaluation.hallucination.results import Tally
from yiming.evaluation.judge.mqm import CLEAN, NOT_JUDGED
from yiming.evaluation.row_files import ROW_FIELDS, rows_in
from yiming.evaluation.rows import Row
from yiming.evaluation.text.segments import clean_segment
from yiming.formats import Table, read_table, write_table

JUDGE = "judge"
"""The kind of a row in which the judge found a major or critical error, or that it failed on."""
_GROUPS = {
    "critical": set(map(str, CriticalKind)),
    "hallucination": set(map(str, HallucinationKind)),
}
_KINDS = _GROUPS["critical"] | _GROUPS["hallucination"] | {JUDGE}
_FAILURES_SHOWN = 20
_COLUMNS = ("kind", "src", "hyp")


def failing_kinds(
    names: str | Iterable[str], *, encoder: str | None, has_terms: bool, has_judge: bool
) -> frozenset[str]:
    """The kinds that names such as "critical,repetition" stand for.

    A kind that is named but would not be looked for is refused, since it could never fail.
    `encoder` is None without embeddings.
    """
    has_alignment = encoder is not None and usual_layers(encoder) is not None
    needs = {str(kind): "embeddings from LaBSE" for kind in ALIGNED_KINDS if not has_alignment}
    needs |= {} if encoder else {str(HallucinationKind.MISTRANSLATED): "embeddings"}
    needs |= {} if has_terms else {str(CriticalKind.TERM): "--glossary or --do-not-translate"}
    needs |= {} if has_judge else {JUDGE: "--judge"}
    groups = _GROUPS | {"any": _KINDS}
    kinds: set[str] = set()
    listed = names if isinstance(names, str) else ",".join(names)
    for name in filter(None, map(str.strip, listed.lower().split(","))):
        if name in needs:
            raise InputError(f"--fail-on {name} needs {needs[name]}")
        if name not in _KINDS and name not in groups:
            choices = ", ".join([*groups, *sorted(_KINDS)])
            raise InputError(f"--fail-on: {name!r} is no kind of finding; choose from {choices}")
        kinds |= groups.get(name, {name})
    return frozenset(kinds)


class AcceptedFindings:
    """A table with `kind`, `src` and `hyp`. An entry lapses as soon as either text changes."""

    def __init__(self, path: Path | None, *, may_be_new: bool = False) -> None:
        self.path = path
        self._entries: dict[tuple[str, str, str], dict[str, str]] = {}
        if path and (path.exists() or not may_be_new):
            self._read(read_table(path, expect=_COLUMNS))

    def holds(self, kind: str, row: Row) -> bool:
        return (kind, row.src.strip(), row.hyp.strip()) in self._entries

    def add(self, kind: str, row: Row, reason: str) -> None:
        entry = {"kind": kind, "src": row.src, "hyp": row.hyp, "reason": reason}
        self._entries.setdefault((kind, row.src.strip(), row.hyp.strip()), entry)

    def save(self) -> None:
        """Write every entry, with any columns of the team's own."""
        if self.path and self._entries:
            write_table(Table.from_records(list(self._entries.values())), self.path)

    def _read(self, table: Table) -> None:
        if not len(table):
            return
        names = {str(table.column([name], required=True)): name for name in _COLUMNS}
        columns = {names.get(name, name): table.texts(name) for name in table.frame.columns}
        for index in range(len(table)):
            entry = {name: texts[index] for name, texts in columns.items()}
            kind, src, hyp = (clean_segment(entry[name]).strip() for name in _COLUMNS)
            if kind not in _KINDS:
                raise InputError(
                    f"{table.where(index)}: {kind!r} is no kind of finding; correct it"
                )
            self._entries[kind, src, hyp] = entry


@dataclass(frozen=True)
class FileCheck(Tally):
    """The counts of a checked file, and whether it passes."""

    failures: Counter[str]
    """How many rows fail the run, by kind."""
    accepted: int
    """How many findings were accepted."""
    judge_outcomes: Counter[str]
    worst_failures: tuple[str, ...]
    """The place and the findings of the worst failing rows."""

    @property
    def passed(self) -> bool:
        return not self.failures

    def summary(self) -> str:
        lines = [super().summary()]
        for title, counts in (("judge", self.judge_outcomes), ("failed", self.failures)):
            if counts:
                lines.append(
                    f"{title}: {', '.join(f'{k} {n:,}' for k, n in sorted(counts.items()))}"
                )
        return "\n".join(lines + [f"accepted: {self.accepted:,}"] * bool(self.accepted))


class FindingsGate:
    """Counts the findings of each part of a file, and sets apart those that are accepted."""

    def __init__(self, kinds: frozenset[str], accepted: AcceptedFindings, accept_all: bool) -> None:
        self._kinds, self._accepted, self._accept_all = kinds, accepted, accept_all
        self._rows: dict[str, Counter[tuple[str, ...]]] = {group: Counter() for group in _GROUPS}
        self._failures: Counter[str] = Counter()
        self._outcomes: Counter[str] = Counter()
        self._unchecked: dict[str, None] = {}
        self._accepted_count = 0
        self._page = FindingsPage()

    def apply(self, table: Table, results: pl.DataFrame) -> Table:
        """The part with the columns of its results."""
        for group, counter in self._rows.items():
            counter.update(
                {tuple(kinds): rows for kinds, rows in results[group].value_counts().rows()}
            )
        for texts in results["unchecked"].unique(maintain_order=True).to_list():
            self._unchecked |= dict.fromkeys(texts)
        is_flagged = pl.any_horizontal(pl.col(*_GROUPS).list.len() > 0)
        if JUDGE in results.columns:
            self._outcomes.update(results[JUDGE].drop_nulls())
            is_flagged |= pl.col(JUDGE) != CLEAN
        flagged = results.with_row_index().filter(is_flagged)
        accepted = {
            cells["index"]: self._weigh(row, cells, _place(table, cells["index"]))
            for row, cells in zip(rows_in(flagged), flagged.iter_rows(named=True), strict=True)
        }
        columns = results.drop(*ROW_FIELDS, *INTERNAL_COLUMNS).to_dict()
        if self._accepted.path:
            kinds = [accepted.get(index, []) for index in range(len(table))]
            columns["accepted"] = pl.Series(kinds, dtype=TEXTS)
        return table.with_results(columns)

    def finish(self, title: str, html: Path | None) -> FileCheck:
        result = FileCheck(
            self._rows["hallucination"],
            self._rows["critical"],
            tuple(self._unchecked),
            self._failures,
            self._accepted_count,
            self._outcomes,
            tuple(self._page.failing_lines(_FAILURES_SHOWN)),
        )
        if self._accept_all:
            self._accepted.save()
        if html:
            self._page.write(html, title, result.summary())
        return result

    def _weigh(self, row: Row, cells: dict[str, Any], place: str) -> list[str]:
        """Count one row's findings, and return the kinds of those that are accepted."""
        marks = cells["critical_findings"] + cells["hallucination_findings"] + _judge_marks(cells)
        if self._accept_all:
            for mark in marks:
                if mark.get("severity") != NOT_JUDGED:
                    self._accepted.add(mark["kind"], row, mark["reason"])
        accepted = [mark["kind"] for mark in marks if self._accepted.holds(mark["kind"], row)]
        self._accepted_count += len(accepted)
        if standing := [mark for mark in marks if mark["kind"] not in accepted]:
            grave = {mark["kind"] for mark in standing if mark.get("severity") != "minor"}
            self._failures.update(grave & self._kinds)
            risk = max(cells["risk"], cells["critical_risk"])
            flagged = FlaggedRow(row, place, standing, risk, cells.get("mqm") or 0)
            self._page.add(flagged, fails=bool(grave & self._kinds))
        return list(dict.fromkeys(accepted))


def _judge_marks(cells: dict[str, Any]) -> list[Mark]:
    errors = cells.get("judge_errors", [])
    if problem := cells.get("judge_problem"):
        errors = [{"severity": NOT_JUDGED, "reason": problem, "src_span": None, "hyp_span": None}]
    return [e | {"kind": JUDGE, "reason": f"{e['reason']} ({e['severity']})"} for e in errors]


def _place(table: Table, index: int) -> str:
    """The file and line of a row, and its key in a localisation file."""
    key = table.frame["key"][index] if "key" in table.frame.columns else None
    return f"{table.where(index)} ({key})" if key else table.where(index)

"""What `check` returns: a verdict for each row, and counts over all rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

from yiming.evaluation.critical import CriticalFinding
from yiming.evaluation.hallucination.findings import Finding


@dataclass(frozen=True)
class Verdict:
    """What was found in one row."""

    findings: tuple[Finding, ...]
    """Its hallucinations."""
    risk: float
    """How likely it is to be a hallucination, from 0 to 1."""
    critical: tuple[CriticalFinding, ...] = ()
    critical_risk: float = 0.0
    """How likely it is to have a critical error, found or not, from 0 to 1."""
    similarity: float | None = None
    """About 0.9 for a translation, and below 0.4 for unrelated texts. None without embeddings."""

    @property
    def kinds(self) -> list[str]:
        return [finding.kind.value for finding in self.findings]

    @property
    def critical_kinds(self) -> list[str]:
        return list(dict.fromkeys(finding.kind.value for finding in self.critical))


@dataclass(frozen=True)
class Tally:
    """How many rows have each set of kinds. `unchecked` names what could not have been found."""

    rows_by_kinds: Counter[tuple[str, ...]]
    rows_by_critical_kinds: Counter[tuple[str, ...]]
    unchecked: tuple[str, ...]

    @property
    def flagged(self) -> int:
        """How many rows have a hallucination."""
        return self.rows_by_kinds.total() - self.rows_by_kinds[()]

    @property
    def rate(self) -> float:
        """The share of rows with a hallucination: TransBench's equation 1."""
        return self.flagged / (self.rows_by_kinds.total() or 1)

    @property
    def counts(self) -> dict[str, int]:
        """How many rows have each kind of hallucination, most frequent first."""
        return _counts(self.rows_by_kinds)

    @property
    def critical_counts(self) -> dict[str, int]:
        """How many rows have each kind of critical error, most frequent first."""
        return _counts(self.rows_by_critical_kinds)

    def summary(self) -> str:
        """Both rates, the count of each kind and what went unchecked, a line each."""
        lines = []
        for title, rows in (
            ("hallucination rate", self.rows_by_kinds),
            ("critical error rate", self.rows_by_critical_kinds),
        ):
            flagged, total = rows.total() - rows[()], rows.total()
            lines.append(f"{title} {flagged / (total or 1):.1%}: {flagged:,} of {total:,} rows")
            lines += [f"  {kind}: {count:,}" for kind, count in _counts(rows).items()]
        return "\n".join(lines + [f"not checked: {what}" for what in self.unchecked])


@dataclass(frozen=True)
class CheckResult(Tally):
    verdicts: list[Verdict]
    """One for each row."""


def _counts(rows: Counter[tuple[str, ...]]) -> dict[str, int]:
    counts = Counter(chain.from_iterable(rows.elements()))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

"""Run every check on rows of translations."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from yiming.errors import InputError
from yiming.evaluation.critical import CriticalFinding, exact_findings
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, load_encoder
from yiming.evaluation.hallucination.calibration import weighted_sums
from yiming.evaluation.hallucination.findings import Finding, Kind
from yiming.evaluation.hallucination.length import length_deviation
from yiming.evaluation.hallucination.meaning import Meaning, MeaningReader, find_wrong_meaning
from yiming.evaluation.hallucination.repetition import excess_repetition
from yiming.evaluation.hallucination.surface import surface_findings
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import size_of
from yiming.progress import track

# The risk that a finding brings by itself, whatever the encoder saw.
_RISK_OF = {
    Kind.REPETITION: 0.8,
    Kind.UNTRANSLATED: 0.9,
    Kind.WRONG_LANGUAGE: 0.9,
    Kind.MISTRANSLATED: 0.3,
    Kind.PARTLY_UNTRANSLATED: 0.3,
    Kind.OVER_TRANSLATION: 0.3,
    Kind.UNDER_TRANSLATION: 0.1,
}
_PASSAGES = "missing, added or replaced passages, unless they change the length greatly"


@dataclass(frozen=True)
class Verdict:
    """What was found in one row."""

    findings: tuple[Finding, ...]
    """Its hallucinations."""
    risk: float
    """How likely it is to be a hallucination, from 0 to 1."""
    critical: tuple[CriticalFinding, ...] = ()
    similarity: float | None = None
    """How close the two texts are in meaning: about 0.9 for a translation, and below 0.4 for
    unrelated texts. None without embeddings."""

    @property
    def critical_kinds(self) -> list[str]:
        return list(dict.fromkeys(finding.kind.value for finding in self.critical))

    @property
    def kinds(self) -> list[str]:
        return [finding.kind.value for finding in self.findings]


@dataclass(frozen=True)
class Tally:
    """How many rows have each set of kinds. `unchecked` names what could not have been found."""

    rows_by_kinds: Counter[tuple[str, ...]]
    unchecked: tuple[str, ...]

    @property
    def flagged(self) -> int:
        return self.rows_by_kinds.total() - self.rows_by_kinds[()]

    @property
    def rate(self) -> float:
        """The share of rows with a finding: TransBench's equation 1."""
        return self.flagged / (self.rows_by_kinds.total() or 1)

    @property
    def counts(self) -> dict[str, int]:
        """How many rows have each kind of finding, most frequent first."""
        return dict(Counter(chain.from_iterable(self.rows_by_kinds.elements())).most_common())

    def summary(self) -> str:
        """The rate, the count of each kind and what went unchecked, a line each."""
        rows = self.rows_by_kinds.total()
        lines = [f"hallucination rate {self.rate:.1%}: {self.flagged:,} of {rows:,} rows"]
        lines += [f"  {kind}: {count:,}" for kind, count in self.counts.items()]
        return "\n".join(lines + [f"not checked: {what}" for what in self.unchecked])


@dataclass(frozen=True)
class CheckResult(Tally):
    verdicts: list[Verdict]
    """One for each row."""


def check(
    rows: Sequence[Row], *, embeddings: bool = True, encoder: str | None = None
) -> CheckResult:
    """Find hallucinations. Without `embeddings`, meaning is not compared and nothing is fetched."""
    if encoder and not embeddings:
        raise InputError("an encoder is not used without embeddings; drop one of the two options")
    cleaned = [row.cleaned() for row in rows]
    distinct = list(dict.fromkeys(cleaned))
    meanings: dict[Row, Meaning] = {}
    unchecked: tuple[str, ...] = ()
    if not embeddings:
        unchecked = ("mistranslation, since embeddings were off", _PASSAGES)
    elif readable := [row for row in distinct if size_of(row.src) and size_of(row.hyp)]:
        try:
            reader = MeaningReader(load_encoder(encoder or DEFAULT_ENCODER))
        except InputError as error:
            raise InputError(f"{error}; or do without, with --no-embeddings") from error
        meanings = dict(zip(readable, reader.read(readable), strict=True))
        if not reader.fitted:
            unchecked = (f"{_PASSAGES}, since only LaBSE is calibrated for them",)
    verdicts = {
        row: _verdict(row, meanings.get(row)) for row in track(distinct, "checking", len(distinct))
    }
    ordered = [verdicts[row] for row in cleaned]
    return CheckResult(Counter(tuple(verdict.kinds) for verdict in ordered), unchecked, ordered)


def risk_features(row: Row, meaning: Meaning | None) -> dict[str, float]:
    """What the risk models read."""
    features = {
        "repetition": excess_repetition(row.src, row.hyp),
        "odd_length": min(8.0, abs(length_deviation(row))),
    }
    return features | meaning.features if meaning else features


def risk_of(log_odds: float, findings: Sequence[Finding]) -> float:
    """A risk model's output, raised by each finding as by independent evidence."""
    clean = 1 / (1 + math.exp(log_odds))
    return 1 - clean * math.prod(1 - _RISK_OF[finding.kind] for finding in findings)


def _verdict(row: Row, meaning: Meaning | None) -> Verdict:
    findings = surface_findings(row)
    if findings and not size_of(row.hyp):
        return Verdict(tuple(findings), 1.0)
    # Repeats and foreign words would be reported again, as passages without a counterpart.
    by_length = all(f.kind in (Kind.UNDER_TRANSLATION, Kind.OVER_TRANSLATION) for f in findings)
    if meaning:
        findings += find_wrong_meaning(row, meaning, passages=by_length)
        findings = list({finding.kind: finding for finding in findings}.values())
    # The last model that applies is the one that reads most.
    *_, log_odds = weighted_sums("risk", risk_features(row, meaning)).values()
    similarity = meaning.features["similarity"] if meaning else None
    critical = tuple(exact_findings(row))
    return Verdict(tuple(findings), risk_of(log_odds, findings), critical, similarity)

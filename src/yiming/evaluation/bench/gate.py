"""The release gate. It fails closed: a rule passes only on evidence that it holds."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from yiming.errors import InputError
from yiming.evaluation.bench.cases import Case
from yiming.evaluation.bench.comparison import BaselineComparison
from yiming.evaluation.bench.measures import LEAST_ITEMS, LEVELS, MEASURES
from yiming.evaluation.bench.results import BenchResults, GateCheck, SystemResults
from yiming.evaluation.bench.scheme import Scheme

MARGIN = 0.01
"""How much worse a system may be unless its rule says otherwise, as a share of the scale."""
MOST_UNANSWERED = 0.02
"""The share of requests that may go unanswered before a comparison is void."""

_GUARDED = ("critical", "hallucination")
"""Faults that a gain in the composite or in a level must not make up for."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Gate:
    """The rules that a release must meet.

    >>> gate = Gate({"taboo": 95}, no_worse=["composite", "chrf@en-de=0.5"], systems=["new"])
    """

    thresholds: Mapping[str, float] = field(default_factory=dict)
    """By `SCORE` or `SCORE@GROUP`: the least allowed or, where lower is better, the most."""
    no_worse: Sequence[str] = ()
    """Each `SCORE[@GROUP][=MARGIN]` on which a system must be shown to match the baseline."""
    systems: Sequence[str] = ()
    """Those that the gate applies to; by default, all."""

    def validate(self, cases: Sequence[Case], systems: Collection[str], scheme: Scheme) -> None:
        """Refuse a rule that could never be checked, before any system is asked."""
        groups = {group for case in cases for group in case.groups.values()} | {""}
        for rule in [*self.thresholds, *_margins(self.no_worse, scheme)]:
            name, _, group = rule.partition("@")
            scheme.scale(name)
            if group not in groups:
                raise InputError(f"rule {rule}: the run has no pair, scenario or set {group!r}")
        if unknown := [name for name in self.systems if name not in systems]:
            raise InputError(f"--gate {unknown[0]} is no system; use {', '.join(systems)}")
        if self.no_worse and not set(self.systems or systems) - {next(iter(systems))}:
            raise InputError(
                "--no-worse compares a system with the baseline; "
                "give the baseline first, or name it with --baseline"
            )

    def checks(
        self, results: BenchResults, comparison: BaselineComparison, scheme: Scheme
    ) -> Iterator[GateCheck]:
        margins = _margins(self.no_worse, scheme)
        for system in self.systems or results.systems:
            if all(answer.is_missing for answer in comparison.answers[system]):
                yield GateCheck(system=system, rule="answers", found="none", passed=False)
            for rule, limit in self.thresholds.items():
                yield _threshold(system, results.systems[system], rule, limit, scheme)
            if margins and system != comparison.baseline:
                yield from _completeness(system, comparison, self.thresholds.get("failed"))
                for rule, margin in margins.items():
                    yield _non_inferiority(system, comparison, rule, margin, scheme)
                yield from _guards(system, comparison, margins)


def parse_thresholds(rules: Sequence[str]) -> dict[str, float]:
    """Read rules such as `composite=60`, `taboo>=95` or `hallucination@en-de<=2`."""
    thresholds = {}
    for rule in rules:
        left, _, number = map(str.strip, rule.partition("="))
        key = left.rstrip("<> ")
        thresholds[key] = parse_number(number, f"--require {rule!r}", "composite=60")
        name = key.partition("@")[0].removeprefix("general_").removeprefix("domain_")
        sign = _sign(name not in MEASURES or MEASURES[name].scale.higher_is_better)
        if left != key and left[-1] != sign[0]:
            raise InputError(f"--require {rule!r} points the wrong way; write {key}{sign}{number}")
    return thresholds


def parse_number(text: str, where: str, example: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"cannot read {where}; write it like {example}")
    return number


def _margins(rules: Sequence[str], scheme: Scheme) -> dict[str, float]:
    margins = {}
    for rule in [rules] if isinstance(rules, str) else rules:
        key, given, number = map(str.strip, rule.partition("="))
        margins[key] = MARGIN * (scheme.scale(key.partition("@")[0]).maximum or 100)
        if given:
            margins[key] = parse_number(number, f"--no-worse {rule!r}", "composite=0.5")
        if margins[key] < 0:
            raise InputError(f"--no-worse {rule!r} has a negative margin; give 0 or more")
    return margins


def _sign(higher_is_better: bool) -> str:
    return ">=" if higher_is_better else "<="


def _threshold(
    system: str, own: SystemResults, rule: str, limit: float, scheme: Scheme
) -> GateCheck:
    name, _, group = rule.partition("@")
    scores = {key: value.score for key, value in own.scores.items()}
    if group:
        scores = next(groups[group] for groups in own.breakdowns.values() if group in groups)
    score, sign = scores.get(name), _sign(scheme.scale(name).higher_is_better)
    return GateCheck(
        system=system,
        rule=f"{rule} {sign} {limit:g}",
        found="not measured" if score is None else f"{score:g}",
        passed=score is not None and (score >= limit if sign == ">=" else score <= limit),
    )


def _completeness(
    system: str, comparison: BaselineComparison, allowed_failures: float | None
) -> Iterator[GateCheck]:
    """A comparison leaves unanswered cases out, so it holds only if they are few."""
    most = MOST_UNANSWERED if allowed_failures is None else allowed_failures / 100
    theirs, own = comparison.answers[comparison.baseline], comparison.answers[system]
    unanswered = {
        f"the baseline {comparison.baseline} answers": sum(a.is_missing for a in theirs),
        "its requests succeed": sum(bool(answer.error) for answer in own),
    }
    for rule, count in unanswered.items():
        if count > most * len(own):
            found = (
                f"{count:,} of {len(own):,} requests have no real answer, "
                f"and at most {100 * most:g}% may"
            )
            yield GateCheck(system=system, rule=rule, found=found, passed=False)


def _non_inferiority(
    system: str, comparison: BaselineComparison, rule: str, margin: float, scheme: Scheme
) -> GateCheck:
    """Pass if, with 95% confidence, the system is behind by no more than the margin."""

    def outcome(found: str, passed: bool = False) -> GateCheck:
        text = f"{rule} no worse than {comparison.baseline}, margin {margin:g}"
        return GateCheck(system=system, rule=text, found=found, passed=passed)

    name, _, group = rule.partition("@")
    if name not in comparison.table.names:
        return outcome("not measured")
    items, change, low, high = comparison.difference(system, name, group)
    if items < LEAST_ITEMS:
        return outcome(
            f"too few items: both systems answered {items}, and {LEAST_ITEMS} are needed"
        )
    direction = 1 if scheme.scale(name).higher_is_better else -1
    worst = low if direction > 0 else high
    found = f"{change:+z.2f} on {items:,} items, at worst {worst:+z.2f} with 95% confidence"
    if direction * worst >= -margin - _ROUNDING:
        return outcome(found, passed=True)
    unproven = direction * change >= -margin
    return outcome(found + "; more items or a wider margin would settle it" * unproven)


def _guards(
    system: str, comparison: BaselineComparison, margins: Mapping[str, float]
) -> Iterator[GateCheck]:
    """Beside a rule on a mean of measures, fail a system that clearly makes more grave errors.

    Any system draws some false flags, so here the burden of proof is on the gate.
    """
    names = {rule.partition("@")[0] for rule in margins}
    for name in _GUARDED if names & {"composite", *LEVELS} else ():
        if name in comparison.table.names and name not in names:
            items, change, low, _ = comparison.difference(system, name)
            if items:
                yield GateCheck(
                    system=system,
                    rule=f"{name} not clearly above {comparison.baseline}",
                    found=f"{change:+z.2f} on {items:,} items, at least {low:+z.2f} "
                    "with 95% confidence",
                    passed=low <= 100 * MARGIN,
                )

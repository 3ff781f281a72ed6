"""The sentences that open every report: who won, how surely, and what blocks the release."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from yiming.evaluation.metrics.significance import ALPHA, TRIALS

if TYPE_CHECKING:
    from yiming.evaluation.bench.results import BenchResults

_MOST_NAMED = 3
_MANY_FAILURES = 2
"""The percentage of failed requests from which they, and not quality, may decide a ranking."""


def headline(results: BenchResults) -> list[str]:
    """A sentence on the ranking, one on the gate if there is one, and any that qualify them."""
    sentences = [_ranking(results), _release(results), _people(results), *_cautions(results)]
    return [sentence for sentence in sentences if sentence]


def preference(
    ranking: Sequence[str], scores: Sequence[float], p_values: Sequence[float], measure: str
) -> str:
    """Who leads. `p_values` are of the leader against each of the others, in their order."""
    leader, second = ranking[:2]
    tied = [name for name, p in zip(ranking[1:], p_values, strict=True) if p >= ALPHA]
    score = f"{measure} of {scores[0]:.2f}"
    if not tied:
        lead = f"{abs(scores[0] - scores[1]):.2f} ahead of {second}"
        return (
            f"{leader} wins with {score}, {lead}; the lead is significant ({p_text(p_values[0])})."
        )
    if scores[0] == scores[1] and len(tied) == 1:
        return f"{leader} and {second} are tied, each with {score}."
    return (
        f"{_listed([leader, *tied])} are tied: {leader} is first with {score}, but its lead over "
        f"{tied[0]} may be chance ({p_text(p_values[ranking.index(tied[0]) - 1])})."
    )


def p_text(p_value: float) -> str:
    return f"p {'≤' if p_value <= 1 / TRIALS else '='} {p_value:.3f}"


def _ranking(results: BenchResults) -> str:
    ranking = results.ranking
    if all(_failed(results, name) == 100 for name in ranking):
        return "Nothing was measured, as every request failed."
    scores = [results.systems[name].scores["composite"].score for name in ranking]
    leader = results.systems[ranking[0]]
    if len(ranking) == 1:
        low, high = leader.scores["composite"].interval
        interval = f"95% interval {low:.2f} to {high:.2f}"
        return f"{ranking[0]} has a composite of {scores[0]:.2f} ({interval})."
    p_values = [leader.p_values.get(name, 1) for name in ranking[1:]]
    return preference(ranking, scores, p_values, "a composite")


def _release(results: BenchResults) -> str:
    if not results.gate:
        return ""
    gated = list(dict.fromkeys(check.system for check in results.gate))
    failures = [check for check in results.gate if not check.passed]
    if not failures:
        return f"Nothing blocks the release: {_listed(gated)} met every rule of the gate."
    blocked = list(dict.fromkeys(check.system for check in failures))
    first, more = failures[0], len(failures) - 1
    sentence = f"The release is blocked: {first.system} fails “{first.rule}” ({first.found})"
    if len(blocked) > 1:
        return f"{sentence}. The gate also stops {_listed(blocked[1:])}."
    return sentence + (f" and {more} more rule{'s' * (more > 1)}." if more else ".")


def _people(results: BenchResults) -> str:
    rated = {n: s.scores["human"].score for n, s in results.systems.items() if "human" in s.scores}
    if len(rated) < 2:
        return ""
    best = [name for name, rating in rated.items() if rating == max(rated.values())]
    return f"People rated {_listed(best)} highest, at {rated[best[0]]:.2f} of 100."


def _cautions(results: BenchResults) -> list[str]:
    cautions = []
    failing = [name for name in results.ranking if _failed(results, name) > _MANY_FAILURES]
    if failing and any(_failed(results, name) < 100 for name in results.systems):
        shares = [f"{name} ({_failed(results, name):.0f}%)" for name in failing]
        cautions.append(f"Failed requests lower the scores of {_listed(shares)}.")
    if results.reused:
        counts = [f"{count:,} of {name}" for name, count in results.reused.items()]
        cautions.append(
            f"Answers of an earlier run were reused: {', '.join(counts)}. "
            "If a system has changed since, run again with --fresh."
        )
    return cautions


def _failed(results: BenchResults, system: str) -> float:
    failed = results.systems[system].scores.get("failed")
    return failed.score if failed else 0


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))

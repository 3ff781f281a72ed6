"""The results of a run, as `results.json` holds them. Every report is made from these alone."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from yiming.errors import InputError
from yiming.evaluation.files import read_versioned

FORMAT = 2
"""Version 1 had equal weights, and no critical errors or learned score."""


class ScoreColumn(BaseModel):
    """How to read a score. `parts` are the scores whose weighted mean it is."""

    label: str
    higher_is_better: bool
    maximum: float | None
    cases: int | None = None
    parts: list[str] = []
    weights: list[float] = []
    """One for each part; in format 1 there are none, and the parts weigh the same."""
    copy_of: str = ""
    """For a score over one level's items, such as `domain_chrf`, the score over all items."""

    @property
    def shares(self) -> dict[str, float]:
        """Each part's share of the whole, from 0 to 1."""
        weights = self.weights or [1.0] * len(self.parts)
        return {part: w / sum(weights) for part, w in zip(self.parts, weights, strict=False)}


class Estimate(BaseModel):
    score: float
    interval: tuple[float, float]
    p_value: float | None = None
    """Against the baseline."""


class WorstSegment(BaseModel):
    """A bad translation, with what the other systems made of its source."""

    id: str
    src_lang: str
    tgt_lang: str
    src: str
    ref: str
    hyp: str
    chrf: float | None
    problems: list[str]
    others: dict[str, str]


class SystemResults(BaseModel):
    scores: dict[str, Estimate]
    """A score that could not be measured for this system is absent."""
    p_values: dict[str, float]
    """Of the composite score, against each other system."""
    breakdowns: dict[str, dict[str, dict[str, float]]]
    """By kind of group (pair, scenario, set, noise), group and score."""
    hallucinations: dict[str, int]
    critical: dict[str, int] = {}
    """Like `hallucinations`, the number of answers with each kind of finding."""
    failures: dict[str, list[str]]
    """The ids of the requests that failed with each error."""
    worst: list[WorstSegment]


class GateCheck(BaseModel):
    system: str
    rule: str
    found: str
    passed: bool


class BenchResults(BaseModel):
    """What `run_bench` returns.

    >>> results.systems[results.ranking[0]].scores["composite"].score
    """

    format: int = FORMAT
    suite: str
    description: str
    columns: dict[str, ScoreColumn]
    group_sizes: dict[str, dict[str, int]]
    systems: dict[str, SystemResults] = Field(min_length=1)
    """The first is the baseline."""
    gate: list[GateCheck] = []
    signatures: dict[str, str]
    notes: list[str]
    reused: dict[str, int] = {}
    """For each system, how many of its answers came from an earlier run."""

    @property
    def baseline(self) -> str:
        return next(iter(self.systems))

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.gate)

    @property
    def ranking(self) -> list[str]:
        return sorted(self.systems, key=lambda name: -self.systems[name].scores["composite"].score)


def read_results(path: str | Path) -> BenchResults:
    """Read `results.json`, given itself or its folder.

    >>> import yiming
    >>> options = yiming.BenchOptions(only=["names"])
    >>> results = yiming.run_bench(["copy"], output="bench-results", options=options)
    >>> read_results("bench-results").ranking
    ['copy']
    """
    path = Path(path, "results.json") if Path(path).is_dir() else Path(path)
    cure = "give the results.json that `yiming bench run` wrote"
    results = read_versioned(path, json.loads, BenchResults, FORMAT, cure)
    parts = {part for column in results.columns.values() for part in column.parts}
    if parts - results.columns.keys():
        raise InputError(f"{path}: columns are missing; run the suite again")
    for name, system in results.systems.items():
        if "composite" not in system.scores or system.scores.keys() - results.columns.keys():
            raise InputError(f"{path}: scores of {name} are missing; run the suite again")
    return results

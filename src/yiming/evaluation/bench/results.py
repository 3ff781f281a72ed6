"""The results of a run, as `results.json` holds them. Every report is made from these alone."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from yiming.errors import InputError
from yiming.evaluation.files import read_versioned

FORMAT = 1


class Column(BaseModel):
    """How to read a score. `parts` are the scores whose normalised mean it is."""

    label: str
    higher_is_better: bool
    maximum: float | None
    cases: int | None = None
    parts: list[str] = []


class Value(BaseModel):
    score: float
    interval: tuple[float, float]
    p_value: float | None = None
    """Against the first system."""


class Example(BaseModel):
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
    scores: dict[str, Value]
    p_values: dict[str, float]
    """Of the composite score, against each other system."""
    breakdowns: dict[str, dict[str, dict[str, float]]]
    """By kind of group (pair, scenario, set, noise), group and score."""
    hallucinations: dict[str, int]
    failures: dict[str, list[str]]
    """The ids of the requests that failed with each error."""
    worst: list[Example]


class GateCheck(BaseModel):
    system: str
    rule: str
    found: str
    passed: bool


class Results(BaseModel):
    format: int = FORMAT
    suite: str
    description: str
    columns: dict[str, Column]
    group_sizes: dict[str, dict[str, int]]
    systems: dict[str, SystemResults] = Field(min_length=1)
    """In the order given: the first is the baseline."""
    gate: list[GateCheck] = []
    signatures: dict[str, str]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.gate)

    @property
    def ranking(self) -> list[str]:
        return sorted(self.systems, key=lambda name: -self.systems[name].scores["composite"].score)


def read_results(path: Path) -> Results:
    """Read `results.json`, given itself or its folder."""
    path = path / "results.json" if path.is_dir() else path
    cure = "give the results.json that `yiming bench run` wrote"
    results = read_versioned(path, json.loads, Results, FORMAT, cure)
    for name, system in results.systems.items():
        if "composite" not in system.scores or system.scores.keys() != results.columns.keys():
            raise InputError(f"{path}: scores of {name} are missing; run the suite again")
    return results

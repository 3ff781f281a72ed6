"""From judged answers to results: scores, intervals, tests, breakdowns and worst segments."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np

from yiming.evaluation.bench.cases import Case
from yiming.evaluation.bench.judging import Answer, Judged
from yiming.evaluation.bench.measures import ALL_SCALES, LEVELS, Layout
from yiming.evaluation.bench.results import Column, Example, Results, SystemResults, Value
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.metrics.significance import confidence_intervals, p_values
from yiming.evaluation.suites.suite import Manifest

_WORST = 20
_REQUEST_FIELDS = ("id", "src", "src_lang", "tgt_lang")


def summarise(manifest: Manifest, cases: Sequence[Case], judged: Judged) -> Results:
    """`judged` has each system's answers to `cases` in turn."""
    size = len(cases)
    starts = zip(range(0, len(judged.answers), size), judged.answers[::size], strict=True)
    answers = {a.system: judged.answers[start : start + size] for start, a in starts}
    layout = Layout({k: v.reshape(len(answers), size, -1) for k, v in judged.counts.items()})
    # An item and its noisy forms are not independent, so they are resampled together.
    firsts = [row for row, case in enumerate(cases) if not case.noise]
    by_item = np.add.reduceat(layout.matrix, firsts, axis=1)
    totals = by_item.sum(axis=1)
    scores, intervals = layout.scores(totals), confidence_intervals(by_item, layout.scores)
    chances = p_values(by_item, layout.scores, range(len(answers)))
    groups = _groups(cases)
    breakdowns = {
        kind: {name: layout.scores(layout.matrix[:, rows].sum(axis=1)) for name, rows in of.items()}
        for kind, of in groups.items()
    }

    def known(values: Array) -> dict[str, float]:
        pairs = zip(layout.names, values.round(4).tolist(), strict=True)
        return {name: value for name, value in pairs if not math.isnan(value)}

    systems = {
        system: SystemResults(
            scores={
                name: Value(
                    score=round(scores[s, m], 4),
                    interval=tuple(intervals[s, m].round(4)),
                    p_value=chances[0, s, m] if s else None,
                )
                for m, name in enumerate(layout.names)
            },
            p_values={other: chances[o, s, 0] for o, other in enumerate(answers) if o != s},
            breakdowns={
                kind: {name: known(values[s]) for name, values in of.items()}
                for kind, of in breakdowns.items()
            },
            hallucinations=Counter(kind for answer in own for kind in answer.hallucinations),
            failures=_failures(own),
            worst=_worst(own, answers.values()),
        )
        for s, (system, own) in enumerate(answers.items())
    }
    parts = {"composite": list(layout.levels), **layout.levels}
    absent = [label.lower() for level, label in LEVELS.items() if level not in layout.levels]
    untested = f"No item tests the {' or '.join(absent)} level, so the composite leaves it out."
    return Results(
        suite=manifest.name,
        description=manifest.description,
        columns={
            name: Column(
                **asdict(ALL_SCALES[name]),
                cases=None if name in parts else int(layout.cases(totals, name)[0]),
                parts=parts.get(name, []),
            )
            for name in layout.names
        },
        group_sizes={kind: {n: len(rows) for n, rows in of.items()} for kind, of in groups.items()},
        systems=systems,
        signatures=judged.signatures,
        notes=judged.notes + [untested] * bool(absent),
    )


def _groups(cases: Sequence[Case]) -> dict[str, dict[str, list[int]]]:
    groups: dict[str, dict[str, list[int]]] = {}
    for row, case in enumerate(cases):
        for kind, name in case.groups.items():
            if name:
                groups.setdefault(kind, {}).setdefault(name, []).append(row)
    return groups | {"pair": dict(sorted(groups["pair"].items()))}


def _failures(answers: Iterable[Answer]) -> dict[str, list[str]]:
    failures: dict[str, list[str]] = {}
    for answer in answers:
        if answer.error:
            failures.setdefault(answer.error, []).append(answer.case.request.id)
    return failures


def _worst(own: Sequence[Answer], systems: Iterable[Sequence[Answer]]) -> list[Example]:
    """Answers with a finding come first, then the lowest chrF. The sets take turns, so that one
    kind of fault cannot hide the others. Failed requests are listed apart."""
    rows = [
        row
        for row, answer in enumerate(own)
        if not answer.error and (answer.problems or (answer.chrf is not None and answer.chrf < 100))
    ]
    rows.sort(key=lambda row: (not own[row].problems, own[row].chrf or 0))
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows:
        turns[row] = seen[own[row].case.spec.name]
        seen[own[row].case.spec.name] += 1
    rows.sort(key=lambda row: (not own[row].problems, turns[row]))
    return [
        Example(
            **{key: getattr(own[row].case.request, key) for key in _REQUEST_FIELDS},
            ref=own[row].row.ref,
            hyp=own[row].text,
            chrf=own[row].chrf,
            problems=own[row].problems,
            others={other[row].system: other[row].text for other in systems if other is not own},
        )
        for row in rows[:_WORST]
    ]

"""From judged answers to results: scores, intervals, tests, breakdowns and worst segments."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.bench.cases import Case
from yiming.evaluation.bench.comparison import BaselineComparison, summed_by_item
from yiming.evaluation.bench.measures import LEAST_ITEMS, LEVEL_OF_TASK, LEVELS
from yiming.evaluation.bench.results import (
    BenchResults,
    Estimate,
    ScoreColumn,
    SystemResults,
    WorstSegment,
)
from yiming.evaluation.bench.scheme import CountTable, Scheme
from yiming.evaluation.bench.scored_answers import ScoredAnswers
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.metrics.significance import confidence_intervals, p_values
from yiming.evaluation.suites.suite import Manifest

_WORST = 20
# Times, and words of five or more characters that have a digit: what varies between two failures
# of one cause. A status such as 429 is shorter.
_IDENTIFIER = re.compile(r"\d+:\d\d:\d\d|(?=[\w-]*\d)[\w-]{5,}")


def tabulate(cases: Sequence[Case], scored: ScoredAnswers, scheme: Scheme) -> BaselineComparison:
    """Arrange the counts by system. `judged` has each system's answers to `cases` in turn."""
    size = len(cases)
    starts = zip(range(0, len(scored.answers), size), scored.answers[::size], strict=True)
    answers = {a.system: scored.answers[start : start + size] for start, a in starts}
    counts = {kind: rows.reshape(len(answers), size, -1) for kind, rows in scored.counts.items()}
    levels = [LEVEL_OF_TASK[case.spec.task] for case in cases]
    return BaselineComparison(CountTable(scheme, counts, levels), answers)


def summarise(
    manifest: Manifest, comparison: BaselineComparison, scored: ScoredAnswers, scheme: Scheme
) -> BenchResults:
    table, answers = comparison.table, comparison.answers
    first = answers[comparison.baseline]
    by_item = summed_by_item(table.matrix, first)
    scores = table.scores(by_item.sum(axis=1))
    intervals = confidence_intervals(by_item, table.scores)
    against_baseline = p_values(by_item, table.scores)[0]
    composite = p_values(by_item, lambda t: table.score(t, "composite"), range(len(answers)))
    groups = _groups([answer.case for answer in first])
    breakdowns = {
        kind: {name: table.scores(table.matrix[:, rows].sum(axis=1)) for name, rows in of.items()}
        for kind, of in groups.items()
    }

    def known(values: Array) -> dict[str, float]:
        pairs = zip(table.names, values.round(4).tolist(), strict=True)
        return {name: value for name, value in pairs if not math.isnan(value)}

    systems = {
        system: SystemResults(
            scores={
                name: Estimate(
                    score=round(scores[s, m], 4),
                    interval=tuple(intervals[s, m].round(4)),
                    p_value=against_baseline[s, m] if s and not math.isnan(scores[0, m]) else None,
                )
                for m, name in enumerate(table.names)
                if not math.isnan(scores[s, m])
            },
            p_values={other: composite[o, s] for o, other in enumerate(answers) if o != s},
            breakdowns={
                kind: {name: known(values[s]) for name, values in of.items()}
                for kind, of in breakdowns.items()
            },
            hallucinations=Counter(kind for answer in own for kind in answer.hallucinations),
            critical=Counter(kind for answer in own for kind in answer.critical),
            failures=_failures(own),
            worst=_worst(own, answers.values()),
        )
        for s, (system, own) in enumerate(answers.items())
    }
    return BenchResults(
        suite=manifest.name,
        description=manifest.description,
        columns={
            name: ScoreColumn(
                **asdict(scheme.scales[name]),
                cases=int(table.cases(name).sum()),
                parts=list(table.parts.get(name, ())),
                weights=list(table.parts.get(name, {}).values()),
                copy_of=scheme.by_level.get(name, ""),
            )
            for name in table.names
        },
        group_sizes={kind: {n: len(rows) for n, rows in of.items()} for kind, of in groups.items()},
        systems=systems,
        signatures=scored.signatures,
        notes=[*scored.notes, *_level_notes(table)],
    )


def _level_notes(table: CountTable) -> Iterator[str]:
    for level in table.left_out:
        yield (
            f"The composite leaves out the {level} level: fewer than {LEAST_ITEMS} of its items "
            + ("were run." if level == "culture" else "have a reference.")
        )
    if absent := [level for level in LEVELS if level not in table.parts]:
        yield f"No item tests the {' or '.join(absent)} level, so the composite leaves it out."


def _groups(cases: Sequence[Case]) -> dict[str, dict[str, list[int]]]:
    groups: dict[str, dict[str, list[int]]] = {}
    for row, case in enumerate(cases):
        for kind, name in case.groups.items():
            if name:
                groups.setdefault(kind, {}).setdefault(name, []).append(row)
    return groups | {"pair": dict(sorted(groups["pair"].items()))}


def _failures(answers: Iterable[SystemAnswer]) -> dict[str, list[str]]:
    """Request ids by error. Errors that differ only in an identifier go under the first of them."""
    firsts: dict[str, str] = {}
    failures: dict[str, list[str]] = {}
    for answer in answers:
        if answer.error:
            error = firsts.setdefault(_IDENTIFIER.sub("", answer.error), answer.error)
            failures.setdefault(error, []).append(answer.case.request.id)
    return failures


def _worst(
    own: Sequence[SystemAnswer], systems: Iterable[Sequence[SystemAnswer]]
) -> list[WorstSegment]:
    """Critical errors come first, then other findings, then the lowest chrF.

    The sets take turns, so that one kind of fault cannot hide the others. Failed requests are
    listed apart.
    """

    def gravity(row: int) -> tuple[bool, bool]:
        return not own[row].critical, not own[row].problems

    rows = [
        row
        for row, answer in enumerate(own)
        if not answer.error and (answer.problems or (answer.chrf is not None and answer.chrf < 100))
    ]
    rows.sort(key=lambda row: (gravity(row), own[row].chrf or 0))
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows:
        turns[row] = seen[own[row].case.spec.name]
        seen[own[row].case.spec.name] += 1
    rows.sort(key=lambda row: (not own[row].problems, turns[row]))
    return [
        WorstSegment(
            id=own[row].case.request.id,
            src=own[row].case.request.src,
            src_lang=own[row].case.item.src_lang,
            tgt_lang=own[row].case.item.tgt_lang,
            ref=own[row].row.ref,
            hyp=own[row].text,
            chrf=own[row].chrf,
            problems=own[row].problems,
            others={other[row].system: other[row].text for other in systems if other is not own},
        )
        for row in rows[:_WORST]
    ]

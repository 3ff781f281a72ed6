"""Metrics that give each answer a score from 0 to 100: models, and the user's own."""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from yiming.errors import InputError, YimingError
from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.judge import Judge
from yiming.evaluation.judge.mqm import PENALTIES
from yiming.evaluation.metrics.counts import Array
from yiming.evaluation.metrics.neural import neural_scores
from yiming.evaluation.rows import Row
from yiming.evaluation.systems.command import CommandError, run_lines

OwnMetric = Callable[[Sequence[Row]], Sequence[float]]
"""A user's metric: a score from 0 to 100 for each row, with higher better."""

_MOST_UNJUDGED = 0.1
"""The share of a system's answers that may go unjudged. They are often its worst."""


class AnswerScores(NamedTuple):
    """A score for each answer, NaN where there is none."""

    scores: Array
    signature: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class SegmentMetric:
    score: Callable[[Sequence[SystemAnswer]], AnswerScores]
    needs_reference: bool = False


def neural_metric(name: str, model: str | None = None) -> SegmentMetric:
    """The learned score or COMET."""

    def score(answers: Sequence[SystemAnswer]) -> AnswerScores:
        references = [answer.case.item.ref for answer in answers]
        return AnswerScores(*neural_scores(name, [a.row for a in answers], references, model))

    return SegmentMetric(partial(_zero_unless_translated, score), needs_reference=True)


def judge_metric(model: str, base_url: str | None) -> SegmentMetric:
    """A language model's MQM penalty, turned so that 100 is clean and 0 is a critical error."""
    judge = Judge(model, base_url=base_url)

    def score(answers: Sequence[SystemAnswer]) -> AnswerScores:
        reviews = judge.review([answer.row for answer in answers])
        penalties = np.array([review.penalty for review in reviews], float)
        pairs = zip(answers, reviews, strict=True)
        unjudged = [(answer.system, review.problem) for answer, review in pairs if review.problem]
        asked = Counter(answer.system for answer in answers)
        for system, count in Counter(system for system, _ in unjudged).items():
            if count > _MOST_UNJUDGED * asked[system]:
                raise YimingError(
                    f"{model} failed to judge {count:,} of {asked[system]:,} answers of {system} "
                    f"({dict(unjudged)[system]}); choose a stronger judge"
                )
        notes = [f"The judge's score leaves out {len(unjudged):,} answers that were not judged."]
        scores = 100 * (1 - penalties / PENALTIES["critical"])
        return AnswerScores(scores, f"model:{model}", notes * bool(unjudged))

    return SegmentMetric(partial(_zero_unless_translated, score))


def own_metric(name: str, metric: OwnMetric | str, timeout: float) -> SegmentMetric:
    """A function, or a shell command that reads a JSON object a line and writes a number a line."""
    function = partial(_run_metric, name, metric, timeout) if isinstance(metric, str) else metric

    def score(answers: Sequence[SystemAnswer]) -> AnswerScores:
        scores = list(function([answer.row for answer in answers]))
        if len(scores) != len(answers):
            raise InputError(
                f"the metric {name} gave {len(scores):,} scores for {len(answers):,} rows"
            )
        if wrong := [value for value in scores if not 0 <= value <= 100]:
            raise InputError(f"the metric {name} gave {wrong[0]}; scale it from 0 to 100")
        notes = [f"No score of {name} is above 1, though it is weighed on a scale of 0 to 100."]
        return AnswerScores(np.array(scores, float), "the user's own", notes * (max(scores) <= 1))

    return SegmentMetric(partial(_zero_unless_translated, score))


def _zero_unless_translated(
    score: Callable[[Sequence[SystemAnswer]], AnswerScores], answers: Sequence[SystemAnswer]
) -> AnswerScores:
    """A model gives an empty output some points and a copy of the source many, so both get 0."""
    real = [not (answer.is_missing or answer.is_in_wrong_language) for answer in answers]
    scores = np.zeros(len(answers))
    if not any(real):
        return AnswerScores(scores, "nothing to score")
    result = score(list(compress(answers, real)))
    scores[real] = result.scores
    return result._replace(scores=scores)


def _run_metric(name: str, command: str, timeout: float, rows: Sequence[Row]) -> list[float]:
    fields = ("src", "hyp", "ref", "src_lang", "tgt_lang")
    tagged = (replace(row, src_lang=row.src_tag, tgt_lang=row.tgt_tag) for row in rows)
    lines = [json.dumps({field: getattr(row, field) for field in fields}) for row in tagged]
    try:
        # The limit is for a batch of a system's command, which has 200 lines.
        return list(map(float, run_lines(command, lines, timeout * math.ceil(len(lines) / 200))))
    except CommandError as error:
        raise YimingError(f"the metric {name} failed: {error}") from None
    except ValueError as error:
        raise InputError(f"the metric {name} must write one number a line ({error})") from None

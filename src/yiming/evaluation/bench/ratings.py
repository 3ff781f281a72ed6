"""People's ratings of the answers, as one more measure of a run."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.bench.segment_metrics import AnswerScores, SegmentMetric
from yiming.evaluation.mos.scale import TOP, Scale
from yiming.evaluation.rows import EXPECTED, USUAL_NAMES
from yiming.evaluation.text.segments import spaced_once
from yiming.formats import read_table

_SCORE_NAMES = ("score", "rating", "mos", "esa", "da")

_Ratings = dict[tuple[str, str], list[float]]


def ratings_metric(path: Path, scale: Scale, encoding: str | None) -> SegmentMetric:
    """Read a table with `src`, `hyp` and `score`, such as `curate agree` writes.

    A rating belongs to a translation, not to a system. It counts for every system that gave that
    translation, and lapses when a system's answer changes.
    """
    table = read_table(path, encoding=encoding, expect=[*EXPECTED, *_SCORE_NAMES])
    columns = (USUAL_NAMES["src"], USUAL_NAMES["hyp"], _SCORE_NAMES)
    cells = (table.texts(str(table.column(names, required=True))) for names in columns)
    ratings: _Ratings = {}
    for row, (src, hyp, cell) in enumerate(zip(*cells, strict=True)):
        if cell.strip():
            rating = 100 / TOP * scale.mos(scale.rating(cell, table.where(row)))
            ratings.setdefault((spaced_once(src), spaced_once(hyp)), []).append(rating)
    return SegmentMetric(partial(_rate, ratings, path, scale))


def _rate(
    ratings: _Ratings, path: Path, scale: Scale, answers: Sequence[SystemAnswer]
) -> AnswerScores:
    keys = ((spaced_once(answer.case.item.src), spaced_once(answer.text)) for answer in answers)
    scores = np.array([fmean(ratings[key]) if key in ratings else np.nan for key in keys])
    rated: dict[str, set[str]] = {answer.system: set() for answer in answers}
    for answer, score in zip(answers, scores, strict=True):
        if not np.isnan(score):
            rated[answer.system].add(answer.case.item_id)
    if not any(rated.values()):
        raise InputError(f"no row of {path} has the src and hyp of an answer of this run")
    # A system that nobody rated has only the ratings of answers that it shares with others.
    most = max(map(len, rated.values()))
    unrated = [system for system, items in rated.items() if len(items) < most / 2]
    scores[[answer.system in unrated for answer in answers]] = np.nan
    notes = [f"Too few answers of {', '.join(unrated)} are rated to give a rating."] * bool(unrated)
    if len({frozenset(items) for system, items in rated.items() if system not in unrated}) > 1:
        notes.append("People rated different items for different systems.")
    return AnswerScores(scores, f"file:{path.name}|scale:{scale}", notes)

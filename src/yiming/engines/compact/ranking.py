"""Reranks the model's beam beside the rules' answer, and gives each its chance of being right.

The chances are a softmax over the candidates and one more outcome, "none of these", whose score
is zero. The weights are fitted on a dev set when a model is trained.
"""

import math
from collections.abc import Mapping, Sequence
from operator import mul

from yiming.engines.base import Candidate
from yiming.engines.compact.vocabulary import Vocabulary, is_one_word
from yiming.engines.rules.syllables import at_name_edges
from yiming.engines.rules.transcription import transcribe
from yiming.names.prompts import Query

UNFITTED = {
    "constant": 3.0,
    "log_chance": 1.0,
    "best_log_chance": 0.0,
    "outside_beam": -2.0,
    "word_seen": 0.0,
    "equals_known": 0.0,
    "equals_guessed": 0.0,
    "edits_from_known": 0.0,
    "length": 0.0,
}

Features = dict[str, tuple[float, ...]]


def describe(query: Query, found: Mapping[str, float], vocabulary: Vocabulary) -> Features:
    """Each candidate's features, in the order of `UNFITTED`. `found` holds log chances."""
    from rapidfuzz.distance import Levenshtein  # Slow to import, and stored answers skip this.

    if not found:
        return {}
    one_word = is_one_word(query)
    beam: dict[str, float] = {}
    for text, score in found.items():
        beam.setdefault(at_name_edges(text) if one_word else text, score)
    best, worst = max(beam.values()), min(beam.values())
    standard, known = transcribe(query.name, query.country) if one_word else ("", False)
    word_seen = query.name in vocabulary.ids
    return {
        text: (
            1.0,
            beam.get(text, worst),
            best,
            text not in beam,
            word_seen,
            known and text == standard,
            not known and text == standard,
            Levenshtein.distance(text, standard) if known else 0.0,
            len(text),
        )
        for text in (*beam, standard)
        if text
    }


def rank(features: Features, weights: Sequence[float]) -> list[Candidate]:
    odds = {text: math.exp(sum(map(mul, values, weights))) for text, values in features.items()}
    total = 1.0 + sum(odds.values())
    return [Candidate(text, odds[text] / total) for text in sorted(odds, key=lambda t: -odds[t])]

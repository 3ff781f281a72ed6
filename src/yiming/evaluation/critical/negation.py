"""Negations that one text has and the other lacks. `data/negation.toml` has the cues."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from yiming.evaluation.critical.cues import find_cues
from yiming.evaluation.critical.findings import CriticalKind, Span, overlap
from yiming.evaluation.critical.suspects import Suspect, match_features
from yiming.evaluation.encoders.alignment import AlignedText
from yiming.evaluation.text.words import language_data
from yiming.languages import language_of

_CLAUSE_BREAK = regex.compile(r"[,.;:!?，。；！？、]")
_ZERO = regex.compile(r"(?<![\w.,:])0(?![\w]|[.,:]\d)")
"""A count of 0 may be translated with "no" or "none"."""
_CONCORD_REACH = 25
"""In a language with negative concord, cues this close within a clause make one negation."""


class NegationCues(NamedTuple):
    explicit: list[Span]
    implicit: list[Span]
    """Idioms, and words with a negative sense."""


def has_negation_cues(language: str) -> bool:
    return language in language_data("negation")


@lru_cache(maxsize=256)
def negation_cues(text: str, language: str) -> NegationCues:
    """One explicit cue for each negation of a text, and the words that may imply one."""
    lists = language_data("negation")[language]
    explicit, idioms, implicit = (
        find_cues(lists[name], text, language) for name in ("explicit", "idioms", "implicit")
    )
    reach = _CONCORD_REACH if lists.get("concord") else 0
    negations: list[Span] = []
    for cue in explicit:
        between = text[negations[-1][1] : cue[0]] if negations else "."
        is_new = _CLAUSE_BREAK.search(between) or len(between) > reach
        if is_new and not any(overlap(cue, idiom) for idiom in idioms):
            negations.append(cue)
    implied = [cue for cue in implicit if not any(overlap(cue, other) for other in explicit)]
    return NegationCues(negations, idioms + implied)


def negation_suspects(
    ours: AlignedText, theirs: AlignedText, language: str, other_language: str
) -> Iterator[Suspect]:
    """The negations of one text that are left when each of the other's has taken its closest."""
    if not has_negation_cues(language) or not has_negation_cues(other_language):
        return
    cues = negation_cues(ours.text, language)
    left = {cue: tokens for cue in cues.explicit if len(tokens := ours.tokens_in(cue))}
    if not left or _ZERO.search(theirs.text):
        return
    other = negation_cues(theirs.text, other_language)
    for cue in other.explicit:
        if left and len(tokens := theirs.tokens_in(cue)):
            del left[max(left, key=lambda own: ours.lexical[np.ix_(left[own], tokens)].max())]
    implicit = [token for cue in other.implicit for token in theirs.tokens_in(cue)]
    for cue, tokens in left.items():
        nearby = np.arange(max(0, tokens[0] - 2), min(len(ours.best), tokens[-1] + 3))
        neighbours = np.delete(ours.best_lexical, tokens)[max(0, tokens[0] - 1) : tokens[0] + 2]
        features = match_features(ours, tokens) | {
            "other_negations": min(len(other.explicit), 2),
            "own_negations": min(len(cues.explicit), 3),
            "own_implicit": min(len(cues.implicit), 2),
            "implicit": float(ours.lexical[np.ix_(tokens, implicit)].max(initial=0)),
            "implicit_nearby": float(ours.lexical[np.ix_(nearby, implicit)].max(initial=0)),
            "worst_neighbour": float(neighbours.min(initial=1)),
            "worst_of_theirs": float(theirs.shortfall.min()),
            "has_implicit": bool(implicit),
            "plain_implicit": float(ours.cosines[np.ix_(tokens, implicit)].max(initial=0.5)),
            "is_unspaced": not language_of(language).spaced,
            "is_question": "?" in ours.text or "？" in ours.text,
        }
        yield Suspect(CriticalKind.NEGATION, cue, features)

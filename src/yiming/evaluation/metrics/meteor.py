"""METEOR (Banerjee and Lavie, 2005) with exact and stem matches, and NLTK's weights and alignment.

There are no synonym matches: WordNet is a download, and covers only English.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import Stemmer

from yiming.languages import language_of

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5

_Stem = Callable[[Sequence[str]], Sequence[str]]


@cache
def stemmer(language: str) -> _Stem | None:
    """Snowball's stemmer for the language, if it has one."""
    name = language_of(language).name.lower()
    return Stemmer.Stemmer(name).stemWords if name in Stemmer.algorithms() else None


def meteor(hypothesis: Sequence[str], reference: Sequence[str], language: str) -> float:
    """The score, from 0 to 100, of two texts given as lower-case words."""
    links: dict[int, int] = {}
    _link(hypothesis, reference, links)
    if stem := stemmer(language):
        _link(stem(hypothesis), stem(reference), links)
    if not links:
        return 0.0
    f_mean = len(links) / (_ALPHA * len(reference) + (1 - _ALPHA) * len(hypothesis))
    chunks = 1 + sum(after != (i + 1, j + 1) for (i, j), after in pairwise(sorted(links.items())))
    return 100 * f_mean * (1 - _GAMMA * (chunks / len(links)) ** _BETA)


def _link(hypothesis: Sequence[str], reference: Sequence[str], links: dict[int, int]) -> None:
    """From the end, link each free word to the last free copy of it in the reference."""
    taken = set(links.values())
    free: dict[str, list[int]] = {}
    for position, word in enumerate(reference):
        if position not in taken:
            free.setdefault(word, []).append(position)
    for position in reversed(range(len(hypothesis))):
        if position not in links and (copies := free.get(hypothesis[position])):
            links[position] = copies.pop()

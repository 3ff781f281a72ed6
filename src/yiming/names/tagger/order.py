"""Phrases into Chinese order."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

from yiming.names.tagger.dictionary import Tag
from yiming.names.tagger.lattice import Edge

MOST_PHRASES = 14
"""A longer name keeps its English order."""
_CONJUNCTIONS = frozenset("与和及暨或、/-：")

Phrase = Sequence[Edge]
"""One edge, or a run of words that all go by sound or all stay in Latin letters."""


def phrases_of(path: Sequence[Edge]) -> list[Phrase]:
    """The phrases that have any Chinese, in English order."""
    phrases: list[Phrase] = []
    for tag, edges in groupby(path, key=lambda edge: edge.tag):
        if tag in (Tag.SOUND, Tag.LATIN):
            phrases.append(list(edges))
        else:
            phrases += [[edge] for edge in edges if edge.chinese]
    return phrases


def best_order(
    phrases: Sequence[Phrase], swaps: Mapping[tuple[int, int], float]
) -> tuple[list[int], float]:
    """The best order that swapping neighbouring blocks can give, and its probability.

    `swaps` has the log odds that each pair of phrases changes places. Moving whole blocks keeps
    a phrase such as "of Emergency Medicine" together.
    """
    count, texts = len(phrases), [phrase[-1].chinese for phrase in phrases]
    order = list(range(count))
    if any(odds > 0 for odds in swaps.values()):
        best = {(index, index + 1): (0.0, [index]) for index in order}
        for size in range(2, count + 1):
            for start in range(count - size + 1):
                end, options = start + size, []
                for cut in range(start + 1, end):
                    (one, left), (other, right) = best[start, cut], best[cut, end]
                    gain = sum(swaps[first, second] for first in left for second in right)
                    swapped = gain > 0 and _moves(texts[start:cut]) and _moves(texts[cut:end])
                    joined = right + left if swapped else left + right
                    options.append((one + other + gain * swapped, joined))
                best[start, end] = max(options, key=lambda option: option[0])
        order = best[0, count][1]
    place = {phrase: index for index, phrase in enumerate(order)}
    margins = (odds if place[a] > place[b] else -odds for (a, b), odds in swaps.items())
    return order, 1 / (1 + math.exp(-min(margins, default=math.inf)))


def _moves(block: Sequence[str]) -> bool:
    """Whether a block can move: it splits no brackets, and no conjunction from its sides."""
    depths = list(accumulate((text == "（") - (text == "）") for text in block))
    return min(depths) == depths[-1] == 0 and _CONJUNCTIONS.isdisjoint((block[0], block[-1]))

"""Fits the compact engine's ranking weights, which also make its confidence mean what it says."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

from yiming.engines.compact.ranking import UNFITTED, Features
from yiming.names.gazetteer import Gazetteer
from yiming.names.parsing import Role, parse_name
from yiming.names.prompts import Query
from yiming.names.records import Place
from yiming.training.pairs import Pair

_GAP = "\0"
_PULL_TO_START = 0.5
_IMPOSSIBLE = -1e4


class DevWord(NamedTuple):
    """The one word of a dev name that goes by sound."""

    query: Query
    frame: str
    """The name's Chinese, with `_GAP` in the word's place."""
    references: tuple[str, ...]


def dev_words(dev: Sequence[Pair]) -> list[DevWord]:
    """The dev names that have a one-word specific.

    Names that the gazetteer settles are left out: they are easy, and never reach the engine.
    """
    gazetteer = Gazetteer.load()
    found = []
    for query, references, *_ in dev:
        parts = parse_name(query.name, query.category, query.country).parts
        words = [part.text for part in parts if part.role is Role.SPECIFIC]
        if len(words) != 1 or gazetteer.specific(words[0], query.country):
            continue
        if not gazetteer.lookup(Place(*query[:3])):
            frame = "".join((*part.renderings, _GAP)[0] for part in parts)
            found.append(DevWord(Query(words[0], country=query.country), frame, references))
    return found


def fit_ranking(
    words: Sequence[DevWord], found: Sequence[Features], first: Mapping[str, float]
) -> dict[str, float]:
    """The weights, near `first`, under which the right ones of the candidates are likeliest."""
    width = 1 + max(map(len, found), default=0)
    # Column 0 is "none of these", whose features are all zero.
    features = torch.zeros(len(found), width, len(UNFITTED), dtype=torch.float64)
    absent = torch.ones(len(found), width, dtype=torch.bool)
    wrong = torch.ones_like(absent)
    for row, (candidates, (_, frame, references)) in enumerate(zip(found, words, strict=True)):
        right = [frame.replace(_GAP, text) in references for text in candidates]
        for column, values in enumerate(candidates.values(), 1):
            features[row, column] = torch.tensor(values, dtype=torch.float64)
        absent[row, : len(right) + 1] = False
        wrong[row, : len(right) + 1] = ~torch.tensor([not any(right), *right])

    start = torch.tensor([first[name] for name in UNFITTED], dtype=torch.float64)
    weights = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        chances = (features @ weights).masked_fill(absent, _IMPOSSIBLE).log_softmax(-1)
        value = -chances.masked_fill(wrong, _IMPOSSIBLE).logsumexp(-1).sum()
        value = value + _PULL_TO_START * (weights - start).square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return {name: round(weight, 3) for name, weight in zip(UNFITTED, weights.tolist(), strict=True)}

"""Weighted examples into batches of token ids."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from yiming.engines.compact.vocabulary import (
    HINT,
    LONGEST_PIECE,
    LONGEST_PROMPT,
    SPECIAL_TOKENS,
    WORD_END,
    Countries,
    Vocabulary,
    hint,
    is_word,
)
from yiming.names.chinese import ALL_HAN
from yiming.names.prompts import Layout, Query, Variant

PADDING, START, END, UNKNOWN = range(len(SPECIAL_TOKENS))
_WORD_DROPOUT = 0.6
_MOST_WORDS = 24_000
_SUBWORDS = 2000


class Example(NamedTuple):
    query: Query
    answer: str
    weight: float = 1.0
    """How often it is drawn, relative to the others."""
    exception: bool = False
    """An answer to tie to the word itself, and not to learn from its letters."""
    hint_dropout: float = 0.25
    """How often its prompt is shown without the hint."""


def build_vocabularies(
    examples: Sequence[Example],
    words: Sequence[str],
    variant: Variant,
    countries: Countries,
    hints: bool,
) -> tuple[Vocabulary, list[str]]:
    """The source vocabulary and the target tokens. Only `words` get a token of their own."""
    queries = dict.fromkeys(example.query for example in examples)
    tokens = Counter(token for query in queries for token in variant.tokens(query))
    if hints:
        tokens.update(token for query in queries for token in hint(query))
    marks = sorted(t for t, count in tokens.items() if not is_word(t) and count >= _least(t))
    if variant.layout is Layout.BASE:
        frequent = [token for token, _ in tokens.most_common(_SUBWORDS // 2) if is_word(token)]
        words = frequent + _subwords(filter(is_word, tokens))
    source = dict.fromkeys([*SPECIAL_TOKENS, *marks, *words[:_MOST_WORDS]])
    characters = sorted({character for example in examples for character in example.answer})
    return Vocabulary(source, variant, countries), [*SPECIAL_TOKENS, *characters]


class Sampler:
    """Draws each step's examples by weight. A step depends on its number and its seed alone."""

    def __init__(
        self, examples: Sequence[Example], source: Vocabulary, target: Sequence[str]
    ) -> None:
        target_ids = {token: number for number, token in enumerate(target)}
        encode = cache(source.encode)
        prompts, answers, kept = [], [], []
        for example in examples:
            prompt = encode(example.query)
            answer = [START, *(target_ids.get(c, UNKNOWN) for c in example.answer), END]
            if max(len(prompt), len(answer)) <= LONGEST_PROMPT // 2:
                prompts.append(prompt)
                answers.append(answer)
                kept.append(example)
        self._prompts, self._answers = padded(prompts), padded(answers)
        self._cumulative = np.cumsum([example.weight for example in kept])
        self._word_dropout = np.array([0 if each.exception else _WORD_DROPOUT for each in kept])
        self._hint_dropout = np.array([each.hint_dropout for each in kept])
        self._hint = source.ids.get(HINT, -1)
        # Without letter sequences the word is all that there is to read.
        spelled = source.variant.layout is not Layout.BASE
        self._droppable = np.array([spelled and is_word(token) for token in source.ids])

    def digest(self) -> str:
        """The same for two samplers only if they draw the same examples."""
        weights = self._cumulative.astype(np.float32)
        arrays = (self._prompts, self._answers, weights, self._word_dropout, self._hint_dropout)
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def batches(
        self, seed: int, step: int, size: int, lengths: Sequence[int]
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """A step's prompts and answers, parted at the prompt `lengths` to save padding.

        Word tokens and hints are hidden at random, so that the letters must suffice.
        """
        random = np.random.default_rng([seed, step])
        rows = np.searchsorted(self._cumulative, random.random(size) * self._cumulative[-1])
        prompts, answers = self._prompts[rows], self._answers[rows]
        no_word = random.random(size) < self._word_dropout[rows]
        prompts[self._droppable[prompts] & no_word[:, None]] = UNKNOWN
        no_hint = random.random(size) < self._hint_dropout[rows]
        prompts[((prompts == self._hint).cumsum(1) > 0) & no_hint[:, None]] = PADDING
        groups = np.searchsorted(lengths, (prompts != PADDING).sum(1))
        for group in np.unique(groups):
            yield trimmed(prompts[groups == group]), trimmed(answers[groups == group])


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int32]:
    """Rows of token ids as one array, with padding after the shorter ones."""
    lengths = np.array([len(row) for row in rows])
    array = np.full((len(rows), lengths.max()), PADDING, dtype=np.int32)
    array[np.arange(lengths.max()) < lengths[:, None]] = list(chain.from_iterable(rows))
    return array


def trimmed(rows: NDArray[np.int32]) -> Tensor:
    """Padded rows as a tensor, without the columns that are all padding."""
    return torch.from_numpy(rows[:, (rows != PADDING).any(0)]).long().contiguous()


def _subwords(words: Iterable[str]) -> list[str]:
    """Every letter of these words, and their commonest runs of letters."""
    runs = Counter(
        spelled[start : start + size]
        for spelled in (word.lower() + WORD_END for word in words)
        for size in range(1, LONGEST_PIECE + 1)
        for start in range(len(spelled) - size + 1)
    )
    return [*sorted(run for run in runs if len(run) == 1), *dict(runs.most_common(_SUBWORDS))]


def _least(token: str) -> int:
    """A rare accent is better read as its plain letter, and a rare country as elsewhere."""
    rare = token.startswith("[country") or not (token.isascii() or ALL_HAN.fullmatch(token))
    return 20 if rare else 1

"""Repetition in a translation beyond what its source has.

Repeats are sought among letters and digits alone, so they are found alike in scripts without
spaces, inside words, and across changes of punctuation.
"""

from functools import cached_property
from typing import NamedTuple

import regex

from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.text.words import quoted, size_of, words_of

_LAUGHTER = frozenset("哈呵嘿嘻啊ㅋㅎㅠㅜ하wkhajeахه5ーあは")
_SYMBOL_LOOP = regex.compile(r"(([^\w\s]{1,3})(?:\s?\2){2,})")
_LONGEST_SYMBOL_LOOP = 20
_LEAST_PHRASE = 9
"""Letters in the shortest passage that counts when it recurs away from its first place."""


class _Repeat(NamedTuple):
    """Letters from `start` to `end` that also stand `distance` earlier."""

    start: int
    end: int
    distance: int

    @property
    def times(self) -> int:
        """How often the passage stands in a row; 1 if something else comes between."""
        return 1 + (self.end - self.start) // self.distance


class _Letters:
    """A text's letters and digits, and the repeats among them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letters = "".join(word.key for word in words_of(text))
        self.size = size_of(text)
        self.scale = self.size / max(1, len(self.letters))
        self.repeats = _maximal_repeats(self.letters, max(2, round(5 / (self.scale or 1))))

    def unit(self, repeat: _Repeat) -> str:
        start = repeat.start - repeat.distance
        return self.letters[start : min(repeat.start, repeat.end - repeat.distance)]

    def size_of(self, repeat: _Repeat) -> float:
        return size_of(self.letters[repeat.start : repeat.end])

    def looped(self) -> float:
        """The size of all that repeats what stands just before it."""
        return self._covered([repeat for repeat in self.repeats if repeat.times > 1])

    def redundant(self, least: float = _LEAST_PHRASE) -> float:
        """The size of all loops, and of all recurring passages of at least `least` letters."""
        return self._covered([r for r in self.repeats if r.times > 1 or self.size_of(r) >= least])

    def passage(self, repeat: _Repeat) -> str:
        start = repeat.start - repeat.distance
        last = start + len(self.unit(repeat)) - 1
        return quoted(self.text[self._places[start] : self._places[last] + 1])

    def is_punctuated(self, repeat: _Repeat) -> bool:
        """Whether punctuation parts a loop's first two turns, wherever they are taken to meet."""
        turn = self._places[repeat.start - 1], self._places[repeat.end - repeat.distance]
        return regex.search(r"[\p{P}--[-'’]]", self.text[turn[0] : turn[1]], regex.V1) is not None

    @cached_property
    def _places(self) -> list[int]:
        return [word.start + i for word in words_of(self.text) for i in range(len(word.key))]

    def _covered(self, repeats: list[_Repeat]) -> float:
        return self.scale * len({i for repeat in repeats for i in range(repeat.start, repeat.end)})


def find_repetition(source: str, translation: str) -> Finding | None:
    """A passage that loops, or that recurs so often that it fills much of the translation."""
    ours = _Letters(translation)
    reason = _loop(source, ours) or _recurrence(source, ours) or _symbol_loop(source, translation)
    return Finding(HallucinationKind.REPETITION, reason) if reason else None


def excess_repetition(source: str, translation: str) -> float:
    """The share of the translation that repeats itself, less the source's and a usual tenth."""
    ours, theirs = (
        text.redundant(5) / (text.size + 10) for text in map(_Letters, (translation, source))
    )
    return max(0.0, ours - theirs - 0.1)


def _loop(source: str, ours: _Letters) -> str | None:
    loops = [repeat for repeat in ours.repeats if _is_loop(ours, repeat)]
    if not loops or ours.looped() <= 2.5 * _Letters(source).looped() + 5:
        return None
    loop = max(loops, key=ours.size_of)
    return f"{ours.passage(loop)} stands {loop.times} times in a row"


def _recurrence(source: str, ours: _Letters) -> str | None:
    redundant, least = ours.redundant(), max(35, 0.3 * ours.size)
    if redundant <= least or redundant - 1.5 * _Letters(source).redundant(5) <= least:
        return None
    example = ours.passage(max(ours.repeats, key=ours.size_of))
    return f"{redundant / ours.size:.0%} of the translation repeats passages such as {example}"


def _symbol_loop(source: str, translation: str) -> str | None:
    theirs, ours = (
        max((loop for loop, _ in _SYMBOL_LOOP.findall(text)), key=len, default="")
        for text in (source, translation)
    )
    if len(ours) <= max(_LONGEST_SYMBOL_LOOP, 3 * len(theirs)):
        return None
    return f"{quoted(ours, 12)} runs on for {len(ours)} characters"


def _is_loop(text: _Letters, repeat: _Repeat) -> bool:
    """Whether a repeat is more than emphasis, reduplication, laughter or a round number."""
    if repeat.times < 2:
        return False
    unit = text.unit(repeat)
    if not any(map(str.isalpha, unit)) or (len(unit) <= 2 and _LAUGHTER.issuperset(unit)):
        return repeat.times >= 12
    size = size_of(unit)
    if repeat.times > 2:
        return repeat.times >= (3 if size >= 5 else 4 if size >= 2 else 8)
    # A sentence may well begin with the words that ended the last one.
    whole = size >= max(10, 0.4 * text.size)
    return whole or size >= 35 or (size >= 16 and not text.is_punctuated(repeat))


def _maximal_repeats(letters: str, least: int) -> list[_Repeat]:
    """Each longest stretch, of at least `least` letters, that also starts earlier."""
    repeats, end = [], 0
    for start in range(1, len(letters) - least + 1):
        stop = max(end + 1, start + least)
        if stop > len(letters):
            break
        earlier = letters.rfind(letters[start:stop], 0, stop - 1)
        while earlier >= 0:
            end, distance = stop, start - earlier
            while end < len(letters) and letters[end] == letters[end - distance]:
                end += 1
            repeats.append(_Repeat(start, end, distance))
            stop = end + 1
            earlier = letters.rfind(letters[start:stop], 0, end) if end < len(letters) else -1
    return repeats

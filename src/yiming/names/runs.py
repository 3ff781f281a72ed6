"""Finding the runs of a name's words that a table of names holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from yiming.names.words import PUNCTUATION, name_key, words_key

_SEARCHES_WORTH_AN_INDEX = 1000
"""Listing the words that open a key would slow a short list, and speeds up a long one."""


class Runs:
    """Searches names for a table's `name_key`s. `keys_from` gives those with a prefix."""

    def __init__(self, keys_from: Callable[[str], Iterable[str]]) -> None:
        self._keys_from = keys_from
        self._openers: frozenset[str] | None = None
        self._searches = 0
        self._opened_by = lru_cache(maxsize=65536)(self._keys_opened_by)

    def __reduce__(self) -> tuple[type["Runs"], tuple[Callable[[str], Iterable[str]]]]:
        return Runs, (self._keys_from,)

    def within(self, words: Sequence[str], least: int = 1) -> Iterator[tuple[int, int, str]]:
        """The start, end and key of each run of `least` words or more: leftmost, then longest."""
        for start in range(len(words) - least + 1):
            word = words[start]
            is_plain = self._openers is not None and word.isascii() and word.isalpha()
            if is_plain and word.lower() not in (self._openers or ()):
                continue
            keys, longest = self._opened_by(word)
            for end in range(min(len(words), start + longest), start + least - 1, -1):
                if words[end - 1] in PUNCTUATION:
                    continue
                if (key := words_key(words[start:end])) in keys:
                    yield start, end, key

    def _keys_opened_by(self, word: str) -> tuple[frozenset[str], int]:
        """The keys that begin with a word, and the most words that a run of one can have."""
        self._searches += 1
        if self._searches == _SEARCHES_WORTH_AN_INDEX:
            self._openers = frozenset(key.partition(" ")[0] for key in self._keys_from(""))
        if not (first := words_key([word])):
            return frozenset(), 0
        keys = frozenset([*self._keys_from(f"{first} "), *self._keys_from(f"{first}\t")])
        # Hyphens and commas count as words in a name, though not in a key.
        return keys, max((2 * key.count(" ") + 1 for key in keys), default=0)


def spans_of(words: Sequence[str], names: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The start and end of each run that is one of a few names."""
    keys = set(map(name_key, names))
    return ((start, end) for start, end, _ in Runs(lambda _: keys).within(words))

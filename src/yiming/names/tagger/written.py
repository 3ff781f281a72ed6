"""A name as it is written: its words, each with its place and its capitals in the original."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from yiming.names.categories import category_of, group_of
from yiming.names.words import PUNCTUATION, fold, name_words

_PIECE = re.compile(r"[^\W_]+(?:['’][^\W_]+)*|[-–—/(),&@#;:]")
_LONGEST_ACRONYM = 4


class WrittenWord(NamedTuple):
    text: str
    """As `name_words` gives it."""
    key: str
    """Its `name_key`, or the mark itself."""
    shape: str
    start: int
    end: int


class WrittenName(NamedTuple):
    name: str
    words: tuple[WrittenWord, ...]
    kind: str
    """The category as the row gives it, such as shop=florist, which says more than shop."""
    category: str
    group: str
    country: str

    def key(self, start: int, end: int) -> str:
        """The dictionary's key for a run of words."""
        if end - start == 1:
            return self.words[start].key
        return " ".join([w.key for w in self.words[start:end] if w.key not in PUNCTUATION])

    def text(self, start: int, end: int) -> str:
        return " ".join([word.text for word in self.words[start:end]])

    def original(self, start: int, end: int) -> str:
        """A run of words letter for letter, as H&M or Be At One."""
        return " ".join(self.name[self.words[start].start : self.words[end - 1].end].split())


def written_name(name: str, kind: str, country: str) -> WrittenName:
    texts = name_words(name)
    spans = _spans(name, texts)
    # A list in capitals says nothing by them, but a short word that stands alone does.
    has_case = not (name.isupper() or name.islower()) or len(name) <= _LONGEST_ACRONYM
    words = tuple(
        WrittenWord(text, _key(text), _shape(text, name[start:end], has_case), start, end)
        for text, (start, end) in zip(texts, spans, strict=True)
    )
    category = category_of(kind)
    kind = kind.strip().lower() if "=" in kind else category
    return WrittenName(name, words, kind, category, group_of(category), country)


def _key(word: str) -> str:
    return fold(word).replace("'", "").replace("’", "")


def _spans(name: str, words: tuple[str, ...]) -> list[tuple[int, int]]:
    """Where each word stands in the name. An abbreviation's words share its place."""
    pieces = list(_PIECE.finditer(name))
    if len(pieces) == len(words):
        return [piece.span() for piece in pieces]
    matcher = SequenceMatcher(None, [_key(p[0]) for p in pieces], list(map(_key, words)), False)
    spans: list[tuple[int, int]] = []
    for _, first, last, start, end in matcher.get_opcodes():
        if last - first == end - start:
            spans += [piece.span() for piece in pieces[first:last]]
        elif last > first:
            spans += [(pieces[first].start(), pieces[last - 1].end())] * (end - start)
        else:
            after = spans[-1][1] if spans else 0
            spans += [(after, after)] * (end - start)
    return spans


def _shape(word: str, original: str, has_case: bool) -> str:
    if word in PUNCTUATION or not any(map(str.isalnum, original)):
        return "mark"
    if any(map(str.isdigit, word)):
        return f"digits{min(len(word), 4)}" if word.isdigit() else "code"
    if len(word) == 1:
        return "letter"
    if len(original) < len(word) - 1:
        return "abbreviation"
    if word.endswith("'s"):
        return "possessive"
    if not has_case:
        return "title" if re.search("[aeiouy]", fold(word)) else "capitals"
    if original.isupper():
        return "capitals" if len(word) <= _LONGEST_ACRONYM else "long capitals"
    if original.islower():
        return "lower"
    plain = original[1:].islower() or original.startswith(("Mc", "Mac", "O'", "De", "La"))
    return "title" if plain else "mixed"

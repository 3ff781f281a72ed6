"""Find terms in a text by its language's rules for word boundaries and case."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import regex
from rapidfuzz.distance import Prefix

from yiming.evaluation.text.lemmas import has_lemmas, lemma_of
from yiming.evaluation.text.word_breaks import word_spans
from yiming.languages import fold_case, language_of

# Differences that writers treat as optional, and marks that they treat as spaces.
_SAME = str.maketrans("أإآٱىةё’-‐‑–_", "اااايهе'     ")
_IGNORED = regex.compile(r"[\p{Cf}\u0640\u064b-\u0652\u0670\u093c]")
_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Hangul}]]"
_IS_LETTER = regex.compile(_LETTER, regex.V1)
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ARABIC_PREFIX = "(?:[وف]?(?:[بك]?ال|لل|[بل])?)"
_ARABIC_SUFFIX = "(?:ك|كم|ه|ها|هم|نا|ي)?"
_MALAY_SUFFIX = "(?:nya|mu|ku|lah|kah)?"
_SEGMENTED = ("ja", "ko", "th", "zh")


class Occurrence(NamedTuple):
    term: str
    start: int
    end: int


class TermMatcher:
    """Terms of one language. A term that ends in `*` also matches longer words.

    `inflected` accepts other forms of a term, and the term inside a compound. `exact_case` is for
    terms that case tells apart, such as German Sie and sie.
    """

    def __init__(
        self, terms: Iterable[str], language: str, inflected: bool = False, exact_case: bool = False
    ) -> None:
        self._language = language
        self._inflected = inflected
        self._folding = _folding(language, exact_case)
        # A term's longest word is sought first, which is far quicker than its pattern.
        self._terms = [
            (max((self._stem(word) for word in words), key=len), term, words)
            for term in dict.fromkeys(terms)
            if (words := self._words(term))
        ]

    def find(self, text: str) -> list[str]:
        """The terms that the text holds, in the order in which they were given."""
        text = unicodedata.normalize("NFC", text)
        return list(dict.fromkeys(found.term for found in self.occurrences(text)))

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        """Each place where a term stands in a text that is in NFC."""
        found = list(self._by_pattern(text))
        yield from found
        matched = {occurrence.term for occurrence in found}
        # A language's lemmas take a second to load, so they are asked only for a missing term.
        is_missing = any(term not in matched for _, term, _ in self._terms)
        if is_missing and self._inflected and has_lemmas(self._language):
            yield from (each for each in self._by_lemma(text) if each.term not in matched)

    def _by_lemma(self, text: str) -> Iterator[Occurrence]:
        """Forms that change the stem, which no ending describes: Tücher, людей, chevaux."""
        if not self._terms:
            return
        words = list(_WORD.finditer(text))
        lemmas = [lemma_of(word[0], self._language) for word in words]
        for index, lemma in enumerate(lemmas):
            # The last part of a German compound is inflected as it is alone.
            ends = range(len(lemma) - 3) if self._language == "de" else ()
            for first in {lemma, *(lemma[start:] for start in ends)}:
                for term, rest in self._lemmas.get(first, ()):
                    if lemmas[index + 1 : index + 1 + len(rest)] == rest:
                        yield Occurrence(term, words[index].start(), words[index + len(rest)].end())

    @cached_property
    def _lemmas(self) -> dict[str, list[tuple[str, list[str]]]]:
        """By the lemma of its first word, each term of plain words with its other lemmas."""
        index = defaultdict(list)
        for _, term, words in self._terms:
            lemmas = [lemma_of(word, self._language) for word in _WORD.findall(term)]
            if all(map(_LETTERS.fullmatch, words)) and lemmas:
                index[lemmas[0]].append((term, lemmas[1:]))
        return index

    def _by_pattern(self, text: str) -> Iterator[Occurrence]:
        folded = text.translate(self._folding)
        held = [(term, words) for longest, term, words in self._terms if longest in folded]
        if not held:
            return
        places = [i for i, character in enumerate(text) for _ in self._folding[ord(character)]]
        spans = None
        if self._language in _SEGMENTED and not self._inflected:
            spans = {edge for span in word_spans(text, self._language) for edge in span}
        for term, words in held:
            open_ended = term.endswith("*")
            pattern = _pattern(words, self._language, self._inflected, open_ended)
            for match in pattern.finditer(folded):
                start, end = places[match.start()], places[match.end() - 1] + 1
                if spans is None or (start in spans and (open_ended or end in spans)):
                    yield Occurrence(term, start, end)

    def _words(self, term: str) -> tuple[str, ...]:
        folded = unicodedata.normalize("NFC", term).translate(self._folding)
        return tuple(folded.strip().removesuffix("*").split())

    def _stem(self, word: str) -> str:
        return _stem(word, self._language) if self._inflected else word


def holds_term(text: str, term: str, language: str, inflected: bool = False) -> bool:
    """Whether the text holds one term; see `TermMatcher`."""
    return bool(TermMatcher([term], language, inflected).find(text))


class _Folding(dict[int, str]):
    """A table for `str.translate`. Folding character by character keeps positions traceable."""

    def __init__(self, language: str, exact_case: bool) -> None:
        self._language, self._exact_case = language, exact_case

    def __missing__(self, code: int) -> str:
        text = unicodedata.normalize("NFKC", chr(code))
        text = text if self._exact_case else fold_case(text, self._language)
        self[code] = _IGNORED.sub("", text).translate(_SAME)
        return self[code]


_folding = cache(_Folding)


@lru_cache(maxsize=4096)
def _pattern(
    words: tuple[str, ...], language: str, inflected: bool, open_ended: bool
) -> regex.Pattern[str]:
    parts = [_word_pattern(word, language, inflected) for word in words]
    body = (r"\s*" if language in _SEGMENTED else r"\s+").join(parts)
    compound = inflected and language == "de" and len(words[0]) >= 4
    before = f"(?<!{_LETTER})" if _IS_LETTER.match(words[0]) and not compound else ""
    closed = _IS_LETTER.match(words[-1][-1]) and not compound and not open_ended
    return regex.compile(before + body + (f"(?!{_LETTER})" if closed else ""), regex.V1)


def _word_pattern(word: str, language: str, inflected: bool) -> str:
    stem = _stem(word, language) if inflected else word
    pattern: str = regex.escape(stem)
    if inflected and language == "ar" and len(word) == 3 and word.endswith("ه"):
        pattern += "(?:ه|ا?ت)"  # The feminine ending changes before a suffix: سلة, سلتك.
    elif inflected and language_of(language).spaced and _LETTERS.match(word[-1]):
        longest = len(word) - len(stem) + _longest_ending(word, language)
        pattern += rf"[\p{{L}}\p{{M}}]{{0,{longest}}}"
    # Clitics are written onto the word; on two letters they would make other words.
    if language == "ar" and len(word) > 2:
        return _ARABIC_PREFIX + pattern + _ARABIC_SUFFIX
    return pattern + _MALAY_SUFFIX if language in ("id", "ms") else pattern


def _longest_ending(word: str, language: str) -> int:
    """A short word takes only a short ending, or "car" would match "carpet"."""
    if language in ("kk", "tr") and len(word) > 2:
        return 12
    return min(len(word) // 2, 4)


def _stem(word: str, language: str) -> str:
    """The beginning of a word that its inflected forms share."""
    if not _LETTERS.fullmatch(word):
        return word
    if language == "ko":
        return word.removesuffix("하다") or word
    if language in ("kk", "tr"):  # The last consonant softens before a vowel: kitap, kitabı.
        return word[:-1] if len(word) > 4 and word[-1] in "çkptкқп" else word
    if language == "ar":
        word = word.removeprefix("ال") if len(word) > 4 else word
        return word.removesuffix("ه") if len(word) > 2 else word
    if language in ("id", "ms", *_SEGMENTED) or len(word) <= 3:
        return word
    stemmer = _stemmer(language)
    shared = Prefix.similarity(word, stemmer.stemWord(word)) if stemmer else len(word) - 1
    return word[: max(shared, len(word) - 3, 3)]


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    name = language_of(language).name.lower()
    return Stemmer.Stemmer(name) if name in Stemmer.algorithms() else None

"""Seeded noise for a source text: TransBench's disordered words, misspellings and mixed terms.

Numbers, codes, links and markup are never altered, so the clean reference stays right.
"""

import csv
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from random import Random

import regex

from yiming.errors import InputError
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.segments import clean_segment
from yiming.evaluation.text.word_breaks import morphemes, word_spans
from yiming.evaluation.text.words import language_data, words_of
from yiming.languages import language_of, normalise_language

PERTURBATIONS = ("word-order", "spelling", "terminology")

_WORDS_PER_CHANGE = 7
_CLUSTER = regex.compile(r"\X")

_Span = tuple[int, int]
_Edit = tuple[int, int, str]


def perturb(
    text: str,
    language: str,
    kind: str,
    seed: int = 0,
    terms: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """The text with noise of one kind in about one word of seven; unchanged if it offers no place.

    The noise depends on the text and the seed alone. `terms` gives stand-ins for terms of the
    source, which are preferred to the built-in ones.
    """
    if kind not in PERTURBATIONS:
        raise InputError(f"unknown perturbation {kind!r}; use one of {', '.join(PERTURBATIONS)}")
    language, clean = normalise_language(language), clean_segment(text)
    random = Random(f"{seed} {kind} {clean}")
    words = _word_spans(clean, language)
    if kind == "word-order":
        edits = _swaps(clean, words, random)
    elif kind == "spelling":
        edits = _misspellings(clean, words, language, random)
    else:
        own = _term_swaps(clean, TermMatcher(terms or (), language), terms or {}, random)
        edits = own + _term_swaps(clean, *_built_in_terms(language), random)
    return _apply(clean, edits, max(1, round(len(words) / _WORDS_PER_CHANGE))) if edits else text


def _apply(text: str, edits: list[_Edit], count: int) -> str:
    """Make the first `count` edits that do not overlap."""
    chosen: list[_Edit] = []
    for edit in edits:
        if len(chosen) < count and all(
            edit[1] <= start or end <= edit[0] for start, end, _ in chosen
        ):
            chosen.append(edit)
    for start, end, replacement in sorted(chosen, reverse=True):
        text = text[:start] + replacement + text[end:]
    return unicodedata.normalize("NFC", text)


def _word_spans(text: str, language: str) -> list[_Span]:
    """The words that noise may touch. A Japanese word keeps its particles and endings."""
    runs = [word for word in words_of(text) if word.is_plain]
    if language_of(language).spaced:
        return [(word.start, word.end) for word in runs]
    free = {i for word in runs if word.script != "Latin" for i in range(word.start, word.end)}
    spans = [span for span in word_spans(text, language) if free.issuperset(range(*span))]
    if language != "ja":
        return spans
    bound = {
        morpheme.start
        for morpheme in morphemes(text, language)
        if {"助詞", "助動詞", "接尾", "非自立"}.intersection(morpheme.features[:2])
    }
    phrases: list[_Span] = []
    for start, end in spans:
        joined = phrases and start in bound and phrases[-1][1] == start
        phrases.append((phrases.pop()[0] if joined else start, end))
    return phrases


def _swaps(text: str, words: list[_Span], random: Random) -> list[_Edit]:
    """Exchange words that are next, or next but one, to each other within a clause."""
    edits = [
        (a, d, text[c:d] + text[b:c] + text[a:b])
        for index, (a, b) in enumerate(words)
        for c, d in words[index + 1 : index + 3]
        if text[a:b] != text[c:d] and not regex.search(r"[^\p{L}\p{M}\s]", text[b:c])
    ]
    edits = [edit for edit in edits if edit[2] != text[edit[0] : edit[1]]]
    return random.sample(edits, len(edits))


def _misspellings(text: str, words: list[_Span], language: str, random: Random) -> list[_Edit]:
    edits = []
    for start, end in random.sample(words, len(words)):
        word = text[start:end]
        slips = [forms for slip in _slips(word, language) if (forms := slip(word, language))]
        if slips:
            edits.append((start, end, random.choice(random.choice(slips))))
    if not edits and not language_of(language).spaced:
        edits = [(a, b, form) for a, b in words for form in _transposed(text[a:b], language)]
        random.shuffle(edits)
    return edits


def _slips(word: str, language: str) -> list[Callable[[str, str], list[str]]]:
    """The mistakes that people make in a word's script."""
    if language in ("ja", "ko", "zh"):
        return [_confused]
    if any(map(str.isupper, word[1:])) and not word.isupper():  # iPhone, eBay
        return []
    if len(word) < 4:
        return [_confused]
    return [_confused, _transposed, _dropped_or_doubled]


def _confused(word: str, language: str) -> list[str]:
    """A character for one that sounds or looks alike, or whose key is beside it."""
    letters = unicodedata.normalize("NFD", word) if language == "ko" else word
    return [
        letters[:index] + (other.upper() if letter.isupper() else other) + letters[index + 1 :]
        for index, letter in enumerate(letters)
        for other in _confusions(language).get(letter.lower(), "")
        if other.upper() != letter
    ]


def _transposed(word: str, _: str) -> list[str]:
    letters = _CLUSTER.findall(word)
    first = 1 if len(letters) > 3 else 0
    return [
        "".join([*letters[:i], letters[i + 1], letters[i], *letters[i + 2 :]])
        for i in range(first, len(letters) - 1)
        if letters[i] != letters[i + 1]
    ]


def _dropped_or_doubled(word: str, _: str) -> list[str]:
    letters = _CLUSTER.findall(word)
    return [
        "".join([*letters[:i], letters[i] * times, *letters[i + 1 :]])
        for i in range(1, len(letters))
        for times in (0, 2)
    ]


@cache
def _confusions(language: str) -> dict[str, str]:
    data = language_data("misspellings")
    groups = data["homophones"].get(language, "").split()
    for script in language_of(language).scripts:
        groups += data["confusions"].get(script, "").split()
        for row in data["keyboards"].get(script, ()):
            groups += [row[i : i + 2] for i in range(len(row) - 1)]
    # A keyboard has only its own language's accents, so a slip loses an accent and never adds one.
    others: dict[str, str] = {}
    for group in groups:
        for letter in group:
            choices = group[0] if group[0].isascii() and not group.isascii() else group
            others[letter] = others.get(letter, "") + choices.replace(letter, "")
    return others


def _term_swaps(
    text: str, matcher: TermMatcher, stand_ins: Mapping[str, Sequence[str]], random: Random
) -> list[_Edit]:
    free = {i for word in words_of(text) for i in range(word.start, word.end)}
    edits = []
    for term, start, end in matcher.occurrences(text):
        choices = [other for other in stand_ins[term] if other.lower() != text[start:end].lower()]
        if choices and start in free:
            other = random.choice(choices)
            edits.append(
                (start, end, other[0].upper() + other[1:] if text[start].isupper() else other)
            )
    return random.sample(edits, len(edits))


@cache
def _built_in_terms(language: str) -> tuple[TermMatcher, dict[str, list[str]]]:
    """For each term, its synonyms, and its English word (for English, other languages' words)."""
    table = files("yiming.evaluation") / "data" / "mixed_terms.tsv"
    donors = ("de", "es", "zh") if language == "en" else ("en",)
    stand_ins = {}
    for concept in csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        synonyms = concept[language].split("|")
        foreign = [concept[donor].split("|")[0] for donor in donors]
        for term in synonyms:
            stand_ins[term] = [other for other in synonyms if other != term] + foreign
    return TermMatcher(stand_ins, language), stand_ins

"""Names that may have been replaced or translated."""

import re
from collections.abc import Iterator

import numpy as np
from anyascii import anyascii
from rapidfuzz import fuzz

from yiming.evaluation.critical.findings import CriticalKind, Span
from yiming.evaluation.critical.suspects import Suspect, match_features
from yiming.evaluation.encoders.alignment import AlignedText
from yiming.evaluation.text.capitals import has_usual_capital
from yiming.evaluation.text.lemmas import is_dictionary_word
from yiming.evaluation.text.words import Word, words_of
from yiming.languages import language_of

_CASED_SCRIPTS = {"Latin", "Cyrillic", "Grek"}
_NO_NAME = re.compile(r"i'|(?:mrs?|ms|dr)$")
_SAME_SPELLING = 0.85
# Consonants that transcription confuses are made one, and vowels are dropped.
_SOUNDS = str.maketrans("bvwfdgqcjzxr", "pppptkkksssl", "aeiouyh '-.`")


def name_suspects(
    ours: AlignedText, theirs: AlignedText, language: str, other_language: str
) -> Iterator[Suspect]:
    """The names of one text that the other does not spell alike."""
    if not (names := _names(ours.text, language)):
        return
    other_text = anyascii(theirs.text).lower()
    other_names = _names(theirs.text, other_language)
    other_scripts = language_of(other_language).scripts
    for words in names:
        spellings = [anyascii(word.key).removesuffix("'s") for word in words]
        copied = [fuzz.partial_ratio(spelling, other_text) / 100 for spelling in spellings]
        span = (words[0].start, words[-1].end)
        tokens = ours.tokens_in(span)
        if min(copied) > _SAME_SPELLING or not len(tokens):
            continue
        # Even a wrong name is aligned with the name in its place, since both have one context.
        partners = ours.cosines[tokens].argmax(1)
        partner = int(partners[ours.best[tokens].argmax()])
        nearby = theirs.spans[max(0, partner - 4) : partner + 5]
        nearby_text = anyascii(theirs.text[nearby[0, 0] : nearby[-1, 1]]).lower()
        rival = _name_at(other_names, int(theirs.spans[partner, 0]))
        same_script = words[0].script in other_scripts
        sound = fuzz.partial_ratio(_sounds("".join(spellings)), _sounds(nearby_text)) / 100
        partner_match = float(theirs.best_lexical[partners].mean())
        features = match_features(ours, tokens) | {
            "partner_match": partner_match,
            "better_side": max(partner_match, float(ours.best_lexical[tokens].mean())),
            "same_place": float((ours.best[tokens] - ours.best_lexical[tokens]).mean()),
            "worst_nearby": float(theirs.best_lexical[max(0, partner - 1) : partner + 2].min()),
            "copied": max(copied),
            "copied_in_script": max(copied) * same_script,
            "least_copied": min(copied),
            "same_script": same_script,
            "sound": sound,
            "sounds": min(6, len(_sounds("".join(spellings)))),
            "is_ordinary": sum(is_dictionary_word(w.key, language) for w in words) / len(words),
            "is_acronym": words[0].text.isupper(),
            "pieces": float(np.log(len(tokens))),
            "has_rival": rival is not None,
            "rival_is_new": rival is not None and _is_new(theirs.text[slice(*rival)], ours.text),
            "is_caseless": _CASED_SCRIPTS.isdisjoint(other_scripts),
            "their_text": float(theirs.best_lexical.mean()),
            "their_shortfall": float(theirs.shortfall[partners].mean()),
        }
        yield Suspect(CriticalKind.NAME, span, features, rival)


def _names(text: str, language: str) -> list[list[Word]]:
    """Runs of capitalised words. Where any word might have a capital, only unknown ones count."""
    names: list[list[Word]] = []
    usual_until = -2  # A label such as "Foreign Key" goes on as it begins.
    for word in words_of(text):
        if not (word.text[0].isupper() and len(word.text) > 1 and word.is_plain):
            continue
        is_usual = word.start == usual_until + 1 or has_usual_capital(text, word.start, language)
        if is_usual and _is_ordinary(word, language):
            usual_until = word.end if len(word.text) > 3 else usual_until
            continue
        if _NO_NAME.match(word.key):
            continue
        if names and text[names[-1][-1].end : word.start] == " ":
            names[-1].append(word)
        else:
            names.append([word])
    return names


def _is_ordinary(word: Word, language: str) -> bool:
    first = re.split("[-'’]", word.text if language == "de" else word.key)[0]
    return is_dictionary_word(first, language) or is_dictionary_word(first.lower(), language)


def _name_at(names: list[list[Word]], position: int) -> Span | None:
    spans = ((words[0].start, words[-1].end) for words in names)
    return next((span for span in spans if span[0] <= position < span[1]), None)


def _is_new(name: str, text: str) -> bool:
    return bool(fuzz.partial_ratio(anyascii(name).lower(), anyascii(text).lower()) < 70)


def _sounds(spelling: str) -> str:
    return re.sub(r"(.)\1+", r"\1", spelling.translate(_SOUNDS))

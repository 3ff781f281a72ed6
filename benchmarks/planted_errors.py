"""Critical errors planted in English sentences.

An English sentence with an error is wrong for each of its translations, as their source and as
their translation, so one planted sentence gives many rows.
"""

import random
import re
from collections import defaultdict

from babel import Locale

from yiming.evaluation.text.lemmas import is_dictionary_word, lemma_of
from yiming.evaluation.text.words import common_words

NEGATION = re.compile(
    r" not\b| never\b|(?<!ca)(?<!wo)n['’]t\b|(?<=can)['’n]o?t\b|\b[Nn]o (?=[a-z])"
    r"|(?<=\b[Ww]ith)out\b|\b[Nn]on-|-free\b|\bDo not "
)
AUXILIARY = re.compile(
    r"\b(?:is|are|was|were|will|would|can|could|should|must|(?:has|have|had)(?= \w+e[dn]\b))(?= )"
)
PAST = re.compile(r"(?<=\b(?:[Hh]e|[Ww]e) )\w+ed\b|(?<=he )said\b|(?<=[Tt]hey )\w+ed\b")
NAME = re.compile(r"(?:(?<=[a-z,] )|^)[A-Z][A-Za-z]+(?: [A-Z][a-z]+){0,2}\b")
CALENDAR = re.compile(r"day$|ber$|uary$|^(?:March|April|May|June|July|August|Mrs?|Ms)$")
COUNTRIES = set(Locale("en").territories.values())


def names_in(text):
    """Runs of capitalised words, outside titles in which every word has a capital."""
    if sum(word.islower() for word in text.split()) < len(text.split()) / 2:
        return []
    return [
        name
        for name in NAME.finditer(text)
        if not CALENDAR.search(name[0])
        and (name.start() or not is_dictionary_word(name[0].split()[0].lower(), "en"))
    ]


def name_type(name):
    """A rough type, so that a country is replaced by a country and a town by a town."""
    if name[0] in COUNTRIES:
        return "country"
    if re.search(r"(?:ish|[ic]an|ese|ench)$", name[0]):
        return "nationality"
    before = re.search(r"\b(in|the) $", name.string[: name.start()])
    return before and before[1], name[0].isupper(), name[0].count(" ")


def names_by_type(texts):
    names = defaultdict(set)
    for text in texts:
        for name in names_in(text):
            names[name_type(name)].add(name[0])
    return {key: sorted(alike) for key, alike in names.items()}


def plant(kind, text, names):
    """The text with one error and the span of the edit, or None if the text has no place for it."""
    generator = random.Random(kind + text)
    if not (edits := _edits(kind, text, generator, names)):
        return None
    old, new = generator.choice(edits)
    return text[: old.start()] + new + text[old.end() :], (old.start(), old.start() + len(new))


def _edits(kind, text, generator, names):
    if kind == "negation lost":
        cues = [cue for cue in NEGATION.finditer(text) if not text.startswith(" only", cue.end())]
        return [(cue, {"no ": "some ", "Do not ": "Please "}.get(cue[0], "")) for cue in cues]
    if kind == "negation gained" and not NEGATION.search(text):
        word = generator.choice(["not", "not", "not", "never"])
        edits = [(verb, f"{verb[0]} {word}") for verb in AUXILIARY.finditer(text)]
        edits += [(verb, f"did not {lemma_of(verb[0], 'en')}") for verb in PAST.finditer(text)]
        return edits or [(match, " without ") for match in re.finditer(" with ", text)]
    if kind == "name":
        edits = [(name, generator.choice(names[name_type(name)])) for name in names_in(text)]
        return [(name, other) for name, other in edits if other not in text]
    if kind == "omission":
        words = re.finditer(r" [a-z]{4,}\b(?![-'’])(?<!ly)", text)
        return [(word, "") for word in words if word[0][1:] not in common_words("en")]
    if kind == "number":
        numbers = re.finditer(r"\d+", text)
        return [(number, str(int(number[0]) + generator.randint(2, 40))) for number in numbers]
    return []

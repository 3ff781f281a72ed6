"""Recorded names as labels: the Chinese is cut into the dictionary's senses, where it can be."""

import re

from rapidfuzz.distance import Indel

from yiming.engines.rules.transcription import transcribe
from yiming.names.chinese import HAN
from yiming.names.tagger.dictionary import Dictionary, Tag
from yiming.names.tagger.lattice import Edge, edges_of
from yiming.names.tagger.written import WrittenName
from yiming.names.words import LINKING_WORDS, PUNCTUATION
from yiming.training.tagger.labels import LabelledName, LabelledPart, Reading

_LEFT_OVER = re.compile(f"[{HAN}·]+")
_TAKEN = "\0"
_LEAST_LIKENESS = 0.3


def aligned(name: WrittenName, chinese: str, dictionary: Dictionary) -> LabelledName | None:
    """The label, if the senses leave at most one run of words and one run of Chinese over."""
    parts: list[LabelledPart] = []
    free = set(range(len(name.words)))
    senses = [edge for edge in edges_of(name, dictionary) if edge.chinese]
    for edge in sorted(senses, key=lambda edge: (-len(edge.chinese), edge.end - edge.start)):
        span = range(edge.start, edge.end)
        if free.issuperset(span) and (place := chinese.find(edge.chinese)) >= 0:
            parts.append(_part(edge, place))
            free.difference_update(span)
            chinese = chinese.replace(edge.chinese, _TAKEN * len(edge.chinese), 1)
    own = [word for word in sorted(free) if name.words[word].key not in LINKING_WORDS | PUNCTUATION]
    rest = list(_LEFT_OVER.finditer(chinese))
    if not parts or len(rest) != bool(own) or _LEFT_OVER.sub("", chinese).strip(_TAKEN):
        return None
    if own:
        span = range(own[0], own[-1] + 1)
        if not free.issuperset(span) or len(span) > 3 or len(rest[0][0]) > 5 * len(span):
            return None
        reading = _reading(name, span, rest[0][0], dictionary)
        if reading is None:
            return None
        parts.append(LabelledPart(span.start, span.stop, reading, rest[0][0], rest[0].start()))
        free.difference_update(span)
    parts += [LabelledPart(word, word + 1, Reading.MEANING, "", -1) for word in free]
    return LabelledName(name, tuple(sorted(parts)), recorded=True)


def _part(edge: Edge, place: int) -> LabelledPart:
    reading = Reading.ESTABLISHED if edge.tag is Tag.PROPER else Reading.MEANING
    return LabelledPart(edge.start, edge.end, reading, edge.chinese, place)


def _reading(
    name: WrittenName, span: range, chinese: str, dictionary: Dictionary
) -> Reading | None:
    """How the words that no sense explains were read; None if that is in doubt."""
    words = [name.words[index] for index in span]
    sound = "".join(transcribe(word.text).text for word in words)
    if Indel.normalized_similarity(sound, chinese) >= _LEAST_LIKENESS or "·" in chinese:
        return Reading.SOUND
    if not any(dictionary.senses(word.key) for word in words):
        return Reading.ESTABLISHED if len(chinese) > 1 else None
    return Reading.MEANING if len(words) == 1 and len(chinese) <= 4 else None

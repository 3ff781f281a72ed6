"""Every way in which a name's phrases could be read, and the likeliest path through them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from yiming.names.numbers import ROMAN, in_chinese, read_number
from yiming.names.tagger.dictionary import Dictionary, Sense, Tag
from yiming.names.tagger.written import WrittenName
from yiming.names.tokens import POSSESSIVE
from yiming.names.words import LINKING_WORDS, PUNCTUATION

LONGEST_PHRASE = 8
START = "start"
"""What stands for the tag before the first phrase."""
_BY_SOUND, _IN_LATIN = Sense("", Tag.SOUND, ""), Sense("", Tag.LATIN, "")
_DROPPED = Sense("", Tag.JOINT, "dropped")


class Edge(NamedTuple):
    """One reading of the words from `start` up to `end`."""

    start: int
    end: int
    sense: Sense
    fixed: str = ""
    """The Chinese that a glossary, gazetteer or origin gives in place of the sense's."""

    @property
    def tag(self) -> Tag:
        return self.sense.tag

    @property
    def chinese(self) -> str:
        return self.fixed or self.sense.chinese


def edges_of(name: WrittenName, dictionary: Dictionary) -> list[Edge]:
    """Every reading of every phrase, by their starts. Each word has at least one of its own."""
    edges: list[Edge] = []
    words = name.words
    for start, word in enumerate(words):
        edges.append(Edge(start, start + 1, _IN_LATIN))
        if word.key.isalpha():
            edges.append(Edge(start, start + 1, _BY_SOUND))
        if word.key in PUNCTUATION or word.key in LINKING_WORDS:
            senses = [sense for sense in dictionary.senses(word.key) if sense.chinese]
            edges += [Edge(start, start + 1, s._replace(tag=Tag.JOINT)) for s in senses]
            edges.append(Edge(start, start + 1, _DROPPED))
        else:
            edges += [Edge(start, start + 1, sense) for sense in dictionary.senses(word.key)]
            edges += _numbers(name, start)
        if word.key not in PUNCTUATION:
            for end in range(start + 2, min(len(words), start + LONGEST_PHRASE) + 1):
                if words[end - 1].key not in PUNCTUATION:
                    edges += [Edge(start, end, s) for s in dictionary.senses(name.key(start, end))]
    return edges


def _numbers(name: WrittenName, start: int) -> Iterator[Edge]:
    """The ways to write a number: as a count, an ordinal, a label or a monarch's numeral."""
    keys = [word.key for word in name.words[start : start + 4]]
    skipped = keys[0] in ("no", "number") and len(keys) > 1
    figures, length, patterns = keys[skipped].upper(), 1, ["{0}", "{0}号", "{0}路", "第{0}"]
    if number := read_number(keys[skipped:]):
        figures, length, value = str(number.value), number.length, number.value
        patterns += ["{1}", "第{1}", "{1}号"]
        patterns = [each for each in patterns if each[0] == "第" or not number.ordinal]
    elif start and not skipped and keys[0] in ROMAN:
        value, patterns = ROMAN[keys[0]], ["{1}世", "{1}号"]
    elif any(map(str.isdigit, figures)):
        value = 0
    else:
        return
    for pattern in patterns:
        sense = Sense(pattern.format(figures, in_chinese(value)), Tag.NUMBER, pattern)
        yield Edge(start, start + skipped + length, sense)


def with_fixed(name: WrittenName, edges: list[Edge], fixed: Mapping[str, str]) -> list[Edge]:
    """Only the edges that keep each fixed run whole. They keep their tags and take its Chinese."""
    start, count = 0, len(name.words)
    while start < count:
        runs = ((end, name.text(start, end)) for end in range(count, start, -1))
        found = ((end, fixed.get(t) or fixed.get(t.removesuffix(POSSESSIVE))) for end, t in runs)
        end, chinese = next((each for each in found if each[1]), (start + 1, None))
        if chinese:
            own = [e for e in edges if (e.start, e.end) == (start, end) and e.tag is not Tag.LATIN]
            own = [edge for edge in own if edge.chinese == chinese] or own
            own = own or [Edge(start, end, Sense(chinese, Tag.PROPER, "dictionary0"))]
            before = [edge for edge in edges if edge.end <= start]
            after = [edge for edge in edges if edge.start >= end]
            edges = [*before, *(edge._replace(fixed=chinese) for edge in own), *after]
        start = end
    return edges


def best_path(
    edges: Sequence[Edge], scores: Sequence[float], step: Callable[[str], Mapping[str, float]]
) -> tuple[list[Edge], float]:
    """The best path and its probability. `step` scores each tag after a given one."""
    best: dict[int, dict[str, tuple[float, tuple[Edge, ...]]]] = defaultdict(dict)
    total: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    best[0][START], total[0][START] = (0.0, ()), 1.0
    # Every path has one of these terms for each word, so that long names do not overflow.
    shift = max(score / (e.end - e.start) for e, score in zip(edges, scores, strict=True)) / 2
    for edge, own in zip(edges, scores, strict=True):
        start, end, tag = edge.start, edge.end, edge.sense.tag
        for previous, (so_far, path) in best[start].items():
            score = own + step(previous)[tag] - shift * (end - start)
            total[end][tag] += total[start][previous] * math.exp(score)
            if tag not in best[end] or so_far + score > best[end][tag][0]:
                best[end][tag] = so_far + score, (*path, edge)
    last = max(edge.end for edge in edges)
    score, path = max(best[last].values(), key=lambda each: each[0])
    return list(path), math.exp(score) / (sum(total[last].values()) or 1)

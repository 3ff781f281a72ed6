"""The tagger with its weights: from a name to its parts in Chinese order."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Self

from yiming.names.categories import gained_generic
from yiming.names.datafiles import SortedTable, write_sorted_table
from yiming.names.lexicon import Kind, meaning_of, modifiers_of
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.tagger.dictionary import Dictionary, Tag
from yiming.names.tagger.features import Context
from yiming.names.tagger.lattice import Edge, best_path, edges_of, with_fixed
from yiming.names.tagger.order import MOST_PHRASES, Phrase, best_order, phrases_of
from yiming.names.tagger.weights import Weights
from yiming.names.tagger.written import WrittenName, written_name
from yiming.names.tokens import POSSESSIVE
from yiming.names.words import LINKING_WORDS

SHIPPED = Path(__file__).with_name("weights")
_HEADERS = {
    "senses.tsv": "english\tchinese\ttag\tsource\tuses",
    "traits.tsv": "word\ttraits",
    "weights.tsv": "feature\tlabels and weights",
}
_ROLES = {Tag.GENERIC: Role.GENERIC, Tag.NUMBER: Role.NUMBER, Tag.JOINT: Role.JOINT}
_TRANSLATED = (Role.MODIFIER, Role.GENERIC)
_MERGED = frozenset("医车店馆站")
"""Characters that are not doubled where two senses meet. 学 is, in 大学学生, but not in 医学院."""
_BARE_GENERICS = {"shop": "店", "restaurant": "店", "cafe": "店", "factory": "厂"}
"""What a name gains where it already says what is sold or made: Italian Pastry 意式糕点店."""
_PEOPLE = (Tag.SOUND, Tag.PROPER)
_OPENERS = modifiers_of(Kind.DIRECTION, Kind.QUALIFIER, Kind.SAINT)
_LEAST_ODDS = -4.0
"""The log odds against the chosen sense below which another is no alternative."""


@dataclass
class Tagger:
    dictionary: Dictionary
    weights: Weights
    generics: Mapping[str, Sequence[str]]
    """The generics that labelled names of each kind have gained, the commonest first."""
    calibration: tuple[float, float] = (1.0, 1.0)
    """The factor and the power that turn the model's probability into the chance of being right."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
        senses, traits, weights = (SortedTable(folder / name) for name in _HEADERS)
        generics, calibration = settings["generics"], tuple(settings["calibration"])
        return cls(Dictionary(senses, traits), Weights(weights), generics, calibration)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"calibration": self.calibration, "generics": self.generics}
        text = json.dumps(settings, ensure_ascii=False, sort_keys=True).replace("], ", "],\n")
        (folder / "settings.json").write_text(text + "\n", encoding="utf-8")
        tables = (self.dictionary.learned, self.dictionary.traits, self.weights.lines)
        for (name, header), table in zip(_HEADERS.items(), tables, strict=True):
            write_sorted_table(folder / name, header, table)

    def parse(
        self, name: str, kind: str, country: str, fixed: Mapping[str, str] | None = None
    ) -> ParsedName:
        """Read a name of at least one word. `fixed` is as for `parse_name`."""
        written = written_name(name, kind, country)
        context = Context(written, self.dictionary)
        edges = edges_of(written, self.dictionary)
        edges = with_fixed(written, edges, fixed) if fixed else edges
        if all(word.key in LINKING_WORDS for word in written.words):
            edges = [edge for edge in edges if edge.chinese or edge.tag is Tag.LATIN]
        scores = self.scores(context, edges)
        path, probability = self.best_path(context, edges, scores)
        phrases, in_order = self._ordered(context, phrases_of(path))
        parts = list(self._parts(context, phrases, dict(zip(edges, scores, strict=True))))
        gained, gains = self._gained(context, phrases) if phrases else ([], 1.0)
        factor, power = self.calibration
        return ParsedName(
            tuple(word.text for word in written.words),
            written.category or "building",
            tuple(_spaced(_without_overlaps([*parts, *gained]))),
            *_specific_and_generic(written, path, phrases),
            probability=factor * (probability * in_order * gains) ** power,
            tagged=True,
            sounded_out=any(self._lacks_sense(written, edge) for edge in path),
        )

    def scores(self, context: Context, edges: Sequence[Edge]) -> list[float]:
        spans = {edge[:2] for edge in edges}
        of_tag = {span: self.weights.of_tags(context.of_span(*span)) for span in spans}
        return [
            of_tag[edge[:2]][edge.tag]
            + (self.weights.score(context.of_sense(edge)) if edge.sense.source else 0.0)
            for edge in edges
        ]

    def best_path(
        self, context: Context, edges: Sequence[Edge], scores: Sequence[float]
    ) -> tuple[list[Edge], float]:
        step = cache(lambda previous: self.weights.of_tags(context.of_step(previous)))
        return best_path(edges, scores, step)

    def generics_for(self, name: WrittenName) -> Sequence[str]:
        """The generics that a feature of this kind may gain."""
        own = self.generics.get(name.kind) or self._usual_generic(name)
        return list(dict.fromkeys([*own, *_BARE_GENERICS.get(name.category, "")]))

    def _usual_generic(self, name: WrittenName) -> Sequence[str]:
        key, _, value = name.kind.replace("_", " ").partition("=")
        for phrase in filter(None, (value and f"{value} {key}", value)):
            senses = self.dictionary.senses(phrase)
            if found := [sense.chinese for sense in senses if sense.tag is Tag.GENERIC]:
                return found[:1]
        meaning = meaning_of(gained_generic(name.category)[0], name.category, name.country)
        return meaning.renderings[:1] if meaning else ()

    def _ordered(self, context: Context, phrases: list[Phrase]) -> tuple[list[Phrase], float]:
        if len(phrases) > MOST_PHRASES:
            return phrases, 0.5
        swaps = {
            pair: self.weights.score(context.of_pair(phrases, *pair))
            for pair in combinations(range(len(phrases)), 2)
        }
        order, probability = best_order(phrases, swaps)
        return [phrases[index] for index in order], probability

    def _gained(self, context: Context, phrases: list[Phrase]) -> tuple[list[Part], float]:
        """The generic that the name gains, if any, and the probability of that choice."""
        odds = {"": 1.0}
        chinese = phrases[-1][-1].chinese
        for rank, generic in enumerate(self.generics_for(context.name)):
            if not chinese.endswith(generic):
                features = context.of_gain(phrases, generic, rank)
                odds[generic] = math.exp(self.weights.score(features))
        best, *others = sorted(odds, key=lambda generic: -odds[generic])
        others = [each for each in others if math.log(odds[each] / odds[best]) > _LEAST_ODDS / 2]
        parts = [Part(Role.GENERIC, "", (best, *others))] if best or others else []
        return parts, odds[best] / sum(odds.values())

    def _parts(
        self, context: Context, phrases: list[Phrase], scores: Mapping[Edge, float]
    ) -> Iterator[Part]:
        name = context.name
        person: Edge | None = None  # The last word so far that may be part of a person's name.
        for phrase in phrases:
            start, end = phrase[0].start, phrase[-1].end
            if phrase[0].tag is Tag.LATIN:
                yield Part(Role.LATIN, name.text(start, end), (name.original(start, end),))
                person = None
                continue
            for edge in phrase:
                if is_initial(name, edge) and len(phrase) > 1:
                    continue
                if person and self._takes_dot(context, person, edge):
                    yield Part(Role.JOINT, "", ("·",))
                yield from _parts_of(name, edge, scores)
                person = edge if edge.tag in _PEOPLE else None

    def _takes_dot(self, context: Context, left: Edge, right: Edge) -> bool:
        if not may_take_dot(context.name, left, right):
            return False
        return self.weights.score(context.of_gap(left.end - 1, right.start)) > 0

    def _lacks_sense(self, name: WrittenName, edge: Edge) -> bool:
        """Whether an ordinary word, known as nobody's name, goes by sound."""
        if edge.tag is not Tag.SOUND or edge.fixed:
            return False
        traits = {t.rstrip("0123456789") for t in self.dictionary.traits_of(name.key(*edge[:2]))}
        return "ordinary" in traits and traits.isdisjoint({"given", "surname", "town", "sound"})


@cache
def shipped_tagger() -> Tagger:
    return Tagger.load(SHIPPED)


def is_initial(name: WrittenName, edge: Edge) -> bool:
    """Whether an edge is a person's initial, which the Chinese leaves out."""
    return edge.tag is Tag.SOUND and name.words[edge.start].shape == "letter" and not edge.fixed


def may_take_dot(name: WrittenName, left: Edge, right: Edge) -> bool:
    """Whether two edges are words of names with at most initials between them."""
    between = name.words[left.end : right.start]
    adjacent = left.end <= right.start and all(word.shape == "letter" for word in between)
    return adjacent and left.tag in _PEOPLE and right.tag in _PEOPLE


def _parts_of(name: WrittenName, edge: Edge, scores: Mapping[Edge, float]) -> Iterator[Part]:
    text = name.text(edge.start, edge.end)
    if edge.fixed or edge.tag is Tag.SOUND:
        stem = text.removesuffix(POSSESSIVE)
        yield Part(Role.FIXED, stem, (edge.fixed,)) if edge.fixed else Part(Role.SPECIFIC, stem)
        if stem != text and not edge.fixed and not stem.endswith(("s", "x", "z", "ce")):
            yield Part(Role.JOINT, POSSESSIVE, ("", "斯"))
        return
    floor = scores[edge] + _LEAST_ODDS
    others = [e for e in scores if e[:2] == edge[:2] and e.chinese and scores[e] > floor]
    others.sort(key=lambda other: -scores[other])
    renderings = tuple(dict.fromkeys([edge.chinese, *(other.chinese for other in others)]))
    yield Part(_ROLES.get(edge.tag, Role.MODIFIER), text, renderings)


def _without_overlaps(parts: list[Part]) -> list[Part]:
    """Say once what two senses share: 兽医, 医学 and 学院 make 兽医学院."""
    for index in range(len(parts) - 1, 0, -1):
        before, after = parts[index - 1 : index + 1]
        if before.role in _TRANSLATED and after.role in _TRANSLATED:
            text, following = before.renderings[0], after.renderings[0]
            shared = next(
                (text[n:] for n in range(len(text)) if following.startswith(text[n:])), ""
            )
            if len(shared) > 1 or shared in _MERGED or (shared and after.role is Role.GENERIC):
                shortened = text.removesuffix(shared)
                parts[index - 1] = before._replace(renderings=(shortened, *before.renderings))
    return parts


def _spaced(parts: list[Part]) -> Iterator[Part]:
    """Keep a Latin word apart from a code that follows it: NICE N2路."""
    previous = ""
    for part in parts:
        text = part.renderings[0] if part.renderings else "?"
        if (meeting := previous[-1:] + text[:1])[1:] and meeting.isascii() and meeting.isalnum():
            yield Part(Role.JOINT, "", (" ",))
        previous = text or previous
        yield part


def _specific_and_generic(
    name: WrittenName, path: list[Edge], phrases: list[Phrase]
) -> tuple[str, str]:
    """Avery and Hospital, of Avery Memorial Hospital; Akron, of University of Akron.

    The specific is the first proper name. Red Lion has none, so it cannot lend 红狮 to a street.
    """
    head = phrases[-1][-1] if phrases and phrases[-1][-1].tag is Tag.GENERIC else None
    generic = name.text(head.start, head.end) if head else ""
    start = next((i for i, edge in enumerate(path) if edge.tag in _PEOPLE), None)
    if start is None:
        return "", generic
    end = start + 1
    while end < len(path) and path[end] is not head and path[end].tag in (*_PEOPLE, Tag.GENERIC):
        end += 1
    while start and name.key(*path[start - 1][:2]) in _OPENERS:
        start -= 1
    return name.text(path[start].start, path[end - 1].end), generic

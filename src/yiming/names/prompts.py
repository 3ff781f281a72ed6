"""The paper's prompts, written once for every engine and for training.

A prompt is a list of tokens. The compact model reads the list; a language model reads `text`.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from yiming.errors import InputError
from yiming.names.records import Relation


class Derivation(NamedTuple):
    """What the graph knows of a derived name (the paper's equation 4)."""

    part: str
    part_zh: str
    relation: Relation
    origin: str
    origin_zh: str
    origin_category: str


class Query(NamedTuple):
    """A question to an engine: a whole name, or one specific with no category."""

    name: str
    category: str = ""
    country: str = ""
    derivation: Derivation | None = None
    note: str = ""
    by_meaning: bool = False
    """Whether the name is one whose ordinary words are translated, such as a museum's."""
    settled: tuple[tuple[str, str], ...] = ()
    """For such a name, the words whose Chinese is settled, each with that Chinese."""


class Layout(StrEnum):
    """Whether the category is given, and where the letter sequences stand (equations 1 and 2)."""

    BASE = "Base"
    LS_RD = "LS_rd"
    CLS_RD = "CLS_rd"
    CLS_PREFIX = "CLS_prefix"


class Field(StrEnum):
    """The switchable fields of a derived-name prompt, under the paper's abbreviations."""

    FLAG = "di"
    PART = "dp"
    PART_ZH = "dpt"
    ORIGIN = "o"
    ORIGIN_ZH = "ot"
    ORIGIN_CATEGORY = "c"
    RELATION = "dt"


@dataclass(frozen=True)
class Variant:
    """A layout and the derived-name fields that follow it, written `CLS_rd+di+dp+dpt`."""

    layout: Layout = Layout.CLS_RD
    fields: frozenset[Field] = frozenset()

    @classmethod
    def parse(cls, text: str) -> "Variant":
        layouts = {layout.lower(): layout for layout in Layout}
        layout, *fields = text.lower().split("+")
        try:
            return cls(layouts[layout], frozenset(map(Field, fields)))
        except (KeyError, ValueError):
            raise InputError(
                f"unknown prompt variant {text!r}; use one of {', '.join(Layout)}, "
                f"then any of {' '.join(f'+{field}' for field in Field)}"
            ) from None

    def __str__(self) -> str:
        return "+".join([self.layout, *(field for field in Field if field in self.fields)])

    def tokens(self, query: Query) -> list[str]:
        """The prompt for `query`. A query without a category, such as a specific, has no flag."""
        prompt = [f"[country: {query.country}]"] if query.country else []
        if query.category and self.layout in (Layout.CLS_RD, Layout.CLS_PREFIX):
            prompt.append(f"[category: {query.category}]")
        prompt += self._name_tokens(query.name.split())
        if Field.FLAG in self.fields and (query.category or query.derivation):
            prompt.append("[derived: yes]" if query.derivation else "[derived: no]")
        if query.derivation:
            prompt += self._derivation_tokens(query.derivation)
        return prompt

    def text(self, query: Query) -> str:
        return " ".join(self.tokens(query))

    def _name_tokens(self, words: list[str]) -> list[str]:
        if self.layout is Layout.BASE:
            return words
        spelled = [["<", *word.lower(), ">"] for word in words]
        if self.layout is Layout.CLS_PREFIX:
            return [token for letters in spelled for token in letters] + words
        pairs = zip(words, spelled, strict=True)
        return [token for word, letters in pairs for token in (word, *letters)]

    def _derivation_tokens(self, derivation: Derivation) -> list[str]:
        values = {
            Field.PART: ["[part]", *derivation.part.split()],
            Field.PART_ZH: ["[part in Chinese]", *derivation.part_zh],
            Field.ORIGIN: ["[origin]", *derivation.origin.split()],
            Field.ORIGIN_ZH: ["[origin in Chinese]", *derivation.origin_zh],
            Field.ORIGIN_CATEGORY: [f"[origin category: {derivation.origin_category}]"],
            Field.RELATION: [f"[relation: {derivation.relation}]"],
        }
        return [token for field in values if field in self.fields for token in values[field]]


DEFAULT_VARIANT = Variant.parse("CLS_rd+di+dp+dpt+c+dt")

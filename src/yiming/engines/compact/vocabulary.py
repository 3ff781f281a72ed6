"""Prompts as the compact model reads them, in training and in use."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from anyascii import anyascii

from yiming.engines.rules.pronunciation import is_maori, listed_sounds, plain_letters
from yiming.engines.rules.transcription import transcribe
from yiming.names.prompts import Layout, Query, Variant

LONGEST_PROMPT = 192
UNKNOWN = "<unk>"
SPECIAL_TOKENS = ("<blank>", "<s>", "</s>", UNKNOWN)
WORD_END = "▁"
LONGEST_PIECE = 4
ELSEWHERE = "ZZ"
"""The country of a name from none that the model knows."""
HINT = "[pronunciation]"
"""Begins the hint, which ends a word's prompt. A model that lacks this token gets no hints."""


def is_one_word(query: Query) -> bool:
    """Whether a query is for the transcription of a word, and not for a whole name."""
    return not query.category and not query.derivation and " " not in query.name


def hint(query: Query) -> list[str]:
    """The dictionary's sounds for a word and the rules' transcription, as far as they are known."""
    if not is_one_word(query):
        return []
    text, known = transcribe(query.name, query.country)
    if not known:
        return []
    sounds = listed_sounds(plain_letters(query.name)) or ()
    return [HINT, *(f"[{sound}]" for sound in sounds), *text]


def is_word(token: str) -> bool:
    return len(token) > 1 and not token.startswith(("[", "<"))


class Countries(NamedTuple):
    """Which country a model is told, so that a word's language follows from the word."""

    home: str
    like_home: tuple[str, ...] = ()
    """The other countries whose English words are transcribed as the home country's are."""

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "Countries":
        return cls(manifest["home_country"], tuple(manifest.get("like_home", ())))

    def asked_as(self, query: Query) -> str:
        """NZ for a Māori word, the home country for an English one, and else the query's own."""
        if query.country and query.country not in self.like_home:
            return query.country
        if is_one_word(query):
            return "NZ" if is_maori(query.name, query.country) else self.home
        return query.country or self.home


class Vocabulary:
    """The tokens that a model knows, and what stands in for the others."""

    def __init__(self, tokens: Iterable[str], variant: Variant, countries: Countries) -> None:
        self.ids = {token: number for number, token in enumerate(tokens)}
        self.variant = variant
        self.countries = countries
        self._known_countries: dict[str, str] = {}

    def prompt(self, query: Query) -> list[str]:
        country = self.countries.asked_as(query)
        name = query.name
        if not name.isascii():
            name = "".join(c if c.lower() in self.ids else anyascii(c) for c in name)
        tokens = self.variant.tokens(query._replace(name=name, country=self._country(country)))
        if self.variant.layout is Layout.BASE:
            tokens = [piece for token in tokens for piece in self._pieces(token)]
        if HINT in self.ids:
            tokens += hint(query)
        return [token if token in self.ids else UNKNOWN for token in tokens]

    def encode(self, query: Query) -> list[int]:
        return [self.ids[token] for token in self.prompt(query)]

    def _pieces(self, token: str) -> list[str]:
        """Without letter sequences, a new word is read in subwords, as language models do."""
        if token in self.ids or not is_word(token):
            return [token]
        rest, pieces = token.lower() + WORD_END, []
        while rest:
            size = next((n for n in range(LONGEST_PIECE, 1, -1) if rest[:n] in self.ids), 1)
            pieces.append(rest[:size])
            rest = rest[size:]
        return pieces

    def _country(self, country: str) -> str:
        if country not in self._known_countries:
            tag = self.variant.tokens(Query("", country=country))
            known = all(token in self.ids for token in tag)
            self._known_countries[country] = country if known else ELSEWHERE
        return self._known_countries[country]

"""The units that the parser moves about: a word, or a run of words whose Chinese is fixed."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from yiming.names.lexicon import GIVEN_NAMES, MEANINGS, MODIFIERS, POSSIBLE_GIVEN_NAMES
from yiming.names.numbers import MONTHS, NUMBER_WORDS, ROMAN
from yiming.names.parts import Part, Role
from yiming.names.words import LINKING_WORDS, PUNCTUATION, fold

_KNOWN = frozenset(
    {word for phrase in MEANINGS for word in phrase.split()}
    | {word for modifier in MODIFIERS for word in modifier.english.lower().split()}
    | {*POSSIBLE_GIVEN_NAMES, *NUMBER_WORDS, *MONTHS, *ROMAN, *LINKING_WORDS, *PUNCTUATION}
    | {"no", "number", "half", "junior"}
)
_READ_THEIR_NEIGHBOURS = frozenset({*POSSIBLE_GIVEN_NAMES, *NUMBER_WORDS, *ascii_lowercase})
"""The words beside which an unknown word's spelling counts: Mark Twain, Three Hills, US A."""
POSSESSIVE = "'s"
LONGEST_PHRASE = 3
"""The most words that a generic or a descriptor has."""


class Token(NamedTuple):
    """A word or a fixed run."""

    key: str
    """What the lexicon is asked for. Empty where the lexicon has no say."""
    part: Part
    """The token as a specific, or as the fixed part that it is."""
    possessive: bool = False

    @property
    def text(self) -> str:
        return self.part.text + POSSESSIVE * self.possessive

    @property
    def fixed(self) -> bool:
        return self.part.role is Role.FIXED


Tokens = Sequence[Token]


def text_of(tokens: Tokens) -> str:
    return tokens[0].text if len(tokens) == 1 else " ".join([token.text for token in tokens])


def phrase_of(tokens: Tokens) -> str:
    """The key of a run of tokens. A fixed token is never part of a longer phrase."""
    if len(tokens) > 1 and any(token.fixed for token in tokens):
        return ""
    return " ".join([token.key for token in tokens])


def translated(role: Role, tokens: Tokens, renderings: tuple[str, ...]) -> Part:
    """The part for tokens that the lexicon translates, unless their Chinese is fixed."""
    return tokens[0].part if tokens[0].fixed else Part(role, text_of(tokens), renderings)


def pattern_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words, with "" for each that no rule can tell from another; empty if that is unsure."""
    letters, keys = "".join(words), list(map(str.lower, words))
    if not (letters.isascii() and letters.isalpha() and _READ_THEIR_NEIGHBOURS.isdisjoint(keys)):
        return ()
    return tuple([words[index] if key in _KNOWN else "" for index, key in enumerate(keys)])


def tokens_of(words: tuple[str, ...], fixed: Mapping[str, str] | None) -> list[Token]:
    """A token for each word, or for each longest run of words that `fixed` holds."""
    if not fixed:
        return list(map(_word_token, words))
    tokens, start = [], 0
    while start < len(words):
        runs = (" ".join(words[start:end]) for end in range(len(words), start, -1))
        token = next(filter(None, (_fixed_token(run, fixed) for run in runs)), None)
        tokens.append(token or _word_token(words[start]))
        start += tokens[-1].text.count(" ") + 1
    return tokens


@lru_cache(maxsize=131072)
def _word_token(word: str) -> Token:
    key = fold(word)
    stem = word.removesuffix(POSSESSIVE)
    known = key in _KNOWN or len(key) == 1 or any(map(str.isdigit, key))
    return Token(key if known else "", Part(Role.SPECIFIC, stem), stem != word)


def _fixed_token(run: str, fixed: Mapping[str, str]) -> Token | None:
    stem = run if run in fixed else run.removesuffix(POSSESSIVE)
    if stem not in fixed:
        return None
    chinese = fixed[stem]
    # A word that is fixed as a generic, or is a given name, keeps its place in the grammar.
    key = fold(run)
    is_generic = any(len(chinese) == 1 or chinese in m.renderings for m in MEANINGS.get(key, ()))
    keeps_key = " " not in key and (is_generic or key in GIVEN_NAMES)
    return Token(key if keeps_key else "", Part(Role.FIXED, stem, (chinese,)), stem != run)

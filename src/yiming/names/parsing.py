"""Split a place name into specific, generic and modifiers, in Chinese order.

Settlements, streets and natural features are read by the rules of the standard. The tagger reads
all other names.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from yiming.names.categories import (
    NATURAL_GROUPS,
    SETTLEMENT,
    category_of,
    gained_generic,
    group_of,
)
from yiming.names.countries import country_code
from yiming.names.lexicon import GENERICS, MEANINGS, Kind, meaning_of, modifiers_of
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.scope import tagged_as
from yiming.names.specifics import label_part
from yiming.names.structure import Reader
from yiming.names.substitution import substituted
from yiming.names.tagger import shipped_tagger
from yiming.names.tagger.patterns import parse_by_pattern
from yiming.names.tokens import Token, Tokens, pattern_of, phrase_of, text_of, tokens_of, translated
from yiming.names.words import LINKING_WORDS, PARTICLES, name_key, name_words

__all__ = ["ParsedName", "Part", "Role", "dual_halves", "name_key", "name_words", "parse_name"]

_NOTES = modifiers_of(Kind.DIRECTION, Kind.QUALIFIER, Kind.NOTE)
_SEPARATORS = frozenset({"(", ")", ",", "/", "or"})
_DUAL_NAMED = NATURAL_GROUPS | {"settlement", "road", "area", ""}
_TWO_NAMES = re.compile(r"([^/(,]*?[^\W\d_]{2})\s*(?:/| or )\s*([^\W_].+)", re.IGNORECASE)
_REMARK = re.compile(r"([^()]*[^\W_][^()]*)\(([^()]+)\)\s*")
_LETTERS = re.compile(r"\b[^\W\d_]+\b(?<!'s)")
_MOST_WORDS = 64
"""Past this a text is no name, and its words are taken as they come."""


def parse_name(
    name: str, category: str = "", country: str = "", fixed: Mapping[str, str] | None = None
) -> ParsedName:
    """Split a name into parts whose renderings, joined, are its Chinese name.

    `category` and `country` are in any form that a table has them. Each run of words in `fixed`
    becomes one part with that Chinese. The rest of the name is read as it is without them, unless
    that reading splits a run.
    """
    alone = _parse_alone(name, category, country)
    if not fixed:
        return alone
    if parts := substituted(alone.parts, fixed):
        sounded_out = alone.sounded_out and any(part.role is Role.SPECIFIC for part in parts)
        parts = _without_repeats(_gaining_once(parts, alone.category))
        return alone._replace(parts=tuple(parts), sounded_out=sounded_out)
    return _parse(name, category, country, fixed)


@lru_cache(maxsize=65536)
def _parse_alone(name: str, category: str, country: str) -> ParsedName:
    """A name is parsed to find its links and again to be translated, and rows repeat names."""
    return _parse(name, category, country, None)


def _parse(name: str, category: str, country: str, fixed: Mapping[str, str] | None) -> ParsedName:
    words, country = name_words(name), country_code(country)
    if not 0 < len(words) <= _MOST_WORDS:
        return parse_words(words, category, country)
    if (kind := tagged_as(words, category, country)) is not None:
        by_pattern = None if fixed else parse_by_pattern(name, words, kind, country)
        return by_pattern or shipped_tagger().parse(name, kind, country, fixed)
    if "(" in words and (remark := _REMARK.fullmatch(name)) and _is_prose(remark[2], name):
        return _with_tagged_remark(_parse(remark[1], category, country, fixed), remark[2], country)
    if fixed or not (pattern := pattern_of(words)):
        return parse_words(words, category, country, fixed)
    category, slots, specific, generic = _parse_pattern(pattern, category, country)
    parts = [part or Part(Role.SPECIFIC, words[index]) for part, index in slots]
    return ParsedName(words, category, tuple(parts), specific.format(*words), generic)


def _is_prose(remark: str, name: str) -> bool:
    """Whether a remark is a note or a code, as (all sections) or (PA), and not another name."""
    if name.isupper() or name.islower() or name_key(remark) in _NOTES:
        return False
    words = _LETTERS.findall(remark)
    is_note = any(w.islower() and w not in LINKING_WORDS | PARTICLES for w in words)
    return is_note or any(
        w.isupper() and 1 < len(w) < 4 and name_words(w) == (w.title(),) for w in words
    )


def _with_tagged_remark(named: ParsedName, remark: str, country: str) -> ParsedName:
    read = shipped_tagger().parse(remark, "", country)
    return named._replace(
        words=(*named.words, "(", *read.words, ")"),
        parts=(*named.parts, *_in_brackets(read.parts)),
        probability=named.probability * read.probability,
    )


def _in_brackets(parts: Sequence[Part]) -> list[Part]:
    return [Part(Role.JOINT, "", ("（",)), *parts, Part(Role.JOINT, "", ("）",))]


@lru_cache(maxsize=65536)
def _parse_pattern(
    pattern: tuple[str, ...], category: str, country: str
) -> tuple[str, Sequence[tuple[Part | None, int]], str, str]:
    """One parse for Wilson Creek, Avery Creek and every other name of their pattern.

    A part that is None stands for the word at its index, and the specific is a format string.
    """
    blanks = {"_" * (index + 2): index for index, word in enumerate(pattern) if not word}
    words = tuple(word or "_" * (index + 2) for index, word in enumerate(pattern))
    _, category, parts, specific, generic, *_ = parse_words(words, category, country)
    slots = [(None, blanks[part.text]) if part.text in blanks else (part, 0) for part in parts]
    fields = (f"{{{blanks[word]}}}" if word in blanks else word for word in specific.split())
    return category, slots, " ".join(fields), generic


def parse_words(
    words: tuple[str, ...], category: str, country: str, fixed: Mapping[str, str] | None = None
) -> ParsedName:
    """`parse_name` for words that `name_words` gave, by the rules of the standard."""
    category, country = category_of(category), country_code(country)
    if len(words) > _MOST_WORDS:
        parts = [Part(Role.SPECIFIC, word) for word in words]
        return ParsedName(words, category or SETTLEMENT, tuple(parts), " ".join(words), "")
    tokens: Tokens = tokens_of(words, fixed)
    reader = Reader(category, country)
    if _SEPARATORS.isdisjoint(words):
        parts = _one_name(tokens, reader)
    else:
        tokens, remarks = _without_brackets(tokens)
        tokens, qualifier = _without_qualifier(tokens)
        parts = _dual_names(tokens, reader)
        for remark in filter(None, [qualifier, *remarks]):
            parts += _remark(remark, reader)
    generic = text_of(reader.generic)
    specific = text_of(_without_the(reader.specific if generic else tokens))
    return ParsedName(words, reader.category or SETTLEMENT, tuple(parts), specific, generic)


def dual_halves(name: str, category: str = "", country: str = "") -> list[str]:
    """The two names in a dual name, as they are written; none if the name is a single one.

    >>> dual_halves("Aoraki / Mount Cook"), dual_halves("Dallas/Fort Worth Airport")
    (['Aoraki', 'Mount Cook'], [])
    """
    if (
        not (match := _TWO_NAMES.fullmatch(name))
        or (parsed := parse_name(name, category, country)).tagged
    ):
        return []
    first = tokens_of(name_words(match[1]), None)
    is_dual = group_of(parsed.category) in _DUAL_NAMED or _ends_in_generic(first)
    return [match[1].strip(), match[2].strip()] if is_dual else []


def _without_the(tokens: Tokens) -> Tokens:
    while len(tokens) > 1 and tokens[0].key in ("of", "the"):
        tokens = tokens[1:]
    return tokens


def _one_name(tokens: Tokens, reader: Reader) -> list[Part]:
    """The parts of a single name, with the generic that it gains if it has none."""
    parts = reader.read(tokens, own=True)
    if not reader.generic and parts and (gained := _gained(reader.category, reader.country)):
        parts = _gaining_once([*parts, gained], reader.category)
    return _without_repeats(parts)


def _gaining_once(parts: list[Part], category: str) -> list[Part]:
    """The parts without their gained generic, if a fixed part before it ends in a fitting one."""
    if len(parts) > 1 and parts[-1][:2] == (Role.GENERIC, "") and parts[-2].role is Role.FIXED:
        return parts[:-1] if parts[-2].renderings[0].endswith(_endings(category)) else parts
    return parts


@lru_cache(maxsize=1024)
def _gained(category: str, country: str) -> Part | None:
    phrase, optional = gained_generic(category)
    meaning = meaning_of(phrase, category, country)
    return meaning and Part(Role.GENERIC, "", meaning.renderings + ("",) * optional)


@lru_cache(maxsize=256)
def _endings(category: str) -> tuple[str, ...]:
    """Every Chinese generic that a feature of the category may end in."""
    gained = gained_generic(category)[0]
    return tuple(
        rendering
        for generic in GENERICS
        if generic.fit(category) == 2 or generic.english.lower() == gained
        for rendering in generic.renderings
    )


def _without_repeats(parts: list[Part]) -> list[Part]:
    """Say a generic once: Mount Cook Range is 库克山脉, and a fixed 塔尔昆湖 gains no second 湖."""
    for index in range(1, len(parts)):
        previous, part = parts[index - 1], parts[index]
        if not previous.renderings or part.role is not Role.GENERIC:
            continue
        said = previous.renderings[0] if previous.role in (Role.FIXED, Role.GENERIC) else ""
        if said.endswith(part.renderings[0]):
            # Queen Street Place must still differ from Queen Street.
            others = part.renderings[1:] if part.text == "Place" else ()
            parts[index] = part._replace(renderings=others or ("",))
        elif said and previous.role is Role.GENERIC and part.renderings[0].startswith(said):
            parts[index - 1] = previous._replace(renderings=("",))
    return parts


def _without_brackets(tokens: Tokens) -> tuple[Tokens, list[Tokens]]:
    """The name itself, and what stands in brackets."""
    name: list[Token] = []
    remarks: list[list[Token]] = []
    depth = 0
    for token in tokens:
        if token.key == "(" and not depth:
            remarks.append([])
        if token.key in ("(", ")"):
            depth = max(0, depth + (1 if token.key == "(" else -1))
        else:
            (remarks[-1] if depth else name).append(token)
    name, *remarks = [each for each in (name, *remarks) if each] or [name]
    return name, list(remarks)


def _without_qualifier(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The name itself, and what a comma adds to it: Paris, Texas."""
    comma = next((i for i in range(1, len(tokens)) if tokens[i].key == ","), None)
    if comma is None:
        return tokens, ()
    head, tail = tokens[:comma], tokens[comma + 1 :]
    if tail and tail[0].key == "junior":
        return [*head, *tail], ()
    if phrase_of(tail) == "the" or meaning_of(phrase_of(tail), before=True):
        return [*tail, *head], ()  # An index's order: Wilson, Mount.
    if _ends_in_generic(tail) and not _ends_in_generic(head) and not label_part(head[-1:]):
        return tokens, ()  # A list: Smith, Jones and Brown Park.
    return head, tail


def _ends_in_generic(tokens: Tokens) -> bool:
    return len(tokens) > 1 and tokens[-1].key in MEANINGS


def _remark(tokens: Tokens, reader: Reader) -> list[Part]:
    phrase = phrase_of(tokens)
    generic = meaning_of(phrase, reader.category, reader.country)
    if phrase in _NOTES:
        parts = [translated(Role.MODIFIER, tokens, _NOTES[phrase].renderings)]
    elif generic and generic.fit(reader.category):
        parts = [translated(Role.MODIFIER, tokens, generic.renderings)]
    else:
        parts = Reader("", reader.country).read(tokens, own=True)
    return _in_brackets(parts)


def _dual_names(tokens: Tokens, reader: Reader) -> list[Part]:
    """Aoraki/Mount Cook is two names. Dallas/Fort Worth Airport is one, with one generic."""
    cuts = [i for i in range(1, len(tokens) - 1) if tokens[i].key in ("/", "or")]
    if not cuts:
        return _one_name(tokens, reader)
    first, rest = tokens[: cuts[0]], tokens[cuts[0] + 1 :]
    second = Reader(reader.category, reader.country)
    second_parts = _dual_names(rest, second)
    if group_of(second.category) not in _DUAL_NAMED and not _ends_in_generic(first):
        return _one_name(tokens, reader)
    reader.category = second.category
    first_parts = _one_name(first, reader)
    if not reader.generic:
        reader.generic, reader.specific = second.generic, second.specific
    return [*first_parts, Part(Role.JOINT, tokens[cuts[0]].text, ("/",)), *second_parts]

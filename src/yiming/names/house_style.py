"""A publisher's house style: the choices that the standard leaves open, from one TOML file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Literal

from yiming.errors import InputError
from yiming.formats import Table, read_text
from yiming.formats.files import AnyPath
from yiming.names.categories import gained_generic
from yiming.names.chinese import ALL_HAN
from yiming.names.columns import STATUS_COLUMNS, first_filled
from yiming.names.datafiles import read_rows
from yiming.names.gazetteer import two_forms
from yiming.names.lexicon import MEANINGS
from yiming.names.parsing import dual_halves, parse_name
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.places import LONGEST_NAME
from yiming.names.records import Place
from yiming.names.tagger.dictionary import written_dictionary
from yiming.names.tokens import POSSESSIVE
from yiming.names.words import fold, name_key, words_key

_CHOICES = {
    "trade_names": ("latin", "chinese"),
    "dual_names": ("both", "first", "second"),
    "possessives": ("usual", "dropped", "transcribed"),
    "forms": ("usual", "standard", "popular"),
}
_SOUNDED_POSSESSIVE = "斯"
_CODE_OR_WORD = re.compile(r"\b[A-Z]{0,3}\d+[A-Z]?\b|\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ACRONYM = re.compile(r"[A-Z]{1,3}|[A-Z]*[^AEIOUYa-z]{4}[A-Z]*|[^AEIOUYaeiouy]+")


@dataclass(frozen=True)
class HouseStyle:
    """What a house style chooses. Editors' decisions and a file's own Chinese names outrank it.

    >>> from yiming import Translator
    >>> style = HouseStyle(generics={"Avenue": "大街"})
    >>> Translator(style=style).translate("Jackson Avenue").name_zh
    '杰克逊大街'
    """

    trade_names: Literal["latin", "chinese"] = "latin"
    """Whether acronyms and coined trade names stay in Latin letters or go by sound."""
    dual_names: Literal["both", "first", "second"] = "both"
    possessives: Literal["usual", "dropped", "transcribed"] = "usual"
    forms: Literal["usual", "standard", "popular"] = "usual"
    """For the places that have both: 克赖斯特彻奇 is standard, and 基督城 is popular."""
    generics: Mapping[str, str] = field(default_factory=dict)
    """The Chinese for each English generic that is not to have its usual one."""
    omit_statuses: Sequence[str] = ()
    """Words of a status, such as "replaced", whose rows are left off maps and indexes."""

    def __post_init__(self) -> None:
        for key, choices in _CHOICES.items():
            if getattr(self, key) not in choices:
                raise InputError(f"{key} is {getattr(self, key)!r}; write {_listed(choices)}")
        statuses = self.omit_statuses
        if not isinstance(statuses, list | tuple) or not all(map(_has_a_word, statuses)):
            raise InputError('omit_statuses is no list of statuses; write one such as ["Replaced"]')
        if not isinstance(self.generics, Mapping):
            raise InputError('generics is no table; write [generics] and under it Avenue = "大街"')
        for english, chinese in self.generics.items():
            _check_generic(english, chinese)

    def __bool__(self) -> bool:
        """Whether it chooses anything."""
        return bool(self.generics or self.omit_statuses) or any(
            getattr(self, key) != choices[0] for key, choices in _CHOICES.items()
        )

    @classmethod
    def load(cls, path: AnyPath) -> HouseStyle:
        """Read a TOML file whose keys are these fields. Any other key is refused."""
        import tomllib

        try:
            settings = tomllib.loads(read_text(path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not TOML: {error}; mend it") from None
        keys = [each.name for each in fields(cls)]
        if unknown := [key for key in settings if key not in keys]:
            raise InputError(f"{path} has the unknown key {unknown[0]!r}; use {_listed(keys)}")
        try:
            return cls(**settings)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def chosen_half(self, place: Place) -> Place:
        """The place under the half of its dual name that is to be translated."""
        if self.dual_names == "both" or len(place.name) > LONGEST_NAME:
            return place
        if not (halves := dual_halves(*place[:3])):
            return place
        # In Matiu/Somes Island, the first half is an island too.
        category = place.category or parse_name(*place[:3]).category
        return place._replace(name=halves[self.dual_names == "second"], category=category)

    def applied_to(self, parsed: ParsedName) -> ParsedName:
        """A parsed name with the parts that this style chooses."""
        parts = (new for part in parsed.parts for new in self._styled(part, parsed.category))
        return parsed._replace(parts=tuple(parts))

    def allows(self, name_zh: str) -> bool:
        """Whether an established name may stand, as one in Latin letters may not in all styles."""
        return self.trade_names == "latin" or not re.search("[A-Za-z]", name_zh)

    def owners(self, fixed: dict[str, str]) -> dict[str, str]:
        """A glossary's words without their possessives, if those are to be transcribed apart."""
        if self.possessives != "transcribed":
            return fixed
        return {
            run if chinese.endswith(_SOUNDED_POSSESSIVE) else run.removesuffix(POSSESSIVE): chinese
            for run, chinese in fixed.items()
        }

    def bears_on(self, place: Place, draft: str) -> bool:
        """Whether a draft that was made under another style may differ under this one."""
        if not self or len(place.name) > LONGEST_NAME:
            return False
        other_forms = (pair[self.forms == "standard"] for pair in two_forms().values())
        if self.forms != "usual" and any(form in draft for form in other_forms):
            return True
        if not self.allows(draft):
            return True
        parsed = parse_name(*place[:3])
        return self.chosen_half(place) != place or self.applied_to(parsed) != parsed

    def omits(self, status: str) -> bool:
        """Whether a status has the words of one to omit, as Unofficial Replaced has Replaced."""
        return any(_words_of(each) in _words_of(status) for each in self.omit_statuses)

    def omitted_rows(self, table: Table) -> set[int]:
        if not self.omit_statuses:
            return set()
        statuses = first_filled(table, table.matching(STATUS_COLUMNS))
        omitted = set(filter(self.omits, set(statuses)))
        return {row for row, status in enumerate(statuses) if status in omitted}

    @cached_property
    def _generics(self) -> dict[str, str]:
        return {_generic_key(english): chinese for english, chinese in self.generics.items()}

    def _styled(self, part: Part, category: str) -> Iterator[Part]:
        role, text, renderings = part
        if role is Role.LATIN and self.trade_names == "chinese":
            yield from _by_sound(renderings[0])
        elif text == POSSESSIVE and self.possessives != "usual" and len(renderings) > 1:
            both = ("", _SOUNDED_POSSESSIVE)
            yield part._replace(renderings=both if self.possessives == "dropped" else both[::-1])
        elif role in (Role.GENERIC, Role.MODIFIER) and self.generics and renderings[0]:
            # A generic that the name gains has no text. The tagger chooses it from several.
            english = words_key(text.split()) or gained_generic(category)[0]
            usual = (r for meaning in MEANINGS.get(english, ()) for r in meaning.renderings)
            chinese = self._generics.get(english) if text or renderings[0] in usual else None
            yield part._replace(renderings=(chinese,)) if chinese else part
        else:
            yield part


def _by_sound(latin: str) -> Iterator[Part]:
    """Words to transcribe, and acronyms letter by letter. Codes such as A40 and B stay."""
    plain = "".join(fold(c).upper() if c.isupper() else fold(c) for c in latin)
    for word in _CODE_OR_WORD.findall(re.sub("['’]", "", plain)):
        if not word.isalpha() or len(plain) == 1:
            yield Part(Role.NUMBER, word, (word,))
        elif _ACRONYM.fullmatch(word):
            yield Part(Role.FIXED, word, ("".join(_letter_names()[c] for c in word.upper()),))
        else:
            yield Part(Role.SPECIFIC, word.capitalize())


@cache
def _letter_names() -> dict[str, str]:
    return {row[0]: row[1] for row in read_rows("letters.tsv")}


def _generic_key(english: str) -> str:
    """After a specific, an abbreviation is read as a generic: St is Street, and not Saint."""
    key = name_key(english)
    return key if key in MEANINGS else name_key(f"Specific {english}").partition(" ")[2]


def _check_generic(english: str, chinese: object) -> None:
    if english in (each.name for each in fields(HouseStyle)):
        raise InputError(f"{english} stands under [generics]; move it above that line")
    if (key := _generic_key(english)) not in MEANINGS and key not in written_dictionary():
        raise InputError(f"{english!r} is not a generic that Yiming knows; put it in a glossary")
    if not (isinstance(chinese, str) and ALL_HAN.fullmatch(chinese)):
        raise InputError(f"the generic {english} is {chinese!r}; write it in Chinese characters")


def _has_a_word(status: object) -> bool:
    return isinstance(status, str) and bool(_words_of(status).strip())


def _words_of(text: str) -> str:
    words = re.findall(r"[^\W_]+", fold(text))
    return f" {' '.join(words)} "


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(map(repr, words[:-1]))} or {words[-1]!r}"

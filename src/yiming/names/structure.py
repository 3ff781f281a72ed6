"""Find a name's generic, and the names inside it, and put them in Chinese order."""

import re
from typing import NamedTuple

from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT, gained_generic, group_of
from yiming.names.lexicon import (
    MEANINGS,
    POSSIBLE_GIVEN_NAMES,
    Generic,
    Kind,
    meaning_of,
    modifiers_of,
)
from yiming.names.numbers import MONTHS
from yiming.names.parts import Part, Role
from yiming.names.specifics import (
    DESCRIPTORS,
    JOINTS,
    QUALIFIERS,
    SAINTS,
    TITLES,
    is_list_of_descriptors,
    label_part,
    modifier_part,
    opening_label,
    specific_parts,
    without_descriptors,
)
from yiming.names.tokens import LONGEST_PHRASE, Token, Tokens, phrase_of, text_of, translated
from yiming.names.words import LINKING_WORDS, PUNCTUATION

_DIRECTIONS = modifiers_of(Kind.DIRECTION)
_HALF_POINTS = {key for key in _DIRECTIONS if re.fullmatch("(north|south)(east|west)(ern)?", key)}
"""Northwest and its like, which are translated even before a lone generic: Northwest Passage."""
_SIDES = modifiers_of(Kind.DIRECTION, Kind.SIDE) | {"middle": QUALIFIERS["middle"]}
_BRANCHES = modifiers_of(Kind.BRANCH)
_SETTINGS = modifiers_of(Kind.SETTING)
_LOCATORS = modifiers_of(Kind.LOCATOR)
_HONOURS = TITLES | {"our lady": DESCRIPTORS["our lady"]}
_BREAKS = LINKING_WORDS | PUNCTUATION
_BUILDINGS = {"building", "castle", "tower", "palace", "church", "market", "mine", "factory"}
_BUILT_GROUPS = {"park", "institution", "worship", "business", "structure"}
_ROUTE_PREFIXES = {"i": "interstate", "us": "us route", "sh": "state highway", "sr": "state route"}


class _Split(NamedTuple):
    """A name cut into its generic and the rest."""

    meaning: Generic
    generic: Tokens
    rest: Tokens


def _is_route_code(tokens: Tokens, category: str) -> bool:
    """Whether the words before a road's number are two letters, as in CT 81."""
    return category == "road" and len(tokens) == 1 and len(tokens[0].text) == 2


class Reader:
    """Reads one name. `own` marks the tokens that may hold the feature's own generic."""

    __slots__ = ("category", "country", "generic", "specific")

    def __init__(self, category: str, country: str) -> None:
        self.category = category
        """As given, or else as the generic implies."""
        self.country = country
        self.generic: Tokens = ()
        self.specific: Tokens = ()

    def read(self, tokens: Tokens, own: bool = False) -> list[Part]:
        """The parts of a name, or of a name inside it."""
        if len(tokens) > 1 and tokens[0].key == "the":
            return [Part(Role.JOINT, tokens[0].text, ("",)), *self.read(tokens[1:], own)]
        if len(tokens) < 2 and not (own and tokens and tokens[0].key):
            return specific_parts(tokens, self.category)
        return (
            self._branch(tokens, own)
            or self._closing_generic(tokens, own)
            or self._labelled(tokens, own)
            or self._closing_direction(tokens, own)
            or self._linked(tokens, own)
            or self._opening_generic(tokens, own)
            or self._middle_generic(tokens)
            or self._described(tokens)
        )

    def _meaning(self, tokens: Tokens, own: bool, before: bool = False) -> Generic | None:
        """What the tokens mean as a generic here, if they are one."""
        phrase = tokens[0].key if len(tokens) == 1 else phrase_of(tokens)
        if phrase not in MEANINGS:
            return None
        category = self.category if own else ""
        meaning = meaning_of(phrase, category, self.country, before)
        if not meaning or tokens[0].fixed:
            return meaning
        if self.category == SETTLEMENT:
            return meaning if meaning.in_towns else None
        # An airport or county is named after a town, not a building: Charters Towers Airport.
        if self.category in ("airport", "county") and meaning.category in _BUILDINGS:
            return None
        if meaning.weak or (before and not meaning.leads_inside):
            called_for = meaning.fit(category) if category else meaning.implies
            return meaning if own and called_for else None
        return meaning

    def _closing(self, tokens: Tokens, own: bool) -> _Split | None:
        """The longest generic that ends the tokens."""
        longest = 1
        while longest < min(len(tokens), LONGEST_PHRASE) and tokens[-longest - 1].key:
            longest += 1
        for length in range(longest, 0, -1):
            if meaning := self._meaning(tokens[-length:], own):
                return _Split(meaning, tokens[-length:], tokens[:-length])
        return None

    def _closing_generic(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """Wilson Creek, or a name that is all generic: Post Office."""
        split = self._closing(tokens, own) if tokens[-1].key else None
        if not split:
            return None
        rest = split.rest
        if not rest:
            # A lone word is a specific: The Narrows.
            return self._join(split, own) if len(split.generic) > 1 else None
        if (rest[-1].key in _BREAKS and not is_list_of_descriptors(rest)) or rest[-1].key in SAINTS:
            return None
        if rest[0].key and self._yields(split, own):
            return None
        return self._join(split, own)

    def _yields(self, split: _Split, own: bool) -> bool:
        """Whether a closing generic is the specific after all: Mount Brook, North Park Road."""
        meaning, _, rest = split
        opening = self._meaning(rest[:1], own, before=True)
        if opening and own and self.category:
            return opening.fit(self.category) > 0 and not meaning.fit(self.category)
        if opening and len(rest) == 1:
            return meaning.weak or (rest[0].key == "mount" and meaning.category != "road")
        if own or len(rest) > 1 or rest[0].key not in QUALIFIERS:
            return False
        if rest[0].key in _DIRECTIONS and group_of(self.category) == "road":
            return True
        if self.category in ("stream", "river"):
            return True  # Little Rock Creek is the lesser Rock Creek.
        return group_of(meaning.category) not in (*NATURAL_GROUPS, "park", "road")

    def _opening_generic(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """Lake Talquin, or with qualifiers before it: North Fort Myers."""
        start = 0
        while start < len(tokens) - 2 and tokens[start].key in QUALIFIERS:
            start += 1
        generic, rest = tokens[start : start + 1], tokens[start + 1 :]
        meaning = self._meaning(generic, own, before=True) if rest else None
        if not meaning or rest[0].key in _BREAKS:
            return None
        # Lake Shore Drive and River Bend Road hold no lake or river of those names.
        if not own and not meaning.in_towns and rest[0].key in MEANINGS and len(rest) == 1:
            return None
        front = [modifier_part(token, QUALIFIERS) for token in tokens[:start]]
        return front + self._join(_Split(meaning, generic, rest), own)

    def _labelled(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """Pier 39, Wilson Dam No 2, Avenue A, I-95."""
        if not tokens[-1].key:
            return None
        for length in range(min(len(tokens) - 1, 3), 0, -1):
            label, rest = label_part(tokens[-length:]), tokens[:-length]
            if not label:
                continue
            split = self._closing(rest, own)
            prefix = _ROUTE_PREFIXES.get(text_of(rest).lower().replace(" ", ""))
            if prefix and not rest[0].fixed and (route := meaning_of(prefix, "", self.country)):
                split = _Split(route, rest, ())
            elif not split and _is_route_code(rest, self.category):
                code = Part(Role.NUMBER, rest[0].text, (rest[0].text.upper(),))
                return [code, label, Part(Role.GENERIC, "", ("公路",))]
            if split:
                return self._join(split, own, label)
        return None

    def _join(self, split: _Split, own: bool, label: Part | None = None) -> list[Part]:
        """The rest, then the generic with its label and descriptors."""
        meaning, generic, rest = split
        if own and self._is_own(meaning):
            self.category = self.category or meaning.category
            self.generic = generic
        rest, descriptors = without_descriptors(rest, meaning.category)
        if self.generic is generic:
            self.specific = rest
        directions = _DIRECTIONS if meaning.takes_direction else _HALF_POINTS
        if rest and not label and rest[0].key and (label := opening_label(rest)):
            rest = []
        elif len(rest) == 1 and rest[0].key in directions and not rest[0].fixed:
            rest, descriptors = [], [modifier_part(rest[0], QUALIFIERS)]
        parts = self.read(rest) + ([label] if label else []) + descriptors
        return [*parts, translated(Role.GENERIC, generic, meaning.renderings)]

    def _is_own(self, meaning: Generic) -> bool:
        """Whether a generic says what the feature is, so that the name need not gain one."""
        if not self.category or meaning.fit(self.category):
            return True
        groups = {group_of(self.category), group_of(meaning.category)}
        if groups <= NATURAL_GROUPS:
            return groups != {"water", "landform"}
        return groups <= _BUILT_GROUPS or not gained_generic(self.category)[0]

    def _branch(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """North Fork Wilson River, or Wilson River North Branch."""
        if len(tokens) < 4 or self.category == SETTLEMENT:
            return None
        for (side, branch), rest in ((tokens[:2], tokens[2:]), (tokens[-2:], tokens[:-2])):
            if side.key not in _SIDES or branch.key not in _BRANCHES:
                continue
            ends = (self._meaning(rest[-1:], own), self._meaning(rest[:1], False, before=True))
            if any(end and group_of(end.category) == "water" for end in ends):
                parts = self.read(rest, own)
                return [*parts, modifier_part(side, _SIDES), modifier_part(branch, _BRANCHES)]
        return None

    def _closing_direction(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """Palmerston North and Baker Street West, but not Key West or Mae West."""
        if tokens[-1].key not in _DIRECTIONS or len(tokens) < 2:
            return None
        previous = tokens[-2].key
        if previous in POSSIBLE_GIVEN_NAMES or previous in _BREAKS or previous in QUALIFIERS:
            return None
        if len(tokens) == 2 and previous in MEANINGS:
            return None
        return [modifier_part(tokens[-1], _DIRECTIONS), *self.read(tokens[:-1], own)]

    def _linked(self, tokens: Tokens, own: bool) -> list[Part] | None:
        """Two names that a preposition, or else a joint, links."""
        links = [index for index in range(1, len(tokens) - 1) if tokens[index].key in _BREAKS]
        for index in links:
            left, link, right = tokens[:index], tokens[index], tokens[index + 1 :]
            if setting := _SETTINGS.get(phrase_of(tokens[index:])):
                front = Part(Role.MODIFIER, text_of(tokens[index:]), setting.renderings)
                return [front, *self.read(left, own)]
            if link.key in ("of", "for") and (parts := self._of(left, link, right, own)):
                return parts
            if link.key in _LOCATORS:
                return self._located(left, link, right, own)
        if own and links and (parts := self._opening_generic(tokens, own)):
            return parts
        for index in links:
            if (link := tokens[index]).key in JOINTS:
                chinese = "-" if self.category == "airport" else JOINTS[link.key]
                joint = Part(Role.JOINT, link.text, (chinese,))
                return [*self.read(tokens[:index]), joint, *self.read(tokens[index + 1 :])]
        return None

    def _of(self, left: Tokens, link: Token, right: Tokens, own: bool) -> list[Part] | None:
        """Isle of Hope, First Church of Christ, Prince of Wales."""
        if right[0].key in MONTHS:
            return None
        joint = Part(Role.JOINT, link.text, ("",))
        if honour := _HONOURS.get(phrase_of(left)):
            return [*self.read(right), joint, translated(Role.MODIFIER, left, honour.renderings)]
        split = self._closing(left, own)
        # Before "of", even a weak word, or one in a town's name, is a generic.
        if not split and len(left) == 1 and (meaning := meaning_of(left[0].key, self.category)):
            split = _Split(meaning, left, ())
        if not split:
            return None
        *front, generic = self._join(split, own)
        if self.generic is split.generic and not self.specific:
            self.specific = right
        inner = self.read(right)
        # A subject stays beside its generic (Wilson School of Music); a place goes first.
        if all(part.role in (Role.MODIFIER, Role.JOINT) for part in inner):
            return [*front, *inner, joint, generic]
        return [*inner, joint, *front, generic]

    def _located(self, left: Tokens, link: Token, right: Tokens, own: bool) -> list[Part]:
        """Newton upon Trent."""
        named = self.read(left, own)
        place = self.read(right)
        renderings = _LOCATORS[link.key].renderings
        if place[-1].role is Role.GENERIC and link.key in ("on", "upon"):
            renderings = ("畔", "")
        return [*place, Part(Role.MODIFIER, link.text, renderings), *named]

    def _middle_generic(self, tokens: Tokens) -> list[Part] | None:
        """A name that closes before the end: Boston Street Bulk Terminal."""
        if len(tokens) < 3 or self.category in ("", SETTLEMENT):
            return None
        for end in range(len(tokens) - 1, 1, -1):
            if not tokens[end - 2].key and self._meaning(tokens[end - 1 : end], own=False):
                return self.read(tokens[:end]) + self.read(tokens[end:])
        return None

    def _described(self, tokens: Tokens) -> list[Part]:
        """A specific, with any descriptors that end it: Wilson Dental."""
        rest, descriptors = without_descriptors(tokens, self.category)
        if descriptors:
            return self.read(rest) + descriptors
        return specific_parts(tokens, self.category or SETTLEMENT)

"""The words that are translated by meaning: generics and modifiers."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from yiming.names.categories import group_of
from yiming.names.datafiles import read_rows, split_cell


class Generic(NamedTuple):
    """One meaning of a generic word or phrase."""

    english: str
    renderings: tuple[str, ...]
    suits: tuple[str, ...]
    """Categories and groups. The first is the category that the word implies."""
    before: bool
    """Whether it may stand before the specific, as in Lake Talquin."""
    leads_inside: bool
    """Whether it may do so inside a longer name too, as in Lake Talquin Road."""
    weak: bool
    """Whether it is a generic only where the feature's own category calls for it, as Ford is."""
    implies: bool
    """Whether it is taken as a generic when no category is given."""
    in_towns: bool
    takes_direction: bool
    """Whether a lone direction before it is translated, as in North Bypass."""
    countries: tuple[str, ...]

    @property
    def category(self) -> str:
        return self.suits[0]

    def fit(self, category: str) -> int:
        """2 if this meaning is for the category, 1 if for its group, otherwise 0."""
        return 2 if category in self.suits else int(group_of(category) in self.suits)


class Kind(StrEnum):
    """How a modifier is used; `data/modifiers.tsv` has an example of each."""

    DIRECTION = "direction"
    QUALIFIER = "qualifier"
    SAINT = "saint"
    TITLE = "title"
    ROYAL = "royal"
    DESCRIPTOR = "descriptor"
    SETTING = "setting"
    LOCATOR = "locator"
    MEASURE = "measure"
    BRANCH = "branch"
    SIDE = "side"
    NOTE = "note"


class Modifier(NamedTuple):
    """A word or phrase that is translated but is not a generic."""

    english: str
    renderings: tuple[str, ...]
    kind: Kind
    suits: tuple[str, ...]
    """The categories and groups in which a descriptor is translated."""

    def fits(self, category: str) -> bool:
        return category in self.suits or group_of(category) in self.suits


GENERICS = tuple(
    Generic(
        english,
        split_cell(chinese),
        split_cell(suits),
        "before" in use or "first" in use,
        "before" in use,
        "weak" in use or "implies" in use,
        "weak" not in use,
        "town" in use,
        "directed" in use,
        tuple(countries.split()),
    )
    for phrases, chinese, suits, use, countries in read_rows("generics.tsv")
    for english in split_cell(phrases)
)
MODIFIERS = tuple(
    Modifier(english, tuple(chinese.split("|")), Kind(kind), split_cell(suits))
    for phrases, chinese, kind, suits in read_rows("modifiers.tsv")
    for english in split_cell(phrases)
)
LEXICON: tuple[Generic | Modifier, ...] = (*GENERICS, *MODIFIERS)
_GIVEN = read_rows("given-names.tsv")
GIVEN_NAMES = frozenset(name.lower() for name, doubtful in _GIVEN if not doubtful)
PERSONAL_NAMES = {name.lower(): chinese for name, chinese in read_rows("personal-names.tsv")}
POSSIBLE_GIVEN_NAMES = frozenset(name.lower() for name, _ in _GIVEN)

MEANINGS: dict[str, list[Generic]] = {}
"""The meanings of each generic, by its lower-case phrase, the usual one first."""
for _generic in GENERICS:
    MEANINGS.setdefault(_generic.english.lower(), []).append(_generic)


def modifiers_of(*kinds: Kind) -> dict[str, Modifier]:
    """The modifiers of the given kinds, by their lower-case phrase."""
    return {each.english.lower(): each for each in MODIFIERS if each.kind in kinds}


@lru_cache(maxsize=16384)
def meaning_of(
    phrase: str, category: str = "", country: str = "", before: bool = False
) -> Generic | None:
    """The meaning of a lower-case generic that best fits a canonical category and a country.

    With `before`, only among those that can stand before a specific.
    """
    meanings = (
        each
        for each in MEANINGS.get(phrase, ())
        if (each.before or not before) and (not each.countries or country in each.countries)
    )
    return max(meanings, key=lambda each: (each.fit(category), bool(each.countries)), default=None)

"""The records that pass between the parts of the translator."""

from enum import StrEnum
from typing import NamedTuple


class Place(NamedTuple):
    """One feature to name, as its row gives it. A value that the row lacks is empty.

    >>> Place("Lake Talquin", "lake", "US", id="7").category
    'lake'
    """

    name: str
    category: str = ""
    country: str = ""
    id: str = ""
    name_zh: str = ""
    """A Chinese name that the row carries and that Yiming did not make."""
    note: str = ""
    """The name's local meaning, for a language model."""
    decided: str = ""
    """The Chinese name that an editor settled for this very feature. The translator fills it in."""
    wikidata: str = ""
    """The feature's own id in Wikidata, such as Q62408."""
    brand: str = ""
    """The Wikidata id of the chain that it is a branch of."""
    city: str = ""
    """The gazetteer's city that holds its position, or "elsewhere". The translator fills it in."""


Bounds = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""


class FeatureRef(NamedTuple):
    """What is kept of a feature so that it can be found again, in its map or in a later edition."""

    name: str
    category: str = ""
    country: str = ""
    id: str = ""
    bounds: Bounds | None = None
    ordinal: tuple[int, int] | None = None
    """Where no position tells rows of one name and kind apart: its index among them, and how many
    there are."""


def id_key(text: str) -> str:
    """One key for 7 and 7.0: a column of ids with a gap in it is often saved as decimals."""
    return text.strip().removesuffix(".0")


class Relation(StrEnum):
    """What a derived name borrows from its origin."""

    FULL = "full"
    SPECIFIC = "specific"
    GENERIC = "generic"


class Link(NamedTuple):
    """A derivation between two places, which are given by their positions in one list."""

    origin: int
    derived: int
    relation: Relation
    part: str
    """The borrowed words, as they stand in the parsed derived name's `words`, joined by spaces."""
    probability: float
    metres: float | None = None


class Source(StrEnum):
    """The step that answered, in the order in which the steps are tried."""

    GLOSSARY = "glossary"
    EXISTING = "existing"
    GAZETTEER = "gazetteer"
    DERIVED = "derived"
    MODEL = "model"
    RULES = "rules"
    NONE = "none"


class Translation(NamedTuple):
    """A place's Chinese name and how it came about.

    >>> import yiming
    >>> found = yiming.Translator().translate("San Francisco")
    >>> found.name_zh, str(found.source), found.confidence
    ('旧金山', 'gazetteer', 0.9)
    """

    name_zh: str
    source: Source
    confidence: float
    alternatives: tuple[str, ...] = ()
    origin: str = ""
    flags: tuple[str, ...] = ()
    link: str = ""
    """Which feature the origin is: its id and position, such as `w31 (-76.5732 39.2802)`."""

"""What an editor can decide: a Chinese name, a link between two names, or a label on a map.

These are only the records, which `Glossary` needs and which users import from here. The package
`yiming.decisions`, a layer above, stores them and finds the features that they are about.
"""

from enum import StrEnum
from typing import NamedTuple

from yiming.names.records import Bounds, FeatureRef, Relation

CARRIED = -1
"""The precedence of a glossary's entry that is known only from a file translated with it."""
FIRST_DECISION = 1_000_000
"""A precedence below this is a glossary's place in the list of glossaries.

From here on it is the time of an editor's decision, in microseconds since 1970. So decisions come
before glossaries, and of two of either the later wins.
"""


class Scope(StrEnum):
    """What a glossary entry holds for."""

    FEATURE = "feature"
    NAME = "name"
    WORD = "word"
    PLAIN = ""
    """The whole name and, unless the entry has a category, those words inside longer names."""


class GlossaryEntry(NamedTuple):
    """One settled rendering. A category or country narrows it; a feature has an id or bounds.

    >>> GlossaryEntry("Georgia", "佐治亚州", category="state").name_zh
    '佐治亚州'
    """

    name: str
    name_zh: str
    scope: Scope = Scope.PLAIN
    id: str = ""
    category: str = ""
    country: str = ""
    bounds: Bounds | None = None
    ordinal: tuple[int, int] | None = None
    """As in `FeatureRef`."""
    precedence: int = 0
    """Of two entries for the same thing, the one with the higher precedence wins."""
    cell: str = ""
    """For a correction typed into a translated file, a digest by which that cell is known again."""
    numbered: bool = False
    """Whether the id may be only the entry's row number in its table."""

    @classmethod
    def for_feature(
        cls, feature: FeatureRef, name_zh: str, precedence: int = 0, cell: str = ""
    ) -> "GlossaryEntry":
        name, category, country, id_, bounds, ordinal = feature
        where = id_, category, country, bounds, ordinal
        return cls(name, name_zh, Scope.FEATURE, *where, precedence, cell)

    @property
    def is_for_feature(self) -> bool:
        return self.scope is Scope.FEATURE or bool(self.id and not self.numbered)

    @property
    def is_decision(self) -> bool:
        """Whether an editor made it at a known time, unlike an entry of a glossary table."""
        return self.precedence >= FIRST_DECISION

    @property
    def feature(self) -> FeatureRef:
        where = self.id, self.bounds, self.ordinal
        return FeatureRef(self.name, self.category, self.country, *where)


class LinkDecision(NamedTuple):
    """That `derived` is named after `origin` in this way, or, with no relation, that it is not."""

    origin: FeatureRef
    derived: FeatureRef
    relation: Relation | None
    precedence: int = 0


class LabelState(StrEnum):
    PINNED = "pinned"
    HIDDEN = "hidden"
    AUTOMATIC = "automatic"


class LabelDecision(NamedTuple):
    """That a map always labels a feature, never does, or decides for itself."""

    feature: FeatureRef
    state: LabelState
    precedence: int = 0


class Decision(NamedTuple):
    """One record of a log: what one action settled, or which record it undoes."""

    version: int
    """Its number in the log, from 1."""
    time: str
    editor: str
    precedence: int
    names: tuple[GlossaryEntry, ...] = ()
    links: tuple[LinkDecision, ...] = ()
    labels: tuple[LabelDecision, ...] = ()
    undoes: int | None = None
    cells_seen: tuple[tuple[str, int], ...] = ()
    """The `cell` and `precedence` of each typed correction that this decision overrides."""
    request: str = ""
    """The caller's own name for the action, so that a request sent twice is saved once."""

    @property
    def precedences(self) -> set[int]:
        """Those of what it settled. They are its own, unless it was copied from a file's marks."""
        return {each.precedence for part in (self.names, self.links, self.labels) for each in part}

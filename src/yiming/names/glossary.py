"""The editor's own renderings, for one feature, one name or one word."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from yiming.errors import InputError
from yiming.formats import Table
from yiming.names.categories import category_of, group_of
from yiming.names.countries import country_code
from yiming.names.decisions import (
    Bounds,
    Decision,
    Decisions,
    GlossaryEntry,
    LinkDecision,
    Scope,
    in_force,
    is_database,
    latest_links,
)
from yiming.names.glossary_table import entries_of, read_glossary_table
from yiming.names.parsing import name_key, name_words
from yiming.names.records import Place, id_key

SAME_FEATURE_METRES = 250.0
"""Rows of one name and category that lie this close are one feature, like the ways of a street."""
_METRES_PER_DEGREE = 111_320.0


class Shape(Protocol):
    """A geometry in longitude and latitude, such as Shapely's."""

    @property
    def bounds(self) -> Bounds: ...


class GlossaryHit(NamedTuple):
    """What the glossary says of a place. `name_zh` is empty where it only raises a flag."""

    name_zh: str
    flags: tuple[str, ...] = ()
    entry: GlossaryEntry | None = None


class _Conditions(NamedTuple):
    category: str
    country: str

    @classmethod
    def of(cls, item: GlossaryEntry | Place) -> Self:
        return cls(
            _canonical(item.category),
            country_code(item.country) or item.country.strip().upper(),
        )

    def fit(self, place: "_Conditions") -> tuple[int, ...] | None:
        """How well these suit a place, for ranking; None if they disagree with it."""
        pairs = list(zip(self, place, strict=True))
        if any(mine and theirs and mine != theirs for mine, theirs in pairs):
            return None
        unchecked = sum(bool(mine and not theirs) for mine, theirs in pairs)
        return -unchecked, *(bool(mine and theirs) for mine, theirs in pairs)


_Choices = dict[_Conditions, GlossaryEntry]


class Glossary:
    """Entries indexed for look-up. No answer depends on their order."""

    def __init__(
        self,
        entries: Iterable[GlossaryEntry] = (),
        link_decisions: Iterable[LinkDecision] = (),
    ) -> None:
        self.link_decisions = list(link_decisions)
        self._by_id: dict[str, dict[str, GlossaryEntry]] = defaultdict(dict)
        self._by_bounds: dict[str, dict[tuple[str, Bounds], GlossaryEntry]] = defaultdict(dict)
        self._by_name: dict[str, _Choices] = defaultdict(dict)
        self._by_words: dict[tuple[str, ...], _Choices] = defaultdict(dict)
        self._run_lengths: dict[str, set[int]] = defaultdict(set)
        for entry in entries:
            self.add(entry)

    @classmethod
    def load(cls, path: Path | str, encoding: str | None = None) -> Self:
        """Read a table with `name` and `name_zh`, or the decisions that `yiming review` keeps."""
        path = Path(path)
        if is_database(path):
            with Decisions(path) as store:
                return cls.from_log(store.history())
        return cls.from_table(read_glossary_table(path, encoding))

    @classmethod
    def from_log(cls, log: Iterable[Decision]) -> Self:
        decisions = in_force(log)
        entries = (entry for decision in decisions for entry in decision.names)
        return cls(entries, latest_links(decisions))

    @classmethod
    def from_table(cls, table: Table) -> Self:
        glossary = cls()
        sources: dict[GlossaryEntry, str] = {}
        for entry, where in entries_of(table):
            sources.setdefault(entry, where)
            try:
                glossary.add(entry)
            except _Conflict as conflict:
                raise InputError(f"{sources[conflict.earlier]} and {where}: {conflict}") from None
        return glossary

    @property
    def entries(self) -> list[GlossaryEntry]:
        """The entries that no other overrides, sorted by name."""
        held = {e for by_key in self._by_id.values() for e in by_key.values()}
        held.update(e for near in self._by_bounds.values() for e in near.values() if not e.id)
        for index in (self._by_name, self._by_words):
            held.update(e for choices in index.values() for e in choices.values())
        return sorted(held, key=lambda entry: (*entry[:6], entry.bounds or ()))

    def add(self, entry: GlossaryEntry) -> None:
        """Take in one more entry. One of a later version replaces the one that it contradicts."""
        key, conditions = name_key(entry.name), _Conditions.of(entry)
        if entry.id or entry.scope is Scope.FEATURE:
            if entry.id:
                by_key = self._by_id[id_key(entry.id)]
                by_key[key] = _prevailing(by_key.get(key), entry)
            if entry.bounds:
                near, spot = self._by_bounds[key], (kind_of(entry.category), entry.bounds)
                near[spot] = _prevailing(None if entry.id else near.get(spot), entry)
            return
        if entry.scope is not Scope.WORD:
            choices = self._by_name[key]
            choices[conditions] = _prevailing(choices.get(conditions), entry)
        if entry.scope is Scope.WORD or (entry.scope is Scope.PLAIN and not entry.category):
            run = tuple(map(_word_key, name_words(entry.name)))
            if run:
                choices = self._by_words[run]
                choices[conditions] = _prevailing(choices.get(conditions), entry)
                self._run_lengths[run[0]].add(len(run))

    def lookup(self, place: Place, geometry: Shape | None = None) -> GlossaryHit | None:
        """The entry for this feature, found by its id or else its position, or for its name.

        The position finds a feature again whose rows have no ids, or new ones.
        """
        if not (self._by_id or self._by_bounds or self._by_name):
            return None
        key = name_key(place.name)
        with_id = self._by_id.get(id_key(place.id), {})
        if key in with_id:
            return GlossaryHit(with_id[key].name_zh, (), with_id[key])
        found = self._near(key, place, geometry)
        flags: tuple[str, ...] = ("glossary-id-mismatch",) if with_id and not found else ()
        if not found and key in self._by_name:
            found = _fittest(self._by_name[key], _Conditions.of(place))
        if len({entry.name_zh for entry in found}) == 1:
            return GlossaryHit(found[0].name_zh, flags, found[0])
        flags += ("glossary-ambiguous",) if found else ()
        return GlossaryHit("", flags) if flags else None

    def contained(
        self, words: Sequence[str], category: str = "", country: str = ""
    ) -> dict[str, str]:
        """The runs of `words` that entries settle, with their Chinese, longest first."""
        if not self._run_lengths:
            return {}
        keys = tuple(map(_word_key, words))
        spans = [
            (-length, start)
            for start, key in enumerate(keys)
            for length in self._run_lengths.get(key, ())
            if start + length <= len(keys) and keys[start : start + length] in self._by_words
        ]
        fixed: dict[str, str] = {}
        taken: set[int] = set()
        for minus_length, start in sorted(spans):
            stop = start - minus_length
            conditions = _Conditions.of(Place("", category, country))
            found = _fittest(self._by_words[keys[start:stop]], conditions)
            if len({entry.name_zh for entry in found}) == 1 and taken.isdisjoint(
                range(start, stop)
            ):
                taken.update(range(start, stop))
                fixed[" ".join(words[start:stop])] = found[0].name_zh
        return fixed

    def _near(self, key: str, place: Place, geometry: Shape | None) -> list[GlossaryEntry]:
        """The latest of the entries at this place's position, and of those the closest."""
        if geometry is None or key not in self._by_bounds:
            return []
        wanted, bounds = kind_of(place.category), geometry.bounds
        ranked = [
            ((entry.version, -metres), entry)
            for (kind, box), entry in self._by_bounds[key].items()
            if kind == wanted and (metres := metres_between(box, bounds)) <= SAME_FEATURE_METRES
        ]
        best = max((rank for rank, _ in ranked), default=None)
        return [entry for rank, entry in ranked if rank == best]


@lru_cache(maxsize=4096)
def kind_of(category: str) -> str:
    """What the rows of one feature share: a category, though a street may be road and path."""
    canonical = _canonical(category)
    return "road" if group_of(canonical) == "road" else canonical


def metres_between(one: Bounds, other: Bounds) -> float:
    """The gap between two boxes, which is 0 where they touch."""
    across = max(0.0, one[0] - other[2], other[0] - one[2])
    along = max(0.0, one[1] - other[3], other[1] - one[3])
    squeeze = math.cos(math.radians((one[1] + other[1]) / 2))
    return math.hypot(across * squeeze, along) * _METRES_PER_DEGREE


class _Conflict(InputError):
    def __init__(self, earlier: GlossaryEntry, later: GlossaryEntry) -> None:
        self.earlier = earlier
        super().__init__(
            f"the glossary gives {later.name!r} as both {earlier.name_zh} and {later.name_zh}; "
            "keep one, or tell them apart by id, category or country"
        )


def _canonical(category: str) -> str:
    return category_of(category) or category.strip().casefold()


def _prevailing(held: GlossaryEntry | None, new: GlossaryEntry) -> GlossaryEntry:
    if held is None:
        return new
    if held.version == new.version and held.name_zh != new.name_zh:
        raise _Conflict(held, new)
    return max(held, new, key=lambda entry: (entry.version, *entry[:6]))


def _fittest(choices: _Choices, place: _Conditions) -> list[GlossaryEntry]:
    """The entries whose category and country suit the place best."""
    fits = {conditions: conditions.fit(place) for conditions in choices}
    best = max((fit for fit in fits.values() if fit is not None), default=None)
    return [choices[conditions] for conditions, fit in fits.items() if best and fit == best]


@lru_cache(maxsize=1 << 16)
def _word_key(word: str) -> str:
    """A possessive shares its owner's key, so that Talquin's Landing follows Talquin."""
    return name_key(word.removesuffix("'s")) or word.casefold()

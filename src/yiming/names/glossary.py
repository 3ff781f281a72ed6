"""The editor's own renderings, for one feature, one name or one word."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from yiming.errors import InputError
from yiming.names.categories import category_of
from yiming.names.countries import country_code
from yiming.names.decisions import Decision, GlossaryEntry, LabelDecision, LinkDecision, Scope
from yiming.names.records import Place, id_key
from yiming.names.words import name_key, name_words


class GlossaryHit(NamedTuple):
    """What the glossary says of a place. `name_zh` is empty where it only raises a flag."""

    name_zh: str
    flags: tuple[str, ...] = ()
    entry: GlossaryEntry | None = None


class ContradictionError(InputError):
    """One glossary gives two Chinese names for the same thing."""

    def __init__(self, earlier: GlossaryEntry, later: GlossaryEntry) -> None:
        self.earlier = earlier
        super().__init__(
            f"the glossary gives {later.name!r} as both {earlier.name_zh} and {later.name_zh}; "
            "keep one, or tell them apart by id, category or country"
        )


class _Conditions(NamedTuple):
    category: str
    country: str

    @classmethod
    def of(cls, item: GlossaryEntry | Place) -> Self:
        return cls(
            category_of(item.category) or item.category.strip().casefold(),
            country_code(item.country) or item.country.strip().upper(),
        )

    def fit(self, place: _Conditions) -> tuple[int, ...] | None:
        """How well these suit a place, for ranking; None if they disagree with it."""
        pairs = list(zip(self, place, strict=True))
        if any(mine and theirs and mine != theirs for mine, theirs in pairs):
            return None
        unchecked = sum(bool(mine and not theirs) for mine, theirs in pairs)
        return -unchecked, *(bool(mine and theirs) for mine, theirs in pairs)


_Choices = dict[_Conditions, GlossaryEntry]


class Glossary:
    """Entries, and decisions on links and labels. No answer depends on the entries' order.

    `yiming.load_glossary` reads one from files.

    >>> Glossary([GlossaryEntry("Talquin", "塔尔昆")]).lookup(Place("TALQUIN")).name_zh
    '塔尔昆'
    """

    def __init__(
        self,
        entries: Iterable[GlossaryEntry] = (),
        link_decisions: Iterable[LinkDecision] = (),
        label_decisions: Iterable[LabelDecision] = (),
    ) -> None:
        self.link_decisions = sorted(link_decisions, key=lambda link: link.precedence)
        self.label_decisions = list(label_decisions)
        self.all_entries: list[GlossaryEntry] = []
        """Every entry that was added, also those that another overrides."""
        self.files: list[Path] = []
        """What it was read from."""
        self.logs: list[Sequence[Decision]] = []
        """The history of each log among those files, with the decisions that were undone."""
        self.has_numbered_entries = False
        self._features_named: dict[str, list[GlossaryEntry]] = defaultdict(list)
        self._by_feature: dict[Hashable, GlossaryEntry] = {}
        self._names_of_id: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, _Choices] = defaultdict(dict)
        self._by_words: dict[tuple[str, ...], _Choices] = defaultdict(dict)
        self._run_lengths: dict[str, set[int]] = defaultdict(set)
        for entry in entries:
            self.add(entry)

    def __bool__(self) -> bool:
        return bool(self.all_entries or self.link_decisions or self.label_decisions or self.logs)

    @property
    def entries(self) -> list[GlossaryEntry]:
        """The entries that no other overrides, sorted by name."""
        held = set(self._by_feature.values())
        for index in (self._by_name, self._by_words):
            held.update(entry for choices in index.values() for entry in choices.values())
        return sorted(held, key=lambda e: (*e[:6], e.bounds or (), e.ordinal or ()))

    def add(self, entry: GlossaryEntry) -> None:
        """Take in one more entry. It replaces one of lower precedence for the same thing."""
        self.all_entries.append(entry)
        self.has_numbered_entries |= entry.numbered
        key, conditions = name_key(entry.name), _Conditions.of(entry)
        if entry.is_for_feature:
            where = (key, id_key(entry.id) or conditions, entry.bounds, entry.ordinal)
            self._by_feature[where] = _prevailing(self._by_feature.get(where), entry)
            self._features_named[key].append(entry)
            self._note_id(entry)
            return
        if entry.scope is not Scope.WORD:
            choices = self._by_name[key]
            choices[conditions] = _prevailing(choices.get(conditions), entry)
        if entry.scope is Scope.WORD or (entry.scope is Scope.PLAIN and not entry.category):
            run = tuple(map(word_key, name_words(entry.name)))
            if run:
                choices = self._by_words[run]
                choices[conditions] = _prevailing(choices.get(conditions), entry)
                self._run_lengths[run[0]].add(len(run))

    def without_features(self) -> Glossary:
        """What is left to look up once each feature's entry is in its `Place.decided`."""
        general = (entry for entry in self.all_entries if not entry.is_for_feature)
        rest = Glossary(general, self.link_decisions)
        for entry in self._by_feature.values():
            rest._note_id(entry)
        return rest

    def feature_entries(self, keys: Iterable[str]) -> list[GlossaryEntry]:
        """The entries for features whose name has one of these `name_key`s."""
        return [entry for key in keys for entry in self._features_named.get(key, ())]

    @property
    def has_features(self) -> bool:
        """Whether any entry is, or may be, for one feature."""
        return bool(self._by_feature) or self.has_numbered_entries

    @property
    def has_names(self) -> bool:
        """Whether any entry is for a name or a word, wherever it occurs."""
        return bool(self._by_name or self._by_words)

    def lookup(self, place: Place) -> GlossaryHit | None:
        """The name decided for this very feature, or else the entry for its name."""
        if place.decided:
            return GlossaryHit(place.decided)
        if not (self._names_of_id or self._by_name):
            return None
        key = name_key(place.name)
        names = self._names_of_id.get(id_key(place.id))
        flags: tuple[str, ...] = ("glossary-id-mismatch",) if names and key not in names else ()
        found = _fittest(self._by_name[key], _Conditions.of(place)) if key in self._by_name else []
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
        return {run: e.name_zh for run, e in self.word_entries(words, category, country).items()}

    def word_entries(
        self, words: Sequence[str], category: str = "", country: str = ""
    ) -> dict[str, GlossaryEntry]:
        """Like `contained`, with the entry for each run."""
        keys = tuple(map(word_key, words))
        spans = [
            (-length, start)
            for start, key in enumerate(keys)
            for length in self._run_lengths.get(key, ())
            if start + length <= len(keys) and keys[start : start + length] in self._by_words
        ]
        fixed: dict[str, GlossaryEntry] = {}
        taken: set[int] = set()
        for minus_length, start in sorted(spans):
            run = range(start, start - minus_length)
            conditions = _Conditions.of(Place("", category, country))
            found = _fittest(self._by_words[keys[run.start : run.stop]], conditions)
            if len({entry.name_zh for entry in found}) == 1 and taken.isdisjoint(run):
                taken.update(run)
                fixed[" ".join(words[run.start : run.stop])] = found[0]
        return fixed

    def _note_id(self, entry: GlossaryEntry) -> None:
        # An entry with a position does not rest on its id, so a reused id is no sign of a mistake.
        if entry.id and not (entry.bounds or entry.ordinal):
            self._names_of_id[id_key(entry.id)].add(name_key(entry.name))


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """A possessive shares its owner's key, so that Talquin's Landing follows Talquin."""
    return name_key(word.removesuffix("'s")) or word.casefold()


def _prevailing(held: GlossaryEntry | None, new: GlossaryEntry) -> GlossaryEntry:
    if held is None:
        return new
    if held.precedence == new.precedence == 0 and held.name_zh != new.name_zh:
        raise ContradictionError(held, new)
    return max(held, new, key=lambda entry: (entry.precedence, *entry[:6]))


def _fittest(choices: _Choices, place: _Conditions) -> list[GlossaryEntry]:
    """The entries whose category and country suit the place best."""
    fits = {conditions: conditions.fit(place) for conditions in choices}
    best = max((fit for fit in fits.values() if fit is not None), default=None)
    return [choices[conditions] for conditions, fit in fits.items() if best and fit == best]

"""A glossary's decisions, found among the rows of one map."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from yiming.decisions.identity import NOT_FOUND, FeatureIndex
from yiming.decisions.marks import Mark
from yiming.names.decisions import (
    CARRIED,
    Decision,
    GlossaryEntry,
    LabelDecision,
    LabelState,
    LinkDecision,
    Scope,
)
from yiming.names.glossary import Glossary
from yiming.names.records import FeatureRef, Place
from yiming.names.words import name_key, name_words
from yiming.progress import log
from yiming.spatial.nearby import Geometries

_MOST_NAMES_IN_A_MARK = 4


class _Verdict(NamedTuple):
    """One Chinese name for a feature. A street has an entry for each way, all with one verdict."""

    precedence: int
    name_zh: str


def names_decided(glossary: Glossary) -> set[str]:
    """The `name_key`s of the features that decisions are about: all that an index must hold."""
    entries = (entry for entry in glossary.all_entries if entry.is_for_feature or entry.numbered)
    names = {entry.name for entry in entries}
    names.update(link.derived.name for link in glossary.link_decisions)
    names.update(label.feature.name for label in glossary.label_decisions)
    return set(map(name_key, names))


def decided_places(
    glossary: Glossary, places: list[Place], geometries: Geometries | None
) -> tuple[list[Place], Glossary]:
    """The places with the names decided for their features, and what is left to look up."""
    index = FeatureIndex.of(places, geometries)
    if glossary.has_numbered_entries:
        matches = Matches(glossary, index)
        return matches.with_decided(places), matches.general
    entries = glossary.feature_entries(index.rows_named)
    return Matches(Glossary(entries), index).with_decided(places) if entries else places, glossary


def label_states(glossary: Glossary, index: FeatureIndex) -> dict[int, LabelState]:
    """The rows whose label is pinned or hidden."""
    return Matches(Glossary((), (), glossary.label_decisions), index).label_states()


class Matches:
    """Which decisions hold for which rows. A decision holds for every row of its feature.

    `rows` numbers the rows of `index` in the whole map, if the index holds only some of them.
    """

    def __init__(
        self, glossary: Glossary, index: FeatureIndex, rows: Sequence[int] | None = None
    ) -> None:
        self._index = index
        self._rows = range(len(index.refs)) if rows is None else rows
        self._verdicts: dict[int, dict[_Verdict, GlossaryEntry]] = defaultdict(dict)
        self._own: set[tuple[int, _Verdict]] = set()
        self._links: dict[int, list[LinkDecision]] = defaultdict(list)
        self._labels: dict[int, list[LabelDecision]] = defaultdict(list)
        self._used: set[GlossaryEntry] = set()
        self.lost_entries: list[GlossaryEntry] = []
        """The entries for features that the map does not have."""
        self.lost_links: list[LinkDecision] = []
        self.lost_labels: list[LabelDecision] = []
        if glossary.has_numbered_entries:
            entries = self.with_ids_settled(glossary.all_entries)
            glossary = Glossary(entries, glossary.link_decisions, glossary.label_decisions)
        self.general = glossary.without_features()
        """The entries for names and words, and the decisions on links."""
        self._add(glossary.all_entries, glossary.link_decisions, glossary.label_decisions)

    def add(self, decision: Decision) -> None:
        self._add(decision.names, decision.links, decision.labels)
        self.general.link_decisions += decision.links
        for entry in decision.names:
            if not entry.is_for_feature:
                self.general.add(entry)

    def withdraw(self, decision: Decision) -> None:
        """Take a decision back, together with the copies of it that a file's marks hold."""
        gone = decision.precedences
        for row in self.rows_of(
            [entry.feature for entry in decision.names if entry.is_for_feature]
        ):
            self._verdicts[row] = {v: e for v, e in self._verdicts[row].items() if v[0] not in gone}
        for row in self.rows_of([label.feature for label in decision.labels]):
            self._labels[row] = [
                label for label in self._labels[row] if label.precedence not in gone
            ]
        for row, links in self._links.items() if decision.links else ():
            self._links[row] = [link for link in links if link.precedence not in gone]
        self.lost_entries = [entry for entry in self.lost_entries if entry.precedence not in gone]
        if decision.links or not all(entry.is_for_feature for entry in decision.names):
            self.general = Glossary(
                (entry for entry in self.general.all_entries if entry.precedence not in gone),
                (link for link in self.general.link_decisions if link.precedence not in gone),
            )

    def rows_of(self, features: Sequence[FeatureRef]) -> set[int]:
        """Every row of these features."""
        found = zip(features, self._index.find(features), strict=True)
        return {row for feature, own in found for row in self._rows_of_feature(feature, own)}

    def entries(self, row: int) -> list[GlossaryEntry]:
        """The entries for this row's feature, the one that wins first."""
        verdicts = self._verdicts.get(row)
        if not verdicts:
            return []
        ranked = sorted(verdicts, key=lambda v: (v.precedence, (row, v) in self._own, v.name_zh))
        return [verdicts[verdict] for verdict in reversed(ranked)]

    def decided(self, row: int, place: Place) -> Place:
        """The place, with the name that was decided for its feature."""
        entries = self.entries(row)
        return place._replace(decided=entries[0].name_zh) if entries else place

    def with_decided(self, places: list[Place], first_row: int = 0) -> list[Place]:
        if not self._verdicts:
            return places
        return [self.decided(row, place) for row, place in enumerate(places, first_row)]

    def label_state(self, row: int) -> LabelState:
        labels = self._labels.get(row)
        return (
            max(labels, key=lambda each: each.precedence).state if labels else LabelState.AUTOMATIC
        )

    def label_states(self) -> dict[int, LabelState]:
        states = {row: self.label_state(row) for row in self._labels}
        return {row: state for row, state in states.items() if state is not LabelState.AUTOMATIC}

    def mark(self, row: int, place: Place) -> Mark:
        """The decisions that bear on a row, with a few overridden names in case of an undo."""
        names = self.entries(row)[:_MOST_NAMES_IN_A_MARK]
        if self.general.has_names:
            words = self.general.word_entries(name_words(place.name), place.category, place.country)
            hit = self.general.lookup(place._replace(decided=""))
            general = dict.fromkeys(filter(None, [hit and hit.entry, *words.values()]))
            self._used.update(general)
            names += general
        links = {(link.origin, link.relation): link for link in self._links.get(row, ())}
        labels = sorted(self._labels.get(row, ()), key=lambda label: label.precedence)[-2:]
        return Mark(tuple(names), tuple(links.values()), tuple(labels))

    def marks(self, places: Sequence[Place], first_row: int = 0) -> dict[int, Mark]:
        """The marks that are not empty, by index in `places`."""
        rows: Iterable[int] = range(first_row, first_row + len(places))
        if not self.general.has_names:
            rows = sorted(
                row for row in {*self._verdicts, *self._links, *self._labels} if row in rows
            )
        marks = ((row - first_row, self.mark(row, places[row - first_row])) for row in rows)
        return {index: mark for index, mark in marks if any(mark)}

    def unmatched(self) -> list[str]:
        """The names of the decisions and entries that match no row, once every mark was made."""
        entries = [e for e in self.general.entries if e not in self._used] + self.lost_entries
        # The rows of one feature were decided together, and count once.
        lost = {(entry.name, entry.precedence) for entry in entries}
        lost.update((link.derived.name, link.precedence) for link in self.lost_links)
        lost.update((label.feature.name, label.precedence) for label in self.lost_labels)
        return sorted(name for name, precedence in lost if precedence != CARRIED)

    def _add(
        self,
        entries: Sequence[GlossaryEntry],
        links: Sequence[LinkDecision],
        labels: Sequence[LabelDecision],
    ) -> None:
        self._add_entries([entry for entry in entries if entry.is_for_feature])
        for link, own in zip(links, self._index.find([k.derived for k in links]), strict=True):
            rows = self._rows_of_feature(link.derived, own)
            if not (rows or link.derived.bounds):
                rows = [self._rows[row] for row in self._index.namesakes(link.derived)]
            for row in rows:
                self._links[row].append(link)
            self.lost_links += [link] * (not rows)
        for label, own in zip(labels, self._index.find([k.feature for k in labels]), strict=True):
            for row in self._rows_of_feature(label.feature, own):
                self._labels[row].append(label)
            self.lost_labels += [label] * (own == NOT_FOUND)

    def _add_entries(self, entries: Sequence[GlossaryEntry]) -> None:
        features = [entry.feature for entry in entries]
        missing, matched = [], set()
        for entry, feature, own in zip(entries, features, self._index.find(features), strict=True):
            verdict = _Verdict(entry.precedence, entry.name_zh)
            if own == NOT_FOUND:
                missing.append(entry)
                continue
            matched.add((entry.name, *verdict))
            self._own.add((self._rows[own], verdict))
            if verdict not in self._verdicts[self._rows[own]]:
                for row in self._rows_of_feature(feature, own):
                    self._verdicts[row][verdict] = entry
            self._verdicts[self._rows[own]][verdict] = entry
        self.lost_entries += [
            e for e in missing if (e.name, e.precedence, e.name_zh) not in matched
        ]

    def _rows_of_feature(self, feature: FeatureRef, own: int) -> list[int]:
        """The rows of the feature that was found at `own`."""
        if own not in self._index.feature_of:
            return [] if own == NOT_FOUND else [self._rows[own]]
        found = self._index.refs[own]
        if feature.ordinal and not (found.bounds or found.id):
            # Nothing shows that the other rows of this name are the same feature.
            return [self._rows[own]]
        return [self._rows[row] for row in self._index.features[self._index.feature_of[own]]]

    def with_ids_settled(self, entries: Sequence[GlossaryEntry]) -> list[GlossaryEntry]:
        """Settle whether each table's ids are those of features or only number its rows.

        They are taken for features' ids if most of them find a feature.
        """
        tables = defaultdict(list)
        for entry in entries:
            if entry.numbered:
                tables[entry.precedence].append(entry.feature)
        has_ids = {
            table: 2 * self._index.find(features).count(NOT_FOUND) < len(features)
            for table, features in tables.items()
        }
        if not all(has_ids.values()):
            log.info("A glossary's ids match few features, so they are taken for row numbers.")
        return [_settled(e, has_ids[e.precedence]) if e.numbered else e for e in entries]


def _settled(entry: GlossaryEntry, has_id: bool) -> GlossaryEntry:
    entry = entry._replace(numbered=False)
    return entry._replace(scope=Scope.FEATURE) if has_id else entry._replace(id="")

"""A map's translations kept in step with the decisions, by redoing only what each one touches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from yiming.decisions.corrections import Cell
from yiming.decisions.identity import FeatureIndex
from yiming.decisions.marks import Mark
from yiming.decisions.matching import Matches
from yiming.decisions.store import withdrawn
from yiming.formats import Table
from yiming.formats.geometry import Positions
from yiming.graph.features import MapFeatures
from yiming.graph.links import Linker, links_in
from yiming.names.decisions import Decision, GlossaryEntry, LinkDecision, Scope
from yiming.names.glossary import Glossary, word_key
from yiming.names.records import Link, Place, Source, Translation
from yiming.names.tables import replacing, with_translations
from yiming.names.words import name_key, name_words
from yiming.translator.api import Translator
from yiming.translator.compose import with_alternatives
from yiming.translator.flags import Flag
from yiming.translator.origins import derivation_from

_NO_MARK = Mark()


class Drafts:
    """Every row's translation: as it was drafted (`first`) and as it stands (`current`).

    A translated file's own names are the drafts, whichever engine made them, and a row goes back
    to its draft once no decision bears on it. `cells` is what `cells_of` found in that file, and
    `glossary` holds every decision. Without `first`, the places are translated now.
    """

    def __init__(
        self,
        places: Sequence[Place],
        positions: Positions | None,
        translator: Translator,
        glossary: Glossary,
        first: Sequence[Translation] | None = None,
        cells: Mapping[int, Cell] | None = None,
    ) -> None:
        self.places, self.positions, self._translator = places, positions, translator
        self.index = FeatureIndex.of(places, positions.geometries if positions else None)
        self.matches = Matches(glossary, self.index)
        self._cells = cells or {}
        self._undone = {
            (name_key(entry.name), entry.name_zh)
            for decision in withdrawn(glossary)
            for entry in decision.names
        }
        self._restyled: set[int] = set()
        """The rows of a translated file that are drafted anew in the house style."""
        self.link_of: dict[int, Link] = {}
        self._derived_from: dict[int, list[int]] = {}
        self._find_links()
        marks = self.matches.marks(places)
        if first is None:
            decided = self.matches.with_decided(list(places))
            links = list(self.link_of.values())
            self.first = self._decided_translator.translate_places(decided, positions, links)
            self._drafted_under, self._first_links = marks, self.link_of
            self.current = list(self.first)
            return
        self.first, self.current = list(first), list(first)
        self._drafted_under = {row: cell.mark for row, cell in self._cells.items()}
        carried = [link for mark in self._drafted_under.values() for link in mark.links]
        self._first_links = self.link_of
        if carried or self.matches.general.link_decisions:
            self._first_links = self._links(sorted(carried, key=lambda link: link.precedence))
        style = translator.style
        rows = range(len(places)) if style else ()
        self._restyled = {row for row in rows if style.bears_on(places[row], first[row].name_zh)}
        self._redo(
            {*marks, *self._cells, *self._restyled, *_differing(self._first_links, self.link_of)}
        )

    def add(self, decision: Decision) -> set[int]:
        """Take in a new decision, and return the rows that it may have changed."""
        self.matches.add(decision)
        return self._follow(decision)

    def withdraw(self, decision: Decision) -> set[int]:
        """Take a decision back, and return the rows that this may have changed."""
        self.matches.withdraw(decision)
        self._undone.update((name_key(entry.name), entry.name_zh) for entry in decision.names)
        return self._follow(decision)

    def suppose(self, decision: Decision) -> dict[int, Translation]:
        """The rows that a decision on names would change, as they would be. Nothing is kept."""
        self.matches.add(decision)
        try:
            redone = self._cascade(self.rows_touched(decision))
        finally:
            self.matches.withdraw(decision)
        return {row: new for row, new in redone.items() if new[:2] != self.current[row][:2]}

    def children(self, rows: Iterable[int]) -> set[int]:
        return {child for row in rows for child in self._derived_from.get(row, ())}

    def rows_touched(self, decision: Decision) -> set[int]:
        """The rows that a decision speaks of, whether or not it is in force."""
        features = [entry.feature for entry in decision.names if entry.is_for_feature]
        features += (label.feature for label in decision.labels)
        rows = self.matches.rows_of([*features, *(link.derived for link in decision.links)])
        general = Glossary(entry for entry in decision.names if not entry.is_for_feature)
        for entry in general.all_entries:
            namesakes = self.index.rows_named.get(name_key(entry.name), ())
            rows.update(row for row in namesakes if general.lookup(self.places[row]))
            if entry.scope is not Scope.NAME and (words := name_words(entry.name)):
                rarest = min((self.rows_with_word.get(word_key(w), ()) for w in words), key=len)
                rows.update(row for row in rarest if self._words(row, general))
        return rows

    @cached_property
    def rows_with_word(self) -> dict[str, list[int]]:
        """The rows whose name has each word, by its `word_key`."""
        rows = defaultdict(list)
        for row, place in enumerate(self.places):
            for key in set(map(word_key, name_words(place.name))):
                rows[key].append(row)
        return dict(rows)

    def is_unsure(self, row: int) -> bool:
        """Whether the row's name is still one that may be a draft or a correction."""
        cell = self._cells.get(row)
        return bool(cell and cell.is_unsure and self._keeps_wording(row))

    def table(self, table: Table) -> Table:
        """The table of these places with the current translations and their marks."""
        marks = self.matches.marks(self.places)
        for row in filter(self.is_unsure, self._cells):
            marks[row] = marks.get(row, _NO_MARK)._replace(unsure=True)
        translations = list(self.current)
        for row, mark in marks.items():
            translations[row] = with_overridden(translations[row], mark)
        texts = {row: mark.text(translations[row].name_zh) for row, mark in marks.items()}
        return with_translations(table, translations, texts)

    @property
    def _decided_translator(self) -> Translator:
        return self._translator.with_glossary(self.matches.general)

    @cached_property
    def _linker(self) -> Linker | None:
        if self.positions is None or not self._translator.use_graph:
            return None
        return Linker(MapFeatures.of(self.places, self.positions.geometries))

    def _links(self, decisions: Sequence[LinkDecision]) -> dict[int, Link]:
        links = links_in(self._linker.links(decisions)) if self._linker else []
        return {link.derived: link for link in links}

    def _find_links(self) -> set[int]:
        """Find the links afresh, and return the rows at both ends of those that changed."""
        before, self.link_of = self.link_of, self._links(self.matches.general.link_decisions)
        self._derived_from = defaultdict(list)
        for link in self.link_of.values():
            self._derived_from[link.origin].append(link.derived)
        changed = set(before.values()).symmetric_difference(self.link_of.values())
        return {row for link in changed for row in link[:2]}

    def _follow(self, decision: Decision) -> set[int]:
        rows = self.rows_touched(decision)
        return self._redo(rows | self._find_links() if decision.links else rows)

    def _redo(self, rows: set[int]) -> set[int]:
        redone = self._cascade(rows)
        for row, translation in redone.items():
            self.current[row] = translation
        return set(redone)

    def _cascade(self, rows: set[int]) -> dict[int, Translation]:
        """Translate `rows`, then the children of those that changed, and so on down."""
        redone: dict[int, Translation] = {}
        while rows:
            step = self._translate(sorted(rows), redone)
            before = {row: redone.get(row, self.current[row]).name_zh for row in step}
            rows = self.children(
                row
                for row in step
                if step[row].name_zh != before[row]
                or (row not in redone and self._drafted_name(row) != before[row])
            )
            redone.update(step)
        return redone

    def _translate(self, rows: list[int], redone: dict[int, Translation]) -> dict[int, Translation]:
        """These rows' translations, given their origins as they are in `redone` or `current`."""
        origins = {
            row: redone.get(link.origin, self.current[link.origin])
            for row in rows
            if (link := self.link_of.get(row))
        }
        kept = {row for row in rows if self._keeps_wording(row)}
        followers = {
            row
            for row in kept & origins.keys()
            if origins[row].name_zh != self._drafted_name(self.link_of[row].origin)
        }
        fresh = self._redraft([row for row in rows if row not in kept or row in followers], origins)
        first_origins = {row: self.first[self.link_of[row].origin] for row in followers}
        unchanged = self._redraft(sorted(followers), first_origins)
        for row in followers:
            # If this translator cannot reproduce the draft, another engine or an editor wrote it,
            # and only its borrowed part may be replaced.
            if unchanged[row].name_zh != self.first[row].name_zh:
                fresh[row] = self._with_borrowed_part(row, origins[row], fresh[row])
        return {row: self.first[row] for row in kept} | fresh

    def _redraft(
        self, rows: list[int], origins: Mapping[int, Translation]
    ) -> dict[int, Translation]:
        """Translate `rows` anew, in one batch with their origins, whose Chinese is `origins`."""
        if not rows:
            return {}
        members, links = list(rows), []
        given: dict[int, Translation] = {}
        for index, row in enumerate(rows):
            if link := self.link_of.get(row):
                links.append(link._replace(origin=len(members), derived=index))
                given[len(members)] = origins[row]
                members.append(link.origin)
        places = [self.matches.decided(row, self.places[row]) for row in members]
        positions = None
        if self.positions:
            problems = self.positions.problems
            flags = {index: problems[row] for index, row in enumerate(rows) if row in problems}
            positions = Positions(self.positions.geometries[members], flags)
        answers = self._decided_translator.translate_batch(places, positions, links, given)
        return dict(zip(rows, answers, strict=False))

    def _with_borrowed_part(self, row: int, origin: Translation, fresh: Translation) -> Translation:
        """The row's draft, with only the part that it borrows changed to its origin's new name."""
        link, draft = self.link_of[row], self.first[row]
        place = self.places[link.origin]
        names = self._drafted_name(link.origin), origin.name_zh
        found = (derivation_from(place, zh, link.part, link.relation) for zh in names)
        old, new = (derivation.part_zh if derivation else "" for derivation in found)
        is_settled = draft.source in (Source.EXISTING, Source.GAZETTEER, Source.GLOSSARY)
        if old and new and old in draft.name_zh and not is_settled:
            patched = draft.name_zh.replace(old, new, 1)
            if patched == fresh.name_zh:
                return fresh
            alternatives = (fresh.name_zh,)
            return fresh._replace(name_zh=patched, source=Source.DERIVED, alternatives=alternatives)
        if new and new in draft.name_zh:
            return draft
        if is_settled or self.is_unsure(row):
            flags = tuple(dict.fromkeys([*draft.flags, Flag.CONTRADICTS_ORIGIN]))
            return with_alternatives(draft._replace(flags=flags), fresh.name_zh)
        return fresh

    def _keeps_wording(self, row: int) -> bool:
        """Whether the draft still stands, apart from what it borrows from its origin."""
        place, draft, general = self.places[row], self.first[row], self.matches.general
        hit = general.lookup(self.matches.decided(row, place))
        if (hit and hit.name_zh) or not self._drafted_name(row):
            return False
        mark, words = self._drafted_under.get(row, _NO_MARK), self._words(row, general)
        if mark.unsure:
            if draft.source is Source.GLOSSARY:
                return (self.index.keys[row], draft.name_zh) not in self._undone
            if not all(entry.name_zh in draft.name_zh for entry in words):
                return False
        elif (
            row in self._restyled
            or draft.source is Source.GLOSSARY
            or _meanings(words) != _meanings(mark.names)
        ):
            return False
        link, first_link = self.link_of.get(row), self._first_links.get(row)
        if (link and link[:4]) == (first_link and first_link[:4]):
            return True
        return mark.unsure and draft.origin == (self.places[link.origin].name if link else "")

    def _drafted_name(self, row: int) -> str:
        """The name that its derived names were drafted with; empty if an editor replaced it."""
        cell = self._cells.get(row)
        return "" if cell and cell.is_changed else self.first[row].name_zh

    def _words(self, row: int, glossary: Glossary) -> list[GlossaryEntry]:
        """The glossary's entries for words inside the row's name."""
        if not glossary.has_names:
            return []
        name, category, country, *_ = self.places[row]
        return list(glossary.word_entries(name_words(name), category, country).values())


def with_overridden(translation: Translation, mark: Mark) -> Translation:
    """The translation, with any typed correction that it overrides as an alternative."""
    return replacing(translation, [entry.name_zh for entry in mark.names[1:2] if entry.cell])


def _meanings(entries: Iterable[GlossaryEntry]) -> set[tuple[str, str]]:
    return {(entry.name, entry.name_zh) for entry in entries}


def _differing(one: Mapping[int, Link], other: Mapping[int, Link]) -> set[int]:
    return {row for row in {*one, *other} if one.get(row) != other.get(row)}

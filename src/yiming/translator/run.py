"""One list of places being translated together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from yiming.names.categories import SETTLEMENT
from yiming.names.chinese import is_chinese, simplified
from yiming.names.countries import country_code
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.parsing import ParsedName, parse_name, parse_words
from yiming.names.places import LONGEST_NAME, parse_places
from yiming.names.prompts import Derivation
from yiming.names.records import Link, Place, Relation, Source, Translation
from yiming.names.words import words_key
from yiming.progress import track
from yiming.translator.checks import untranslatable
from yiming.translator.drafting import CONVENTIONAL, Drafter, Job, with_alternatives
from yiming.translator.flags import Flag
from yiming.translator.origins import derivation_from, generations, holds, overlaid

if TYPE_CHECKING:
    from yiming.formats.geometry import Positions

NEIGHBOUR_METRES = 2000.0
_FIRST_ROWS, _SLICE_ROWS = 3_000, 10_000
_DOUBTED = 0.5
"""The confidence in a conventional or existing name that is flagged."""


class Run:
    def __init__(
        self,
        places: Sequence[Place],
        positions: Positions | None,
        glossary: Glossary,
        gazetteer: Gazetteer,
        drafter: Drafter,
    ) -> None:
        self._places, self._positions = places, positions
        self._glossary, self._gazetteer, self._drafter = glossary, gazetteer, drafter
        self._flags = (
            {row: [problem] for row, problem in positions.problems.items()} if positions else {}
        )
        # Rows often repeat a name, as the ways of a street do.
        self._jobs: dict[tuple[object, ...], Job] = {}
        self._borrow = cache(derivation_from)
        self._parsed: list[ParsedName] = []
        self._results: dict[int, Translation] = {}

    def find_links(self) -> list[Link]:
        if self._positions is None:
            return []
        from yiming.graph import find_links

        decisions = self._glossary.link_decisions
        return find_links(self._places, self._positions.geometries, decisions, parsed=self._parsed)

    def translate(
        self, links: Sequence[Link] | None, given: Mapping[int, Translation], check_neighbours: bool
    ) -> list[Translation]:
        """Every row's translation. With no `links` given, they are found while the engine works."""
        rows = range(len(self._places))
        # The first slice is short, so that the engine starts soon.
        starts = [0, *rows[_FIRST_ROWS::_SLICE_ROWS]]
        early = [self._begin(self._jobs_of(range(*ends), given)) for ends in pairwise(starts)]
        last = self._jobs_of(rows[starts[-1] :], given)
        settled = set(self._results)
        links = self.find_links() if links is None else links
        # Derived names are composed while the engine ends with rows that no link needs.
        linked = last.keys() & (row for link in links for row in link[:2])
        early.append(self._begin({row: last.pop(row) for row in sorted(linked)}))
        finish_last = self._begin(last)
        for finish in track(early, "Translating, steps", len(early)):
            finish()
        for generation in generations(links):
            self._derive(generation, settled)
        finish_last()
        if check_neighbours and self._positions:
            self._flag_neighbours(self._positions)
        for row, flags in self._flags.items():
            result = self._results[row]
            self._results[row] = result._replace(flags=(*result.flags, *dict.fromkeys(flags)))
        return [self._results[row] for row in rows]

    def _jobs_of(self, rows: range, given: Mapping[int, Translation]) -> dict[int, Job]:
        """Settle those of the next rows that need no engine, and return the others' jobs."""
        self._parsed += parse_places(self._places[rows.start : rows.stop])
        self._results |= {
            row: known for row in rows if (known := given.get(row) or self._looked_up(row))
        }
        return {row: self._job_for(row, None) for row in rows if row not in self._results}

    def _looked_up(self, row: int) -> Translation | None:
        """The answer of the first step before the engine that has one."""
        place = self._places[row]
        shape = None
        if self._positions and row < len(self._positions.geometries):
            shape = self._positions.geometries[row]
        if len(place.name) <= LONGEST_NAME and (entry := self._glossary.lookup(place, shape)):
            self._flag(row, *entry.flags)
            if entry.name_zh:
                return Translation(entry.name_zh, Source.GLOSSARY, 1.0)
        unfit = untranslatable(place.name)
        if is_chinese(place.name_zh) and not (unfit and place.name_zh == place.name):
            self._flag(row, *(unfit.flags if unfit else ()))
            return _existing(place.name_zh)
        if unfit or not (hit := self._gazetteer.lookup(place)):
            return unfit
        self._flag(row, *hit.flags)
        if not hit.name_zh or self._glossary_overrules(row, hit.name_zh):
            return None
        confidence = _DOUBTED if hit.flags else CONVENTIONAL
        found = Translation(hit.name_zh, Source.GAZETTEER, confidence)
        return with_alternatives(found, *hit.alternatives)

    def _glossary_overrules(self, row: int, conventional: str) -> bool:
        """Whether the editor has another rendering for some words of this name."""
        _, category, country, *_ = self._places[row]
        fixed = self._glossary.contained(self._parsed[row].words, category, country)
        return not all(chinese in conventional for chinese in fixed.values())

    def _job_for(self, row: int, derivation: Derivation | None) -> Job:
        place = self._places[row]
        key = (*place[:3], place.note, derivation)
        if key not in self._jobs:
            self._jobs[key] = self._new_job(place, self._parsed[row], derivation)
        return self._jobs[key]

    def _new_job(self, place: Place, parsed: ParsedName, derivation: Derivation | None) -> Job:
        _, category, country, _, _, note = place
        code = country_code(country)
        own = self._glossary.contained(parsed.words, category, country)
        fixed = overlaid(self._gazetteer.contained(parsed.words, code), own)
        # The editor's rendering of a longer run of words outranks the origin's.
        if derivation and not any(
            holds(run, derivation.part) for run in own.keys() - {derivation.part}
        ):
            fixed = overlaid(fixed, {derivation.part: derivation.part_zh})
        if fixed:
            parsed = parse_words(parsed.words, category, country, fixed)
        return Job(parsed, code, derivation, note)

    def _begin(self, jobs: dict[int, Job]) -> Callable[[], None]:
        """Start on these rows' drafts; the call that is returned stores them."""
        distinct = {id(job): job for job in jobs.values()}
        drafted = self._drafter.begin(list(distinct.values()))

        def finish() -> None:
            drafts = dict(zip(distinct, drafted(), strict=True))
            self._results |= {row: drafts[id(job)] for row, job in jobs.items()}

        return finish

    def _derive(self, links: list[Link], settled: set[int]) -> None:
        """Hold each derived name to its origin's rendering, or flag one settled otherwise."""
        borrowed = {link: known for link in links if (known := self._derivation(link))}
        alone = {link: self._results[link.derived] for link in borrowed}
        open_links = [link for link in borrowed if link.derived not in settled]
        self._begin({k.derived: self._job_for(k.derived, borrowed[k]) for k in open_links})()
        for link, derivation in borrowed.items():
            row = link.derived
            result = self._results[row]._replace(origin=derivation.origin)
            if derivation.part_zh not in _simplified_name(result):
                self._flag(row, Flag.CONTRADICTS_ORIGIN)
            elif row not in settled:
                result = self._as_derived(result, alone[link], link)
            self._results[row] = result

    def _derivation(self, link: Link) -> Derivation | None:
        origin, answer = self._places[link.origin], self._results[link.origin]
        if Source.NONE in (answer.source, self._results[link.derived].source):
            return None
        origin_zh = _simplified_name(answer)
        found = self._borrow(Place(*origin[:3]), origin_zh, link.part, link.relation)
        if not found:
            # The origin's other words blur where the part ends; its usual form may stand there.
            town = Place(link.part, SETTLEMENT, origin.country)
            job = self._new_job(town, parse_name(*town[:3]), None)
            usual = self._drafter.draft([job])[0].name_zh
            if usual and usual in origin_zh:
                category = self._parsed[link.origin].category
                return Derivation(link.part, usual, link.relation, origin.name, origin_zh, category)
            self._flag(link.derived, Flag.ORIGIN_UNCLEAR)
        return found

    def _as_derived(self, held: Translation, alone: Translation, link: Link) -> Translation:
        """A derived name is as sure as its origin and its link, or as it was without them."""
        confidence = held.confidence * link.probability
        if link.relation is not Relation.GENERIC:
            confidence *= self._results[link.origin].confidence
        if held.name_zh == alone.name_zh:
            confidence = max(confidence, alone.confidence)
        derived = held._replace(source=Source.DERIVED, confidence=confidence)
        return with_alternatives(derived, alone.name_zh)

    def _flag_neighbours(self, positions: Positions) -> None:
        from yiming.graph.nearby import Shapes, clashes, numbered

        renderings = [self._results[row].name_zh for row in range(len(positions.geometries))]
        counts = Counter(renderings)
        rows = [row for row, name_zh in enumerate(renderings) if name_zh and counts[name_zh] > 1]
        names = numbered([words_key(self._parsed[row].words) for row in rows])
        keys = numbered([renderings[row] for row in rows])
        for index in clashes(keys, names, Shapes(positions.geometries[rows]), NEIGHBOUR_METRES):
            self._flag(rows[index], Flag.SAME_AS_NEIGHBOUR)

    def _flag(self, row: int, *flags: str) -> None:
        if flags:
            self._flags.setdefault(row, []).extend(flags)


def _simplified_name(result: Translation) -> str:
    return result.alternatives[0] if Flag.TRADITIONAL in result.flags else result.name_zh


def _existing(name_zh: str) -> Translation:
    """A row's own Chinese name. For one in traditional characters, the simplified is offered."""
    converted = simplified(name_zh)
    if converted == name_zh:
        return Translation(name_zh, Source.EXISTING, 1.0)
    return Translation(name_zh, Source.EXISTING, _DOUBTED, (converted,), flags=(Flag.TRADITIONAL,))

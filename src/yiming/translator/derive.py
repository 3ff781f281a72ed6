"""One batch of places translated together, origins before the names that derive from them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from yiming.names.categories import SETTLEMENT
from yiming.names.chains import with_chain_last
from yiming.names.countries import country_code
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.house_style import HouseStyle
from yiming.names.parsing import name_words, parse_name
from yiming.names.prompts import Derivation
from yiming.names.records import Link, Place, Relation, Source, Translation
from yiming.translator.compose import Composer, NameToDraft, with_alternatives
from yiming.translator.escalation import Escalation
from yiming.translator.flags import Flag
from yiming.translator.lookup import Found, look_up
from yiming.translator.origins import derivation_from, generations, holds, narrowed, overlaid

if TYPE_CHECKING:
    from yiming.formats.geometry import Positions


class Batch:
    """Places that hold whole families of derived names, so that they need no other rows."""

    def __init__(
        self,
        places: Sequence[Place],
        positions: Positions | None,
        glossary: Glossary,
        gazetteer: Gazetteer,
        composer: Composer | Escalation,
        style: HouseStyle,
    ) -> None:
        self._style = style or None
        self._halves = list(map(style.chosen_half, places)) if style else places
        """Each place under the name that is translated, which may be half of a dual name."""
        self._places, self._positions = places, positions
        self._glossary, self._gazetteer, self._composer = glossary, gazetteer, composer
        self._flags: dict[int, list[str]] = defaultdict(list)
        for row, problem in positions.problems.items() if positions else ():
            self._flags[row].append(problem)
        # Rows often repeat a name, as the ways of a street do.
        self._name_to_draft = cache(self._read)
        self._borrow = cache(derivation_from)
        self._results: dict[int, Translation] = {}
        self._drafted: dict[int, NameToDraft] = {}
        """The rows that no step before the engine answered."""

    def translate(
        self, links: Sequence[Link], given: Mapping[int, Translation]
    ) -> list[Translation]:
        """Every row's translation. `given` holds the rows that are settled already."""
        rows = range(len(self._places))
        self._results |= {
            row: known for row in rows if (known := given.get(row) or self._find(row))
        }
        self._compose({row: None for row in rows if row not in self._results})
        ordered = list(generations(links))
        derived = {link.derived for generation in ordered for link in generation}
        self._refine(row for row in rows if row not in derived)
        for generation in ordered:
            self._derive(generation)
        for row, flags in self._flags.items():
            result = self._results[row]
            self._results[row] = result._replace(flags=(*result.flags, *dict.fromkeys(flags)))
        return [self._results[row] for row in rows]

    def _find(self, row: int) -> Translation | None:
        found = look_up(self._places[row], self._glossary, self._gazetteer)
        if self._style:
            found = self._in_style(found, row, self._style)
        if found.flags:
            self._flags[row] += found.flags
        return found.translation

    def _in_style(self, found: Found, row: int, style: HouseStyle) -> Found:
        """The style outranks the gazetteer, but neither a glossary nor the row's own name."""
        if found.translation and found.translation.source is not Source.GAZETTEER:
            return found
        if self._halves[row] is not self._places[row]:
            found = look_up(self._halves[row], self._glossary, self._gazetteer)
        hit = found.translation
        is_refused = hit and hit.source is Source.GAZETTEER and not style.allows(hit.name_zh)
        return Found() if is_refused else found

    def _read(
        self,
        name: str,
        category: str,
        country: str,
        note: str,
        derivation: Derivation | None,
        brand: str = "",
    ) -> NameToDraft:
        """Parse a name with the words fixed that the gazetteer, glossary or origin settle."""
        parsed, code = parse_name(name, category, country), country_code(country)
        own = self._glossary.contained(parsed.words, category, country)
        if not category and (category := self._gazetteer.implied_category(parsed, brand)):
            parsed = parse_name(name, category, country)
        established = self._gazetteer.contained(parsed.words, code, category, brand)
        if style := self._style:
            own = style.owners(own)
            established = {run: zh for run, zh in established.items() if style.allows(zh)}
        fixed = overlaid(established, own)
        # The editor's rendering of a longer run of words outranks the origin's.
        if derivation and not any(
            holds(run, derivation.part) for run in own.keys() - {derivation.part}
        ):
            fixed = overlaid(fixed, {derivation.part: derivation.part_zh})
        if fixed:
            parsed = parse_name(name, category, country, fixed)
            if established and self._gazetteer.opens_with_chain(parsed):
                parsed = with_chain_last(parsed)
        if self._style:
            parsed = self._style.applied_to(parsed)
        return NameToDraft(parsed, code, derivation, note)

    def _compose(self, derivations: Mapping[int, Derivation | None]) -> None:
        names = {}
        for row, derivation in derivations.items():
            place = self._halves[row]
            names[row] = self._name_to_draft(*place[:3], place.note, derivation, place.brand)
        self._drafted |= names
        self._results |= zip(names, self._composer.compose(list(names.values())), strict=True)

    def _refine(self, rows: Iterable[int]) -> None:
        rows = [row for row in rows if row in self._drafted]
        names, composed = [self._drafted[r] for r in rows], [self._results[r] for r in rows]
        self._results |= zip(rows, self._composer.refine(names, composed), strict=True)

    def _derive(self, links: list[Link]) -> None:
        """Hold each derived name to its origin's rendering, or flag one settled otherwise."""
        borrowed = {link: known for link in links if (known := self._derivation(link))}
        alone = {link: self._results[link.derived] for link in borrowed}
        self._compose({k.derived: borrowed[k] for k in borrowed if k.derived in self._drafted})
        self._refine(link.derived for link in links)
        texts = self._link_texts([link.origin for link in borrowed])
        for (link, derivation), text in zip(borrowed.items(), texts, strict=True):
            row = link.derived
            result = self._results[row]._replace(origin=derivation.origin, link=text)
            if derivation.part_zh not in result.name_zh:
                self._flags[row].append(Flag.CONTRADICTS_ORIGIN)
            elif row in self._drafted:
                result = self._as_derived(result, alone[link], link)
            self._results[row] = result

    def _link_texts(self, origins: list[int]) -> list[str]:
        from yiming.decisions.link_column import link_texts

        known = self._positions.geometries if self._positions else ()
        geometries = [known[row] if row < len(known) else None for row in origins]
        return link_texts([self._places[row].id for row in origins], geometries)

    def _derivation(self, link: Link) -> Derivation | None:
        origin, answer = self._places[link.origin], self._results[link.origin]
        if Source.NONE in (answer.source, self._results[link.derived].source):
            return None
        if self._has_lost(link.derived, link.part):
            return None
        link = narrowed(link, origin, self._places[link.derived])
        if link.relation is not Relation.FULL:
            if self._has_lost(link.origin, link.part):
                return None
            origin = self._halves[link.origin]
        origin_zh, whole_name = answer.name_zh, self._places[link.origin].name
        if found := self._borrow(Place(*origin[:3]), origin_zh, link.part, link.relation):
            return found._replace(origin=whole_name)
        # The origin's other words blur where the part ends; its usual form may stand there.
        town = self._name_to_draft(link.part, SETTLEMENT, origin.country, "", None)
        usual = self._composer.compose([town])[0].name_zh
        if usual and usual in origin_zh:
            category = parse_name(*origin[:3]).category
            return Derivation(link.part, usual, link.relation, whole_name, origin_zh, category)
        self._flags[link.derived].append(Flag.ORIGIN_UNCLEAR)
        return None

    def _has_lost(self, row: int, part: str) -> bool:
        """Whether these words are in the half of a dual name that the style leaves out."""
        half = self._halves[row]
        return half is not self._places[row] and not holds(" ".join(name_words(half.name)), part)

    def _as_derived(self, held: Translation, alone: Translation, link: Link) -> Translation:
        """A derived name is as sure as its origin and its link, or as it was without them."""
        confidence = held.confidence * link.probability
        if link.relation is not Relation.GENERIC:
            confidence *= self._results[link.origin].confidence
        if held.name_zh == alone.name_zh:
            confidence = max(confidence, alone.confidence)
        derived = held._replace(source=Source.DERIVED, confidence=confidence)
        return with_alternatives(derived, alone.name_zh)

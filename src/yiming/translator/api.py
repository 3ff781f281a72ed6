"""The translator as its users call it: one name, a list of places or a table."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yiming.engines.base import Engine
from yiming.errors import InputError
from yiming.formats import Table, fingerprint
from yiming.names.countries import check_country
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.house_style import HouseStyle
from yiming.names.records import Link, Place, Translation
from yiming.names.tables import USUAL_COLUMNS, Columns, translations_in
from yiming.parallel import Job, Needs
from yiming.translator.compose import Composer
from yiming.translator.derive import Batch
from yiming.translator.escalation import DOUBTFUL_BELOW, Escalation, announce
from yiming.translator.flags import Flag
from yiming.translator.loading import LazyEngine

if TYPE_CHECKING:
    from yiming.decisions.glossary_files import Glossaries
    from yiming.formats.geometry import Positions


class Translator:
    """Translates names and maps with one engine, glossary and gazetteer.

    `engine` is `compact`, `rules`, a trained folder, `hf:MODEL`, `openai:MODEL` or an `Engine`.
    `glossary` is one or several: tables, logs of decisions or `Glossary` objects.
    `graph` is a stored graph, used in place of the links that positions would give. `whole_names`
    says whether the engine writes whole names; by default only language models do. The engine is
    opened when it is first needed. `style` is a house style, or its TOML file.

    `escalate` is a second engine, for the names that are flagged as doubtful or whose confidence is
    below `escalate_below`. `base_url` is the server of whichever engine is served.

    >>> translator = Translator(glossary="examples/glossary.csv")
    >>> translator.translate("Snow Hill", "town", "US").name_zh
    '斯诺希尔'
    >>> [each.name_zh for each in translator.translate_places(["Lake Talquin", "Baker St"])]
    ['塔尔昆湖', '贝克街']
    """

    def __init__(
        self,
        engine: str | Engine = "compact",
        *,
        glossary: Glossaries = None,
        gazetteer: Path | str | Iterable[Path | str] = (),
        use_gazetteer: bool = True,
        graph: Path | str | None = None,
        use_graph: bool = True,
        base_url: str | None = None,
        whole_names: bool | None = None,
        encoding: str | None = None,
        style: HouseStyle | Path | str | None = None,
        escalate: str | Engine | None = None,
        escalate_below: float = DOUBTFUL_BELOW,
    ) -> None:
        style_files = [style] if isinstance(style, Path | str) else []
        self.style = (
            HouseStyle.load(style) if isinstance(style, Path | str) else style or HouseStyle()
        )
        self.glossary = Glossary()
        if glossary is not None:
            from yiming.decisions.glossary_files import load_glossary

            self.glossary = load_glossary(glossary, encoding)
        own = [gazetteer] if isinstance(gazetteer, Path | str) else list(gazetteer)
        self.gazetteer = Gazetteer.load(
            own, shipped=use_gazetteer, encoding=encoding, forms=self.style.forms
        )
        self.use_graph = use_graph
        self.graph = None
        if graph and use_graph:
            from yiming.graph.store import Graph

            self.graph = Graph.open(Path(graph))
        if not 0 <= escalate_below <= 1:
            raise InputError("--escalate-below takes a confidence from 0 to 1")
        names = self.gazetteer, self.glossary
        second_url = base_url if _is_served(escalate) else None
        first_url = base_url if _is_served(engine) or not second_url else None
        self._engine = LazyEngine(engine, first_url, whole_names, *names)
        self._second = None
        if escalate is not None:
            self._second = LazyEngine(
                escalate,
                second_url,
                None if isinstance(escalate, str) else True,
                *names,
                self._engine,
                escalate_below,
            )
        self._escalate_below, self._is_rehearsal = escalate_below, False
        self._files = [*own, *filter(None, [graph]), *style_files]
        self._settings = (fingerprint(own), use_gazetteer, encoding, self.style)

    def load(self) -> None:
        """Open the engine now, so that a broken one fails before any other work."""
        self._composer()

    @property
    def files(self) -> list[Path | str]:
        """Its glossaries, gazetteers, graph and style, which no output may replace."""
        return [*self.glossary.files, *self._files]

    @property
    def needs(self) -> Needs:
        """What a worker takes to run the engine."""
        asks_second = self._second and not self._is_rehearsal and self._engine.needs is Needs.CORE
        return self._second.needs if self._second and asks_second else self._engine.needs

    @property
    def signature(self) -> str:
        """Changes whenever the translation of the same places and links may."""
        second = self._second and (self._second.signature, self._escalate_below, self._is_rehearsal)
        return repr((self._engine.signature, second, self._settings, self.glossary.entries))

    @property
    def escalates_to(self) -> str:
        """The name of the second engine, if there is one."""
        return self._second.name if self._second else ""

    def rehearsal(self) -> Translator:
        """A translator that flags the names that this one escalates, and sends none of them."""
        other = self.with_glossary(self.glossary)
        other._is_rehearsal = True
        return other

    def __getstate__(self) -> dict[str, Any]:
        """A worker is given each batch's links, and needs no graph."""
        return vars(self) | {"graph": None}

    def translate(self, name: str, category: str = "", country: str = "") -> Translation:
        check_country(country)
        return self.translate_places([Place(name, category, country)])[0]

    def translate_table(
        self,
        table: Table,
        columns: Columns = USUAL_COLUMNS,
        *,
        category: str = "",
        country: str = "",
    ) -> Table:
        """The table with `name_zh` and the columns that explain it. Its corrections are kept."""
        from yiming.translator.decided import decided_table

        return decided_table(
            table, (), self, columns, category=category, country=country, redraft=True
        ).table

    def translate_places(
        self,
        places: Iterable[Place | str],
        positions: Positions | None = None,
        links: Sequence[Link] | None = None,
        given: Mapping[int, Translation] | None = None,
    ) -> list[Translation]:
        """One translation for each place. Links come from `links`, the stored graph or `positions`.

        `given` holds the rows whose translation is settled already.
        """
        rows = [Place(place) if isinstance(place, str) else place for place in places]
        translator = self
        if self.glossary.has_features:
            from yiming.decisions.matching import decided_places

            geometries = positions.geometries if positions else None
            rows, glossary = decided_places(self.glossary, rows, geometries)
            translator = self.with_glossary(glossary)
        if given or not (rows and (self.graph or (positions and self.use_graph))):
            batch = rows, positions, links or (), given or {}
            if self._second:
                drafts = zip(rows, translator.rehearsal().translate_batch(*batch), strict=True)
                doubtful = {row.name for row, draft in drafts if Flag.ESCALATED in draft.flags}
                announce(len(doubtful), len(rows), self.escalates_to)
            return translator.translate_batch(*batch)
        from yiming.translator.batches import translate_in_batches

        with Job("-") as job:
            (answers,) = translate_in_batches([(rows, positions)], translator, job, links)
        return translations_in(answers)

    def translate_batch(
        self,
        places: Sequence[Place],
        positions: Positions | None,
        links: Sequence[Link],
        given: Mapping[int, Translation],
    ) -> list[Translation]:
        """Translate places whose links are known. Every name that Yiming translates comes here."""
        if positions:
            from yiming.names.locations import located

            places = located(places, positions.geometries)
        batch = Batch(
            places, positions, self.glossary, self.gazetteer, self._composer(), self.style
        )
        return batch.translate(links, given)

    def _composer(self) -> Composer | Escalation:
        first = self._engine.opened()
        if self._second is None:
            return first
        second = None if self._is_rehearsal else self._second.opened()
        return Escalation(first, second, self._escalate_below)

    def links(self, places: Sequence[Place], positions: Positions | None) -> list[Link]:
        """Which of these places are named after which."""
        decisions = self.glossary.link_decisions
        if self.graph:
            geometries = positions.geometries if positions else None
            _, links = self.graph.links_for(places, decisions, geometries)
            return [link for link in links if max(link.origin, link.derived) < len(places)]
        if not (positions and self.use_graph):
            return []
        from yiming.graph import find_links

        return find_links(places, positions.geometries, decisions)

    def with_glossary(self, glossary: Glossary) -> Translator:
        """A translator with another glossary, sharing this one's engine and what it remembers."""
        other = copy.copy(self)
        other.glossary, other.graph = glossary, self.graph
        return other


def _is_served(engine: str | Engine | None) -> bool:
    return isinstance(engine, str) and engine.startswith("openai:")


def translate(name: str, category: str = "", country: str = "") -> str:
    """One name in Chinese, with default settings. Use a `Translator` for anything more.

    >>> translate("Snow Hill", category="hill")
    '斯诺山'
    """
    return _default_translator().translate(name, category, country).name_zh


@cache
def _default_translator() -> Translator:
    return Translator()

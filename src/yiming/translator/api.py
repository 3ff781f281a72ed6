"""The translator as its users call it: one name, a list of places or a table."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yiming.engines.base import Engine
from yiming.formats import Table, fingerprint
from yiming.names.countries import check_country
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.house_style import HouseStyle
from yiming.names.records import Link, Place, Translation
from yiming.names.tables import USUAL_COLUMNS, Columns, translations_in
from yiming.parallel import Job, Needs
from yiming.translator.derive import Batch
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
        self._engine = LazyEngine(engine, base_url, whole_names, self.gazetteer, self.glossary)
        self._files = [*own, *filter(None, [graph]), *style_files]
        self._settings = (fingerprint(own), use_gazetteer, encoding, self.style)

    def load(self) -> None:
        """Open the engine now, so that a broken one fails before any other work."""
        self._engine.opened()

    @property
    def files(self) -> list[Path | str]:
        """Its glossaries, gazetteers, graph and style, which no output may replace."""
        return [*self.glossary.files, *self._files]

    @property
    def needs(self) -> Needs:
        """What a worker takes to run the engine."""
        return self._engine.needs

    @property
    def signature(self) -> str:
        """Changes whenever the translation of the same places and links may."""
        return repr((self._engine.signature, self._settings, self.glossary.entries))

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
            return translator.translate_batch(rows, positions, links or (), given or {})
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
            places, positions, self.glossary, self.gazetteer, self._engine.opened(), self.style
        )
        return batch.translate(links, given)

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


def translate(name: str, category: str = "", country: str = "") -> str:
    """One name in Chinese, with default settings. Use a `Translator` for anything more."""
    return _default_translator().translate(name, category, country).name_zh


@cache
def _default_translator() -> Translator:
    return Translator()

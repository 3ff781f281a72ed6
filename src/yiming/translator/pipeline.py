"""The order in which a name is answered: glossary, existing name, gazetteer, origin, engine."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yiming.engines.base import Engine
from yiming.formats import Table
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.records import Link, Place, Translation
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of, with_translations
from yiming.parallel import Needs, stamp
from yiming.translator.loading import LazyEngine
from yiming.translator.run import Run

if TYPE_CHECKING:
    from yiming.formats.geometry import Positions
    from yiming.graph.store import Graph


class Translator:
    """Translates names and maps with one engine, glossary and gazetteer.

    `engine` is `compact`, `rules`, a trained folder, `hf:MODEL`, `openai:MODEL` or an `Engine`.
    `graph` is a stored graph, used in place of the links that positions would give. `whole_names`
    says whether the engine writes whole names; by default only language models do. The engine is
    opened when it is first needed.
    """

    def __init__(
        self,
        engine: str | Engine = "compact",
        *,
        glossary: Path | str | Glossary | None = None,
        gazetteer: Path | str | Iterable[Path | str] = (),
        use_gazetteer: bool = True,
        graph: Path | str | None = None,
        use_graph: bool = True,
        base_url: str | None = None,
        whole_names: bool | None = None,
        encoding: str | None = None,
    ) -> None:
        if isinstance(glossary, Path | str):
            glossary = Glossary.load(glossary, encoding)
        self.glossary = glossary or Glossary()
        own = [gazetteer] if isinstance(gazetteer, Path | str) else list(gazetteer)
        self.gazetteer = Gazetteer.load(own, shipped=use_gazetteer, encoding=encoding)
        self.use_graph = use_graph
        self.graph = None
        if graph and use_graph:
            from yiming.graph.store import Graph

            self.graph = Graph.open(Path(graph))
        self._engine = LazyEngine(engine, base_url, whole_names, self.gazetteer, self.glossary)
        self._settings = (stamp(own), use_gazetteer, encoding)

    def load(self) -> None:
        """Open the engine now, so that a broken one fails before any other work."""
        self._engine.opened()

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
        return self.translate_places([Place(name, category, country)])[0]

    def translate_table(
        self,
        table: Table,
        columns: Columns = USUAL_COLUMNS,
        *,
        category: str = "",
        country: str = "",
    ) -> Table:
        """The table with `name_zh` and the five columns that explain it."""
        places = places_of(table, columns, category=category, country=country)
        return with_translations(table, self.translate_places(places, self.positions(table)))

    def translate_places(
        self,
        places: Sequence[Place],
        positions: Positions | None = None,
        links: Sequence[Link] | None = None,
        given: Mapping[int, Translation] | None = None,
    ) -> list[Translation]:
        """One translation for each place. Links come from `links`, the stored graph or `positions`.

        `given` holds the rows whose translation is settled already.
        """
        origins: Sequence[Place] = ()
        if self.graph:
            places = self.graph.with_notes(places, positions.geometries if positions else None)
        if links is None and self.graph:
            origins, links = self._stored_links(self.graph, places, positions)
        run = self.run([*places, *origins], positions)
        if links is None and not (positions and self.use_graph):
            links = ()
        return run.translate(links, given or {}, check_neighbours=self.use_graph)[: len(places)]

    def links(self, places: Sequence[Place], positions: Positions | None) -> list[Link]:
        """Which of these places are named after which."""
        if self.graph:
            _, links = self._stored_links(self.graph, places, positions)
            return [link for link in links if max(link.origin, link.derived) < len(places)]
        return self.run(places, positions).find_links() if self.use_graph else []

    def run(self, places: Sequence[Place], positions: Positions | None) -> Run:
        return Run(places, positions, self.glossary, self.gazetteer, self._engine.opened())

    @property
    def uses_positions(self) -> bool:
        return bool(self.use_graph or self.glossary.entries)

    def positions(self, table: Table) -> Positions | None:
        """Where the table's rows are, if anything that this translator does depends on it."""
        if not self.uses_positions:
            return None
        from yiming.formats.geometry import locate

        return locate(table)

    def with_glossary(self, glossary: Glossary) -> Translator:
        """A translator with another glossary, sharing this one's engine and what it remembers."""
        other = copy.copy(self)
        other.glossary, other.graph = glossary, self.graph
        return other

    def _stored_links(
        self, graph: Graph, places: Sequence[Place], positions: Positions | None
    ) -> tuple[list[Place], list[Link]]:
        geometries = positions.geometries if positions else None
        return graph.links_for(places, self.glossary.link_decisions, geometries)


def translate(name: str, category: str = "", country: str = "") -> str:
    """One name in Chinese, with default settings. Use a `Translator` for anything more."""
    return _default_translator().translate(name, category, country).name_zh


@cache
def _default_translator() -> Translator:
    return Translator()

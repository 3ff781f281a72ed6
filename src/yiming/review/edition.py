"""One edition of a file of places, with its rows gathered into features such as whole streets."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import shapely

from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.geometry import Positions, locate
from yiming.graph.features import Features
from yiming.graph.links import Linker, links_in
from yiming.names.decisions import Bounds, GlossaryEntry, LinkDecision, Scope
from yiming.names.glossary import kind_of
from yiming.names.parsing import name_key
from yiming.names.records import Link, Place
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of, read_places


@dataclass(frozen=True)
class PlaceFile:
    """A file of places, and how to read it."""

    path: Path
    columns: Columns = USUAL_COLUMNS
    encoding: str | None = None
    layer: str | None = None
    category: str = ""
    country: str = ""


@dataclass(frozen=True)
class Edition:
    """The rows of one file, with their positions."""

    table: Table
    places: list[Place]
    positions: Positions | None
    bounds: list[Bounds | None]

    @classmethod
    def read(cls, file: PlaceFile, most_rows: int | None = None) -> Self:
        table = read_places(
            file.path, encoding=file.encoding, layer=file.layer, columns=file.columns
        )
        if most_rows is not None and len(table) > most_rows:
            raise InputError(
                f"{table.source} has {len(table):,} rows, over the {most_rows:,} that can be "
                "reviewed at once; split it by area, and give each part the same --decisions"
            )
        places = places_of(table, file.columns, category=file.category, country=file.country)
        positions = locate(table)
        if positions is None:
            return cls(table, places, None, [None] * len(places))
        boxes = np.round(shapely.bounds(positions.geometries), 6).tolist()
        bounds = [None if math.isnan(box[0]) else tuple(box) for box in boxes]
        return cls(table, places, positions, bounds)

    @cached_property
    def _merged(self) -> Features | None:
        return self.positions and Features.of(self.places, self.positions.geometries)

    @cached_property
    def keys(self) -> list[str]:
        """Each row's `name_key`."""
        if self._merged is None:
            return [name_key(place.name) for place in self.places]
        return [key for names in self._merged.descriptions for key in names["key"].to_list()]

    @cached_property
    def _linker(self) -> Linker | None:
        return Linker(self._merged) if self._merged else None

    def links(self, decisions: Iterable[LinkDecision]) -> list[Link]:
        return links_in(self._linker.links(decisions)) if self._linker else []

    def geometry(self, row: int) -> shapely.Geometry | None:
        return self.positions.geometries[row] if self.positions else None

    def positions_of(self, rows: Sequence[int]) -> Positions | None:
        if self.positions is None:
            return None
        problems = self.positions.problems
        kept = {index: problems[row] for index, row in enumerate(rows) if row in problems}
        return Positions(self.positions.geometries[list(rows)], kept)

    def entry(self, row: int, name_zh: str) -> GlossaryEntry:
        """An entry for this row, as narrow as its id and position allow."""
        place, bounds = self.places[row], self.bounds[row]
        scope = Scope.FEATURE if place.id or bounds else Scope.NAME
        return GlossaryEntry(
            place.name, name_zh, scope, place.id, place.category, place.country, bounds
        )

    def features(self) -> list[list[int]]:
        """The rows of each named feature, in the order of the file."""
        touching = np.zeros(len(self.places), dtype=int)
        if self._merged:
            touching[self._merged.rows] = self._merged.feature
        features: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for row, (place, cluster) in enumerate(zip(self.places, touching.tolist(), strict=True)):
            if place.name.strip():
                where = cluster if self.bounds[row] else (place.id, place.country)
                features[self.keys[row], kind_of(place.category), where].append(row)
        return list(features.values())

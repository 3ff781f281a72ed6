"""The places and positions of a file's rows, which can be read more than once."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from yiming.formats import Table
from yiming.names.records import Place
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of
from yiming.names.words import name_key

if TYPE_CHECKING:
    from yiming.decisions.identity import FeatureIndex
    from yiming.formats.geometry import Positions
    from yiming.formats.parts import Parts


class MapRows:
    """A table of places, whole or in parts. `category` and `country` fill a row's gaps."""

    def __init__(
        self,
        tables: Table | Parts,
        columns: Columns = USUAL_COLUMNS,
        category: str = "",
        country: str = "",
    ) -> None:
        self.tables: Sequence[Table] = cast(Any, [tables] if isinstance(tables, Table) else tables)
        if len(self.tables) == 1:
            self.tables = [self.tables[0]]
        self.columns, self.category, self.country = columns, category, country

    def places(self) -> Iterator[list[Place]]:
        """The places of each part."""
        for table in self.tables:
            yield self._only_places if len(self.tables) == 1 else self.places_in(table)

    def positions(self) -> Iterator[Positions | None]:
        """The positions of each part."""
        from yiming.formats.geometry import locate_parts

        if len(self.tables) == 1:
            return iter([self._only_positions])
        return locate_parts(cast("Parts", self.tables))

    def index(self, keys: Collection[str]) -> tuple[FeatureIndex, list[int]]:
        """An index of the rows whose name has one of these `name_key`s, and those rows' numbers."""
        import numpy as np

        from yiming.decisions.identity import FeatureIndex

        places: list[Place] = []
        geometries: list[Any] = []
        rows, own_keys, first_row = [], [], 0
        for part, positions in zip(self.places(), self.positions(), strict=True) if keys else ():
            for row, place in enumerate(part):
                if (key := name_key(place.name)) in keys:
                    rows.append(first_row + row)
                    own_keys.append(key)
                    places.append(place)
                    geometries.append(positions.geometries[row] if positions else None)
            first_row += len(part)
        return FeatureIndex.of(places, np.array(geometries, dtype=object), own_keys), rows

    @cached_property
    def _only_places(self) -> list[Place]:
        return self.places_in(self.tables[0])

    @cached_property
    def _only_positions(self) -> Positions | None:
        from yiming.formats.geometry import locate

        return locate(self.tables[0])

    def places_in(self, table: Table) -> list[Place]:
        return places_of(table, self.columns, category=self.category, country=self.country)

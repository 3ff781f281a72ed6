"""Many places at once: parsed, or as the columns in which they are spilled or sent to a worker."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from yiming.names.parsing import ParsedName, parse_name
from yiming.names.records import Place

if TYPE_CHECKING:
    import polars as pl

LONGEST_NAME = 256


def parse_places(places: Iterable[Place]) -> list[ParsedName]:
    """Each place's name, parsed. One that is too long to be a name is taken for empty."""
    return [
        parse_name(name if len(name) <= LONGEST_NAME else "", category, country)
        for name, category, country, *_ in places
    ]


def frame_of_places(places: Sequence[Place]) -> pl.DataFrame:
    import polars as pl

    columns = list(zip(*places, strict=True)) or None
    return pl.DataFrame(columns, dict.fromkeys(Place._fields, pl.String), orient="col")


def places_in(frame: pl.DataFrame) -> list[Place]:
    return list(map(Place, *(frame[field].to_list() for field in Place._fields)))

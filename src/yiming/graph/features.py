"""The rows of a map as features: put in one order, numbered, and with a street's ways merged."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from yiming.decisions.identity import kind_of, merge_rows
from yiming.graph.descriptions import describe
from yiming.names.categories import group_of
from yiming.names.parsing import ParsedName
from yiming.names.places import places_in
from yiming.names.records import Place
from yiming.spatial.nearby import Floats, Geometries, Integers, Mask, Shapes, numbered

ROWS_AT_ONCE = 100_000
"""About how many rows' worth of pairs are worked on together."""
EVERY = slice(None)


class Features:
    """A map's rows sorted by their content, so that nothing after depends on the input's order.

    Every index here is a position in that order, and a feature goes by its first row's. Only
    numbers are held: the texts stay in `descriptions`, which may be read from disk in parts.
    """

    def __init__(self, descriptions: Iterable[pl.DataFrame], shapes: Shapes) -> None:
        self.descriptions = descriptions
        numbers = pl.concat(
            frame.select(
                "checksum",
                pl.col("key", "generic").hash().reinterpret(signed=True),
                pl.col("kind").cast(pl.Categorical),
                has_generic=pl.col("generic") != "",
                # A street is represented by a way that carries a Chinese name, if one does.
                unnamed=pl.col("name_zh") == "",
            )
            for frame in descriptions
        )
        self.rows: Integers = np.lexsort(
            (numbers["checksum"].to_numpy(), *shapes.centres.T, numbers["unnamed"].to_numpy())
        )
        """The input row at each position."""
        self.positions: Integers = np.argsort(self.rows)
        """The position of each input row."""
        self.shapes = shapes.take(self.rows)
        self.name, self.generic, self.has_generic = (
            numbers[column].to_numpy()[self.rows] for column in ("key", "generic", "has_generic")
        )
        self.categories: list[str] = sorted(numbers["kind"].unique())
        codes = numbers["kind"].cast(pl.Enum(self.categories)).to_physical()
        self.category: Integers = codes.to_numpy()[self.rows]
        self.groups = numbered([group_of(category) for category in self.categories])
        """The group of each of the `categories`."""
        name_and_group = self.name + self.groups[self.category]
        self.kind: Integers = np.unique(name_and_group, return_inverse=True)[1]
        """One number for the rows of one name and one group of categories."""
        kinds = [kind_of(category) for category in self.categories]
        keys = self.name + numbered(kinds)[self.category]
        self.feature = merge_rows(keys, self.among({"road"}), self.shapes)
        """The feature of each row."""

    @classmethod
    def of(
        cls,
        places: Sequence[Place],
        geometries: Geometries,
        parsed: Sequence[ParsedName] | None = None,
    ) -> Self:
        """The features of a map that is in memory."""
        return cls([describe(places, parsed)], Shapes(geometries))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def bucket_count(self) -> int:
        return 1 + len(self) // ROWS_AT_ONCE

    def described(self) -> Iterator[pl.DataFrame]:
        """The descriptions in the input's order, each row with its `position`."""
        start = 0
        for frame in self.descriptions:
            yield frame.with_columns(position=self.positions[start : start + len(frame)])
            start += len(frame)

    def named(self, keys: Collection[str] | None = None) -> dict[int, tuple[str, Place]]:
        """The key and place at each position, or at those whose name has one of `keys`."""
        wanted = pl.lit(True) if keys is None else pl.col("key").is_in(list(keys))
        found = pl.concat(frame.filter(wanted) for frame in self.described()).sort("position")
        pairs = zip(found["key"], places_in(found), strict=True)
        return dict(zip(found["position"], pairs, strict=True))

    def among(self, kinds: Container[str], rows: Integers | slice = EVERY) -> Mask:
        """Whether each row's category, or its group, is one of `kinds`."""
        held = [category in kinds or group_of(category) in kinds for category in self.categories]
        return np.array(held, dtype=bool)[self.category[rows]]

    @cached_property
    def spans(self) -> Floats:
        """The metres that each feature's rows span, added up."""
        return np.asarray(np.bincount(self.feature, self.shapes.spans(), len(self)))

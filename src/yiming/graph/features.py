"""The rows of a map as features: put in one order, numbered, and with a street's ways merged."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from yiming.decisions.identity import kind_of, merge_rows
from yiming.graph.descriptions import describe
from yiming.names.categories import group_of
from yiming.names.locations import located
from yiming.names.places import places_in
from yiming.names.records import Place
from yiming.spatial.nearby import Floats, Geometries, GeometryIndex, Integers, Mask, numbered

ROWS_AT_ONCE = 100_000
"""Candidate pairs are split into one bucket for about this many rows, to bound the memory."""
ALL_ROWS = slice(None)


class MapFeatures:
    """A map's rows as arrays of numbers, with the feature that each row belongs to.

    The rows are sorted by their content, so that no link depends on the order of the input. Every
    index in this package is a position in that order, and a feature is known by the position of
    its first row. The texts stay in `descriptions`, which may be read from disk in parts.
    """

    def __init__(self, descriptions: Iterable[pl.DataFrame], shapes: GeometryIndex) -> None:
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
        hashes = self.name + self.groups[self.category]
        self.name_and_group: Integers = np.unique(hashes, return_inverse=True)[1]
        """A number that is equal for rows with the same name and the same group of categories."""
        kinds = [kind_of(category) for category in self.categories]
        keys = self.name + numbered(kinds)[self.category]
        self.feature = merge_rows(keys, self.is_one_of({"road"}), self.shapes)
        """The feature of each row."""

    @classmethod
    def of(cls, places: Sequence[Place], geometries: Geometries) -> Self:
        """The features of a map that is in memory."""
        return cls(
            [describe(located(places, np.asarray(geometries, dtype=object)))],
            GeometryIndex(geometries),
        )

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

    def is_one_of(self, kinds: Container[str], rows: Integers | slice = ALL_ROWS) -> Mask:
        """Whether each row's category, or its group, is one of `kinds`."""
        held = [category in kinds or group_of(category) in kinds for category in self.categories]
        return np.array(held, dtype=bool)[self.category[rows]]

    @cached_property
    def spans(self) -> Floats:
        """The size of each feature in metres: the sum of the spans of its rows."""
        return np.asarray(np.bincount(self.feature, self.shapes.spans(), len(self)))

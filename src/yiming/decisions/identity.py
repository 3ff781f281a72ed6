"""The one answer to "is this the same feature?", within a map and between two maps.

Within a map, rows of one name and kind that lie close together are one feature. Between maps, a
position counts for more than an id, because ids are renumbered and reused.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely

from yiming.names.categories import category_of, group_of
from yiming.names.countries import country_code
from yiming.names.records import Bounds, FeatureRef, Place, id_key
from yiming.names.words import name_key
from yiming.spatial.nearby import (
    Geometries,
    GeometryIndex,
    Integers,
    Keyed,
    Mask,
    connected_components,
    numbered,
)

SAME_FEATURE_METRES = 250.0
"""Rows of one name and kind that lie this close are one feature, like a station's platforms."""
STREET_GAP_METRES = 800.0
"""The widest gap in one street, which may go on beyond a park, a hospital or a railway yard."""
MOVED_METRES = 5000.0
"""How far a feature that keeps its name and id may have been moved by a survey."""
NOT_FOUND = -1

_UNMOVED_METRES = 1.0
_ROWS_AT_ONCE = 100_000
_MOST_ROWS_OF_AN_ID = 8


@lru_cache(maxsize=4096)
def kind_of(category: str) -> str:
    """The canonical category, which the rows of one feature share. All roads and paths are one."""
    canonical = category_of(category)
    return "road" if group_of(canonical) == "road" else canonical


def merge_rows(keys: Integers, is_road: Mask, shapes: GeometryIndex) -> Integers:
    """The first row of each row's feature. `keys` are equal for rows of one name and kind.

    Rows that lie close together are joined, directly or through other rows.
    """
    keys = np.unique(keys, return_inverse=True)[1]
    is_way = is_road & ~shapes.is_point
    first_rows = np.arange(len(keys))
    repeated = np.flatnonzero(np.bincount(keys)[keys] > 1)
    bucket_count = 1 + len(keys) // _ROWS_AT_ONCE
    buckets = keys[repeated] % bucket_count
    for bucket in range(bucket_count):
        rows = repeated[buckets == bucket]
        keyed = Keyed(rows, keys[rows])
        pairs = []
        for one, other in shapes.within(keyed, keyed, STREET_GAP_METRES):
            one, other = one[one != other], other[one != other]
            by_road = is_way[rows[one]] | is_way[rows[other]]
            gaps = np.where(by_road, STREET_GAP_METRES, SAME_FEATURE_METRES)
            close = shapes.metres(rows[one], rows[other]) <= gaps
            pairs.append(np.stack([one[close], other[close]]))
        first_rows[rows] = rows[connected_components(len(rows), *np.concatenate(pairs, axis=1))]
    return first_rows


def bounds_of(geometries: Geometries) -> list[Bounds | None]:
    """Each geometry's bounds, to a tenth of a metre."""
    boxes = np.round(shapely.bounds(np.array(geometries, dtype=object)), 6).reshape(-1, 4)
    return [(w, s, e, n) if w == w else None for w, s, e, n in boxes.tolist()]  # NaN != NaN


class FeatureIndex:
    """The rows of one map, among which the features of another map or a decision are found."""

    def __init__(
        self,
        refs: Sequence[FeatureRef],
        geometries: Geometries | None = None,
        keys: Sequence[str] | None = None,
    ) -> None:
        """`keys` is the `name_key` of each row, if it is at hand."""
        self.refs, self._geometries = refs, geometries
        self.keys = [name_key(ref.name) for ref in refs] if keys is None else keys

    @classmethod
    def of(
        cls,
        places: Sequence[Place],
        geometries: Geometries | None = None,
        keys: Sequence[str] | None = None,
    ) -> FeatureIndex:
        """The index of places, whose geometries are in WGS 84."""
        bounds = [None] * len(places) if geometries is None else bounds_of(geometries)
        refs = [FeatureRef(*place[:4], box) for place, box in zip(places, bounds, strict=True)]
        return cls(refs, geometries, keys)

    @cached_property
    def features(self) -> list[list[int]]:
        """The rows of each named feature, in the order of the map.

        Rows without a position are one feature if their name, kind, country and id are equal.
        """
        kinds = [kind_of(ref.category) for ref in self.refs]
        shapes = GeometryIndex(
            _diagonals(self.refs) if self._geometries is None else self._geometries
        )
        is_road = np.array([kind == "road" for kind in kinds], dtype=bool)
        keys = numbered(list(zip(self.keys, kinds, strict=True)))
        first_rows = merge_rows(keys, is_road, shapes).tolist()
        features: dict[Hashable, list[int]] = defaultdict(list)
        for row, ref in enumerate(self.refs):
            if ref.name.strip():
                where = first_rows[row] if ref.bounds else (id_key(ref.id), ref.country)
                features[self.keys[row], kinds[row], where].append(row)
        return list(features.values())

    @cached_property
    def feature_of(self) -> dict[int, int]:
        """Each named row's index in `features`."""
        return {row: number for number, rows in enumerate(self.features) for row in rows}

    @cached_property
    def rows_named(self) -> dict[str, list[int]]:
        """The rows of each `name_key`."""
        rows: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(self.keys):
            rows[key].append(row)
        return dict(rows)

    def exact_ref(self, row: int) -> FeatureRef:
        """A reference to this very row, even among namesakes with the same position or none."""
        ref, ordinal = self.refs[row], self._ordinals[row]
        return ref if ref.bounds and ordinal[1] == 1 else ref._replace(ordinal=ordinal)

    def namesakes(self, ref: FeatureRef) -> list[int]:
        """The rows of this name whose kind and country do not contradict it."""
        rows = self.rows_named.get(name_key(ref.name), ())
        return [row for row in rows if _agree(ref, self.refs[row])]

    def find(
        self,
        wanted: Sequence[FeatureRef],
        reach: float = SAME_FEATURE_METRES,
        keys: Sequence[str] | None = None,
    ) -> list[int]:
        """The row that is each wanted feature, or NOT_FOUND. `keys` are the `name_key`s.

        It has the same name, and either lies within `reach` and is of the same kind, or has the
        same id and is not known to lie far away. Of several, the one that has not moved is taken,
        then one within SAME_FEATURE_METRES, then the one with the id, and then the nearest.
        """
        keys = [name_key(ref.name) for ref in wanted] if keys is None else keys
        rows = [row for key in dict.fromkeys(keys) for row in self.rows_named.get(key, ())]
        found = np.full(len(wanted), NOT_FOUND)
        if rows:
            refs = [*wanted, *(self.refs[row] for row in rows)]
            queries, targets = _best_pairs(
                refs, [*keys, *(self.keys[r] for r in rows)], len(wanted), reach
            )
            found[queries] = np.array(rows)[targets - len(wanted)]
        return [
            row if ref.bounds and not ref.ordinal else self._among_twins(ref, key, row)
            for ref, key, row in zip(wanted, keys, found.tolist(), strict=True)
        ]

    def _among_twins(self, ref: FeatureRef, key: str, found: int) -> int:
        """Choose among twins: rows of one name and kind that no position tells apart.

        The id decides if it can, and otherwise the order in the file.
        """
        if found != NOT_FOUND and not ref.ordinal:
            return found
        if found == NOT_FOUND and (ref.bounds or (ref.id and not ref.ordinal)):
            return NOT_FOUND
        model = ref if found == NOT_FOUND else self.refs[found]
        twins = self._twins.get((key, kind_of(model.category), model.bounds), [])
        index, count = ref.ordinal or (0, 1)
        if index >= len(twins) or not _agree(ref, twin := self.refs[twins[index]]):
            return found
        if found != NOT_FOUND and ref.id:
            return twins[index] if twin.id == model.id else found
        # If the id has changed, the order is trusted only where there is no namesake to confuse.
        return found if ref.id and twin.id and not count == len(twins) == 1 else twins[index]

    @cached_property
    def _twins(self) -> dict[tuple[str, str, Bounds | None], list[int]]:
        """The rows of each name, kind and position."""
        twins = defaultdict(list)
        for row, ref in enumerate(self.refs):
            twins[self.keys[row], kind_of(ref.category), ref.bounds].append(row)
        return dict(twins)

    @cached_property
    def _ordinals(self) -> dict[int, tuple[int, int]]:
        groups = self._twins.values()
        return {row: (index, len(rows)) for rows in groups for index, row in enumerate(rows)}


def _agree(one: FeatureRef, other: FeatureRef) -> bool:
    """Whether neither the kinds nor the countries contradict each other."""
    pairs = (
        (kind_of(one.category), kind_of(other.category)),
        (country_code(one.country), country_code(other.country)),
    )
    return all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)


def _best_pairs(
    refs: Sequence[FeatureRef], keys: Sequence[str], query_count: int, reach: float
) -> tuple[Integers, Integers]:
    """Match the first `query_count` of `refs` among the others, as pairs of indexes."""
    shapes, names, everyone = GeometryIndex(_diagonals(refs)), numbered(keys), np.arange(len(refs))
    ids = numbered(["", *(id_key(ref.id) for ref in refs)])[1:]
    kinds = numbered(["", *(kind_of(ref.category) for ref in refs)])[1:]
    queries, targets = (Keyed(rows, names[rows]) for rows in np.split(everyone, [query_count]))
    pairs = [
        np.stack([one, other + query_count])
        for one, other in shapes.within(queries, targets, reach)
    ]
    pairs.append(_pairs_of_one_id(refs, names * len(refs) * 2 + ids, query_count))
    one, other = np.concatenate(pairs, axis=1)

    gap, apart = shapes.box_gap(one, other), shapes.centre_distance(one, other)
    same_id, same_kind = (ids[one] == ids[other]) & (ids[one] > 0), kinds[one] == kinds[other]
    kinds_agree = same_kind | (kinds[one] == 0) | (kinds[other] == 0)
    is_near = (gap <= reach) & kinds_agree
    # With the same id, a feature may have moved or have another category, but not both.
    fits = is_near | same_id & ~(gap > np.where(kinds_agree, MOVED_METRES, _UNMOVED_METRES))
    # The pairs are sorted by query, and then by these in turn. False sorts first.
    ranks = (
        one,
        ~kinds_agree,
        ~(apart <= _UNMOVED_METRES),
        ~(gap <= SAME_FEATURE_METRES),
        ~same_id,
        ~same_kind,
        np.nan_to_num(gap),
        np.nan_to_num(apart),
        other,
    )
    order = np.lexsort(ranks[::-1])
    order = order[fits[order]]
    best = order[np.unique(one[order], return_index=True)[1]]
    return one[best], other[best]


def _pairs_of_one_id(refs: Sequence[FeatureRef], keys: Integers, query_count: int) -> Integers:
    """Queries and targets with equal `keys`. Without positions to compare, nothing may disagree."""
    targets: dict[int, list[int]] = defaultdict(list)
    numbers = keys.tolist()
    for index in range(query_count, len(refs)):
        targets[numbers[index]].append(index)
    pairs = [
        (index, target)
        for index, ref in enumerate(refs[:query_count])
        if ref.id
        for target in targets.get(numbers[index], ())[:_MOST_ROWS_OF_AN_ID]
        if (ref.bounds and refs[target].bounds) or _agree(ref, refs[target])
    ]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2).T


def _diagonals(refs: Sequence[FeatureRef]) -> Any:
    """For each reference, the diagonal of its bounds, which stands in for its geometry."""
    lines = np.full(len(refs), None, dtype=object)
    located = [index for index, ref in enumerate(refs) if ref.bounds]
    corners = np.array([refs[index].bounds for index in located], dtype=float)
    lines[located] = shapely.linestrings(corners.reshape(-1, 2, 2))
    return lines

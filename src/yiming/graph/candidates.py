"""Pairs of features in which one name repeats words of the other, found without comparing all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from yiming.formats.spill import Buckets
from yiming.graph.features import MapFeatures
from yiming.graph.word_runs import FULL, GENERIC, lent_parts, word_runs
from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT
from yiming.progress import track
from yiming.spatial.nearby import Floats, Integers, Keyed, Mask, occurrence

MAX_METRES = 50_000.0
"""No name is taken to come from a feature further away than this."""
_PLACES = NATURAL_GROUPS | {"settlement", "administrative", "road", "park"}
_NAMED_AFTER_PLACES = {"shop", "restaurant", "cafe", "pub", "bank branch", "office", "bus stop"}
"""A shop, a cash machine or a stop is named after its street, and never the street after it."""


class Candidates(NamedTuple):
    """Possible links as columns, at most one for each ordered pair of features."""

    origin: Integers
    derived: Integers
    relation: Integers
    start: Integers
    """Where the borrowed part starts among the words of the derived name's key."""
    length: Integers
    metres: Floats
    features_with_part: Integers
    """How many features of the map have the borrowed part in their names."""
    at_start: Mask
    """Whether the part opens the derived name, or follows only a word such as North or Old."""
    in_longer_specific: Mask
    """Whether the derived name's specific has more words than the part."""
    proper_before: Integers
    """How many words of the derived name before the part are proper: not in the lexicon."""
    proper_within: Integers
    proper_after: Integers

    def take(self, selection: Integers | Mask) -> "Candidates":
        return Candidates._make(column[selection] for column in self)


def find_candidates(features: MapFeatures) -> Iterator[Candidates]:
    """For each run of words in each name, the nearest few features that could have lent it.

    They come in `features.bucket_count` groups. A pair and its reverse are in the same group, so
    that the classifier can choose between them.
    """
    count = features.bucket_count
    lenders, runs, pairs = Buckets(count), Buckets(count), Buckets(count)
    for names in features.described():
        for buckets, frame in ((lenders, lent_parts(names)), (runs, word_runs(names))):
            buckets.deal(frame, frame["part"].to_numpy())
    for lent, borrowed in track(zip(lenders, runs, strict=True), "Finding links", count):
        for found in _matched(features, lent, borrowed):
            pairs.deal(pl.DataFrame(found._asdict()), found.origin + found.derived)
    for frame in pairs:
        found = Candidates._make(column.to_numpy() for column in frame)
        order = np.lexsort((found.start, found.metres, found.relation, -found.length))
        ends = found.derived[order] * len(features) + found.origin[order]
        yield found.take(order[occurrence(ends) == 0])


def _matched(features: MapFeatures, lent: pl.DataFrame, runs: pl.DataFrame) -> Iterator[Candidates]:
    """Join the parts that names can lend with the runs of words in other names that equal them."""
    lent = lent.filter(pl.col("part").is_in(runs["part"].implode())).sort("position")
    lenders = Keyed(lent["position"].to_numpy(), (lent["part"] * 4 + lent["relation"]).to_numpy())
    runs = runs.filter(pl.col("part").is_in(lent["part"].implode()))
    rows = runs["position"].to_numpy()
    runs = runs.with_columns(is_first_row=features.feature[rows] == rows).with_columns(
        features_with_part=pl.col("is_first_row").sum().over("part"),
        proper=pl.sum_horizontal("proper_before", "proper_within", "proper_after"),
        # Words in an earlier phrase are not counted: in Te Hoiere / Pelorus River, Pelorus stands
        # alone, whereas in John Muir Trail, John changes whom Muir names.
        proper_before=pl.when("opens_phrase").then(0).otherwise("proper_before"),
    )
    column = {series.name: series.to_numpy() for series in runs}

    # Any run may be a borrowed whole name, but a borrowed specific must lie in the name's own
    # specific. So must a borrowed generic, and only in a name with no proper word, like Park Road.
    # The rows of this stack are in the order of RELATIONS.
    inside = column["in_specific"]
    may_be_generic = inside & features.has_generic[rows] & (column["proper"] == 0)
    relation, run = np.nonzero(np.stack([np.ones_like(inside), may_be_generic, inside]))
    borrowers = Keyed(rows[run], column["part"][run] * 4 + relation)
    keep = _has_another_lender(borrowers, lenders, features.name_and_group)
    relation, run, borrowers = relation[keep], run[keep], Keyed(*(c[keep] for c in borrowers))
    is_town = features.is_one_of({SETTLEMENT}, borrowers.rows)

    is_place = features.is_one_of(_PLACES, borrowers.rows)
    is_named_after_places = features.is_one_of(_NAMED_AFTER_PLACES, lenders.rows)
    is_stop = features.is_one_of({"station", "railway station"}, lenders.rows)
    is_bare_stop = is_stop & ~features.has_generic[lenders.rows]

    def allowed(borrower: Integers, lender: Integers) -> Mask:
        origin, derived = lenders.rows[lender], borrowers.rows[borrower]
        # A part may include the derived name's generic only if both names have that generic. And
        # a town borrows no whole name with a generic: the town Snow Hill is not named "hill".
        alike = features.generic[origin] == features.generic[derived]
        alike &= column["length"][run[borrower]] > 1
        keeps_generic = ~column["takes_generic"][run[borrower]] | alike
        gains_generic = (
            is_town[borrower] & features.has_generic[origin] & (relation[borrower] == FULL)
        )
        # A station that has only its town's name is not the origin of a street with that name,
        # though it may be the origin of Station Road.
        backwards = (
            is_bare_stop[lender] & (relation[borrower] != GENERIC) | is_named_after_places[lender]
        )
        backwards &= is_place[borrower]
        differs: Mask = features.name_and_group[origin] != features.name_and_group[derived]
        return np.asarray(differs & keeps_generic & ~gains_generic & ~backwards)

    for borrower, lender, metres in features.shapes.near_in_chunks(
        borrowers, lenders, MAX_METRES, allowed
    ):
        yield Candidates(
            origin=features.feature[lenders.rows[lender]],
            derived=features.feature[borrowers.rows[borrower]],
            relation=relation[borrower].astype(np.int8),
            metres=metres,
            **{name: column[name][run[borrower]] for name in Candidates._fields if name in column},
        )


def _has_another_lender(borrowers: Keyed, lenders: Keyed, kind: Integers) -> Mask:
    """Whether each run's part is lent by a feature with another name or group than its own.

    Most runs match only the name that they come from. This drops them before the spatial search.
    """
    wanted, lent = (
        pl.DataFrame({"key": keyed.keys, "kind": kind[keyed.rows]})
        for keyed in (borrowers, lenders)
    )
    own = pl.col("kind")
    extremes = lent.group_by("key").agg(lowest=own.min(), highest=own.max())
    both = wanted.join(extremes, on="key", how="left", maintain_order="left")
    differs = (pl.col("lowest") < own) | (pl.col("highest") > own)
    return both.select(differs.fill_null(False)).to_series().to_numpy()

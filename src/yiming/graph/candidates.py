"""Pairs of features in which one name repeats words of the other, found without comparing all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from yiming.formats.spill import Buckets
from yiming.graph.features import Features
from yiming.graph.words import FULL, GENERIC, lent_parts, word_runs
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
    bearers: Integers
    """How many features of the map have the borrowed part in their names."""
    leading: Mask
    """Whether the part opens the derived name, or follows only a word such as North or Old."""
    extended: Mask
    """Whether the part is less than the derived name's specific."""
    own_before: Integers
    """How many words of the derived name before the part are not in the lexicon."""
    own_within: Integers
    own_after: Integers

    def take(self, selection: Integers | Mask) -> "Candidates":
        return Candidates._make(column[selection] for column in self)


def find_candidates(features: Features) -> Iterator[Candidates]:
    """For each run of words in each name, the nearest few features that could have lent it.

    They come in `features.bucket_count` groups, and both ways of a pair are in the same.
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


def _matched(features: Features, lent: pl.DataFrame, runs: pl.DataFrame) -> Iterator[Candidates]:
    """The candidates among all the lenders and runs of some parts."""
    lent = lent.filter(pl.col("part").is_in(runs["part"].implode())).sort("position")
    lenders = Keyed(lent["position"].to_numpy(), (lent["part"] * 4 + lent["relation"]).to_numpy())
    runs = runs.filter(pl.col("part").is_in(lent["part"].implode()))
    rows = runs["position"].to_numpy()
    runs = runs.with_columns(head=features.feature[rows] == rows).with_columns(
        bearers=pl.col("head").sum().over("part"),
        own=pl.sum_horizontal("own_before", "own_within", "own_after"),
        # Words of another phrase, as in Te Hoiere / Pelorus River, do not change whom a part names.
        own_before=pl.when("opens_phrase").then(0).otherwise("own_before"),
    )
    column = {series.name: series.to_numpy() for series in runs}

    # A specific is borrowed into a specific, and a generic only where it stands in for one.
    inside = column["inside"]
    bare = inside & features.has_generic[rows] & (column["own"] == 0)
    relation, run = np.nonzero(np.stack([np.ones_like(inside), bare, inside]))
    borrowers = Keyed(rows[run], column["part"][run] * 4 + relation)
    keep = _has_other_kind(borrowers, lenders, features.kind)
    relation, run, borrowers = relation[keep], run[keep], Keyed(*(c[keep] for c in borrowers))
    is_town = features.among({SETTLEMENT}, borrowers.rows)

    is_place = features.among(_PLACES, borrowers.rows)
    follows_places = features.among(_NAMED_AFTER_PLACES, lenders.rows)
    is_stop = features.among({"station", "railway station"}, lenders.rows)
    is_bare_stop = is_stop & ~features.has_generic[lenders.rows]

    def allowed(borrower: Integers, lender: Integers) -> Mask:
        origin, derived = lenders.rows[lender], borrowers.rows[borrower]
        # The town Snow Hill neither lends its Hill to the hill nor takes the hill's as a generic.
        alike = features.generic[origin] == features.generic[derived]
        alike &= column["length"][run[borrower]] > 1
        keeps_generic = ~column["takes_generic"][run[borrower]] | alike
        gains_generic = (
            is_town[borrower] & features.has_generic[origin] & (relation[borrower] == FULL)
        )
        # A station that bears its town's name lends that to no street, but it lends its Station.
        backwards = is_bare_stop[lender] & (relation[borrower] != GENERIC) | follows_places[lender]
        backwards &= is_place[borrower]
        differs: Mask = features.kind[origin] != features.kind[derived]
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


def _has_other_kind(borrowers: Keyed, lenders: Keyed, kind: Integers) -> Mask:
    """Whether any lender of a borrower's part differs from it in name or kind. Most do not."""
    wanted, lent = (
        pl.DataFrame({"key": keyed.keys, "kind": kind[keyed.rows]})
        for keyed in (borrowers, lenders)
    )
    own = pl.col("kind")
    extremes = lent.group_by("key").agg(lowest=own.min(), highest=own.max())
    both = wanted.join(extremes, on="key", how="left", maintain_order="left")
    differs = (pl.col("lowest") < own) | (pl.col("highest") > own)
    return both.select(differs.fill_null(False)).to_series().to_numpy()

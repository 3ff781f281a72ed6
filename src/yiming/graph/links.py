"""Find the origin of each derived name on a map."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from yiming.decisions.identity import FeatureIndex
from yiming.graph.candidates import find_candidates
from yiming.graph.classifier import THRESHOLD, load_classifier
from yiming.graph.features import MapFeatures
from yiming.graph.lending import spelling_in
from yiming.graph.link_decisions import DecidedLinks
from yiming.graph.word_runs import FULL, RELATIONS
from yiming.names.categories import NATURAL_GROUPS
from yiming.names.decisions import LinkDecision
from yiming.names.parsing import name_key
from yiming.names.records import Link, Place, Relation
from yiming.names.words import words_key
from yiming.spatial.nearby import Geometries

LINK_COLUMNS = pl.Schema(
    {
        "origin": pl.Int64,
        "derived": pl.Int64,
        "relation": pl.String,
        "part": pl.String,
        "probability": pl.Float64,
        "metres": pl.Float64,
    }
)
"""A frame of `Link`s, for a map with too many to hold them as objects."""


def find_links(
    places: Sequence[Place],
    geometries: Geometries,
    decisions: Iterable[LinkDecision] = (),
) -> list[Link]:
    """At most one link for each derived row, in row order, without cycles.

    `geometries` are in WGS84, None where unknown. Every way of a street gets the same link, and no
    link depends on the order of the rows.
    """
    return links_in(Linker(MapFeatures.of(places, geometries)).links(decisions))


def frame_of_links(links: Sequence[Link]) -> pl.DataFrame:
    return pl.DataFrame(list(zip(*links, strict=True)) or None, LINK_COLUMNS, orient="col")


def links_in(frame: pl.DataFrame) -> list[Link]:
    origins, derived, relations, *rest = (frame[name].to_list() for name in Link._fields)
    return list(map(Link, origins, derived, map(Relation, relations), *rest))


class Linker:
    """A map's likely links, found once, from which to choose under changing decisions."""

    def __init__(self, features: MapFeatures) -> None:
        self._features = features
        self.likely = _likely_links(features)
        """Every link between features that the classifier accepts, best first."""

    def links(self, decisions: Iterable[LinkDecision] = ()) -> pl.DataFrame:
        """The links between the input's rows, in their order, one for each way of a street."""
        features, likely = self._features, self.likely
        decided = self._decided(list(decisions))
        confirmed, kept = decided.choose(likely["origin"].to_numpy(), likely["derived"].to_numpy())
        chosen = pl.concat([frame_of_links(confirmed), likely[kept]], how="diagonal")
        link_of = np.full(len(features), -1)
        link_of[chosen["derived"]] = np.arange(len(chosen))
        by_row = []
        for names in features.described():
            own = link_of[features.feature[names["position"]]]
            names, links = names.filter(own >= 0), chosen[own[own >= 0]]
            texts = (names["words"], names["key"], links["part"], links["start"], links["length"])
            by_row.append(
                links.with_columns(
                    origin=features.rows[links["origin"]],
                    derived=features.rows[names["position"]],
                    part=pl.Series(
                        list(map(_borrowed_words, *(t.to_list() for t in texts))), dtype=pl.String
                    ),
                ).select(Link._fields)
            )
        return pl.concat(by_row)

    def _decided(self, decisions: list[LinkDecision]) -> DecidedLinks:
        features = self._features
        keys = {name_key(ref.name) for decision in decisions for ref in decision[:2]}
        named = features.named(keys) if keys else {}
        positions = np.array(list(named), dtype=np.int64)
        geometries = features.shapes.geometries(positions)
        index = FeatureIndex.of(
            [p for _, p in named.values()], geometries, [k for k, _ in named.values()]
        )
        return DecidedLinks(decisions, index, features.feature[positions].tolist(), features.shapes)


def _likely_links(features: MapFeatures) -> pl.DataFrame:
    """The links that the classifier accepts, best first.

    A longer borrowed part comes before a likelier one, so that Jackson Park Road follows Jackson
    Park, which in turn follows Jackson.
    """
    predicted = load_classifier().predict(features, find_candidates(features))
    likely = pl.concat(
        pl.DataFrame(found._asdict())
        .select("origin", "derived", "relation", "start", "length", "metres", probability=chances)
        .filter(pl.col("probability") >= THRESHOLD)
        for found, chances in predicted
    )
    # Where a mountain and a hamlet are both Mount Cargill, its reserve follows the mountain.
    origin, derived = likely["origin"].to_numpy(), likely["derived"].to_numpy()
    natural = features.is_one_of(NATURAL_GROUPS, origin) & features.has_generic[origin]
    natural &= features.is_one_of(NATURAL_GROUPS | {"park"}, derived)
    return likely.sort(
        "length",
        "relation",
        pl.Series(natural) & (pl.col("relation") == FULL),
        "probability",
        "origin",
        "derived",
        descending=[True, False, True, True, False, False],
    ).with_columns(pl.col("relation").replace_strict(dict(enumerate(map(str, RELATIONS)))))


def _borrowed_words(words: str, key: str, confirmed: str | None, start: int, length: int) -> str:
    """The borrowed words as one row spells them."""
    if confirmed:
        return spelling_in(words_key(tuple(confirmed.split())), tuple(words.split())) or confirmed
    if words.count(" ") == key.count(" "):
        return " ".join(words.split()[start : start + length])
    return spelling_in(" ".join(key.split()[start : start + length]), tuple(words.split()))

"""The maps and the labelled pairs that the link classifier is trained and tested on.

Each map is cut at its median latitude: the north is for training and the south for the test.
"""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yiming.formats.geometry import locate
from yiming.graph.features import MapFeatures
from yiming.names.records import Relation
from yiming.names.tables import places_of, read_places

MAPS = {
    "new-zealand": "new-zealand.csv",
    **{name: f"{name}.osm.pbf" for name in ("baltimore", "columbus", "london", "rutland")},
}
LABELS = Path(__file__).with_name("links")


class Pair(NamedTuple):
    """Two features, the origin first. With `either`, the label leaves the direction open."""

    origin: int
    derived: int
    relation: Relation | None
    either: bool
    stratum: str


class Map(MapFeatures):
    """The features of a map, with the key, place and category at each position."""

    def __init__(self, descriptions, shapes) -> None:
        super().__init__(descriptions, shapes)
        self.keys, self.places = zip(*self.named().values(), strict=True)

    def category_at(self, position: int) -> str:
        return self.categories[self.category[position]]


def read_map(data: Path, name: str) -> Map:
    table = read_places(data / "maps" / MAPS[name])
    return Map.of(places_of(table), locate(table).geometries)


def in_split(features: MapFeatures, split: str) -> np.ndarray:
    """Whether each row's feature lies in the half of the map that belongs to `split`."""
    latitudes = features.shapes.centres[features.feature, 1]
    middle = np.nanmedian(latitudes)
    return latitudes >= middle if split == "train" else latitudes < middle


def read_pairs(split: str, name: str, features: Map) -> list[Pair]:
    feature_of = dict(zip((p.id for p in features.places), features.feature.tolist(), strict=True))
    with (LABELS / f"{split}.tsv").open(encoding="utf-8") as file:
        return [
            Pair(
                feature_of[row["origin"]],
                feature_of[row["derived"]],
                None if row["relation"] == "none" else Relation(row["relation"]),
                row["direction"] == "either",
                row["stratum"],
            )
            for row in csv.DictReader(file, delimiter="\t")
            if row["map"] == name
        ]

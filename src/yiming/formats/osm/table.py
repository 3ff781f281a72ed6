"""An extract as a table, with one row for each named node, way and relation."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from yiming.formats.cells import frame_of
from yiming.formats.osm.features import read_features
from yiming.formats.osm.objects import NAME_KEYS, Tags
from yiming.formats.osm.tags import category_tag, is_named
from yiming.formats.table import WGS84, Shapes, Table

CREDIT = "© OpenStreetMap contributors"
_CHINESE_KEYS = tuple(
    f"name:zh{variant}" for variant in ("", "-Hans", "-CN", "-SG", "-Hant", "-TW", "-HK")
)
_COUNTRY_KEYS = ("addr:country", "is_in:country_code", "ISO3166-1", "ISO3166-2")
_AGREEMENT_ON_COUNTRY = 0.98


class Extract(NamedTuple):
    """The file that was read, from which a map takes the features that have no name."""

    path: Path


def read_osm(path: Path) -> Table:
    features = read_features(path, is_named)
    tags = [feature.tags for feature in features]
    countries = [_country(each) for each in tags]
    votes = Counter(filter(None, countries))
    agreed = (c for c, count in votes.items() if count >= _AGREEMENT_ON_COUNTRY * votes.total())
    country = next(agreed, "")
    keys = [k for k in (*NAME_KEYS, *_CHINESE_KEYS) if k == "name" or any(k in t for t in tags)]
    columns: dict[str, list[Any]] = {
        "id": [feature.id for feature in features],
        **{key: [each.get(key) for each in tags] for key in keys},
        "category": [category_tag(each) for each in tags],
        "country": [country or own for own in countries],
        "tags": [{key: each[key] for key in each if key not in keys} for each in tags],
    }
    wkb = shapely.to_wkb([feature.geometry for feature in features]).tolist()
    return Table(
        frame_of(columns),
        str(path),
        shapes=Shapes(wkb, WGS84),
        original=Extract(path),
        credit=CREDIT,
    )


def is_from_osm(table: Table) -> bool:
    """Whether these are rows that `read_osm` made, in whatever format they were saved since."""
    ids = table.texts("id") if {"id", "tags"} <= set(table.frame.columns) else []
    return any(re.fullmatch(r"[nwr]-?\d+", each) for each in ids)


def _country(tags: Tags) -> str:
    codes = (tags[key].partition("-")[0].upper() for key in _COUNTRY_KEYS if key in tags)
    return next((code.replace("UK", "GB") for code in codes if len(code) == 2), "")

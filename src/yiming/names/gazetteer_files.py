"""A user's gazetteer: a table of names, or a GeoNames download of alternate names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yiming.errors import InputError
from yiming.names.categories import category_of
from yiming.names.chinese import simplified
from yiming.names.countries import country_code
from yiming.names.datafiles import split_cell
from yiming.names.recorded import recorded_forms
from yiming.names.records import Place
from yiming.names.words import fold

if TYPE_CHECKING:
    import polars as pl

    from yiming.formats import Table
    from yiming.formats.parts import Parts

FETCHED = "wikidata-label"
"""The `source` of the rows that `yiming gazetteer fetch` writes."""
CHINESE_TAGS = ("zh-cn", "zh-hans", "zh-hans-cn", "zh-sg", "zh", "cmn", "zh-hant", "zh-tw")
"""Best first. Hong Kong and Cantonese names are other names, not other spellings."""
_CODE_TAGS = (
    "post", "iata", "icao", "faac", "tcid", "unlc", "wkdt", "abbr", "uicn", "nuts", "lauc",
)  # fmt: skip


class GazetteerEntry(NamedTuple):
    """A name, and the features that it holds for: any, where a tuple is empty."""

    name: str
    chinese: tuple[str, ...]
    """Best first."""
    categories: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    needs_country: bool = False
    city: str = ""
    """The only city in which it holds."""


class GazetteerFeature(NamedTuple):
    """One feature's Chinese, and the names by which to check that an id means that feature."""

    id: str
    chinese: tuple[str, ...]
    names: tuple[str, ...]
    is_wikidata: bool = False


def read_gazetteer(
    path: Path, encoding: str | None = None
) -> tuple[list[GazetteerEntry], list[GazetteerFeature]]:
    """What a file holds, to be matched by name and by id."""
    from yiming.names.columns import NAME_COLUMNS
    from yiming.names.tables import read_place_parts

    parts = read_place_parts(path, encoding=encoding)
    entries: list[GazetteerEntry] = []
    features: list[GazetteerFeature] = []
    if len(parts[0].matching(["geonameid", "isolanguage", "alternate_name"])) == 3:
        features = _alternate_names(parts)
    elif parts[0].matching(NAME_COLUMNS):
        entries, features = _named_rows(parts)
    if not entries and not features:
        raise InputError(
            f"{path} holds no Chinese names beside English ones, other than drafts by Yiming; give "
            "--gazetteer a table with name and name_zh columns, or GeoNames' alternate names"
        )
    return entries, features


def _if_any(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


def _named_rows(parts: Parts) -> tuple[list[GazetteerEntry], list[GazetteerFeature]]:
    entries, features = [], []
    for place, aliases, source in (row for table in parts for row in _rows_of(table)):
        if not (chinese := recorded_forms(place.name_zh, place.name)):
            continue
        # An unknown category or country still keeps the entry from features of a known one.
        category = category_of(place.category) or place.category.lower()
        country = country_code(place.country) or place.country.upper()
        # A label from Wikidata has no category or country to keep it from namesakes.
        if place.name and source != FETCHED:
            entries.append(GazetteerEntry(place.name, chinese, _if_any(category), _if_any(country)))
        names = (*_if_any(place.name), *split_cell(aliases))
        if place.id:
            features.append(GazetteerFeature(place.id, chinese, names))
        if place.wikidata:
            features.append(GazetteerFeature(place.wikidata, chinese, names, is_wikidata=True))
    return entries, features


def _rows_of(table: Table) -> Iterator[tuple[Place, str, str]]:
    """Each place, with its other English names and its source."""
    from yiming.names.columns import first_filled
    from yiming.names.tables import places_of

    aliases, sources = (first_filled(table, table.matching([c])) for c in ("aliases", "source"))
    return zip(places_of(table), aliases, sources, strict=True)


def _alternate_rows(table: Table) -> pl.DataFrame:
    import polars as pl

    def column(name: str) -> pl.Expr:
        found = table.column([name])
        return pl.col(found).cast(pl.String).fill_null("") if found else pl.lit("")

    return table.frame.select(
        id=column("geonameid"),
        tag=column("isolanguage").str.to_lowercase(),
        name=column("alternate_name"),
        plain=column("isPreferredName") != "1",
        current=(column("isHistoric") != "1")
        & (column("isColloquial") != "1")
        & (column("to") == ""),
    )


def _alternate_names(parts: Parts) -> list[GazetteerFeature]:
    """The features that have a current, formal Chinese name. Only their rows are kept in memory."""
    import polars as pl

    is_chinese_name = pl.col("tag").is_in(CHINESE_TAGS) & pl.col("current")
    chinese = pl.concat(rows.filter(is_chinese_name) for rows in map(_alternate_rows, parts))
    others = pl.concat(
        rows.filter(~pl.col("tag").is_in(_CODE_TAGS)).join(chinese, on="id", how="semi")
        for rows in map(_alternate_rows, parts)
    )
    ranked = defaultdict(list)
    for feature, tag, name, plain, _ in chinese.iter_rows():
        ranked[feature].append((CHINESE_TAGS.index(tag), plain, simplified(name) != name, name))
    names = defaultdict(list)
    for feature, tag, name, *_ in others.iter_rows():
        name = _article_title(name) if tag == "link" else name
        if name and fold(name).isascii():
            names[feature].append(name)
    features = (
        GazetteerFeature(
            feature,
            recorded_forms("|".join(row[-1] for row in sorted(found))),
            tuple(names[feature]),
        )
        for feature, found in ranked.items()
    )
    return [feature for feature in features if feature.chinese]


def _article_title(link: str) -> str:
    """The name in a link to English Wikipedia, which is often a feature's only one in the file."""
    from urllib.parse import unquote

    title = unquote(link.partition("en.wikipedia.org/wiki/")[2]).replace("_", " ")
    return re.split("[,(#]", title)[0].strip()

"""A user's gazetteer: a table of names, or a GeoNames download of alternate names."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yiming.errors import InputError
from yiming.names.categories import category_of
from yiming.names.chinese import is_chinese, simplified
from yiming.names.countries import country_code
from yiming.names.words import fold

if TYPE_CHECKING:
    import polars as pl

    from yiming.formats import Table
    from yiming.formats.parts import Parts

_CHINESE_TAGS = ("zh-cn", "zh-hans", "zh-hans-cn", "zh-sg", "zh", "cmn", "zh-hant", "zh-tw")
"""Best first. Hong Kong and Cantonese names are other names, not other spellings."""
_CODE_TAGS = (
    "post", "iata", "icao", "faac", "tcid", "unlc", "wkdt", "abbr", "uicn", "nuts", "lauc",
)  # fmt: skip
_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]\s*$")
_DOTS = re.compile(r"\s*[·•‧・･∙]\s*")


class Entry(NamedTuple):
    """A name, and the features that it holds for: any, where a tuple is empty."""

    name: str
    chinese: tuple[str, ...]
    """Best first."""
    categories: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()
    needs_country: bool = False


class Feature(NamedTuple):
    """One feature's Chinese, and the names by which to check that an id means that feature."""

    id: str
    chinese: tuple[str, ...]
    names: tuple[str, ...]


def read_gazetteer(path: Path, encoding: str | None = None) -> tuple[list[Entry], list[Feature]]:
    """What a file holds, to be matched by name and by id."""
    from yiming.names.columns import NAME_COLUMNS
    from yiming.names.tables import read_place_parts

    parts = read_place_parts(path, encoding=encoding)
    entries: list[Entry] = []
    features: list[Feature] = []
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


def tidy_chinese(text: str) -> str:
    """A recorded name, simplified and without a bracketed qualifier; "" if it is not Chinese."""
    text = _DOTS.sub("·", text.strip())
    text = _QUALIFIER.sub("", text) or text
    return simplified(text) if is_chinese(text) else ""


def _forms(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy_chinese, texts))))


def _if_any(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


def _named_rows(parts: Parts) -> tuple[list[Entry], list[Feature]]:
    from yiming.names.tables import places_of

    entries, features = [], []
    for place in (place for table in parts for place in places_of(table)):
        if not (chinese := _forms(re.split("[|;；]", place.name_zh))):
            continue
        # An unknown category or country still keeps the entry from features of a known one.
        category = category_of(place.category) or place.category.lower()
        country = country_code(place.country) or place.country.upper()
        if place.name:
            entries.append(Entry(place.name, chinese, _if_any(category), _if_any(country)))
        if place.id:
            features.append(Feature(place.id, chinese, _if_any(place.name)))
    return entries, features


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


def _alternate_names(parts: Parts) -> list[Feature]:
    """The features that have a current, formal Chinese name. Only their rows are kept in memory."""
    import polars as pl

    is_chinese_name = pl.col("tag").is_in(_CHINESE_TAGS) & pl.col("current")
    chinese = pl.concat(rows.filter(is_chinese_name) for rows in map(_alternate_rows, parts))
    others = pl.concat(
        rows.filter(~pl.col("tag").is_in(_CODE_TAGS)).join(chinese, on="id", how="semi")
        for rows in map(_alternate_rows, parts)
    )
    ranked = defaultdict(list)
    for feature, tag, name, plain, _ in chinese.iter_rows():
        ranked[feature].append((_CHINESE_TAGS.index(tag), plain, simplified(name) != name, name))
    names = defaultdict(list)
    for feature, tag, name, *_ in others.iter_rows():
        name = _article_title(name) if tag == "link" else name
        if name and fold(name).isascii():
            names[feature].append(name)
    features = (
        Feature(feature, _forms([name for *_, name in sorted(found)]), tuple(names[feature]))
        for feature, found in ranked.items()
    )
    return [feature for feature in features if feature.chinese]


def _article_title(link: str) -> str:
    """The name in a link to English Wikipedia, which is often a feature's only one in the file."""
    from urllib.parse import unquote

    title = unquote(link.partition("en.wikipedia.org/wiki/")[2]).replace("_", " ")
    return re.split("[,(#]", title)[0].strip()

"""Finding each place's name, category, country, id and Chinese name among a table's columns.

Each function takes the column that the user named, if any, and returns one text for each row.
"""

from collections.abc import Iterable, Sequence

from yiming.formats import Table

# Usual column names, best first. A shapefile cuts a name to ten bytes, so those forms are here too.
NAME_COLUMNS = (
    "name_en", "name", "feature_name", "feature_na", "place_name", "english_name", "english",
    "geographical_name", "geoname", "toponym", "gaz_name", "gnis_name", "full_name", "name1",
    "street_name", "road_name", "names", "英文名称", "英文名", "英文", "地名", "名称",
)  # fmt: skip
CATEGORY_COLUMNS = (
    "category", "feature_code", "feature_co", "fcode", "feature_class", "feature_cl", "feat_type",
    "feature_type", "featurecla", "fclass", "local_type", "generic_term", "place_type", "type",
    "class", "kind", "类别", "类型",
)  # fmt: skip
COUNTRY_COLUMNS = (
    "country_code", "country_co", "country", "iso_a2", "iso_country", "iso2", "cc", "addr:country",
    "adm0_a3", "iso_a3", "country_name", "adm0name", "国家",
)  # fmt: skip
ID_COLUMNS = (
    "id", "geonameid", "feature_id", "osm_id", "ne_id", "name_id", "feat_id", "place_id", "gnis_id",
    "objectid", "fid",
)  # fmt: skip
CHINESE_COLUMNS = (
    "name:zh-Hans", "name:zh-CN", "name:zh", "chinese_name", "chinese", "zh", "name_cn",
    "name:zh-Hant", "中文名称", "中文名", "中文", "译名",
)  # fmt: skip
# Columns that OpenStreetMap exports have for its keys, whose values need the key to be understood.
_OSM_KEYS = ("place", "highway", "railway", "waterway", "natural", "amenity", "leisure", "shop")


def expected_headings(name: str | None = None, *others: str | None) -> list[str]:
    """The headings by which a reader finds the header. The arguments are columns the user named."""
    usual = ("category", "country", "id", "name_zh", "lat", "lon", "latitude", "longitude")
    return [*([name] if name else NAME_COLUMNS), *usual, *filter(None, others)]


def names_in(table: Table, given: str | None = None) -> list[str]:
    table.column(("name", *NAME_COLUMNS), given, required=True, option="--name-column")
    return _cells(table, NAME_COLUMNS, given, "--name-column")


def categories_in(table: Table, given: str | None = None, default: str = "") -> list[str]:
    categories = _cells(table, CATEGORY_COLUMNS, given, "--category-column")
    if not given:
        for key in table.matching(_OSM_KEYS):
            tags = zip(categories, table.texts(key), strict=True)
            categories = [own or (value and f"{key.lower()}={value}") for own, value in tags]
    return [own or default for own in categories]


def countries_in(table: Table, given: str | None = None, default: str = "") -> list[str]:
    if not default and len(table.matching(["feature_id", "feature_class", "map_name"])) == 3:
        default = "US"  # GNIS
    return [own or default for own in _cells(table, COUNTRY_COLUMNS, given, "--country-column")]


def ids_in(table: Table, given: str | None = None) -> list[str]:
    ids = _cells(table, ID_COLUMNS, given, "--id-column")
    if not given and table.column(ID_COLUMNS) == "fid" and "layer" in table.frame.columns:
        # Each layer of a GeoPackage numbers its features from 1.
        return [f"{layer}/{fid}" for layer, fid in zip(table.texts("layer"), ids, strict=True)]
    return ids


def chinese_names_in(table: Table, besides: str = "") -> list[str]:
    """The Chinese name that the data's publisher gave, from any column but `besides`."""
    return first_filled(table, [c for c in table.matching(CHINESE_COLUMNS) if c != besides])


def _cells(table: Table, usual: Sequence[str], given: str | None, option: str) -> list[str]:
    named = table.column((), given, option=option)
    return first_filled(table, [named] if named else table.matching(usual))


def first_filled(table: Table, columns: Iterable[str]) -> list[str]:
    """Each row's first cell with text among these columns; Natural Earth writes -99 for none."""
    cells = [""] * len(table)
    for column in columns:
        texts = map(str.strip, table.texts(column))
        cells = [
            cell or ("" if text == "-99" else text) for cell, text in zip(cells, texts, strict=True)
        ]
        if all(cells):
            break
    return cells

"""Finding each place's name, category, country, id and Chinese name among a table's columns.

Each function takes the column that the user named, if any, and returns one text for each row.
"""

import re
from collections.abc import Iterable, Sequence

from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.nested import is_nested, nested_values, tags_in, text_at
from yiming.formats.table import Headings
from yiming.names.chinese import HAN
from yiming.names.countries import check_country, country_code

# Usual column names, best first. A shapefile cuts a name to ten bytes, so those forms are here too.
NAME_COLUMNS = (
    "name_en", "name", "feature_name", "feature_na", "place_name", "english_name", "english",
    "geographical_name", "geoname", "toponym", "gaz_name", "gnis_name", "full_name", "name1",
    "street_name", "road_name", "name:eng_x_preferred", "name_eng", "wof:name", "stop_name",
    "route_long_name", "names", "英文名称", "英文名", "英文", "地名", "名称",
)  # fmt: skip
CATEGORY_COLUMNS = (
    "category", "feature_code", "feature_co", "fcode", "feature_class", "feature_cl", "feat_type",
    "feature_type", "featurecla", "fclass", "local_type", "generic_term", "place_type", "type",
    "class", "kind", "wof:placetype", "wof:placet", "placetype", "sym",
    "类别", "类型",
)  # fmt: skip
COUNTRY_COLUMNS = (
    "country_code", "country_co", "country", "iso_a2", "iso_country", "iso2", "cc", "addr:country",
    "adm0_a3", "iso_a3", "country_name", "adm0name", "wof:country", "wof:countr",
    "iso:country", "国家",
)  # fmt: skip
ID_COLUMNS = (
    "id", "geonameid", "feature_id", "osm_id", "ne_id", "name_id", "feat_id", "place_id", "gnis_id",
    "wof:id", "stop_id", "route_id", "objectid", "fid",
)  # fmt: skip
STATUS_COLUMNS = ("status", "name_status", "name_statu")
CHINESE_COLUMNS = (
    "name:zh-Hans", "name:zh-CN", "name:zh", "chinese_name", "chinese", "zh", "name_cn",
    "name:zh-SG", "name:zho_cn_x_preferred", "name:zho_x_preferred", "name:zho_x",
    "name_zho", "name:zh-Hant",
    "name:zh-TW", "name:zh-HK", "中文名称", "中文名", "中文", "译名",
)  # fmt: skip
_WIKIDATA_COLUMNS = {
    "wikidata": ("wikidata", "wikidata_id", "wikidataid", "wd_id", "wof:concordances.wd:id"),
    "brand:wikidata": ("brand:wikidata", "brand_wiki", "brand.wikidata"),
}
# Columns that OpenStreetMap exports have for its keys, whose values need the key to be understood.
_OSM_KEYS = ("place", "highway", "railway", "waterway", "natural", "amenity", "leisure", "shop")
# Overture nests its values. A path such as names.primary is a column and the keys inside it.
_NESTED_NAMES = ("names.common.en", "names.primary")
_NAME_PATHS = (*NAME_COLUMNS, *_NESTED_NAMES)
_NESTED_CHINESE = tuple(
    f"names.common.{tag}" for tag in ("zh-Hans", "zh-CN", "zh", "zh-Hant", "zh-TW", "zh-HK")
)
_OVERTURE_CATEGORIES = (
    "categories.primary", "taxonomy.primary", "basic_category", "class", "subtype",
)  # fmt: skip
_OVERTURE_KEYS = {"road": "highway", "rail": "railway"}
# What Natural Earth and a failed lookup in a spreadsheet write for no value.
_NO_VALUE = ("-99", "#N/A", "#REF!", "#VALUE!", "#NAME?")
# A Chinese name, alone or beside one in Latin letters, as in "香港 Hong Kong".
_CHINESE_PART = re.compile(f"[ -ɏ]*?([{HAN}][{HAN}·]*)(?:\\s[ -ɏ]*)?")
_OTHER_USERS_OF_HAN = ("JP", "KR", "KP")


def expected_headings(name: str | None = None, *others: str | None) -> Headings:
    """The headings by which a reader finds the header. The arguments are columns the user named."""
    certain = [] if name else [column for column in NAME_COLUMNS if column != "english"]
    usual = ("english", "category", "country", "id", "lat", "lon", "latitude", "longitude")
    given = filter(None, [name, *others])
    return Headings(frozenset([*certain, "name_zh"]), frozenset(usual), frozenset(given))


def names_in(table: Table, given: str | None = None) -> list[str]:
    if not given and not _paths_in(table, _NESTED_NAMES):
        table.column(("name", *NAME_COLUMNS), required=True, option="--name-column")
    names = _cells(table, _NAME_PATHS, given, "--name-column")
    column = None if any(names) else table.column([given] if given else NAME_COLUMNS)
    if column and any(isinstance(cell, dict) and cell for cell in nested_values(table, column)):
        raise InputError(
            f"{table.source} has objects in its column {column!r}; "
            f"say which key holds the name, such as --name-column {column}.en"
        )
    return names


def categories_in(table: Table, given: str | None = None, default: str = "") -> list[str]:
    if _is_overture(table) and not given:
        return _or_default(_overture_categories(table), default)
    categories = _cells(table, CATEGORY_COLUMNS, given, "--category-column")
    if not given:
        for key in table.matching(_OSM_KEYS):
            tags = zip(categories, table.texts(key), strict=True)
            categories = [own or (value and f"{key.lower()}={value}") for own, value in tags]
        if not default and _has_osm_tags(table):
            # OpenStreetMap tags its towns, so an object of no known kind is not taken for one.
            default = "building=yes"
    return _or_default(categories, default)


def _has_osm_tags(table: Table) -> bool:
    if not {"id", "tags"} <= set(table.columns):
        return False
    from yiming.formats.osm.table import is_from_osm

    return is_from_osm(table)


def name_paths(table: Table, given: str | None = None) -> list[str]:
    """The columns, or paths into them, in which `names_in` looks."""
    return _paths_in(table, [given])[:1] if given else _paths_in(table, _NAME_PATHS)


def category_paths(table: Table, given: str | None = None) -> list[str]:
    """The columns, or paths into them, whose first filled cell tells a row's category."""
    if given:
        return _paths_in(table, [given])[:1]
    usual = _OVERTURE_CATEGORIES if _is_overture(table) else (*CATEGORY_COLUMNS, *_OSM_KEYS)
    return _paths_in(table, usual)


def _is_overture(table: Table) -> bool:
    return bool(_paths_in(table, ["names.primary"])) and not table.column(["name", "category"])


def _overture_categories(table: Table) -> list[str]:
    """Overture's column `type` names a whole theme, and the class of a road is OSM's value."""
    categories = first_filled(table, _paths_in(table, _OVERTURE_CATEGORIES))
    keys = map(_OVERTURE_KEYS.get, first_filled(table, table.matching(["subtype"])))
    return [f"{key}={own}" if key else own for key, own in zip(keys, categories, strict=True)]


def countries_in(table: Table, given: str | None = None, default: str = "") -> list[str]:
    check_country(default)
    if not default and len(table.matching(["feature_id", "feature_class", "map_name"])) == 3:
        default = "US"  # The file is from GNIS.
    usual = (*COUNTRY_COLUMNS, "addresses.country")
    return _or_default(_cells(table, usual, given, "--country-column"), default)


def ids_in(table: Table, given: str | None = None) -> list[str]:
    ids = _cells(table, ID_COLUMNS, given, "--id-column")
    is_row_number = not given and table.column(ID_COLUMNS) in ("fid", "OBJECTID")
    if is_row_number and "layer" in table.columns:
        # Each layer of a GeoPackage or a geodatabase numbers its features from 1.
        return [f"{layer}/{fid}" for layer, fid in zip(table.texts("layer"), ids, strict=True)]
    return ids


def wikidata_ids_in(table: Table) -> tuple[list[str], list[str]]:
    """Each row's own id in Wikidata, and that of its brand."""
    found = [first_filled(table, _paths_in(table, usual)) for usual in _WIKIDATA_COLUMNS.values()]
    if table.matching(["tags", "other_tags", "all_tags"]):
        tags = tags_in(table, _WIKIDATA_COLUMNS)
        found = [
            [cell or row.get(key, "") for cell, row in zip(cells, tags, strict=True)]
            for key, cells in zip(_WIKIDATA_COLUMNS, found, strict=True)
        ]
    own, brands = ([cell and _wikidata_id(cell) for cell in cells] for cells in found)
    return own, brands


def _wikidata_id(cell: str) -> str:
    """The id in Q42 or in a link to it. A cell that lists several says nothing sure."""
    match = re.fullmatch(r"(?:\S*wikidata\.org/\w+/)?(Q[1-9][0-9]{0,11})", cell.strip(), re.I)
    return match[1].upper() if match else ""


def chinese_names_in(table: Table, besides: str = "") -> list[str]:
    """The Chinese name that the data's publisher gave, as it is, from any column but `besides`.

    A column for Chinese comes first, then a local name in Chinese beside the English one, and
    then one among GeoNames' alternate names.
    """
    columns = _paths_in(table, (*CHINESE_COLUMNS, *_NESTED_CHINESE))
    names = first_filled(table, [column for column in columns if column != besides])
    if "other_tags" in table.columns:
        keys = [key for key in CHINESE_COLUMNS if key.startswith("name:zh-") or key == "name:zh"]
        tagged = (next(iter(tags.values()), "") for tags in tags_in(table, keys))
        names = [name or other for name, other in zip(names, tagged, strict=True)]
    others = _other_names(table)
    if not others:
        return names
    rows = zip(names, others, countries_in(table), strict=True)
    return [name or _chinese_among(own, country) for name, own, country in rows]


def _other_names(table: Table) -> list[str]:
    """Each row's names in other languages, with commas between; no rows if the table has none."""
    columns = []
    local = _paths_in(table, ["name", "wof:name", "names.primary"])
    if local and len(_paths_in(table, _NAME_PATHS)) > 1:
        english = first_filled(table, _paths_in(table, _NAME_PATHS))
        pairs = zip(first_filled(table, local), english, strict=True)
        columns.append(["" if own == name else own for own, name in pairs])
    columns += [table.texts(column) for column in table.matching(["alternatenames"])]
    return [",".join(cells) for cells in zip(*columns, strict=True)]


def _chinese_among(names: str, country: str) -> str:
    if names.isascii() or country_code(country) in _OTHER_USERS_OF_HAN:
        return ""
    found = filter(None, map(_CHINESE_PART.fullmatch, names.split(",")))
    return next((match[1] for match in found), "")


def _or_default(cells: list[str], default: str) -> list[str]:
    return [cell or default for cell in cells] if default else cells


def _cells(table: Table, usual: Sequence[str], given: str | None, option: str) -> list[str]:
    paths = _paths_in(table, [given] if given else usual)
    if given and not paths:
        table.column((), given, option=option)
    return first_filled(table, paths[:1] if given else paths)


def _paths_in(table: Table, usual: Sequence[str]) -> list[str]:
    """The columns with these names, and then those of these paths that lead into a nested one."""
    nested = []
    for path in usual:
        head, dot, keys = path.partition(".")
        if dot and (column := table.column([head])) and is_nested(table, column):
            nested.append(f"{column}.{keys}")
    return table.matching(usual) + nested


def first_filled(table: Table, columns: Iterable[str]) -> list[str]:
    """Each row's first cell with text among these columns or paths, without surrounding space."""
    cells = None
    for column in columns:
        texts = list(map(str.strip, _texts(table, column)))
        if not set(_NO_VALUE).isdisjoint(texts):
            texts = ["" if text in _NO_VALUE else text for text in texts]
        cells = texts if cells is None else [a or b for a, b in zip(cells, texts, strict=True)]
        if all(cells):
            break
    return [""] * len(table) if cells is None else cells


def _texts(table: Table, path: str) -> list[str]:
    column, *keys = [path] if path in table.columns else path.split(".")
    if not is_nested(table, column):
        return table.texts(column)
    return [text_at(value, keys) for value in nested_values(table, column)]

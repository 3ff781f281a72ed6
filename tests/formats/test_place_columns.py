import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from yiming.errors import InputError
from yiming.formats import Table, write_table
from yiming.formats.nested import tags_in
from yiming.names.columns import chinese_names_in
from yiming.names.records import Place, Source, Translation
from yiming.names.tables import Columns, places_of, read_places, translations_of, with_translations


@pytest.mark.parametrize(
    ("row", "place"),
    [
        ({"NAME": " Ely ", "feat_type": "Town", "id": 7}, Place("Ely", "Town", "", "7")),
        ({"name": "Caerdydd", "name:en": "Cardiff"}, Place("Cardiff")),
        (
            {"name": "Ely", "name_en": None, "iso_a2": "-99", "adm0_a3": "GBR"},
            Place("Ely", "", "GBR"),
        ),
        ({"name": "Ely Road", "highway": "primary"}, Place("Ely Road", "highway=primary")),
        ({"name": "Sea", "name_id": "Laut", "ne_id": 3}, Place("Sea", id="3")),
        ({"英文名": "Bath", "中文名": "巴斯"}, Place("Bath", name_zh="巴斯")),
    ],
)
def test_columns_are_found_by_their_usual_names(row, place):
    assert places_of(Table.from_records([row])) == [place]


def test_named_columns_win_and_defaults_fill_gaps():
    table = Table.from_columns({"name": ["x", "y"], "n": ["Ely", "Bath"], "country": ["US", ""]})
    assert places_of(table, Columns(name="n"), category="town", country="GB") == [
        Place("Ely", "town", "US"),
        Place("Bath", "town", "GB"),
    ]


@pytest.mark.parametrize(
    ("cells", "existing"),
    [
        ({}, "甲"),
        ({"zh_source": "existing"}, "甲"),
        ({"zh_source": ""}, "甲"),
        ({"zh_source": "checked by Li"}, "甲"),
        ({"zh_source": "model"}, ""),
        ({"zh_source": "glossary"}, ""),
        ({"zh_source": "model", "name:zh": "丙"}, "丙"),
    ],
)
def test_a_chinese_name_exists_unless_we_made_it(cells, existing):
    table = Table.from_records([{"name": "Ely", "name_zh": "甲", **cells}])
    assert places_of(table)[0].name_zh == existing


def test_an_overwritten_name_stays_as_an_alternative_in_the_same_columns():
    table = Table.from_records([{"name": "Ely", "NAME_ZH": "甲", "name:zh": "丙"}])
    result = with_translations(
        table, [Translation("乙", Source.GLOSSARY, 1, ("丁",), "Ely", ("x",))]
    )
    assert result.frame.columns[:4] == ["name", "NAME_ZH", "name:zh", "zh_source"]
    assert translations_of(table) is None
    assert translations_of(result) == [
        Translation("乙", Source.GLOSSARY, 1, ("甲", "丁"), "Ely", ("x", "replaced"))
    ]
    again = with_translations(
        result, [Translation("乙", Source.GLOSSARY, 1, ("丁",), "Ely", ("x",))]
    )
    assert again.records() == result.records()


OVERTURE = [
    {"id": "a", "type": "division", "subtype": "locality", "class": "town", "country": "NZ",
     "names": {"primary": "Ōtepoti", "common": {"en": "Dunedin", "zh": "达尼丁"}}},
    {"id": "b", "type": "segment", "subtype": "road", "class": "primary",
     "names": {"primary": "Elm Street", "common": None}},
    {"id": "c", "type": "place", "names": {"primary": "Rosa's", "common": None},
     "categories": {"primary": "restaurant"}, "addresses": [{"country": "US"}]},
    {"id": "d", "type": "building", "names": None},
]  # fmt: skip
WHOS_ON_FIRST = {
    "wof:id": 7,
    "wof:name": "Caerdydd",
    "name:eng_x_preferred": ["Cardiff", "City of Cardiff"],
    "name:zho_x_preferred": ["加的夫"],
    "wof:placetype": "locality",
    "wof:country": "GB",
}


@pytest.mark.parametrize("suffix", ["geojson", "jsonl", "csv", "gpkg", "xlsx"])
def test_nested_names_are_read_from_whatever_format_they_were_saved_in(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    write_table(Table.from_records(OVERTURE), path)
    assert places_of(read_places(path))[:3] == [
        Place("Dunedin", "town", "NZ", "a", "达尼丁"),
        Place("Elm Street", "highway=primary", "", "b"),
        Place("Rosa's", "restaurant", "US", "c"),
    ]
    write_table(Table.from_records([WHOS_ON_FIRST]), path)
    assert places_of(read_places(path)) == [Place("Cardiff", "locality", "GB", "7", "加的夫")]


def test_overture_in_parquet_has_its_common_names_in_a_map(tmp_path):
    names = pa.struct({"primary": pa.string(), "common": pa.map_(pa.string(), pa.string())})
    cells = [{"primary": "Ely", "common": [("cy", "Elai"), ("zh-Hant", "伊利")]}, None]
    pq.write_table(pa.table({"names": pa.array(cells, names)}), tmp_path / "a.parquet")
    table = read_places(tmp_path / "a.parquet")
    assert places_of(table) == [Place("Ely", name_zh="伊利"), Place("")]
    assert places_of(table, Columns(name="names.common.cy"))[0].name == "Elai"


def test_an_object_is_never_taken_for_a_name():
    table = Table.from_records([{"name": {"en": "Ely"}}])
    with pytest.raises(InputError, match=r"--name-column name\.en"):
        places_of(table)
    assert places_of(table, Columns(name="name.en")) == [Place("Ely")]
    assert places_of(Table.from_records([{"name": "[Unnamed]"}])) == [Place("[Unnamed]")]


@pytest.mark.parametrize(
    ("row", "chinese"),
    [
        ({"name": "维多利亚公园", "name:en": "Victoria Park"}, "维多利亚公园"),
        ({"name": "中環 Central", "name:en": "Central"}, "中環"),
        ({"name": "東京", "name:en": "Tokyo", "country": "JP"}, ""),
        ({"name": "さいたま市", "name:en": "Saitama"}, ""),
        ({"name": "北京", "name:en": None}, ""),
        ({"name": "Ely", "name:zh-TW": "伊利"}, "伊利"),
        ({"name": "Ely", "alternatenames": "Elai,イーリー町,伊利"}, "伊利"),
        ({"name": "Ely", "other_tags": '"a"=>"b","name:zh"=>"伊利"'}, "伊利"),
    ],
)
def test_a_rows_own_chinese_is_found_wherever_it_is(row, chinese):
    assert chinese_names_in(Table.from_records([row])) == [chinese]


@pytest.mark.parametrize("suffix", ["csv", "geojson", "gpkg", "parquet", "shp", "xlsx"])
def test_osm_tags_survive_into_a_translated_file(saved, tmp_path, translated, suffix):
    tags = {"note": "long " * 80 + "end", "wikidata": "Q1", "population": "20", "tunnel": "yes"}
    xml = "".join(f'<tag k="{k}" v="{v}"/>' for k, v in {"name": "Ely", **tags}.items())
    source = saved("a.osm", f'<osm version="0.6"><node id="1" lat="1" lon="2">{xml}</node></osm>')
    write_table(translated(read_places(source)), tmp_path / f"b.{suffix}")
    table = read_places(tmp_path / f"b.{suffix}")
    assert tags_in(table) == [tags]
    assert tags_in(table, ["name", "wikidata", "wikipedia"]) == [{"name": "Ely", "wikidata": "Q1"}]


def test_a_country_that_is_unknown_is_refused(yiming):
    with pytest.raises(InputError, match="'Austrailia' is unknown; did you mean AU"):
        places_of(Table.from_columns({"name": ["Ely"]}), country="Austrailia")
    assert "unknown" in yiming("translate", "Ely", "--country", "Atlantis", status=2).stderr

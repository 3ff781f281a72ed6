import polars as pl
import pytest
import shapely

from yiming import InputError, Translator, translate_frame

PLACES = {
    "name": ["Lake Talquin", "Talquin Road", None],
    "category": ["lake", "road", "town"],
    "name_zh": ["塔昆湖", None, None],
}
LONGITUDES, LATITUDES = [-84.57, -84.571, -80.0], [30.44, 30.441, 30.0]


@pytest.fixture(scope="module")
def translator():
    return Translator("rules")


def assert_derived(result):
    assert list(result["name_zh"])[:2] == ["塔昆湖", "塔昆路"]
    assert list(result["zh_source"])[:2] == ["existing", "derived"]


def test_a_polars_frame_comes_back_with_its_own_columns(translator):
    frame = pl.DataFrame(PLACES | {"lon": LONGITUDES, "lat": LATITUDES, "tags": [[1], [], None]})
    result = translate_frame(frame, translator)
    assert_derived(result)
    assert result.select(frame.columns).drop("name_zh").equals(frame.drop("name_zh"))
    with pytest.raises(InputError, match=r"LazyFrame.*collect"):
        translate_frame(frame.lazy(), translator)


def test_a_pandas_frame_keeps_its_index_and_types(translator):
    pd = pytest.importorskip("pandas")
    others = {"lon": LONGITUDES, "lat": LATITUDES, 7: [1, "a", None], "id": [4, None, 6]}
    frame = pd.DataFrame(PLACES | others, index=[9, 9, 2]).astype({"category": "category"})
    frame["seen"] = pd.to_datetime(["2024-01-02", None, "2024-01-03"])
    before = frame.copy()
    result = translate_frame(frame.rename(columns={"name": "n"}), translator, name_column="n")
    assert_derived(result)
    kept = [column for column in frame.columns if column not in ("name", "name_zh")]
    pd.testing.assert_frame_equal(result[kept], before[kept])
    pd.testing.assert_frame_equal(frame, before)


def test_a_geodataframe_is_located_through_its_coordinate_system(translator):
    geopandas = pytest.importorskip("geopandas")
    points = shapely.points(LONGITUDES, LATITUDES)
    frame = geopandas.GeoDataFrame(PLACES, geometry=points, crs=4326).to_crs(3857)
    result = translate_frame(frame.rename_geometry("shape"), translator)
    assert_derived(result)
    assert (type(result), result.crs) == (geopandas.GeoDataFrame, frame.crs)
    assert list(result.geometry) == list(frame.geometry)
    assert "zh_flags" in translate_frame(frame[:0], translator)

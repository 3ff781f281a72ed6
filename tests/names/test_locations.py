import numpy as np
import pytest
import shapely

from yiming import InputError, Place, Translator, translate, translate_file
from yiming.formats import read_table
from yiming.names.locations import located


@pytest.mark.parametrize(
    ("longitude", "latitude", "country", "city"),
    [
        (-0.1, 51.51, "GB", "London"),
        (-74.045, 40.689, "US", "New York"),  # An islet in the harbour.
        (-83.1, 42.37, "US", "elsewhere"),  # Detroit, and Windsor across the river.
        (-83.0, 42.28, "CA", "elsewhere"),
        (-6.4, 54.0, "IE", "elsewhere"),  # Dundalk, and Newry across the border.
        (-6.34, 54.18, "GB", "elsewhere"),
        (-176.56, -43.95, "NZ", "elsewhere"),  # The Chatham Islands.
        (178.44, -18.14, "FJ", "elsewhere"),
        (166.7, -77.8, "AQ", "elsewhere"),
        (27.5, -29.4, "LS", "elsewhere"),  # A hole in South Africa.
        (-30, 40, "", "elsewhere"),
    ],
)
def test_a_position_gives_a_country_and_a_city(longitude, latitude, country, city):
    (place,) = located([Place("Avery")], np.array([shapely.Point(longitude, latitude)]))
    assert (place.country, place.city) == (country, city)


def test_a_given_country_and_a_row_with_no_position_stay():
    places = [Place("Avery", country="Canada"), Place("Avery")]
    found = located(places, np.array([shapely.Point(2.35, 48.85), None]))
    assert found == [places[0]._replace(city="elsewhere"), places[1]]


@pytest.mark.parametrize("use_graph", [True, False])
@pytest.mark.parametrize("batch_rows", [1, 100])
def test_each_row_is_translated_for_its_own_country(tmp_path, monkeypatch, use_graph, batch_rows):
    from yiming.translator.batches import BATCH_ROWS

    translator = Translator("rules", use_graph=use_graph)
    monkeypatch.setitem(BATCH_ROWS, translator.needs, batch_rows)
    (tmp_path / "in.csv").write_text(
        "name,category,wkt\n"
        "Lincoln County,county,POINT (-100.7 41.1)\n"
        "Lincoln County,county,POINT (-7.5 53.2)\n"
        'Park Lane,road,"LINESTRING (-0.158 51.513, -0.151 51.504)"\n'
        'Park Lane,road,"LINESTRING (-1.56 53.8, -1.55 53.8)"\n'
    )
    translate_file(tmp_path / "in.csv", tmp_path / "out.csv", translator)
    table = read_table(tmp_path / "out.csv")
    assert table.texts("name_zh") == ["林肯县", "林肯郡", "公园巷", "帕克巷"]
    assert "country" not in table.columns


def test_an_unknown_country_is_refused():
    with pytest.raises(InputError, match="did you mean GB"):
        translate("Reading", country="Britian")

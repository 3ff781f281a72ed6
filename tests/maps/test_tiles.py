import json
import shutil
import socket
import sys
import threading
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import pytest
import shapely
import uvicorn
from starlette.staticfiles import StaticFiles

from yiming import InputError, draw_map
from yiming.formats import Table
from yiming.maps.projection import degrees


def places_in(path, zoom=None):
    """The features of the layer `places`, as GDAL reads them, at the last zoom by default."""
    options = {} if zoom is None else {"ZOOM_LEVEL": zoom}
    facts, _, _, fields = pyogrio.raw.read(path, "places", **options)
    return pl.DataFrame(dict(zip(facts["fields"], map(np.ndarray.tolist, fields), strict=True)))


def gazetteer(names, categories, lon, lat):
    chinese = [f"地{number}" for number in range(len(names))]
    columns = {"name": names, "category": categories, "lon": lon, "lat": lat, "name_zh": chinese}
    return Table.from_columns(columns | {"zh_source": ["model"] * len(names)})


@pytest.fixture
def site(tmp_path, example):
    """The address of a static server with the example page, which takes its files from tmp_path."""
    packages = Path(sys.prefix, "node_modules")
    if not (packages / "maplibre-gl").is_dir():
        pytest.skip(f"run npm install --prefix {sys.prefix} maplibre-gl pmtiles")
    (tmp_path / "node_modules").symlink_to(packages)
    shutil.copy(example.with_name("tiles.html"), tmp_path)
    files = StaticFiles(directory=tmp_path, follow_symlink=True)
    server = uvicorn.Server(uvicorn.Config(files, log_level="error", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


def test_maplibre_draws_both_names_with_nothing_but_static_files(
    tmp_path, site, browser, lakeside, font
):
    draw_map(lakeside, tmp_path / "湖 town.pmtiles", credit="<b>Survey</b>")
    page = browser.new_page()
    problems, requests = [], []
    page.on("console", lambda m: m.type == "error" and problems.append(m.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site}tiles.html?湖 town")
    rendered = "map.queryRenderedFeatures()"
    page.wait_for_function(f"window.map?.loaded?.() && {rendered}.some(f => f.properties.name)")
    drawn = page.evaluate(
        f"{rendered}.map(f => [f.layer.type, `${{f.layer.layout['text-field']}}`])"
    )
    assert {"fill", "line", "symbol"} <= {shape for shape, _ in drawn}
    assert ["symbol", "杰克逊公园\nJackson Park"] in drawn
    assert "<b>Survey</b>" in page.inner_text(".maplibregl-ctrl-attrib")
    assert not problems
    assert all(site in url or url.startswith("data:") for url in requests)
    page.close()


def test_small_scales_have_the_prominent_names_and_the_last_zoom_has_all(tmp_path):
    chance = np.random.default_rng(0)
    names = ["Ambury", *(f"Creek {number}" for number in range(1500))]
    lon, lat = chance.uniform((172, -42), (173, -41), (len(names), 2)).T.tolist()
    table = gazetteer(names[::-1], ["stream"] * 1500 + ["city"], lon, lat)
    draw_map(table, path := tmp_path / "a.pmtiles")
    every, few = places_in(path), places_in(path, 5)
    assert set(every["name"]) == set(names)
    assert set(every["rank"]) == set(range(1, len(names) + 1))
    assert few.sort("rank").select("name", "name_zh", "rank").row(0) == ("Ambury", "地1500", 1)
    assert len(few) < 50
    style = json.loads(path.with_suffix(".style.json").read_text())
    assert style["center"] == pytest.approx([172.5, -41.5], abs=0.1)


def test_places_on_both_sides_of_180_degrees_keep_their_positions(tmp_path):
    lon, lat = [174.78, 183.44, -177.9], [-41.29, -43.95, -29.27]
    draw_map(gazetteer(["A", "B", "C"], ["town"] * 3, lon, lat), tmp_path / "a.pmtiles")
    _, _, wkb, fields = pyogrio.raw.read(tmp_path / "a.pmtiles", "places", columns=["name"])
    found = degrees(shapely.get_coordinates(shapely.from_wkb(wkb)))[np.argsort(fields[0])]
    assert found == pytest.approx(np.array([[174.78, -176.56, -177.9], lat]).T, abs=1e-4)


def test_an_ocean_does_not_fill_millions_of_tiles(tmp_path):
    ocean = {"name": ["Big Sea"], "category": ["sea"], "wkt": [shapely.box(-60, 0, 0, 50).wkt]}
    table = Table.from_columns(ocean | {"name_zh": ["大海"], "zh_source": ["model"]})
    draw_map(table, path := tmp_path / "a.pmtiles")
    assert places_in(path)["name_zh"].to_list() == ["大海"]
    assert path.stat().st_size < 100_000


def test_tiles_of_nothing_are_refused(tmp_path):
    with pytest.raises(InputError, match="nothing to draw"):
        draw_map(gazetteer(["A"], ["town"], [1.0], [1.0]), tmp_path / "a.pmtiles", only=["lake"])
    assert not list(tmp_path.iterdir())

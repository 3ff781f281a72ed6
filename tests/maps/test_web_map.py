"""The web map in Chromium and Firefox, at desktop and phone sizes."""

import itertools
import re

import pytest
import shapely

from yiming.formats import Table
from yiming.maps import draw_map, read_scene
from yiming.maps.web import page_of

MARKUP = ["<img src=x onerror=alert(1)>", "</script><b>x", "<!--<script>", "{{ 7 * 7 }}"]
OUTLINES = """() => [...document.querySelectorAll(".yiming-label, .yiming-shield")].map((label) => {
    const { x, y, width, height } = label.getBoundingClientRect();
    const { a, b } = new DOMMatrix(getComputedStyle(label).transform);
    return [x + width / 2, y + height / 2, label.offsetWidth, label.offsetHeight, Math.atan2(b, a)];
})"""
BOXES = """(selector) => [...document.querySelectorAll(selector)]
    .map((each) => each.getBoundingClientRect()).filter(({ width }) => width)
    .map(({ left, top, right, bottom }) => [left, top, right, bottom])"""
FOUND = """(texts) => texts.map((text) => {
    const box = document.getElementById("search");
    box.value = text;
    box.dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("#results > *")].map((each) => each.textContent);
})"""
on_desktops = pytest.mark.parametrize(
    "open_tab", ["chromium-desktop", "firefox-desktop"], indirect=True
)
in_one_browser = pytest.mark.parametrize("open_tab", ["chromium-desktop"], indirect=True)


@pytest.fixture(scope="module")
def url_of(tmp_path_factory):
    def drawn(table, **options):
        draw_map(table, path := tmp_path_factory.mktemp("web") / "map.html", **options)
        return path.as_uri()

    return drawn


@pytest.fixture(scope="module")
def port_url(url_of, port):
    return url_of(port)


@pytest.fixture(scope="module")
def country_url(url_of):
    """A gazetteer of points in Denmark, in which the famous rows come last."""
    rows = [
        ("North Island", "北岛", "island", 11.0, 56.2, None),
        ("Mount Ely", "伊利山", "hill", 9.5, 56.1, None),
        ("Arthur's Pass", "阿瑟山口", "pass", 9.1, 56.3, None),
        *(
            (f"Ulby {n}", "阿尔比", "village", 8.6 + n / 50, 55.5 + n % 9 / 9, None)
            for n in range(60)
        ),
        ("Aoraki/Mount Ely", "奥拉基山/伊利山", "mountain", 9.8, 55.9, "Q1"),
        ("North Island", "北岛", "island", 10.33, 55.32, "Q2"),
        ("Orby", "奥比", "city", 9.2, 56.1, "Q3"),
    ]
    keys = ("name", "name_zh", "category", "lon", "lat", "wikidata")
    records = [dict(zip(keys, row, strict=True)) | {"zh_source": "model"} for row in rows]
    return url_of(Table.from_records([each | {"id": f"g{n}"} for n, each in enumerate(records)]))


def boxes(tab, selector):
    return [shapely.box(*box) for box in tab.run(BOXES, selector)]


def search(tab, text):
    tab.click("#search")
    tab.run("() => document.getElementById('search').select()")
    tab.type(text)


def assert_no_label_covers_another(tab):
    outlines = [
        shapely.affinity.rotate(
            shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2), angle, use_radians=True
        )
        for x, y, w, h, angle in tab.run(OUTLINES)
    ]
    assert not any(a.intersects(b) for a, b in itertools.combinations(outlines, 2))


def assert_in_view(tab, selector):
    found, screen = boxes(tab, selector), shapely.box(0, 0, tab.width, tab.height)
    assert found
    assert all(screen.contains(each) for each in found)
    assert not any(a.intersects(b) for a in found for b in boxes(tab, ".yiming-over-map"))


def test_the_opening_view_has_the_important_names_and_none_over_another(open_tab, country_url):
    tab = open_tab(country_url)
    labels = tab.texts(".yiming-label")
    assert {"奥比Orby", "北岛North Island"} <= set(labels)
    assert len(labels) < 66
    assert_no_label_covers_another(tab)
    for language, text in (("zh", "奥比"), ("en", "Orby")):
        tab.click(f"#languages [value={language}]")
        assert text in tab.texts(".yiming-label")


def test_a_link_leads_to_its_feature_and_both_stay_clear_of_the_panels(open_tab, port_url):
    tab = open_tab(port_url)
    search(tab, "orby sq")
    tab.click("#results > *", "Orby Square")
    for fact in ("奥比广场", "park", "75%", "奥尔比广场"):
        tab.expect("#details", fact)
    assert len(boxes(tab, ".yiming-mark")) == 2
    assert_in_view(tab, ".yiming-mark, .yiming-link")
    tab.click("#details dd button")
    tab.expect("#details", "village")
    assert_in_view(tab, ".yiming-mark, .yiming-chosen")
    tab.click("#close")
    tab.expect("#details, .yiming-mark", [])


def test_a_label_that_is_tapped_is_not_left_under_the_panel(open_tab, port_url):
    tab = open_tab(port_url)
    tab.click(".yiming-label", "Cathedral")
    tab.expect("#details", "place of worship")
    assert_in_view(tab, ".yiming-mark")


def test_a_street_is_found_once_marked_whole_and_told_in_plain_words(open_tab, port_url):
    tab = open_tab(port_url)
    assert "I-95" in tab.texts(".yiming-shield")
    assert_no_label_covers_another(tab)
    search(tab, "E Anchor St")
    (result,) = tab.texts("#results > *")
    tab.press("Enter")
    tab.expect("#details", "secondary road")
    assert not re.search("[=_]|answer-rejected", result + tab.texts("#details")[0])
    assert (
        tab.run("() => document.querySelector('.yiming-outline').getAttribute('d')").count("M") == 2
    )
    assert_in_view(tab, ".yiming-outline")


def test_namesakes_have_localities_and_the_arrow_keys_choose_among_them(open_tab, port_url):
    tab = open_tab(port_url)
    tab.click("#search")
    tab.compose("zhujie")
    tab.commit("主街", key="Enter")
    results = tab.texts("#results > *")
    assert sorted(result[-4:] for result in results) == ["Orby", "Ulby"]
    assert tab.texts("#details") == []
    tab.press("ArrowDown", "ArrowDown", "ArrowUp")
    tab.expect("#results [aria-selected=true]", [results[1]])
    tab.press("Enter")
    tab.expect("#details", results[1][-4:])


def test_a_place_outside_the_map_is_explained_and_the_map_stays(open_tab, port_url):
    tab = open_tab(port_url)
    opening = tab.texts(".leaflet-control-scale")
    search(tab, "Farhaven")
    tab.expect("#results", "outside the map")
    tab.press("Enter")
    tab.expect("#details", "outside the map")
    assert tab.texts(".leaflet-control-scale") == opening
    tab.expect(".yiming-label", "Quayside")
    search(tab, "olave")
    tab.press("Enter", "Escape")
    assert tab.texts(".leaflet-control-scale") != opening
    tab.click(".yiming-whole")
    tab.expect(".leaflet-control-scale", opening)


@on_desktops
def test_search_knows_spellings_scripts_pinyin_and_ids(open_tab, port_url, country_url):
    cathedral = [
        "saint olaves",
        "St. Olave’s",
        "圣奥拉夫",
        "聖奧拉夫",
        "shengaolafu",
        "salfdjt",
        "w14",
    ]
    for found in open_tab(port_url).run(FOUND, cathedral):
        assert "St Olave's Cathedral" in found[0]
    tab = open_tab(country_url)
    firsts = {
        "Mt Ely": "Aoraki/Mount Ely",
        "伊利山": "Aoraki/Mount Ely",
        "arthurs pass": "Arthur's Pass",
        "g1": "Mount Elyhill",
    }
    for found, first in zip(tab.run(FOUND, list(firsts)), firsts.values(), strict=True):
        assert first in found[0]
    assert tab.run(FOUND, ["(.*", "\\", "constructor", "zzz"]) == [[]] * 4
    tab.expect("#nothing", "No such name")
    tab.run(FOUND, ["north island"])
    assert tab.run("() => document.querySelector('#results > *').id") == "result-64"
    tab.run(FOUND, ["ulby"])
    tab.click("#more", "10 more")
    assert len(tab.texts("#results > *")) == 60


@on_desktops
def test_markup_in_any_text_is_shown_as_text(open_tab, url_of):
    columns = dict.fromkeys(("name", "name_zh", "category", "zh_alts", "zh_origin"), MARKUP)
    others = {"zh_source": ["model"] * 4, "lat": [1, 2, 3, 4], "lon": [1, 4, 2, 3]}
    tab = open_tab(url_of(Table.from_columns(columns | others), title=MARKUP[1], credit=MARKUP[0]))
    assert set(MARKUP[1:]) <= set(tab.texts(".yiming-label"))
    assert [tab.run("() => document.title"), *tab.texts("h1")] == [MARKUP[1]] * 2
    tab.expect(".yiming-credit", MARKUP[0])
    tab.click(".yiming-label[data-row='0']")
    assert tab.texts("#details")[0].count(MARKUP[0]) == 4
    assert MARKUP[1] in " ".join(tab.run(FOUND, ["script"])[0])
    assert tab.run("() => document.querySelectorAll('img, b').length") == 0
    assert tab.run("() => performance.getEntriesByType('resource').length") == 0


@in_one_browser
def test_a_pinned_label_is_written_and_a_hidden_one_is_not(open_tab, port, tmp_path):
    scene = read_scene(port)
    rows = {place.name: row for row, place in enumerate(scene.places)}
    states = {rows["Quayside East Entrance"]: "pinned", rows["Ulby"]: "hidden"}
    (tmp_path / "a.html").write_text(page_of(scene._replace(label_states=states)), "utf-8")
    labels = " ".join(open_tab((tmp_path / "a.html").as_uri()).texts(".yiming-label"))
    assert ("Entrance" in labels, "Ulby" in labels) == (True, False)


@in_one_browser
def test_a_city_centre_has_no_colliding_labels(open_tab, url_of, untranslated, shared_data):
    tab = open_tab(url_of(untranslated(shared_data / "maps" / "london.osm.pbf")))
    assert "某某地名Fleet Street" in tab.texts(".yiming-label")
    tab.expect(".yiming-credit", "OpenStreetMap")
    assert_no_label_covers_another(tab)

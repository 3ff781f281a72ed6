import itertools

import pytest
import shapely

from yiming.formats import Table
from yiming.maps import draw_map
from yiming.names.tables import read_places

MARKUP = ["<img src=x onerror=alert(1)>", "</script><b>x", "<!--<script>", "{{ 7 * 7 }}"]
OUTLINES = """() => [...document.querySelectorAll(".yiming-label")].map((label) => {
    const { x, y, width, height } = label.getBoundingClientRect();
    const { a, b } = new DOMMatrix(getComputedStyle(label).transform);
    return [x + width / 2, y + height / 2, label.offsetWidth, label.offsetHeight, Math.atan2(b, a)];
})"""


@pytest.fixture
def opened(browser, tmp_path):
    """Draw a table and open it. The page may fetch nothing, report no error and open no dialog."""
    page = browser.new_page(viewport={"width": 1300, "height": 850})
    events = []
    page.on("request", lambda request: events.append(request.url))
    for kind in ("pageerror", "console", "dialog"):
        page.on(kind, lambda event: events.append(str(event)))

    def open_map(table, **options):
        draw_map(table, tmp_path / "map.html", **options)
        page.goto((tmp_path / "map.html").as_uri())
        page.wait_for_selector(".yiming-label")
        return page

    yield open_map
    page.close()
    assert events == [(tmp_path / "map.html").as_uri()]


def labels(page):
    return page.locator(".yiming-label").all_inner_texts()


def assert_no_label_covers_another(page):
    outlines = [
        shapely.affinity.rotate(
            shapely.box(x - w / 2, y - h / 2, x + w / 2, y + h / 2), angle, use_radians=True
        )
        for x, y, w, h, angle in page.evaluate(OUTLINES)
    ]
    assert not any(a.intersects(b) for a, b in itertools.combinations(outlines, 2))


def test_labels_are_chinese_over_english_and_thin_out_by_importance(opened, lakeside):
    page = opened(lakeside)
    near = labels(page)
    assert len(near) > 40
    assert "杰克逊公园\nJackson Park" in near
    assert page.get_by_text("杰克逊公园", exact=True).get_attribute("lang") == "zh-Hans"
    assert_no_label_covers_another(page)
    page.click(".leaflet-control-zoom-out", modifiers=["Shift"])
    page.wait_for_function("() => document.querySelectorAll('.yiming-label').length < 20")
    assert "某某地名\nSnow Hill" in labels(page)
    assert_no_label_covers_another(page)


def test_the_language_switch(opened, lakeside):
    page = opened(lakeside)
    for language, text in (("zh", "杰克逊公园"), ("en", "Jackson Park")):
        page.click(f"#languages [value={language}]")
        assert text in labels(page)
        assert not any("\n" in label for label in labels(page))


@pytest.mark.parametrize("sought", ["jackson park road", "公园路"])
def test_search_shows_a_name_with_a_line_to_its_origin(opened, lakeside, sought):
    page = opened(lakeside)
    page.fill("#search", sought)
    page.press("#search", "Enter")
    details = page.inner_text("#details")
    assert all(fact in details for fact in ("杰克逊公园路", "Named after", "75%", "杰克森公园路"))
    assert page.locator("path.yiming-link").count() == 1
    page.click("#details dd button")
    assert page.inner_text(".yiming-chosen") == "杰克逊公园\nJackson Park"
    assert page.locator("path.yiming-link").count() == 0


def test_markup_in_any_text_is_shown_as_text(opened):
    columns = dict.fromkeys(("name", "name_zh", "category", "zh_alts", "zh_origin"), MARKUP)
    others = {"zh_source": ["model"] * 4, "lat": [1, 2, 3, 4], "lon": [1, 4, 2, 3]}
    page = opened(Table.from_columns(columns | others), title=MARKUP[1], credit=MARKUP[0])
    assert sorted(label.replace("\n", " ") for label in labels(page)) == sorted(MARKUP)
    assert (page.title(), page.inner_text("h1")) == (MARKUP[1], MARKUP[1])
    assert MARKUP[0] in page.inner_text(".yiming-credit")
    page.click(".yiming-label[data-row='0']")
    assert page.inner_text("#details").count(MARKUP[0]) == 4
    page.fill("#search", "script")
    assert MARKUP[1] in page.inner_text("#results")
    assert page.locator("img, b").count() == 0


def test_a_city_centre_has_no_colliding_labels(opened, shared_data):
    table = read_places(shared_data / "maps" / "london.osm.pbf")
    page = opened(
        table.with_columns(
            {"name_zh": ["伦敦的地名"] * len(table), "zh_source": ["rules"] * len(table)}
        )
    )
    assert "伦敦的地名\nFleet Street" in labels(page)
    assert "OpenStreetMap" in page.inner_text(".yiming-credit")
    assert_no_label_covers_another(page)

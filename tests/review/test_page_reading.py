"""Finding and reading names on the review page, and its words, links and labels."""

import csv
import re
from urllib.parse import urlsplit

import pytest
from fixtures.browsers import in_browsers

from yiming.maps import SheetOptions, read_scene
from yiming.maps.sheet import lay_out_sheet
from yiming.server.review_map import MapOptions

LAKE, ROAD = "Lake Talquin", "Lake Talquin Road"
TOKEN = "这是为这个测试而编造的一个访问口令"
LONG_NAME = "很长的名字" * 12
GAZETTEER = f"""id,name,category,lat,lon,name:zh
1,Westport,place=town,-41.75,171.6,韦斯特波特
2,Arthur's Pass,place=village,-42.94,171.56,
3,Mount Cook,natural=peak,-43.6,170.14,庫克山
4,Stony Creek,waterway=stream,-41.66,171.7,
5,Stony Creek,waterway=river,-42.95,171.56,
n4711,Zorbath Road,highway=tertiary,-42.2,171.9,
7,Mount Zorbath,natural=peak,-43.2,170.2,
8,Zorbath Creek,waterway=stream,-41.9,172.9,
9,Quill Hall,building=yes,-42.3,170.9,{LONG_NAME}
"""
ZOOM_OUT_UNTIL = """(text) =>
  tally.textContent === text || document.querySelector(".leaflet-control-zoom-out").click()"""


@pytest.fixture
def gazetteer(tmp_path):
    (tmp_path / "coast.csv").write_text(GAZETTEER, encoding="utf-8")
    return tmp_path / "coast.csv"


@in_browsers("chromium-phone", "firefox-desktop")
def test_search_finds_any_spelling_and_everything_fits_the_screen(visit, serve, gazetteer):
    editor = visit(serve(gazetteer).url)
    for text, name in [
        ("Mt Cook", "Mount Cook"),
        ("Arthur’s Pass", "Arthur's Pass"),
        ("库克", "Mount Cook"),
        ("arthurs pass", "Arthur's Pass"),
        ("n4711", "Zorbath Road"),
        ("weisite", "Westport"),
    ]:
        editor.search(text)
        editor.expect(".row .english", [name])
    editor.search("stony")
    editor.expect(".row .about", ["river · Arthur's Pass", "stream · 13 km NE of Westport"])

    editor.find("Quill Hall")
    assert editor.texts("#chinese") == [LONG_NAME]
    assert editor.run("() => chinese.scrollHeight <= chinese.clientHeight")
    assert editor.run("() => document.documentElement.scrollWidth") == editor.width
    editor.press(*"鹅毛厅", "Enter")
    editor.expect("#toast", "Saved")
    editor.search("emao")
    editor.expect(".row .english", ["Quill Hall"])
    editor.click("[data-opens=exports]")
    edges = "(a) => ['left', 'right'].map((side) => a.getBoundingClientRect()[side])"
    links = editor.run(f"() => [...document.querySelectorAll('#exports a')].flatMap({edges})")
    assert 0 < min(links) < max(links) < editor.width


@in_browsers("chromium-phone", "firefox-desktop")
def test_one_decision_on_a_shared_word_mends_its_names(visit, serve, gazetteer):
    site = serve(gazetteer)
    editor, drafts = visit(site.url), list(site.review.drafts.current)
    editor.find("Mount Zorbath")
    editor.type("佐巴山")
    editor.expect("#words ins", ["佐巴"])
    editor.click("#words .line")
    editor.expect("#related h3", ["3 names will change"])
    assert sorted(editor.texts("#related ins")) == ["佐巴山", "佐巴溪", "佐巴路"]
    editor.look()
    editor.click("#approve")
    editor.expect("#toast", ["Saved: Zorbath → 佐巴, in every name; 3 other names followed"])

    editor.search("")
    editor.show_pane("filters")
    editor.click(".tabs label", "Words")
    editor.expect(".row", ["佐巴ZorbathA word in 3 names✓"])
    editor.click("#undo")
    editor.expect("#toast", "Undone: Zorbath")
    assert site.review.drafts.current == drafts


@in_browsers("chromium-desktop", "firefox-phone")
def test_a_link_is_rejected_and_the_filters_follow_the_decisions(visit, serve):
    editor = visit(serve().url)
    editor.find("Stony Creek")
    editor.expect("#namesakes", "1 namesake")
    editor.press("Alt+1", "Alt+a")
    picked = editor.texts("#chinese")
    editor.press("Enter")
    editor.expect(".row .zh", picked * 2)

    editor.find(ROAD)
    editor.expect("#origin", LAKE)
    editor.until("() => document.querySelectorAll('path.yiming-link').length")
    editor.press(*"环湖路", "Enter")
    editor.expect("#tally", ["3 of 8 approved"])
    editor.choose("flag", "Differs from the name it is taken from")
    editor.choose("source", "your glossary or review")
    editor.search("lake")
    editor.expect(".row .english", [ROAD])
    editor.find(ROAD)
    editor.click("#reject", count=2)
    decisions = [f"{ROAD} is not named after {LAKE}", f"{ROAD} → 环湖路"]
    editor.expect("#past .names > :first-child", decisions)
    assert editor.texts("#origin") == []


@in_browsers("chromium-desktop", "firefox-phone")
def test_the_queue_keeps_to_the_sheet_or_the_view_and_labels_reach_the_map(visit, serve, places):
    box, sheet = (-84.52, 30.44, -84.48, 30.46), SheetOptions("A5")
    editor = visit(serve(map_options=MapOptions(sheet, box)).url)

    def printed():
        scene = read_scene(places, bbox=box)
        return {scene.places[label.row].name for label in lay_out_sheet(scene, sheet).labels}

    before = printed()
    editor.choose("area", "Printed on A5")
    editor.expect("#tally", [f"0 of {len(before)} printed approved"])
    assert set(editor.texts(".row .english")) == before > {LAKE}
    editor.find(LAKE)
    editor.click("#label button", "Never")
    editor.expect("#toast", [f"Saved: {LAKE} is never labelled"])
    assert LAKE not in printed()
    editor.search("")
    editor.expect("#tally", [f"0 of {len(printed())} printed approved"])
    assert set(editor.texts(".row .english")) == printed()

    editor.show_pane("map")
    editor.click(".yiming-whole")
    editor.choose("area", "In the map’s view")
    editor.expect("#tally", ["0 of 5 in view approved"])
    editor.until(ZOOM_OUT_UNTIL, "0 of 8 in view approved")


@in_browsers("chromium-phone", "firefox-desktop")
def test_a_chinese_browser_gets_chinese_and_no_codes(visit, serve, gazetteer):
    editor = visit(serve(gazetteer).url, "zh-CN")
    editor.find("Mount Cook")
    editor.expect("#badges", "含繁体字")
    editor.expect("#kind", "山")
    interface = (
        "header nav button:not(#editor-name, #language), h3, option, label, dd, #approve span"
    )
    texts = editor.run(
        "(s) => [...document.querySelectorAll(s)].map((e) => e.textContent)", interface
    )
    assert not re.findall(r"(?!Alt)\b[A-Za-z]{3,}\b|=", " ".join(texts), re.ASCII)
    editor.click("#language")
    editor.until("() => document.documentElement.lang === 'en'")
    editor.expect("#tally", ["0 of 9 approved"])


@in_browsers("chromium-desktop", "firefox-phone")
def test_a_visitor_signs_in_and_is_named_in_the_history(open_tab, serve):
    site, other = serve(token=TOKEN), serve(token="another-token-made-up-for-this-test")
    tab = open_tab(site.url)
    tab.expect("body", "Open the link")
    tab.click("input")
    tab.press(*TOKEN, "Enter")
    tab.expect("#naming", "Your name")
    tab.goto(f"{other.url}?token=another-token-made-up-for-this-test")
    tab.goto(site.url)
    tab.click("#naming input")
    tab.press(*"李娜", "Enter")
    tab.click("#chinese")
    tab.press("Control+a", "甲", "Enter")
    tab.expect("#toast", "Saved")
    tab.press("Alt+h")
    tab.expect("#history .quiet", "李娜 · ")


@in_browsers("chromium-desktop")
def test_the_command_serves_markup_as_text_and_its_decisions_outlive_it(start, places, visit):
    server = start("review", places)
    editor = visit(server.url)
    markup, typed = "<img src=x onerror=alert(1)>", "</script><b>甲</b>"
    editor.find(markup)
    editor.press(*typed, "Enter")
    editor.click("#question [value=yes]")
    editor.expect(".yiming-chosen", typed)
    assert editor.run("() => document.querySelectorAll('img, b').length") == 0

    server.kill()
    server.wait()
    editor.expect("#problems", "does not answer")
    start("review", places, port=urlsplit(server.url).port)
    editor.expect("#problems .problem", [])
    editor.click("[data-opens=exports]")
    with editor.page.expect_download() as download:
        editor.click("#exports a", "CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert (markup, typed) in {(row["name"], row["name_zh"]) for row in csv.DictReader(file)}


@in_browsers("chromium-desktop")
def test_a_list_without_positions_is_reviewed_without_a_map(visit, serve, tmp_path):
    (tmp_path / "names.csv").write_text("name\nBloxham\nBloxham\nFifth Avenue\n")
    editor = visit(serve(tmp_path / "names.csv").url)
    editor.press("Enter")
    editor.expect("#tally", ["1 of 2 approved"])
    assert editor.texts("#label, [name=area]") == []

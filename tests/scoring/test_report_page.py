"""The report's page, in Chromium."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.evaluation.report.page import differences
from yiming.llm import Reply

MARKUP = '<img src="x" onerror="document.title=1"></p><script>document.title=2</script>'


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("the red dress, please", "the blue dress please", ["red ", ", "]),
        ("威尔森山", "威尔逊山", ["森"]),
        ("ดีมาก", "ดูมาก", ["ดี"]),
        ("وصل الطرد", "وصل الطلب", ["الطرد"]),
        ("no reference", "", []),
    ],
)
def test_differences_mark_whole_words_or_whole_characters(text, other, marked):
    assert [piece for piece, differs in differences(text, other) if differs] == marked


@given(st.text(), st.text())
def test_marking_loses_no_text(text, other):
    assert "".join(piece for piece, _ in differences(text, other)) == text


def test_the_page_keeps_text_as_text_and_loads_nothing(bench, system, browser, tmp_path):
    answers = {"news/1": MARKUP, "shop/2": "وصل الطلب متأخرًا.", "rude/1": Reply(error=MARKUP)}
    bench(("good", system()), (MARKUP, system(answers)))
    page = browser.new_page(viewport={"width": 390, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out" / "report.html").as_uri())

    assert len(requests) == 1
    assert page.locator("img, script").count() == 0
    assert page.locator("#leaderboard tbody th").all_inner_texts() == [
        "1. good baseline",
        f"2. {MARKUP}",
    ]
    assert MARKUP in page.locator("#failures").inner_text()
    assert page.locator("#levels .bar").count() == 6

    arabic = page.locator("#worst article", has_text="shop/2").locator("[lang=ar]").nth(1)
    assert not arabic.is_visible()
    page.locator("#worst label").nth(1).click()
    assert arabic.is_visible()
    assert arabic.evaluate("element => getComputedStyle(element).direction") == "rtl"
    assert arabic.locator("ins").all_inner_texts() == ["الطلب "]
    assert MARKUP in page.locator("#worst .segment").all_inner_texts()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.close()


def test_a_dozen_systems_fit_a_screen_and_a_sheet_of_paper(bench, system, browser, tmp_path):
    bench(*((f"openai:a-long-model-name-{number}", system()) for number in range(12)))
    page = browser.new_page()
    page.goto((tmp_path / "out" / "report.html").as_uri())
    cut_off = "[...document.querySelectorAll('.scroll')].some(e => e.scrollWidth > e.clientWidth)"
    for media, width in (("screen", 1280), ("print", 700)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert not page.evaluate(cut_off)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()

"""The web map and the review page, in headless Chromium."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from timing import towns
from timing.bench import Bench, Row, cells, served, task
from timing.timer import seconds_of
from yiming.formats import read_lines

DIGITS = "一二三四五"
EDITS = len(DIGITS)
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"

# Milliseconds from a key press until the frame after `selector` shows `text` has been painted.
TIME_UNTIL_SHOWN = """([selector, text]) => { window.took = new Promise((resolve) =>
  addEventListener("keydown", ({ timeStamp }) => {
    const holdsText = (element) => element.textContent.includes(text);
    const look = () => [...document.querySelectorAll(selector)].some(holdsText)
      ? setTimeout(() => resolve(performance.now() - timeStamp)) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { once: true, capture: true })); }"""


def pages(bench: Bench) -> Iterator[Row]:
    towns.translated(bench)
    bench.runs("map -i translated.gpkg -o page.html")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        small, large = (_web_map(page, each) | _review(page, each) for each in bench.folders)
    for name in small:
        yield task(name, cells("Chromium", (small[name], large[name])))


def _web_map(page: Page, folder: Path) -> dict[str, float]:
    opening = seconds_of(_open, page, (folder / "page.html").as_uri(), ".yiming-label")
    page.fill("#search", read_lines(folder / "names.txt")[-1])
    search = _press(page, "Enter", ".yiming-chosen", "")
    return {"Web map: opened, labels painted": opening, "Web map: a name found": search}


def _review(page: Page, folder: Path) -> dict[str, float]:
    """Correct the origins with the most derived names, then reject links to them."""
    with served("review translated.gpkg --decisions page.sqlite", folder) as server:
        opening = seconds_of(_open, page, server.url, "body:has(.row):has(.yiming-label)")
        page.get_by_label("Order").select_option("derived")
        page.locator("#chinese").focus()
        corrections, rejections = [], []
        for number in range(EDITS):
            page.wait_for_timeout(200)
            typed = f"试{DIGITS[number]}{page.locator('#chinese').input_value()}"
            page.locator("#chinese").fill(typed)
            page.wait_for_timeout(100)
            corrections.append(_press(page, "Enter", "#toast", typed))
        for _ in range(EDITS):
            page.keyboard.press("ArrowUp")
            page.wait_for_timeout(200)
            page.locator("#related button").first.click()
            page.wait_for_selector("#reject")
            page.wait_for_timeout(200)
            rejections.append(_press(page, "Alt+x", "#past", "is not named after"))
            page.keyboard.press("ArrowUp")
    return {
        "Review: opened, map and queue usable": opening,
        "Review: an origin corrected, saved and shown": median(corrections),
        "Review: a link rejected, saved and shown": median(rejections),
    }


def _open(page: Page, url: str, selector: str) -> None:
    page.goto(url)
    page.wait_for_selector(selector)
    page.evaluate(PAINTED)


def _press(page: Page, key: str, selector: str, text: str) -> float:
    page.evaluate(TIME_UNTIL_SHOWN, [selector, text])
    page.keyboard.press(key)
    page.locator(selector, has_text=text).first.wait_for(state="attached")
    return page.evaluate("window.took") / 1000

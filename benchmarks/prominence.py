"""How many of the names that a reader expects first does a web map's opening view label?

    python benchmarks/prominence.py --data DATA [--keep FOLDER] [MAP...]

The names are in expected-labels.tsv. Each map is opened in Chromium at 1440 x 900, in both
languages. With `--keep`, the pages and their screenshots stay in that folder.
"""

import argparse
import csv
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import shapely
from playwright.sync_api import sync_playwright

from yiming.formats.geometry import locate
from yiming.maps import draw_map
from yiming.names.tables import places_of, read_places
from yiming.names.words import name_key

LABELLED_ROWS = "[...document.querySelectorAll('.yiming-label')].map((label) => +label.dataset.row)"
NEAR_DEGREES = 1


def expected_names() -> dict[str, list[dict[str, str]]]:
    lines = Path(__file__).with_name("expected-labels.tsv").read_text("utf-8").splitlines()
    by_map = defaultdict(list)
    for entry in csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"):
        by_map[entry["map"]].append(entry)
    return by_map


def measure(page, source: Path, entries: list[dict[str, str]], folder: Path) -> str:
    table = read_places(source)
    geometries = locate(table).geometries
    rows_named = defaultdict(set)
    for row, place in enumerate(places_of(table)):
        rows_named[name_key(place.name)].add(row)
    target = folder / f"{source.name.partition('.')[0]}.html"
    draw_map(table, target)
    page.goto(target.as_uri())
    page.wait_for_selector(".yiming-label")
    page.screenshot(path=target.with_suffix(".png"))
    labelled = set(page.evaluate(LABELLED_ROWS))
    found, missed = [], []
    for entry in entries:
        rows = {row for name in entry["names"].split("|") for row in rows_named[name_key(name)]}
        if entry["near"]:
            point = shapely.Point(*map(float, entry["near"].split()))
            rows = {row for row in rows if shapely.dwithin(geometries[row], point, NEAR_DEGREES)}
        if rows:
            (found if rows & labelled else missed).append(entry["names"].partition("|")[0])
    score = f"{len(found)} of {len(found) + len(missed)}"
    cells = (source.name, entries[0]["split"], score, len(labelled), ", ".join(missed))
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("maps", nargs="*", help="the starts of file names; by default, all")
    options = parser.parse_args()
    print("| Map | Split | Expected names labelled | Labels | Missed |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(0)
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name, entries in expected_names().items():
            if name.startswith(tuple(options.maps) or ""):
                print(measure(page, options.data / "maps" / name, entries, folder), flush=True)


if __name__ == "__main__":
    main()

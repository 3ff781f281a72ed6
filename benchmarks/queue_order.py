"""What share of a sheet's wrong labels does an editor meet in the queue's first 200 entries?

    python benchmarks/queue_order.py --data DATA --drafts FOLDER

places/graded-names.tsv grades the names that Yiming 0.1 drafted, so FOLDER holds london.gpkg,
baltimore.gpkg and new-zealand.gpkg as 0.1 translated them, beside their extracts. A review keeps
such drafts and their confidences, so the orders are compared on the same names.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from yiming import open_review
from yiming.review.session import Item, Review
from yiming.server.review_map import MapOptions, ReviewMap

ENTRIES = 200
MAPS = ("london", "baltimore", "new-zealand")
ORDERS = ("By doubt alone", "By expected harm", "The same, kept to the sheet")


def by_doubt(review: Review, items: list[Item]) -> list[Item]:
    """The order of Yiming 0.1's page."""

    def key(item: Item) -> tuple[int, int, int]:
        percent = round(100 * item.translation.confidence)
        return percent, -len(review.derived(item.number)), item.number

    return sorted(items, key=key)


def measure(path: Path, wrong: list[dict[str, str]]) -> dict[str, Counter[str]]:
    """For each set of labels, how many are wrong, and how many of those each order reaches."""
    with open_review(path) as review:
        queue, review_map = review.queue(), ReviewMap(review, MapOptions())
        printed = review_map.printed(*review_map.snapshot(), None)
        on_sheet = [item for item in queue if item.number in printed]
        orders = dict(zip(ORDERS, (by_doubt(review, queue), queue, on_sheet), strict=True))
        reached = {name: {i.number for i in items[:ENTRIES]} for name, items in orders.items()}
        counts: dict[str, Counter[str]] = {"prominent names": Counter(), "on the sheet": Counter()}
        for row in wrong:
            places = review.edition.places
            named = [n for n, place in enumerate(places) if place.name == row["name"]]
            # Today's reader may give a row a finer category than the one that was graded.
            numbers = review.numbers(
                [n for n in named if places[n].category == row["category"]] or named
            )
            # Of several features with one name and category, a label is on the most prominent.
            number = max(numbers, key=lambda n: (n in printed, review.prominence[n]))
            sets = ["prominent names"] * (row["sample"] == "prominent")
            for labels in sets + ["on the sheet"] * (number in printed):
                counts[labels].update(["wrong", *(o for o in ORDERS if number in reached[o])])
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--drafts", type=Path, required=True)
    options = parser.parse_args()
    with (options.data / "places" / "graded-names.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        wrong = [row for row in rows if row["grade"] == "wrong"]
    print(f"| Map | Labels | Wrong | {' | '.join(ORDERS)} |\n" + "| --- " * 6 + "|")
    for name in MAPS:
        own = [row for row in wrong if row["map"] == name]
        for labels, counts in measure(options.drafts / f"{name}.gpkg", own).items():
            cells = (name, labels, *(counts[column] for column in ("wrong", *ORDERS)))
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()

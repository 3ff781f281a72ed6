"""Collect more transcribed words for the compact model, from titles and from model-made labels.

python scripts/mine_transcriptions.py --data DATA -o build/mined.tsv

Every word of a name in `dev.tsv` or `test.tsv` is left out. The rest is not checked here:
training drops the pairs whose Chinese does not spell the word.
"""

import argparse
import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from anyascii import anyascii

from yiming.names.chinese import ALL_HAN

WORD = re.compile(r"[A-ZÀ-Þ][^\W\d_]{2,}")
BY_SOUND = re.compile(r"(?:^|\|)([^|=~!]+)~([^|\s]+)")
LABELLED_NAMES = (
    "invented.tsv",
    *(f"openstreetmap/{city}.tsv" for city in ("baltimore", "london", "moorgate", "queens")),
)
"""The other cities' labels repeat the engine's own transcriptions, so they teach it nothing."""
LABELLED_WORDS = Path(__file__).with_name("transcriptions.tsv")
LABELLED_SUPPORT = 3
"""A word that was labelled for its sound alone counts as much as three sources that agree."""

Row = tuple[str, str, str, str]
"""A word, its Chinese, its category and its country."""


def rows_of(path: Path) -> Iterator[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def word_pairs(name: str, chinese: str) -> Iterable[tuple[str, str]]:
    """The words of a name with their Chinese, if middle dots part it into as many pieces."""
    words, pieces = name.split(), chinese.split("·")
    if len(words) != len(pieces):
        return ()
    pairs = zip(words, pieces, strict=True)
    return [pair for pair in pairs if WORD.fullmatch(pair[0]) and ALL_HAN.fullmatch(pair[1])]


def from_titles(path: Path) -> Iterator[Row]:
    """The names of people, and titles of one word, which are mostly places."""
    for row in rows_of(path):
        category = "" if " " in row["name"] else "populated place"
        for word, chinese in word_pairs(row["name"], row["name_zh"]):
            yield word, chinese, category, ""


def from_labels(folder: Path) -> Iterator[Row]:
    """The parts that the labels mark as going by sound."""
    for name in LABELLED_NAMES:
        for row in rows_of(folder / name):
            for words, chinese in BY_SOUND.findall(row.get("parts") or ""):
                for word, piece in word_pairs(words.removesuffix("'s"), chinese):
                    yield word, piece, "", "US"


def keys_of(name: str) -> list[str]:
    return re.findall("[a-z]+", anyascii(name).lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--labels", type=Path, default=Path(__file__).parents[1] / "labels")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    places = arguments.data / "places"
    names = [row["name"] for split in ("dev", "test") for row in rows_of(places / f"{split}.tsv")]
    held_out = {key for name in names for key in (*keys_of(name), "".join(keys_of(name)))}
    # One labeller's repeats of a word are not further evidence for it.
    counts = Counter([*from_titles(places / "titles.tsv.gz"), *set(from_labels(arguments.labels))])
    for row in rows_of(LABELLED_WORDS):
        counts[row["name"], row["name_zh"], "", "US"] += LABELLED_SUPPORT
    lines = [
        "\t".join((*row, str(count))) + "\n"
        for row, count in sorted(counts.items())
        if held_out.isdisjoint(keys_of(row[0]))
    ]
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    header = "name\tname_zh\tcategory\tcountry\tcount\n"
    arguments.output.write_text(header + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()

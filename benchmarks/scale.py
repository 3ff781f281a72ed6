"""Time and memory of `yiming translate` on generated maps of 500,000 and 5 million features.

    python benchmarks/scale.py

Both maps cover the same area, the size of the United States, so the larger is ten times as dense.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from yiming.names.lexicon import PERSONAL_NAMES

ONSETS = "b br c ch cl d f g gr h j k l m n p r s sh st t th v w".split()  # noqa: SIM905
RHYMES = "a al an ar e el en er i in is o ol on or u um ay ee ow".split()  # noqa: SIM905
ENDINGS = ["", "", "", "", "ton", "ley", "by", "ford", "ham", "s"]
KINDS = {
    "{} Creek": "stream", "Lake {}": "lake", "Mount {}": "mountain", "{} Hill": "hill",
    "{}": "town", "{} Park": "park", "{} Road": "road", "{} Street": "road", "{} Bay": "bay",
    "{} Elementary School": "school", "{} Cemetery": "cemetery", "North {} Island": "island",
}  # fmt: skip
DERIVED = {"{} Road": "road", "{} Trail": "trail", "{} Dam": "dam", "{} Church": "church"}
PLAIN = {"Main Street": "road", "Park Road": "road", "Mill Creek": "stream"}


def generate(rows: int, seed: int = 0) -> pl.DataFrame:
    """Shuffled features, half of them in towns. Three in ten are named after one close by."""
    chance = np.random.default_rng(seed)
    origins = rows * 7 // 10

    def draw(choices, count, shares=None) -> pl.Series:
        return pl.Series(list(choices))[chance.choice(len(choices), count, p=shares)]

    def named(patterns: dict[str, str], words: pl.Series) -> pl.DataFrame:
        frame = pl.DataFrame({"pattern": draw(patterns, len(words)), "word": words})
        pattern = pl.col("pattern")
        around = pattern.str.split_exact("{}", 1).struct
        name = pl.concat_str(around[0], "word", around[1]).fill_null(pattern)
        return frame.select(name=name, category=pattern.replace_strict(patterns))

    # Three in ten specifics are invented, and most of those differ. The rest follow Zipf's law.
    sounds = [draw(choices, origins) for choices in (ONSETS, RHYMES) * 3]
    invented = pl.select(pl.concat_str(*sounds, draw(ENDINGS, origins))).to_series()
    ranks = 1 / np.arange(10, len(PERSONAL_NAMES) + 10)
    common = draw(sorted(PERSONAL_NAMES), origins, ranks / ranks.sum())
    words = invented.zip_with(pl.Series(chance.random(origins) < 0.3), common).str.to_titlecase()
    plain = origins // 50
    first = pl.concat([named(PLAIN, words[:plain]), named(KINDS, words[plain:])])

    corners = (-124, 26), (-68, 49)
    spots = chance.uniform(*corners, (origins, 2))
    towns = chance.uniform(*corners, (3000, 2))[chance.integers(3000, size=origins)]
    in_town = chance.random((origins, 1)) < 0.5
    spots = np.where(in_town, towns + chance.normal(0, 0.04, (origins, 2)), spots)
    lenders = chance.integers(plain, origins, rows - origins)
    lon, lat = np.vstack([spots, spots[lenders] + chance.normal(0, 0.004, (len(lenders), 2))]).T
    features = pl.concat([first, named(DERIVED, first["name"][lenders])]).with_columns(
        country=pl.lit("US"), lat=lat.round(5), lon=lon.round(5)
    )
    print(f"{rows:,} features, {words[plain:].n_unique():,} distinct specifics", file=sys.stderr)
    return features[chance.permutation(rows)].with_row_index("id", 1)


def measure(command: list) -> tuple[float, float]:
    """Seconds, and the peak of the gigabytes resident in a command and its workers together."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[500_000, 5_000_000])
    arguments, options = parser.parse_known_args()
    print("| Features | Seconds | Peak GB |\n| --- | --- | --- |")
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "map.csv"), Path(folder, "map-zh.csv")
            generate(rows).write_csv(source)
            command = [sys.executable, "-m", "yiming", "translate", "-i", source, "-o", target]
            seconds, gigabytes = measure([*command, *options])
            print(f"| {rows:,} | {seconds:.0f} | {gigabytes:.2f} |", flush=True)


if __name__ == "__main__":
    main()

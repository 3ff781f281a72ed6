"""Time and memory of New Zealand's index, and of tiles for generated maps of points.

    python benchmarks/publishing.py --data DATA

Each command starts from a translated file. Two sizes of each input show how time grows.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import polars as pl
from scale import generate, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--points", type=int, nargs="*", default=[250_000, 1_000_000])
    arguments = parser.parse_args()
    new_zealand = pl.read_csv(arguments.data / "maps" / "new-zealand.csv", infer_schema=False)
    new_zealand = new_zealand.with_columns(country=pl.lit("NZ"))
    indexes = [("index", "index.xlsx"), ("index", "index.pdf")]
    print("| Rows | Command | Seconds | Peak GB |\n| --- | --- | --- | --- |")
    report(new_zealand.gather_every(4), indexes)
    report(new_zealand, indexes)
    for points in arguments.points:
        report(generate(points), [("map", "map.pmtiles")])


def report(places: pl.DataFrame, commands: list[tuple[str, str]]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        places.write_csv(folder / "places.csv")
        for command, output in [("translate", "translated.csv"), *commands]:
            source = folder / ("places.csv" if command == "translate" else "translated.csv")
            options = ["-i", source, "-o", folder / output]
            seconds, gigabytes = measure([sys.executable, "-m", "yiming", command, *options])
            cells = (
                f"{len(places):,}",
                f"`{command} -o {output}`",
                f"{seconds:.1f}",
                f"{gigabytes:.2f}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""How far the parser and the gazetteer agree with recorded names.

python benchmarks/parsing.py --data DATA
"""

import argparse
import csv
from pathlib import Path

from yiming.names.gazetteer import Gazetteer
from yiming.names.parsing import parse_name
from yiming.names.records import Place
from yiming.names.renderings import specifics_in


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def agreement(data: Path) -> None:
    cases = rows_of(data / "places" / "standard-cases.tsv")
    matched = 0
    for row in cases:
        parts = parse_name(row["name"], row["category"]).parts
        first = [part._replace(renderings=part.renderings[:1]) for part in parts]
        matched += any(
            specifics_in(text, first) is not None for text in row["references"].split("|")
        )
    print(f"standard cases whose translated parts and order are right: {matched} of {len(cases)}")

    gazetteer = Gazetteer.load()
    verdicts = [
        hit.name_zh in row["references"].split("|")
        for row in rows_of(data / "places" / "dev.tsv")
        if (hit := gazetteer.lookup(Place(row["name"], row["category"], row["country"])))
    ]
    print(f"gazetteer answers on dev that are a reference: {sum(verdicts)} of {len(verdicts)}")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--data", type=Path, required=True)
    agreement(options.parse_args().data)

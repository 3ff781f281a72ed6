"""How far the composite agrees with people, and what the release gate stops.

python benchmarks/gate.py agreement --data DATA [--no-embeddings] [--task general] [-o FOLDER]
python benchmarks/gate.py damage --data DATA [--no-embeddings] [--pair en-zh]
"""

import argparse
import json
import re
import tempfile
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from yiming import BenchOptions, Gate, import_files, run_bench, score
from yiming.formats import Table, read_lines, write_table

Record = dict[str, Any]

NEGATIONS = {"de": r"\b(?:nicht|kein\w*|nie\w*) ?", "zh": "不|没有?|无", "en": r" not\b|n't\b"}
CANNED = {"de": "Vielen Dank für Ihre Anfrage.", "zh": "感谢您的咨询。", "en": "Thanks for asking."}
WEAKER_BY = 3
"""The points of chrF by which the baseline is behind the system whose copies are damaged."""


def read_pairs(data: Path, name: str) -> dict[str, list[Record]]:
    pairs: dict[str, list[Record]] = {}
    for row in map(json.loads, read_lines(data / "mt" / f"{name}.jsonl.gz")):
        pairs.setdefault(f"{row['src_lang']}-{row['tgt_lang']}", []).append(row)
    return pairs


def write_test_set(rows: list[Record], folder: Path, task: str | None) -> str:
    """Make a suite as a user would, from one table that also serves as the systems' outputs."""
    fields = ("system", "src", "ref", "hyp", "src_lang", "tgt_lang", "scenario")
    table = folder / "outputs.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    write_table(Table.from_records([{f: row.get(f) for f in fields} for row in rows]), table)
    import_files(table, folder / "suite.toml", name="test", task=task, replace=True)
    return str(table)


def agreement(data: Path, folder: Path, embeddings: bool, task: str | None) -> None:
    """For each score, the pairs of WMT24's systems that it orders as their mean ratings do."""
    agreed: dict[str, list[int]] = {}
    for pair, rows in read_pairs(data, "wmt24-esa").items():
        table = write_test_set(rows, folder / pair, task)
        options = BenchOptions(embeddings=embeddings)
        results = run_bench([table], folder / pair, folder / pair / "results", options)
        rating = {s: fmean(r["esa"] for r in rows if r["system"] == s) for s in results.systems}
        rivals = list(combinations(sorted(rating, key=rating.__getitem__), 2))
        agreed.setdefault("pairs of systems", []).append(len(rivals))
        for name, column in results.columns.items():
            if not column.copy_of:
                sign = 1 if column.higher_is_better else -1
                own = {s: sign * each.scores[name].score for s, each in results.systems.items()}
                agreed.setdefault(name, []).append(sum(own[a] < own[b] for a, b in rivals))
    for name, counts in agreed.items():
        print(f"{name}: {sum(counts)} ({' + '.join(map(str, counts))})")


def damages(language: str) -> dict[str, Callable[[int, Record], str]]:
    """From a row and its number to the damaged output. The last four spoil one row in ten."""

    def tenth(damage: Callable[[Record], str]) -> Callable[[int, Record], str]:
        return lambda number, row: row["hyp"] if number % 10 else damage(row)

    other_digits = str.maketrans("0123456789", "1234567892")
    return {
        "numbers changed": lambda _, row: row["hyp"].translate(other_digits),
        "negations deleted": lambda _, row: re.sub(NEGATIONS[language], "", row["hyp"]),
        "a tenth empty": tenth(lambda _: ""),
        "a tenth cut to half": tenth(lambda row: row["hyp"][: len(row["hyp"]) // 2]),
        "a tenth canned": tenth(lambda _: CANNED[language]),
        "a tenth copied": tenth(lambda row: row["src"]),
    }


def damage(data: Path, folder: Path, embeddings: bool, pair: str) -> None:
    """Gate damaged copies of WMT22's best system on e-commerce text against a weaker system."""
    systems: dict[str, list[Record]] = {}
    for row in read_pairs(data, "wmt22-outputs")[pair]:
        if row["domain"] == "ecommerce":
            systems.setdefault(row["system"], []).append(row | {"scenario": "ecommerce"})
    outputs = {name: [row["hyp"] for row in rows] for name, rows in systems.items()}
    references = [row["ref"] for row in next(iter(systems.values()))]
    scores = score(outputs, references, pair, metrics=["chrf"]).systems
    chrf = {name: own["chrf"].score for name, own in scores.items()}
    best = max(chrf, key=chrf.__getitem__)
    weaker = min(chrf, key=lambda name: abs(chrf[best] - WEAKER_BY - chrf[name]))
    print(f"{best}, chrF {chrf[best]:.1f}, against {weaker}, chrF {chrf[weaker]:.1f}")

    rows = [*systems[weaker], *systems[best], *(r | {"system": "itself"} for r in systems[weaker])]
    for name, change in damages(pair[-2:]).items():
        rows += [r | {"system": name, "hyp": change(n, r)} for n, r in enumerate(systems[best])]
    options = BenchOptions(embeddings=embeddings, gate=Gate(no_worse=["composite"]))
    results = run_bench([write_test_set(rows, folder, None)], folder, folder / "results", options)
    for name in list(results.systems)[1:]:
        failed = [f"{c.rule}: {c.found}" for c in results.gate if c.system == name and not c.passed]
        print(f"{name}: {'fails' if failed else 'passes'}", *failed, sep="\n    ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["agreement", "damage"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")
    parser.add_argument("--task", help="of the suite; by default the one that import chooses")
    parser.add_argument("--pair", default="en-de", choices=["en-de", "en-zh", "ru-en", "zh-en"])
    parser.add_argument("-o", "--output", type=Path, help="keep the suites and reports here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        output = given.output or Path(temporary)
        if given.measure == "agreement":
            agreement(given.data, output, given.embeddings, given.task)
        else:
            damage(given.data, output, given.embeddings, given.pair)

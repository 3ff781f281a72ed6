"""How well the names of city maps and of facilities keep their meaning.

python benchmarks/cities.py --data DATA [--split dev]

The dev split is the other labelled names of the test's four maps, which a tagger from
`scripts/train_tagger.py --held-out-only` has not seen, and the dev rows of facilities.tsv.
"""

import argparse
import csv
import re
from pathlib import Path
from statistics import fmean

from yiming import Place, Translator
from yiming.evaluation.metrics.names import NAME_METRICS
from yiming.names.chinese import is_chinese
from yiming.names.tables import places_of, read_places, translations_of
from yiming.training.tagger.labels import Reading, read_labels

BLEU = NAME_METRICS["bleu2"]


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def dev_rows():
    """Labels in the form of city-names.tsv, with one accepted form for each unit."""
    folder = Path(__file__).parents[1] / "labels" / "openstreetmap"
    return [
        {
            "map": name,
            "name": label.name.name,
            "country": label.name.country,
            "kind": label.name.group,
            "references": label.chinese,
            "units": ";".join(
                part.chinese
                for part in label.parts
                if part.reading is Reading.MEANING and is_chinese(part.chinese)
            ),
        }
        for name in ("columbus", "harrisburg", "new-york", "rutland")
        for label in read_labels(folder / f"{name}.tsv")
    ]


def answered(rows, data, translator):
    """Each row with its answer, from a translation of its whole map."""
    found = []
    for name, country in sorted({(row["map"], row["country"]) for row in rows}):
        table = read_places(data / f"maps/{name}.osm.pbf")
        places = places_of(table, country=country)
        answers = translations_of(translator.translate_table(table, country=country))
        by_key = {key: a for p, a in zip(places, answers, strict=True) for key in (p.id, p.name)}
        own = (row for row in rows if row["map"] == name)
        found += [
            (row, by_key[key]) for row in own if (key := row.get("id", row["name"])) in by_key
        ]
    return found


def keeps_meaning(row, answer):
    units = (unit.split("|") for unit in row["units"].split(";"))
    return all(any(form in answer.name_zh for form in forms) for forms in units)


def show(measure, values):
    values = list(values)
    print(f"| {measure} | {fmean(values or [0]):.1f} | {len(values)} |")


def report(found):
    judged = [(row, answer) for row, answer in found if row["units"]]
    core = [pair for pair in judged if pair[0]["kind"] not in ("business", "chain", "street")]
    sure = [pair for pair in judged if pair[1].confidence >= 0.8]
    show("Meaning kept", (100 * keeps_meaning(*pair) for pair in judged))
    show("Without businesses, chains and streets", (100 * keeps_meaning(*pair) for pair in core))
    latin = (bool(re.search("[A-Za-z]{2}", answer.name_zh)) for _, answer in core)
    show("Of those, with a Latin word", (100 * each for each in latin))
    show("Meaning kept at zh_conf of 0.8 or more", (100 * keeps_meaning(*pair) for pair in sure))
    show("BLEU-2", (BLEU(a.name_zh, row["references"].split("|")) for row, a in found))
    streets = [(row, answer) for row, answer in found if row["kind"] == "street"]
    show("Streets, exact", (100 * (a.name_zh in r["references"].split("|")) for r, a in streets))


def calibration(found):
    print("\n| zh_conf | Names | Mean zh_conf | Equal to a label, % |")
    for low, high in ((0.0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 1.01)):
        if band := [(row, answer) for row, answer in found if low <= answer.confidence < high]:
            mean = fmean(answer.confidence for _, answer in band)
            right = fmean(a.name_zh in row["references"].split("|") for row, a in band)
            print(f"| {low} to {min(high, 1)} | {len(band)} | {mean:.2f} | {100 * right:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    data, split = arguments.data, arguments.split
    rows = rows_of(data / "places/city-names.tsv") if split == "test" else dev_rows()
    for title, use_graph in (("With --no-graph", False), ("Default settings", True)):
        print(f"\n| {title} | % | Names |")
        found = answered(rows, data, Translator(use_graph=use_graph))
        report(found)
    calibration(found)

    rows = [row for row in rows_of(data / "places/facilities.tsv") if row["split"] == split]
    places = [Place(row["name"], row["category"], row["country"]) for row in rows]
    answers = zip(Translator(use_gazetteer=False).translate_places(places), rows, strict=True)
    print()
    show("Facilities, BLEU-2", (BLEU(a.name_zh, row["name_zh"].split("|")) for a, row in answers))


if __name__ == "__main__":
    main()

"""The figures of docs/critical-errors.md. Nothing that is read here was used in any fit."""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from checks import table_row
from planted_faults import clean_rows, ntrex, read_set, shop_rows
from sklearn.metrics import roc_auc_score

from yiming.evaluation.hallucination import check
from yiming.evaluation.mos import predict_mos
from yiming.evaluation.rows import Row
from yiming.languages import LANGUAGES

DEMETR_ERRORS = ("", "number", "negation", "name replaced")


def row_of(record, column="hyp"):
    return Row(record["src"], record[column], record["src_lang"], record["tgt_lang"])


def flagged(verdicts):
    """The percentage of rows with a critical finding."""
    return 100 * np.mean([bool(verdict.critical) for verdict in verdicts])


def kinds(verdicts):
    return dict(Counter(kind for v in verdicts for kind in v.critical_kinds).most_common())


def demetr(data):
    records = [record for record in read_set(data, "demetr") if record["error"] in DEMETR_ERRORS]
    verdicts = check(list(map(row_of, records))).verdicts
    for error in DEMETR_ERRORS:
        own = [v for v, record in zip(verdicts, records, strict=True) if record["error"] == error]
        table_row(error or "clean", len(own), flagged(own), kinds(own))


def shop(_):
    """The model-labelled sentences in benchmarks/critical, with and without embeddings."""
    for path in sorted(Path(__file__).with_name("critical").glob("*.tsv")):
        with path.open(encoding="utf-8") as file:
            records = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        rows = [[row_of(record, form) for record in records] for form in ("wrong", "right")]
        for embeddings in (False, True):
            wrong, right = (check(form, embeddings=embeddings).verdicts for form in rows)
            missed = Counter(
                r["error"] for r, v in zip(records, wrong, strict=True) if not v.critical
            )
            table_row(
                path.name, len(records), embeddings, flagged(wrong), flagged(right), dict(missed)
            )
        worse, better = (np.array(predict_mos(form).scores) for form in rows)
        table_row("MOS is lower for the wrong form", 100 * np.mean(worse < better))


def human(data):
    """Human translations with a critical finding, and with a hallucination."""
    segments = ntrex(data, fitting=False)[::6]
    sets = {
        "NTREX": [row for code in LANGUAGES for row in clean_rows(segments, code)],
        "e-commerce": shop_rows(data, fitting=False),
    }
    for name, rows in sets.items():
        for embeddings in (False, True):
            result = check(rows, embeddings=embeddings)
            found = result.verdicts
            table_row(name, len(rows), embeddings, flagged(found), 100 * result.rate, kinds(found))


def risk(data):
    """The AUROC of `critical_risk` on WMT21's dev rows, and how well it is calibrated."""
    records = [record for record in read_set(data, "critical-errors") if record["split"] == "dev"]
    labels = np.array([record["label"] for record in records])
    by_language = defaultdict(list)
    for index, record in enumerate(records):
        by_language[record["tgt_lang"]].append(index)
    for embeddings in (False, True):
        verdicts = check(list(map(row_of, records)), embeddings=embeddings).verdicts
        risks = np.array([verdict.critical_risk for verdict in verdicts])
        areas = {
            c: 100 * roc_auc_score(labels[i], risks[i]) for c, i in sorted(by_language.items())
        }
        table_row(embeddings, *areas, *areas.values(), "mean", np.mean(list(areas.values())))
    for low, high in ((0, 0.1), (0.1, 0.25), (0.25, 0.5), (0.5, 1.01)):
        band = (low <= risks) & (risks < high)
        table_row(
            f"from {low}", int(band.sum()), 100 * risks[band].mean(), 100 * labels[band].mean()
        )


def main():
    measures = {measure.__name__: measure for measure in (demetr, shop, human, risk)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    for name in arguments.measures:
        measures[name](arguments.data)


if __name__ == "__main__":
    main()

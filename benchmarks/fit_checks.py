"""Fit the thresholds and weights of `yiming check`, and write data/calibration.toml.

Reads only the half of NTREX's and WMT22's documents that `benchmarks/checks.py` leaves alone.
"""

import argparse
import math
from itertools import permutations, product
from pathlib import Path

import numpy as np
import tomlkit
from babel import Locale
from planted_faults import clean_rows, faulty_rows, ntrex, paragraphs, read_set, shop_rows
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import yiming.evaluation
from yiming.evaluation.calibration import for_pair
from yiming.evaluation.encoders.alignment import (
    TRANSLATED,
    UNRELATED,
    align,
    similarity,
    similarity_features,
)
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.hallucination.checking import gather_evidence
from yiming.evaluation.hallucination.length import SMOOTHING, length_deviation
from yiming.evaluation.hallucination.meaning import SHORTEST_ALIGNED, meaning_of
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data, size_of
from yiming.languages import LANGUAGES

DATA_FOLDER = Path(yiming.evaluation.__file__).parent / "data"
CLEAN = ""  # Sorts first, which makes it the class that the others are weighed against.
CLASSES = {
    "mistranslated": "unrelated",
    "under-translation": "missing",
    "missing clause": "missing",
    "over-translation": "added",
    "detached clause": "replaced",
}
RISK_FEATURES = {
    "surface": ["repetition", "odd_length"],
    "similarity": ["repetition", "similarity"],
    "alignment": ["repetition", "recall"],
}
# The shares of human translations that the length check and the meaning check may flag.
LENGTH_ALARMS, MEANING_ALARMS = 0.002, 0.005
REGIONS = "001 002 019 142 150 CI DE EG GR JP NL SA US ZA"
HEADER = """\
# Written by benchmarks/fit_checks.py, fit_critical.py and fit_risk.py, for LaBSE. Fitted on
# NTREX-128 (CC BY-SA 4.0), WMT22's e-commerce references, CLDR's names, the de-en labels of
# Guerreiro et al. (2023), WMT21's critical errors and Google's MQM ratings of TED talks.
"""


def design(rows):
    """A column for each source language, then one for each target language."""
    return np.array(
        [
            [code == side for side in (row.src_lang, row.tgt_lang) for code in LANGUAGES]
            for row in rows
        ],
        float,
    )


def least_squares(columns, values):
    """With a little shrinkage, for the languages that have few rows on one side."""
    ridge = 10 * np.eye(columns.shape[1])
    level = np.mean(values)
    return level / 2 + np.linalg.solve(columns.T @ columns + ridge, columns.T @ (values - level))


def by_language(weights):
    halves = np.round(weights, 3).reshape(2, -1).tolist()
    return {
        side: dict(zip(LANGUAGES, half, strict=True))
        for side, half in zip(("from", "to"), halves, strict=True)
    }


def pair_limits(rows, values, alarms):
    """Limits that `alarms` of the values pass, placed by each pair's median and upper spread."""
    columns = design(rows)
    centre = least_squares(columns, np.clip(values, *np.quantile(values, [0.01, 0.99])))
    above = np.maximum(0, values - columns @ centre)
    spread = least_squares(columns, np.minimum(above, np.quantile(above, 0.995)))
    times = np.quantile(above / (columns @ spread), 1 - alarms)
    return by_language(centre + times * spread)


def logistic(features, labels, names, weights=None):
    """For each label after the first, the weights of its log odds against the first."""
    table = np.array([[row[name] for name in names] for row in features])
    scaler = StandardScaler().fit(table)
    model = LogisticRegression(C=1, max_iter=1000, class_weight=weights)
    model.fit(scaler.transform(table), labels)
    slopes = model.coef_ / scaler.scale_
    rows = np.c_[model.intercept_ - slopes @ scaler.mean_, slopes]
    rows = rows[1:] - rows[0] if len(rows) > 1 else rows
    return {
        str(label): dict(zip(["bias", *names], row.round(3).tolist(), strict=True))
        for label, row in zip(model.classes_[1:], rows, strict=True)
    }


def labelled_rows(data):
    """The de-en rows, and which of them are hallucinations."""
    records = read_set(data, "hallucinations-de-en")
    rows = [Row(record["src"], record["hyp"], "de", "en").cleaned() for record in records]
    return rows, np.array([record["label"] for record in records])


def across_pairs(segments, each):
    """`each` rows of every pair of languages other than English."""
    pairs = permutations([code for code in LANGUAGES if code != "en"], 2)
    return [
        Row(segment[source], segment[target], source, target).cleaned()
        for number, (source, target) in enumerate(pairs)
        for segment in (segments[(number * each + i) % len(segments)] for i in range(each))
    ]


def human_rows(data, segments, step):
    rows = [row for code in LANGUAGES for row in clean_rows(segments, code)]
    rows += [Row(row.hyp, row.src, row.tgt_lang, "en") for row in rows[::4] if row.src_lang == "en"]
    return rows + across_pairs(segments, 8) + shop_rows(data, fitting=True)[::step]


def meanings_of(rows):
    encoder = load_encoder()

    def read(index, encodings):
        row = rows[index]
        return meaning_of(row, similarity(encoder, *encodings), align(row.src, row.hyp, *encodings))

    return encoder.map(read, [(row.src, row.hyp) for row in rows])


def evidence_of(rows):
    encoder = load_encoder()
    texts = [(row.src, row.hyp) for row in rows]
    return encoder.map(lambda i, sides: gather_evidence(rows[i], None, (encoder, *sides)), texts)


def short_pairs():
    """Single words and short phrases with their translations: CLDR's names of fields and units."""
    english = Locale("en")._data["unit_display_names"]
    pairs = []
    for code in LANGUAGES.keys() - {"en"}:
        names = Locale(code)._data["unit_display_names"]
        units = [unit for unit in sorted(english)[::3] if "long" in names.get(unit, {})]
        pairs += [(english[unit]["long"], names[unit]["long"]) for unit in units]
        for field, offset in product(("day", "week", "year"), ("future", "past")):
            texts = (Locale(c)._data["date_fields"][field][offset]["other"] for c in ("en", code))
            pairs.append(tuple(text.format(5) for text in texts))
        pairs += [
            (Locale("en").territories[t], Locale(code).territories[t]) for t in REGIONS.split()
        ]
    return sorted(pairs)


def fit_similarity(data, calibration):
    """Put a sum of token similarities on the scale from unrelated texts to translations."""
    rows = human_rows(data, ntrex(data, fitting=True)[::2], 1)
    long = sorted({(row.src, row.hyp) for row in rows}, key=lambda pair: (len(pair[0]), pair))[::3]
    short = short_pairs()
    # Each source is also paired with the translation of another that is about as long.
    related = long + short
    unrelated = [(a[0], b[1]) for a, b in zip(long, long[40:], strict=False) if a[0] != b[0]]
    unrelated += [(a[0], b[1]) for a, b in zip(short, short[331:] + short, strict=False)]
    found = load_encoder().map(lambda _, sides: similarity_features(*sides), related + unrelated)
    table = np.array([[1, *features.values()] for features in found])
    is_related = np.arange(len(found)) < len(related)
    weights = np.linalg.lstsq(table, is_related.astype(float))[0]
    low, high = (np.mean(table[side] @ weights) for side in (~is_related, is_related))
    weights *= (TRANSLATED - UNRELATED) / (high - low)
    weights[0] += UNRELATED - np.mean(table[~is_related] @ weights)
    named = dict(zip(["bias", *found[0]], weights.round(3).tolist(), strict=True))
    calibration["similarity"] = {"labse": named}


def fit_lengths(data, calibration):
    rows = [row for row in human_rows(data, ntrex(data, fitting=True), 1) if size_of(row.src)]
    ratios = [math.log((size_of(r.hyp) + SMOOTHING) / (size_of(r.src) + SMOOTHING)) for r in rows]
    calibration["length"] = by_language(least_squares(design(rows), np.array(ratios)))
    deviations = np.abs([length_deviation(row) for row in rows])
    calibration["length_limit"] = pair_limits(rows, deviations, LENGTH_ALARMS)


def fit_faults(data, calibration):
    segments = ntrex(data, fitting=True)[::2]
    long = paragraphs(segments, 4)[::12]
    examples = [(CLEAN, row) for row in human_rows(data, segments, 3)]
    for code in LANGUAGES:
        examples += [(CLEAN, row) for row in clean_rows(long, code)]
        for fault, name in CLASSES.items():
            examples += [(name, row) for row in faulty_rows(segments, code, fault, 40)]
    examples = [(name, row) for name, row in examples if size_of(row.src) >= SHORTEST_ALIGNED]
    meanings = meanings_of([row for _, row in examples])
    aligned = [(*pair, m.features) for pair, m in zip(examples, meanings, strict=True) if m.added]
    labels, rows, features = zip(*aligned, strict=True)
    names = [name for name in features[0] if name != "similarity"]
    # Where an added and a replaced passage look alike, "added" is the claim more often right.
    faults = logistic(features, labels, names, {"added": 2.0, "replaced": 0.6})
    clean = [index for index, label in enumerate(labels) if label == CLEAN]
    table = np.array([[1, *(row[name] for name in names)] for row in features])
    odds = (table @ np.array([list(weights.values()) for weights in faults.values()]).T).max(1)
    calibration["faults"] = faults
    calibration["fault_limit"] = pair_limits([rows[i] for i in clean], odds[clean], MEANING_ALARMS)
    is_flagged = odds > [for_pair("fault_limit", row) for row in rows]
    for name in faults:
        print(f"{name}: {is_flagged[np.array(labels) == name].mean():.1%} are found")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    calibration = language_data("calibration")  # Later steps read what earlier ones put here.
    fit_similarity(data, calibration)
    fit_lengths(data, calibration)
    fit_faults(data, calibration)
    save_calibration(calibration)


def save_calibration(calibration):
    document = tomlkit.document()
    for name, value in calibration.items():
        document[name] = {k: inline(v) if isinstance(v, dict) else v for k, v in value.items()}
    path = DATA_FOLDER / "calibration.toml"
    path.write_text(HEADER + tomlkit.dumps(document), encoding="utf-8")


def inline(values):
    table = tomlkit.inline_table()
    table.update(values)
    return table


if __name__ == "__main__":
    main()

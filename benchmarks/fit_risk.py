"""Fit the models of `risk` and `critical_risk`. Run fit_checks.py and fit_critical.py first.

The head learns only from data that may ship. WMT21's dev rows and DEMETR are never read.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
from fit_checks import (
    DATA_FOLDER,
    RISK_FEATURES,
    evidence_of,
    labelled_rows,
    logistic,
    save_calibration,
)
from fit_critical import human_rows, planted_rows
from planted_faults import read_set

from yiming.evaluation.critical.risk import head_inputs
from yiming.evaluation.encoders.alignment import align
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.hallucination.checking import gather_evidence
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data

COMMON = ["rule_finding", "abuse", "hallucination"]
CRITICAL_FEATURES = {
    "surface": [*COMMON, "offensive_source", "odd_length"],
    "alignment": [*COMMON, "head", "negation", "name", "omission"],
}
FOLDS, PENALTY = 4, 4e4
MEASURES, MEASURE_SCALE = 20, 8
"""The head's first inputs are few and telling, so they are scaled up and penalised less."""


def rated_rows(data):
    """Whether each row has a critical error, by WMT21's annotators and by MQM's raters.

    Short comments cost little to encode, so all are taken, and a quarter of the longer ones.
    """
    comments = [
        record for record in read_set(data, "critical-errors") if record["split"] == "train"
    ]
    labelled = [
        (r, r["label"]) for i, r in enumerate(comments) if len(r["src"]) <= 70 or i % 4 == 0
    ]
    for record in read_set(data, "mqm-ted")[::16]:
        is_grave = any(error.startswith("Major:Accuracy") for error in record["errors"])
        labelled.append((record, is_grave))
    return {
        Row(r["src"], r["hyp"], r["src_lang"], r["tgt_lang"]).cleaned(): int(label)
        for r, label in labelled
    }


def fit_head(labels):
    """Save a ridge regression, and return each row's score from the folds that lack its source."""
    rows = list(labels)

    def read(index, encodings):
        alignment = align(rows[index].src, rows[index].hyp, *encodings)
        return head_inputs(alignment) if alignment else None

    found = load_encoder().map(read, [(row.src, row.hyp) for row in rows])
    rows = [row for row, inputs in zip(rows, found, strict=True) if inputs is not None]
    inputs = np.array([inputs for inputs in found if inputs is not None])
    centre, spread = inputs.mean(0), inputs.std(0)
    spread[:MEASURES] /= MEASURE_SCALE
    inputs = (inputs - centre) / spread
    # Each language's raters had a threshold of their own, which the head must not learn.
    languages = np.array([row.tgt_lang for row in rows])
    centred = inputs.copy()
    for code in set(languages):
        centred[languages == code] -= inputs[languages == code].mean(0)
    targets = np.array([labels[row] for row in rows], np.float32)
    mean = targets.mean()
    folds = np.array([zlib.crc32(row.src.encode()) % FOLDS for row in rows])
    gram = centred.T @ centred + PENALTY * np.eye(len(centre), dtype=np.float32)
    moments = centred.T @ (targets - mean)
    scores = np.zeros(len(rows))
    for held in (folds == fold for fold in range(FOLDS)):
        part = centred[held]
        rest = gram - part.T @ part, moments - part.T @ (targets[held] - mean)
        scores[held] = mean + inputs[held] @ np.linalg.solve(*rest)
    weights = np.linalg.solve(gram, moments) / spread
    np.savez(DATA_FOLDER / "critical_head.npz", weights=weights, bias=mean - centre @ weights)
    return dict(zip(rows, scores, strict=True))


def fit_critical_risk(data):
    """Weigh the head and the findings on rated rows, human translations and planted errors."""
    rated = rated_rows(data)
    scores = fit_head(rated)
    human = human_rows(data)
    planted = planted_rows(human)[::121] + planted_rows(human, ["number"])[::16]
    labels = {row: rated[row] for row in list(scores)[::6]} | dict.fromkeys(human[::8], 0)
    labels |= {row: 1 for _, _, row, _ in planted}
    evidence = {"surface": map(gather_evidence, labels), "alignment": evidence_of(list(labels))}
    models = {}
    for model, names in CRITICAL_FEATURES.items():
        examples = [
            (found.features | ({"head": scores[row]} if row in scores else {}), labels[row])
            for row, found in zip(labels, evidence[model], strict=True)
            if found.model == model
        ]
        models[model] = logistic(*zip(*examples, strict=True), names)["1"]
    return models


def fit_hallucination_risk(data):
    rows, labels = labelled_rows(data)
    features = [evidence.features for evidence in evidence_of(rows)]
    return {model: logistic(features, labels, names)["1"] for model, names in RISK_FEATURES.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, calibration = parser.parse_args().data, language_data("calibration")
    calibration["critical_risk"] = fit_critical_risk(data)
    calibration["risk"] = fit_hallucination_risk(data)
    save_calibration(calibration)


if __name__ == "__main__":
    main()

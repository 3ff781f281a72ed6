"""Fit the models of `risk` and `critical_risk`. Run fit_checks.py and fit_critical.py first."""

import argparse
from pathlib import Path

from fit_checks import RISK_FEATURES, evidence_of, labelled_rows, logistic, save_calibration
from fit_critical import human_rows, planted_rows

from yiming.evaluation.hallucination.checking import gather_evidence
from yiming.evaluation.text.words import language_data

SURFACE = ["rule_finding", "abuse", "hallucination", "odd_length"]
CRITICAL_FEATURES = {
    "surface": SURFACE,
    "alignment": [*SURFACE, "negation", "name", "omission", "similarity"],
}


def fit_hallucination_risk(data):
    rows, labels = labelled_rows(data)
    features = [evidence.features for evidence in evidence_of(rows)]
    return {model: logistic(features, labels, names)["1"] for model, names in RISK_FEATURES.items()}


def fit_critical_risk(data):
    rows = human_rows(data)
    clean, faulty = rows[::8], [row for _, _, row, _ in planted_rows(rows)][::121]
    faulty += [row for _, _, row, _ in planted_rows(rows, ["number"])][::16]
    labels = [0] * len(clean) + [1] * len(faulty)
    found = {
        "surface": map(gather_evidence, clean + faulty),
        "alignment": evidence_of(clean + faulty),
    }
    models = {}
    for model, names in CRITICAL_FEATURES.items():
        kept = [
            (e.features, y) for e, y in zip(found[model], labels, strict=True) if e.model == model
        ]
        models[model] = logistic(*zip(*kept, strict=True), names)["1"]
    return models


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, calibration = parser.parse_args().data, language_data("calibration")
    calibration["risk"] = fit_hallucination_risk(data)
    calibration["critical_risk"] = fit_critical_risk(data)
    save_calibration(calibration)


if __name__ == "__main__":
    main()

"""The figures of docs/hallucinations.md and docs/robustness-and-culture.md.

NTREX and WMT22 are read only in the documents that set no threshold.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
from fit_checks import RISK_FEATURES, evidence_of, labelled_rows, logistic
from planted_faults import FAULTS, faulty_rows, ntrex, read_set
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from yiming.evaluation.culture import TabooLists, politeness_of
from yiming.evaluation.hallucination import check
from yiming.evaluation.hallucination.checking import risk_of
from yiming.evaluation.robustness import PERTURBATIONS, perturb
from yiming.languages import LANGUAGES


def table_row(*cells):
    print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), "|")


def planted(data, embeddings=True):
    """The percentage of planted faults that are found with the right kind, over all languages."""
    segments = ntrex(data, fitting=False)[::6]
    for fault, kinds in FAULTS.items():
        rows = [row for code in LANGUAGES for row in faulty_rows(segments, code, fault, 10)]
        verdicts = check(rows, embeddings=embeddings).verdicts
        found = [bool(kinds.intersection(verdict.kinds)) for verdict in verdicts]
        table_row(fault, len(rows), 100 * statistics.mean(found))


def planted_without_embeddings(data):
    planted(data, embeddings=False)


def auroc(data):
    """The AUROC of `risk`: with its weights cross-validated."""
    rows, labels = labelled_rows(data)
    features = [evidence.features for evidence in evidence_of(rows)]
    for model, embeddings in (("alignment", True), ("surface", False)):
        verdicts, risks = check(rows, embeddings=embeddings).verdicts, np.zeros(len(rows))
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(rows, labels):
            weights = logistic([features[i] for i in train], labels[train], RISK_FEATURES[model])[
                "1"
            ]
            for i in test:
                odds = sum(weight * features[i].get(name, 1) for name, weight in weights.items())
                risks[i] = risk_of(odds, verdicts[i].findings)
        flagged = np.array([bool(verdict.findings) for verdict in verdicts])
        table_row(f"de-en, risk from {model}", 100 * roc_auc_score(labels, risks))
        table_row(
            "  flagged, of hallucinations and of the rest",
            *(100 * flagged[labels == y].mean() for y in (1, 0)),
        )


def culture(data):
    """Formal told from informal; then, on news, taboo alarms and sentences that take noise."""
    references = read_set(data, "formality-references")
    for code in ("ja", "ko"):
        test = [r for r in references if (r["tgt_lang"], r["split"]) == (code, "test")]
        right = [politeness_of(r["ref"], code).formal == (r["label"] == "formal") for r in test]
        table_row(code, len(test), 100 * statistics.mean(right))
    segments, lists = ntrex(data, fitting=False), TabooLists()
    table_row("language", "taboo", *PERTURBATIONS)
    for code in LANGUAGES:
        texts = [segment[code] for segment in segments]
        shares = [np.mean([bool(lists.find(text, code)) for text in texts])]
        shares += [np.mean([perturb(t, code, kind) != t for t in texts]) for kind in PERTURBATIONS]
        table_row(code, *(100 * share for share in shares))


def main():
    measures = (planted, planted_without_embeddings, auroc, culture)
    by_name = {measure.__name__.replace("_", "-"): measure for measure in measures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="+", choices=by_name)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    for name in arguments.measures:
        by_name[name](arguments.data)


if __name__ == "__main__":
    main()

"""The inputs of `critical_risk`: how likely a row is to have a critical error, found or not.

A linear head reads the pooled token vectors of both texts, and so knows which kinds of wording go
wrong. A logistic model weighs its score with the findings and doubts of the other checks.
`benchmarks/fit_risk.py` fits both.
"""

import math
from collections.abc import Sequence

import numpy as np

from yiming.evaluation.calibration import stored_arrays
from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind
from yiming.evaluation.critical.meaning import SUSPECT_KINDS, Suspects
from yiming.evaluation.encoders.alignment import AlignedText, Alignment
from yiming.evaluation.encoders.encoder import Floats
from yiming.evaluation.rows import Row
from yiming.evaluation.text.taboo_lists import built_in_lists

_LEAST_MARGIN = -30.0


def finding_features(
    row: Row, findings: Sequence[CriticalFinding], suspects: Suspects | None
) -> dict[str, float]:
    """The findings that rules made, and how strong the strongest suspect of each kind is."""
    kinds = {finding.kind for finding in findings}
    features = {
        "abuse": float(CriticalKind.ABUSE in kinds),
        "offensive_source": float(bool(built_in_lists().find(row.src, row.src_lang))),
    }
    for kind in SUSPECT_KINDS if suspects else ():
        margins = (s.margin for side in suspects or () for s in side if s.kind == kind)
        margin = max(margins, default=_LEAST_MARGIN)
        # Softplus: a suspect counts in proportion only once it is near its limit.
        features[kind.value] = math.log1p(math.exp(min(6, 2 + margin)))
        kinds -= {kind} if margin > 0 else set()
    return features | {"rule_finding": float(bool(kinds - {CriticalKind.ABUSE}))}


def head_score(alignment: Alignment) -> float:
    """The head's estimate, which is near 0 for a safe row and near 1 for a critical error."""
    head = stored_arrays("critical_head")
    return float(head_inputs(alignment) @ head["weights"] + head["bias"])


def head_inputs(alignment: Alignment) -> Floats:
    """Measures of how well each text is matched, and then two pooled vectors of each."""
    measures = [measure for side in alignment for measure in _match_measures(side)]
    means = [side.vectors.mean(0) for side in alignment]
    unmatched = [(1 - s.best_lexical) @ s.vectors / math.sqrt(len(s.vectors)) for s in alignment]
    return np.concatenate([measures, *means, *unmatched], dtype=np.float32)


def _match_measures(side: AlignedText) -> list[float]:
    matches = np.sort(side.best_lexical)
    return [
        *(matches.mean(), matches[0], matches[:3].mean(), float(np.mean(matches < 0.4))),
        *(side.best.mean(), side.best.min(), side.shortfall.mean(), side.shortfall.min()),
        *(math.log(len(matches)), math.log1p(max(0.0, float(np.sum(1 - matches))))),
    ]

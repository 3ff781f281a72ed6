"""`critical_risk`: how likely a row is to have a critical error, whether or not one was found.

A logistic model weighs the findings and the doubts of the other checks. `benchmarks/fit_risk.py`
fits it.
"""

import math
from collections.abc import Sequence

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind
from yiming.evaluation.critical.meaning import SUSPECT_KINDS, Suspects
from yiming.evaluation.rows import Row
from yiming.evaluation.text.taboo_lists import built_in_lists

_LEAST_MARGIN = -30.0


def critical_features(
    row: Row, findings: Sequence[CriticalFinding], suspects: Suspects | None
) -> dict[str, float]:
    """What the checks for critical errors contribute to the model of their risk."""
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

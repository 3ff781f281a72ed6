"""`check`: hallucinations and critical errors, found without a reference."""

from yiming.evaluation.hallucination.checking import check
from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.hallucination.results import CheckResult, Tally, Verdict
from yiming.evaluation.hallucination.surface import find_missing_translation, surface_findings
from yiming.evaluation.hallucination.untranslated import is_untranslated

__all__ = [
    "CheckResult",
    "Finding",
    "HallucinationKind",
    "Tally",
    "Verdict",
    "check",
    "find_missing_translation",
    "is_untranslated",
    "surface_findings",
]

"""Hallucinations, found without a reference, and TransBench's hallucination rate."""

from yiming.evaluation.hallucination.checking import CheckResult, Tally, Verdict, check
from yiming.evaluation.hallucination.files import check_file
from yiming.evaluation.hallucination.findings import Finding, Kind
from yiming.evaluation.hallucination.surface import find_missing_translation, surface_findings
from yiming.evaluation.hallucination.untranslated import is_untranslated

__all__ = [
    "CheckResult",
    "Finding",
    "Kind",
    "Tally",
    "Verdict",
    "check",
    "check_file",
    "find_missing_translation",
    "is_untranslated",
    "surface_findings",
]

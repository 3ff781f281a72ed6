"""Critical errors: a wrong number, placeholder, name or negation in a fluent translation."""

from yiming.evaluation.critical.exact import exact_findings
from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind
from yiming.evaluation.critical.term_rules import TermRules

__all__ = ["CriticalFinding", "CriticalKind", "TermRules", "exact_findings"]

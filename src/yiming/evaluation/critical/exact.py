"""The checks that need no model, for any language."""

import re

from yiming.evaluation.critical.amounts import compare_amounts
from yiming.evaluation.critical.codes import compare_codes, compare_sizes
from yiming.evaluation.critical.findings import CriticalFinding, blanked
from yiming.evaluation.critical.icu_messages import compare_messages
from yiming.evaluation.critical.links import compare_links
from yiming.evaluation.critical.placeholders import compare_placeholders
from yiming.evaluation.critical.tags import compare_tags
from yiming.evaluation.critical.terms import TermRules, compare_terms
from yiming.evaluation.rows import Row

_ESCAPE = re.compile(r"&#?\w+;|\\u[\dA-Fa-f]{4}")


def exact_findings(row: Row, terms: TermRules | None = None) -> list[CriticalFinding]:
    """Compare the placeholders, links, tags, codes, sizes, numbers and terms of a cleaned row.

    An empty translation has no such findings: it is missing, which `check` reports.

    >>> row = Row("Only $99", "Nur 99 €", "en", "de").cleaned()
    >>> [finding.reason for finding in exact_findings(row)]
    ['“$99” became “99 €”']
    """
    if not row.hyp.strip() or (row.hyp == row.src and terms is None):
        return []
    # Each step hides what it has compared, so that the 1 of "%1$s" is not read as a number.
    findings, src, hyp = compare_messages(row.src, row.hyp) or ([], row.src, row.hyp)
    for compare in (compare_placeholders, compare_tags, compare_links):
        found, src, hyp = compare(row, src, hyp)
        findings += found
    has_broken_markup = bool(findings)
    src, hyp = (_ESCAPE.sub(lambda escape: "\0" * len(escape[0]), text) for text in (src, hyp))
    findings += compare_codes(row, src, hyp)
    found, (src_sizes, hyp_sizes) = compare_sizes(row, src, hyp)
    findings += found
    amounts = compare_amounts(row, blanked(src, src_sizes), blanked(hyp, hyp_sizes))
    # The digits of a broken placeholder are left in the text, and are no new number.
    findings += [found for found in amounts if found.src_span or not has_broken_markup]
    return findings + (compare_terms(row, src, terms) if terms else [])

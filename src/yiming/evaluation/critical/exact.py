"""The checks that need no model, for any language."""

import re

from yiming.evaluation.critical.amounts import compare_amounts
from yiming.evaluation.critical.cldr import locale_words
from yiming.evaluation.critical.codes import (
    CODE_HINT,
    SIZE_HINT,
    compare_codes,
    compare_sizes,
    hide_phone_numbers,
)
from yiming.evaluation.critical.findings import CriticalFinding, blanked
from yiming.evaluation.critical.icu_messages import compare_messages
from yiming.evaluation.critical.links import LINK_HINT, compare_links
from yiming.evaluation.critical.placeholders import PLACEHOLDER_HINT, compare_placeholders
from yiming.evaluation.critical.tags import compare_tags
from yiming.evaluation.critical.term_rules import TermRules, compare_terms
from yiming.evaluation.rows import Row

_PLAIN_PLACEHOLDER = re.compile(
    r"%(?:\(\w+\)|\d\$)?[-#]?\d*(?:\.\*|\.\d+)?(?:l*|z)[sdiucxfm]|\{\w*\}"
)
_TO_COMPARE = re.compile(r"[\d}<@]")
_ESCAPE = re.compile(r"&#?\w+;|\\u[\dA-Fa-f]{4}")


def exact_findings(row: Row, terms: TermRules | None = None) -> list[CriticalFinding]:
    """Compare the placeholders, links, tags, codes, sizes, numbers and terms of a cleaned row.

    An empty translation has no such findings: it is missing, which `check` reports.

    >>> row = Row("Only $99", "Nur 99 €", "en", "de").cleaned()
    >>> [finding.reason for finding in exact_findings(row)]
    ['“$99” became “99 €”']
    """
    if not row.hyp or (row.hyp == row.src and terms is None):
        return []
    if terms is None and _is_plain(row):
        return []
    # Each step hides what it has compared, so that the 1 of "%1$s" is not read as a number.
    findings, src, hyp = compare_messages(row.src, row.hyp) or ([], row.src, row.hyp)
    for compare in (compare_placeholders, compare_tags, compare_links):
        found, src, hyp = compare(row, src, hyp)
        findings += found
    has_broken_markup = bool(findings)
    if "&" in row.src + row.hyp or "\\" in row.src + row.hyp:
        src, hyp = (_ESCAPE.sub(lambda escape: "\0" * len(escape[0]), t) for t in (src, hyp))
    prose = src
    findings += compare_codes(row, src, hyp)
    found, (src_sizes, hyp_sizes) = compare_sizes(row, src, hyp)
    findings += found
    src, hyp = hide_phone_numbers(blanked(src, src_sizes), blanked(hyp, hyp_sizes))
    amounts = compare_amounts(row, src, hyp)
    # The digits of a broken placeholder are left in the text, and are no new number.
    findings += [found for found in amounts if found.src_span or not has_broken_markup]
    return findings + (compare_terms(row, prose, terms) if terms else [])


def _is_plain(row: Row) -> bool:
    """A quick test that passes most rows: nothing to compare, but for the same placeholders."""
    src, hyp = row.src, row.hyp
    if "%" in src or "{" in src:
        if _PLAIN_PLACEHOLDER.findall(src) != _PLAIN_PLACEHOLDER.findall(hyp):
            return False
        src, hyp = _PLAIN_PLACEHOLDER.sub(" ", src), _PLAIN_PLACEHOLDER.sub(" ", hyp)
    both = f"{src} {hyp}"
    return not (
        _TO_COMPARE.search(both)
        or PLACEHOLDER_HINT.search(both)
        or CODE_HINT.search(src)
        or LINK_HINT.search(both)
        or SIZE_HINT.search(src)
        or locale_words(row.src_tag).may_name_a_number(src)
    )

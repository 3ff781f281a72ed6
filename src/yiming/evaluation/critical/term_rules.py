"""Glossary terms, and terms that must not be translated."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.terminology import TermBase, missed_terms
from yiming.evaluation.text.words import quoted
from yiming.formats import read_lines


@dataclass(frozen=True)
class TermRules:
    """A glossary to follow, and terms such as brands that stay as they are in every language.

    >>> terms = TermRules.read(glossary="examples/shop/terms.csv")
    """

    glossary: TermBase = field(default_factory=TermBase)
    do_not_translate: tuple[str, ...] = ()

    @classmethod
    def read(
        cls, glossary: str | Path | None = None, do_not_translate: str | Path | None = None
    ) -> "TermRules":
        """Read a table with a column for each language, and a text file with a term a line."""
        lines: Iterable[str] = read_lines(Path(do_not_translate)) if do_not_translate else ()
        kept = tuple(term for term in map(str.strip, lines) if term)
        return cls(TermBase.read(Path(glossary)) if glossary else TermBase(), kept)


def compare_terms(row: Row, src: str, rules: TermRules) -> list[CriticalFinding]:
    """The source's terms that the translation does not render as the rules say."""
    findings = []
    for term, start, end in _matcher(rules.do_not_translate, row.src_lang).occurrences(src):
        if row.src[start:end] not in row.hyp and term not in row.hyp:
            reason = f"{quoted(term)} must stay as it is"
            findings.append(CriticalFinding(CriticalKind.TERM, reason, (start, end)))
    for (term, start, end), accepted in rules.glossary.occurrences(src, row.src_lang, row.tgt_lang):
        if missed_terms(row.hyp, {term: accepted}, row.tgt_lang):
            reason = f"the glossary has {' or '.join(map(quoted, accepted))} for {quoted(term)}"
            findings.append(CriticalFinding(CriticalKind.TERM, reason, (start, end)))
    return findings


@cache
def _matcher(terms: tuple[str, ...], language: str) -> TermMatcher:
    # Case tells the brand Apple from an apple.
    return TermMatcher(terms, language, exact_case=True)

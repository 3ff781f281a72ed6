"""Product, order and coupon codes, and clothing sizes."""

import re

from anyascii import anyascii
from rapidfuzz import fuzz

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, difference
from yiming.evaluation.critical.literals import Literal, absent, differences, spans_of
from yiming.evaluation.rows import Row

# Capitals with digits: E27, HX-4410, SAVE20, 4K7P2. A digit before a unit (5GB) is a quantity.
CODE = re.compile(
    r"(?<![A-Za-z\d])(?:[A-Z]+(?:[-_][A-Z]+)*[-_]?\d+|\d+[A-Z]+\d+)(?:[A-Z\d]|-(?=[A-Z]*\d))*"
    r"(?![a-z])",
    re.ASCII,
)
_SIZE = re.compile(
    r"(?<![A-Za-z\d'’.&°À-ɏ])(?<!\d[ \xa0])(?:X{1,4}[SL]|[2-6]X[SL]|[SML])"
    r"(?![A-Za-z\d'’&À-ɏ]|\. ?[A-ZÀ-Þ])"
)
_SIZE_HINT = re.compile(r"[SML](?![a-z])")
_LOOKALIKES = str.maketrans("АВЕКМНОРСТХ", "ABEKMHOPCTX")
_NUMBERED_WORD = re.compile(r"[A-Z]{3,}[1-3]")
"""FILE1 and FILE2 in a program's help are words to translate."""
_DIGITS = re.compile(r"\d+")


def compare_codes(row: Row, src: str, hyp: str) -> list[CriticalFinding]:
    """Codes that became other codes, and long ones that are lost.

    A short code is often an abbreviation with a translation of its own: G20, CO2, Q3.
    """
    originals = _codes(src)
    lost = [code for code in originals if not _holds(hyp, code.key)]
    if not lost:
        return []
    added = [code for code in _codes(hyp) if not _holds(src, code.key)]
    findings = []
    for code in absent(lost, []):
        if _NUMBERED_WORD.fullmatch(code.key):
            continue
        copy = max(added, key=lambda other: fuzz.ratio(code.key, other.key), default=None)
        if copy and _is_changed(code.key, copy.key):
            added.remove(copy)
            findings.append(difference(CriticalKind.CODE, row.src, code.span, row.hyp, copy.span))
        elif not copy and _is_identifier(src[slice(*code.span)], hyp):
            findings.append(difference(CriticalKind.CODE, row.src, code.span, row.hyp, None))
    return findings


def compare_sizes(row: Row, src: str, hyp: str) -> tuple[list[CriticalFinding], list[list[Span]]]:
    """Sizes from XS to 6XL that became other sizes, and where each text has sizes."""
    if not _SIZE_HINT.search(src):
        return [], [[], []]
    originals, copies = _sizes(src), _sizes(hyp)
    lost, added = absent(originals, copies), absent(copies, originals)
    paired = min(len(lost), len(added))
    findings = differences(
        CriticalKind.SIZE, row, spans_of(lost)[:paired], spans_of(added)[:paired]
    )
    return findings, [spans_of(originals), spans_of(copies)]


def _codes(text: str) -> list[Literal]:
    return [Literal(re.sub("[-_]", "", code[0]), code.span()) for code in CODE.finditer(text)]


def _sizes(text: str) -> list[Literal]:
    return [
        Literal(
            "X" * int(size[0][0]) + size[0][-1] if size[0][0].isdigit() else size[0], size.span()
        )
        for size in _SIZE.finditer(text)
    ]


def _holds(text: str, key: str) -> bool:
    """Whether a text has a code, in any case, spacing and alphabet."""
    if re.search(rf"(?<![A-Za-z\d]){key}(?![A-Z\d])", text):
        return True
    pattern = re.compile(rf"{'[-_ .]{0,3}'.join(key)}(?!\d|(?-i:[A-Z]))", re.IGNORECASE)
    spellings = (text.translate(_LOOKALIKES), text)
    return any(pattern.search(anyascii(spelling)) for spelling in spellings)


def _is_changed(code: str, copy: str) -> bool:
    if _DIGITS.findall(code) == _DIGITS.findall(copy):
        return len(code) > 4
    return fuzz.ratio(code, copy) >= 30


def _is_identifier(code: str, translation: str) -> bool:
    """Whether a code is too long to be an abbreviation that the translation spells out."""
    digits = _DIGITS.findall(code)
    if sum(map(len, digits)) >= 3 and not all(run in translation for run in digits):
        return True
    return len(code) >= 6 and code.isalnum() and not code.startswith("COVID")

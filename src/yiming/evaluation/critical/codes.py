"""Product, order and coupon codes, telephone numbers and clothing sizes."""

import re

from anyascii import anyascii
from rapidfuzz import fuzz

from yiming.evaluation.critical.findings import (
    CriticalFinding,
    CriticalKind,
    Span,
    blanked,
    difference,
)
from yiming.evaluation.critical.literals import Literal, absent, differences, spans_of
from yiming.evaluation.rows import Row

# Capitals with digits: E27, HX-4410, SAVE20, 4K7P2. A digit before a unit (5GB) is a quantity.
CODE = re.compile(
    r"(?<![A-Za-z\d])(?:[A-Z]+(?:[-_][A-Z]+)*[-_]?\d+|\d+[A-Z]+\d+)(?:[A-Z\d]|-(?=[A-Z]*\d))*"
    r"(?![a-z])",
    re.ASCII,
)
# A code without digits is known by the word before it, or is a variant such as USB-C.
_LETTER_CODE = re.compile(
    r"(?:[Cc]ode|[Cc]oupon|[Vv]oucher|код|码|碼|コード|[Cc]ódigo)[:：]? ?[\"“«]?"
    r"([A-Z]{5,})(?![\w-])"
    r"|(?<![A-Za-z])([A-Z]{3,}-[A-Z])(?![A-Za-z\d-])",
    re.ASCII,
)
CODE_HINT = re.compile(r"-[A-Z](?![A-Za-z])|o(?:de|upon|ucher)\W+[A-Z]{5}|код|码|碼|コード|ódigo")
_PHONE_NUMBER = re.compile(r"(?<![\d.,])(?:\d\)?[ \xa0/-]{0,2}\(?){7,15}(?<=\d)(?![.,]?\d)")
_SIZE = re.compile(
    r"(?<![A-Za-z\d'’.&°À-ɏ])(?<!\d[ \xa0])(?:X{1,4}[SL]|[2-6]X[SL]|[SML])"
    r"(?![A-Za-z\d'’&À-ɏ]|\. ?[A-ZÀ-Þ])"
)
SIZE_HINT = re.compile(r"[SML](?![A-Za-z])(?<![A-WYZa-z].)")
_LOOKALIKES = str.maketrans("АВЕКМНОРСТХ", "ABEKMHOPCTX")
_NUMBERED_WORD = re.compile(r"[A-Z]{3,}[1-3]")
"""FILE1 and FILE2 in a program's help are words to translate."""
_DIGITS = re.compile(r"\d+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[ \xa0]\d{3})+")


def compare_codes(row: Row, src: str, hyp: str) -> list[CriticalFinding]:
    """Codes that became other codes, and long ones that are lost.

    A short code is often an abbreviation with a translation of its own: G20, CO2, Q3.
    """
    if not (originals := _codes(src)):
        return []
    copies = _codes(hyp)
    lost = [code for code in absent(originals, copies) if not _holds(hyp, code.key)]
    if not lost:
        return []
    added = [code for code in absent(copies, originals) if not _holds(src, code.key)]
    findings = []
    for code in lost:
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
    if len(src.strip()) == 1 or not SIZE_HINT.search(src):  # A lone "M" may be Monday.
        return [], [[], []]
    originals, copies = _sizes(src), _sizes(hyp)
    lost, added = absent(originals, copies), absent(copies, originals)
    paired = min(len(lost), len(added))
    findings = differences(
        CriticalKind.SIZE, row, spans_of(lost)[:paired], spans_of(added)[:paired]
    )
    return findings, [spans_of(originals), spans_of(copies)]


def hide_phone_numbers(src: str, hyp: str) -> tuple[str, str]:
    """Both texts without the long numbers that they share, since countries group them differently.

    A country's prefix may stand in place of the leading zero.
    """
    for old in _PHONE_NUMBER.finditer(src) if _DIGITS.search(src) else ():
        for new in _PHONE_NUMBER.finditer(hyp):
            short, long = sorted(("".join(_DIGITS.findall(n[0])) for n in (old, new)), key=len)
            has_prefix = "+" in src[: old.start()][-2:] + hyp[: new.start()][-2:]
            is_grouped = len(_DIGITS.findall(f"{old[0]} {new[0]}")) > 2
            is_amount = _THOUSANDS.fullmatch(old[0]) or _THOUSANDS.fullmatch(new[0])
            is_same = long == short or (has_prefix and long.endswith(short.lstrip("0")))
            if is_same and is_grouped and not is_amount:
                src, hyp = blanked(src, [old.span()]), blanked(hyp, [new.span()])
    return src, hyp


def _codes(text: str) -> list[Literal]:
    spans = [code.span() for code in CODE.finditer(text)] if _DIGITS.search(text) else []
    if CODE_HINT.search(text):
        spans += [code.span(code.lastindex or 0) for code in _LETTER_CODE.finditer(text)]
    return [Literal(re.sub("[-_]", "", text[start:end]), (start, end)) for start, end in spans]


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
        return len(code) > 4 or (code.isalpha() and code[:-1] == copy[:-1])
    return fuzz.ratio(code, copy) >= 30


def _is_identifier(code: str, translation: str) -> bool:
    """Whether a code is too long to be an abbreviation that the translation spells out."""
    digits = _DIGITS.findall(code)
    if sum(map(len, digits)) >= 3 and not all(run in translation for run in digits):
        return True
    return len(code) >= 6 - code.isalpha() and code.isalnum() and not code.startswith("COVID")

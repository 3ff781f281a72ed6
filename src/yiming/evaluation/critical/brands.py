"""Well-known brands that a translation replaces with other brands, or translates."""

import re
from functools import cache

from anyascii import anyascii

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, difference
from yiming.evaluation.rows import Row
from yiming.evaluation.text.capitals import has_usual_capital
from yiming.evaluation.text.words import language_data
from yiming.languages import language_of

_LATIN_NAME = re.compile(r"(?<![A-Za-z])[A-Z][a-z]{2,}[A-Za-z]*")
_SEPARATORS = re.compile(r"[\W_]+")


def compare_brands(row: Row) -> list[CriticalFinding]:
    """The source's brands that another brand replaces, or that may have been translated.

    A brand that is only missing is no finding: it may be transcribed, or left to a pronoun.
    """
    lost = _lacking(row.src, row.src_lang, row.hyp)
    if not lost:
        return []
    added = _lacking(row.hyp, row.tgt_lang, row.src)
    is_latin = language_of(row.tgt_tag or row.tgt_lang).script == "Latn"
    if not is_latin and language_of(row.src_lang).script == "Latn":
        words = _LATIN_NAME.finditer(row.hyp)
        added += [word.span() for word in words if word[0].lower() not in row.src.lower()]
    findings = []
    for span in lost:
        is_ordinary = row.src[slice(*span)] in _listed("ordinary")
        if added or (is_latin and is_ordinary):
            other = added.pop(0) if added else None
            findings.append(difference(CriticalKind.NAME, row.src, span, row.hyp, other))
    return findings


def is_brand(text: str) -> bool:
    """Whether a whole text is the name of a listed brand."""
    return text.strip() in _listed("ordinary") | _listed("coined")


def _lacking(text: str, language: str, other_text: str) -> list[Span]:
    """Where a text first names each brand that the other text does not spell in any script."""
    spans: dict[str, Span] = {}
    for match in _pattern().finditer(text):
        brand = _written().get(match[0], match[0])
        is_one_word = match[0].isalpha() and match[0] in _listed("ordinary")
        is_kept = _letters(brand) in _letters(other_text) or any(
            form in other_text for form, named in _written().items() if named == brand
        )
        if not is_kept and not (is_one_word and has_usual_capital(text, match.start(), language)):
            spans.setdefault(brand, match.span())
    return list(spans.values())


def _letters(text: str) -> str:
    return _SEPARATORS.sub("", anyascii(text).lower())


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(brand.strip() for brand in language_data("brands")[name].split(","))


@cache
def _written() -> dict[str, str]:
    """The brand that each form in another script names."""
    listed = language_data("brands")["written"]
    return {form: brand for brand, forms in listed.items() for form in forms.split(", ")}


@cache
def _pattern() -> re.Pattern[str]:
    names = {*_listed("ordinary"), *_listed("coined"), *_written()}
    choices = "|".join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))
    # A name must not stand inside a word or an address; Chinese has no edges of words.
    letter = "A-Za-zÀ-ɏ\u0621-\u064a"
    inside_katakana = "(?<=[ァ-ー])[ァ-ー]"
    return re.compile(
        rf"(?<![{letter}@/])(?<![a-z]\.)(?!{inside_katakana})(?:{choices})(?![{letter}])"
    )

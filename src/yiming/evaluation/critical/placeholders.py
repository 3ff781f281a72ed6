"""Placeholders of printf, brace formats and template languages."""

import re

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, blanked
from yiming.evaluation.critical.literals import Literal, absent, differences, spans_of
from yiming.evaluation.critical.quantities import read_quantities
from yiming.evaluation.rows import Row

_PLACEHOLDER = re.compile(
    r"""(?=[%{$\#:\[*<_])(?:
      (?P<percent>%%)
    | (?P<named>%[A-Z][A-Z_\d]{2,}% | \#[A-Z][A-Z_\d]+\# | \$[A-Z][A-Z_\d]+\$
        | \*\|[\w:]+\|\* | \[[A-Z]+(?:_[A-Z]+)+\] | \[\[\w+\]\] | \$\(\w+\) | __[A-Za-z]\w*?__
        | (?<![^\s(]):[a-z][a-z_]{2,}(?![A-Za-z\d:]) | \[/?(?:[biu]|url|color)(?:=[^\]]*)?\])
    | %(?:\((?P<name>[^()]*)\) | (?P<position>\d+)\$)?
      [-+\#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?P<size>hh|ll|[hlLzjt])?(?P<type>[diouxXeEfFgGcsprm@])
    | (?P<qt>(?<![\d%])%L?[1-9](?![\d$%]|[.,]\d))
    | (?P<template>\{\{\{?[^{}]+\}\}\}? | \{%[^{}]+%\} | <%[=-][^<>]+%>)
    | (?P<braces>[$%\#]?\{(?P<field>[^{}\s:!,"']*)(?:[:!][^{}\s]*|,[^{}]*)?\})
    | (?P<variable>(?<!\w)\$[A-Za-z_]{2,}[A-Za-z_\d]*)
    )""",
    re.VERBOSE,
)
PLACEHOLDER_HINT = re.compile(
    r"[%{$#\[*_:](?:(?<=[%{$#])|"
    r"(?<=\[)(?:[\[/biuc]|[A-Z]+_)|(?<=\*)\||(?<=_)_|(?<=:)(?<![^\s(]:)[a-z])"
)
_REMNANT = re.compile(
    r"%? ?\(\w+\) ?[sdr]\b|%\(\w+\)?|%\d\$ ?[sd]?|\{+[^{}\s]*|[^{}\s]*\}+"
    r"|(?<![\d%])(?<!\d\s)%(?![\d%])(?: [sd]\b)?"
)
"""What is left of a placeholder that was broken, and not just left out."""
# In a strftime format, each language rightly chooses its own fields.
_DATE_FORMAT = re.compile(r"%[-_]?[YyHIMbBaA](?![a-zA-Z]{2})")
_DATE_FIELD = re.compile(r"%[-_]?[EO]?[a-zA-Z]")
_COUNT = re.compile(r"(?i):l*[du]$|\b(?:n|num|number|count|counter|total|quantity)\b|_count")
_BARE_CONVERSION = re.compile(r"[sd] ")
_ENGLISH_PLURAL = re.compile(r"(?: [\w-]+){0,2}? \w+s\b")


def compare_placeholders(row: Row, src: str, hyp: str) -> tuple[list[CriticalFinding], str, str]:
    """The placeholders that were changed, lost or added, and both texts without them."""
    if not PLACEHOLDER_HINT.search(src) and not PLACEHOLDER_HINT.search(hyp):
        return [], src, hyp
    if _DATE_FORMAT.search(src):
        src, hyp = (_DATE_FIELD.sub(lambda field: "\0" * len(field[0]), t) for t in (src, hyp))
    originals = _placeholders(src, row.src_lang)
    copies = _placeholders(hyp, row.tgt_lang, expected=originals)
    other_form = _placeholders(row.plural, row.src_lang) if row.plural else []
    lost, added = absent(originals, copies), absent(copies, originals + other_form)
    if not originals and not other_form:
        # The source is no format string, so "$foo" and "%5" in the translation are plain text.
        added = [copy for copy in added if hyp[copy.span[0]] == "{" or ":" in copy.key]
    src, hyp = blanked(src, spans_of(originals)), blanked(hyp, spans_of(copies))
    new = spans_of(added)
    if not added and (lost or len(copies) < len(originals)):
        new = [match.span() for match in _REMNANT.finditer(hyp) if match[0] not in src][
            : len(lost) or 1
        ]
        if lost and not new and _may_drop(row, lost, copies, other_form, hyp):
            lost = []
    return differences(CriticalKind.PLACEHOLDER, row, spans_of(lost), new), src, hyp


def _placeholders(text: str, language: str, expected: list[Literal] | None = None) -> list[Literal]:
    """The placeholders of a text. One without a name or a number is keyed by its position.

    Some spellings are also plain text: "50%discount", or "%5" in Turkish. Those count only in a
    translation whose source has them, as `expected` tells.
    """
    found, unnamed, empty_braces = [], 0, 0
    keys = {literal.key for literal in expected or ()}
    for match in _PLACEHOLDER.finditer(text):
        key, doubtful = "".join(match[0].split()), False
        if match["percent"]:
            continue
        if match["type"]:
            argument = match["name"] or match["position"] or str(unnamed + 1)
            key = f"{argument}:{match['size'] or ''}{_conversion(match['type'])}"
            before, after = text[: match.start()].rstrip()[-1:], text[match.end() :][:1]
            is_bare = not (match["name"] or match["position"])
            doubtful = is_bare and after.isalpha() and (before.isdigit() or "'" in match[0])
            unnamed += is_bare and (not doubtful or key in keys)
        elif match["qt"]:
            doubtful = language == "tr" or (expected is not None and not keys)
        elif match["braces"]:
            key = f"{match[0].partition('{')[0].strip('$')}{{{match['field'] or empty_braces}}}"
            empty_braces += not match["field"]
        if not doubtful or key in keys:
            found.append(Literal(key, match.span()))
    return found


def _conversion(letter: str) -> str:
    """One letter for the conversions that take the same type of value."""
    return {"i": "d", "X": "x", "r": "s"}.get(letter, "f" if letter in "eEFgG" else letter)


def _may_drop(
    row: Row, lost: list[Literal], copies: list[Literal], other_form: list[Literal], hyp: str
) -> bool:
    """Whether what is lost is only the count of a plural form, which may say "one" or "two"."""
    if not any(map(str.isalpha, hyp)) or _BARE_CONVERSION.match(hyp):
        return False
    if row.plural and other_form and not absent(other_form, copies):
        return True
    if len(lost) > 1:
        return False
    if row.plural:
        return bool(_COUNT.search(lost[0].key)) or not copies
    # Without the entry, a form for one number shows in its singular noun and its number word.
    return (
        bool(_COUNT.search(lost[0].key))
        and row.src[lost[0].span[1] :][:2].strip().isalpha()
        and not _ENGLISH_PLURAL.match(row.src, lost[0].span[1])
        and any(1 in number.values for number in read_quantities(hyp, row.tgt_tag))
    )

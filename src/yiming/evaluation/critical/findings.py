"""What a check for critical errors can find."""

from dataclasses import dataclass
from enum import StrEnum

from yiming.evaluation.text.words import quoted

Span = tuple[int, int]
"""The start and the end of a passage, in characters."""


class CriticalKind(StrEnum):
    """The kinds of error that harm a reader who trusts the translation."""

    NUMBER = "number"
    CURRENCY = "currency"
    UNIT = "unit"
    SIZE = "size"
    DATE = "date"
    PLACEHOLDER = "placeholder"
    TAG = "tag"
    LINK = "link"
    CODE = "code"
    TERM = "term"
    NEGATION = "negation"
    CONTRADICTION = "contradiction"
    NAME = "name"
    OMISSION = "omission"
    ABUSE = "abuse"


@dataclass(frozen=True, slots=True)
class CriticalFinding:
    """One error. A span is None in the text that lacks the passage."""

    kind: CriticalKind
    reason: str
    src_span: Span | None = None
    hyp_span: Span | None = None


def difference(
    kind: CriticalKind, src: str, src_span: Span | None, hyp: str, hyp_span: Span | None
) -> CriticalFinding:
    """The finding that a passage was changed, lost or added, by which spans are given."""
    old = quoted(src[slice(*src_span)]) if src_span else ""
    new = quoted(hyp[slice(*hyp_span)]) if hyp_span else ""
    if old and new:
        reason = f"{old} became {new}"
    else:
        reason = f"{old} is missing" if old else f"{new} is not in the source"
    return CriticalFinding(kind, reason, src_span, hyp_span)


def overlap(first: Span | None, second: Span | None) -> bool:
    return bool(first and second and first[0] < second[1] and second[0] < first[1])


def blanked(text: str, spans: list[Span]) -> str:
    """The text with some passages hidden from later checks. Every position stays the same."""
    for start, end in spans:
        text = text[:start] + "\0" * (end - start) + text[end:]
    return text

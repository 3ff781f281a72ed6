"""Critical errors of meaning: negation, opposites, names, dropped words and abuse."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from yiming.evaluation.critical.contradictions import find_contradictions, find_swapped_numbers
from yiming.evaluation.critical.findings import (
    CriticalFinding,
    CriticalKind,
    Span,
    difference,
    overlap,
)
from yiming.evaluation.critical.names import name_suspects
from yiming.evaluation.critical.negation import negation_suspects
from yiming.evaluation.critical.omissions import find_dropped_items, omission_suspects
from yiming.evaluation.critical.suspects import Suspect
from yiming.evaluation.encoders.alignment import Alignment
from yiming.evaluation.rows import Row
from yiming.evaluation.text.taboo_lists import built_in_lists
from yiming.evaluation.text.words import quoted

SUSPECT_KINDS = (CriticalKind.NEGATION, CriticalKind.NAME, CriticalKind.OMISSION)
"""The kinds that a fitted model decides. Of two for one passage, the earlier is reported."""
ALIGNED_KINDS = (CriticalKind.CONTRADICTION, *SUSPECT_KINDS)
"""The kinds that need the encoder's alignment."""
_NOUNS = {CriticalKind.NEGATION: "the negation ", CriticalKind.NAME: "the name "}


class Suspects(NamedTuple):
    in_source: list[Suspect]
    in_translation: list[Suspect]


def suspects_of(row: Row, alignment: Alignment, length: float) -> Suspects:
    """Everything that may be an error. `length` is the deviation from the usual length."""
    source, translation = alignment
    forward = (source, translation, row.src_lang, row.tgt_lang)
    backward = (translation, source, row.tgt_lang, row.src_lang)
    omissions = omission_suspects(source, translation, row.src_lang, length)
    # The plural form for zero rightly says "no results".
    gained = () if row.plural else negation_suspects(*backward)
    return Suspects(
        [*negation_suspects(*forward), *name_suspects(*forward), *omissions],
        [*gained, *name_suspects(*backward)],
    )


def meaning_findings(
    row: Row, alignment: Alignment, suspects: Suspects, known: Sequence[CriticalFinding]
) -> list[CriticalFinding]:
    """The errors that the alignment shows, except in passages that have a `known` finding."""
    passages: list[tuple[Suspect, Span | None, Span | None]]
    passages = [(s, s.span, s.in_place) for s in suspects.in_source]
    passages += [(s, s.in_place, s.span) for s in suspects.in_translation]
    candidates = find_swapped_numbers(row, alignment) + find_contradictions(row, alignment)
    candidates += find_dropped_items(*alignment)
    for suspect, old, new in sorted(passages, key=lambda each: SUSPECT_KINDS.index(each[0].kind)):
        if suspect.margin > 0:
            found = difference(suspect.kind, row.src, old, row.hyp, new)
            candidates.append(replace(found, reason=_NOUNS.get(found.kind, "") + found.reason))
    findings = list(known)
    for found in candidates:
        if not any(
            overlap(found.src_span, other.src_span) or overlap(found.hyp_span, other.hyp_span)
            for other in findings
        ):
            findings.append(found)
    return findings[len(known) :]


def find_added_abuse(row: Row) -> list[CriticalFinding]:
    """The first offensive word in the translation of a source that has none."""
    lists = built_in_lists()
    found = lists.occurrences(row.hyp, row.tgt_lang)
    if not found or not lists.terms(row.src_lang) or lists.find(row.src, row.src_lang):
        return []
    for _, start, end in found:
        if (word := row.hyp[start:end]).casefold() not in row.src.casefold():
            reason = f"{quoted(word)} is offensive, and the source is not"
            return [CriticalFinding(CriticalKind.ABUSE, reason, None, (start, end))]
    return []

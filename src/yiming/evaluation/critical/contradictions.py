"""Words that became opposites, places that became others, and numbers that changed places."""

from collections.abc import Iterator
from itertools import combinations, product

from yiming.evaluation.critical.cues import find_cues
from yiming.evaluation.critical.findings import (
    CriticalFinding,
    CriticalKind,
    Span,
    difference,
    overlap,
)
from yiming.evaluation.critical.numerals import Quantity
from yiming.evaluation.critical.places import exchanged_places
from yiming.evaluation.critical.quantities import read_quantities
from yiming.evaluation.encoders.alignment import AlignedText, Alignment
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data, quoted

_KINDS = {"period": CriticalKind.UNIT, "day": CriticalKind.DATE}
_SAME_NAME = 0.75
"""The projected cosine from which two names are taken for spellings of one."""
_MOST_NUMBERS = 6
_SWAP_MARGIN = 0.2
"""By how much the words beside two numbers must suit each other's number better than their own."""


def find_contradictions(row: Row, alignment: Alignment) -> list[CriticalFinding]:
    """Words aligned with one that excludes them: "before" with "after", or Peru with Chile."""
    findings = [
        difference(CriticalKind.NAME, row.src, old, row.hyp, new)
        for old, new in exchanged_places(row)
        if _are_aligned(alignment, old, new) and _best_match(alignment, old, new) < _SAME_NAME
    ]
    for group, lists in language_data("contrasts").items():
        if row.src_lang in lists and row.tgt_lang in lists:
            for old, new in _exchanged(row, lists[row.src_lang], lists[row.tgt_lang]):
                if _are_aligned(alignment, old, new) and not _may_be_reworded(row, group, old, new):
                    kind = _KINDS.get(group, CriticalKind.CONTRADICTION)
                    findings.append(difference(kind, row.src, old, row.hyp, new))
    return findings


def find_swapped_numbers(row: Row, alignment: Alignment) -> list[CriticalFinding]:
    """Two numbers that are both kept, but each beside the other's words: "was €5, now €9"."""
    originals, copies = (
        [q for q in read_quantities(text, tag) if q.values and (q.digits or q.is_certain)]
        for text, tag in ((row.src, row.src_tag), (row.hyp, row.tgt_tag))
    )
    if not 2 <= len(originals) == len(copies) <= _MOST_NUMBERS:
        return []
    pairs = [(old, new) for old, new in product(originals, copies) if old.values & new.values]
    if len(pairs) != len(originals):
        return []
    for (first, first_copy), (second, second_copy) in combinations(pairs, 2):
        if first_copy.start > second_copy.start and first.units == second.units:
            fits = [
                _context_match(alignment, old, new)
                for old, new in product((first, second), (first_copy, second_copy))
            ]
            if min(fits[1] - fits[0], fits[2] - fits[3]) > _SWAP_MARGIN:
                texts = [quoted(row.src[slice(*q.span)]) for q in (first, second)]
                reason = f"{texts[0]} and {texts[1]} changed places"
                return [CriticalFinding(CriticalKind.NUMBER, reason, first.span, second_copy.span)]
    return []


def _exchanged(row: Row, source_list: str, target_list: str) -> Iterator[tuple[Span, Span]]:
    """Each meaning that only the source has, with each that only the translation has."""
    in_source = [find_cues(cues, row.src, row.src_lang) for cues in source_list.split(";")]
    if any(in_source):
        in_translation = [find_cues(cues, row.hyp, row.tgt_lang) for cues in target_list.split(";")]
        meanings = list(zip(in_source, in_translation, strict=True))
        lost = [old[0] for old, new in meanings if old and not new]
        added = [cue for old, new in meanings if not old for cue in new]
        yield from product(lost, added)


def _are_aligned(alignment: Alignment, old: Span, new: Span) -> bool:
    """Whether each passage has a token whose best match is in the other."""
    source, translation = alignment
    ours, theirs = source.tokens_in(old), translation.tokens_in(new)
    return bool(
        set(source.cosines[ours].argmax(1)) & set(theirs)
        and set(translation.cosines[theirs].argmax(1)) & set(ours)
    )


def _best_match(alignment: Alignment, old: Span, new: Span) -> float:
    source, translation = alignment
    return float(source.lexical[source.tokens_in(old)][:, translation.tokens_in(new)].max())


def _may_be_reworded(row: Row, group: str, old: Span, new: Span) -> bool:
    """Whether a number or a negation may make up for the change: "a year" as "12 months"."""
    sides = ((row.src, row.src_lang, row.src_tag, old), (row.hyp, row.tgt_lang, row.tgt_tag, new))
    if group == "period":
        return any(
            number.values != {1} and overlap((number.start, number.end + 2), span)
            for text, _, tag, span in sides
            for number in read_quantities(text, tag)
        )
    negations = {
        len(find_cues(language_data("negation")[language]["explicit"], text, language))
        for text, language, _, _ in sides
    }
    return len(negations) > 1


def _context_match(alignment: Alignment, old: Quantity, new: Quantity) -> float:
    """How well the tokens on each side of one number match those on that side of another."""
    source, translation = alignment
    neighbours = zip(_neighbours(source, old.span), _neighbours(translation, new.span), strict=True)
    return max(float(source.lexical[ours, theirs].max(initial=0)) for ours, theirs in neighbours)


def _neighbours(side: AlignedText, span: Span) -> tuple[slice, slice]:
    """The token before a passage and the one after it, unless punctuation stands between."""
    tokens = side.tokens_in(span)
    if not len(tokens):
        return slice(0), slice(0)
    first, end = int(tokens[0]), int(tokens[-1]) + 1
    has_before = first > 0 and not side.text[side.spans[first - 1, 1] : span[0]].strip(" :：")
    has_after = end < len(side.spans) and not side.text[span[1] : side.spans[end, 0]].strip()
    return slice(first - has_before, first), slice(end, end + has_after)

"""Unrelated translations and missing, added or replaced passages, found with an encoder.

A small linear model tells these faults from a clean translation. It is fitted to LaBSE. With
another encoder, only unrelated translations are found.
"""

import math
from dataclasses import dataclass

import regex

from yiming.evaluation.calibration import for_pair, weighted_sum
from yiming.evaluation.encoders.alignment import Alignment
from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.hallucination.length import length_deviation
from yiming.evaluation.hallucination.passages import unmatched_passage
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import quoted, size_of

SHORTEST_ALIGNED = 20
"""Letters that a source needs before its passages are looked at one by one."""
_UNRELATED = 0.4
_PLAINLY_UNMATCHED, _LENIENCE = 0.22, 2.5
"""Where this much of both texts is unmatched, a replacement needs so much less log odds."""
_FAULTS = ("added", "missing", "replaced", "unrelated")
_SENTENCE_BREAK = regex.compile(
    r"(?:[。！？।؟]|(?<=[\p{Ll}\p{Lo}\p{M}\d]{3}|\p{Hangul})[.!?][\"”»'’]?\s)[\s\p{P}]*[\p{Lu}\p{Lo}]"
)


@dataclass(frozen=True)
class Meaning:
    """What the encoder saw in one row, with the least matched passage of each text."""

    features: dict[str, float]
    missing: tuple[int, int] | None = None
    added: tuple[int, int] | None = None


def meaning_of(row: Row, similarity: float, alignment: Alignment | None) -> Meaning:
    if alignment is None:
        return Meaning({"similarity": similarity})
    breaks = len(_SENTENCE_BREAK.findall(row.hyp)) - len(_SENTENCE_BREAK.findall(row.src))
    features = {
        "similarity": similarity,
        "recall": float(alignment[0].best.mean()),
        "precision": float(alignment[1].best.mean()),
        "lexical_recall": float(alignment[0].best_lexical.mean()),
        "lexical_precision": float(alignment[1].best_lexical.mean()),
        "length": min(8.0, max(-8.0, length_deviation(row))),
        "size": math.log(min(size_of(row.src), 300) + 8),
        "more_sentences": float(breaks > 0 and row.src_lang != "th"),
    }
    missing, added = unmatched_passage(*alignment), unmatched_passage(*alignment[::-1])
    for side, passage in (("source", missing), ("translation", added)):
        features |= {f"{side}_{name}": value for name, value in passage.features.items()}
    # A replaced passage leaves both texts with something unmatched.
    features["both_unmatched"] = min(side.features["unmatched_size"] for side in (missing, added))
    return Meaning(features, missing.span, added.span)


def find_wrong_meaning(row: Row, meaning: Meaning, *, passages: bool) -> list[Finding]:
    """Whether the whole is unrelated and, with `passages`, the likeliest fault of a passage."""
    similarity = meaning.features["similarity"]
    fault = _likeliest_fault(row, meaning) if passages else None
    findings = []
    if similarity < _UNRELATED or fault == "unrelated":
        reason = f"the meaning is far from the source's (similarity {similarity:.2f})"
        findings.append(Finding(HallucinationKind.MISTRANSLATED, reason))
    if not meaning.missing or not meaning.added:
        return findings
    missing, added = (
        quoted(row.src[slice(*meaning.missing)]),
        quoted(row.hyp[slice(*meaning.added)]),
    )
    if fault == "replaced" and not findings:
        reason = f"{added} does not match the source, which has {missing}"
        findings.append(
            Finding(HallucinationKind.MISTRANSLATED, reason, meaning.missing, meaning.added)
        )
    if fault == "missing":
        reason = f"nothing in the translation matches {missing}"
        findings.append(Finding(HallucinationKind.UNDER_TRANSLATION, reason, meaning.missing))
    if fault == "added":
        reason = f"nothing in the source matches {added}"
        findings.append(Finding(HallucinationKind.OVER_TRANSLATION, reason, None, meaning.added))
    return findings


def _likeliest_fault(row: Row, meaning: Meaning) -> str | None:
    if not meaning.missing or size_of(row.src) < SHORTEST_ALIGNED:
        return None
    odds = {fault: weighted_sum("faults", fault, meaning.features) for fault in _FAULTS}
    fault = max(odds, key=odds.__getitem__)
    shares = [meaning.features[f"{side}_unmatched_share"] for side in ("source", "translation")]
    is_plain = fault == "replaced" and min(shares) > _PLAINLY_UNMATCHED
    if odds[fault] <= for_pair("fault_limit", row) - _LENIENCE * is_plain:
        return None
    length = meaning.features["length"]
    if fault == "replaced" and abs(length) > 2:  # A replacement would keep the length.
        return "added" if length > 0 else "missing"
    return fault

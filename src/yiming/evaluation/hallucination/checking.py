"""Run every check on rows of translations."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from yiming.errors import InputError
from yiming.evaluation.calibration import probability, weighted_sum
from yiming.evaluation.critical import CriticalFinding, TermRules, exact_findings
from yiming.evaluation.critical.brands import compare_brands
from yiming.evaluation.critical.meaning import find_added_abuse, meaning_findings, suspects_of
from yiming.evaluation.critical.negation import has_negation_cues
from yiming.evaluation.critical.risk import finding_features, head_score
from yiming.evaluation.encoders.alignment import align, similarity
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, Encoder, Encoding, load_encoder
from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.hallucination.length import length_deviation
from yiming.evaluation.hallucination.meaning import find_wrong_meaning, meaning_of
from yiming.evaluation.hallucination.repetition import excess_repetition
from yiming.evaluation.hallucination.results import CheckResult, Verdict
from yiming.evaluation.hallucination.surface import surface_findings
from yiming.evaluation.rows import Row
from yiming.evaluation.text.taboo_lists import built_in_lists
from yiming.evaluation.text.words import size_of
from yiming.languages import LANGUAGES, language_of
from yiming.progress import track

# The risk that a finding brings by itself, whatever the encoder saw.
_RISK_OF = {
    HallucinationKind.REPETITION: 0.8,
    HallucinationKind.UNTRANSLATED: 0.9,
    HallucinationKind.WRONG_LANGUAGE: 0.9,
    HallucinationKind.MISTRANSLATED: 0.3,
    HallucinationKind.PARTLY_UNTRANSLATED: 0.3,
    HallucinationKind.OVER_TRANSLATION: 0.3,
    HallucinationKind.UNDER_TRANSLATION: 0.1,
}
_BY_LENGTH = (HallucinationKind.UNDER_TRANSLATION, HallucinationKind.OVER_TRANSLATION)
_NEED_ALIGNMENT = (
    "negation, opposites, dropped words and most names",
    "missing, added or replaced passages, unless they change the length greatly",
)

Encoded = tuple[Encoder, Encoding, Encoding]
"""An encoder, with its encodings of a source and of the translation."""


class Evidence(NamedTuple):
    """What the checks saw in one row."""

    hallucinations: list[Finding]
    critical: list[CriticalFinding]
    model: str
    """Which models of risk the features suffice for: surface, similarity or alignment."""
    features: dict[str, float]


def check(
    rows: Sequence[Row],
    *,
    embeddings: bool = True,
    encoder: str | None = None,
    terms: TermRules | None = None,
) -> CheckResult:
    """Find hallucinations and critical errors. No reference is needed.

    Without `embeddings`, meaning is not compared and nothing is downloaded.

    >>> result = check([Row("Only $99", "Nur 99 €", "en", "de")], embeddings=False)
    >>> result.verdicts[0].critical_kinds
    ['currency']
    """
    if encoder and not embeddings:
        raise InputError("an encoder is not used without embeddings; drop one of the two options")
    cleaned = [row.cleaned() for row in rows]
    distinct = list(dict.fromkeys(cleaned))
    verdicts: dict[Row, Verdict] = {}
    unchecked = (
        [] if embeddings else ["mistranslation, since embeddings were off", *_NEED_ALIGNMENT]
    )
    model = None
    if embeddings and (readable := list(filter(has_words, distinct))):
        model = loaded = _load(encoder or DEFAULT_ENCODER)
        found = model.map(
            lambda index, sides: check_row(readable[index], terms, (loaded, sides[0], sides[1])),
            [(row.src, row.hyp) for row in readable],
        )
        verdicts = dict(zip(readable, found, strict=True))
        if not model.is_calibrated:
            unchecked = [
                f"{what}, since only LaBSE is calibrated for them" for what in _NEED_ALIGNMENT
            ]
    rest = [row for row in distinct if row not in verdicts]
    verdicts |= {row: check_row(row, terms) for row in track(rest, "checking", len(rest))}
    ordered = [verdicts[row] for row in cleaned]
    return CheckResult(
        Counter(tuple(verdict.kinds) for verdict in ordered),
        Counter(tuple(verdict.critical_kinds) for verdict in ordered),
        (*unchecked, *_language_gaps({(row.src_lang, row.tgt_lang) for row in distinct}, model)),
        ordered,
    )


def _load(encoder: str) -> Encoder:
    try:
        return load_encoder(encoder)
    except InputError as error:
        raise InputError(f"{error}; or do without, with --no-embeddings") from error


def has_words(row: Row) -> bool:
    """Whether both texts have something for an encoder to compare."""
    return bool(size_of(row.src) and size_of(row.hyp))


def check_row(row: Row, terms: TermRules | None = None, encoded: Encoded | None = None) -> Verdict:
    """Check a cleaned row, with the encodings of its source and translation if there are any."""
    return weigh(gather_evidence(row, terms, encoded))


def gather_evidence(
    row: Row, terms: TermRules | None = None, encoded: Encoded | None = None
) -> Evidence:
    """Run every check that applies to a cleaned row."""
    findings = surface_findings(row)
    critical = exact_findings(row, terms) + compare_brands(row) + find_added_abuse(row)
    length = length_deviation(row)
    features = {
        "repetition": excess_repetition(row.src, row.hyp),
        "odd_length": min(8.0, abs(length)),
        "has_no_words": float(bool(findings) and not size_of(row.hyp)),
    }
    model, alignment, suspects = "surface", None, None
    if encoded and has_words(row) and encoded[0].knows(row.src_lang, row.tgt_lang):
        encoder, source, translation = encoded
        alignment = align(row.src, row.hyp, source, translation) if encoder.is_calibrated else None
        model = "alignment" if alignment else "similarity"
        meaning = meaning_of(row, similarity(*encoded), alignment)
        features |= meaning.features
        # Repeats and foreign words would be reported again, as passages without a counterpart.
        passages = all(finding.kind in _BY_LENGTH for finding in findings)
        findings += find_wrong_meaning(row, meaning, passages=passages)
        findings = list({finding.kind: finding for finding in findings}.values())
    if alignment:
        features["head"] = head_score(alignment)
        suspects = suspects_of(row, alignment, length)
        # In a hallucination many words lack a counterpart, so single words are not reported.
        critical += [] if findings else meaning_findings(row, alignment, suspects, critical)
    features |= finding_features(row, critical, suspects)
    features["hallucination"] = float(bool(findings))
    return Evidence(findings, critical, model, features)


def weigh(evidence: Evidence) -> Verdict:
    """The findings of a row with its two risks."""
    findings, critical, model, features = evidence
    risk = critical_risk = 1.0
    if not features["has_no_words"]:
        risk = risk_of(weighted_sum("risk", model, features), findings)
        critical_model = "alignment" if model == "alignment" else "surface"
        critical_risk = probability(weighted_sum("critical_risk", critical_model, features))
    return Verdict(
        tuple(findings), risk, tuple(critical), critical_risk, features.get("similarity")
    )


def risk_of(log_odds: float, findings: Sequence[Finding]) -> float:
    """The risk of a hallucination: a model's output, raised by each finding independently."""
    clean = 1 - probability(log_odds)
    return 1 - clean * math.prod(1 - _RISK_OF[finding.kind] for finding in findings)


def _language_gaps(pairs: Collection[tuple[str, str]], encoder: Encoder | None) -> list[str]:
    """What is not found, or is found less often, in these languages."""
    gaps = []
    for code in sorted({code for pair in pairs for code in pair}):
        is_lacking = {
            "meaning": encoder and not encoder.knows(code),
            "negation": encoder and not has_negation_cues(code),
            "abuse": not built_in_lists().terms(code),
            "smaller changes of length or meaning": code not in LANGUAGES,
        }
        if names := [name for name in is_lacking if is_lacking[name]]:
            gaps.append(f"in {language_of(code).name}, {'; '.join(names)}")
    return gaps

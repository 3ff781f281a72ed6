"""Faults of meaning, found with a multilingual encoder.

A small linear model tells a clean translation from an unrelated one and from one with a passage
missing, added or replaced. It is fitted to LaBSE. Another encoder's similarity is put on LaBSE's
scale, which is enough to find unrelated translations.
"""

import math
from dataclasses import dataclass

import numpy as np
import regex

from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, Encoder, Encoding
from yiming.evaluation.hallucination.alignment import align
from yiming.evaluation.hallucination.calibration import for_pair, weighted_sums
from yiming.evaluation.hallucination.findings import Finding, Kind
from yiming.evaluation.hallucination.length import length_deviation
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data, quoted, size_of

SHORTEST_ALIGNED = 20
"""Letters that a source needs before its passages are looked at one by one."""
_UNRELATED = 0.4
_SENTENCE_BREAK = regex.compile(
    r"(?:[。！？।؟]|(?<=[\p{Ll}\p{Lo}\p{M}\d]{3}|\p{Hangul})[.!?][\"”»'’]?\s)[\s\p{P}]*[\p{Lu}\p{Lo}]"
)
# Sentences and their translations, whose similarities show an encoder's scale.
_PROBES = {
    "Your parcel will arrive on Tuesday.": "Ihr Paket kommt am Dienstag an.",
    "The central bank raised interest rates again.": "央行再次上调了利率。",
    "This jacket is too small for my son.": "Esta chaqueta le queda pequeña a mi hijo.",
    "Heavy rain closed the mountain road.": "Из-за сильного дождя горную дорогу закрыли.",
    "She has played the violin for ten years.": "彼女は10年間バイオリンを弾いています。",
    "Nobody was hurt in the fire.": "لم يصب أحد في الحريق.",
}


@dataclass(frozen=True)
class Meaning:
    """What the encoder saw in one row, with the least matched passage of each side."""

    features: dict[str, float]
    missing: str = ""
    added: str = ""


class MeaningReader:
    """Reads rows with one encoder. `fitted` says whether it is the one that the model knows."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._scale = similarity_scale(encoder)
        self._fitted_scale = language_data("calibration")["similarity_scale"]
        same_scale = bool(np.allclose(self._scale, self._fitted_scale, atol=0.01))
        self.fitted = encoder.name == DEFAULT_ENCODER or same_scale  # LaBSE, or a copy of it.

    def read(self, rows: list[Row]) -> list[Meaning]:
        return self._encoder.map(
            lambda index, encodings: self._read_row(rows[index], *encodings),
            [(row.src, row.hyp) for row in rows],
        )

    def _read_row(self, row: Row, source: Encoding, translation: Encoding) -> Meaning:
        similarity = float(source.vector @ translation.vector)
        if not self.fitted:
            (low, high), (fitted_low, fitted_high) = self._scale, self._fitted_scale
            share = (similarity - low) / (high - low)
            return Meaning({"similarity": fitted_low + share * (fitted_high - fitted_low)})
        sides = align(row, source, translation)
        if sides is None:
            return Meaning({"similarity": similarity})
        breaks = len(_SENTENCE_BREAK.findall(row.hyp)) - len(_SENTENCE_BREAK.findall(row.src))
        features = {
            "similarity": similarity,
            "distance": math.log(1.02 - similarity),
            "length": min(8.0, max(-8.0, length_deviation(row))),
            "size": math.log(min(size_of(row.src), 300) + 8),
            "more_sentences": float(breaks > 0 and row.src_lang != "th"),
        }
        for name, side in zip(("source", "translation"), sides, strict=True):
            features |= {f"{name}_{key}": value for key, value in side.features.items()}
        return Meaning(features, sides[0].stretch, sides[1].stretch)


def similarity_scale(encoder: Encoder) -> tuple[float, float]:
    """An encoder's usual similarity for unrelated sentences, and for translations."""
    sources, translations = (
        np.array([encoding.vector for encoding in encoder.encode(list(texts))])
        for texts in (_PROBES.keys(), _PROBES.values())
    )
    cosines = sources @ translations.T
    return float(cosines[~np.eye(len(_PROBES), dtype=bool)].mean()), float(
        cosines.diagonal().mean()
    )


def find_wrong_meaning(row: Row, meaning: Meaning, *, passages: bool) -> list[Finding]:
    """Whether the whole is unrelated and, with `passages`, the likeliest fault of a passage."""
    similarity = meaning.features["similarity"]
    fault = _likeliest_fault(row, meaning) if passages else None
    missing, added = quoted(meaning.missing), quoted(meaning.added)
    findings = []
    if similarity < _UNRELATED or fault == "unrelated":
        reason = f"the meaning is far from the source's (similarity {max(0, similarity):.2f})"
        findings.append(Finding(Kind.MISTRANSLATED, reason))
    elif fault == "replaced":
        reason = f"{added} does not match the source, which has {missing}"
        findings.append(Finding(Kind.MISTRANSLATED, reason))
    if fault == "missing":
        reason = f"nothing in the translation matches {missing}"
        findings.append(Finding(Kind.UNDER_TRANSLATION, reason))
    if fault == "added":
        findings.append(Finding(Kind.OVER_TRANSLATION, f"nothing in the source matches {added}"))
    return findings


def _likeliest_fault(row: Row, meaning: Meaning) -> str | None:
    odds = weighted_sums("faults", meaning.features)
    if not odds or size_of(row.src) < SHORTEST_ALIGNED:
        return None
    fault = max(odds, key=odds.__getitem__)
    if odds[fault] <= for_pair("fault_limit", row):
        return None
    length = meaning.features["length"]
    if fault == "replaced" and abs(length) > 2:  # A replacement would keep the length.
        return "added" if length > 0 else "missing"
    return fault

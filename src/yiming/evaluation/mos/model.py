"""A trained model of either kind, and the findings that cap any model's score."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.encoders.encoder import Encoder, Encoding
from yiming.evaluation.hallucination import HallucinationKind, Verdict, find_missing_translation
from yiming.evaluation.hallucination.checking import check_row
from yiming.evaluation.mos.card import Card, warn_of_weak_results
from yiming.evaluation.mos.instructed import InstructedModel
from yiming.evaluation.mos.light import LightModel
from yiming.evaluation.mos.scale import TOP
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import size_of
from yiming.progress import log

GENERAL = Path(__file__).with_name("general")

_CEILINGS = {
    HallucinationKind.UNTRANSLATED: 1.0,
    HallucinationKind.WRONG_LANGUAGE: 1.0,
    HallucinationKind.REPETITION: 1.5,
}
_CRITICAL_CEILING = 2.0


@dataclass(frozen=True)
class MosScores:
    """A score from 0 to 5 for each row. A system's score is their mean."""

    scores: list[float]
    signature: str


class MosModel:
    """The model in a folder. Its encoder or language model is loaded when it first predicts."""

    def __init__(self, folder: Path = GENERAL) -> None:
        self.folder = folder.resolve()
        self.card = Card.read(folder)
        kind = LightModel if self.card.kind == "light" else InstructedModel
        self._model = kind(self.folder, self.card)

    @property
    def signature(self) -> str:
        digest = hashlib.sha256()
        for path in sorted([*self.folder.glob("*.npz"), *self.folder.glob("*.safetensors")]):
            digest.update(path.read_bytes())
        return (
            f"model:{self.folder.name}|weights:{digest.hexdigest()[:8]}"
            f"|base:{self.card.base}|reference:{'yes' if self.card.references else 'no'}"
        )

    def require_references(self, rows: Sequence[Row], where: Callable[[int], str]) -> None:
        for index, row in enumerate(rows):
            if self.card.references and not row.ref.strip():
                raise InputError(
                    f"{where(index)} has no ref, which the model in {self.folder} needs; "
                    "add it, or train a model with --no-references"
                )

    def warn_of_untested(self, pairs: set[tuple[str, str]]) -> None:
        if untested := sorted({"-".join(pair) for pair in pairs} - self.card.validated_on.keys()):
            log.warning("the MOS model is not validated on %s", ", ".join(untested))
        warn_of_weak_results(self.card, {"-".join(pair) for pair in pairs})

    def predict(
        self, rows: Sequence[Row], verdicts: Sequence[Verdict] | None = None
    ) -> list[float]:
        """Each row's score, capped by what `check` finds in it.

        A light model on LaBSE shares its one pass of the encoder with the checks. With any other
        model, only the checks that need no embeddings apply. A caller that has
        already checked the rows may give their `verdicts`.
        """
        rows = [row.cleaned() for row in rows]
        self.require_references(rows, lambda index: f"row {index + 1}")
        distinct = list(dict.fromkeys(rows))
        checked = dict(zip(rows, verdicts, strict=True)) if verdicts else {}

        def check_encoded(row: Row, encoder: Encoder, source: Encoding, output: Encoding) -> None:
            if encoder.is_calibrated and row not in checked:
                checked[row] = check_row(row, None, (encoder, source, output))

        wanted = [row for row in distinct if size_of(row.hyp) or not find_missing_translation(row)]
        model = self._model
        predicted = model(wanted, check_encoded) if isinstance(model, LightModel) else model(wanted)
        scores = dict.fromkeys(distinct, 0.0) | dict(zip(wanted, predicted, strict=True))
        checked |= {row: check_row(row) for row in distinct if row not in checked}
        capped = [min(scores[row], _ceiling(row, checked[row])) for row in rows]
        return [round(max(0.0, score), 3) for score in capped]


def _ceiling(row: Row, verdict: Verdict) -> float:
    """The highest score that a row may have, given its findings.

    An encoder sees a copy, another language or a wrong number as close in meaning, and ratings
    hold too few of those for a model to learn otherwise.
    """
    ceilings = [_CEILINGS.get(finding.kind, TOP) for finding in verdict.findings]
    if verdict.kinds == [HallucinationKind.UNTRANSLATED] and _is_citation(row.src):
        ceilings = []
    return min([*ceilings, _CRITICAL_CEILING if verdict.critical else TOP])


def _is_citation(text: str) -> bool:
    """Whether a text is a bibliographic citation, which raters mostly want left as it is."""
    words = text.split()
    listed = text.count(",") >= 2 and text.rstrip().endswith(".")
    return listed and sum(word.islower() for word in words) < 0.3 * len(words)


def load_mos(model: str | Path | None = None) -> MosModel:
    """The model in a folder that `train_mos` wrote, or else the shipped general one."""
    return MosModel(Path(model or GENERAL))


def predict_mos(
    rows: Sequence[Row],
    model: str | Path | None = None,
    *,
    verdicts: Sequence[Verdict] | None = None,
) -> MosScores:
    """Score translations as raters would. A critical error, a copy or another language scores low.

    `verdicts`, one from `check` for each row, save checking the rows again.

    >>> predict_mos([Row("Only $99", "Nur 99 €", "en", "de")]).scores  # doctest: +SKIP
    [2.0]
    """
    loaded = load_mos(model)
    scores = loaded.predict(rows, verdicts)
    loaded.warn_of_untested({(row.src_lang, row.tgt_lang) for row in map(Row.cleaned, rows)})
    return MosScores(scores, loaded.signature)

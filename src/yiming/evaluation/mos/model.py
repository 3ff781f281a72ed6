"""A trained model of either kind, and the faults that hold any model's score down."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.hallucination import Kind, find_missing_translation
from yiming.evaluation.hallucination.repetition import find_repetition
from yiming.evaluation.mos.card import Card
from yiming.evaluation.mos.instructed import InstructedModel
from yiming.evaluation.mos.light import LightModel
from yiming.evaluation.mos.scale import TOP
from yiming.evaluation.rows import Row
from yiming.progress import log

GENERAL = Path(__file__).with_name("general")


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
        self._scores = kind(self.folder, self.card)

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

    def predict(self, rows: Sequence[Row]) -> list[float]:
        rows = [row.cleaned() for row in rows]
        self.require_references(rows, lambda index: f"row {index + 1}")
        ceilings = {row: _ceiling(row) for row in dict.fromkeys(rows)}
        wanted = [row for row, ceiling in ceilings.items() if ceiling]
        scores = dict(zip(wanted, self._scores(wanted), strict=True))
        return [round(max(0.0, min(scores.get(row, 0.0), ceilings[row])), 3) for row in rows]


def _ceiling(row: Row) -> float:
    """Encoders find a copy or another language close in meaning, and ratings hold few of them."""
    if missing := find_missing_translation(row):
        if missing.kind == Kind.UNDER_TRANSLATION:
            return 0.0
        return TOP if missing.kind == Kind.UNTRANSLATED and _is_citation(row.src) else 1.0
    return 1.5 if find_repetition(row.src, row.hyp) else TOP


def _is_citation(text: str) -> bool:
    """Names and titles between commas, with a full stop. Raters mostly want those left alone."""
    words = text.split()
    listed = text.count(",") >= 2 and text.rstrip().endswith(".")
    return listed and sum(word.islower() for word in words) < 0.3 * len(words)


def load_mos(model: Path | None = None) -> MosModel:
    """The model in a folder that `train_mos` wrote, or else the shipped general one."""
    return MosModel(Path(model or GENERAL))


def predict_mos(rows: Sequence[Row], model: Path | None = None) -> MosScores:
    """Score translations as raters would. Empty, copied and wrong-language output scores low."""
    loaded = load_mos(model)
    scores = loaded.predict(rows)
    loaded.warn_of_untested({(row.src_lang, row.tgt_lang) for row in map(Row.cleaned, rows)})
    return MosScores(scores, loaded.signature)

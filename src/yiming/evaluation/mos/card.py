"""A model folder's `mos.json`: what kind of model it holds, and how well that did."""

import json
import math
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from yiming.errors import InputError
from yiming.evaluation.files import read_versioned
from yiming.evaluation.mos.correlation import Correlation, figure
from yiming.formats import atomic_path
from yiming.progress import log

FORMAT = 1
CARD = "mos.json"


class Result(BaseModel):
    """The model and its baselines on the held-out rows of one language pair."""

    rows: int
    metrics: dict[str, Correlation]


class Card(BaseModel):
    format: int = FORMAT
    kind: Literal["light", "llm"]
    base: str
    """The encoder or the language model."""
    layers: int | None = Field(None, ge=1)
    references: bool
    trained_on: dict[str, int]
    """Rows by language pair."""
    validated_on: dict[str, Result] = {}

    @classmethod
    def read(cls, folder: Path) -> "Card":
        cure = "name a folder that `yiming mos train` wrote"
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} has no {CARD}; {cure}")
        return read_versioned(folder / CARD, json.loads, cls, FORMAT, cure)

    def write(self, folder: Path) -> None:
        with atomic_path(folder / CARD) as temporary:
            temporary.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def warn_of_weak_results(card: Card, pairs: set[str] | None = None) -> None:
    """Warn of each language pair on whose test rows the model did not show that it works."""
    for pair, result in card.validated_on.items():
        if pairs is not None and pair not in pairs:
            continue
        found = {name: each.pearson or 0.0 for name, each in result.metrics.items()}
        own, best = found.get("model", 0.0), max(found, key=found.__getitem__)
        measured = f"Pearson {figure(own)} on {result.rows:,} test rows of {pair}"
        # About two standard errors: a smaller correlation is within the reach of chance.
        if own < min(0.9, max(0.1, 2 / math.sqrt(result.rows + 1))):
            log.warning("do not rely on this model: %s may be chance; rate more rows", measured)
        elif found[best] > own + 0.05:
            log.warning(
                "%s does better (%s) than this model's %s", best, figure(found[best]), measured
            )

"""A model folder's `mos.json`: what kind of model it holds, and how well that did."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from yiming.errors import InputError
from yiming.evaluation.files import read_versioned
from yiming.evaluation.mos.correlation import Correlation
from yiming.formats import atomic_path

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

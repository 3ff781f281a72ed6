"""An ablation's configuration file."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, field_validator, model_validator

from yiming.evaluation.files import STRICT, read_versioned
from yiming.llm.lora import LoraSettings
from yiming.names.prompts import Variant
from yiming.training.compact.settings import Schedule, Shape

FORMAT = 1


class PlanRow(BaseModel):
    """One system: an `engine` as it is, or a `variant` to train, compact or by LoRA on a `base`."""

    model_config = STRICT

    label: str = ""
    engine: str = ""
    variant: str = ""
    base: str = ""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.engine) == bool(self.variant) or (self.base and self.engine):
            raise ValueError("a row has either an engine, or a variant and perhaps a base")
        return self

    @field_validator("variant")
    @classmethod
    def _known(cls, variant: str) -> str:
        return str(Variant.parse(variant))

    @property
    def title(self) -> str:
        return self.label or self.engine or f"{self.base} {self.variant}".strip()


class Experiment(BaseModel):
    """Rows that learn from the same examples and are scored on the same tests."""

    model_config = STRICT

    title: str
    derived: bool = False
    """Whether the training examples include derived names."""
    tests: list[str] = Field(min_length=1)
    rows: list[PlanRow] = Field(min_length=1)


class Plan(BaseModel):
    model_config = STRICT

    train: list[str] = Field(min_length=1)
    shape: Shape = Shape()
    schedule: Schedule = Schedule()
    lora: LoraSettings | None = None
    experiments: list[Experiment] = Field(min_length=1)


def read_plan(path: Path) -> Plan:
    cure = f"start the file with format = {FORMAT}"
    return read_versioned(path, tomllib.loads, Plan, FORMAT, cure)

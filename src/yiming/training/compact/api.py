"""Training the compact model from files. PyTorch is imported only when a function is called."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from yiming.engines.compact import SHIPPED
from yiming.errors import require_extra
from yiming.names.prompts import DEFAULT_VARIANT, Variant
from yiming.training.compact.settings import ADAPTATION, Distillation, Schedule
from yiming.training.pairs import Pair, read_train_and_dev
from yiming.training.scoring import BeforeAndAfter

Tables = str | Path | Sequence[str | Path]


def train_compact(
    tables: Tables,
    folder: str | Path,
    *,
    dev: str | Path | None = None,
    variant: str | None = None,
    steps: int = Schedule.steps,
    batch: int = Schedule.batch,
    teachers: int = 0,
    checkpoint_every: int = Schedule.checkpoint_every,
    seed: int = 0,
    encoding: str | None = None,
) -> None:
    """Train an engine from nothing into `folder`, going on from a checkpoint there.

    `dev` gives the scores shown while training, and calibrates the confidence. With `teachers`,
    that many larger models are trained first; the engine learns from their answers, and stores
    those for common words.

    >>> train_compact("examples/approved.csv", "new-model")  # doctest: +SKIP
    """
    require_extra("models", "torch")
    from yiming.training.compact.scratch import train_on_pairs

    schedule = Schedule(steps, batch, checkpoint_every=checkpoint_every, seed=seed)
    distillation = Distillation(teachers) if teachers else None
    prompts = Variant.parse(variant) if variant else DEFAULT_VARIANT
    train_on_pairs(
        *_read(tables, dev, encoding),
        Path(folder),
        variant=prompts,
        schedule=schedule,
        distillation=distillation,
    )


def adapt_compact(
    tables: Tables,
    folder: str | Path,
    *,
    dev: str | Path | None = None,
    base: str | Path | None = None,
    steps: int = ADAPTATION.steps,
    encoding: str | None = None,
) -> BeforeAndAfter:
    """Teach approved names to the shipped model, or to the one in `base`, into `folder`.

    >>> scores = adapt_compact("examples/approved.csv", "our-model")  # doctest: +SKIP
    """
    require_extra("models", "torch")
    from yiming.training.compact.adaptation import adapt_to_pairs

    schedule = replace(ADAPTATION, steps=steps)
    return adapt_to_pairs(
        *_read(tables, dev, encoding), Path(folder), base=Path(base or SHIPPED), schedule=schedule
    )


def _read(
    tables: Tables, dev: str | Path | None, encoding: str | None
) -> tuple[list[Pair], list[Pair]]:
    paths = [Path(tables)] if isinstance(tables, str | Path) else list(map(Path, tables))
    return read_train_and_dev(paths, Path(dev) if dev else None, encoding=encoding)

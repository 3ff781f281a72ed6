"""A LoRA run's settings, and the record in its folder by which it is recognised and resumed."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from yiming.errors import InputError
from yiming.formats import write_text
from yiming.versions import check_version

FORMAT = 1


@dataclass(frozen=True)
class LoraSettings:
    """Training ends after `epochs`, or after `minutes` of steps if that comes first."""

    epochs: int = 3
    batch_size: int = 4
    learning_rate: float = 3e-4
    warmup_steps: int = 20
    rank: int = 16
    minutes: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "rank", "minutes"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name.replace('_', ' ')} is {value}; give a number above zero")


class DevScore(NamedTuple):
    """The training loss and the dev score, if there is one, after some steps."""

    steps: int
    loss: float
    score: float | None


@dataclass
class LoraRun:
    """How far a run has come. `run` is a digest of its base model, settings and examples."""

    FILE: ClassVar[str] = "training.json"

    run: str
    steps: int = 0
    examples: int = 0
    seconds: float = 0.0
    loss: float = 0.0
    evaluations: list[DevScore] = field(default_factory=list)
    finished: bool = False

    @classmethod
    def of(cls, folder: Path, run: str) -> "LoraRun":
        """The state of `run` in `folder`. A folder that holds anything else is refused."""
        path = folder / cls.FILE
        if path.is_file():
            state = cls._parse(path.read_bytes(), path)
            if state.run == run or not (state.finished or any(folder.rglob("*.safetensors"))):
                return state if state.run == run else cls(run)
            raise InputError(
                f"{folder} holds a run with other data or settings; choose another folder"
            )
        if folder.is_file() or any(folder.glob("*")):
            raise InputError(f"{folder} is not an empty folder; choose another for the model")
        return cls(run)

    @classmethod
    def _parse(cls, text: bytes, path: Path) -> "LoraRun":
        try:
            fields = json.loads(text)
            check_version(path, fields.pop("format"), FORMAT)
            evaluations = [DevScore(*row) for row in fields.pop("evaluations")]
            return cls(**fields, evaluations=evaluations)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"{path} is damaged; train into another folder") from None

    def save(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        write_text(folder / self.FILE, json.dumps({"format": FORMAT, **asdict(self)}))

    def record(self, examples: int, loss: float, seconds: float) -> None:
        """Count one step. `self.loss` is a moving mean over about twenty."""
        self.steps += 1
        self.examples += examples
        self.seconds += seconds
        self.loss += (loss - self.loss) / min(self.steps, 20)

    @property
    def best(self) -> DevScore:
        """The evaluation whose adapter is kept: the highest score, and the latest of equals."""

        def merit(evaluation: DevScore) -> tuple[float, int]:
            score = evaluation.score
            return -math.inf if score is None or math.isnan(score) else score, evaluation.steps

        return max(self.evaluations, key=merit)

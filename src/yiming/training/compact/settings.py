"""The size of a compact model and the length of its training."""

from dataclasses import astuple, dataclass

from yiming.errors import InputError


@dataclass(frozen=True)
class Shape:
    """A deep encoder and a shallow decoder: the decoder runs once for each beam and character."""

    width: int = 256
    encoder_layers: int = 4
    decoder_layers: int = 2
    feed_forward: int = 768
    heads: int = 4

    def __post_init__(self) -> None:
        if min(astuple(self)) <= 0 or self.width % self.heads:
            raise InputError("every size must be above 0, and the width a multiple of the heads")


@dataclass(frozen=True)
class Schedule:
    steps: int = 4600
    batch: int = 512
    rate: float = 3e-3
    dropout: float = 0.1
    halfway_share: float = 0.5
    """The share of the halfway weights in the result. The last ones alone fit too closely."""
    checkpoint_every: int = 500
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.steps, self.batch, self.rate, self.checkpoint_every) <= 0 or self.seed < 0:
            raise InputError("steps, batch, rate and checkpoint-every must be above 0")
        if not (0 <= self.dropout < 1 and 0 <= self.halfway_share <= 1):
            raise InputError("dropout and halfway_share are shares; give them between 0 and 1")

    def rate_at(self, step: int) -> float:
        """A short warm-up, then a straight line down to nothing."""
        return self.rate * min((step + 1) / (0.02 * self.steps), 1 - step / self.steps, 1.0)


ADAPTATION = Schedule(steps=200, batch=256, rate=5e-4, halfway_share=0.0, checkpoint_every=100)


@dataclass(frozen=True)
class Distillation:
    """How many teachers there are, and the size and training of each."""

    teachers: int
    shape: Shape = Shape(width=384, encoder_layers=4, decoder_layers=3, feed_forward=1152, heads=6)
    schedule: Schedule = Schedule(steps=1200, batch=2048, rate=4e-3, dropout=0.2, halfway_share=0.3)

    def __post_init__(self) -> None:
        if self.teachers <= 0:
            raise InputError("teachers must be above 0")

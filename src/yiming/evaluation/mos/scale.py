"""The scale that people rated on, and its map to the 0 to 5 of a mean opinion score."""

from dataclasses import dataclass

from yiming.errors import InputError
from yiming.formats.values import number_of

TOP = 5.0


@dataclass(frozen=True)
class Scale:
    """From the worst rating to the best, either of which may be the larger number."""

    low: float = 0.0
    high: float = TOP

    @classmethod
    def parse(cls, text: str) -> "Scale":
        ends = [number_of(end) for end in text.split(":")]
        match ends:
            case [float(low), float(high)] if low != high:
                return cls(low, high)
        raise InputError(f"cannot read the scale {text!r}; write it as LOW:HIGH, such as 0:100")

    def __str__(self) -> str:
        return f"{self.low:g}:{self.high:g}"

    def rating(self, text: str, where: str) -> float:
        """The rating in a cell, which must be a number on this scale."""
        rating = number_of(text)
        if rating is None or not 0 <= self.mos(rating) <= TOP:
            raise InputError(
                f"{where}: the rating {text[:40]!r} is not on the scale {self}; "
                "correct it, or give the scale with --scale LOW:HIGH"
            )
        return rating

    def mos(self, rating: float) -> float:
        return (rating - self.low) / (self.high - self.low) * TOP

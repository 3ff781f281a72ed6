"""What a model or another system says to one prompt."""

import re
from typing import NamedTuple


class Reply(NamedTuple):
    """An answer, or the reason why there is none."""

    text: str = ""
    error: str = ""
    probability: float | None = None
    """The product of the tokens' probabilities, where the model gives them."""
    truncated: bool = False
    """The answer ran into the limit on tokens."""


def thinking_end(text: str) -> int:
    """Where a reasoning model's last thinking block closes; 0 if none does."""
    return max((tag.end() for tag in re.finditer("</think(?:ing)?>", text)), default=0)


def without_thinking(text: str) -> str:
    """The answer after a reasoning model's thinking block; nothing if the block never closes."""
    return re.split("<think(?:ing)?>", text[thinking_end(text) :])[0].strip()

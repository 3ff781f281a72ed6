"""Work that can be done anywhere, a batch at a time."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl


class Needs(Enum):
    """What one worker uses."""

    CORE = auto()
    MACHINE = auto()
    """For a large model that keeps all cores busy by itself, or one that is served."""
    GPU = auto()
    """A GPU where there is one, and otherwise a machine."""


class Task(NamedTuple):
    label: str
    function: Callable[[pl.DataFrame], pl.DataFrame]
    """It is pickled once for each worker, and loads its model when it is first called."""
    signature: str = ""
    """Changes whenever the results may, apart from their batch and Yiming itself."""
    needs: Needs = Needs.CORE

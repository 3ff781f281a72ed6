"""What the readers of both encodings give: objects with the positions of their members."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Tags = dict[str, str]
Bounds = tuple[float, float, float, float]
Position = tuple[float, float]
Wanted = Callable[[Any], bool]
"""Says from an object's tags whether to read it. It may use `in` and `get` on them."""

NAME_KEYS = ("name", "name:en")


class OsmObject(NamedTuple):
    """An extract may lack members that lie outside it; their positions are left out."""

    id: str
    """Such as n123, w123 or r123."""
    tags: Tags
    nodes: list[Position]
    """A node's own position, or those of the nodes of a way or a relation."""
    ways: Sequence[list[Position]] = ()
    """The nodes of each way of a relation."""

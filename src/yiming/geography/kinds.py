"""The kinds of feature that a map tells apart, from data/kinds.toml."""

import math
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from yiming.geography.category_tables import DATA, best_match

LAND = "#f7f4ed"
BEYOND = "#e6e3dc"
"""What lies outside an extract."""
NOTE = "中文地名为译名草稿 Chinese names are unofficial drafts"
SIMPLIFIED_CHINESE = (
    "Noto Sans CJK SC", "Source Han Sans SC", "Source Han Sans CN", "Noto Sans SC", "PingFang SC",
    "Hiragino Sans GB", "Microsoft YaHei", "DengXian", "SimHei", "Heiti SC", "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei", "Noto Serif CJK SC", "SimSun", "Songti SC",
)  # fmt: skip
"""The fonts in which labels are set, the best first."""


class FeatureKind(NamedTuple):
    """One entry of kinds.toml, which describes the fields."""

    name: str
    match: Sequence[str]
    hidden: bool = False
    fill: str | None = None
    stroke: str | None = None
    casing: str | None = None
    dash: Sequence[float] | None = None
    width: float = 0
    drawn_from: float = 0
    drawn_until: float = 24
    dot: str = "#aaa49a"
    marker: str = "circle"
    ink: str = "#45413b"
    size: float = 12
    bold: bool = False
    shield: str | None = None
    legend: Sequence[str] = ()

    def width_at(self, zoom: float) -> float:
        """A line's pixels. A road widens as a real one would, and a path or a railway hardly."""
        growth = 1.4 if self.casing or zoom < 15 else 1.1
        return max(0.6, self.width * math.pow(growth, min(3, zoom - 15)))


KINDS = [
    FeatureKind(name, **fields)
    for name, fields in tomllib.loads((DATA / "kinds.toml").read_text("utf-8")).items()
]
_MATCHES = {match: number for number, kind in enumerate(KINDS) for match in kind.match}
KIND_NUMBERS = {kind.name: number for number, kind in enumerate(KINDS)}


@cache
def kind_number(category: str) -> int:
    """The position in KINDS of a category in any of the forms that a row may have."""
    found = best_match(_MATCHES, category)
    return KIND_NUMBERS["other"] if found is None else found


def kind_below_ground(category: str) -> int:
    """A road in a tunnel is drawn as one. A buried river, railway or footway is not drawn."""
    is_road = KINDS[kind_number(category)].casing or kind_number(category) == KIND_NUMBERS["tunnel"]
    return KIND_NUMBERS["tunnel" if is_road and category != "highway=service" else "hidden"]

"""What a file says of its features besides their names, in columns or in OpenStreetMap tags."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yiming.formats import Table
from yiming.formats.table import number_of

_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,\s'](?=\d{3}(?!\d))")
_NAME_IN_A_LANGUAGE = re.compile(r"name:[a-z]{2,3}(-\w+)?")
_NO_VALUE = frozenset({"", "no", "-99", "-9999"})


class Attributes:
    """A table's columns and its `tags`, read alike: `wikidata` may be either."""

    def __init__(self, table: Table) -> None:
        self._table = table
        cells = table.frame["tags"].to_list() if "tags" in table.frame.columns else []
        self._tags = list(map(_tags_in, cells))
        self._keys = {key for tags in self._tags for key in tags}

    def texts(self, *keys: str) -> list[str]:
        """Each row's first value under any of these keys. "no" counts as none."""
        sources = [self._table.texts(column) for column in self._table.matching(keys)]
        for key in keys:
            if key in self._keys:
                sources.append([str(tags.get(key) or "") for tags in self._tags])
        if not sources:
            return [""] * len(self._table)
        return [
            next((text for text in map(str.strip, row) if text not in _NO_VALUE), "")
            for row in zip(*sources, strict=True)
        ]

    def has(self, *keys: str) -> NDArray[np.bool_]:
        return np.array(list(map(bool, self.texts(*keys))), dtype=bool)

    def numbers(self, *keys: str) -> NDArray[np.float64]:
        """Like `texts`, with NaN for what is no number: a rank is never worth refusing a file."""
        texts = self.texts(*keys)
        numbers = {text: number_of(_THOUSANDS_SEPARATOR.sub("", text)) for text in set(texts)}
        return np.array([numbers[text] for text in texts], dtype=float)

    def language_counts(self) -> NDArray[np.float64]:
        """In how many languages other than English each feature has been given a name."""
        counts = np.zeros(len(self._table))
        keys = {*self._table.frame.columns, *self._keys} - {"name:en"}
        foreign = set(filter(_NAME_IN_A_LANGUAGE.fullmatch, keys))
        for column in foreign.intersection(self._table.frame.columns):
            counts += list(map(bool, self._table.texts(column)))
        if self._tags:
            counts += [len(foreign.intersection(tags)) for tags in self._tags]
        return counts

    def underground(self) -> NDArray[np.bool_]:
        """Which features run in a tunnel or a culvert. A passage through a building is neither."""
        rows = zip(*map(self.texts, ("tunnel", "layer", "location")), strict=True)
        return np.array([is_underground(*row) for row in rows], dtype=bool)


def is_underground(tunnel: str, layer: str, location: str) -> bool:
    """Whether the values of these three OpenStreetMap keys put a way under the ground."""
    if tunnel in ("building_passage", "covered"):
        return False
    # Layer -1 alone often means only that a bridge passes over.
    is_deep = layer.startswith("-") and layer != "-1"
    return tunnel not in ("", "no", "F", "0") or is_deep or location == "underground"


def _tags_in(cell: Any) -> Mapping[str, Any]:
    """Tags are an object in an extract, and its JSON in the formats that have no objects."""
    if isinstance(cell, str) and cell.startswith("{"):
        try:
            cell = json.loads(cell)
        except ValueError:  # A shapefile cuts long text short.
            return {}
    return cell if isinstance(cell, dict) else {}

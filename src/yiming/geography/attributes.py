"""What a file says of its features besides their names, in columns or in OpenStreetMap tags."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yiming.formats import Table
from yiming.formats.nested import tags_in
from yiming.formats.values import number_of
from yiming.names.records import Place

UNDERGROUND_KEYS = ("tunnel", "layer", "location")
_ALIAS_KEYS = ("name", "alt_name", "short_name", "official_name", "old_name", "loc_name", "namealt")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,\s'](?=\d{3}(?!\d))")
_NAME_IN_A_LANGUAGE = re.compile(r"name:[a-z]{2,3}(-\w+)?")
_NO_VALUE = frozenset({"", "no", "-99", "-9999"})


class Attributes:
    """A table's columns and its `tags`, read alike: `wikidata` may be either."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._tags = tags_in(table)
        self._keys = {key for tags in self._tags for key in tags}

    def texts(self, *keys: str) -> list[str]:
        """Each row's first value under any of these keys. "no" counts as none."""
        sources = [self._table.texts(column) for column in self._table.matching(keys)]
        for key in keys:
            if key in self._keys:
                sources.append([tags.get(key, "") for tags in self._tags])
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
        if foreign & self._keys:
            counts += [len(foreign.intersection(tags)) for tags in self._tags]
        return counts

    def underground(self) -> NDArray[np.bool_]:
        """Which features run in a tunnel or a culvert. A passage through a building is neither."""
        rows = zip(*map(self.texts, UNDERGROUND_KEYS), strict=True)
        return np.array([is_underground(*row) for row in rows], dtype=bool)


def aliases_of(table: Table, places: Sequence[Place]) -> dict[int, list[str]]:
    """The other names by which a row may be looked for: short, official, local and former ones."""
    aliases: dict[int, list[str]] = defaultdict(list)
    attributes = Attributes(table)
    for key in _ALIAS_KEYS:
        for row, text in enumerate(attributes.texts(key)):
            if text and text != places[row].name:
                aliases[row] += text.split(";")
    return dict(aliases)


def is_underground(tunnel: str, layer: str, location: str) -> bool:
    """Whether the values of these three OpenStreetMap keys put a way under the ground."""
    if tunnel in ("building_passage", "covered"):
        return False
    # Layer -1 alone often means only that a bridge passes over.
    is_deep = layer in ("-2", "-3", "-4", "-5")
    return (
        tunnel.lower() not in ("", "no", "f", "false", "0") or is_deep or location == "underground"
    )

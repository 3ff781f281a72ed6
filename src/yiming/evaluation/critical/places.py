"""Countries and large cities that became others. An encoder finds any two of them nearly alike."""

from collections.abc import Iterator
from functools import cache

from yiming.evaluation.critical.cldr import cldr_locale
from yiming.evaluation.critical.findings import Span
from yiming.evaluation.critical.phrases import PhraseTable, fold
from yiming.evaluation.rows import Row

_SAME_COUNTRY = {"HK": "CN", "MO": "CN", "CD": "CG", "KP": "KR", "SS": "SD", "UM": "US"}
"""Regions whose short name is often that of another."""


def exchanged_places(row: Row) -> Iterator[tuple[Span, Span]]:
    """Each place that only the source names, with each like it that only the translation does."""
    if originals := _places_in(row.src, row.src_tag):
        copies = _places_in(row.hyp, row.tgt_tag)
        for old in sorted(originals.keys() - copies.keys()):
            for new in sorted(copies.keys() - originals.keys()):
                if ("/" in old) == ("/" in new):
                    yield originals[old], copies[new]


def _places_in(text: str, tag: str) -> dict[str, Span]:
    """Where a text names each place, by its region's code or its time zone."""
    folded, table, end = fold(text), _place_names(tag), 0
    found: dict[str, Span] = {}
    for start in table.starts(folded):
        if start >= end and not text[start].islower() and (match := table.word_at(folded, start)):
            end = match.end
            found |= dict.fromkeys(match.meanings, (start, end))
    return found


@cache
def _place_names(tag: str) -> PhraseTable[str]:
    """CLDR names every country, and the city of every time zone."""
    locale = cldr_locale(tag)
    table: PhraseTable[str] = PhraseTable()
    for code, name in locale.territories.items():
        if code.isalpha() and len(name) > 1:
            table.add(name, _SAME_COUNTRY.get(code, code))
    for zone in cldr_locale("ru").time_zones:  # A language lists only the names that it changes.
        if not zone.startswith(("Etc", "Antarctica")):
            own = locale.time_zones.get(zone, {}).get("city")
            table.add(own or zone.rpartition("/")[2].replace("_", " "), zone)
    return table

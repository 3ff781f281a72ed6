"""What the search for links needs to know of each name, as columns."""

import zlib
from collections.abc import Sequence

import polars as pl

from yiming.graph.lending import short_specifics, specific_of
from yiming.names.places import frame_of_places, parse_places
from yiming.names.records import Place
from yiming.names.words import LINKING_WORDS, PUNCTUATION, words_key

MAX_WORDS = 40
"""How far into a name a borrowed part is looked for."""
_BREAKS = PUNCTUATION | LINKING_WORDS


def describe(places: Sequence[Place]) -> pl.DataFrame:
    """A row for each place, with its fields and:

    | Column | Holds |
    | `words`, `key` | The name's words, joined by spaces, and its `name_key` |
    | `specific`, `short` | The key of the specific, and of its short forms, joined by `|` |
    | `generic`, `kind` | The generic in lower case, and the canonical category |
    | `phrases` | Bit n is set if word n of the key follows punctuation or a word such as "at" |
    | `checksum` | A hash of the row, which puts rows at one position in a fixed order |
    """
    parsed = parse_places(places)
    words = [name.words for name in parsed]
    specifics = list(map(specific_of, parsed))
    texts = {
        "words": list(map(" ".join, words)),
        "key": list(map(words_key, words)),
        "specific": specifics,
        "short": list(map("|".join, map(short_specifics, parsed, specifics))),
        "generic": [name.generic.lower() for name in parsed],
        "kind": [name.category for name in parsed],
    }
    return frame_of_places(places).with_columns(
        *(pl.Series(name, column, pl.String) for name, column in texts.items()),
        phrases=pl.Series(list(map(_phrases, words)), dtype=pl.Int64),
        checksum=pl.Series(list(map(_checksum, places)), dtype=pl.UInt64),
    )


def _checksum(place: Place) -> int:
    """The name's hash is in the high bits, so that new ids do not change a map's links."""
    return zlib.crc32(place.name.encode()) << 32 | zlib.crc32("\0".join(place[:6]).encode())


def _phrases(words: tuple[str, ...]) -> int:
    if _BREAKS.isdisjoint(words):
        return 0
    keyed = [index for index, word in enumerate(words) if word not in PUNCTUATION][:MAX_WORDS]
    return sum(1 << bit for bit, index in enumerate(keyed) if index and words[index - 1] in _BREAKS)

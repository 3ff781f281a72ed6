"""The parts that names can lend, and the runs of words that may be borrowed, as columns.

Both come from a frame of `Features.described`. A part is known by the hash of its key.
"""

import polars as pl

from yiming.graph.descriptions import MAX_WORDS
from yiming.graph.lending import QUALIFIERS, generics
from yiming.names.lexicon import MEANINGS, MODIFIERS, Kind, modifiers_of
from yiming.names.records import Relation
from yiming.names.words import LINKING_WORDS

RELATIONS = (Relation.FULL, Relation.GENERIC, Relation.SPECIFIC)
"""Relations by their number in arrays. Of two parts of one length, the earlier relation wins."""
FULL, GENERIC, SPECIFIC = range(3)
ORDINARY_WORDS = sorted({*MEANINGS, *LINKING_WORDS, *(m.english.lower() for m in MODIFIERS)})

# A pub called The Saint lends nothing to Saint Bride Street, nor East Village to East 3rd Street.
_NO_NAMES = sorted({"", *QUALIFIERS, *modifiers_of(Kind.SAINT)})
_LONGEST_PART = 12
_KIND = ["generic", "kind"]
# Four times a part, plus a relation, still fits a signed integer.
_PART = (pl.col("text").hash() // 8).cast(pl.Int64).alias("part")


def lent_parts(names: pl.DataFrame) -> pl.DataFrame:
    """Each `position` with every `part` that it can lend, and the `relation` that would be."""
    names = names.with_columns(whole=pl.col("key").str.strip_prefix("the "))
    kinds = names.select("generic", "kind").unique().iter_rows()
    short_generics = pl.DataFrame(
        [(*kind, text) for kind in kinds for text in generics(*kind)],
        dict.fromkeys(("generic", "kind", "text"), pl.String),
        orient="row",
    )
    whole, specific, short = pl.col("whole"), pl.col("specific"), pl.col("short")
    # A name such as Red Lion is translated, so it has no transcription to lend.
    only_image = (specific == "") & (pl.col("generic") == "")
    has_specific = ~specific.is_in(_NO_NAMES) & (specific != whole)
    shortened = names.filter(short != "").select("position", text=short.str.split("|"))
    lent = (
        (FULL, names.filter(~whole.is_in(_NO_NAMES), ~only_image).rename({"whole": "text"})),
        (SPECIFIC, names.filter(has_specific).rename({"specific": "text"})),
        (SPECIFIC, shortened.explode("text")),
        (GENERIC, names.select("position", "generic", "kind").join(short_generics, on=_KIND)),
    )
    return pl.concat(
        frame.select("position", _PART, relation=pl.lit(relation, pl.Int8))
        for relation, frame in lent
    )


def word_runs(names: pl.DataFrame) -> pl.DataFrame:
    """Every run of words in each name: its `position`, `part`, and the fields of `Candidates`."""
    word, start = pl.col("word"), pl.col("start")
    words = (
        names.filter(pl.col("key") != "")
        .with_columns(word=pl.col("key").str.split(" ").list.head(MAX_WORDS))
        .select(
            "position",
            "word",
            "phrases",
            specific=" " + pl.col("specific") + " ",
            generic=" " + pl.col("generic") + " ",
            specific_size=pl.col("specific").str.count_matches(" ", literal=True) + 1,
            qualified=word.list.first().is_in(sorted(QUALIFIERS)),
            size=word.list.len().cast(pl.Int64),
            start=pl.int_ranges(word.list.len()),
        )
        .explode("word", "start")
        .with_row_index("at")
    )
    own = pl.concat([pl.Series([0]), (~words["word"].is_in(ORDINARY_WORDS)).cast(int).cum_sum()])
    runs = words.with_columns(text=word)
    found = [_measured(runs, 1, own)]
    for length in range(2, _LONGEST_PART + 1):
        runs = runs.filter(start + length <= pl.col("size"))
        if runs.is_empty():
            break
        runs = runs.with_columns(text=runs["text"] + " " + words["word"][runs["at"] + length - 1])
        found.append(_measured(runs, length, own))
    return pl.concat(found)


def _measured(runs: pl.DataFrame, length: int, own: pl.Series) -> pl.DataFrame:
    """`own` counts the words that are not in the lexicon, up to each word of all names."""
    start, padded = pl.col("start"), " " + pl.col("text") + " "
    first = runs["at"] - runs["start"]
    marks = [own[at] for at in (first, runs["at"], runs["at"] + length, first + runs["size"])]
    inside = pl.col("specific").str.contains(padded, literal=True)
    generic = pl.col("generic")
    overlaps = padded.str.contains(generic, literal=True) | generic.str.contains(
        padded, literal=True
    )
    counts: dict[str, pl.Expr | pl.Series] = {
        "start": start,
        "length": pl.lit(length),
        "own_before": marks[1] - marks[0],
        "own_within": marks[2] - marks[1],
        "own_after": marks[3] - marks[2],
    }
    return runs.select(
        "position",
        _PART,
        **{name: count.cast(pl.Int8) for name, count in counts.items()},
        inside=inside,
        takes_generic=overlaps,
        leading=start <= pl.col("qualified"),
        extended=length < pl.col("specific_size"),
        opens_phrase=pl.col("phrases") // pl.lit(2, pl.Int64).pow(start) % 2 == 1,
    ).with_columns(takes_generic=pl.col("takes_generic") & ~pl.col("inside"))

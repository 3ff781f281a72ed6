"""The parts that names can lend, and the runs of words that may be borrowed, as columns.

Both are made from a frame of `MapFeatures.described`. A part is stored as the hash of its key, so
that origins and derived names can be joined on an integer.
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

# These are too slight to be an origin. Saint Bride Street is not named after a pub called The
# Saint, nor East 3rd Street after East Village.
_NEVER_ORIGINS = sorted({"", *QUALIFIERS, *modifiers_of(Kind.SAINT)})
_LONGEST_PART = 12
_KIND = ["generic", "kind"]
# Three bits are dropped so that `part * 4 + relation` still fits a signed 64-bit integer.
_PART = (pl.col("text").hash() // 8).cast(pl.Int64).alias("part")


def lent_parts(names: pl.DataFrame) -> pl.DataFrame:
    """A row for each part that a name can lend: its `position`, `part` and `relation`."""
    names = names.with_columns(whole=pl.col("key").str.strip_prefix("the "))
    kinds = names.select("generic", "kind").unique().iter_rows()
    short_generics = pl.DataFrame(
        [(*kind, text) for kind in kinds for text in generics(*kind)],
        dict.fromkeys(("generic", "kind", "text"), pl.String),
        orient="row",
    )
    whole, specific, short = pl.col("whole"), pl.col("specific"), pl.col("short")
    # A name such as Red Lion is translated, so it has no transcription to lend.
    is_translated = (specific == "") & (pl.col("generic") == "")
    lends_whole = ~whole.is_in(_NEVER_ORIGINS) & ~is_translated
    lends_specific = ~specific.is_in(_NEVER_ORIGINS) & (specific != whole)
    shortened = names.filter(short != "").select("position", text=short.str.split("|"))
    lent = (
        (FULL, names.filter(lends_whole).rename({"whole": "text"})),
        (SPECIFIC, names.filter(lends_specific).rename({"specific": "text"})),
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
    is_proper = ~words["word"].is_in(ORDINARY_WORDS)
    proper_so_far = pl.concat([pl.Series([0]), is_proper.cast(int).cum_sum()])
    runs = words.with_columns(text=word)
    found = [_described_runs(runs, 1, proper_so_far)]
    for length in range(2, _LONGEST_PART + 1):
        runs = runs.filter(start + length <= pl.col("size"))
        if runs.is_empty():
            break
        runs = runs.with_columns(text=runs["text"] + " " + words["word"][runs["at"] + length - 1])
        found.append(_described_runs(runs, length, proper_so_far))
    return pl.concat(found)


def _described_runs(runs: pl.DataFrame, length: int, proper_so_far: pl.Series) -> pl.DataFrame:
    """The runs of one length, with what the classifier needs to know of each.

    `proper_so_far` is a running count, over the words of all names, of those that are not in the
    lexicon. Its differences give how many lie before, within and after a run.
    """
    start, padded = pl.col("start"), " " + pl.col("text") + " "
    first = runs["at"] - runs["start"]
    edges = (first, runs["at"], runs["at"] + length, first + runs["size"])
    totals = [proper_so_far[edge] for edge in edges]
    inside = pl.col("specific").str.contains(padded, literal=True)
    generic = pl.col("generic")
    overlaps = padded.str.contains(generic, literal=True) | generic.str.contains(
        padded, literal=True
    )
    counts: dict[str, pl.Expr | pl.Series] = {
        "start": start,
        "length": pl.lit(length),
        "proper_before": totals[1] - totals[0],
        "proper_within": totals[2] - totals[1],
        "proper_after": totals[3] - totals[2],
    }
    return runs.select(
        "position",
        _PART,
        **{name: count.cast(pl.Int8) for name, count in counts.items()},
        in_specific=inside,
        takes_generic=overlaps,
        at_start=start <= pl.col("qualified"),
        in_longer_specific=length < pl.col("specific_size"),
        opens_phrase=pl.col("phrases") // pl.lit(2, pl.Int64).pow(start) % 2 == 1,
    ).with_columns(takes_generic=pl.col("takes_generic") & ~pl.col("in_specific"))

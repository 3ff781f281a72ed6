"""All of cleaning that needs no other rows than a batch's own."""

import polars as pl

from yiming.evaluation.culture import TabooLists
from yiming.evaluation.curation import filters
from yiming.evaluation.curation.duplicates import fingerprints
from yiming.evaluation.curation.text_columns import SIDES, edit
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.text.segments import MAX_CHARACTERS

_FAULT = {"row": pl.Int64, "reason": pl.String, "detail": pl.String}


def screen(taboo: TabooLists, batch: pl.DataFrame) -> pl.DataFrame:
    """Edit a batch's sides, and give each row the `reason` and `detail` of its first fault.

    The batch has `row`, `pair`, `variant`, the sides, and in `references` how many of those after
    the first are translations. A row is judged by `src` and `ref`, its first translation.
    """
    frame = edit(batch)
    source, *others = (side.str.strip_chars() for side in frame.select(SIDES))
    references = (side.replace("", None) for side in others[: batch["references"][0]])
    frame = frame.with_columns(src=source, ref=pl.coalesce(*references, pl.lit("")))
    faults: dict[int, tuple[int, str, str]] = {}

    def remove(reason: str, failures: filters.Failures) -> None:
        for row, detail in failures:
            faults.setdefault(row, (row, reason, detail))

    def left(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(~pl.col("row").is_in(list(faults)))

    long = frame.filter(pl.max_horizontal(SIDES.str.len_chars()) > MAX_CHARACTERS)["row"]
    remove("too-long", ((row, f"a text has over {MAX_CHARACTERS:,} characters") for row in long))
    remove("empty", filters.empty(frame))
    for (name,), rows in frame.group_by("pair", maintain_order=True):
        languages = tuple(name.split("-"))
        remove("wrong-language", filters.wrong_language(left(rows), languages))
        remove("toxic", filters.toxic(left(rows), languages, taboo))
    return (
        frame.join(
            frame_of_faults(list(faults.values())), on="row", how="left", maintain_order="left"
        )
        .with_columns(*fingerprints(frame), length_ratio=filters.length_ratio())
        .drop("variant", "references")
    )


def compare_meanings(batch: pl.DataFrame) -> pl.DataFrame:
    """The faults of the rows whose `src` and `ref` are unrelated."""
    return faults_of("misaligned", filters.unrelated(batch, load_encoder()))


def faults_of(reason: str, failures: filters.Failures) -> pl.DataFrame:
    return frame_of_faults([(row, reason, detail) for row, detail in failures])


def frame_of_faults(faults: list[tuple[int, str, str]]) -> pl.DataFrame:
    return pl.DataFrame(faults, _FAULT, orient="row")

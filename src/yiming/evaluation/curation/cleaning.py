"""Cleaning a table of sources and translations: strip, mask, then remove with a reason."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from yiming.errors import InputError
from yiming.evaluation.culture import TabooLists
from yiming.evaluation.curation import filters
from yiming.evaluation.curation.corpus import text_columns
from yiming.evaluation.curation.duplicates import exact_duplicates, near_duplicates
from yiming.evaluation.curation.screening import compare_meanings, faults_of, screen
from yiming.evaluation.curation.text_columns import Texts
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.row_files import BATCH_ROWS
from yiming.evaluation.rows import USUAL_NAMES, languages_of
from yiming.formats import Table
from yiming.formats.files import STANDARD_STREAM
from yiming.formats.parts import Parts
from yiming.formats.spill import Buckets, Spill
from yiming.formats.values import unused_name
from yiming.languages import normalise_language
from yiming.parallel import Job, Needs, Task
from yiming.progress import log

MOST_PAIRS_TO_ENCODE = 20_000


@dataclass(frozen=True)
class CleaningCounts:
    """How many rows there were, and what was done to them."""

    rows: int
    reasons: dict[str, int]
    stripped: int
    masked: int


@dataclass(frozen=True)
class Cleaned(CleaningCounts):
    """Every input row is in `kept` or in `removed`, stripped and masked in both."""

    kept: Table
    removed: Table
    """With `reason`, `detail` and `found_at`."""


def clean(
    table: Table,
    *,
    lang: str | None = None,
    embeddings: bool | None = None,
    taboo: TabooLists | None = None,
) -> Cleaned:
    """Clean a table that has sources, with or without translations.

    `embeddings` compares meanings with LaBSE. Left open, it does so for up to 20,000 pairs.
    """
    with Job(STANDARD_STREAM) as job:
        cleaning = Cleaning(Parts([table]), job, lang, embeddings, taboo or TabooLists())
        (kept,), (removed,) = cleaning.kept(), cleaning.removed()
    return Cleaned(**vars(cleaning.counts), kept=kept, removed=removed)


class Cleaning:
    """Decides on every row of a table in parts, which can then be read while `job` lasts."""

    def __init__(
        self, tables: Parts, job: Job, lang: str | None, embeddings: bool | None, taboo: TabooLists
    ) -> None:
        self._tables, self._lang = tables, lang
        self._gone = np.zeros(tables.rows, dtype=bool)
        self._faults, self._reasons = Buckets(len(tables)), Counter[str]()
        task = Task("Cleaning", partial(screen, taboo), taboo.signature)
        self._screened = job.map(task, Spill(map(self._batch, tables)))
        facts = pl.concat(
            frame.select(
                pl.col("pair").cast(pl.Categorical), "length_ratio", "stripped", "masked"
            ).with_columns(faulty=frame["reason"].is_not_null())
            for frame in self._screened
        )
        self._remove_faulty(filters.usual(facts))
        if _compares_meanings(embeddings, facts["length_ratio"].count()):
            self._remove_unrelated(job)
        # Duplicates come last, so that a good copy stays.
        self._remove_copies("duplicate", "repeats", exact_duplicates(self._left()))
        self._remove_copies("near-duplicate", "is like", near_duplicates(self._left(), tables.ends))
        edits = (int(facts[name].sum()) for name in ("stripped", "masked"))
        self.counts = CleaningCounts(tables.rows, dict(self._reasons.most_common()), *edits)

    def kept(self) -> Iterator[Table]:
        for table in self._edited():
            gone = self._gone[table.first_row :][: len(table)]
            yield table.take(np.flatnonzero(~gone).tolist())

    def removed(self) -> Iterator[Table]:
        for table, faults in zip(self._edited(), self._faults, strict=True):
            faults = faults.sort("row")
            rows = (faults["row"] - table.first_row).to_list()
            notes = faults.drop("row").to_dict() | {"found_at": list(map(table.where, rows))}
            yield table.take(rows).with_columns(
                {unused_name(name, table.frame.columns): cells for name, cells in notes.items()}
            )

    def _columns(self, table: Table) -> tuple[str, list[str], list[str]]:
        source, references = text_columns(table, self._lang)
        outputs = [name for name in table.matching(USUAL_NAMES["hyp"]) if name not in references]
        return source, references, outputs

    def _batch(self, table: Table) -> pl.DataFrame:
        source, references, outputs = self._columns(table)
        texts = Texts(table, [source, *references, *outputs])
        # The same source with another system's output is no duplicate.
        variants = [pl.Series(table.texts(n)) for n in (*outputs, *table.matching(["system"]))]
        return texts.frame.with_columns(
            row=np.arange(len(table)) + table.first_row,
            pair=pl.Series(
                "-".join(map(normalise_language, tags)) for tags in languages_of(table, self._lang)
            ),
            variant=pl.concat_str(pl.lit(""), *variants, separator="\n"),
            references=texts.count(references),
        )

    def _edited(self) -> Iterator[Table]:
        for table, frame in zip(self._tables, self._screened, strict=True):
            source, references, outputs = self._columns(table)
            yield Texts(table, [source, *references, *outputs]).replaced(frame)

    def _left(self) -> Iterator[pl.DataFrame]:
        return (frame.filter(~self._gone[frame["row"]]) for frame in self._screened)

    def _remove(self, faults: pl.DataFrame) -> None:
        """Remove rows, except those that are gone for an earlier reason."""
        faults = faults.filter(~self._gone[faults["row"]]).unique("row", keep="first")
        self._gone[faults["row"]] = True
        self._reasons.update(faults.sort("row")["reason"])
        self._faults.deal(faults, np.searchsorted(self._tables.ends, faults["row"], "right"))

    def _remove_faulty(self, usual: pl.DataFrame) -> None:
        for frame in self._screened:
            frame = frame.join(usual, on="pair", maintain_order="left")
            self._remove(frame.select("row", "reason", "detail").drop_nulls())
            self._remove(faults_of("empty", filters.untranslated(frame)))
            self._remove(faults_of("misaligned", filters.misaligned(frame)))

    def _remove_unrelated(self, job: Job) -> None:
        pairs = (frame.select("row", "src", "ref") for frame in self._left())
        batches = Spill(b for frame in pairs for b in frame.iter_slices(BATCH_ROWS[Needs.MACHINE]))
        for faults in job.map(
            Task("Comparing meanings", compare_meanings, "", Needs.MACHINE), batches
        ):
            self._remove(faults)

    def _remove_copies(self, reason: str, verb: str, copies: Iterator[tuple[int, int]]) -> None:
        while some := list(islice(copies, 100_000)):
            details = ((row, f"{verb} {self._tables.where(first)}") for row, first in some)
            self._remove(faults_of(reason, details))


def _compares_meanings(wanted: bool | None, pairs: int) -> bool:
    if not pairs or wanted is not None:
        return bool(pairs and wanted)
    cause = f"there are over {MOST_PAIRS_TO_ENCODE:,} pairs; give --embeddings to wait for it"
    if pairs <= MOST_PAIRS_TO_ENCODE:
        try:
            return bool(load_encoder())
        except InputError as error:
            cause = str(error)
    log.warning("meanings are not compared, only lengths and numbers: %s", cause)
    return False

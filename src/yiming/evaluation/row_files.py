"""Columns added to a file of rows by a task, in batches, so that the file may be of any length."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from itertools import islice
from pathlib import Path

import polars as pl

from yiming.errors import InputError
from yiming.evaluation.localisation import is_localisation_file, read_localisation
from yiming.evaluation.rows import EXPECTED, Row, rows_of
from yiming.formats import Table, check_table_output, read_parts
from yiming.formats.parts import Parts
from yiming.formats.spill import Spill
from yiming.parallel import Job, Needs, Task

BATCH_ROWS = {Needs.CORE: 5_000, Needs.MACHINE: 2_000, Needs.GPU: 2_000}
ROW_FIELDS = [field.name for field in fields(Row)]


def read_row_parts(
    path: Path,
    output: Path,
    encoding: str | None,
    *,
    lang: str | None = None,
    source: str | Path | None = None,
) -> Parts:
    """A table, or a localisation file. `lang` and `source` are as for `read_localisation`."""
    check_table_output(output)
    if is_localisation_file(path, encoding):
        check_table_output(output, inputs=[path, source])
        tables = Parts([read_localisation(path, lang=lang, source=source, encoding=encoding)])
    elif source:
        raise InputError(f"{path} is a table, which has its own sources; drop --source")
    else:
        tables = read_parts(path, encoding=encoding, expect=EXPECTED)
    check_table_output(output, tables.rows)
    return tables


def rows_in(batch: pl.DataFrame) -> list[Row]:
    return [Row(*cells) for cells in batch.select(ROW_FIELDS).iter_rows()]


class PartResults:
    """The results of a task for each part of a table. It may be read as often as wanted.

    The task gets batches that `rows_in` reads. `on_rows` may refuse a part's rows before any work
    is done.
    """

    def __init__(
        self,
        tables: Parts,
        task: Task,
        job: Job,
        *,
        lang: str | None,
        on_rows: Callable[[Table, list[Row]], object] = lambda *_: None,
    ) -> None:
        self._tables = tables
        batches: Spill[pl.DataFrame] = Spill()
        self._layouts: Spill[tuple[int, pl.Series]] = Spill()
        for table in tables:
            rows = rows_of(table, lang=lang)
            on_rows(table, rows)
            columns = {name: [getattr(row, name) for row in rows] for name in ROW_FIELDS}
            frame = pl.DataFrame(columns, dict.fromkeys(ROW_FIELDS, pl.String))
            # A repeated row is judged once, and a source that is in one batch is encoded once.
            distinct = frame.unique().sort(ROW_FIELDS)
            found = frame.join(distinct.with_row_index(), on=ROW_FIELDS, maintain_order="left")
            pieces = list(distinct.iter_slices(BATCH_ROWS[task.needs])) or [distinct]
            self._layouts.append((len(pieces), found["index"]))
            for piece in pieces:
                batches.append(piece)
        self._results = job.map(task, batches)

    def __iter__(self) -> Iterator[tuple[Table, pl.DataFrame]]:
        """Each part, and a result for each of its rows."""
        results = iter(self._results)
        for table, (count, indexes) in zip(self._tables, self._layouts, strict=True):
            yield table, pl.concat(islice(results, count))[indexes]

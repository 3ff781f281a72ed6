"""A file of translations into a file with their scores."""

from functools import partial
from itertools import starmap
from pathlib import Path

import polars as pl

from yiming.evaluation.mos.model import MosModel, MosScores, load_mos
from yiming.evaluation.row_files import PartResults, read_row_parts, rows_in
from yiming.evaluation.rows import Row
from yiming.formats import Table, write_parts
from yiming.parallel import Job, Needs, Task


def predict_file(
    source: str | Path,
    output: str | Path,
    model: str | Path | None = None,
    *,
    lang: str | None = None,
    encoding: str | None = None,
    ray: str | None = None,
) -> MosScores:
    """Write a table's rows to `output`, with `mos` added.

    A run that was stopped goes on where it was. `ray` is the address of a Ray cluster to use.

    >>> scores = predict_file("examples/shop/rows.csv", "scored.csv").scores  # doctest: +SKIP
    """
    source, output = Path(source), Path(output)
    loaded = load_mos(model)
    needs = Needs.MACHINE if loaded.card.kind == "light" else Needs.GPU
    task = Task("Scoring", partial(_predict_batch, loaded), loaded.signature, needs)
    scores: list[float] = []
    pairs: set[tuple[str, str]] = set()

    def check_rows(table: Table, rows: list[Row]) -> None:
        loaded.require_references(rows, table.where)
        pairs.update((row.src_lang, row.tgt_lang) for row in rows)

    def with_scores(table: Table, results: pl.DataFrame) -> Table:
        scores.extend(results["mos"].to_list())
        return table.with_results(results.to_dict())

    with Job(output, ray) as job:
        tables = read_row_parts(source, output, encoding)
        parts = PartResults(tables, task, job, lang=lang, on_rows=check_rows)
        write_parts(starmap(with_scores, parts), output)
    loaded.warn_of_untested(pairs)
    return MosScores(scores, task.signature)


def _predict_batch(model: MosModel, batch: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({"mos": model.predict(rows_in(batch))}, {"mos": pl.Float64})

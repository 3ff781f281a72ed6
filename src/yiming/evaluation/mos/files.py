"""A file of translations into a file with their scores."""

from functools import partial
from pathlib import Path

import polars as pl

from yiming.evaluation.mos.model import MosModel, MosScores, load_mos
from yiming.evaluation.row_files import read_row_parts, rows_in, write_with_results
from yiming.evaluation.rows import Row
from yiming.formats import Table
from yiming.parallel import Job, Needs, Task


def predict_file(
    source: Path,
    output: Path,
    model: Path | None = None,
    *,
    lang: str | None = None,
    encoding: str | None = None,
    ray: str | None = None,
) -> MosScores:
    """Write a table's rows to `output`, with `mos` added.

    A run that was stopped goes on where it was. `ray` is the address of a Ray cluster to use.
    """
    loaded = load_mos(model)
    needs = Needs.MACHINE if loaded.card.kind == "light" else Needs.GPU
    task = Task("Scoring", partial(_predict_batch, loaded), loaded.signature, needs)
    scores: list[float] = []
    pairs: set[tuple[str, str]] = set()

    def noted(table: Table, rows: list[Row]) -> None:
        loaded.require_references(rows, table.where)
        pairs.update((row.src_lang, row.tgt_lang) for row in rows)

    def kept(results: pl.DataFrame) -> pl.DataFrame:
        scores.extend(results["mos"].to_list())
        return results

    with Job(output, ray) as job:
        tables = read_row_parts(source, output, encoding)
        write_with_results(tables, task, output, job, lang=lang, on_rows=noted, on_results=kept)
    loaded.warn_of_untested(pairs)
    return MosScores(scores, task.signature)


def _predict_batch(model: MosModel, batch: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({"mos": model.predict(rows_in(batch))}, {"mos": pl.Float64})

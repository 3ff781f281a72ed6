"""A file of translations into a checked file."""

from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl

from yiming.errors import InputError
from yiming.evaluation.hallucination.checking import Tally, check
from yiming.evaluation.row_files import read_row_parts, rows_in, write_with_results
from yiming.formats import fingerprint
from yiming.parallel import Job, Needs, Task

_TEXTS = pl.List(pl.String)


def check_file(
    source: Path,
    output: Path,
    *,
    lang: str | None = None,
    embeddings: bool = True,
    encoder: str | None = None,
    encoding: str | None = None,
    ray: str | None = None,
) -> Tally:
    """Check the rows of a table, and write them to `output` with their verdicts.

    A run that was stopped goes on where it was. `ray` is the address of a Ray cluster to use.
    """
    check([], embeddings=embeddings, encoder=encoder)
    folders = [Path(encoder).resolve()] if encoder and Path(encoder).is_dir() else []
    encoder = str(folders[0]) if folders else encoder  # A worker starts in another folder.
    task = Task(
        "Checking",
        partial(_check_batch, embeddings, encoder),
        repr((embeddings, encoder, fingerprint(folders))),
        Needs.MACHINE if embeddings else Needs.CORE,
    )
    found: Counter[tuple[str, ...]] = Counter()
    unchecked: dict[str, None] = {}

    def counted(results: pl.DataFrame) -> pl.DataFrame:
        found.update(map(tuple, results["hallucination"].to_list()))
        for texts in results["unchecked"].unique(maintain_order=True).to_list():
            unchecked.update(dict.fromkeys(texts))
        return results.drop("unchecked")

    with Job(output, ray) as job:
        tables = read_row_parts(source, output, encoding)
        if not tables.rows:
            raise InputError(f"{tables.source} has no rows to check; export it again")
        write_with_results(tables, task, output, job, lang=lang, on_results=counted)
    return Tally(found, tuple(unchecked))


def _check_batch(embeddings: bool, encoder: str | None, batch: pl.DataFrame) -> pl.DataFrame:
    result = check(rows_in(batch), embeddings=embeddings, encoder=encoder)
    verdicts = result.verdicts
    return pl.DataFrame(
        {
            "hallucination": [verdict.kinds for verdict in verdicts],
            "risk": [round(verdict.risk, 5) for verdict in verdicts],
            "reasons": [[found.reason for found in verdict.findings] for verdict in verdicts],
        },
        {"hallucination": _TEXTS, "risk": pl.Float64, "reasons": _TEXTS},
    ).with_columns(unchecked=pl.lit(list(result.unchecked), _TEXTS))

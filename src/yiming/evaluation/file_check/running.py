"""A file of translations into a checked file."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from yiming.errors import InputError
from yiming.evaluation.critical import TermRules
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER
from yiming.evaluation.file_check.columns import judge_columns, verdict_columns
from yiming.evaluation.file_check.gate import (
    AcceptedFindings,
    FileCheck,
    FindingsGate,
    failing_kinds,
)
from yiming.evaluation.hallucination.checking import check
from yiming.evaluation.judge import Judge
from yiming.evaluation.row_files import ROW_FIELDS, PartResults, read_row_parts, rows_in
from yiming.evaluation.rows import Row
from yiming.formats import (
    check_distinct,
    check_output,
    check_table_output,
    fingerprint,
    write_parts,
)
from yiming.parallel import Job, Needs, Task


def check_file(
    path: str | Path,
    output: str | Path,
    *,
    lang: str | None = None,
    source: str | Path | None = None,
    embeddings: bool = True,
    encoder: str | None = None,
    glossary: str | Path | None = None,
    do_not_translate: str | Path | None = None,
    fail_on: str | Sequence[str] = (),
    accepted: str | Path | None = None,
    accept_all: bool = False,
    html: str | Path | None = None,
    judge: str | None = None,
    judge_riskiest: int | None = None,
    base_url: str | None = None,
    encoding: str | None = None,
    ray: str | None = None,
) -> FileCheck:
    """Check the rows of a table or a localisation file, and write them with their verdicts.

    The options are those of `yiming check`. A run that was stopped goes on where it was.

    >>> rows = "examples/shop/rows.csv"
    >>> result = check_file(rows, "checked.csv", embeddings=False, fail_on="critical")
    >>> result.passed, result.critical_counts
    (False, {'number': 1, 'placeholder': 1, 'unit': 1})
    """
    path, output = Path(path), Path(output)
    term_files = [Path(file) for file in (glossary, do_not_translate) if file]
    accepted, html = (Path(file) if file else None for file in (accepted, html))
    if accept_all and not accepted:
        raise InputError("--accept-all needs --accepted FILE, to which it adds")
    if (judge_riskiest or base_url) and not judge:
        raise InputError("--judge-riskiest and --base-url need --judge")
    _check_outputs(
        path, [*term_files, *([Path(source)] if source else [])], output, html, accepted, accept_all
    )
    kinds = failing_kinds(
        fail_on,
        encoder=(encoder or DEFAULT_ENCODER) if embeddings else None,
        has_terms=bool(term_files),
        has_judge=bool(judge),
    )
    gate = FindingsGate(kinds, AcceptedFindings(accepted, may_be_new=accept_all), accept_all)
    terms = TermRules.read(glossary, do_not_translate) if term_files else None
    task = _task(embeddings, encoder, terms, term_files)
    reviewer = Judge(judge, base_url=base_url) if judge else None

    with Job(output, ray) as job:
        tables = read_row_parts(path, output, encoding, lang=lang, source=source)
        if not tables.rows:
            raise InputError(f"{tables.source} has no rows to check; export it again")
        parts = PartResults(tables, task, job, lang=lang)
        chosen = _riskiest((results for _, results in parts), judge_riskiest)

        def judged(results: pl.DataFrame) -> pl.DataFrame:
            if reviewer is None:
                return results
            rows = rows_in(results)
            asked = [row for row in rows if chosen is None or row in chosen]
            reviews = dict(zip(asked, reviewer.review(asked), strict=True))
            return results.hstack(judge_columns([reviews.get(row) for row in rows]))

        write_parts((gate.apply(table, judged(results)) for table, results in parts), output)
    return gate.finish(path.name, html)


def _check_outputs(
    path: Path,
    others: list[Path],
    output: Path,
    html: Path | None,
    accepted: Path | None,
    accept_all: bool,
) -> None:
    """Refuse, before any work, to write one file over another. The input may gain its columns."""
    check_table_output(output, inputs=[*others, accepted])
    if html:
        check_output(html, inputs=[path, *others, accepted])
        check_distinct(output, html)
    if accepted and accept_all:
        check_table_output(accepted, inputs=[path, *others])
        for other in filter(None, (output, html)):
            check_distinct(accepted, other)


def _task(
    embeddings: bool, encoder: str | None, terms: TermRules | None, term_files: list[Path]
) -> Task:
    check([], embeddings=embeddings, encoder=encoder)  # Refuses options that contradict.
    folders = [Path(encoder).resolve()] if encoder and Path(encoder).is_dir() else []
    encoder = str(folders[0]) if folders else encoder  # A worker starts in another folder.
    return Task(
        "Checking",
        partial(_check_batch, embeddings, encoder, terms),
        repr((embeddings, encoder, fingerprint([*folders, *term_files]))),
        Needs.MACHINE if embeddings else Needs.CORE,
    )


def _check_batch(
    embeddings: bool, encoder: str | None, terms: TermRules | None, batch: pl.DataFrame
) -> pl.DataFrame:
    result = check(rows_in(batch), embeddings=embeddings, encoder=encoder, terms=terms)
    return batch.hstack(verdict_columns(result))


def _riskiest(parts: Iterable[pl.DataFrame], count: int | None) -> set[Row] | None:
    """The distinct rows with the highest risk of either kind; None, for all, without a count."""
    if count is None:
        return None
    worst = pl.DataFrame()
    for results in parts:
        risks = results.select(*ROW_FIELDS, worse=pl.max_horizontal("risk", "critical_risk"))
        worst = worst.vstack(risks).unique().sort("worse", *ROW_FIELDS, descending=True).head(count)
    return set(rows_in(worst))

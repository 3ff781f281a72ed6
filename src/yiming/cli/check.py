"""`yiming check`."""

from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import options

app = typer.Typer()


@app.command()
def check(
    path: Annotated[
        Path,
        typer.Option(
            "--input",
            "-i",
            help="A table with src, hyp, src_lang and tgt_lang, or a localisation file.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The same rows with their findings and risks."),
    ] = Path("-"),
    lang: Annotated[
        str | None, typer.Option(help="The pair, such as en-zh, for rows that name none.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(help="For a localisation file of one language, the file of its sources."),
    ] = None,
    embeddings: Annotated[
        bool, typer.Option(help="Compare meanings with an encoder, which is downloaded once.")
    ] = True,
    encoder: Annotated[
        str | None,
        typer.Option(help="A sentence-transformers model's name or folder. [default: LaBSE]"),
    ] = None,
    glossary: Annotated[
        Path | None, typer.Option(help="Terms to follow: a table with a column for each language.")
    ] = None,
    do_not_translate: Annotated[
        Path | None, typer.Option(help="Terms that stay as they are, one on each line.")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND,...",
            help="Exit 1 on these kinds, or on critical, hallucination, judge or any.",
        ),
    ] = None,
    accepted: Annotated[
        Path | None, typer.Option(help="Findings that do not fail: a table with kind, src and hyp.")
    ] = None,
    accept_all: Annotated[
        bool, typer.Option("--accept-all", help="Add this run's findings to --accepted.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(help="Also write a page with the findings marked, worst first.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Have hf:MODEL or openai:MODEL mark errors.")
    ] = None,
    judge_riskiest: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Give the judge only the N riskiest rows."),
    ] = None,
    base_url: options.BaseUrl = None,
    encoding: Annotated[
        str | None, typer.Option(help="The input's encoding, if not UTF-8.")
    ] = None,
    ray: options.Ray = None,
) -> None:
    """Find hallucinations and critical errors in translations; no reference is needed."""
    from yiming.evaluation.file_check import check_file

    result = check_file(
        path,
        output,
        lang=lang,
        source=source,
        embeddings=embeddings,
        encoder=encoder,
        glossary=glossary,
        do_not_translate=do_not_translate,
        fail_on=fail_on or (),
        accepted=accepted,
        accept_all=accept_all,
        html=html,
        judge=judge,
        judge_riskiest=judge_riskiest,
        base_url=base_url,
        encoding=encoding,
        ray=ray,
    )
    typer.echo("\n".join([*result.worst_failures, result.summary()]), err=True)
    raise typer.Exit(0 if result.passed else 1)

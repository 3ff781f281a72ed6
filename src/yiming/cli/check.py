"""`yiming check`."""

from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import options

app = typer.Typer()


@app.command()
def check(
    source: Annotated[
        Path,
        typer.Option(
            "--input", "-i", help="JSON Lines or a table with src, hyp, src_lang and tgt_lang."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The same rows with hallucination, risk and reasons."),
    ] = Path("-"),
    lang: Annotated[
        str | None, typer.Option(help="The pair, such as en-zh, for rows that name none.")
    ] = None,
    embeddings: Annotated[
        bool, typer.Option(help="Compare meanings with an encoder, which is downloaded once.")
    ] = True,
    encoder: Annotated[
        str | None,
        typer.Option(help="A sentence-transformers model's name or folder. [default: LaBSE]"),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The input's encoding, if not UTF-8.")
    ] = None,
    ray: options.Ray = None,
) -> None:
    """Find hallucinations in translations; no reference is needed."""
    from yiming.evaluation.hallucination import check_file

    result = check_file(
        source,
        output,
        lang=lang,
        embeddings=embeddings,
        encoder=encoder,
        encoding=encoding,
        ray=ray,
    )
    typer.echo(result.summary(), err=True)

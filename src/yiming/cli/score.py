"""`yiming score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from yiming.machine import cores

app = typer.Typer()

Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes for a large job.  [default: one for each core]")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]


@app.command()
def score(
    ref: Annotated[
        list[str],
        typer.Option(metavar="FILE", help="References, a line or a key each. Repeatable."),
    ],
    hyp: Annotated[
        list[str],
        typer.Option(metavar="FILE", help="A system's output. Repeat to compare with the first."),
    ],
    lang: Annotated[
        str | None,
        typer.Option(metavar="PAIR", help="Such as en-zh.  [default: a localisation file's own]"),
    ] = None,
    src: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Sources, for neural metrics and to find copies."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="Of bleu, chrf, chrf++, ter, meteor, learned, comet and, for names, exact,"
            " rouge1, rouge2, rougeL, bleu2.  [default: bleu,chrf,ter]",
        ),
    ] = None,
    tokenize: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="For BLEU and METEOR: 13a, intl, zh, ja-mecab, ko-mecab, char or none."
            "  [default: the target language's]",
        ),
    ] = None,
    segments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each segment's scores to this table.")
    ] = None,
    comet_model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A hub name, a folder or a .ckpt file.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the files.  [default: utf-8]")] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Score translations against references, with confidence intervals and paired tests."""
    from yiming.evaluation.report.terminal import scores_text
    from yiming.evaluation.scoring import score_files
    from yiming.progress import log

    scores = score_files(
        hyp,
        ref,
        lang,
        source=src,
        segments=segments,
        encoding=encoding,
        metrics=metrics,
        tokenize=tokenize,
        comet_model=comet_model,
        workers=workers or cores(),
    )
    if as_json:
        for note in scores.notes:
            log.warning("Note: %s", note)
    result = json.dumps(scores.to_json(), indent=2) if as_json else scores_text(scores)
    typer.echo(result, err=str(segments) == "-")

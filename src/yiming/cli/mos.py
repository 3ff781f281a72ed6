"""`yiming mos`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from yiming.cli.curate import Encoding, Lang
from yiming.cli.options import Ray
from yiming.cli.score import AsJson
from yiming.errors import InputError
from yiming.progress import log

app = typer.Typer()
mos = typer.Typer(help="Learn and predict human quality scores.", no_args_is_help=True)
app.add_typer(mos, name="mos")


@mos.command()
def train(
    source: Annotated[
        Path, typer.Option("-i", "--input", metavar="FILE", help="Rows with src, hyp and score.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="A new folder.")],
    scale: Annotated[str, typer.Option(metavar="LOW:HIGH", help="Worst and best rating.")] = "0:5",
    score_column: Annotated[str | None, typer.Option(help="[default: score]")] = None,
    document_column: Annotated[
        str | None, typer.Option(help="Keeps rows in one split.  [default: doc, or else src]")
    ] = None,
    kind: Annotated[
        str, typer.Option(help="light (trains on a CPU) or llm (TransBench's).")
    ] = "light",
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Hub name or folder.  [default: LaBSE; Qwen2.5-7B-Instruct]"
        ),
    ] = None,
    references: Annotated[
        bool | None, typer.Option(help="Let the model see ref.  [default: if every row has one]")
    ] = None,
    balance: Annotated[
        bool | None, typer.Option(help="Give rare scores more weight.  [default: for llm]")
    ] = None,
    comet: Annotated[bool, typer.Option("--comet", help="Compare with COMET.")] = False,
    comet_model: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Compare with this COMET model.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Compare with hf:MODEL or openai:MODEL, prompted."),
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="For openai:.")] = None,
    epochs: Annotated[int | None, typer.Option(help="For llm.  [default: 5]")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="For llm.  [default: 5e-5]")] = None,
    warmup_steps: Annotated[
        int | None, typer.Option(min=0, help="For llm.  [default: 200]")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(help="For llm.  [default: 4]")] = None,
    minutes: Annotated[float | None, typer.Option(help="For llm: stop after this long.")] = None,
    seed: int = 0,
    lang: Lang = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Learn a 0 to 5 score from ratings, and test it beside other metrics on held-out documents."""
    from yiming.evaluation.comet import DEFAULT_COMET
    from yiming.evaluation.mos import Baselines, Recipe, Scale, read_ratings, train_mos
    from yiming.evaluation.mos.printing import results_text

    options = {
        "epochs": epochs,
        "learning_rate": learning_rate,
        "warmup_steps": warmup_steps,
        "batch_size": batch_size,
        "minutes": minutes,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if given and kind != "llm":
        raise InputError(f"--{next(iter(given)).replace('_', '-')} is for --kind llm; leave it out")
    recipe = Recipe(kind, base, references, balance, seed, replace(Recipe.lora, **given))
    baselines = Baselines(comet_model or (DEFAULT_COMET if comet else None), judge, base_url)
    ratings = read_ratings(
        source,
        Scale.parse(scale),
        score_column=score_column,
        document_column=document_column,
        lang=lang,
        encoding=encoding,
    )
    card = train_mos(ratings, output, recipe, baselines)
    typer.echo(card.model_dump_json(indent=2) if as_json else results_text(card.validated_on))


@mos.command()
def predict(
    source: Annotated[
        Path, typer.Option("-i", "--input", metavar="FILE", help="Rows with src and hyp.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The same rows, with mos.")
    ],
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="From mos train.  [default: the general model]"),
    ] = None,
    lang: Lang = None,
    encoding: Encoding = None,
    ray: Ray = None,
) -> None:
    """Add a score from 0 to 5 to each translation. The general model needs no reference."""
    from yiming.evaluation.mos import predict_file

    predicted = predict_file(source, output, model, lang=lang, encoding=encoding, ray=ray)
    if scores := predicted.scores:
        mean = sum(scores) / len(scores)
        log.info("MOS %.2f over %s rows (%s)", mean, f"{len(scores):,}", predicted.signature)

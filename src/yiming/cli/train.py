"""`yiming train` and `yiming ablate`."""

from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import options
from yiming.errors import require_extra

app = typer.Typer()
train = typer.Typer(help="Make an engine from approved names.", no_args_is_help=True)
app.add_typer(train, name="train")

Tables = Annotated[
    list[Path], typer.Option("-i", "--input", help="A table with name and name_zh; repeatable.")
]
Folder = Annotated[Path, typer.Option("-o", "--output", help="The model's folder.")]
Dev = Annotated[
    Path | None,
    typer.Option(help="Pairs to score and calibrate on; by default a tenth of the input."),
]
Steps = Annotated[int, typer.Option(help="Training steps.")]
Prompt = Annotated[str | None, typer.Option(help="The prompt; see `yiming prompt`.")]


@train.command()
def compact(
    tables: Tables,
    folder: Folder,
    dev: Dev = None,
    variant: Prompt = None,
    steps: Steps = 4600,
    batch: Annotated[int, typer.Option(help="Examples in a step.")] = 512,
    teachers: Annotated[
        int, typer.Option(help="Distil from this many larger models; slow without a GPU.")
    ] = 0,
    checkpoint_every: int = 500,
    seed: int = 0,
    encoding: options.Encoding = None,
) -> None:
    """Train the compact model from nothing. Run it again to resume."""
    from yiming.training.compact.api import train_compact

    train_compact(
        tables,
        folder,
        dev=dev,
        variant=variant,
        steps=steps,
        batch=batch,
        teachers=teachers,
        checkpoint_every=checkpoint_every,
        seed=seed,
        encoding=encoding,
    )


@train.command()
def adapt(
    tables: Tables,
    folder: Folder,
    dev: Dev = None,
    base: Annotated[
        Path | None, typer.Option(help="A compact model to start from; by default the shipped one.")
    ] = None,
    steps: Steps = 200,
    encoding: options.Encoding = None,
) -> None:
    """Teach the compact model your approved names, in minutes on a CPU."""
    from yiming.training.compact.api import adapt_compact
    from yiming.training.scoring import in_words

    scores = adapt_compact(tables, folder, dev=dev, base=base, steps=steps, encoding=encoding)
    if scores.held_out:
        typer.echo(f"On {scores.held_out:,} held-out names")
        typer.echo(f"before: {in_words(scores.before)}\nafter:  {in_words(scores.after)}")


@train.command()
def lora(
    tables: Tables,
    folder: Folder,
    base: Annotated[
        str | None, typer.Option(help="A hub name or folder; by default Qwen3 4B Instruct.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="Pairs to score on while training.")] = None,
    test: Annotated[Path | None, typer.Option(help="Pairs for the final scores.")] = None,
    variant: Prompt = None,
    shots: Annotated[int, typer.Option(help="Similar approved names in each prompt.")] = 0,
    epochs: Annotated[int | None, typer.Option(help="15, or 40 for an encoder-decoder.")] = None,
    batch: Annotated[int | None, typer.Option(help="4, or 32 for an encoder-decoder.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Fit the training into this time.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak; 0.0003.")] = None,
    rank: Annotated[int | None, typer.Option(help="Of the adapter; 16.")] = None,
    seed: int = 0,
    encoding: options.Encoding = None,
) -> None:
    """Tune a language model on approved names with LoRA. Run it again to resume.

    Without --dev and --test, the input is split 8:1:1.
    """
    from yiming.training.lora import DEFAULT_BASE, train_language_model

    held_out = train_language_model(
        tables,
        folder,
        base=base or DEFAULT_BASE,
        dev=dev,
        test=test,
        variant=variant,
        shots=shots,
        encoding=encoding,
        epochs=epochs,
        batch_size=batch,
        minutes=minutes,
        learning_rate=learning_rate,
        rank=rank,
        seed=seed,
    )
    if held_out.names:
        typer.echo(held_out)


@app.command()
def ablate(
    config: Annotated[Path, typer.Argument(help="A TOML file of variants and tests.")],
    folder: Annotated[Path, typer.Option("-o", "--output", help="For the models and results.")],
    data: Annotated[Path | None, typer.Option(help="Where the file's tables are.")] = None,
) -> None:
    """Train and score a set of prompt variants. Run it again to resume."""
    require_extra("models", "torch")
    from yiming.training.ablation.results import to_markdown
    from yiming.training.ablation.running import ablate as run

    typer.echo(to_markdown(run(config, folder, data)))

"""`yiming bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from yiming.cli.options import BaseUrl, Encoding
from yiming.cli.score import AsJson, Workers
from yiming.errors import InputError
from yiming.machine import cores

if TYPE_CHECKING:
    from yiming.evaluation.bench.results import BenchResults

app = typer.Typer()
bench = typer.Typer(
    help="Evaluate translation systems at TransBench's three levels.", no_args_is_help=True
)
app.add_typer(bench, name="bench")

SuitePath = Annotated[
    Path | None, Argument(help="A suite's TOML file or folder.  [default: the starter suite]")
]
Only = Annotated[list[str] | None, Option(metavar="SET", help="Only this set or task. Repeatable.")]
Pairs = Annotated[
    list[str] | None, Option("--pair", metavar="PAIR", help="Only this pair. Repeatable.")
]


@bench.command()
def run(
    suite: SuitePath = None,
    system: Annotated[
        list[str] | None,
        Option(
            "--system",
            "-s",
            metavar="[NAME=]SPEC",
            help="A file of outputs, cmd:COMMAND, openai:MODEL[@URL], hf:MODEL, names:ENGINE or"
            " copy. Repeat to compare.",
        ),
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="The folder for reports and cached answers.")
    ] = Path("bench-results"),
    only: Only = None,
    pairs: Pairs = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="SCORE=LIMIT", help="Exit 1 unless met, such as taboo=95 or ter@en-de=50."),
    ] = None,
    no_worse: Annotated[
        list[str] | None,
        Option(
            metavar="SCORE[=MARGIN]",
            help="Exit 1 unless shown to be within the margin of the baseline."
            "  [default margin: 1 point of 100]",
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="NAME", help="The system to compare with.  [default: the first]"),
    ] = None,
    gate: Annotated[
        list[str] | None, Option(metavar="NAME", help="Hold only this system to the gate.")
    ] = None,
    glossary: Annotated[
        Path | None, Option(help="Terms: a table with a column for each language.")
    ] = None,
    taboo_list: Annotated[list[Path] | None, Option(help="More taboo words.")] = None,
    no_embeddings: Annotated[
        bool, Option("--no-embeddings", help="Download nothing; leave out every check of meaning.")
    ] = False,
    mos: Annotated[
        list[str] | None, Option(metavar="SET=DIR", help="The MOS model of a domain set.")
    ] = None,
    comet: Annotated[bool, Option("--comet", help="Add COMET.")] = False,
    comet_model: Annotated[
        str | None, Option(metavar="MODEL", help="Add COMET with this model.")
    ] = None,
    judge: Annotated[
        str | None,
        Option(metavar="MODEL", help="Add the MQM review of openai:MODEL[@URL] or hf:MODEL."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=COMMAND",
            help="Your own metric: it reads a JSON row a line and writes a score of 0 to 100.",
        ),
    ] = None,
    weight: Annotated[
        list[str] | None,
        Option(metavar="SCORE=WEIGHT", help="A measure's or level's weight, such as comet=8."),
    ] = None,
    ratings: Annotated[
        Path | None, Option(help="People's ratings: a table with src, hyp and score.")
    ] = None,
    scale: Annotated[str, Option(metavar="LOW:HIGH", help="The scale of --ratings.")] = "1:5",
    base_url: BaseUrl = None,
    prompt: Annotated[
        str | None, Option(help="For language models, with {text}, {src_lang} and {tgt_lang}.")
    ] = None,
    timeout: Annotated[float, Option(min=0.1, help="Seconds for a command's batch.")] = 600,
    fresh: Annotated[bool, Option("--fresh", help="Do not resume an unfinished run.")] = False,
    reuse: Annotated[bool, Option("--reuse", help="Reuse a finished run's answers too.")] = False,
    encoding: Encoding = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Run a suite on systems; print the leaderboard and write the reports."""
    from yiming.evaluation.bench.gate import Gate, parse_number, parse_thresholds
    from yiming.evaluation.bench.run import BenchOptions, run_bench
    from yiming.evaluation.comet import DEFAULT_COMET
    from yiming.evaluation.suites.suite import STARTER
    from yiming.evaluation.systems import SystemOptions
    from yiming.progress import log

    options = BenchOptions(
        only=only or (),
        pairs=pairs or (),
        glossary=glossary,
        taboo_lists=taboo_list or (),
        embeddings=not no_embeddings,
        mos=_named(mos, "--mos"),
        comet=comet_model or (DEFAULT_COMET if comet else None),
        judge=judge,
        fresh=fresh,
        reuse=reuse,
        baseline=baseline,
        metrics=_named(metric, "--metric"),
        weights={
            name: parse_number(number, f"--weight {name}={number}", "comet=8")
            for name, number in _named(weight, "--weight").items()
        },
        ratings=ratings,
        scale=scale,
        workers=workers or cores(),
        gate=Gate(parse_thresholds(require or ()), no_worse or (), gate or ()),
        systems=SystemOptions(base_url, prompt, timeout, encoding),
    )
    results = run_bench(system or (), suite or STARTER, output, options)
    _print(results, as_json)
    log.info("Report: %s", output / "report.html")
    raise typer.Exit(0 if results.passed else 1)


@bench.command()
def report(
    results: Annotated[Path, Argument(help="A run's folder or results.json.")] = Path(
        "bench-results"
    ),
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a page, a summary (.md) or JUnit (.xml).")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the results of an earlier run, or write a report of them."""
    from yiming.evaluation.bench.results import read_results
    from yiming.evaluation.report import write_report

    stored = read_results(results)
    if output:
        write_report(stored, output)
    if str(output) != "-":
        _print(stored, as_json)


@bench.command()
def sources(
    suite: SuitePath = None,
    output: Annotated[
        Path, Option("--output", "-o", help="A table, or a text file with a source on each line.")
    ] = Path("-"),
    only: Only = None,
    pairs: Pairs = None,
) -> None:
    """Write a suite's sources, noisy forms included, to be translated elsewhere."""
    from yiming.evaluation.bench.cases import write_sources
    from yiming.evaluation.suites.suite import STARTER

    write_sources(output, suite or STARTER, only=only or (), pairs=pairs or ())


def _named(given: list[str] | None, option: str) -> dict[str, str]:
    pairs = [text.partition("=") for text in given or ()]
    for name, _, value in pairs:
        if not value.strip():
            raise InputError(f"{option} {name} has no value; write it as NAME=VALUE")
    return {name.strip(): value for name, _, value in pairs}


def _print(results: "BenchResults", as_json: bool) -> None:
    from yiming.evaluation.report.terminal import results_text

    typer.echo(results.model_dump_json(indent=1) if as_json else results_text(results))

"""`yiming curate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from yiming.cli.score import AsJson
from yiming.progress import log

app = typer.Typer()
curate = typer.Typer(help="Build a benchmark from your own text.", no_args_is_help=True)
app.add_typer(curate, name="curate")

Input = Annotated[Path, typer.Option("-i", "--input", metavar="FILE", help="A table with src.")]
Items = Annotated[
    Path,
    typer.Option(
        "-o", "--output", metavar="FILE", help="A table, or a suite's .toml to add a set to."
    ),
]
Lang = Annotated[
    str | None, typer.Option(metavar="PAIR", help="Such as en-zh, where the file names none.")
]
Encoding = Annotated[str | None, typer.Option(help="Of the files read.  [default: utf-8]")]
Glossary = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of terms, a column for each language.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Replace the suite's set of that name.")]


@curate.command("import")
def import_(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Tables, localisation files or WMT's; or a plain source, then its translations."
        ),
    ],
    output: Items,
    lang: Lang = None,
    name: Annotated[str | None, typer.Option(help="The set's.  [default: the file's]")] = None,
    task: Annotated[
        str | None, typer.Option(help="The set's.  [default: the one that suits the items]")
    ] = None,
    scenario: Annotated[str, typer.Option(help="For items that name none.")] = "",
    replace: Replace = False,
    encoding: Encoding = None,
) -> None:
    """Turn parallel text, tables, localisation files or public test sets into a table or a set."""
    from yiming.evaluation.curation.steps import import_files

    count = import_files(
        files,
        output,
        lang=lang,
        name=name,
        task=task,
        scenario=scenario,
        replace=replace,
        encoding=encoding,
    )
    log.info("wrote %s items to %s", f"{count:,}", output)


@curate.command()
def clean(
    source: Input,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The rows kept.")],
    removed: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The others, with reasons.  [default: NAME.removed.EXT]"),
    ] = None,
    lang: Lang = None,
    embeddings: Annotated[
        bool | None,
        typer.Option(help="Compare meanings with LaBSE.  [default: for up to 20,000 pairs]"),
    ] = None,
    taboo_list: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More toxic terms. Repeat for more.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Strip markup, mask personal data, and set aside repeated, faulty and toxic rows."""
    from yiming.evaluation.curation.steps import clean_file

    cleaned = clean_file(
        source,
        output,
        removed,
        lang=lang,
        embeddings=embeddings,
        taboo_lists=taboo_list or (),
        encoding=encoding,
    )
    kept = cleaned.rows - sum(cleaned.reasons.values())
    edits = f"stripped {cleaned.stripped:,}, masked {cleaned.masked:,}"
    log.info(f"kept {kept:,} of {cleaned.rows:,} rows; {edits}")
    for reason, count in cleaned.reasons.items():
        log.info(f"  removed as {reason}: {count:,}")


@curate.command()
def perturb(
    source: Input,
    output: Items,
    lang: Lang = None,
    kinds: Annotated[str, typer.Option(metavar="LIST")] = "word-order,spelling,terminology",
    seed: int = 0,
    glossary: Glossary = None,
    name: Annotated[str, typer.Option(help="The set's.")] = "robustness",
    replace: Replace = False,
    encoding: Encoding = None,
) -> None:
    """Write a robustness set: each source with its noisy forms and its unchanged reference."""
    from yiming.evaluation.curation.steps import perturb_file

    count = perturb_file(
        source,
        output,
        lang=lang,
        kinds=kinds,
        seed=seed,
        glossary=glossary,
        name=name,
        replace=replace,
        encoding=encoding,
    )
    log.info("wrote %s items to %s", f"{count:,}", output)


@curate.command()
def assign(
    source: Input,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="A new folder.")],
    translators: Annotated[str, typer.Option(metavar="NAMES", help="Separated by commas.")] = "",
    raters: Annotated[str, typer.Option(metavar="NAMES", help="Two or more.")] = "",
    hyp: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A system's output to rate, a line for each row. Repeat."
        ),
    ] = None,
    per_item: Annotated[int, typer.Option(help="Raters of each translation.")] = 2,
    glossary: Glossary = None,
    lang: Lang = None,
    seed: int = 0,
    encoding: Encoding = None,
) -> None:
    """Write a spreadsheet for each translator, or a blind one for each rater."""
    from yiming.evaluation.curation.steps import assign_file

    key = assign_file(
        source,
        output,
        translators=translators,
        raters=raters,
        outputs=hyp or (),
        per_item=per_item,
        glossary=glossary,
        lang=lang,
        seed=seed,
        encoding=encoding,
    )
    for name, codes in key.people.items():
        log.info("%s: %s rows", output / "sheets" / f"{name}.xlsx", f"{len(codes):,}")
    log.info("hand out the sheets alone, and put them back when they are filled in")


@curate.command()
def agree(
    source: Annotated[
        Path,
        typer.Option(
            "-i", "--input", metavar="PATH", help="The folder from assign, or a table of ratings."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The translations or mean ratings."),
    ] = None,
    scale: Annotated[str, typer.Option(metavar="LOW:HIGH", help="Of the ratings.")] = "1:5",
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Collect the sheets: agreement, each rater's bias, disputes, and terms and the best system."""
    from yiming.evaluation.curation.printing import findings_text
    from yiming.evaluation.curation.steps import agree_file

    findings = agree_file(source, output, scale=scale, encoding=encoding)
    as_data = json.dumps(asdict(findings), ensure_ascii=False, indent=2, default=str)
    typer.echo(as_data if as_json else findings_text(findings), err=str(output) == "-")

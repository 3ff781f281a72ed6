"""The command line: parse, call, print. Commands import what they call, to start quickly."""

import gc
import io
import logging
import sys

import typer

from yiming.cli import (
    bench,
    check,
    curate,
    gazetteer,
    glossary,
    graph,
    index,
    maps,
    mos,
    review,
    score,
    serve,
    train,
    translate,
)
from yiming.errors import InputError, YimingError
from yiming.progress import log

app = typer.Typer(
    help="Translate English place names into Chinese, and evaluate translation systems.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_PLACE_NAMES = (translate, graph, maps, index, review, glossary, gazetteer, serve, train)
_EVALUATION = (score, check, bench, mos, curate)
for _module in (*_PLACE_NAMES, *_EVALUATION):
    app.add_typer(_module.app)


def main() -> None:
    """Run a command; a user's mistake ends in one line and exit status 2."""
    # Commands make millions of small objects and few cycles; looking for those often is slow.
    gc.set_threshold(2_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="yiming")
    except YimingError as error:
        typer.echo(f"yiming: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:  # Such as a full disk under standard output or the cache folder.
        where = f"{error.filename}: " if error.filename else ""
        typer.echo(f"yiming: {where}{error.strerror or error}", err=True)
        sys.stdout = None  # Or Python would fail again as it flushes the stream at exit.
        sys.exit(1)
    finally:
        gc.freeze()  # Or Python would look through them all once more as it exits.

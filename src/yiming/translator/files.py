"""A file of places into a translated file."""

from __future__ import annotations

from collections import Counter
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yiming.formats import Table, check_table_output, write_parts
from yiming.names.decisions import decisions_beside, is_database
from yiming.names.glossary import Glossary
from yiming.names.tables import (
    USUAL_COLUMNS,
    Columns,
    places_of,
    read_place_parts,
    with_answers,
)
from yiming.parallel import Job
from yiming.progress import log
from yiming.translator.api import Translator

if TYPE_CHECKING:
    import polars as pl


class Summary(NamedTuple):
    """How many rows each step answered, and how many carry each flag."""

    sources: Counter[str]
    flags: Counter[str]

    def add(self, answers: pl.DataFrame) -> None:
        self.sources.update(answers["zh_source"].to_list())
        flagged = filter(None, answers["zh_flags"].to_list())
        self.flags.update(flag for flags in flagged for flag in flags.split("|"))

    def __str__(self) -> str:
        sources, flags = _listed(self.sources), _listed(self.flags)
        return f"{self.sources.total():,} rows. Sources: {sources}. Flags: {flags}."


def translate_file(
    source: Path | str,
    target: Path | str,
    translator: Translator | None = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    category: str = "",
    country: str = "",
    encoding: str | None = None,
    layer: str | None = None,
    ray: str | None = None,
) -> Summary:
    """Write every row of `source` to `target` with its Chinese name. Formats go by extension.

    A large file is translated in batches, and a run that was stopped goes on where it was. `ray`
    is the address of a Ray cluster to give the batches to.
    """
    from yiming.formats.geometry import locate_parts
    from yiming.translator.batches import translate_in_batches

    check_table_output(target)
    translator = _with_review(translator or Translator(), target, source)
    if not ray:
        translator.load()
    summary = Summary(Counter(), Counter())

    def finished(table: Table, answers: pl.DataFrame) -> Table:
        summary.add(answers)
        return with_answers(table, answers)

    with Job(target, ray) as job:
        tables = read_place_parts(source, encoding=encoding, layer=layer, columns=columns)
        check_table_output(target, tables.rows)
        places = (places_of(table, columns, category=category, country=country) for table in tables)
        positions = locate_parts(tables) if translator.uses_positions else repeat(None)
        parts = zip(places, positions, strict=False)
        answers = translate_in_batches(parts, translator, job)
        write_parts(map(finished, tables, answers), target)
    return summary


def _with_review(translator: Translator, *files: Path | str) -> Translator:
    """Unless it has a glossary, the translator gets the decisions kept beside one of these."""
    if translator.glossary.entries or translator.glossary.link_decisions:
        return translator
    for path in (decisions_beside(Path(file)) for file in files):
        if is_database(path):
            log.info("Applying the decisions in %s.", path)
            return translator.with_glossary(Glossary.load(path))
    return translator


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"

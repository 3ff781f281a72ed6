"""A file of places into a translated file."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from yiming.formats import Table, check_table_output, write_parts
from yiming.formats.files import AnyPath
from yiming.names.tables import USUAL_COLUMNS, Columns, read_place_parts
from yiming.parallel import Job
from yiming.translator.api import Translator
from yiming.translator.flags import Flag

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Summary:
    """How many rows each step answered and each flag marks, and which decisions were not used."""

    sources: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    corrections: int = 0
    """How many names an editor had typed into the input, or into the output that was replaced."""
    unmatched: list[str] = field(default_factory=list)
    """The names of the decisions and glossary entries that matched no row."""

    def add(self, answers: pl.DataFrame) -> None:
        self.sources.update(answers["zh_source"].to_list())
        flagged = filter(None, answers["zh_flags"].to_list())
        self.flags.update(flag for flags in flagged for flag in flags.split("|"))

    def __str__(self) -> str:
        from yiming.translator.decided import unmatched_sentence

        sources, flags = listed(self.sources), listed(self.flags)
        lines = [f"{self.sources.total():,} rows. Sources: {sources}. Flags: {flags}."]
        if self.corrections:
            lines.append(f"Corrections typed into the file: {self.corrections:,}.")
        if kept := self.flags[Flag.MAYBE_CORRECTED]:
            lines.append(
                f"Names kept because nothing tells if they were corrected: {kept:,}. "
                "--redraft replaces them."
            )
        if self.unmatched:
            lines.append(unmatched_sentence(self.unmatched))
        return "\n".join(lines)


def translate_file(
    source: AnyPath,
    target: AnyPath,
    translator: Translator | None = None,
    *,
    columns: Columns = USUAL_COLUMNS,
    category: str = "",
    country: str = "",
    encoding: str | None = None,
    layer: str | None = None,
    ray: str | None = None,
    redraft: bool = False,
) -> Summary:
    """Write every row of `source` to `target` with its Chinese name. Formats go by extension.

    Besides the translator's glossaries, every decision holds that is kept beside either file or
    was typed into it. `redraft` replaces names that have no mark to show whether they were typed.

    A large file is translated in batches, and a run that was stopped goes on where it was. `ray`
    is the address of a Ray cluster to give the batches to.

    >>> print(translate_file("town.gpkg", "town-zh.gpkg"))  # doctest: +SKIP
    8 rows. Sources: model 5, derived 3. Flags: none.
    """
    from yiming.decisions.corrections import cells_of
    from yiming.decisions.outputs import cells_of_output, save_unmatched
    from yiming.decisions.rows import MapRows
    from yiming.decisions.store import with_logs
    from yiming.translator.decided import MapDecisions

    translator = translator or Translator()
    translator = translator.with_glossary(with_logs(translator.glossary, [source, target]))
    check_table_output(target, inputs=translator.files)
    if not ray:
        translator.load()
    summary = Summary()

    def counted(table: Table, answers: pl.DataFrame) -> Table:
        summary.add(answers)
        return table

    with Job(target, ray) as job:
        tables = read_place_parts(source, encoding=encoding, layer=layer, columns=columns)
        check_table_output(target, tables.rows)
        rows = MapRows(tables, columns, category, country)
        cells = cells_of(rows, source)
        earlier = cells_of_output(target, source, rows)
        decisions = MapDecisions(rows, translator, cells, earlier, redraft=redraft)
        parts = decisions.translate(job)
        if earlier:
            save_unmatched(decisions.matches, translator.glossary, target)
        write_parts((counted(*part) for part in parts), target)
    summary.corrections = sum(bool(cell.typed) for cell in (*cells.values(), *earlier))
    summary.unmatched = decisions.matches.unmatched()
    return summary


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"

"""A file of places into a translated file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from yiming.formats import Table, check_table_output, write_parts, write_table
from yiming.formats.files import AnyPath
from yiming.formats.position_names import may_have_positions
from yiming.names.columns import first_filled
from yiming.names.house_style import HouseStyle
from yiming.names.tables import USUAL_COLUMNS, Columns, read_place_parts, with_translations
from yiming.parallel import Job, Needs
from yiming.translator.api import Translator
from yiming.translator.flags import Flag

if TYPE_CHECKING:
    from yiming.formats.parts import Parts

_SHORT_LIST_ROWS = 5_000


@dataclass
class Summary:
    """How many rows each step answered and each flag marks, and which decisions were not used."""

    sources: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    corrections: int = 0
    """How many names an editor had typed into the input, or into the output that was replaced."""
    unmatched: list[str] = field(default_factory=list)
    """The names of the decisions and glossary entries that matched no row."""

    def counting(self, table: Table) -> Table:
        """Add the rows of a translated table to the counts, and return it."""
        self.sources.update(first_filled(table, table.matching(["zh_source"])[:1]))
        flagged = filter(None, first_filled(table, table.matching(["zh_flags"])[:1]))
        self.flags.update(flag for flags in flagged for flag in flags.split("|"))
        return table

    def __str__(self) -> str:
        sources, flags = listed(self.sources), listed(self.flags)
        rows = "1 row" if self.sources.total() == 1 else f"{self.sources.total():,} rows"
        lines = [f"{rows}. Sources: {sources}. Flags: {flags}."]
        if self.corrections:
            lines.append(f"Corrections typed into the file: {self.corrections:,}.")
        if kept := self.flags[Flag.MAYBE_CORRECTED]:
            lines.append(
                f"Names kept because nothing tells if they were corrected: {kept:,}. "
                "--redraft replaces them."
            )
        if self.unmatched:
            from yiming.translator.decided import unmatched_sentence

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

    translator = translator or Translator()
    translator = translator.with_glossary(with_logs(translator.glossary, [source, target]))
    check_table_output(target, inputs=translator.files)
    if not ray:
        translator.load()
    summary = Summary()
    with Job(target, ray) as job:
        tables = read_place_parts(source, encoding=encoding, layer=layer, columns=columns)
        check_table_output(target, tables.rows)
        rows = MapRows(tables, columns, category, country)
        cells = cells_of(rows, source)
        earlier = cells_of_output(target, source, rows)
        if not (ray or cells or earlier) and _is_short_list(tables, translator):
            translations = translator.translate_places(rows.places_in(tables[0]))
            write_table(summary.counting(with_translations(tables[0], translations)), target)
            return summary
        from yiming.translator.decided import MapDecisions

        decisions = MapDecisions(rows, translator, cells, earlier, redraft=redraft)
        parts = decisions.translate(job)
        if earlier:
            save_unmatched(decisions.matches, translator.glossary, target)
        counted = (summary.counting(table) for table, _ in parts)
        write_translated(counted, target, columns, category, translator.style)
    summary.corrections = sum(bool(cell.typed) for cell in (*cells.values(), *earlier))
    summary.unmatched = decisions.matches.unmatched()
    return summary


def _is_short_list(tables: Parts, translator: Translator) -> bool:
    """Whether these rows are one batch with nothing to link or to match.

    Loading the libraries that do those things would take longer than translating such a list.
    """
    is_short = len(tables) == 1 and tables.rows <= _SHORT_LIST_ROWS
    is_short &= translator.needs is Needs.CORE  # A language model's batches are far smaller.
    has_decisions = translator.glossary or translator.graph
    return is_short and not (has_decisions or may_have_positions(tables[0]))


def write_translated(
    tables: Iterable[Table],
    target: AnyPath,
    columns: Columns = USUAL_COLUMNS,
    category: str = "",
    style: HouseStyle | None = None,
) -> None:
    """`write_parts` for translated places. A new GeoPackage gets a default style for QGIS."""

    def layer_style(rows: Iterable[Table], dimension: int) -> str:
        from yiming.geography.qgis import qgis_style

        return qgis_style(rows, dimension, columns, category, style or HouseStyle())

    write_parts(tables, target, layer_style)


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"

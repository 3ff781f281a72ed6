"""Places from the rows of a table, and translations back into its columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from yiming.formats import Table, read_parts, read_table
from yiming.formats.files import AnyPath
from yiming.names.columns import (
    categories_in,
    chinese_names_in,
    countries_in,
    expected_headings,
    first_filled,
    ids_in,
    names_in,
)
from yiming.names.records import Place, Source, Translation

if TYPE_CHECKING:
    import polars as pl

    from yiming.formats.parts import Parts

OUTPUT_COLUMNS = ("name_zh", "zh_source", "zh_conf", "zh_alts", "zh_origin", "zh_flags")
_MOST_ALTERNATIVES = 4
_OURS = frozenset(Source) - {Source.EXISTING, Source.NONE}


class Columns(NamedTuple):
    """The columns that the user named; any other is found by its usual names."""

    name: str | None = None
    category: str | None = None
    country: str | None = None
    id: str | None = None


USUAL_COLUMNS = Columns()


def read_places(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    columns: Columns = USUAL_COLUMNS,
) -> Table:
    """Read a table of places, whose header may lie under title rows."""
    return read_table(path, encoding=encoding, layer=layer, expect=expected_headings(*columns))


def read_place_parts(
    path: AnyPath,
    *,
    encoding: str | None = None,
    layer: str | None = None,
    columns: Columns = USUAL_COLUMNS,
) -> Parts:
    """Like `read_places`, for a table that may not fit in memory."""
    return read_parts(path, encoding=encoding, layer=layer, expect=expected_headings(*columns))


def places_of(
    table: Table, columns: Columns = USUAL_COLUMNS, *, category: str = "", country: str = ""
) -> list[Place]:
    """One place for each row. `category` and `country` stand in where a row has none."""
    if not len(table) and not table.frame.width:
        return []
    return list(
        map(
            Place,
            names_in(table, columns.name),
            categories_in(table, columns.category, category),
            countries_in(table, columns.country, country),
            ids_in(table, columns.id),
            _existing_names(table),
            first_filled(table, table.matching(["local_meaning", "meaning", "note"])),
        )
    )


def _name_zh_column(table: Table) -> str:
    """The column that holds, or will hold, our answer. OSM's name:zh is never it."""
    return next((c for c in table.frame.columns if c.strip().lower() == "name_zh"), "name_zh")


def _existing_names(table: Table) -> list[str]:
    """The Chinese name that each row carries, unless it is one that Yiming made."""
    ours = _name_zh_column(table)
    others = chinese_names_in(table, besides=ours)
    if ours not in table.frame.columns:
        return others
    sources = first_filled(table, table.matching(["zh_source"]))
    offered = first_filled(table, table.matching(["zh_alts"]))
    rows = zip(first_filled(table, [ours]), sources, offered, others, strict=True)
    # An answer is never among its own alternatives, unless an editor has picked one of them.
    return [
        other if source.lower() in _OURS and name not in _split(alternatives) else name or other
        for name, source, alternatives, other in rows
    ]


def with_translations(table: Table, translations: Sequence[Translation]) -> Table:
    """The table with the six output columns added, or replaced where it has them."""
    return with_answers(table, answers_of(translations))


def answers_of(translations: Sequence[Translation]) -> pl.DataFrame:
    """Translations as the six output columns."""
    import polars as pl

    values = (
        [each.name_zh for each in translations],
        [each.source.value for each in translations],
        [round(float(each.confidence), 3) for each in translations],
        ["|".join(each.alternatives) for each in translations],
        [each.origin for each in translations],
        ["|".join(each.flags) for each in translations],
    )
    schema = {name: float if name == "zh_conf" else str for name in OUTPUT_COLUMNS}
    return pl.DataFrame(values, schema, orient="col")


def with_answers(table: Table, answers: pl.DataFrame) -> Table:
    """An overwritten name may have been typed by an editor, so it stays as an alternative."""
    name_zh = _name_zh_column(table)
    if name_zh in table.frame.columns:
        previous = translations_of(table) or [
            Translation(name, Source.EXISTING, 1) for name in first_filled(table, [name_zh])
        ]
        new = (
            Translation(name, Source(source), confidence, _split(others), origin, _split(flags))
            for name, source, confidence, others, origin, flags in answers.iter_rows()
        )
        answers = answers_of(list(map(_keeping, previous, new)))
    names = [name_zh, *(table.column([c]) or c for c in OUTPUT_COLUMNS[1:])]
    return table.with_columns(dict(zip(names, answers, strict=True)))


def _keeping(previous: Translation, translation: Translation) -> Translation:
    earlier = previous.alternatives[:1] if "replaced" in previous.flags else ()
    kept = [name for name in (previous.name_zh, *earlier) if name not in ("", translation.name_zh)]
    if not kept:
        return translation
    alternatives = tuple(dict.fromkeys([*kept, *translation.alternatives]))[:_MOST_ALTERNATIVES]
    return translation._replace(alternatives=alternatives, flags=(*translation.flags, "replaced"))


def translations_of(table: Table) -> list[Translation] | None:
    """What `with_translations` wrote, or None if the table has not been translated."""
    name_zh = _name_zh_column(table)
    if name_zh not in table.frame.columns or not table.column(["zh_source"]):
        return None
    names = first_filled(table, [name_zh])
    sources, alternatives, origins, flags = (
        first_filled(table, table.matching([column]))
        for column in ("zh_source", "zh_alts", "zh_origin", "zh_flags")
    )
    column = table.column(["zh_conf"])
    confidences = table.numbers(column) if column else [None] * len(table)
    known = {source.value: source for source in Source}
    translations = []
    for row, name in enumerate(names):
        source = known.get(sources[row].lower(), Source.EXISTING if name else Source.NONE)
        confidence = confidences[row]
        translations.append(
            Translation(
                name,
                source,
                float(source is Source.EXISTING) if confidence is None else confidence,
                _split(alternatives[row]),
                origins[row],
                _split(flags[row]),
            )
        )
    return translations


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("|")) if joined else ()

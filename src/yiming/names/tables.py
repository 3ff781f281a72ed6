"""Places from the rows of a table, and translations back into its columns."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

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
    wikidata_ids_in,
)
from yiming.names.records import Place, Source, Translation

if TYPE_CHECKING:
    import polars as pl

    from yiming.formats.parts import Parts

ANSWER_COLUMNS = ("name_zh", "zh_source", "zh_conf", "zh_alts", "zh_origin", "zh_flags", "zh_link")
MARK_COLUMN = "zh_mark"
OUTPUT_COLUMNS = (*ANSWER_COLUMNS, MARK_COLUMN)
_MOST_ALTERNATIVES = 4
_OURS = frozenset(Source) - {Source.EXISTING, Source.NONE}


class Columns(NamedTuple):
    """The columns that the user named; any other is found by its usual names.

    >>> Columns(name="label", category="kind").name
    'label'
    """

    name: str | None = None
    category: str | None = None
    country: str | None = None
    id: str | None = None
    meaning: str | None = None
    """What the name means locally. A language model is sent this, so only `local_meaning` is read
    unless the user names another column."""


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
    if not len(table) and not table.columns:
        return []
    # A shapefile cuts a column's name to ten bytes.
    usual = ("local_meaning", "local_mean")
    meaning = table.column(usual, columns.meaning, option="--meaning-column")
    return list(
        map(
            Place,
            names_in(table, columns.name),
            categories_in(table, columns.category, category),
            countries_in(table, columns.country, country),
            ids_in(table, columns.id),
            _existing_names(table),
            first_filled(table, filter(None, [meaning])),
            repeat(""),
            *wikidata_ids_in(table),
        )
    )


def name_zh_column(table: Table) -> str:
    """The column that holds, or will hold, our answer. OSM's name:zh is never it."""
    return next((c for c in table.columns if c.strip().lower() == "name_zh"), "name_zh")


def _existing_names(table: Table) -> list[str]:
    """The Chinese name that each row carries, unless it is one that Yiming made."""
    ours = name_zh_column(table)
    others = chinese_names_in(table, besides=ours)
    if ours not in table.columns:
        return others
    sources = first_filled(table, table.matching(["zh_source"]))
    rows = zip(first_filled(table, [ours]), sources, others, strict=True)
    return [other if source.lower() in _OURS else name or other for name, source, other in rows]


def draft_mark(name_zh: str) -> str:
    """The checksum in `zh_mark` of a name as Yiming wrote it. `decisions.marks` tells the rest."""
    # A spreadsheet may drop spaces around a name, or save a number as a decimal.
    return f"d{zlib.crc32(name_zh.strip().removesuffix('.0').encode()) & 0xFFFFFF:06x}"


def marks_in(table: Table) -> list[str]:
    return first_filled(table, table.matching([MARK_COLUMN]))


def with_translations(
    table: Table, translations: Sequence[Translation], marks: Mapping[int, str] | None = None
) -> Table:
    """The table with the output columns added, or replaced where it has them."""
    name_zh = name_zh_column(table)
    if name_zh in table.columns:
        previous = translations_of(table) or [
            Translation(name, Source.EXISTING, 1) for name in first_filled(table, [name_zh])
        ]
        rows = zip(previous, marks_in(table), translations, strict=True)
        translations = [_keeping(*row) for row in rows]
    # Lists without items would not give the columns their types.
    columns = _answer_columns(translations) if translations else answers_of([]).get_columns()
    return _with_output_columns(table, columns, marks)


def answers_of(translations: Sequence[Translation]) -> pl.DataFrame:
    """Translations as the `ANSWER_COLUMNS`."""
    import polars as pl

    schema = {name: float if name == "zh_conf" else str for name in ANSWER_COLUMNS}
    return pl.DataFrame(_answer_columns(translations), schema, orient="col")


def _answer_columns(translations: Sequence[Translation]) -> list[list[Any]]:
    return [
        [each.name_zh for each in translations],
        [each.source.value for each in translations],
        [round(float(each.confidence), 3) for each in translations],
        ["|".join(each.alternatives) for each in translations],
        [each.origin for each in translations],
        ["|".join(each.flags) for each in translations],
        [each.link for each in translations],
    ]


def translations_in(answers: pl.DataFrame) -> list[Translation]:
    """The inverse of `answers_of`."""
    return [
        Translation(name, Source(source), confidence, _split(others), origin, _split(flags), link)
        for name, source, confidence, others, origin, flags, link in answers.iter_rows()
    ]


def with_answers(
    table: Table, answers: pl.DataFrame, marks: Mapping[int, str] | None = None
) -> Table:
    """`with_translations` for translations that are in a frame already."""
    if name_zh_column(table) in table.columns:
        return with_translations(table, translations_in(answers), marks)
    return _with_output_columns(table, answers.get_columns(), marks)


def _with_output_columns(
    table: Table, answers: Sequence[list[Any] | pl.Series], marks: Mapping[int, str] | None
) -> Table:
    """The table with the `ANSWER_COLUMNS` and marks. A row that `marks` lacks is a draft."""
    texts = list(map(draft_mark, answers[0]))
    for row, mark in (marks or {}).items():
        texts[row] = mark
    names = [name_zh_column(table), *(table.column([c]) or c for c in OUTPUT_COLUMNS[1:])]
    return table.with_columns(dict(zip(names, [*answers, texts], strict=True)))


def replacing(translation: Translation, names: Iterable[str]) -> Translation:
    """The translation with the other `names` that it replaces as its first alternatives."""
    if not (kept := [name for name in names if name not in ("", translation.name_zh)]):
        return translation
    alternatives = tuple(dict.fromkeys([*kept, *translation.alternatives]))[:_MOST_ALTERNATIVES]
    flags = tuple(dict.fromkeys([*translation.flags, "replaced"]))
    return translation._replace(alternatives=alternatives, flags=flags)


def _keeping(previous: Translation, mark: str, translation: Translation) -> Translation:
    """An overwritten name stays as an alternative, unless it is known to be Yiming's own."""
    earlier = previous.alternatives[:1] if "replaced" in previous.flags else ()
    is_ours = previous.source in _OURS and mark.startswith(draft_mark(previous.name_zh))
    return replacing(translation, earlier if is_ours else (previous.name_zh, *earlier))


def translations_of(table: Table) -> list[Translation] | None:
    """What `with_translations` wrote, or None if the table has not been translated."""
    name_zh = name_zh_column(table)
    if name_zh not in table.columns or not table.matching(["zh_source", MARK_COLUMN]):
        return None
    names = first_filled(table, [name_zh])
    sources, alternatives, origins, flags, links = (
        first_filled(table, table.matching([column]))
        for column in ("zh_source", "zh_alts", "zh_origin", "zh_flags", "zh_link")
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
                links[row],
            )
        )
    return translations


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("|")) if joined else ()

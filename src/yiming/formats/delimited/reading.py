"""Reading CSV, TSV, plain lists, and the GeoNames and GNIS dumps. Every cell is text."""

from __future__ import annotations

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from yiming.errors import InputError
from yiming.formats.delimited.formulas import ESCAPED_START, unescaped
from yiming.formats.header import (
    SEARCHED_ROWS,
    column_names,
    find_header,
    heading_score,
    is_surely_header,
    report_titles,
)
from yiming.formats.table import Headings, ReadOptions, Table
from yiming.formats.text import BufferedText
from yiming.progress import log

if TYPE_CHECKING:
    from _csv import Reader

    import polars as pl

_GEONAMES = (
    "geonameid name asciiname alternatenames latitude longitude feature_class feature_code "
    "country_code cc2 admin1_code admin2_code admin3_code admin4_code population elevation dem "
    "timezone modification_date"
)
_GEONAMES_ALTERNATES = (
    "alternateNameId geonameid isolanguage alternate_name isPreferredName isShortName "
    "isColloquial isHistoric from to"
)
# The first line of each dump that has no header, and the names of its columns.
_DUMPS = {
    re.compile(r"\d+(\t[^\t\n]*){3}(\t-?[\d.]+){2}(\t[^\t\n]*){13}$", re.M): _GEONAMES,
    re.compile(r"\d+\t\d+(\t[^\t\n]*){2}(\t1?){4}((\t[^\t\n]*){2})?\r?$", re.M): (
        _GEONAMES_ALTERNATES
    ),
}
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;]*\r?\n')

_Row = tuple[int, list[str]]
"""A line number and cells."""
_Batch = tuple[Sequence[int], "pl.DataFrame"]
"""Line numbers and their rows."""
_SMALL_CHARACTERS = 200_000
"""`csv` reads a text of this size in a fraction of the time that loading Polars takes."""

csv.field_size_limit(2**31 - 1)  # A coastline as WKT is far past the default.


class DelimitedLayout(NamedTuple):
    """How a delimited file was laid out."""

    separator: str
    title: str
    header: dict[str, str]
    """Each column's cell in the header, which may be empty or repeated."""
    escaped: dict[str, list[str]]
    """The columns that had an apostrophe before a formula, as they were written."""


class _Start(NamedTuple):
    """The first rows of a file, split at one separator."""

    separator: str
    titles: list[list[str]]
    title_lines: int
    header: list[str]
    rows: list[list[str]]


def read_delimited(
    text: BufferedText, source: str, suffix: str, reading: ReadOptions
) -> Iterator[Table]:
    """Read a table as text. A file not called .csv or .tsv may also be a list or a dump."""
    for first_line, names in _DUMPS.items():
        if first_line.match(text.start):
            batches = _batches(text.lines(), 0, "\t", False, names.split(), source, reading)
            return _tables(batches, names.split(), source, reading, "GeoNames, CC BY 4.0")
    start = _find_start(text.start, suffix, reading.expect)
    if suffix not in (".csv", ".tsv") and not _is_table(start, reading.expect):
        rows = _listed(text.lines())
        if _is_small(text, reading):
            return iter([_small_table(rows, ["name"], source)])
        return _tables(_framed(rows, ["name"], reading), ["name"], source, reading)
    if not start.header:
        raise InputError(f"{source} is empty; it needs a header and rows")
    report_titles(source, start.titles)
    quoted = _is_quoted(text, start, source)
    lines = text.lines()
    title = "".join(islice(lines, start.title_lines))
    reader = _reader(lines, start.separator, quoted)
    _, header = next(_rows(reader, source, start.title_lines))
    columns = column_names(unescaped(header))
    layout = DelimitedLayout(start.separator, title, dict(zip(columns, header, strict=True)), {})
    above = start.title_lines + reader.line_num
    if _is_small(text, reading):
        reader = _reader(lines, start.separator, quoted)
        rows = _rows(reader, source, above, len(columns), last_line=sys.maxsize)
        return iter([_with_layout(_small_table(rows, columns, source), layout)])
    batches = _batches(lines, above, start.separator, quoted, columns, source, reading)
    return (_with_layout(table, layout) for table in _tables(batches, columns, source, reading))


def _is_small(text: BufferedText, reading: ReadOptions) -> bool:
    return len(text.start) < _SMALL_CHARACTERS and text.start.count("\n") < reading.rows_at_once


def _small_table(rows: Iterable[_Row], columns: Sequence[str], source: str) -> Table:
    rows = list(rows)
    cells = {name: [row[index] for _, row in rows] for index, name in enumerate(columns)}
    return Table(cells, source, lines=[number for number, _ in rows])


def _find_start(text: str, suffix: str, expect: Headings) -> _Start:
    """Choose the separator that gives the best header, and then the most rows of its width."""
    hint = _SEPARATOR_HINT.match(text)
    starts = []
    for separator in hint[1] if hint else ",;\t|" if suffix == ".csv" else "\t,;|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        first_lines = [0]
        rows: list[list[str]] = []
        for row in islice(reader, SEARCHED_ROWS):
            rows.append([] if hint and not rows else row)
            first_lines.append(reader.line_num)
        index = find_header(rows, expect)
        header = rows[index] if rows else []
        starts.append(
            _Start(separator, rows[:index], first_lines[index], header, rows[index + 1 :])
        )

    def merit(start: _Start) -> tuple[int, int, int]:
        width = len(start.header)
        fitting = 1 + sum(len(row) == width for row in start.rows) if width > 1 else 0
        return heading_score(start.header, expect), fitting, width

    return max(starts, key=merit)


def _is_table(start: _Start, expect: Headings) -> bool:
    """Whether a text that may be a list of names, some of them with commas, is a table."""
    if is_surely_header(start.header, expect):
        return True
    if len(start.header) < 2:
        return False
    if start.separator in "\t|":
        return True
    # People write a space after the comma in "Bath, Old", and programs do not.
    is_spaced = all(cell.startswith(" ") for cell in start.header[1:])
    widths = {len(row) for row in start.rows if row}
    return widths == {len(start.header)} and not is_spaced


def _is_quoted(text: BufferedText, start: _Start, source: str) -> bool:
    """Whether quotes wrap cells. Between tabs or pipes they are often just part of the text."""
    if start.separator not in "\t|" or not text.has_quotes:
        return True
    consumed: list[str] = []

    def lines() -> Iterator[str]:
        for line in islice(text.lines(), start.title_lines, None):
            consumed.append(line)
            yield line

    reader = _reader(lines(), start.separator, quoted=True)
    try:
        for row in reader:
            if len(consumed) > 1 and _joins_rows(consumed, row, start):
                first = start.title_lines + reader.line_num - len(consumed) + 1
                log.warning(
                    "%s, line %s: a quotation would join rows, so quotation marks are read as text",
                    source,
                    first,
                )
                return False
            consumed.clear()
    except csv.Error:
        return False
    return True


def _joins_rows(lines: list[str], row: list[str], start: _Start) -> bool:
    """Whether these lines are rows with stray quotes, and not one row with a line break in it."""
    separator = start.separator
    if "".join(row[len(start.header) :]).strip():
        return len(start.header) > 1
    with_every_cell_quoted = separator.join('"' + cell.replace('"', '""') + '"' for cell in row)
    if "".join(lines).rstrip("\r\n") == with_every_cell_quoted and len(row) == len(start.header):
        return False
    has_separator_inside = any(separator in cell and re.search("[\r\n]", cell) for cell in row)
    return has_separator_inside and all(separator in line for line in lines if line.strip())


def _reader(lines: Iterable[str], separator: str, quoted: bool) -> Reader:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, strict=True)


def _batches(
    lines: Iterator[str],
    above: int,
    separator: str,
    quoted: bool,
    columns: Sequence[str],
    source: str,
    reading: ReadOptions,
) -> Iterator[_Batch]:
    """The rows under the header. Polars splits a batch of regular lines; `csv` reads any other."""
    while batch := list(islice(lines, reading.rows_at_once)):
        frame = _split_regular(batch, separator, quoted, columns)
        if frame is not None:
            yield range(above + 1, above + 1 + len(batch)), frame
            above += len(batch)
            continue
        # A quoted cell may go on past the end of the batch, so this reader can take more lines.
        reader = _reader(chain(batch, lines), separator, quoted)
        rows = _rows(reader, source, above, len(columns), last_line=len(batch))
        yield from _framed(rows, columns, reading)
        above += reader.line_num


def _split_regular(
    lines: list[str], separator: str, quoted: bool, columns: Sequence[str]
) -> pl.DataFrame | None:
    """The rows, if each line is one whole row that has some text; otherwise None."""
    import polars as pl

    if separator not in ",;\t|":
        return None
    texts = pl.Series(lines, dtype=pl.String).str.strip_chars_end("\r\n")
    bare = texts
    if has_quotes := quoted and texts.str.contains('"', literal=True).any():
        cell = f'("([^"]|"")*"|[^"{separator}]*)'
        if not texts.str.contains(f"^{cell}([{separator}]{cell})*$").all():
            return None
        bare = texts.str.replace_all('"[^"]*"', "")
    is_whole = bare.str.count_matches(separator, literal=True) == len(columns) - 1
    if not (is_whole & texts.str.contains(rf'[^{separator}"\s\x1c-\x1f]')).all():
        return None
    # Polars looks for a compressed file's signature at the start, so a line to skip goes first.
    return pl.read_csv(
        f"\n{texts.str.join(chr(10)).item()}\n".encode(),
        skip_lines=1,
        has_header=False,
        separator=separator,
        quote_char='"' if has_quotes else None,
        schema=dict.fromkeys(columns, pl.String),
    ).fill_null("")


def _rows(
    reader: Reader, source: str, lines_above: int, width: int = 0, last_line: int = 1
) -> Iterator[_Row]:
    """The rows that have text and start by `last_line`, made `width` wide if that is given."""
    separator, line = reader.dialect.delimiter, lines_above + 1
    try:
        for row in reader:
            if not width or "".join(row).strip() or (width == 1 and row):
                yield line, row if width in (0, len(row)) else _fitted(row, width, separator)
            if reader.line_num >= last_line:
                return
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        cure = "put quotes round a cell that holds a separator, and double a quote inside it"
        raise InputError(f"{source}, line {line}: {error}; {cure}") from None


def _fitted(row: list[str], width: int, separator: str) -> list[str]:
    """A row of the header's width. In a single column, a separator is part of the text."""
    if not "".join(row[width:]).strip():
        return (row + [""] * width)[:width]
    if width == 1:
        return [separator.join(row)]
    raise csv.Error(f"{len(row)} cells under a header of {width}")


def _listed(lines: Iterable[str]) -> Iterator[_Row]:
    """A row for each line, up to the last that has text."""
    waiting = []
    for number, line in enumerate(lines, 1):
        waiting.append((number, [line.rstrip("\r\n")]))
        if line.strip():
            yield from waiting
            waiting.clear()


def _framed(rows: Iterator[_Row], columns: Sequence[str], reading: ReadOptions) -> Iterator[_Batch]:
    import polars as pl

    schema = dict.fromkeys(columns, pl.String)
    while batch := list(islice(rows, reading.rows_at_once)):
        numbers, cells = zip(*batch, strict=True)
        yield numbers, pl.DataFrame(list(zip(*cells, strict=True)), schema, orient="col")


def _tables(
    batches: Iterable[_Batch],
    columns: Sequence[str],
    source: str,
    reading: ReadOptions,
    credit: str = "",
) -> Iterator[Table]:
    import polars as pl

    empty = pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
    for part in reading.grouped(batches, lambda b: (len(b[0]), int(b[1].estimated_size()))):
        frame = pl.concat([empty, *(frame for _, frame in part)], rechunk=True)
        lines = list(chain.from_iterable(numbers for numbers, _ in part))
        yield Table(frame, source, lines=lines, credit=credit)


def _with_layout(table: Table, layout: DelimitedLayout) -> Table:
    """The table without the apostrophes before formulas, which its layout keeps for a writer."""
    written = {c: table.texts(c) for c in table.columns if table.has_match(c, ESCAPED_START)}
    if written:
        table = table.with_columns({name: unescaped(texts) for name, texts in written.items()})
        table.changed = ()
    table.original = layout._replace(escaped=written)
    return table

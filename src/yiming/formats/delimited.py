"""CSV, TSV, plain lists, and the GeoNames and GNIS dumps."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from yiming.errors import InputError
from yiming.formats.cells import as_text
from yiming.formats.header import SEARCHED_ROWS, column_names, expected_cells, find_header
from yiming.formats.table import FORMULA, Reading, Table
from yiming.formats.text import Text

if TYPE_CHECKING:
    from _csv import Reader

_GEONAMES = (
    "geonameid name asciiname alternatenames latitude longitude feature_class feature_code "
    "country_code cc2 admin1_code admin2_code admin3_code admin4_code population elevation dem "
    "timezone modification_date"
)
_GEONAMES_ALTERNATES = (
    "alternateNameId geonameid isolanguage alternate_name isPreferredName isShortName "
    "isColloquial isHistoric from to"
)
_DUMPS = {
    re.compile(r"\d+(\t[^\t\n]*){3}(\t-?[\d.]+){2}(\t[^\t\n]*){13}$", re.M): _GEONAMES,
    re.compile(r"\d+\t\d+(\t[^\t\n]*){2}(\t1?){4}((\t[^\t\n]*){2})?\r?$", re.M): (
        _GEONAMES_ALTERNATES
    ),
}
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;]*\r?\n')

_Row = tuple[int, list[str]]
"""A line number and cells."""

csv.field_size_limit(2**31 - 1)  # A coastline as WKT is far past the default.


class Layout(NamedTuple):
    """How a delimited file was laid out."""

    separator: str
    title: str
    header: dict[str, str]
    """Each column's cell in the header, which may be empty or repeated."""


def read_delimited(text: Text, source: str, suffix: str, reading: Reading) -> Iterator[Table]:
    """Read a table as text. A file not called .csv or .tsv may also be a list or a dump."""
    for first_line, names in _DUMPS.items():
        if first_line.match(text.start):
            rows = _rows(_reader(text.lines(), "\t", quoted=False), source, 0, len(names.split()))
            return _tables(rows, names.split(), source, reading, credit="GeoNames, CC BY 4.0")
    separator, start, header = _find_layout(text.start, suffix, reading.expect)
    has_names = expected_cells(header, reading.expect) > 0
    is_table = has_names or (len(header) > 1 and separator in "\t|")
    if suffix not in (".csv", ".tsv") and not is_table:
        return _tables(_listed(text.lines()), ["name"], source, reading)
    if not header:
        raise InputError(f"{source} is empty; it needs a header and rows")
    quoted = _is_quoted(text, start, separator)
    lines = text.lines()
    title = "".join(islice(lines, start))
    rows = _rows(_reader(lines, separator, quoted), source, start)
    columns = column_names(next(rows)[1])
    layout = Layout(separator, title, dict(zip(columns, header, strict=False)))
    return _tables(rows, columns, source, reading, original=layout)


def _find_layout(text: str, suffix: str, expect: frozenset[str]) -> tuple[str, int, list[str]]:
    """The separator, the number of lines above the header, and the header."""
    hint = _SEPARATOR_HINT.match(text)
    separators = hint[1] if hint else ",;\t|" if suffix == ".csv" else "\t,;|"
    layouts = []
    for separator in separators:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        starts = [0]
        rows: list[list[str]] = []
        for row in islice(reader, SEARCHED_ROWS):
            rows.append([] if hint and not rows else row)
            starts.append(reader.line_num)
        index = find_header(rows, expect)
        header = rows[index] if rows else []
        fitting = sum(len(row) == len(header) for row in rows[index:]) if len(header) > 1 else 0
        merit = (expected_cells(header, expect), fitting, len(header))
        layouts.append((merit, (separator, starts[index], header)))
    return max(layouts, key=lambda layout: layout[0])[1]


def _is_quoted(text: Text, start: int, separator: str) -> bool:
    """Whether quotes wrap cells. Between tabs or pipes they are often just part of the text."""
    if separator not in "\t|" or not text.has_quotes:
        return True
    filled = (line for line in islice(text.lines(), start, None) if line.rstrip("\r\n"))
    counts = Counter(line.count(separator) for line in filled)
    try:
        rows = sum(map(bool, _reader(islice(text.lines(), start, None), separator, quoted=True)))
    except csv.Error:
        return False
    return rows == counts.total() or len(counts) > 1 or 0 in counts


def _reader(lines: Iterable[str], separator: str, quoted: bool) -> "Reader":
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=quoting, strict=True)


def _rows(reader: "Reader", source: str, lines_above: int, width: int = 0) -> Iterator[_Row]:
    """The rows that have text, all as wide as `width` or else as the first."""
    separator, line = reader.dialect.delimiter, lines_above + 1
    try:
        for row in reader:
            if not width:
                width = len(row)
                yield line, row
            elif "".join(row).strip() or (width == 1 and row):
                yield line, row if len(row) == width else _fitted(row, width, separator)
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        cure = "put quotes round a cell that holds a separator, and double a quote inside it"
        raise InputError(f"{source}, line {line}: {error}; {cure}") from None


def _listed(lines: Iterable[str]) -> Iterator[_Row]:
    """A row for each line, up to the last that has text."""
    waiting = []
    for number, line in enumerate(lines, 1):
        waiting.append((number, [line.rstrip("\r\n")]))
        if line.strip():
            yield from waiting
            waiting.clear()


def _tables(
    rows: Iterator[_Row], names: Sequence[str], source: str, reading: Reading, **facts: Any
) -> Iterator[Table]:
    schema = dict.fromkeys(names, pl.String)

    def batches() -> Iterator[tuple[tuple[int, ...], pl.DataFrame]]:
        while batch := list(islice(rows, reading.rows_at_once)):
            numbers, cells = zip(*batch, strict=True)
            yield numbers, pl.DataFrame(list(zip(*cells, strict=True)), schema, orient="col")

    for part in reading.grouped(batches(), lambda b: (len(b[0]), int(b[1].estimated_size()))):
        frame = pl.concat([pl.DataFrame(schema=schema), *(frame for _, frame in part)])
        yield Table(frame, source, lines=[line for lines, _ in part for line in lines], **facts)


def _fitted(row: list[str], width: int, separator: str) -> list[str]:
    """A row of the header's width. In a single column, a separator is part of the text."""
    if not "".join(row[width:]).strip():
        return (row + [""] * width)[:width]
    if width == 1:
        return [separator.join(row)]
    raise csv.Error(f"{len(row)} cells under a header of {width}")


def delimited_texts(tables: Iterable[Table], suffix: str, in_place: bool) -> Iterator[str]:
    """Tables as one text. Cells that came from such a file go back as they were.

    A file that is written over itself also keeps its separator and title rows.
    """
    for number, table in enumerate(tables):
        layout = table.original if isinstance(table.original, Layout) else Layout("", "", {})
        separator, title = "\t" if suffix in (".tsv", ".tab", ".txt") else ",", ""
        if in_place and layout.header:
            separator, title, _ = layout
        if not number:
            header = {name: [layout.header.get(name, name)] for name in table.frame.columns}
            yield ("\ufeff" if suffix == ".csv" else "") + title
            yield _joined(pl.DataFrame(header), separator)
        cells = []
        for series in table.frame:
            is_ours = series.name in table.changed or series.name not in layout.header
            text = as_text(series)
            cells.append(text.str.replace("^" + FORMULA, "'$1") if is_ours else text)
        yield _joined(pl.DataFrame(cells), separator)


def _joined(cells: pl.DataFrame, separator: str) -> str:
    # Tools that split at tabs know no quoting, so a quote within a cell needs none there.
    special = r'[\t\r\n]|^"' if separator == "\t" else r'["\r\n,;\t|]'
    if separator != "\t" and cells.width > 1:
        special = f'["\r\n{separator}]'
    cell = pl.all().fill_null("")
    needs_quotes = cell.str.contains(special + ("|^$" if cells.width == 1 else ""))
    quoted = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
    frame = cells.select(pl.when(needs_quotes).then(quoted).otherwise(cell).name.keep())
    return frame.write_csv(include_header=False, separator=separator, quote_style="never")

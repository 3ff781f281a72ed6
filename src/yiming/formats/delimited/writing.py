"""Writing CSV and TSV."""

import re
from collections.abc import Iterable, Iterator

from yiming.formats.delimited.formulas import escaped
from yiming.formats.delimited.reading import Layout
from yiming.formats.losses import report_loss
from yiming.formats.table import Table

_NO_LAYOUT = Layout("", "", {}, {})
_SEPARATORS = {".csv": ",", ".psv": "|", "": ","}


def delimited_texts(tables: Iterable[Table], suffix: str, in_place: bool) -> Iterator[str]:
    """Tables as one text. Cells that came from such a file go back as they were.

    A file that is written over itself also keeps its separator and title rows.
    """
    for number, table in enumerate(tables):
        layout = table.original if isinstance(table.original, Layout) else _NO_LAYOUT
        separator, title = _SEPARATORS.get(suffix, "\t"), ""
        if in_place and layout.header:
            separator, title = layout.separator, layout.title
        if not number:
            yield ("\ufeff" if suffix == ".csv" else "") + title
            yield _joined([_heading(name, layout) for name in table.columns], separator)
        yield _joined([_cells(table, name, layout) for name in table.columns], separator)


def _heading(column: str, layout: Layout) -> list[str]:
    return [layout.header[column]] if column in layout.header else _kept_as_text([column], column)


def _cells(table: Table, column: str, layout: Layout) -> list[str]:
    if column in layout.header and column not in table.changed:
        return layout.escaped.get(column) or table.texts(column)
    if table.has_frame and (series := table.frame[column]).dtype.is_numeric():
        return series.cast(str).fill_null("").to_list()
    return _kept_as_text(table.texts(column), column)


def _kept_as_text(texts: list[str], column: str) -> list[str]:
    safe = escaped(texts)
    if safe != texts:
        report_loss(f"in the column {column}, text that would run as a formula has a leading '")
    return safe


def _joined(columns: list[list[str]], separator: str) -> str:
    """The lines of these columns' rows."""
    # Tools that split at tabs know no quoting, so a quote within a cell needs none there.
    special = r'[\t\r\n]|^"' if separator == "\t" else f'["\r\n{re.escape(separator)}]'
    if len(columns) == 1:  # Any separator could be taken for the file's, and an empty row is lost.
        special += "|^$" if separator == "\t" else r"|[,;\t|]|^$"
    needs_quotes = re.compile(special).search
    written, ambiguous = [], set()
    for texts in columns:
        whole = "".join(texts)
        if len(columns) == 1 or any(mark in whole for mark in ('"', "\r", "\n", separator)):
            ambiguous |= _ambiguous_rows(texts, separator)
            texts = [_quoted(text) if needs_quotes(text) else text for text in texts]
        written.append(texts)
    lines = list(map(separator.join, zip(*written, strict=True)))
    for row in ambiguous:
        lines[row] = separator.join(_quoted(texts[row]) for texts in columns)
    return "\n".join([*lines, ""])


def _ambiguous_rows(texts: list[str], separator: str) -> set[int]:
    """Between tabs or pipes, a cell with a separator and a line break looks like two rows with
    stray quotes in them. The reader tells it from those by quotes round every cell of its row.
    """
    cells = enumerate(texts) if separator in "\t|" else ()
    return {row for row, text in cells if separator in text and ("\n" in text or "\r" in text)}


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

"""Writing CSV and TSV."""

import re
from collections.abc import Iterable, Iterator

from yiming.formats.delimited.formulas import FORMULA_START, escaped
from yiming.formats.delimited.reading import DelimitedLayout
from yiming.formats.losses import report_loss
from yiming.formats.table import Table

_NO_LAYOUT = DelimitedLayout("", "", {}, {})
_SEPARATORS = {".csv": ",", ".psv": "|", "": ","}


def delimited_texts(tables: Iterable[Table], suffix: str, in_place: bool) -> Iterator[str]:
    """Tables as one text. Cells that came from such a file go back as they were.

    A file that is written over itself also keeps its separator and title rows.
    """
    for number, table in enumerate(tables):
        layout = table.original if isinstance(table.original, DelimitedLayout) else _NO_LAYOUT
        separator, title = _SEPARATORS.get(suffix, "\t"), ""
        if in_place and layout.header:
            separator, title = layout.separator, layout.title
        if not number:
            yield ("\ufeff" if suffix == ".csv" else "") + title
            yield _joined([_heading(name, layout) for name in table.columns], separator)
        yield _rows(table, layout, separator)


def _heading(column: str, layout: DelimitedLayout) -> list[str]:
    return [layout.header[column]] if column in layout.header else _kept_as_text([column], column)


def _rows(table: Table, layout: DelimitedLayout, separator: str) -> str:
    is_frame = table.has_frame and len(table.columns) > 1
    if is_frame and (text := _frame_rows(table, layout, separator)) is not None:
        return text
    return _joined([_cells(table, name, layout) for name in table.columns], separator)


def _frame_rows(table: Table, layout: DelimitedLayout, separator: str) -> str | None:
    """Polars writes the lines, and only the cells that may need care go through Python.

    None if the table has one of the `_ambiguous_rows`.
    """
    import polars as pl

    from yiming.formats.cells import as_text

    columns = []
    for name in table.columns:
        series, is_as_read = as_text(table.frame[name]), _is_as_read(table, name, layout)
        if is_as_read and name in layout.escaped:
            series = pl.Series(name, layout.escaped[name])
        if not table.frame[name].dtype.is_numeric():
            needs_care = series.str.contains_any(['"', "\r", "\n", separator])
            if not is_as_read:
                needs_care |= series.str.contains(f"^{FORMULA_START}")
            if needs_care.any():
                texts = series.filter(needs_care).to_list()
                if _ambiguous_rows(texts, separator):
                    return None
                texts = texts if is_as_read else _kept_as_text(texts, name)
                written = _with_quotes(texts, separator)
                series = series.clone().scatter(needs_care.arg_true(), written)
        columns.append(series)
    frame = pl.DataFrame(columns)
    return frame.write_csv(include_header=False, separator=separator, quote_style="never")


def _is_as_read(table: Table, column: str, layout: DelimitedLayout) -> bool:
    return column in layout.header and column not in table.changed


def _cells(table: Table, column: str, layout: DelimitedLayout) -> list[str]:
    if _is_as_read(table, column, layout):
        return layout.escaped.get(column) or table.texts(column)
    return _kept_as_text(table.texts(column), column)


def _kept_as_text(texts: list[str], column: str) -> list[str]:
    safe = escaped(texts)
    if safe != texts:
        report_loss(f"in the column {column}, text that would run as a formula has a leading '")
    return safe


def _joined(columns: list[list[str]], separator: str) -> str:
    """The lines of these columns' rows."""
    written = [_with_quotes(texts, separator, is_alone=len(columns) == 1) for texts in columns]
    lines = list(map(separator.join, zip(*written, strict=True)))
    for row in {row for texts in columns for row in _ambiguous_rows(texts, separator)}:
        lines[row] = separator.join(_quoted(texts[row]) for texts in columns)
    return "\n".join([*lines, ""])


def _with_quotes(texts: list[str], separator: str, *, is_alone: bool = False) -> list[str]:
    # Tools that split at tabs know no quoting, so a quote within a cell needs none there.
    special = r'[\t\r\n]|^"' if separator == "\t" else f'["\r\n{re.escape(separator)}]'
    if is_alone:  # Any separator could be taken for the file's, and an empty row would be lost.
        special += "|^$" if separator == "\t" else r"|[,;\t|]|^$"
    needs_quotes = re.compile(special).search
    return [_quoted(text) if needs_quotes(text) else text for text in texts]


def _ambiguous_rows(texts: list[str], separator: str) -> set[int]:
    """The rows that a reader would take for two rows with stray quotes in them.

    These have a cell with both a line break and a tab or pipe that is the separator. The reader
    knows such a row by the quotes round every one of its cells.
    """
    cells = enumerate(texts) if separator in "\t|" else ()
    return {row for row, text in cells if separator in text and ("\n" in text or "\r" in text)}


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

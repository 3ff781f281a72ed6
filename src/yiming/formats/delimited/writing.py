"""Writing CSV and TSV."""

from collections.abc import Iterable, Iterator

import polars as pl

from yiming.formats.cells import as_text
from yiming.formats.delimited.formulas import escaped
from yiming.formats.delimited.reading import Layout
from yiming.formats.losses import report_loss
from yiming.formats.table import Table

_NO_LAYOUT = Layout("", "", {}, {})


def delimited_texts(tables: Iterable[Table], suffix: str, in_place: bool) -> Iterator[str]:
    """Tables as one text. Cells that came from such a file go back as they were.

    A file that is written over itself also keeps its separator and title rows.
    """
    for number, table in enumerate(tables):
        layout = table.original if isinstance(table.original, Layout) else _NO_LAYOUT
        separator, title = {".csv": ",", ".psv": "|", "": ","}.get(suffix, "\t"), ""
        if in_place and layout.header:
            separator, title = layout.separator, layout.title
        if not number:
            yield ("\ufeff" if suffix == ".csv" else "") + title
            yield _joined(_header(table, layout), separator)
        yield _joined([_cells(series, table, layout) for series in table.frame], separator)


def _header(table: Table, layout: Layout) -> list[pl.Series]:
    return [
        pl.Series(name, [layout.header[name]])
        if name in layout.header
        else _kept_as_text(pl.Series(name, [name]))
        for name in table.frame.columns
    ]


def _cells(series: pl.Series, table: Table, layout: Layout) -> pl.Series:
    if series.name in layout.header and series.name not in table.changed:
        return layout.escaped.get(series.name, as_text(series))
    return as_text(series) if series.dtype.is_numeric() else _kept_as_text(as_text(series))


def _kept_as_text(texts: pl.Series) -> pl.Series:
    safe = escaped(texts)
    if safe is None:
        return texts
    report_loss(f"in the column {texts.name}, text that would run as a formula has a leading '")
    return safe


def _joined(columns: list[pl.Series], separator: str) -> str:
    # Tools that split at tabs know no quoting, so a quote within a cell needs none there.
    special = r'[\t\r\n]|^"' if separator == "\t" else f'["\r\n{separator}]'
    if len(columns) == 1:  # Any separator could be taken for the file's, and an empty row is lost.
        special += "|^$" if separator == "\t" else r"|[,;\t|]|^$"
    columns = [texts.fill_null("") for texts in columns]
    needs_quotes = [texts.str.contains(special) for texts in columns]
    if separator in "\t|":
        # A cell with a separator and a line break looks like two rows with stray quotes in them.
        # Quotes round every cell of its row tell it from those.
        for texts, own in zip(columns, needs_quotes, strict=True):
            if own.any():
                whole = texts.str.contains(separator, literal=True) & texts.str.contains("[\r\n]")
                needs_quotes = [each | whole for each in needs_quotes]
    frame = pl.DataFrame(list(map(_quoted, columns, needs_quotes)))
    return frame.write_csv(include_header=False, separator=separator, quote_style="never")


def _quoted(texts: pl.Series, rows: pl.Series) -> pl.Series:
    if not rows.any():
        return texts
    quoted = '"' + texts.str.replace_all('"', '""', literal=True) + '"'
    return quoted.zip_with(rows, texts).alias(texts.name)

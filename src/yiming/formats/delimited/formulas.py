"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

Such text is written after an apostrophe, which is taken off when the file is read.
"""

import polars as pl

_FORMULA_START = r"^'*\s*[-+=@]"
_HARMLESS = r"""^'*\s*([-+]+|[-+][\d\s.,°′″'"%]+([eE][-+]?\d+)?|[-+]\s[\p{L}\s.,'’?…。，？]*)$"""
"""Dashes alone, a signed number, and plain words after a dash, as in a list or a subtitle."""


def _may_run(texts: pl.Series) -> pl.Series:
    may_run = texts.str.contains(_FORMULA_START).fill_null(False)
    return may_run & ~texts.str.contains(_HARMLESS) if may_run.any() else may_run


def escaped(texts: pl.Series) -> pl.Series | None:
    """The texts with an apostrophe before each that may run, or None if none may."""
    may_run = _may_run(texts)
    return ("'" + texts).zip_with(may_run, texts).alias(texts.name) if may_run.any() else None


def unescaped(texts: pl.Series) -> pl.Series | None:
    """The texts without the apostrophes that `escaped` adds, or None if they have none."""
    is_escaped = texts.str.starts_with("'")
    if is_escaped.any() and (is_escaped := is_escaped & _may_run(texts)).any():
        return texts.str.slice(1).zip_with(is_escaped, texts)
    return None

"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

Such text is written after an apostrophe, which is taken off when the file is read.
"""

import re

ESCAPED_START = "^'"
_FORMULA_START = re.compile(r"'*\s*[-+=@]")
_FORMULA_AFTER_NULL = re.compile("\0" + _FORMULA_START.pattern)
_HARMLESS = re.compile(
    r"""'*\s*([-+]+|[-+][\d\s.,°′″'"%]+([eE][-+]?\d+)?|[-+]\s([^\W\d_]|[\s.,'’?…。，？])*)"""
)
"""Dashes alone, a signed number, and plain words after a dash, as in a list or a subtitle."""


def _may_run(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _HARMLESS.fullmatch(text)


def escaped(texts: list[str]) -> list[str]:
    """The texts with an apostrophe before each that may run."""
    # One search of the whole column is far quicker than one for each cell.
    if not _FORMULA_AFTER_NULL.search("\0" + "\0".join(texts)):
        return texts
    return [f"'{text}" if _may_run(text) else text for text in texts]


def unescaped(texts: list[str]) -> list[str]:
    """The texts without the apostrophes that `escaped` adds."""
    return [text[1:] if text.startswith("'") and _may_run(text) else text for text in texts]

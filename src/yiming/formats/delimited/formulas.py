"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

Such text is written after an apostrophe, which is taken off when the file is read.
"""

import re

ESCAPED_START = "^'"
FORMULA_START = r"'*\s*[-+=@]"
_starts_as_formula = re.compile(FORMULA_START).match
_HARMLESS = re.compile(
    r"""'*\s*([-+]+|[-+][\d\s.,°′″'"%]+([eE][-+]?\d+)?|[-+]\s([^\W\d_]|[\s.,'’?…。，？])*)"""
)
"""Dashes alone, a signed number, and plain words after a dash, as in a list or a subtitle."""


def _may_run(text: str) -> bool:
    return bool(_starts_as_formula(text)) and not _HARMLESS.fullmatch(text)


def escaped(texts: list[str]) -> list[str]:
    """The texts with an apostrophe before each that may run."""
    return [f"'{text}" if _may_run(text) else text for text in texts]


def unescaped(texts: list[str]) -> list[str]:
    """The texts without the apostrophes that `escaped` adds."""
    return [text[1:] if text.startswith("'") and _may_run(text) else text for text in texts]

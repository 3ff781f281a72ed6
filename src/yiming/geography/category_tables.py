"""Looking a category up in a table whose entries may be tags, words, categories or groups."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from yiming.names.categories import category_of, group_of

DATA = Path(__file__).with_name("data")

Value = TypeVar("Value")


def best_match(entries: Mapping[str, Value], category: str) -> Value | None:
    """The most specific entry for a category in any of the forms that a row may have.

    In order, these are tried: the category as written, in lower case (`highway=primary`, `town`);
    its OpenStreetMap key with a star (`route=*`); its canonical category (`railway station`); its
    group (`@water`); and its bare key (`building=`).
    """
    written, canonical = category.strip().lower(), category_of(category)
    key = written[: written.find("=") + 1]
    forms = (written, key + "*", canonical, "@" + group_of(canonical), key)
    return next((entries[form] for form in forms if form in entries), None)

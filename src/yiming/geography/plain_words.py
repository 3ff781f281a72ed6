"""Categories, flags and sources in a reader's words, in English and Chinese."""

from functools import cache
from typing import NamedTuple

from yiming.geography.category_tables import DATA, best_match
from yiming.names.datafiles import read_rows, split_cell


class Wording(NamedTuple):
    """One thing, said in both languages."""

    en: str
    zh: str


@cache
def _entries(topic: str) -> dict[str, Wording]:
    return {
        code: Wording(english or split_cell(codes)[0], chinese)
        for about, codes, english, chinese in read_rows("plain-words.tsv", DATA)
        if about == topic
        for code in split_cell(codes)
    }


@cache
def _words(topic: str, code: str) -> Wording:
    """A code that the table lacks, as from a later version's file, is at least spelled as words."""
    spelled = code.replace("-", " ").replace("_", " ")
    return _entries(topic).get(code, Wording(spelled, spelled))


@cache
def category_words(category: str) -> Wording:
    """A category in any of the forms that a row may have: highway=tertiary is a street, 街道.

    A description that Yiming does not know is the file's own wording, and is kept. A tag or a
    code that it does not know is "other".
    """
    entries = _entries("category")
    if found := best_match(entries, category):
        return found
    is_code = "=" in category or category.isupper()
    return entries["other"] if is_code else Wording(category, category)


def group_words(group: str) -> Wording:
    """A group of categories, such as "water"."""
    return _words("group", group or "other")


def flag_words(flag: str) -> Wording:
    """What a flag of `zh_flags` tells an editor."""
    return _words("flag", flag)


def source_words(source: str) -> Wording:
    """Where a name came from, for a value of `zh_source`."""
    return _words("source", source)


def relation_words(relation: str) -> Wording:
    """What a derived name borrows from its origin."""
    return _words("relation", relation)


def compass_words(point: int) -> Wording:
    """One of the eight points of the compass, counted clockwise from north."""
    return list(_entries("compass").values())[point]

"""Translations to be judged, one to a row of any table."""

from dataclasses import dataclass
from functools import cache

from yiming.errors import InputError
from yiming.evaluation.text.segments import clean_segment
from yiming.formats import Table
from yiming.formats.jsonl import Records
from yiming.languages import language_tag, tag_pair

USUAL_NAMES = {
    "src": ("src", "source", "source_text"),
    "hyp": ("hyp", "hypothesis", "mt", "translation", "output"),
    "ref": ("ref", "reference"),
    "plural": ("src_plural",),
    "src_lang": ("src_lang", "source_lang", "source_language"),
    "tgt_lang": ("tgt_lang", "target_lang", "target_language"),
}
EXPECTED = [name for names in USUAL_NAMES.values() for name in names]


@dataclass(frozen=True, slots=True)
class Row:
    """A source and its translation. `ref` is empty where there is no reference.

    The languages may be given as any tags. In a cleaned row, `tgt_lang` is the language's code
    (`zh`) and `tgt_tag` also has the script and region (`zh-TW`); the same holds for the source.

    >>> Row("Free shipping", "免运费", "en", "zh").hyp
    '免运费'
    """

    src: str
    hyp: str
    src_lang: str
    tgt_lang: str
    ref: str = ""
    src_tag: str = ""
    tgt_tag: str = ""
    plural: str = ""
    """Of a plural form for one number, which may leave out its count: the other source text."""

    def cleaned(self) -> "Row":
        """The row with normalised languages, and normalised text within the length limit."""
        src, hyp, ref, plural = map(clean_segment, (self.src, self.hyp, self.ref, self.plural))
        src_lang, src_tag = _code_and_tag(self.src_lang, self.src_tag)
        tgt_lang, tgt_tag = _code_and_tag(self.tgt_lang, self.tgt_tag)
        return Row(src, hyp, src_lang, tgt_lang, ref, src_tag, tgt_tag, plural)


@cache
def _code_and_tag(language: str, earlier_tag: str) -> tuple[str, str]:
    tag = earlier_tag if earlier_tag.startswith(f"{language}-") else language_tag(language)
    return tag.partition("-")[0], tag


def rows_of(table: Table, *, lang: str | None = None, need: str = "hyp") -> list[Row]:
    """The cleaned rows of a table that has `src` and the column `need` (`hyp` or `ref`)."""
    if not len(table):
        return []
    fields = ("src", "hyp", "ref", "plural")
    texts = [_texts(table, field, field in ("src", need)) for field in fields]
    rows = []
    for index, (src, hyp, ref, plural, (src_lang, tgt_lang)) in enumerate(
        zip(*texts, languages_of(table, lang), strict=True)
    ):
        try:
            rows.append(Row(src, hyp, src_lang, tgt_lang, ref, plural=plural).cleaned())
        except InputError as error:
            raise InputError(f"{table.where(index)}: {error}") from error
    return rows


def languages_of(table: Table, lang: str | None = None) -> list[tuple[str, str]]:
    """Each row's source and target tag; `lang`, such as `en-zh`, where it names none."""
    source, target = tag_pair(lang) if lang else ("", "")
    pairs = []
    tags = zip(_texts(table, "src_lang"), _texts(table, "tgt_lang"), strict=True)
    for index, (src_lang, tgt_lang) in enumerate(tags):
        try:
            if not lang and not (src_lang and tgt_lang):
                raise InputError("src_lang or tgt_lang is missing; fill both in, or give --lang")
            pairs.append((language_tag(src_lang or source), language_tag(tgt_lang or target)))
        except InputError as error:
            raise InputError(f"{table.where(index)}: {error}") from error
    return pairs


def _texts(table: Table, field: str, required: bool = False) -> list[str]:
    column = table.column(USUAL_NAMES[field], required=required)
    if column is None:
        return [""] * len(table)
    if required and isinstance(table.original, Records):
        # In JSON, an empty translation is "" or null; a row without the key is malformed.
        for index, (keys, cell) in enumerate(
            zip(table.original.keys, table.frame[column].to_list(), strict=True)
        ):
            if column not in keys:
                raise InputError(f"{table.where(index)}: {column} is missing; add it to this row")
            if isinstance(cell, list | dict | bool):
                raise InputError(f"{table.where(index)}: {column} is not text; make it one string")
    return table.texts(column)

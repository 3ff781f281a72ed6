"""What every reader of a localisation file yields."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")


class CatalogueEntry(NamedTuple):
    """One message, or one plural form of it. What the file does not say is empty."""

    name: str
    """The message's identifier in its file."""
    line: int
    text: str
    """The translation or, in a file of one language, the message. Blank if untranslated."""
    src: str = ""
    src_lang: str = ""
    tgt_lang: str = ""
    form: str = ""
    """Of a plural: a CLDR category, or gettext's number."""
    plural: str = ""
    """Of a plural form for one number, which may leave out its count: the other source text."""
    role: Literal["", "ref", "hyp"] = ""
    author: str = ""
    """The translator or system, in a file that has several translations into one language."""
    doc: str = ""
    scenario: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}[{self.form}]" if self.form else self.name


class CatalogueFile(NamedTuple):
    """A file to read, and how."""

    path: Path
    pair: tuple[str, str] | None = None
    """Picks from a file that has more languages than two."""
    encoding: str | None = None
    formatting: bool = True
    """Keep the paired inline codes of XLIFF and TMX, such as bold. Placeholders always stay."""


def with_distinct_keys(entries: Iterable[CatalogueEntry]) -> Iterator[CatalogueEntry]:
    """Number the repeats of a key, so that two files of the same messages can be aligned."""
    seen: Counter[tuple[str, ...]] = Counter()
    for entry in entries:
        identity = entry.key, entry.tgt_lang, entry.role, entry.author
        seen[identity] += 1
        repeat = seen[identity]
        yield entry if repeat == 1 else entry._replace(name=f"{entry.name}#{repeat}")

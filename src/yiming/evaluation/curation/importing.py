"""Parallel text, tables, TMX, XLIFF, WMT's XML and CoCoA-MT's files, as a suite's items."""

from collections.abc import Sequence
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.curation.corpus import items_of, read_corpus
from yiming.evaluation.curation.xml_formats import SUFFIXES, read_xml
from yiming.evaluation.files import is_table
from yiming.evaluation.suites.suite import Item
from yiming.evaluation.text.segments import aligned
from yiming.formats import Table, read_lines
from yiming.formats.kinds import suffix_of
from yiming.languages import language_pair


def import_items(
    paths: Sequence[Path],
    *,
    lang: str | None = None,
    scenario: str = "",
    encoding: str | None = None,
) -> list[Item]:
    """The items of tables and XML files, or of one plain source file and its translations.

    Items without an id get their number, and those without a scenario get `scenario`.
    """
    plain = [path for path in paths if not (is_table(path) or suffix_of(path) in SUFFIXES)]
    if plain and len(plain) < len(paths):
        raise InputError(f"{plain[0]} is plain text and other files are not; import them apart")
    if plain:
        tables = [_parallel_text(paths, lang, encoding)]
    else:
        tables = [_structured(path, lang, encoding) for path in paths]
    items = [item for table in tables if len(table) for item in items_of(table, lang)]
    if not items:
        raise InputError(f"{paths[0]} has no segments{f' for {lang}' if lang else ''}; check it")
    return [
        item.model_copy(
            update={"id": item.id or str(number), "scenario": item.scenario or scenario}
        )
        for number, item in enumerate(items, 1)
    ]


def _structured(path: Path, lang: str | None, encoding: str | None) -> Table:
    if is_table(path):
        return read_corpus(path, lang, encoding)
    records = read_xml(path, language_pair(lang) if lang else None)
    return Table(Table.from_records(records).frame, str(path))


def _parallel_text(paths: Sequence[Path], lang: str | None, encoding: str | None) -> Table:
    if not lang:
        raise InputError(f"{paths[0]} is plain text, which names no languages; give --lang")
    texts = aligned({path: read_lines(path, encoding) for path in paths})
    sources, *translations = [texts[path] for path in paths]
    if not translations and sources and all("\t" in line for line in sources if line):
        return read_corpus(paths[0], lang, encoding)
    references = [[lines[row] for lines in translations] for row in range(len(sources))]
    table = Table.from_columns({"src": sources, "ref": references})
    if any("[F]" in line for lines in translations for line in lines):
        table = table.with_columns({"formality": [_formality(paths[1:])] * len(sources)})
    return Table(table.frame, str(paths[0]), lines=range(1, len(sources) + 1))


def _formality(paths: Sequence[Path]) -> str:
    """CoCoA-MT says which formality a file's marks show only in the file's name."""
    found = {"informal" if "informal" in path.name.lower() else "formal" for path in paths}
    if len(found) > 1:
        raise InputError("formal and informal translations are two sets; import them one by one")
    return found.pop()

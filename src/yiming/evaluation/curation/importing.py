"""Parallel text, tables, localisation files and CoCoA-MT's files, as a suite's items."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.curation.corpus import items_of, read_corpus
from yiming.evaluation.files import is_table
from yiming.evaluation.localisation import (
    CatalogueEntry,
    is_localisation_file,
    read_entries,
    read_messages,
)
from yiming.evaluation.suites.suite import SuiteItem
from yiming.evaluation.text.segments import aligned
from yiming.formats import Table, read_lines


def import_items(
    paths: Sequence[Path],
    *,
    lang: str | None = None,
    scenario: str = "",
    encoding: str | None = None,
) -> list[SuiteItem]:
    """The items of tables and localisation files, or of a source file and its translations.

    Items without an id get their number, and those without a scenario get `scenario`.
    """
    localised = [path for path in paths if is_localisation_file(path, encoding)]
    plain = [path for path in paths if not (is_table(path) or path in localised)]
    if plain and len(plain) < len(paths):
        raise InputError(f"{plain[0]} is plain text and other files are not; import them apart")
    if plain:
        tables = [_parallel_text(paths, lang, encoding)]
    else:
        tables = [read_corpus(path, lang, encoding) for path in paths if path not in localised]
        tables += [_localised(localised, lang, encoding)] if localised else []
    items = [item for table in tables if len(table) for item in items_of(table, lang)]
    if not items:
        raise InputError(f"{paths[0]} has no segments{f' for {lang}' if lang else ''}; check it")
    return [
        item.model_copy(
            update={"id": item.id or str(number), "scenario": item.scenario or scenario}
        )
        for number, item in enumerate(items, 1)
    ]


def _localised(paths: Sequence[Path], lang: str | None, encoding: str | None) -> Table:
    """A row for each message, with the references that any of the files has for it."""
    source = paths[0] if len(paths) > 1 and _is_source(paths[0], paths[1], encoding) else None
    records: dict[tuple[str, ...], dict[str, Any]] = {}
    for path in paths[bool(source) :]:
        entries = read_entries(path, lang=lang, source=source, encoding=encoding, formatting=False)
        for entry in entries:
            identity = entry.key, entry.src, entry.src_lang, entry.tgt_lang
            references = records.setdefault(identity, _record(entry))["ref"]
            if entry.role != "hyp" and entry.text not in references:
                references.append(entry.text)
    return Table(Table.from_records(list(records.values())).frame, str(paths[-1]))


def _is_source(first: Path, second: Path, encoding: str | None) -> bool:
    """Whether the first file is of one language, and the second is in another."""
    own, other = (read_messages(path, None, encoding) for path in (first, second))
    languages = [{entry.tgt_lang for entry in entries} for entries in (own, other)]
    differ = languages[0] != languages[1] or languages[0] == {""}
    is_translated = any(entry.src for entry in own) or any(e.role == "ref" for e in own)
    return differ and not is_translated


def _record(entry: CatalogueEntry) -> dict[str, Any]:
    fields = ("src_lang", "tgt_lang", "src", "scenario", "doc")
    return {field: getattr(entry, field) for field in fields} | {"unit": entry.key, "ref": []}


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

"""A localisation file's entries with their sources and languages, and the same as a table."""

from collections.abc import Sequence
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.files import located
from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile, with_distinct_keys
from yiming.evaluation.localisation.formats import READERS
from yiming.evaluation.localisation.pairing import language_in_path, source_beside, with_sources
from yiming.formats import Table
from yiming.formats.kinds import suffix_of
from yiming.languages import is_same_variety, language_tag, tag_or_none, tag_pair
from yiming.progress import log

_USUAL_SOURCE = "en"
"""The source language where nothing states one, as gettext assumes."""


def read_messages(
    path: str | Path,
    pair: tuple[str, str] | None = None,
    encoding: str | None = None,
    *,
    formatting: bool = True,
) -> list[CatalogueEntry]:
    """One file's entries as they stand. Those of a file of one language have no source.

    `pair` picks from a file that has several, and otherwise overrules what the file states.
    """
    path = Path(path)
    if suffix_of(path) not in READERS:
        raise InputError(f"{path} is no localisation file; give one of {', '.join(READERS)}")
    request = CatalogueFile(path, pair, encoding, formatting)
    entries = list(with_distinct_keys(READERS[suffix_of(path)](request)))
    stated = {(entry.src_lang, entry.tgt_lang) for entry in entries}
    in_path = language_in_path(path)
    tags = {
        (src, tgt): (tag_or_none(src) or src, tag_or_none(tgt) or in_path or tgt)
        for src, tgt in stated
    }
    if pair:
        fitting = {key: own for key, own in tags.items() if all(map(_fits, own, pair))}
        if not fitting and len(tags) == 1:
            fitting = dict.fromkeys(tags, pair)
        tags = {
            k: (_fuller(own[0], pair[0]), _fuller(own[1], pair[1])) for k, own in fitting.items()
        }
    return [
        entry if own == key else entry._replace(src_lang=own[0], tgt_lang=own[1])
        for entry in entries
        if (own := tags.get(key := (entry.src_lang, entry.tgt_lang)))
    ]


def read_entries(
    path: str | Path,
    *,
    lang: str | None = None,
    source: str | Path | None = None,
    encoding: str | None = None,
    formatting: bool = True,
) -> list[CatalogueEntry]:
    """A file's entries, translated or not, each with its source text and both languages.

    A file of one language takes its sources from `source`, or else from the file beside it that is
    named for the source language.
    """
    path, pair = Path(path), tag_pair(lang) if lang else None
    entries = read_messages(path, pair, encoding, formatting=formatting)
    src_lang = pair[0] if pair else _USUAL_SOURCE
    if not entries:
        raise InputError(f"{path} has no segments{f' for {lang}' if lang else ''}; check it")
    if source or not any(entry.src for entry in entries):
        sources = _sources(path, entries, source, src_lang, encoding, formatting)
        src_lang = src_lang if pair else sources[0].src_lang or src_lang
        tgt_lang = entries[0].tgt_lang
        paired = list(with_sources(entries, sources))
        if strays := len({entry.name for entry in entries} - {entry.name for entry in paired}):
            log.warning("%s: left out %s keys that the source file lacks", path, f"{strays:,}")
        entries = [entry._replace(tgt_lang=entry.tgt_lang or tgt_lang) for entry in paired]
    if not all(entry.tgt_lang for entry in entries):
        raise InputError(f"{path} does not state its language; give the pair with --lang")
    with located(str(path)):
        return [
            entry._replace(
                src_lang=language_tag(entry.src_lang or src_lang),
                tgt_lang=language_tag(entry.tgt_lang),
            )
            for entry in entries
            if entry.src.strip()
        ]


def read_localisation(
    path: str | Path,
    *,
    lang: str | None = None,
    source: str | Path | None = None,
    encoding: str | None = None,
    formatting: bool = True,
) -> Table:
    """The translated entries of a PO, XLIFF, TMX, JSON, ARB, Android, Apple or WMT file.

    The columns are `key`, `line`, `src`, `hyp`, `src_lang` and `tgt_lang` and, where the file has
    them, `src_plural`, `system` and `ref`. Without `formatting`, paired inline codes are dropped.

    >>> read_localisation("examples/shop/de.po").texts("tgt_lang")[0]
    'de'
    """
    entries = read_entries(path, lang=lang, source=source, encoding=encoding, formatting=formatting)
    references: dict[tuple[str, str], str] = {}
    if outputs := [entry for entry in entries if entry.role == "hyp"]:
        references = {(e.key, e.tgt_lang): e.text for e in reversed(entries) if e.role == "ref"}
    # A blank message falls back to its source when the program runs. A blank output is a fault.
    rows = outputs or [entry for entry in entries if entry.text]
    if not outputs and (blank := len(entries) - len(rows)):
        log.warning("%s: left out %s entries that are untranslated or fuzzy", path, f"{blank:,}")
    columns: dict[str, Sequence[object]] = {
        "key": [entry.key for entry in rows],
        "line": [entry.line for entry in rows],
        "src": [entry.src for entry in rows],
        "hyp": [entry.text for entry in rows],
        "src_lang": [entry.src_lang for entry in rows],
        "tgt_lang": [entry.tgt_lang for entry in rows],
    }
    optional = {
        "src_plural": [entry.plural for entry in rows],
        "system": [entry.author if entry.role else "" for entry in rows],
        "ref": [references.get((entry.key, entry.tgt_lang), "") for entry in rows],
    }
    columns |= {name: cells for name, cells in optional.items() if any(cells)}
    return Table(Table.from_columns(columns).frame, str(path), lines=[e.line for e in rows])


def _sources(
    path: Path,
    entries: Sequence[CatalogueEntry],
    source: str | Path | None,
    src_lang: str,
    encoding: str | None,
    formatting: bool,
) -> list[CatalogueEntry]:
    """The source messages, each with its text in `text` and its language in `src_lang`."""
    if not source and (source := source_beside(path, src_lang)):
        log.info("%s: the sources are those of %s", path, source)
    if source:
        sources = [
            # In WMT's XML and XLIFF the source has a field of its own; in PO, msgid may be a key.
            entry._replace(text=entry.src)
            if entry.src and entry.src_lang
            else entry._replace(src_lang=entry.tgt_lang)
            for entry in read_messages(source, None, encoding, formatting=formatting)
        ]
        if not {entry.name for entry in sources} & {entry.name for entry in entries}:
            raise InputError(f"{path} and {source} have no key in common; give its source file")
        return sources
    if 2 * sum(" " in entry.name for entry in entries) > len(entries):
        # The keys are themselves the source texts.
        return [CatalogueEntry(entry.name, entry.line, entry.name) for entry in entries]
    raise InputError(f"{path} has one language; name the file of its sources with --source")


def _fits(stated: str, wanted: str) -> bool:
    return not (stated and wanted) or is_same_variety(stated, wanted)


def _fuller(stated: str, wanted: str) -> str:
    return wanted if "-" in wanted or not stated else stated

"""Approved names in the forms that other tools read: glossary, TBX, TMX and training pairs."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path

from yiming.decisions.glossary_files import entries_table
from yiming.formats import Table, atomic_path, write_table
from yiming.names.decisions import GlossaryEntry
from yiming.names.glossary import Glossary

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PAIR_COLUMNS = ("name", "name_zh", "category", "country")


class TermFormat(StrEnum):
    GLOSSARY = "glossary"
    TBX = "tbx"
    TMX = "tmx"
    PAIRS = "pairs"


def export_terms(glossary: Glossary, path: Path, kind: TermFormat | None = None) -> int:
    """Write the entries and return how many. `.tbx` and `.tmx` imply their `kind`."""
    kind = kind or {".tbx": TermFormat.TBX, ".tmx": TermFormat.TMX}.get(path.suffix.lower())
    entries = glossary.entries
    if kind in (None, TermFormat.GLOSSARY):
        write_table(entries_table(entries), path)
        return len(entries)
    terms = list(dict.fromkeys(_as_term(entry) for entry in entries))
    if kind is TermFormat.PAIRS:
        pairs = {column: [getattr(term, column) for term in terms] for column in _PAIR_COLUMNS}
        write_table(Table.from_columns(pairs), path)
    else:
        root = _tbx(terms) if kind is TermFormat.TBX else _tmx(terms)
        ET.indent(root)
        with atomic_path(path) as temporary:
            ET.ElementTree(root).write(temporary, encoding="utf-8", xml_declaration=True)
    return len(terms)


def _as_term(entry: GlossaryEntry) -> GlossaryEntry:
    """Without what ties it to one row, so that the ways of a street make one term."""
    return GlossaryEntry(entry.name, entry.name_zh, category=entry.category, country=entry.country)


def _tbx(terms: Sequence[GlossaryEntry]) -> ET.Element:
    """TBX-Basic, ISO 30042:2019."""
    attributes = {"type": "TBX-Basic", "style": "dca", _LANG: "en"}
    root = ET.Element("tbx", attributes, xmlns="urn:iso:std:iso:30042:ed-2")
    _add(root, "tbxHeader/fileDesc/sourceDesc/p", "Place names approved in Yiming")
    body = _add(root, "text/body")
    for number, term in enumerate(terms, 1):
        concept = _add(body, "conceptEntry", id=f"c{number}")
        if term.category:
            _add(concept, "descrip", term.category, type="subjectField")
        if term.country:
            _add(concept, "note", f"country: {term.country}")
        for language, text in (("en", term.name), ("zh-CN", term.name_zh)):
            _add(_add(concept, "langSec", **{_LANG: language}), "termSec/term", text)
    return root


def _tmx(terms: Sequence[GlossaryEntry]) -> ET.Element:
    """TMX 1.4b."""
    root = ET.Element("tmx", version="1.4")
    header = {
        "creationtool": "Yiming",
        "creationtoolversion": version("yiming"),
        "segtype": "phrase",
        "o-tmf": "Yiming",
        "adminlang": "en",
        "srclang": "en",
        "datatype": "plaintext",
    }
    _add(root, "header", **header)
    body = _add(root, "body")
    for term in terms:
        unit = _add(body, "tu")
        for kind, value in (("x-category", term.category), ("x-country", term.country)):
            if value:
                _add(unit, "prop", value, type=kind)
        for language, text in (("en", term.name), ("zh-CN", term.name_zh)):
            _add(_add(unit, "tuv", **{_LANG: language}), "seg", text)
    return root


def _add(parent: ET.Element, path: str, text: str = "", /, **attributes: str) -> ET.Element:
    """Nest new elements along `path`, and give the innermost the text and attributes."""
    for tag in path.split("/"):
        parent = ET.SubElement(parent, tag)
    parent.text = _NOT_XML.sub(" ", text) or None
    parent.attrib.update(attributes)
    return parent

"""Apple's `.strings`, `.stringsdict` and string catalogues (`.xcstrings`)."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.localisation.android import unescape
from yiming.evaluation.localisation.entries import PLURAL_FORMS, CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.json_messages import LocatedText, parse_json
from yiming.evaluation.localisation.pairing import with_sources
from yiming.evaluation.localisation.xml_tree import Element
from yiming.formats.files import decode, read_bytes

_GAP = r"(?:\s|/\*.*?\*/|//[^\n]*)*+"
_STRING = r'"(?:\\.|[^"\\])*+"|[\w.$:/-]++'
_SKIP = re.compile(_GAP, re.DOTALL)
_ASSIGNMENT = re.compile(rf"({_STRING}){_GAP}(?:={_GAP}({_STRING}){_GAP})?;", re.DOTALL)


def read_strings(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    """The format is UTF-16 if it begins with that encoding's mark, as Xcode long wrote it."""
    data = read_bytes(request.path)
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = decode(data, str(request.path), "utf-16" if marked else request.encoding)
    line, counted, position = 1, 0, 0
    while (gap := _SKIP.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        if not (match := _ASSIGNMENT.match(text, gap.end())):
            raise InputError(f'{request.path}, line {line}: write each entry as "key" = "text";')
        key, value = (unescape(s[1:-1] if s[0] == '"' else s) for s in match.groups(match[1]))
        yield CatalogueEntry(key, line, value)
        position = match.end()


def read_stringsdict(root: Element, _: CatalogueFile) -> Iterator[CatalogueEntry]:
    for name, message in _members(root.find("dict")):
        for field, value in _members(message):
            if field == "NSStringLocalizedFormatKey":
                yield CatalogueEntry(name, value.sourceline, value.text or "")
            for form, text in _members(value):
                if form in PLURAL_FORMS:
                    yield CatalogueEntry(
                        f"{name}.{field}", text.sourceline, text.text or "", form=form
                    )


def read_xcstrings(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    """One file has every language. A message without a source text of its own is its key."""
    catalogue = parse_json(request.path, request.encoding)
    messages = _objects(catalogue.get("strings") if isinstance(catalogue, dict) else None)
    src_lang = str(catalogue.get("sourceLanguage", "")) if messages else ""
    for name, message in messages.items():
        if message.get("shouldTranslate") is False:
            continue
        versions = _objects(message.get("localizations"))
        sources = [CatalogueEntry(name, 0, name), *_units(name, versions.pop(src_lang, {}))]
        for tgt_lang, version in versions.items():
            for entry in with_sources(list(_units(name, version)), sources):
                if entry.text:
                    yield entry._replace(src_lang=src_lang, tgt_lang=tgt_lang)


def _members(dictionary: Element | None) -> list[tuple[str, Element]]:
    keys = [] if dictionary is None else dictionary.findall("key")
    return [(key.text or "", key.getnext()) for key in keys if key.getnext() is not None]


def _units(name: str, version: dict[str, Any], form: str = "") -> Iterator[CatalogueEntry]:
    unit = _objects(version).get("stringUnit", {})
    if isinstance(value := unit.get("value"), LocatedText):
        yield CatalogueEntry(
            name, value.line, "" if unit.get("state") == "new" else str(value), form=form
        )
    for kind, cases in _objects(version.get("variations")).items():
        for case, inner in _objects(cases).items():
            plural = kind == "plural"
            yield from _units(name if plural else f"{name}.{case}", inner, case if plural else form)
    for variable, inner in _objects(version.get("substitutions")).items():
        yield from _units(f"{name}.{variable}", inner)


def _objects(node: object) -> dict[str, dict[str, Any]]:
    """The members of a JSON object that are objects themselves."""
    members = node.items() if isinstance(node, dict) else ()
    return {key: value for key, value in members if isinstance(value, dict)}

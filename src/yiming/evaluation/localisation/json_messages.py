"""Messages in JSON: nested or flat (i18next, vue-i18n, FormatJS, Chrome), and Flutter's ARB."""

import json
import json.scanner
import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.localisation.entries import PLURAL_FORMS, CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.pairing import language_in_path
from yiming.formats import read_text
from yiming.languages import heading_language

_MESSAGE_FIELDS = ("defaultMessage", "message")
_NOTES = {"description", "placeholders", "comment", "context"}
_PLURAL_SUFFIX = re.compile(rf"(.+)_({'|'.join(PLURAL_FORMS)})")


class LocatedText(str):
    """A string of a JSON file, with the line that it is on."""

    line: int


def parse_json(path: Path, encoding: str | None) -> Any:
    """The file's value, in which each string but the keys is a `LocatedText`."""
    text = read_text(path, encoding)
    breaks = [match.start() for match in re.finditer("\n", text)]
    decoder: Any = json.JSONDecoder()
    parse_string = decoder.parse_string

    def parse_located(text: str, start: int, strict: bool) -> tuple[LocatedText, int]:
        value, end = parse_string(text, start, strict)
        located = LocatedText(value)
        located.line = bisect_left(breaks, start) + 1
        return located, end

    # Only the scanner that is written in Python calls the decoder's own `parse_string`.
    decoder.parse_string = parse_located
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg}); mend it") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a file of messages") from None


def read_json_messages(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    """Nested keys are joined by dots. Keys that start with @ are notes in ARB, not messages."""
    tree = parse_json(request.path, request.encoding)
    if not isinstance(tree, dict):
        raise InputError(f"{request.path} is not a JSON object of messages; check the path")
    language = str(tree.get("@@locale", ""))
    if len(tree) == 1:
        [(root, inner)] = tree.items()
        # Rails puts every message under its language, but a lone key "id" may be a section.
        named = heading_language(root) and language_in_path(request.path) in ("", root)
        if named and isinstance(inner, dict) and not _message_field(inner):
            language, tree = root, inner
    for entry in _messages(tree, ""):
        yield entry._replace(tgt_lang=language)


def _messages(node: Any, name: str) -> Iterator[CatalogueEntry]:
    if isinstance(node, LocatedText):
        yield CatalogueEntry(name, node.line, str(node))
    elif isinstance(node, list):
        for index, child in enumerate(node):
            yield from _messages(child, f"{name}.{index}")
    elif isinstance(node, dict):
        if name and (field := _message_field(node)):
            yield from _messages(node[field], name)
            return
        for key, child in node.items():
            own, form = _name_and_form(node, key, name)
            for entry in () if key.startswith(("@", "$schema")) else _messages(child, own):
                yield entry._replace(form=form) if form else entry


def _message_field(node: dict[str, Any]) -> str | None:
    """The field of an object that is one message with notes for its translator."""
    fields = node.keys() - _NOTES
    return next((field for field in _MESSAGE_FIELDS if fields == {field}), None)


def _name_and_form(siblings: dict[str, Any], key: str, parent: str) -> tuple[str, str]:
    """Plural forms are an object of `one` and `other`, or the keys `item_one` and `item_other`."""
    if parent and "other" in siblings and all(each in PLURAL_FORMS for each in siblings):
        return parent, key
    match = _PLURAL_SUFFIX.fullmatch(key)
    stem, form = match.groups() if match and f"{match[1]}_other" in siblings else (key, "")
    return f"{parent}.{stem}" if parent else stem, form

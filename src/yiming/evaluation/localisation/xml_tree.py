"""XML with line numbers, and the text of a segment that holds XLIFF's or TMX's inline codes."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from yiming.errors import InputError
from yiming.formats.files import read_bytes

Element: TypeAlias = Any
XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"

_CONTROL_CHARACTER = re.compile(r"invalid (?:xml)?Char value (\d+)")
_INDENTATION = re.compile(r"\s*\n\s*")
_LOOKS_LIKE_CODE = re.compile(r"[<{%$&]")
_PLACEHOLDERS = {"x", "ph"}
_HALVES_OF_PAIRS = {"bpt", "ept", "bx", "ex", "it", "ut", "sc", "ec"}
_PAIRS = {"g", "pc"}


def parse_xml(path: Path) -> Element:
    """The root, with namespaces taken off the tags. No other file or address is ever opened."""
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(read_bytes(path).lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}, line {max(1, error.lineno or 1)}: {_cause(error)}") from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def _cause(error: Any) -> str:
    if match := _CONTROL_CHARACTER.search(error.msg):
        code = int(match[1])
        return (
            f"XML does not allow the control character U+{code:04X} (also written &#x{code:X};) "
            f"at column {error.position[1]}; replace it with a space"
        )
    reason = error.msg.partition(", line")[0].strip()
    return f"the file is truncated or is not well-formed XML ({reason}); mend it or export it again"


class InlineText:
    """Writes out the segments of one unit, with each inline code as the original file had it.

    A code whose original is not given becomes a tag such as `<x1/>`. Read the source first: a code
    that the target names only by its id is written as it was in the source.
    """

    def __init__(self, formatting: bool, original_data: Mapping[str, str] | None = None) -> None:
        self._formatting = formatting
        self._data = original_data or {}
        self._known: dict[tuple[str, str, str], str] = {}

    def __call__(self, segment: Element | None) -> str:
        if segment is None:
            return ""
        spaces = (each.get(f"{XML_NAMESPACE}space") for each in (segment, *segment.iterancestors()))
        preserved = next(filter(None, spaces), "") == "preserve"
        text = "".join(self._pieces(segment, preserved))
        return text if preserved else text.strip(" \t")

    def _pieces(self, parent: Element, preserved: bool) -> Iterator[str]:
        def plain(text: str | None) -> str:
            return (text or "") if preserved else _INDENTATION.sub(" ", text or "")

        yield plain(parent.text)
        for child in parent:
            if child.tag == "cp":
                yield _code_point(child.get("hex", ""))
            elif child.tag in _PLACEHOLDERS or (child.tag in _HALVES_OF_PAIRS and self._formatting):
                yield self._code(child)
            elif child.tag in _PAIRS and self._formatting:
                yield self._code(child, "Start")
                yield from self._pieces(child, preserved)
                yield self._code(child, "End")
            elif child.tag not in _HALVES_OF_PAIRS:
                yield from self._pieces(child, preserved)
            yield plain(child.tail)

    def _code(self, code: Element, side: str = "") -> str:
        """`side` is Start or End for a code that encloses text, as in XLIFF 2's attributes."""
        if {code.get("ctype"), code.get("type"), code.get("subType")} & {"lb", "xlf:lb"}:
            return "\n"
        name = code.get("id") or code.get("startRef") or code.get("x") or code.get("i") or ""
        own = self._data.get(code.get(f"dataRef{side}")) or (
            "" if side else "".join(code.itertext())
        )
        described = code.get("equiv-text") or code.get(f"disp{side}") or code.get(f"equiv{side}")
        text = own or described or ""
        if not (text.isspace() or _LOOKS_LIKE_CODE.search(text)):
            tag = code.tag + re.sub(r"[^A-Za-z0-9]", "", name)
            text = {"Start": f"<{tag}>", "End": f"</{tag}>", "": f"<{tag}/>"}[side]
        known = self._known.setdefault((code.tag, name, side), text)
        return text if own or not name else known


def _code_point(digits: str) -> str:
    """XLIFF 2's way to write a character that XML forbids."""
    return chr(int(digits, 16)) if re.fullmatch("0*[01]?[0-9A-Fa-f]", digits) else "\ufffd"

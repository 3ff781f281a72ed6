"""Android's string resources, and the backslash escapes that Apple's files share."""

import re
from collections.abc import Iterator

from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.xml_tree import Element

_ESCAPE = re.compile(r"\\(?:[uU]([0-9a-fA-F]{4})|(.))", re.DOTALL)
_LETTER_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_QUOTED_OR_SPACE = re.compile(r'(\\.)|"((?:\\.|[^"\\])*)"|[ \t\r\n]+', re.DOTALL)
_RESOURCE = re.compile(r"\s*[@?][\w.:]+/[\w.]+\s*")


def read_android(root: Element, _: CatalogueFile) -> Iterator[CatalogueEntry]:
    language = root.get("{http://schemas.android.com/tools}locale", "")
    for resource in root.iterchildren("string", "plurals", "string-array"):
        if resource.get("translatable") == "false":
            continue
        name = resource.get("name", "")
        name += f"@{resource.get('product')}" if resource.get("product") else ""
        items = [resource] if resource.tag == "string" else resource.findall("item")
        for index, item in enumerate(items):
            if _RESOURCE.fullmatch(item.text or ""):
                continue  # It points to another string.
            own = f"{name}.{index}" if resource.tag == "string-array" else name
            form = item.get("quantity", "")
            yield CatalogueEntry(own, item.sourceline, _text(item), tgt_lang=language, form=form)


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _LETTER_ESCAPES.get(match[2], match[2])

    # An emoji is escaped as two halves, which this joins.
    return (
        _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def _text(item: Element) -> str:
    """The string as the app gets it: spaces collapse outside quotation marks, which are dropped."""
    raw = "".join(_markup(item)).strip(" \t\r\n")
    return unescape(_QUOTED_OR_SPACE.sub(lambda m: m[1] or (" " if m[2] is None else m[2]), raw))


def _markup(parent: Element) -> Iterator[str]:
    """Styling tags stay. `<xliff:g>` only tells translators what to leave alone."""
    yield parent.text or ""
    for child in parent:
        attributes = "".join(f' {name}=\\"{value}\\"' for name, value in child.attrib.items())
        if child.tag == "g":
            yield from _markup(child)
        elif child.text or len(child):
            yield from (f"<{child.tag}{attributes}>", *_markup(child), f"</{child.tag}>")
        else:
            yield f"<{child.tag}{attributes}/>"
        yield child.tail or ""

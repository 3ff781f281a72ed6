"""WMT's test sets: its XML, and the SGML that it used until 2020."""

import re
from collections.abc import Iterator
from typing import Literal

from yiming.errors import InputError
from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.xml_tree import Element
from yiming.formats import read_text

# The SGML is not well-formed in any sense: its segments hold bare & and <.
_SGML = re.compile(
    r"<(?P<tag>srcset|refset|tstset|doc)\b(?P<attributes>[^>]*)>"
    r"|<seg\b(?P<seg>[^>]*?)(?:/>|>(?P<text>(?:(?!<seg\b).)*?)</seg\s*>)|(?P<open><seg\b)",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_ROLES: dict[str, Literal["ref", "hyp"]] = {"refset": "ref", "tstset": "hyp"}


def read_wmt_xml(root: Element, _: CatalogueFile) -> Iterator[CatalogueEntry]:
    for document in root.iter("doc"):
        doc, source = document.get("id", ""), document.find("src")
        src_lang = "" if source is None else source.get("lang", "")
        sources = {} if source is None else _segments(source)
        for side in document.findall("ref") + document.findall("hyp") or [None]:
            own = {} if side is None else _segments(side)
            about = {} if side is None else side.attrib
            for number in sources or own:
                line, text = own.get(number) or (sources[number][0], "")
                yield CatalogueEntry(
                    name=f"{doc}/{number}",
                    line=line,
                    text=text,
                    src=sources[number][1] if sources else "",
                    src_lang=src_lang,
                    tgt_lang=about.get("lang") or about.get("language", ""),
                    role="" if side is None else side.tag,
                    author=about.get("system") or about.get("translator", ""),
                    doc=doc,
                    scenario=document.get("domain", ""),
                )


def read_sgml(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    text = read_text(request.path, request.encoding)
    kind, language, line, position = "", "", 1, 0
    document: dict[str, str] = {}
    for match in _SGML.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        found = _ATTRIBUTE.findall(match["attributes"] or match["seg"] or "")
        attributes = {name.lower(): "".join(values) for name, *values in found}
        if match["open"]:
            raise InputError(f"{request.path}, line {line}: a <seg> is not closed; add </seg>")
        if not match["tag"]:
            doc = document.get("docid", "")
            yield CatalogueEntry(
                name=f"{doc}/{attributes.get('id', '')}",
                line=line,
                text=" ".join((match["text"] or "").split()),
                tgt_lang=language,
                role=_ROLES.get(kind, ""),
                author=document.get("sysid", "") if kind in _ROLES else "",
                doc=doc,
            )
        elif match["tag"].lower() == "doc":
            document = attributes
        else:
            kind = match["tag"].lower()
            language = attributes.get("trglang" if kind in _ROLES else "srclang", "")
            language = "" if language == "any" else language


def _segments(side: Element) -> dict[str, tuple[int, str]]:
    return {
        segment.get("id", ""): (segment.sourceline, "".join(segment.itertext()).strip())
        for segment in side.iter("seg")
    }

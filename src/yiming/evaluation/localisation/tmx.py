"""Translation memories in TMX."""

from collections import Counter
from collections.abc import Iterator

from yiming.errors import InputError
from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.xml_tree import XML_NAMESPACE, Element, InlineText
from yiming.languages import is_same_variety, tag_or_none


def read_tmx(root: Element, request: CatalogueFile) -> Iterator[CatalogueEntry]:
    """An entry from the source language into each other one, or only those of the wanted pair."""
    header = root.find("header")
    usual = "" if header is None else header.get("srclang", "")
    for number, unit in enumerate(root.iter("tu"), 1):
        wanted = (request.pair and request.pair[0]) or tag_or_none(unit.get("srclang", usual))
        if not wanted:
            raise InputError(f"{request.path} names no source language; give the pair with --lang")
        variants = [(_language(each), each.find("seg")) for each in unit.iter("tuv")]
        variants.sort(key=lambda variant: variant[0] != wanted)
        sources = [variant for variant in variants if is_same_variety(variant[0], wanted)]
        if not sources:
            continue
        text_of = InlineText(request.formatting)
        src_lang, src = sources[0][0], text_of(sources[0][1])
        seen: Counter[str] = Counter()
        for tag, segment in variants:
            fits = not request.pair or is_same_variety(tag, request.pair[1])
            if tag != src_lang and segment is not None and fits:
                seen[tag] += 1
                name, author = unit.get("tuid", str(number)), str(seen[tag]) * (seen[tag] > 1)
                yield CatalogueEntry(
                    name, segment.sourceline, text_of(segment), src, src_lang, tag, author=author
                )


def _language(variant: Element) -> str:
    tag: str = variant.get(f"{XML_NAMESPACE}lang") or variant.get("lang", "")
    return tag_or_none(tag) or tag

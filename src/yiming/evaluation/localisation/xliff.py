"""XLIFF 1.2 and 2."""

from collections.abc import Iterator

from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.xml_tree import Element, InlineText

_UNTRANSLATED = {"new", "needs-translation", "initial"}

_Segment = tuple[str, Element | None, Element | None]
"""A segment's number within its unit, its source and its target."""


def read_xliff(root: Element, request: CatalogueFile) -> Iterator[CatalogueEntry]:
    files = list(root.iter("file"))
    for file in files:
        doc = file.get("original") or file.get("id") or ""
        src_lang = file.get("source-language") or root.get("srcLang", "")
        tgt_lang = file.get("target-language") or root.get("trgLang", "")
        for unit in filter(_is_translatable, file.iter("trans-unit", "unit")):
            data = {each.get("id"): "".join(each.itertext()) for each in unit.iter("data")}
            text_of = InlineText(request.formatting, data)
            name = unit.get("resname") or unit.get("name") or unit.get("id", "")
            name = f"{doc}/{name}" if len(files) > 1 else name
            segments = _segments(unit)
            for number, source, target in segments:
                yield CatalogueEntry(
                    src=text_of(source),
                    text=text_of(target) if _is_translated(target) else "",
                    name=f"{name}/{number}" if len(segments) > 1 else name,
                    line=next(
                        each for each in (target, source, unit) if each is not None
                    ).sourceline,
                    src_lang=src_lang,
                    tgt_lang=tgt_lang,
                    plural=text_of(_other_plural_source(unit)),
                    doc=doc,
                )


def _segments(unit: Element) -> list[_Segment]:
    if unit.tag == "unit":
        return [
            (segment.get("id", str(number)), segment.find("source"), segment.find("target"))
            for number, segment in enumerate(unit.findall("segment"), 1)
        ]
    sources, targets = (
        {mark.get("mid", ""): mark for mark in unit.iterfind(f"{side}//mrk[@mtype='seg']")}
        for side in ("seg-source", "target")
    )
    if sources and (targets or not unit.xpath("normalize-space(target)")):
        return [(number, source, targets.get(number)) for number, source in sources.items()]
    return [("", unit.find("source"), unit.find("target"))]


def _is_translatable(unit: Element) -> bool:
    """Neither the unit nor, by inheritance, its group is marked translate="no"."""
    marks = (each.get("translate") for each in (unit, *unit.iterancestors()))
    is_header = unit.get("restype") == "x-gettext-domain-header"
    return next(filter(None, marks), "yes") != "no" and not is_header


def _is_translated(target: Element | None) -> bool:
    if target is None:
        return False
    holders = (target, *target.iterancestors("target", "segment"))
    return not any(each.get("state") in _UNTRANSLATED for each in holders)


def _other_plural_source(unit: Element) -> Element | None:
    """A PO file's plural entry becomes a group with a unit for each form."""
    group = unit.getparent()
    if group.get("restype") != "x-gettext-plurals":
        return None
    forms = group.findall("trans-unit")
    return (forms[-1] if unit is forms[0] else forms[0]).find("source")

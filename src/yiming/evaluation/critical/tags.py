"""HTML and XML tags, with the attributes that a translator must leave alone."""

import re

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, blanked
from yiming.evaluation.critical.literals import Literal, differences, spans_of, surplus
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import quoted

_TAG = re.compile(r"<(/?)([A-Za-z\d][A-Za-z\d:._-]*)(\s[^<>]*?)?(/?)>")
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_TEXT_ATTRIBUTES = {"alt", "aria-label", "content", "label", "placeholder", "summary", "title"}
_LINE_BREAKS = {"br", "wbr"}
_ELEMENT = re.compile(r"[abipu]|br|div|em|h[1-6r]|img|li|[ou]l|span|strong|su[bp]|t[dr]|wbr")


def compare_tags(row: Row, src: str, hyp: str) -> tuple[list[CriticalFinding], str, str]:
    """The tags that were changed, lost, added or misnested, and both texts without their tags."""
    if "<" not in src and "<" not in hyp:
        return [], src, hyp
    matches = [list(_TAG.finditer(text)) for text in (src, hyp)]
    # A word in angle brackets, such as <unknown> or <file name>, is text to translate.
    elements = {
        tag[2].lower()
        for tag in matches[0] + matches[1]
        if tag[1] or tag[4] or _ELEMENT.fullmatch(tag[2].lower()) or _ATTRIBUTE.search(tag[3] or "")
    }
    tags = [[tag for tag in side if tag[2].lower() in elements] for side in matches]
    originals, copies = (
        [Literal(_key(tag), tag.span()) for tag in side if tag[2].lower() not in _LINE_BREAKS]
        for side in tags
    )
    lost, added = surplus(originals, copies), surplus(copies, originals)
    if not any(tag.key.strip("/") == "sup" for tag in originals):  # French writes 2<sup>e</sup>.
        added = [tag for tag in added if tag.key.strip("/") != "sup"]
    findings = differences(CriticalKind.TAG, row, spans_of(lost), spans_of(added))
    if not findings and (span := _misnested(tags[1])) and not _misnested(tags[0]):
        reason = f"{quoted(row.hyp[slice(*span)])} closes a tag that is not open there"
        findings.append(CriticalFinding(CriticalKind.TAG, reason, None, span))
    src_tags, hyp_tags = ([tag.span() for tag in side] for side in tags)
    return findings, blanked(src, src_tags), blanked(hyp, hyp_tags)


def _key(tag: re.Match[str]) -> str:
    attributes = sorted(
        f"{name.lower()}={''.join(values)}"
        for name, *values in _ATTRIBUTE.findall(tag[3] or "")
        if name.lower() not in _TEXT_ATTRIBUTES
    )
    # A placeholder in a value is already hidden; "%s" and "%1$s" may stand for the same one.
    return re.sub("\0+", "\0", " ".join([tag[1] + tag[2].lower(), *attributes]))


def _misnested(tags: list[re.Match[str]]) -> Span | None:
    """The first closing tag that does not close the innermost open element."""
    closed = {tag[2].lower() for tag in tags if tag[1]}
    open_elements = []
    for tag in tags:
        name = tag[2].lower()
        if name not in closed or tag[4]:
            continue
        if not tag[1]:
            open_elements.append(name)
        elif not open_elements or open_elements.pop() != name:
            return tag.span()
    return None

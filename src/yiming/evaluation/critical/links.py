"""Web addresses, e-mail addresses and handles."""

import re

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, blanked
from yiming.evaluation.critical.literals import Literal, absent, differences, spans_of
from yiming.evaluation.rows import Row

# Addresses are read in ASCII, since Chinese and Japanese put no space after them.
_PATH = r"[\w~:/?#@!$&*+,;=%.()\[\]{}|-]"
_LINK = re.compile(
    rf"""(?:https?|ftp)://{_PATH}+ | (?<![\w.@-])www\.{_PATH}+
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
    | (?<=\]\()[/\#.]{_PATH}*
    | (?P<bare>(?<![\w.@-])(?:[\w-]{{1,63}}\.){{1,5}}
        (?:com|org|net|gov|edu|io|co\.uk|[a-z]{{2}}(?=/\w))\b
        (?:\.[a-z]{{2}}\b)?(?:/{_PATH}*)?
      | (?<![\w@])@[A-Za-z]\w+)""",
    re.VERBOSE | re.ASCII,
)
LINK_HINT = re.compile(
    r"[@:.\]](?:(?<=@)|//|\(|(?<=www\.)|com|org|net|gov|edu|io|co\.uk|[a-z]{2}/)"
)
_TOKENISED = re.compile(r" [.。]$| [,、] |[ぁ-ん] [ぁ-ん]")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
_TRAILING = ".,;:!?*-("


def compare_links(row: Row, src: str, hyp: str) -> tuple[list[CriticalFinding], str, str]:
    """The addresses that were changed, lost or added, and both texts without addresses."""
    if not LINK_HINT.search(src) and not LINK_HINT.search(hyp):
        return [], src, hyp
    (originals, bare_originals), (copies, bare_copies) = _links(src), _links(hyp)
    # German joins a noun to a domain with a hyphen, and a sentence may follow without a space.
    lost = [
        link
        for link in absent(originals, copies)
        if link not in bare_originals or not _holds(hyp, link.key)
    ]
    if _TOKENISED.search(hyp):  # A tokeniser puts spaces into links, and they are no error.
        lost = [link for link in lost if link.key.lower() not in hyp.replace(" ", "").lower()]
    added = [link for link in absent(copies, originals) if not _holds(src, link.key) or lost]
    if not lost:
        added = [link for link in added if link not in bare_copies]
    if not added:  # A company named for its domain, Amazon.com, may go by its name alone.
        lost = [link for link in lost if link not in bare_originals or not _is_name(src, link)]
    findings = differences(CriticalKind.LINK, row, spans_of(lost), spans_of(added))
    return findings, blanked(src, spans_of(originals)), blanked(hyp, spans_of(copies))


def _links(text: str) -> tuple[list[Literal], set[Literal]]:
    """All links, and those of them that are a bare domain or a handle."""
    links, bare = [], set()
    for match in _LINK.finditer(text):
        address = _trimmed(match[0])
        host, slash, path = _SCHEME.sub("", address).partition("/")
        key = host.lower() + (slash + path).rstrip("/")
        links.append(Literal(key, (match.start(), match.start() + len(address))))
        if match["bare"]:
            bare.add(links[-1])
    return links, bare


def _trimmed(address: str) -> str:
    """An address without the punctuation of the sentence around it."""
    depth = 0
    for index, character in enumerate(address):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return address[:index].rstrip(_TRAILING)
    return address.rstrip(_TRAILING)


def _holds(text: str, key: str) -> bool:
    pattern = rf"(?<![\w@]){re.escape(key)}(?![\w/]|\.[a-z])"
    return re.search(pattern, text, re.ASCII | re.IGNORECASE) is not None


def _is_name(text: str, link: Literal) -> bool:
    return text[link.span[0]].isupper() and "/" not in link.key

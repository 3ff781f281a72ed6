"""Which files are localisation files, and which reader takes each."""

import json
from collections.abc import Iterator
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.localisation import android, apple, gettext_po, tmx, wmt, xliff
from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.evaluation.localisation.json_messages import read_json_messages
from yiming.evaluation.localisation.xml_tree import parse_xml
from yiming.evaluation.rows import USUAL_NAMES
from yiming.formats import read_text
from yiming.formats.kinds import suffix_of
from yiming.formats.values import column_key

_LARGEST_MESSAGES = 64 * 1024**2
"""A larger JSON file is a table, and is not parsed here to find that out."""
_XML_READERS = {
    "xliff": xliff.read_xliff,
    "tmx": tmx.read_tmx,
    "dataset": wmt.read_wmt_xml,
    "resources": android.read_android,
    "plist": apple.read_stringsdict,
}


def _read_xml(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    root = parse_xml(request.path)
    if root.tag not in _XML_READERS:
        raise InputError(
            f"{request.path} begins with <{root.tag}>; "
            "give TMX, XLIFF, Android's strings or WMT's XML"
        )
    return _XML_READERS[root.tag](root, request)


READERS = {
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), _read_xml),
    **dict.fromkeys((".tmx", ".xml", ".stringsdict"), _read_xml),
    **dict.fromkeys((".po", ".pot"), gettext_po.read_po),
    **dict.fromkeys((".json", ".arb"), read_json_messages),
    **dict.fromkeys((".sgm", ".sgml"), wmt.read_sgml),
    ".strings": apple.read_strings,
    ".xcstrings": apple.read_xcstrings,
}


def is_localisation_file(path: str | Path, encoding: str | None = None) -> bool:
    """By its extension. A `.json` file is one unless it holds a table of sources."""
    suffix = suffix_of(path)
    if suffix != ".json":
        return suffix in READERS
    if not Path(path).is_file() or Path(path).stat().st_size > _LARGEST_MESSAGES:
        return False
    text = read_text(path, encoding).lstrip()
    try:
        return text.startswith("{") and not _is_table(json.loads(text))
    except json.JSONDecodeError as error:
        return error.msg != "Extra data"  # JSON Lines under another name.
    except RecursionError:
        return True


def _is_table(tree: dict[str, object]) -> bool:
    """Whether the object is a row or its columns, or else holds rows and nothing but them."""

    def is_row(node: object) -> bool:
        keys = set(map(column_key, node)) if isinstance(node, dict) else set()
        translations = (*USUAL_NAMES["hyp"], *USUAL_NAMES["ref"])
        return "src" in keys or all(
            keys & set(map(column_key, names)) for names in (USUAL_NAMES["src"], translations)
        )

    lists = [value for value in tree.values() if isinstance(value, list) and value]
    return is_row(tree) or any(is_row(rows[0]) for rows in lists) or all(map(is_row, tree.values()))

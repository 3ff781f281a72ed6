"""Countries, however a table writes them."""

from functools import cache, lru_cache

from yiming.errors import InputError
from yiming.names.datafiles import read_rows, split_cell
from yiming.names.words import fold

ENGLISH_SPEAKING = frozenset({
    "US", "GB", "CA", "AU", "NZ", "IE", "AQ", "ZA", "NA", "ZW", "ZM", "KE", "UG", "NG", "GH",
    "LR", "SL", "JM", "BS", "BB", "BZ", "BM", "GY", "TT", "AG", "DM", "GD", "KN", "LC", "VC",
    "KY", "TC", "VG", "VI", "IM", "JE", "GG", "GI", "FK", "GS", "SH", "SG", "FJ", "PG", "SB",
    "CK", "NF", "GU", "AS", "UM",
})  # fmt: skip
"""Countries where a personal name on the map is read as an English one."""


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, fold(text).replace("&", "and").removeprefix("the ")))


@cache
def _codes() -> dict[str, str]:
    rows = read_rows("countries.tsv")
    return {_key(name): code for code, names in rows for name in (*split_cell(names), code)}


@lru_cache(maxsize=1024)
def country_code(text: str) -> str:
    """The ISO 3166-1 code for a code, an English name or a subdivision code; "" if unknown."""
    text = text.strip()
    if not text:
        return ""
    return _codes().get(_key(text[:2] if text[2:3] == "-" else text), "")


def check_country(text: str) -> None:
    """Refuse a country that the user typed, unless it is known or is left empty."""
    if text.strip() and not country_code(text):
        from difflib import get_close_matches

        near = [_codes()[key] for key in get_close_matches(_key(text), _codes(), 1, 0.8)]
        cure = f"did you mean {near[0]}?" if near else "give its English name or ISO code, as GB"
        raise InputError(f"the country {text!r} is unknown; {cure}")

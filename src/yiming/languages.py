"""Languages by BCP 47 tag. What is known of each, beyond TransBench's sixteen, comes from CLDR.

A *tag* has the script and region that the user gave (`zh-TW`, `sr-Latn`). A *code* is the
language alone (`zh`, `sr`).
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from yiming.errors import InputError


@dataclass(frozen=True)
class Language:
    """How a language is named and written."""

    name: str
    """In English, without script or region."""
    script: str = "Latn"
    """The ISO 15924 code: the tag's own, or else the likeliest for its language and region."""
    aliases: tuple[str, ...] = ()

    @property
    def scripts(self) -> tuple[str, ...]:
        r"""The Unicode scripts of its letters, each a name that `regex` takes in `\p{...}`."""
        return _UNICODE_SCRIPTS.get(self.script, (self.script,))

    @property
    def spaced(self) -> bool:
        """Whether spaces separate its words."""
        return self.script not in _UNSPACED


_UNICODE_SCRIPTS = {
    "Arab": ("Arabic",), "Aran": ("Arabic",), "Cyrl": ("Cyrillic",), "Deva": ("Devanagari",),
    "Hang": ("Hangul",), "Hani": ("Han",), "Hans": ("Han",), "Hant": ("Han",),
    "Jpan": ("Han", "Hiragana", "Katakana"), "Kore": ("Hangul",), "Latn": ("Latin",),
}  # fmt: skip
_UNSPACED = {"Hani", "Hans", "Hant", "Jpan", "Khmr", "Laoo", "Mymr", "Thai", "Tibt", "Yiii"}

LANGUAGES = {
    "ar": Language("Arabic", "Arab", ("ara", "arb")),
    "de": Language("German", aliases=("deu", "ger")),
    "en": Language("English", aliases=("eng",)),
    "es": Language("Spanish", aliases=("spa",)),
    "fr": Language("French", aliases=("fra", "fre")),
    "hi": Language("Hindi", "Deva", ("hin", "hd")),
    "id": Language("Indonesian", aliases=("ind", "in")),
    "ja": Language("Japanese", "Jpan", ("jpn", "jp")),
    "kk": Language("Kazakh", "Cyrl", ("kaz",)),
    "ko": Language("Korean", "Kore", ("kor",)),
    "ms": Language("Malay", aliases=("msa", "may", "zsm")),
    "pt": Language("Portuguese", aliases=("por",)),
    "ru": Language("Russian", "Cyrl", ("rus",)),
    "th": Language("Thai", "Thai", ("tha",)),
    "tr": Language("Turkish", aliases=("tur",)),
    "zh": Language("Chinese", "Hans", ("zho", "chi", "cmn")),
}
"""TransBench's sixteen, for which every check is calibrated. `language_of` describes any other."""

_CODES = {
    spelling: code
    for code, language in LANGUAGES.items()
    for spelling in (code, language.name.lower(), *language.aliases)
}
_TAG = re.compile(
    r"(?P<language>[a-z]+)(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|\d{3}))?"
    r"(?:-(?P<variant>[a-z]{5,8})|-\d[a-z\d]{3})*(?:-[tux](?:-[a-z\d]{1,8})+)?"
)
_OTHER_SPELLINGS = (
    (r"\.utf-?8", ""),  # POSIX: de_DE.UTF-8
    (r"(-[a-z]{2})?@latin$", r"-latn\1"),  # gettext: sr_RS@latin
    (r"(-[a-z]{2})?@cyrillic$", r"-cyrl\1"),
    (r"@[a-z]+$", ""),
    (r"-r([a-z]{2})$", r"-\1"),  # Android: zh-rTW
    (r"^b-", ""),  # Android: b+sr+Latn
    (r"-(in)?formal$", ""),  # WordPress: de_DE_formal
    (r"^zh-(cmn|yue)\b", r"\1"),  # An extended language subtag: zh-cmn-Hans
)
_PAIR_SEPARATOR = re.compile(r"\s*(?:->|[-_:>→/, ])\s*")


def language_tag(tag: str) -> str:
    """The usual spelling of a tag: `zh-TW` for `zh_rTW`, `sr-Latn` for `sr@latin`, `it` for `ita`.

    Variants and extensions are dropped.
    """
    found = tag_or_none(tag)
    if found is None:
        raise InputError(
            f"unknown language {tag!r}; use a BCP 47 tag, such as de, pt-BR or zh-Hant"
        )
    return found


def normalise_language(tag: str) -> str:
    """The code for a tag such as `zh-CN`, `pt_BR`, `deu_Latn`, `hd` or `Thai`."""
    return language_tag(tag).partition("-")[0]


@cache
def tag_or_none(tag: str) -> str | None:
    """As `language_tag`, with None for what is no language."""
    text = tag.strip().lower()
    if text in _CODES:
        return _CODES[text]
    text = re.sub("[_+]", "-", text)
    for pattern, usual in _OTHER_SPELLINGS:
        text = re.sub(pattern, usual, text)
    match = _TAG.fullmatch(text)
    language = _language_subtag(match["language"] if match else text)
    if not language:
        return None
    code, _, implied_script = language.partition("_")
    given = match.groupdict("") if match else {"script": "", "region": ""}
    script, region = given["script"].title(), given["region"].upper()
    region = "GB" if region == "UK" else region
    if script and script not in _english().scripts:
        return None
    if region and region not in _english().territories:
        return None
    if given.get("variant") and given["variant"].upper() not in _english().variants:
        return None
    return "-".join(filter(None, (code, script or implied_script, region)))


def heading_language(heading: str) -> str | None:
    """The tag that a column's heading or a folder's name spells, if it clearly spells one.

    Most words of three letters (`src`, `key`, `res`) are the code of some language, so such a code
    counts only for a language that has a CLDR locale.
    """
    tag = tag_or_none(heading)
    word = re.split("[-_]", heading.strip().lower())[0]
    if tag is None or len(word) != 3 or word in _CODES:
        return tag
    from babel.localedata import exists

    return tag if tag.startswith(word) and exists(word) else None


@cache
def language_of(tag: str) -> Language:
    """Any language, with the script that its tag states or implies: `zh-TW` is `Hant`."""
    tag = language_tag(tag)
    if tag in LANGUAGES:
        return LANGUAGES[tag]
    code, *subtags = tag.split("-")
    likely = _cldr("likely_subtags")
    full = likely.get("_".join([code, *subtags])) or likely.get(code, "")
    script = next((part for part in [*subtags, *full.split("_")] if len(part) == 4), "Latn")
    language = LANGUAGES.get(code) or Language(_english().languages.get(code, code))
    return replace(language, script=script)


def display_name(tag: str) -> str:
    """The English name with any script and region, such as `Portuguese (Brazil)`."""
    subtags = language_tag(tag).split("-")[1:]
    details = [_english().scripts.get(s) or _english().territories[s] for s in subtags]
    return language_of(tag).name + (f" ({', '.join(details)})" if details else "")


def is_same_variety(tag: str, other: str) -> bool:
    """Whether two tags can name one text: `zh` and `zh-Hant` fit `zh-TW`, and `zh-CN` does not."""
    (code, *subtags), (other_code, *other_subtags) = tag.split("-"), other.split("-")
    if code != other_code or not (subtags and other_subtags):
        return code == other_code
    regions = {subtag for subtag in (*subtags, *other_subtags) if len(subtag) < 4}
    return len(regions) < 2 and language_of(tag).script == language_of(other).script


def tag_pair(pair: str) -> tuple[str, str]:
    """Source and target tags of `en-zh`, `en-zh-TW`, `pt_BR-en` or `en:zh`."""
    readings: dict[tuple[str, str], tuple[int, ...]] = {}
    # In pt-BR the capitals mark a region, although br is Breton.
    if not (re.fullmatch("[a-z]+[-_][A-Z]{2}", pair) and tag_or_none(pair)):
        for cut in _PAIR_SEPARATOR.finditer(pair):
            sides = pair[: cut.start()], pair[cut.end() :]
            if (source := tag_or_none(sides[0])) and (target := tag_or_none(sides[1])):
                readings[source, target] = _oddness(source, target, sides)
    best = [tags for tags, oddness in readings.items() if oddness == min(readings.values())]
    if len(best) != 1:
        raise InputError(
            f"cannot read {pair!r} as a language pair; write it like en-zh, or en-US:pt-BR"
        )
    return best[0]


def language_pair(pair: str) -> tuple[str, str]:
    """Source and target codes of a pair; see `tag_pair`."""
    source, target = tag_pair(pair)
    return normalise_language(source), normalise_language(target)


def fold_case(text: str, language: str) -> str:
    """Text without case distinctions. Turkish and Azerbaijani pair I with ı and İ with i."""
    if language in ("az", "tr"):
        text = text.replace("I", "ı").replace("İ", "i")
    return text.casefold()


def _oddness(source: str, target: str, sides: tuple[str, str]) -> tuple[int, ...]:
    """Why a reading of a pair is unlikely, gravest first. A region can be spelt like a language."""
    codes = [tag.partition("-")[0] for tag in (source, target)]
    regional = [tag for tag in (source, target) if len(tag.rpartition("-")[2]) == 2 < len(tag)]
    return (
        sum(side[:2].isupper() for side in sides),
        codes[0] == codes[1],
        sum(
            tag.partition("-")[0] not in _cldr("territory_languages").get(tag[-2:], ())
            for tag in regional
        ),
        sum(code not in LANGUAGES for code in codes),
        "-" in source,
    )


def _language_subtag(word: str) -> str | None:
    """The code for a code, an older or longer code, or an English name; `sh` gives `sr_Latn`."""
    if word in _CODES:
        return _CODES[word]
    code = _cldr("language_aliases").get(word, word)
    if code != "und" and code.partition("_")[0] in _cldr("likely_subtags"):
        return str(code)
    names = _english().languages.items()
    return next((c for c, name in names if name.lower() == word and "_" not in c), None)


@cache
def _cldr(table: Any) -> Any:
    from babel.core import get_global

    return get_global(table)


@cache
def _english() -> Any:
    from babel import Locale

    return Locale("en")

"""The words of a text in any script, and how much each one says."""

import tomllib
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import regex

# Letters that one character of a script stands for, so that sizes compare across languages.
LETTERS_PER_CHARACTER = {"Han": 3.0, "Hangul": 2.2, "Hiragana": 1.3, "Katakana": 1.3}
_SCRIPTS = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Cyrillic", "Arabic", "Devanagari")
_LATIN = r"[\p{Latin}\d][\p{Latin}\p{M}\d]*"
_WORD = regex.compile(
    rf"(?P<Latin>{_LATIN}(?:[-'’._&/]{_LATIN})*)|"
    + "|".join(rf"(?P<{name}>[\p{{scx={name}}}&&[\p{{L}}\p{{M}}]]+)" for name in _SCRIPTS)
    # A mark alone is no word: U+FE0F follows many emoji.
    + r"|(?P<Other>[\p{L}--[\p{Latin}\p{Common}]][[\p{L}\p{M}]--\p{Latin}]*)",
    regex.V1,
)
_PLAIN = regex.compile(r"\p{L}[\p{L}\p{M}'’-]*")
# Links, addresses, handles, tags and placeholders, which translators rightly leave alone. An
# address is read in ASCII, since Chinese and Japanese put no space around it.
_VERBATIM = regex.compile(
    r"(?:https?://|www\.)[!-~]+|(?<![A-Za-z\d_.+-])[A-Za-z\d_.+-]+@[A-Za-z\d.-]+"
    r"|[@#][\p{Latin}\d_]+|</?[A-Za-z][^<>]*>|\{\s*\w+,\s*(?:plural|select\w*),|\{[\w.:,!$ ]*\}"
    r"|&[a-z]+;|%(?:\(\w+\)|\d\$)?[\d.]*l*[sdfiru@](?![a-z])|`[^`]+`"
)


class Word(NamedTuple):
    """A run of one script; in Chinese, Japanese and Thai that may be several words."""

    text: str
    key: str
    script: str
    size: float
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_plain(self) -> bool:
        """Made of letters, unlike a number, a code or a file name."""
        return _PLAIN.fullmatch(self.text) is not None


@lru_cache(maxsize=256)
def words_of(text: str) -> tuple[Word, ...]:
    """Words and numbers in order, without links, handles and markup."""
    words = []
    for match in _WORD.finditer(_VERBATIM.sub(lambda found: " " * len(found[0]), text)):
        word, script = match[0], str(match.lastgroup)
        script = _script_of(word[0]) if script == "Other" else script
        size = len(word) * LETTERS_PER_CHARACTER.get(script, 1.0)
        key = word.replace("İ", "i").lower().replace("’", "'")
        words.append(Word(word, key, script, size, match.start()))
    return tuple(words)


@cache
def _script_of(letter: str) -> str:
    """The ISO 15924 code of a rarer script, as `Language.scripts` gives it."""
    from babel import Locale

    for code in Locale("en").scripts:
        with suppress(regex.error):  # CLDR also names variants that Unicode does not encode.
            if regex.match(rf"\p{{sc={code}}}", letter):
                return str(code)
    return "Other"


def size_of(text: str) -> float:
    """The length of a text in letters, a Chinese character counting for three."""
    return sum(word.size for word in words_of(text))


def copied_words(text: str, source: str) -> list[bool]:
    """For each word of `text`, whether `source` has it too."""
    known = {word.key for word in words_of(source)}
    return [
        word.key in known
        or (word.script != "Latin" and word.script != "Cyrillic" and word.text in source)
        for word in words_of(text)
    ]


def quoted(text: str, limit: int = 60) -> str:
    """A passage for a message: on one line, in quotes, and shortened in the middle."""
    text = " ".join(text.split())
    if len(text) > limit:
        text = f"{text[: limit // 2]}…{text[-limit // 2 :]}"
    return f"“{text}”"


@cache
def language_data(name: str) -> dict[str, Any]:
    """One of the TOML files in `data`."""
    path = files("yiming.evaluation") / "data" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def listed_words(name: str, language: str = "") -> frozenset[str]:
    """A list in `common_words.toml`; some have a part for each language."""
    listed = language_data("common_words")[name]
    return frozenset((listed.get(language, "") if language else listed).split())


def common_words(language: str) -> frozenset[str]:
    """Everyday words of a language that is written in Latin or Cyrillic letters."""
    return listed_words("common", language)

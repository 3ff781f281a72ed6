"""A language's words for numbers, units, currencies, months and times of day, from CLDR.

Number words come from ICU's spell-out rules, and the rest from Babel. `data/numerals.toml` and
`data/units.toml` add the everyday forms that CLDR lacks.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import product
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from icu4py.messageformat import MessageFormat

from yiming.evaluation.critical.phrases import PhraseTable, fold, is_letter
from yiming.evaluation.text.words import language_data
from yiming.languages import language_of

_GENDERS = ("", "-masculine", "-feminine", "-neuter", "-masculine-personal", "-plural")
_CASES = ("-genitive", "-dative", "-accusative", "-instrumental", "-locative", "-ablative")
_CARDINAL_RULES = [
    "numbering",
    *(f"cardinal{gender}" for gender in _GENDERS),
    *(f"cardinal-{form}" for form in ("n", "r", "s", "m", "native", "native-attributive")),
]
_CASE_RULES = [f"cardinal{gender}{case}" for gender, case in product(_GENDERS, _CASES)]
_CASE_PROBES = ["numbering", "cardinal-genitive", "cardinal-masculine-genitive"]
_ORDINAL_RULES = [f"ordinal{form}" for form in (*_GENDERS, "-n", "-r", "-s", "-m", "-native")]
_WORDS_ONLY = bytes(ord(chr(c).lower()) if c < 128 and chr(c).isalpha() else 32 for c in range(256))
_SAMPLE = (1, 2, 3, 5, 8, 21, 40, 200)
_SPELLED = (*range(101), *range(200, 1000, 100))
_UNIT_WORDS_THAT_MISLEAD = {"in", "a", "y", "d", "s", "w", "j", "c", "e", "o", "t", "st", "pt", "#"}


class Numeral(NamedTuple):
    """One meaning of a word. `role` is number, scale, implied, month, short month or weekday."""

    role: str
    value: float


@cache
def unit_sizes() -> dict[str, list[float]]:
    """The sizes of each unit, by a name such as `length-inch`."""
    return {
        f"{group}-{name}": size if isinstance(size, list) else [size]
        for group, sizes in language_data("units")["sizes"].items()
        for name, size in sizes.items()
    }


class LocaleWords:
    """The phrase tables of one locale, each built when it is first needed."""

    def __init__(self, tag: str) -> None:
        self.code = tag.partition("-")[0]
        self.is_spaced = language_of(tag).spaced
        self._tag, self._locale = tag, cldr_locale(tag)
        self.extras: dict[str, Any] = language_data("numerals").get(self.code, {})
        self.ambiguous = frozenset(fold(self.extras.get("ambiguous", "")).split())
        self.counters = tuple(self.extras.get("counters", "").split())
        symbols = self._locale.number_symbols["latn"]
        self.decimal_mark, self.group_mark = symbols["decimal"], symbols["group"]

    @cached_property
    def numerals(self) -> PhraseTable[Numeral]:
        """Number words, multipliers, months and days of the week."""
        table: PhraseTable[Numeral] = PhraseTable()
        prefixes = ["", *self.extras.get("prefixes", "").split()]
        for (phrase, numeral), prefix in product(set(self._numerals()), prefixes):
            if not any(map(str.isdecimal, phrase)):
                for spelling in {phrase, re.sub("[-\u200c]", " ", phrase)}:
                    table.add(prefix + spelling, numeral)
        return table

    def may_name_a_number(self, text: str) -> bool:
        """False if the text surely has no word for a number, a month or a day of the week."""
        if self.code == "en" and text.isascii():
            return not self._english_words.isdisjoint(text.encode().translate(_WORDS_ONLY).split())
        return any(True for _ in self.numerals.starts(fold(text)))

    @cached_property
    def _english_words(self) -> set[bytes]:
        """Most sources are English, which inflects so little that whole words can be looked up."""
        phrases = (phrase for phrase, numeral in self._numerals() if numeral.role != "implied")
        words = {
            word for phrase in phrases for word in phrase.encode().translate(_WORDS_ONLY).split()
        }
        return words | {word + b"s" for word in words}

    @cached_property
    def short_scales(self) -> PhraseTable[float]:
        """Abbreviations such as "bn" and "млн", which multiply only the digits before them."""
        table: PhraseTable[float] = PhraseTable()
        for word, value in (
            *language_data("numerals")["all"]["scales"].items(),
            *self._scales("short"),
        ):
            table.add(word, value)
        return table

    @cached_property
    def units(self) -> PhraseTable[str]:
        """Units, and currencies under names such as `currency-USD`."""
        table: PhraseTable[str] = PhraseTable()
        for name, unit in self._unit_names():
            if fold(name) not in _UNIT_WORDS_THAT_MISLEAD:
                table.add(name, unit)
                table.add(name.removesuffix(".") if len(name) > 3 else name, unit)
        for name, units in self._currency_names():
            table.add(name, *units)
        for name, units in self._everyday_names():
            table.add(name, *units)
        return table

    @cached_property
    def day_periods(self) -> PhraseTable[str]:
        """Words that show a time of day. They mean "am", "pm", both, or just "hour"."""
        table: PhraseTable[str] = PhraseTable()
        for half in ("am", "pm"):
            for name in (half, f"{half[0]}.m.", f"{half[0]}. m.", f"{half[0]}.m"):
                # German "am" is a preposition.
                if name != "am" or self.code != "de":
                    table.add(name, half)
        halves = {"am": ["am"], "mo": ["am"], "pm": ["pm"], "af": ["pm"], "ev": ["pm"]}
        for width in ("abbreviated", "wide"):
            for period, name in self._locale.day_periods["format"].get(width, {}).items():
                if fold(name) != "am":
                    table.add(name, *halves.get(period[:2], ["am", "pm"]))
        for key, meaning in (("am", "am"), ("pm", "pm"), ("hours", "hour")):
            for name in self.extras.get(key, "").split(","):
                table.add(name, meaning)
        return table

    @cached_property
    def month_place(self) -> str:
        """Whether the month is "first" or "second" in a date such as 03/04/2027; "" if unknown."""
        fields = re.sub("[^dMy]", "", self._locale.date_formats["short"].pattern)
        return "" if self._tag == "en" else {"M": "first", "d": "second"}.get(fields[0], "")

    @cached_property
    def minus_words(self) -> list[str]:
        """The words that make a temperature negative."""
        spell = _speller("numbering", self._tag)
        minus = spell.format({"n": -5}).replace(spell.format({"n": 5}), "").strip()
        return [fold(minus) or "-", *language_data("numerals")["all"]["below_zero"].split(", ")]

    @cached_property
    def month_suffix(self) -> str:
        """What follows a month's number in a language that numbers its months: 月 in 3月."""
        name = self._locale.months["format"]["abbreviated"].get(3, "")
        return str(name[1:]) if name.startswith("3") else ""

    def _numerals(self) -> Iterator[tuple[str, Numeral]]:
        # Chinese and Japanese build every larger number from the first ten.
        cardinals = _SPELLED[:11] if self.code in ("ja", "yue", "zh") else _SPELLED
        has_cases = len(self._distinct_spellers(_CASE_PROBES)) > 1  # Each rule set is slow to load.
        cardinal_rules = _CARDINAL_RULES + _CASE_RULES * has_cases
        for rules, values in ((cardinal_rules, cardinals), (_ORDINAL_RULES, cardinals[1:32])):
            for spell in self._distinct_spellers(rules):
                for value in values:
                    yield spell.format({"n": value}), Numeral("number", value)
        spell = _speller("numbering", self._tag)
        for value in (100, 1000, 10_000) if not self.is_spaced else (100, 1000):
            five, several = spell.format({"n": 5}), spell.format({"n": 5 * value})
            if several.startswith(five) and len(word := several[len(five) :].strip(" \xad")) > (
                2 * (self.is_spaced and self.code not in ("hi", "ko"))
            ):
                yield word, Numeral("scale", value)
        yield spell.format({"n": 1000}), Numeral("number", 1000)
        listed = {"million": 1e6, "billion": 1e9} | self.extras.get("scales", {})
        for word, scale in (*self._scales("long"), *listed.items()):
            yield word, Numeral("scale", scale)
        for word, value in self.extras.get("numbers", {}).items():
            yield word, Numeral("number", value)
        implied = language_data("numerals")["all"]["implied"] | self.extras.get("implied", {})
        for word, values in implied.items():
            yield from ((word, Numeral("implied", value)) for value in values)
        yield from self._calendar_names()

    def _distinct_spellers(self, rules: list[str]) -> list[MessageFormat]:
        """ICU cannot list a language's rule sets, and answers an unknown one with the default."""
        spellers = [_speller(rule, self._tag) for rule in rules]
        distinct = {tuple(each.format({"n": n}) for n in _SAMPLE): each for each in spellers}
        # A language without rules of its own gets English ones.
        return [
            each for sample, each in distinct.items() if self.code == "en" or sample[2] != "three"
        ]

    def _scales(self, width: str) -> Iterator[tuple[str, float]]:
        for patterns in self._locale.compact_decimal_formats.get(width, {}).values():
            for size, pattern in patterns.items():
                text = pattern.pattern.partition(";")[0].replace("'", "")
                if word := text.replace("0", "").strip(" \xa0."):
                    yield word, int(size) / 10 ** max(0, text.count("0") - 1)

    def _calendar_names(self) -> Iterator[tuple[str, Numeral]]:
        for context in ("format", "stand-alone"):
            for month, name in self._locale.months[context]["wide"].items():
                yield name, Numeral("month", month)
            for day, name in self._locale.days[context]["wide"].items():
                yield name, Numeral("weekday", day)
        for month, name in self._locale.months["format"]["abbreviated"].items():
            yield name.rstrip(".॰"), Numeral("short month", month)
        if not self.is_spaced:
            for day, name in self._locale.days["format"]["abbreviated"].items():
                if len(name) > 1:
                    yield name, Numeral("weekday", day)

    def _unit_names(self) -> Iterator[tuple[str, str]]:
        sources = [(self._locale, ("long", "short")), (cldr_locale("en"), ("short",))]
        for (locale, widths), unit in product(sources, unit_sizes()):
            patterns = locale._data["unit_patterns"].get(unit, {})
            if locale is not self._locale and unit.startswith("duration"):
                continue
            for width in widths:
                for form, pattern in patterns.get(width, {}).items():
                    if form != "per" and "{0}" in pattern:
                        yield pattern.partition("{0}")[2].strip() or pattern[:-3].strip(), unit
        # "Degrees" alone may be on either scale.
        for patterns in self._locale._data["unit_patterns"]["angle-degree"].values():
            for pattern, scale in product(patterns.values(), ("celsius", "fahrenheit")):
                yield pattern.partition("{0}")[2].strip(), f"temperature-{scale}"

    def _currency_names(self) -> Iterator[tuple[str, list[str]]]:
        locale, english = self._locale, cldr_locale("en")
        places = {fold(word)[:4] for name in locale.territories.values() for word in name.split()}
        for code in _currencies():
            is_common = code in _common_currencies(self.code)
            unit = [f"currency-{code}"]
            plurals = locale._data["currency_names_plural"].get(code, {})
            for name in {locale.currencies.get(code, code), *plurals.values()} - {code}:
                yield name, unit
                # "Dollar" alone may mean any currency that has the word in its name.
                words = re.split("[ -]", name) if self.is_spaced and is_common else []
                for word in words:
                    is_noun = fold(word)[:4] not in places or code == "EUR"
                    if is_noun and len(word) >= (3 if len(words) <= 2 else 5):
                        yield word, unit
            symbols = {each.currency_symbols.get(code, code) for each in (locale, english)}
            # The rarer codes are left out, since many are words: ALL, CUP, TOP.
            for symbol in symbols | {code} if is_common else symbols - {code}:
                if len(symbol) > 1 or not is_letter(symbol):
                    yield symbol, unit

    def _everyday_names(self) -> Iterator[tuple[str, list[str]]]:
        listed = language_data("units")["names"]
        for key, names in (*listed["all"].items(), *listed.get(self.code, {}).items()):
            units = [key] if "-" in key else _currencies_called(key) or [f"currency-{key}"]
            yield from ((name.strip(), units) for name in names.split(","))
        if self.code == "es":
            yield "$", _currencies_called("peso")


locale_words = cache(LocaleWords)


@cache
def cldr_locale(tag: str) -> Any:
    """Babel's locale for a tag, or for its language, or else the root."""
    for name in (tag, tag.partition("-")[0]):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(name, sep="-")
    return Locale("root")


def _speller(rule: str, tag: str) -> MessageFormat:
    return MessageFormat(f"{{n,spellout,%spellout-{rule}}}", tag.replace("-", "_"))


@cache
def _currencies() -> list[str]:
    """The codes of the currencies that are legal tender somewhere."""
    uses = (use for uses in get_global("territory_currencies").values() for use in uses)
    return sorted({code for code, _, end, is_tender in uses if is_tender and end is None})


@cache
def _common_currencies(language: str) -> set[str]:
    """The most traded currencies, and those of the language's likeliest country."""
    country = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    own = [use[0] for use in get_global("territory_currencies").get(country, ())]
    return {*language_data("units")["common_currencies"].split(), *own}


def _currencies_called(word: str) -> list[str]:
    names = cldr_locale("en").currencies
    return [f"currency-{c}" for c in _currencies() if names.get(c, "").lower().endswith(f" {word}")]

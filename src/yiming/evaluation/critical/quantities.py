"""The numbers of a text with what stands around them: units, currencies and times of day."""

import re
from functools import lru_cache

from yiming.evaluation.critical.cldr import LocaleWords, locale_words
from yiming.evaluation.critical.numerals import (
    FIRST_CJK,
    HAS_DIGIT,
    NumeralReader,
    Quantity,
    times_of_day,
)
from yiming.evaluation.critical.phrases import PhraseMatch, is_letter, letters_end

_APPROXIMATELY = re.compile(r"[多余餘]|\+| ?(?:de |d'|of )")
_MINUTES = re.compile(r" ?(?:([0-5]?\d) ?[分분]|([半반]))")
_OPEN_QUOTE = re.compile(r"""(?<![\w])[`„«"'](?=\w)""")


@lru_cache(maxsize=16_384)
def read_quantities(text: str, tag: str) -> list[Quantity]:
    """The quantities of a text in a language, in order. Callers share them, so change none."""
    numerals = NumeralReader(text, locale_words(tag))
    context = _ContextReader(numerals.text, numerals.words)
    quantities: list[Quantity] = []
    for quantity in numerals.read():
        previous = quantities[-1] if quantities else None
        if previous and quantity.start < previous.end:
            continue  # It is part of a unit or a time, like the "cent" of "pour cent".
        if quantity.weekday is None and not quantity.month:
            context.read(quantity)
        if (
            previous
            and previous.end >= quantity.start - 6
            and previous.digits
            and previous.scale == 1
        ):
            # The start of a range may share the multiplier of its end: 3 to 5 million.
            previous.values |= {round(value * quantity.scale, 6) for value in previous.values}
        quantities.append(quantity)
    return quantities


class _ContextReader:
    """Extends a number in a folded text with its multiplier, unit or time of day."""

    def __init__(self, text: str, words: LocaleWords) -> None:
        self.text, self.words = text, words

    def read(self, quantity: Quantity) -> None:
        if not quantity.digits and not quantity.is_certain and not quantity.values <= {1, 2}:
            return
        position = self._past_gap(quantity.end)
        if not any(
            read(quantity, position)
            for read in (self._read_month, self._read_time, self._read_share)
        ):
            self._read_unit(quantity, position)
            quantity.is_certain = quantity.is_certain and not self._is_doubtful(quantity)

    def _past_gap(self, position: int) -> int:
        gap = self.text[position : position + 2]
        return position + len(gap) - len(gap.lstrip(" -"))

    def _read_month(self, quantity: Quantity, position: int) -> bool:
        suffix = self.words.month_suffix
        if (
            not suffix
            or not self.text.startswith(suffix, position)
            or not 1 <= max(quantity.values, default=0) <= 12
        ):
            return False
        quantity.month, quantity.is_certain = int(max(quantity.values)), False
        quantity.end = position + len(suffix)
        return True

    def _read_unit(self, quantity: Quantity, position: int) -> None:
        text, words = self.text, self.words
        before = words.units.word_before(text, len(text[: quantity.start].rstrip(" ")))
        if before and not _may_precede(before, text):
            before = None
        if quantity.digits and (scale := words.short_scales.word_at(text, position)):
            # Without a currency before it, "5m" may be metres, and "4K" a name.
            is_sure = before is not None or scale.end - scale.start > 1
            scaled = {round(v * factor, 6) for v in quantity.values for factor in scale.meanings}
            quantity.values = scaled if is_sure else quantity.values | scaled
            quantity.scale = max(scale.meanings)
            if is_sure:
                quantity.end = scale.end
                position = self._past_gap(scale.end + text.startswith(".", scale.end))
        if filler := _APPROXIMATELY.match(text, position):
            position = self._past_gap(filler.end())
        after = words.units.word_at(text, position)
        # Feet and inches look like the end of a quotation, or the apostrophe of a Turkish ending.
        if after and text[after.start] in "'\"":
            is_ending = text[after.start] == "'" and is_letter(text[after.end :][:1])
            after = None if is_ending or _OPEN_QUOTE.search(text, 0, position) else after
        if before and not (after and before.meanings & after.meanings):
            quantity.units, quantity.start = before.meanings, before.start
        elif after:
            quantity.units, quantity.end = after.meanings, after.end
        if quantity.units and quantity.values and re.search("[.,]", quantity.digits):
            quantity.parts = []

    def _is_doubtful(self, quantity: Quantity) -> bool:
        """Whether a translation may rightly do without this number."""
        text, (start, end) = self.text, quantity.span
        if quantity.units:  # The second amount of "$200 (£150)" is often left out.
            is_aside = text[:start].endswith("(")
            return is_aside and HAS_DIGIT.search(text, max(0, start - 20), start) is not None
        if not quantity.digits and text.startswith("-", end):  # "Third-party", "two-way".
            return True
        if not quantity.digits:  # A single character is often part of a word: 四周, 十分.
            is_single = not self.words.is_spaced and end - start == 1
            return is_single and not text.startswith(self.words.counters, self._past_gap(end))
        # "247sports" and "2-way" are words.
        is_name = text[end : end + 5].isascii() and letters_end(text, end) > end + 4
        return is_name or (quantity.digits == "2" and text.startswith("-", end))

    def _read_share(self, quantity: Quantity, position: int) -> bool:
        """八折 is 20% off, and 2割 and 五分之一 are 20%."""
        if self.text.startswith(self.words.extras.get("fractions", "\n"), position):
            quantity.values |= {round(100 / value) for value in quantity.values if value}
            return True
        kind = self.words.extras.get("tenths", {}).get(self.text[position : position + 1])
        if (
            not kind
            or not quantity.values
            or max(quantity.values) >= (100 if kind == "paid" else 10)
        ):
            return False
        shares = {value * 10 if value < 10 else value for value in quantity.values}
        quantity.values = {round(100 - share if kind == "paid" else share, 6) for share in shares}
        quantity.end, quantity.parts = position + 1, []
        quantity.units = frozenset(["concentr-percent"])
        return True

    def _read_time(self, quantity: Quantity, position: int) -> bool:
        text, periods = self.text, self.words.day_periods
        hour, minute, *_ = quantity.parts or [min(quantity.values, default=99), 0]
        if (
            hour > 24
            or minute > 59
            or (quantity.parts and not re.search(r"\D\d\d$", quantity.digits))
        ):
            return False
        marks: set[str] = set()
        end = quantity.end
        for _ in range(2):
            mark = periods.word_at(text, position)
            unit = self.words.units.word_at(text, position)
            if not mark or (unit and unit.end > mark.end):
                break
            marks |= mark.meanings
            end = mark.end
            if unit:  # French "18 h" is also a duration.
                quantity.units = unit.meanings
            if "hour" in mark.meanings and (more := _MINUTES.match(text, end)):
                minute, end = 30 if more[2] else int(more[1]), more.end()
            position = self._past_gap(end)
        if not marks and not quantity.minutes:
            return False
        before = periods.word_before(text, len(text[: quantity.start].rstrip(" ")))
        if (
            before
            and not marks - {"hour"}
            and before.meanings != {"hour"}
            and text[before.start] > "z"
        ):
            marks |= before.meanings
            quantity.start = before.start
        quantity.minutes, quantity.end = times_of_day(hour, minute, frozenset(marks)), end
        return True


def _may_precede(unit: PhraseMatch[str], text: str) -> bool:
    """Only currencies and the percent sign stand before their number, and only their own."""
    is_taken = text[: unit.start].rstrip(" ")[-1:].isdigit()
    is_word = unit.end - unit.start > 3 and is_letter(text[unit.start])
    is_money = all(name.startswith("currency") for name in unit.meanings)
    is_symbol = text[unit.start] < FIRST_CJK or text[unit.start] > "\uff00"
    is_percent = "concentr-percent" in unit.meanings
    return not is_taken and (is_percent or (is_money and is_symbol and not is_word))

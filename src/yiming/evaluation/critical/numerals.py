"""The numbers of a text, in digits or in words, and its names of months and weekdays."""

import re
from collections import deque
from dataclasses import dataclass, field

from yiming.evaluation.critical.cldr import LocaleWords, Numeral
from yiming.evaluation.critical.codes import CODE
from yiming.evaluation.critical.findings import Span
from yiming.evaluation.critical.phrases import PhraseMatch, fold, letters_end

HAS_DIGIT = re.compile(r"\d")
FIRST_CJK = "\u2e80"

_DIGITS = re.compile(
    r"(?P<iso>\d{4}([-/])(?P<month>[01]\d)\2[0-3]\d(?!\d))"
    r"|(?P<first>[0-3]?\d)(?P<mark>[./-])(?P<second>[0-3]?\d)(?P=mark)20\d\d(?!\d)"
    r"|(?P<hour>[012]?\d)(?::| ?h ?)(?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)"
    r"|\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?"
    r"|(?:\d+ (?=\d/\d))?\d{1,2}/\d{1,2}(?![\d/])(?<!/\d/\d)"
    r"|\d+(?:[.,]\d+)*|(?<![\w.)])\.\d+"
)
_RUNS = re.compile(r"\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,.' ])\d{2,3})??(?:(?(1)\1|[,.' ])\d{3})+")
_ROMAN = re.compile(r"\b(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})(?=\b|e\b|ème)")
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10}
_JOINER = re.compile(r"[ -]?(?:and |und|[ye] |et |و)?|[零〇]")
_LONGEST_NUMBER = 18


@dataclass(slots=True)
class Quantity:
    """A number in a text, or a time, a month or a day of the week."""

    start: int
    end: int
    values: set[float]
    is_certain: bool
    """Whether this is surely a number that a translation has to keep. "One" and "pair" are not."""
    digits: str = ""
    """The digits and separators as written; empty for words."""
    parts: list[float] = field(default_factory=list)
    """The runs of digits, where each may be a number of its own, as in 14.03.2025."""
    units: frozenset[str] = frozenset()
    minutes: set[int] = field(default_factory=set)
    """For a time of day, the minutes since midnight that it may mean."""
    is_likely: bool = False
    """Whether it is probably a number above one, though inflected or also another word."""
    is_implied: bool = False
    """Whether it is a word such as "dozen" or "century", which only implies a number."""
    month: int = 0
    weekday: int | None = None
    scale: float = 1
    """The multiplier at its end, which a number before it may share: 3 to 5 million."""

    @property
    def span(self) -> Span:
        return self.start, self.end


class NumeralReader:
    """Finds the pieces of numbers, called atoms, and joins those that make one number."""

    def __init__(self, text: str, words: LocaleWords) -> None:
        self.original, self.text, self.words = text, fold(text), words

    def read(self) -> list[Quantity]:
        atoms = deque(sorted(self._digits() + self._numerals(), key=lambda atom: atom.start))
        numbers = []
        while atoms:
            numbers.append(self._compose(atoms))
        return numbers

    def _digits(self) -> list[Quantity]:
        if not HAS_DIGIT.search(self.text):
            return []
        codes = [code.span() for code in CODE.finditer(self.original)]
        found = []
        for match in _DIGITS.finditer(self.text):
            digits, (start, end) = match[0], match.span()
            runs = [float(run[:_LONGEST_NUMBER]) for run in _RUNS.findall(digits)]
            in_code = any(first <= start < last for first, last in codes)
            quantity = Quantity(start, end, set(), not in_code and digits != "24/7", digits)
            if match["hour"]:
                quantity.minutes = times_of_day(runs[0], runs[1], frozenset())
            elif match["iso"]:
                quantity.month = int(match["month"])
            elif match["first"]:
                month = int(match[self.words.month_place]) if self.words.month_place else 0
                quantity.month = month if month <= 12 else 0
            else:
                quantity.values = self._values(digits, runs)
            quantity.parts = runs if len(runs) > 1 else []
            found.append(quantity)
        return found

    def _values(self, digits: str, runs: list[float]) -> set[float]:
        """What digits may mean. Writers often keep another language's separators."""
        if len(runs) == 1 and digits[0] != ".":
            # A long run is an identifier; its last digits would be lost in a float.
            return {runs[0] if len(digits) < 16 else int(digits[:100])}
        if "/" in digits:
            return (
                {sum(runs[:-2]) + round(runs[-2] / runs[-1], 3)} if runs[-2] < runs[-1] else set()
            )
        values = set()
        cut = max(digits.rfind("."), digits.rfind(","))
        whole, mark, fraction = digits[:cut], digits[cut], digits[cut + 1 :]
        is_grouped = _GROUPED.fullmatch(digits) is not None
        if is_grouped and not (mark == "." == self.words.decimal_mark and len(runs) == 2):
            values.add(float("".join(_RUNS.findall(digits))))
        is_decimal = (
            cut >= 0 and mark not in whole and not (values and mark == self.words.group_mark)
        )
        if is_decimal and (not whole or whole.isdigit() or _GROUPED.fullmatch(whole)):
            values.add(float(f"{''.join(_RUNS.findall(whole))}.{fraction}"))
        return values

    def _numerals(self) -> list[Quantity]:
        found, position, table = [], 0, self.words.numerals
        for start in table.starts(self.text):
            # A compound, such as zweihundertfünfzig, is read piece by piece.
            pieces: list[PhraseMatch[Numeral]] = []
            while start >= position and (entry := table.at(self.text, start)):
                pieces.append(entry)
                start = position = entry.end
                if not entry.ending:
                    break
            for index, entry in enumerate(pieces):
                is_whole_word = not pieces[-1].ending
                if index == 0 or is_whole_word or entry.end - entry.start > 3:
                    found += self._numeral(entry, is_whole_word)
        if "I" in self.original or "V" in self.original or "X" in self.original:
            found += [
                Quantity(*match.span(), {_roman(match[0])}, False)
                for match in _ROMAN.finditer(self.original)
                if match[0]
            ]
        return found

    def _numeral(self, entry: PhraseMatch[Numeral], is_whole_word: bool) -> list[Quantity]:
        roles: dict[str, set[float]] = {}
        for role, value in entry.meanings:
            roles.setdefault(role, set()).add(value)
        start, end, length = entry.start, entry.end, entry.end - entry.start
        word, word_end = self.text[start:end], letters_end(self.text, end) if entry.ending else end
        is_inflected = (
            is_whole_word or (length > 3 and entry.ending <= 2) or "가" <= word <= "힣힣힣"
        )
        if "weekday" in roles and (is_inflected or length > 5):
            return [Quantity(start, word_end, set(), False, weekday=int(min(roles["weekday"])))]
        months = roles.pop("month", set()) | roles.pop("short month", set())
        roles.pop("weekday", None)
        has_day = HAS_DIGIT.search(self.text, max(0, start - 7), word_end + 3) is not None
        if months and (not roles or has_day):  # French "sept" is a month or a number.
            is_name = self.words.code != "en" or self.original[start].isupper()
            # Short names are often other words: May, mars.
            month = int(min(months)) if is_name and not roles and (length > 4 or has_day) else 0
            found = is_whole_word or entry.ending <= 2 or length > 3
            return (
                [Quantity(start, word_end, months.union(*roles.values()), False, month=month)]
                if found
                else []
            )
        values = set().union(*roles.values())
        if not values or (length < 3 and entry.ending > 3 and not is_inflected):
            return []
        is_plain = word not in self.words.ambiguous and "*" not in self.words.ambiguous
        is_certain = is_whole_word and is_plain and "number" in roles and min(values) > 1
        if "*" in self.words.ambiguous and self.text[start - 1 : start] in ("", " "):
            # Korean number words are also common syllables, but a counter shows a number.
            is_counted = self.text.startswith(tuple(f" {c}" for c in self.words.counters), end)
            is_certain = is_counted and word not in "이 일 사" and min(values) > 1
        quantity = Quantity(start, end, values, is_certain)
        quantity.is_implied = roles.keys() == {"implied"}
        is_numeral = "number" in roles and (is_whole_word or entry.ending <= 2)
        quantity.is_likely = is_numeral and is_plain and min(values) > 1
        if "scale" in roles and (is_inflected or entry.ending <= 3):
            quantity.scale = max(roles["scale"])
            quantity.end = word_end if not is_whole_word and word[-1] < "가" else end
        return [quantity]

    def _compose(self, atoms: deque[Quantity]) -> Quantity:
        """Take the atoms of one number from the list: "two hundred and five", "12万8000"."""
        first = last = atoms.popleft()
        if len(first.values) == 0 or first.month or not atoms or atoms[0].start > first.end + 5:
            return first
        groups = {value: [value] for value in first.values}
        pieces = [first]
        while atoms and self._continues(first, last, atoms[0]):
            last = atoms.popleft()
            pieces.append(last)
            for terms in groups.values():
                _accumulate(terms, last, self.words.is_spaced)
        if last is first:
            return first
        totals = {round(sum(terms), 6) for terms in groups.values()}
        is_certain = first.is_certain or (last.is_certain and not first.digits)
        is_certain |= first.values == {1} and last.scale > 1 and self.text[first.start] >= FIRST_CJK
        composed = Quantity(first.start, last.end, totals, is_certain, first.digits)
        composed.scale = last.scale
        if not first.digits or (not self.words.is_spaced and len(pieces) > 2):
            # The words may also be separate numbers: "two hundred-page books".
            composed.parts = [min(piece.values) for piece in pieces]
        if not self.words.is_spaced and all(max(piece.values) < 10 for piece in pieces):
            composed.values = {float("".join(f"{min(piece.values):.0f}" for piece in pieces))}
        return composed

    def _continues(self, first: Quantity, last: Quantity, atom: Quantity) -> bool:
        """Whether an atom goes on with the number that runs from `first` to `last`."""
        between = self.text[last.end : atom.start]
        if not atom.values or atom.month or not _JOINER.fullmatch(between):
            return False
        if atom.scale > 1:
            unit = self.words.units.word_at(self.text, atom.start)
            # Some units begin like a multiplier: millas, 千克, بالمائة.
            is_unit = (
                unit
                and not unit.ending
                and unit.end >= atom.end
                and "currency-cent" not in unit.meanings
            )
            return between in ("", " ", "-") and atom.scale != last.scale and not is_unit
        if last.scale > 1:
            # Only Chinese, Japanese and Korean go on after digits and a multiplier: 1億4000万.
            is_alike = bool(first.digits) == bool(atom.digits)
            may_go_on = self.text[last.start] >= FIRST_CJK or not atom.digits
            return max(atom.values) < last.scale and is_alike and may_go_on
        if last.digits or atom.digits or len(last.values) > 1 or len(atom.values) > 1:
            return False
        (before,), (after,) = last.values, atom.values
        if before < 10 and between == "" and last.end - last.start == 1 == atom.end - atom.start:
            return after <= 10
        if before < 10 and self.words.extras.get("units_first"):
            return after % 10 == 0 and 10 <= after < 100
        is_round = before % 100 == 0 or (before % 10 == 0 and after < 10)
        return before == 0 or (not last.is_implied and after < before and is_round)


def _accumulate(terms: list[float], atom: Quantity, is_spaced: bool) -> None:
    """Add an atom to the terms of a sum. A multiplier takes up the smaller terms before it."""
    value = max(atom.values)
    multiplies_by_ten = value == 10 and terms[-1] < 10 and not is_spaced
    scale = atom.scale if atom.scale > 1 else 10 * multiplies_by_ten
    if not scale or terms[-1] % (10 * scale) == 0:  # French "mille cent" is a sum.
        terms.append(value)
        return
    multiplied = terms.pop()
    while terms and terms[-1] < scale:
        multiplied += terms.pop()
    terms.append(multiplied * scale)


def times_of_day(hour: float, minute: float, marks: frozenset[str]) -> set[int]:
    """The minutes since midnight. Without a word for the half of the day, both halves count."""
    halves = marks & {"am", "pm"} or {"am", "pm"}
    hours = (
        {hour % 24} if hour > 12 or hour == 0 else {hour % 12 + 12 * (h == "pm") for h in halves}
    )
    return {int(each * 60 + minute) for each in hours}


def _roman(letters: str) -> float:
    values = [_ROMAN_VALUES[letter] for letter in letters]
    following = [*values[1:], 0]
    return sum(-v if v < after else v for v, after in zip(values, following, strict=True))

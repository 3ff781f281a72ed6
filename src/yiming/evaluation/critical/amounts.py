"""Whether a translation keeps the numbers of its source, with their units and currencies."""

import re
from collections.abc import Iterator
from itertools import pairwise, product, zip_longest

from yiming.evaluation.critical.cldr import locale_words, unit_sizes
from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, difference
from yiming.evaluation.critical.numerals import HAS_DIGIT, Quantity
from yiming.evaluation.critical.phrases import fold
from yiming.evaluation.critical.quantities import read_quantities
from yiming.evaluation.rows import Row

_ROUNDING = 0.07
"""How far a conversion between metric and other units may be from the exact figure."""
_CUSTOMARY = re.compile(
    "inch|foot|yard|mile|acre|ounce|pint|quart|gallon|cup|spoon|pound|stone|horse|calorie"
)
_MINUS_SIGN = re.compile(r"(?:^|[(~]|[^\d°cf] )-$")
_DIGIT_RUNS = re.compile(r"\d+")
_BEFORE_A_WORD = re.compile(r"\d ?[^\W\d]")
"""A word after a number may multiply it."""
_SHORT_TEXT = 60
_ERA_OFFSETS = {"th": (543,), "ja": (2018, 1988, 1925), "zh": (1911,)}
"""What the year of a local calendar differs by: Buddhist; Reiwa, Heisei, Showa; Minguo."""


def compare_amounts(row: Row, src: str, hyp: str) -> list[CriticalFinding]:
    """Numbers, units, currencies, dates and times that were changed, lost or added."""
    has_digits = HAS_DIGIT.search(src) or HAS_DIGIT.search(hyp)
    if not has_digits and not locale_words(row.src_tag).may_name_a_number(src):
        return []
    originals = read_quantities(src, row.src_tag)
    is_needed = any(q.is_certain or q.month or q.weekday is not None or q.units for q in originals)
    is_needed |= any(_is_lone_one(q, row.src) for q in originals)
    if not is_needed and not has_digits:
        return []
    if _are_copied(originals, hyp):
        return []
    copies = read_quantities(hyp, row.tgt_tag)
    lost, added = _unmatched(originals, copies, row), _unmatched(copies, originals, row)
    pairs = [
        *_changed_calendar(originals, copies),
        *_changed_units(originals, copies),
        *_changed_signs(originals, copies, row),
        *_changed_numbers(lost, added, row),
    ]
    findings = []
    seen: set[tuple[str, Span | None]] = set()
    for kind, old, new in pairs:
        spans = (old.span if old else None, new.span if new else None)
        if not seen & {("src", spans[0]), ("hyp", spans[1])}:
            seen |= {(side, span) for side, span in zip(("src", "hyp"), spans, strict=True) if span}
            findings.append(difference(kind, row.src, spans[0], row.hyp, spans[1]))
    return findings


_Change = tuple[CriticalKind, Quantity | None, Quantity | None]


def _are_copied(originals: list[Quantity], hyp: str) -> bool:
    """A quick test: the source has only bare whole numbers, and the translation has just those."""
    return (
        bool(originals)
        and not any(q.units or q.minutes or q.month or q.scale > 1 for q in originals)
        and [q.digits for q in originals] == _DIGIT_RUNS.findall(hyp)
        and not _BEFORE_A_WORD.search(hyp)
    )


def _changed_calendar(originals: list[Quantity], copies: list[Quantity]) -> Iterator[_Change]:
    """A month or a weekday counts as changed only where another stands in its place."""
    for name in ("month", "weekday"):
        sides = [
            {
                getattr(q, name): q
                for q in side
                if (q.month if name == "month" else q.weekday is not None)
            }
            for side in (originals, copies)
        ]
        # In "3至6月" only the second number is marked as a month.
        plain = [
            {v for q in side if name == "month" and q.digits and not q.units for v in q.values}
            if any(q.month and q.digits and q.values for q in side)
            else set()
            for side in (copies, originals)
        ]
        lost, added = (
            [quantity for value, quantity in ours.items() if value not in {*theirs, *numbers}]
            for (ours, theirs), numbers in zip((sides, sides[::-1]), plain, strict=True)
        )
        yield from ((CriticalKind.DATE, *pair) for pair in zip(lost, added, strict=False))


def _changed_units(originals: list[Quantity], copies: list[Quantity]) -> Iterator[_Change]:
    """Numbers that were copied, but with another unit or currency."""
    for old in originals:
        if not old.units or old.minutes:
            continue
        same = [new for new in copies if old.values & new.values]
        if not same or any(not new.units or new.minutes or _agree(old, new) for new in same):
            continue
        if any(_converts(old, new) for new in copies):
            continue
        for new in same:
            is_free = not any(_agree(new, o) and new.values & o.values for o in originals)
            if is_free and (old.is_certain or new.is_certain or _groups(old) & _groups(new)):
                is_money = "currency" in _groups(old) & _groups(new)
                yield CriticalKind.CURRENCY if is_money else CriticalKind.UNIT, old, new
                break


def _changed_signs(
    originals: list[Quantity], copies: list[Quantity], row: Row
) -> Iterator[_Change]:
    """Temperatures that are below zero in one text alone."""
    sides = [[q for q in side if "temperature" in _groups(q)] for side in (originals, copies)]
    for old, new in product(*sides):
        if old.values & new.values and sum(bool(old.values & q.values) for q in originals) == 1:
            signs = {_sign(row.src, row.src_tag, old), _sign(row.hyp, row.tgt_tag, new)}
            if signs == {1, -1}:
                yield CriticalKind.NUMBER, old, new


def _sign(text: str, tag: str, quantity: Quantity) -> int:
    """1 or -1; 0 where a dash or a word nearby leaves it open."""
    folded = fold(text)
    before = folded[: quantity.start]
    if _MINUS_SIGN.search(before):
        return -1
    nearby = folded[max(0, quantity.start - 16) : quantity.end + 16]
    has_word = any(word in nearby for word in locale_words(tag).minus_words)
    return 0 if has_word or before.rstrip().endswith(("-", "—", "ー")) else 1


def _changed_numbers(lost: list[Quantity], added: list[Quantity], row: Row) -> Iterator[_Change]:
    """Pair the numbers that have no counterpart."""
    certain = [[quantity for quantity in side if quantity.is_certain] for side in (lost, added)]
    for old, new in zip_longest(*certain):
        alone = None if old and new else old or new
        if alone:
            doubtful = added if old else lost
            partners = [
                q
                for q in doubtful
                if _agree(q, alone) or q.is_likely or (new and _is_lone_one(q, row.src))
            ]
            partner = next((q for q in partners if not q.is_certain), None)
            old, new = old or partner, new or partner
            languages = (row.src_tag, row.tgt_tag) if old else (row.tgt_tag, row.src_tag)
            if not partner and not _must_be_kept(alone, *languages):
                continue
        is_time = any(q and (q.minutes or q.month) and not q.units for q in (old, new))
        yield CriticalKind.DATE if is_time else CriticalKind.NUMBER, old, new


def _is_lone_one(quantity: Quantity, text: str) -> bool:
    """Whether this is "one" in a text so short that another number in its place is an error."""
    return len(text) <= _SHORT_TEXT and text[slice(*quantity.span)].lower() == "one"


def _must_be_kept(quantity: Quantity, language: str, other_language: str) -> bool:
    """Whether the other text cannot have said this number in a way that we do not read."""
    unsaid = {0, 1, 2} if locale_words(other_language).extras.get("dual") else {0, 1}
    is_emphasis = quantity.values == {100} and "concentr-percent" in quantity.units
    if not quantity.digits:
        # A number word counts alone only between languages whose number words we know well.
        ours, theirs = locale_words(language), locale_words(other_language)
        is_known = ours.is_spaced and ours.extras and theirs.extras
        return bool(is_known) and min(quantity.values, default=0) > 2
    return not quantity.values & unsaid and not is_emphasis


def _unmatched(ours: list[Quantity], theirs: list[Quantity], row: Row) -> list[Quantity]:
    """The quantities of one text that nothing in the other accounts for."""
    left = [q for q in ours if q.weekday is None and not any(_equal(q, t) for t in theirs)]
    if not any(quantity.is_certain for quantity in left):
        return left
    # A decimal or a grouped number is one number, unless the other text has it in pieces.
    pieces = {part for other in theirs for part in other.parts if not _is_one_number(other, ours)}
    numbers = pieces.union(*(other.values for other in theirs))
    numbers |= {minutes // 60 for other in theirs for minutes in other.minutes}
    sums = _sums(ours), _sums(theirs)

    def is_accounted_for(quantity: Quantity) -> bool:
        if quantity.minutes and any(other.minutes for other in _rivals(theirs, ours)):
            return False
        return (
            bool(quantity.values & pieces)
            or _has_parts(quantity, numbers)
            or any(_same_year(quantity, other, row) for other in theirs)
            or any(
                _converts(whole, other) or _equal(whole, other)
                for whole in [quantity, *(s for s in sums[0] if s.start <= quantity.start < s.end)]
                for other in theirs + sums[1]
            )
        )

    return [quantity for quantity in left if not is_accounted_for(quantity)]


def _rivals(theirs: list[Quantity], ours: list[Quantity]) -> list[Quantity]:
    return [other for other in theirs if not any(_equal(other, q) for q in ours)]


def _is_one_number(quantity: Quantity, others: list[Quantity]) -> bool:
    """Whether digits with separators are not shown to be several numbers by the other text."""
    if not quantity.values or not quantity.digits:
        return False
    singles = set().union(*(other.values for other in others))
    return not _has_parts(quantity, singles)


def _has_parts(quantity: Quantity, numbers: set[float]) -> bool:
    """Whether every part is among some numbers. A time on the hour needs no minutes."""
    needed = [part for part in quantity.parts if part or not quantity.minutes]
    return bool(needed) and numbers.issuperset(needed)


def _equal(first: Quantity, second: Quantity) -> bool:
    if first.minutes and second.minutes:
        return bool(first.minutes & second.minutes)
    if first.values & second.values:
        return True
    if first.minutes or second.minutes:
        time, number = (first, second) if first.minutes else (second, first)
        hour, minute, *_ = number.parts or [min(number.values, default=-1), 0]
        return any((hour * 60 + minute - each) % 720 == 0 for each in time.minutes) and hour <= 24
    return bool(first.digits) and (first.digits, first.scale) == (second.digits, second.scale)


def _same_year(first: Quantity, second: Quantity, row: Row) -> bool:
    """1990 as "the 90s" or "the 20th century", or as a year of another calendar."""
    offsets = _ERA_OFFSETS.get(row.src_lang, ()) + _ERA_OFFSETS.get(row.tgt_lang, ())
    for year, other in (
        *product(first.values, second.values),
        *product(second.values, first.values),
    ):
        if 1000 <= year <= 2100 and year % 1 == 0 and not _groups(first) - {"duration"}:
            is_century = year % 10 == 0 and other == year // 100 + 1
            if other == year % 100 or is_century or abs(other - year) in offsets:
                return True
    return False


def _groups(quantity: Quantity) -> set[str]:
    """What a quantity may measure: length, mass, currency and so on."""
    return {unit.partition("-")[0] for unit in quantity.units}


def _agree(first: Quantity, second: Quantity) -> bool:
    return bool(first.units & second.units)


def _sums(quantities: list[Quantity]) -> list[Quantity]:
    """The amounts that neighbours make: 5 ft 10 in, 1時間半, or 2 inches in "2 to 4 inches"."""
    sums = []
    for first, second in pairwise(quantities):
        if second.start - first.end > 7 or not first.values or not second.values:
            continue
        whole = max(first.values)
        if not first.units:
            sums.append(Quantity(first.start, first.end, first.values, False, units=second.units))
        if min(second.values) < 1:
            values = {whole + min(second.values) * first.scale}
            sums.append(Quantity(first.start, second.end, values, False, units=first.units))
        for large, small in product(
            first.units, second.units or ["length-inch", "length-centimeter"]
        ):
            if large.partition("-")[0] == small.partition("-")[0] and large != small:
                ratio = _sizes(small)[0] / _sizes(large)[0]
                values = {round(whole + value * ratio, 6) for value in second.values if ratio < 1}
                sums.append(
                    Quantity(first.start, second.end, values, False, units=frozenset([large]))
                )
    return sums


def _sizes(unit: str) -> list[float]:
    return unit_sizes().get(unit) or [0.01 if unit == "currency-cent" else 1]


def _converts(first: Quantity, second: Quantity) -> bool:
    """Whether two amounts are the same in different units.

    Where only one has a unit that we know, and that unit is not metric, any unit of its kind is
    tried for the other: the first two numbers of "10 x 20 x 30 cm" have none of their own.
    """
    if not first.units:
        first, second = second, first
    for unit in first.units:
        group = unit.partition("-")[0]
        others = [other for other in second.units if other.startswith(group) and other != unit]
        if (
            not second.units
            and second.digits
            and (_CUSTOMARY.search(unit) or group == "temperature")
        ):
            others = [o for o in unit_sizes() if o.startswith(group) and not _CUSTOMARY.search(o)]
        for other, ours, theirs in product(others, first.values, second.values):
            if other != unit and _same_amount(ours, unit, theirs, other):
                return True
    return False


def _same_amount(value: float, unit: str, other_value: float, other_unit: str) -> bool:
    if unit.startswith("temperature"):
        celsius, fahrenheit = (value, other_value) if "celsius" in unit else (other_value, value)
        # Values have no sign, so 14 °F is taken for 10 °C as well as for -10 °C.
        exact = [abs((sign * fahrenheit - 32) / 1.8) for sign in (1, -1)]
        exact.append(fahrenheit / 1.8)  # A difference in temperature.
        return any(abs(each - celsius) <= max(1, 0.03 * celsius) for each in exact)
    if unit.startswith("currency") and "currency-cent" not in (unit, other_unit):
        return False
    is_rounded = _CUSTOMARY.search(unit + other_unit) or unit.startswith(("duration", "digital"))
    for size, other_size in product(_sizes(unit), _sizes(other_unit)):
        ours, theirs = value * size, other_value * other_size
        allowed = (_ROUNDING if is_rounded else 1e-6) * max(ours, theirs)
        if _CUSTOMARY.search(unit + other_unit) and value != other_value:
            # A small whole number is rounded further: 1 mile as 2 km, 1 inch as 3 cm.
            allowed = max(allowed, min(0.5 * min(size, other_size), 0.25 * ours))
        if abs(ours - theirs) <= allowed:
            return True
    return False

"""One cell as text, as a number and as JSON, and the names of columns. No library is loaded."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, count, takewhile
from typing import Any

from yiming.errors import InputError


@dataclass(frozen=True, slots=True)
class LongNumber:
    """A number in JSON that a float would change: it has too many digits, or is too large."""

    text: str


@dataclass(frozen=True, slots=True)
class Uncomputed:
    """A spreadsheet cell with a formula and no stored result. Any use of its value is refused."""

    where: str


def text_of(value: object) -> str:
    """A cell as text: nothing for null, JSON for what is nested, ISO 8601 for dates."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | list | tuple | dict | LongNumber):
        return to_json(value)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, timedelta):
        return _clock_time(value)
    if isinstance(value, Uncomputed):
        raise InputError(
            f"{value.where} is a formula with no stored result; "
            "open the workbook in Excel or LibreOffice and save it"
        )
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def _clock_time(duration: timedelta) -> str:
    """A duration as a spreadsheet shows it, such as 36:00:00."""
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    return f"{'-' if duration < timedelta(0) else ''}{hours}:{str(rest).partition(':')[2]}"


def number_of(text: str) -> float | None:
    """The finite number that a cell spells, with a decimal point or comma, if any."""
    try:
        number = float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def column_key(name: str) -> str:
    """One key for "Feature Class", "feature_class" and "FEATURECLASS"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, numbered if it is taken in any letter case."""
    used = {name.casefold() for name in taken}
    names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in used)


def result_names(wanted: Sequence[str], columns: Sequence[str]) -> list[str]:
    """The name that each result of a command gets among `columns`; see `Table.with_results`."""
    present = {column.casefold(): column for column in columns}
    found = sum(name.casefold() in present for name in wanted)
    if found < 2 or 2 * found < len(wanted):
        return [unused_name(name, columns) for name in wanted]
    # Where an earlier run numbered a result, the last of that name is the result.
    names = []
    for name in wanted:
        numbered = (f"{name}_{number}".casefold() for number in count(2))
        *_, last = name.casefold(), *takewhile(present.__contains__, numbered)
        names.append(present.get(last, name))
    return names


def significant_digits(numeral: str) -> str:
    """The digits of a number without its sign, point, exponent, and leading or trailing zeros."""
    return numeral.lower().partition("e")[0].replace(".", "").lstrip("-").strip("0")


def parse_float(text: str) -> float | LongNumber:
    """The `parse_float` of a JSON decoder that changes no number."""
    number = float(text)
    shortest = repr(number)
    is_exact = shortest == text or significant_digits(shortest) == significant_digits(text)
    return number if is_exact else LongNumber(text)


class _HoldsLongNumberError(Exception):
    pass


def _json_default(value: object) -> str:
    if isinstance(value, LongNumber):
        raise _HoldsLongNumberError
    return text_of(value)


_encode = json.JSONEncoder(ensure_ascii=False, default=_json_default).encode


def to_json(value: Any) -> str:
    """A value as JSON. A date, or anything else that JSON has no type for, becomes a string."""
    try:
        return _encode(value)
    except _HoldsLongNumberError:  # The standard encoder cannot write a number from its text.
        if isinstance(value, LongNumber):
            return value.text
    if isinstance(value, dict):
        members = (f"{_encode(str(key))}: {to_json(item)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    return "[" + ", ".join(map(to_json, value)) + "]"

"""Masking e-mail addresses and telephone, card, account and order numbers, alike on every side.

A number that any side shows to be personal is masked on all of them, however it is spaced.
"""

import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import phonenumbers
import regex

# A quick test in Polars' syntax: text that does not match has nothing to mask.
MAY_BE_PERSONAL = r"[@＠]|\d(?:(?:[A-Za-z\p{Pd}]*|\W{1,3})\d){2}"

CUES = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
_LETTER = r"[\p{Latin}\p{Cyrillic}]"
_CUE = regex.compile(
    "|".join(
        rf"(?P<{kind}>(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{'|'.join(CUES[kind])}))"
        for kind in ("order", "account", "phone", "product")
    ),
    regex.I,
)
_CUE_REACH = 40
_BETWEEN = {
    kind: regex.compile(
        r"[\p{Latin}\p{Cyrillic}\p{Arabic}]*+(?:[\s:：#＃№.(（-]|" + "|".join(words) + ")*", regex.I
    )
    for kind, words in {
        "order": CUES["filler"],
        "account": CUES["filler"],
        "product": CUES["filler"],
        "phone": CUES["filler"] + CUES["phone_filler"],
    }.items()
}
_UNIT_BEFORE = regex.compile(r"(?:\p{Sc}|\b(?:USD|EUR|RMB|CNY|IDR|Rp|RM|Rs)\.?)\s?$")
_UNIT_AFTER = regex.compile(rf"\s?(?:{'|'.join(CUES['units'])})(?!{_LETTER})", regex.I)

_EMAIL = regex.compile(
    r"(?<![\p{Latin}\d_.%+-])[\p{Latin}\d_.%+'-]++[@＠](?:[\p{Latin}\d-]+\.)+[A-Za-z]{2,}"
)
_DASH = r"[-‐‑–－]"
_START, _END = r"(?<![A-Za-z\d]|\d[.,])", r"(?![A-Za-z\d]|[.,]\d)"
_CODE = regex.compile(rf"{_START}(?=[A-Za-z\p{{Pd}}]*+\d)[A-Za-z\d]++(?:{_DASH}[A-Z\d]++)*{_END}")
_CARD = regex.compile(
    rf"{_START}(?:\d{{4}}(?:[\s.]|{_DASH})?){{3}}\d{{4}}(?:\d{{3}}| \d{{3}})??{_END}"
    rf"|{_START}3\d{{3}}(?:\s|{_DASH})?\d{{6}}(?:\s|{_DASH})?\d{{4,5}}{_END}"
)
_IBAN = regex.compile(
    rf"{_START}[A-Za-z]{{2}}\d\d(?:[A-Za-z\d]{{11,30}}|(?:(?:\s|{_DASH})[A-Z\d]{{1,4}}){{3,8}}){_END}"
)
_ACCOUNT = regex.compile(rf"{_START}\d{{2,}}(?:(?:\s|{_DASH})\d{{2,}})*{_END}")
_PHONE = regex.compile(
    rf"{_START}(?<![A-Za-z\d]{_DASH})(?:[+＋]\s?|[(（][+＋]?(?=\d+[)）]))?\d++"
    rf"(?:(?:\s?[(（]|[)）](?:\s|{_DASH})?|[\s./]|{_DASH})\d++){{0,6}}{_END}"
)
_MARKETPLACE_ORDER = regex.compile(r"\d{3}-\d{7}-\d{7}")
_DATE_OR_RANGE = regex.compile(
    rf"\d\d?[./-]\d\d?[./-]\d{{4}}\b.*|\d{{4}}[./-]\d\d?[./-]\d\d?\b.*"
    rf"|(?:19|20)\d\d(?:/|{_DASH})(?:19|20)\d\d|\d\d?\.\d\d{_DASH}\d\d?\.\d\d"
)
_ROUND_OR_SERIES = regex.compile(r".*000|[1-9]\d(?:[ /]\d\d)+")
_THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?:[\s.]\d{3})+|[1-9]\d(?:[\s/-]\d\d)+|\d+\.\d+")


class _Candidate(NamedTuple):
    start: int
    end: int
    key: str
    """The same however the value is spaced, and with or without a country code."""
    kind: str
    """Empty if this side alone does not show the value to be personal."""


def mask_personal(sides: Sequence[str], languages: Sequence[str]) -> list[str]:
    """The sides with `[EMAIL]`, `[PHONE]`, `[CARD]`, `[IBAN]`, `[ACCOUNT]` and `[ORDER]`.

    A second value of a kind is `[PHONE_2]`, and so on.
    """
    regions = [region for code in languages for region in CUES["regions"].get(code, ())]
    candidates = [
        sorted(_candidates(side, regions), key=lambda found: (found.start, -found.end))
        for side in sides
    ]
    masks: dict[str, str] = {}
    for found in candidates:
        for candidate in _apart([each for each in found if each.kind]):
            count = sum(mask.startswith(f"[{candidate.kind}") for mask in masks.values())
            masks.setdefault(candidate.key, f"[{candidate.kind}{f'_{count + 1}' if count else ''}]")
    masked = []
    for side, found in zip(sides, candidates, strict=True):
        for start, end, key, _ in reversed(_apart([each for each in found if each.key in masks])):
            side = side[:start] + masks[key] + side[end:]
        masked.append(side)
    return masked


def _apart(candidates: list[_Candidate]) -> list[_Candidate]:
    """The first of each run of overlapping candidates."""
    chosen: list[_Candidate] = []
    for candidate in candidates:
        if not chosen or candidate.start >= chosen[-1].end:
            chosen.append(candidate)
    return chosen


def _candidates(text: str, regions: list[str]) -> Iterator[_Candidate]:
    for match in _EMAIL.finditer(text):
        yield _Candidate(match.start(), match.end(), match[0].lower().replace("＠", "@"), "EMAIL")
    yield from _ibans(text)
    for match in _CODE.finditer(text):
        if len(_digits(match[0])) >= 3:
            yield _Candidate(
                match.start(), match.end(), _key(match[0]), "ORDER" if _is_order(match) else ""
            )
    for match in _CARD.finditer(text):
        yield _Candidate(
            match.start(), match.end(), _key(match[0]), "CARD" if _is_card(match) else ""
        )
    for match in _ACCOUNT.finditer(text):
        if len(_digits(match[0])) >= 7 and _is_account(match):
            yield _Candidate(match.start(), match.end(), _key(match[0]), "ACCOUNT")
    for run in _PHONE.finditer(text):
        yield from _telephones(run, regions)


def _ibans(text: str) -> Iterator[_Candidate]:
    """Those whose check digits hold, and mistyped ones that a cue announces."""
    for match in _IBAN.finditer(text):
        # A word in capitals that follows, such as BIC, looks like one more group.
        ends = [cut.start() for cut in regex.finditer(rf"\s|{_DASH}|$", match[0])][::-1]
        valid = next((end for end in ends if _has_iban_checksum(_key(match[0][:end]))), None)
        if valid or _is_account(match):
            iban = match[0][:valid]
            yield _Candidate(match.start(), match.start() + len(iban), _key(iban), "IBAN")


def _has_iban_checksum(iban: str) -> bool:
    number = "".join(str(int(character, 36)) for character in iban[4:] + iban[:4])
    return len(iban) >= 15 and int(number) % 97 == 1


def _is_account(number: regex.Match[str]) -> bool:
    text, start = number.string, number.start()
    cue = _cue_of(text, start)
    other = _DATE_OR_RANGE.fullmatch(number[0]) or _is_amount(text, start, number.end())
    return bool(cue and cue.lastgroup == "account" and not other and not number[0].endswith("000"))


def _telephones(run: regex.Match[str], regions: list[str]) -> Iterator[_Candidate]:
    """A run of digit groups may be one number, or several, or a number and the hours to call it."""
    start, text = run.start(), run.string
    cuts = [start + cut.start() for cut in regex.finditer(r"(?<=\d)[\s/]|$", run[0])]
    ends = [end for end in cuts[::-1] if 7 <= len(_digits(text[start:end])) <= 15]
    if not ends:
        return
    valid = next((end for end in ends if _is_valid(text[start:end], regions)), None)
    end = valid or ends[0]
    personal = _is_telephone(text, start, end, valid is not None)
    yield _Candidate(start, end, _key(text[start:end]), "PHONE" if personal else "")
    if personal and (rest := _PHONE.search(text, end, run.end())):
        yield from _telephones(rest, regions)


def _is_telephone(text: str, start: int, end: int, valid: bool) -> bool:
    number, cue = text[start:end], _cue_of(text, start)
    if _DATE_OR_RANGE.fullmatch(number) or _is_amount(text, start, end):
        return False
    if "+" in number or "＋" in number:
        return valid or not _THOUSANDS.fullmatch(number[1:])
    if cue:
        return cue.lastgroup == "phone" and (valid or not _ROUND_OR_SERIES.fullmatch(number))
    return valid and len(_digits(number)) >= 9 and not _THOUSANDS.fullmatch(number)


def _is_valid(number: str, regions: list[str]) -> bool:
    """Whether this is a whole number of some region, with its trunk prefix where one is dialled."""
    return any(
        len(_digits(match.raw_string)) == len(_digits(number))
        for region in dict.fromkeys(regions or ["US"])
        for match in phonenumbers.PhoneNumberMatcher(number, region, max_tries=1)
    )


def _is_order(code: regex.Match[str]) -> bool:
    if _MARKETPLACE_ORDER.fullmatch(code[0]):
        return True
    text, start = code.string, code.start()
    cue = _cue_of(text, start)
    if not cue or cue.lastgroup != "order":
        return False
    # To "order RTX-4090" or "order 20000" is not to give an order's number.
    announced = regex.search(
        r"(?i)[#＃№]|\bn[ouúrº°]|nummer|[号號]|번호|номер", text[cue.start() : start]
    )
    return (
        len(_digits(code[0])) >= (3 if announced else 5)
        and (bool(announced) or not code[0].endswith("000"))
        and not _DATE_OR_RANGE.fullmatch(code[0])
        and not _is_amount(text, start, code.end())
    )


def _is_card(number: regex.Match[str]) -> bool:
    """A bank's first digit, and either the Luhn check or a card's spacing, which a typo keeps."""
    digits = [int(digit) for digit in _digits(number[0])]
    luhn = sum(digits[::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    cue = _cue_of(number.string, number.start())
    if luhn % 10 == 0:
        return 2 <= digits[0] <= 6
    return 3 <= digits[0] <= 6 and not number[0].isdecimal() and not cue


def _cue_of(text: str, start: int) -> regex.Match[str] | None:
    """The cue that stands before a number, with only filler between."""
    for cue in reversed(list(_CUE.finditer(text, max(0, start - _CUE_REACH), start))):
        if _BETWEEN[cue.lastgroup].fullmatch(text, cue.end(), start):
            return cue
    return None


def _is_amount(text: str, start: int, end: int) -> bool:
    return bool(_UNIT_BEFORE.search(text, max(0, start - 6), start) or _UNIT_AFTER.match(text, end))


def _digits(text: str) -> str:
    return "".join(str(unicodedata.decimal(letter)) for letter in text if letter.isdecimal())


def _key(value: str) -> str:
    digits = _digits(value)
    if regex.search("[A-Za-z]", value):
        return "".join(filter(str.isalnum, value)).upper()
    return digits[-8:] if len(digits) <= 13 else digits

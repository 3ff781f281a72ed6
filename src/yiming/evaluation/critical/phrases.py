"""Words and phrases with their meanings, found in running text in their inflected forms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Generic, NamedTuple, TypeVar

import regex

Meaning = TypeVar("Meaning")

_VARIANTS = {
    variant: usual
    for usual, variants in {
        "е": "ё", "ا": "أإآ", "ي": "ى", ".": "٫", ",": "٬", "%": "٪", "'": "’′", '"': "″“”",
        "-": "−‐‑–", " ": "\xa0\u202f\u2009", "\u0902": "\u0901", "i": "İ", "µ": "μ",
        "¥": "￥", "£": "￡",
    }.items()
    for variant in variants
}  # fmt: skip
# Scripts in which a word may begin or end at any letter.
_UNSPACED = r"\p{Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Laoo}\p{Khmr}\p{Mymr}"
_LETTERS = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*", regex.V1)
_OPTIONAL_MARKS = re.compile("[\u064b-\u0652\u093c\xad]")
_INFLECTED_END = re.compile("(?<=...)[aeiouyаеиоуыьяйةाे]$")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(0x20 + code - 0xFF00) if 0xFF00 < code < 0xFF5F else chr(code)
        if character == "," and code > 0xFF00:
            character = chr(code)  # A full-width comma separates clauses, not digits.
        elif character.isdecimal():
            character = str(int(character))
        character = _VARIANTS.get(character, character).lower()
        self[code] = _VARIANTS.get(character, character)[0]
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """A text of the same length in lower case, with ASCII digits and one form of each variant."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


@cache
def is_letter(character: str) -> bool:
    """Whether a character continues a word in a script that puts spaces between words."""
    return bool(character) and letters_end(character, 0) == 1


def letters_end(text: str, position: int) -> int:
    """The end of the run of letters that starts at a position."""
    return int(_LETTERS.match(text, position).end())


class PhraseMatch(NamedTuple, Generic[Meaning]):
    """A phrase in a text. `ending` counts the letters by which the word there differs."""

    meanings: frozenset[Meaning]
    start: int
    end: int
    ending: int


class PhraseTable(Generic[Meaning]):
    """Phrases to be found in folded text. A phrase may have several meanings."""

    def __init__(self) -> None:
        self._phrases: dict[str, frozenset[Meaning]] = {}
        self._stems: dict[str, frozenset[Meaning]] = {}

    def add(self, phrase: str, *meanings: Meaning) -> None:
        phrase = re.sub("[\xad\u200b]", "", fold(phrase)).strip(" \u200e\u200f")
        for form in {phrase, _OPTIONAL_MARKS.sub("", phrase)} - {""}:
            self._phrases[form] = self._phrases.get(form, frozenset()).union(meanings)
            if (stem := _INFLECTED_END.sub("", form)) != form:
                self._stems[stem] = self._stems.get(stem, frozenset()).union(meanings)

    def __contains__(self, phrase: str) -> bool:
        return phrase in self._phrases

    def at(self, text: str, start: int) -> PhraseMatch[Meaning] | None:
        """The longest phrase or stem that starts at a position, whatever letters follow it."""
        lengths, distant_stem = self._lengths, None
        for length in (
            lengths.get(text[start : start + 2]) or lengths.get(text[start : start + 1]) or ()
        ):
            end = start + length
            phrase = text[start:end]
            meanings = self._phrases.get(phrase)
            if (meanings is None and phrase not in self._stems) or len(phrase) < length:
                continue
            has_particle = phrase.isascii() and "가" <= text[end : end + 1] <= "힣"  # 2kg입니다
            ending = (
                letters_end(text, end) - end if is_letter(phrase[-1]) and not has_particle else 0
            )
            if meanings is not None:
                return PhraseMatch(meanings, start, end, ending)
            stem = PhraseMatch(self._stems[phrase], start, end, max(ending, 1))
            if ending <= 3:
                return stem
            distant_stem = distant_stem or stem  # "Zweitausend" has zwei, and not zweit(e).
        return distant_stem

    def word_at(self, text: str, start: int) -> PhraseMatch[Meaning] | None:
        """As `at`, for whole words only: a longer word may have a longer ending."""
        entry = self.at(text, start)
        if entry is None or not entry.ending:
            return entry
        length = entry.end - start
        is_hangul = "가" <= text[entry.end - 1] <= "힣"  # Korean writes particles onto the word.
        if not is_hangul and entry.ending > (0 if length < 3 else 2 if length == 3 else 5):
            return None
        return entry._replace(end=letters_end(text, entry.end))

    def word_before(self, text: str, end: int) -> PhraseMatch[Meaning] | None:
        """The longest phrase that ends at a position and begins a word."""
        for start in range(max(0, end - self._longest.get(text[end - 1 : end], 0)), end):
            meanings = self._phrases.get(text[start:end])
            if meanings and not (start and is_letter(text[start - 1]) and is_letter(text[start])):
                return PhraseMatch(meanings, start, end, 0)
        return None

    def starts(self, text: str) -> Iterator[int]:
        """The positions at which a phrase may begin."""
        for match in self._beginnings.finditer(text):
            start = match.start()
            if not (start and is_letter(text[start - 1]) and is_letter(text[start])):
                yield start

    @cached_property
    def _lengths(self) -> dict[str, list[int]]:
        """The lengths of the phrases that begin with one or two characters, longest first."""
        lengths = defaultdict(set)
        for phrase in (*self._phrases, *self._stems):
            lengths[phrase[:2]].add(len(phrase))
        return {
            key: sorted(found | lengths.get(key[0], set()), reverse=True)
            for key, found in lengths.items()
        }

    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest phrase that ends in each character."""
        return {phrase[-1]: len(phrase) for phrase in sorted(self._phrases, key=len)}

    @cached_property
    def _beginnings(self) -> re.Pattern[str]:
        """A quick filter on the first four characters, grouped by the first."""
        groups = defaultdict(set)
        for phrase in (*self._phrases, *self._stems):
            groups[phrase[0]].add(re.escape(phrase[1:4]))
        choices = "|".join(
            f"{re.escape(first)}(?<![a-zа-я]{'.' if is_letter(first) else '^'})"
            f"(?={'|'.join(sorted(rests))})"
            for first, rests in groups.items()
        )
        return re.compile(choices or "(?!)")

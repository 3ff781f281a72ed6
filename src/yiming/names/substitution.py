"""Put settled Chinese in place of some words of a parsed name, and leave the rest as it was."""

from collections.abc import Mapping, Sequence

from yiming.names.parts import Part, Role
from yiming.names.tokens import POSSESSIVE
from yiming.names.words import LINKING_WORDS, PUNCTUATION

_SILENT = LINKING_WORDS | PUNCTUATION | {POSSESSIVE}
_BETWEEN_NAMES = (("（",), ("）",), ("/",))


def substituted(parts: Sequence[Part], fixed: Mapping[str, str]) -> list[Part] | None:
    """The parts with each run of words as one fixed part, or None if one is not read as a unit."""
    result = list(parts)
    for run in sorted(filter(None, fixed), key=len, reverse=True):
        if not _SILENT.isdisjoint((run.split()[0], run.split()[-1])):
            return None
        found = False
        while span := _span_of(result, _words(run)):
            start, end = span
            taken = {word for part in result[start:end] for word in part.text.split()}
            if (taken & LINKING_WORDS) - set(run.split()):
                return None  # The run is only the Sea of by Sea.
            if run.endswith(POSSESSIVE) and result[end:] and result[end].text == POSSESSIVE:
                end += 1
            result[start:end], found = [Part(Role.FIXED, run, (fixed[run],))], True
        # A run that also stands inside a longer part is found only by reading the name again.
        loose = (f" {part.text} " for part in result if part.role is not Role.FIXED)
        if not found or any(f" {run} " in text for text in loose):
            return None
    return result


def _span_of(parts: Sequence[Part], words: list[str]) -> tuple[int, int] | None:
    """The first neighbouring parts that hold exactly these words, in whatever order."""
    for start, first in enumerate(parts):
        held: list[str] = []
        for end in range(start, len(parts)) if _words(first.text) else ():
            held += _words(parts[end].text)
            parts_names = parts[end].renderings[:1] in _BETWEEN_NAMES
            if parts[end].role is Role.FIXED or parts_names or len(held) > len(words):
                break
            if sorted(held) == words:
                return start, end + 1
    return None


def _words(text: str) -> list[str]:
    return sorted([word.removesuffix(POSSESSIVE) for word in text.split() if word not in _SILENT])

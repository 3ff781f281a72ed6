"""What a check can find."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """TransBench's five kinds of hallucination; its second and fifth each have two forms."""

    REPETITION = "repetition"
    UNTRANSLATED = "untranslated"
    MISTRANSLATED = "mistranslated"
    WRONG_LANGUAGE = "wrong-language"
    PARTLY_UNTRANSLATED = "partly-untranslated"
    UNDER_TRANSLATION = "under-translation"
    OVER_TRANSLATION = "over-translation"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    reason: str

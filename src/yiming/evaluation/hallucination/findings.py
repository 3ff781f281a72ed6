"""What a check can find."""

from dataclasses import dataclass
from enum import StrEnum


class HallucinationKind(StrEnum):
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
    """One hallucination. The spans are given where it is a passage of the source or translation."""

    kind: HallucinationKind
    reason: str
    src_span: tuple[int, int] | None = None
    hyp_span: tuple[int, int] | None = None

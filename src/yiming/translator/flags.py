"""What `zh_flags` can say, beside the flags of the glossary, the gazetteer and the geometry."""

from enum import StrEnum


class Flag(StrEnum):
    EMPTY = "empty-name"
    TOO_LONG = "too-long"
    ALREADY_CHINESE = "already-chinese"
    NON_LATIN = "non-latin"
    TRADITIONAL = "traditional"
    ANSWER_REJECTED = "answer-rejected"
    SOUNDED_OUT = "sounded-out"
    ESCALATED = "escalated"
    CONTRADICTS_ORIGIN = "contradicts-origin"
    ORIGIN_UNCLEAR = "origin-unclear"
    MAYBE_CORRECTED = "maybe-corrected"
    SAME_AS_NEIGHBOUR = "same-as-neighbour"

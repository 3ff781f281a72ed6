"""What a parsed name is made of."""

from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    """What a part does in its name."""

    SPECIFIC = "specific"
    GENERIC = "generic"
    MODIFIER = "modifier"
    NUMBER = "number"
    JOINT = "joint"
    FIXED = "fixed"
    LATIN = "latin"


class Part(NamedTuple):
    """A run of words and its Chinese.

    A specific is one word and has no renderings: an engine transcribes it. A part that the Chinese
    adds, such as a gained generic or a middle dot, has no text.
    """

    role: Role
    text: str
    renderings: tuple[str, ...] = ()
    """Best first. An empty one means that the part may be left out."""


class ParsedName(NamedTuple):
    """A name split into parts, whose renderings joined in order are its Chinese name."""

    words: tuple[str, ...]
    category: str
    parts: tuple[Part, ...]
    specific: str
    """The words that are left without the generic and its descriptors."""
    generic: str
    """The generic that says what the feature is, if the name has one."""
    probability: float = 1.0
    """The chance that the name is rightly read, apart from its transcriptions."""
    tagged: bool = False
    """Whether the tagger read it, and not the rules of the standard."""
    sounded_out: bool = False
    """Whether an ordinary word goes by sound for want of a sense."""

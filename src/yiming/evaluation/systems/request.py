"""What a system is to evaluation: a function from texts to texts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from yiming.llm import Reply


class Request(NamedTuple):
    """One text to translate. A value that the suite does not give is empty."""

    id: str
    src: str
    src_lang: str
    tgt_lang: str
    formality: str = ""
    category: str = ""
    """Of a place name, and never empty for one."""
    country: str = ""
    src_tag: str = ""
    tgt_tag: str = ""
    """Like `src_tag`, the whole tag (`zh-TW`) where it says more than the language's code."""

    @property
    def tags(self) -> tuple[str, str]:
        """Both languages, each with any script and region."""
        return self.src_tag or self.src_lang, self.tgt_tag or self.tgt_lang

    @property
    def line(self) -> str:
        """The source as one line, by any program's idea of a line."""
        return " ".join(self.src.splitlines())


System = Callable[[Sequence[Request]], Sequence[Reply]]
"""Gives a reply for each request, in order. A failure is a reply with an error."""

"""Segments as every metric sees them."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from yiming.errors import InputError

MAX_CHARACTERS = 10_000

_Key = TypeVar("_Key")


def clean_segment(text: str) -> str:
    """The text in NFC and without byte-order marks. An overlong segment is refused, never cut."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the segment has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}; "
            "split it into paragraphs"
        )
    return text if text.isascii() else unicodedata.normalize("NFC", text.replace("\ufeff", ""))


def spaced_once(text: str) -> str:
    """The cleaned text with single spaces, by which copies from other programs are matched."""
    return " ".join(clean_segment(text).split())


def aligned(
    texts: Mapping[_Key, Sequence[str]], name: Callable[[_Key], str] = str
) -> dict[_Key, list[str]]:
    """Parallel texts, cleaned. They may differ in length only by blank lines at the end."""
    shortest = min(texts, key=lambda key: len(texts[key]))
    length = len(texts[shortest])
    cleaned: dict[_Key, list[str]] = {}
    for key, segments in texts.items():
        if isinstance(segments, str) or not all(isinstance(text, str) for text in segments):
            raise InputError(f"{name(key)} is not a list of segments; give one string for each")
        if any(map(str.strip, segments[length:])):
            raise InputError(
                f"{name(key)} has {len(segments)} lines but {name(shortest)} has {length}; "
                "each needs one line for each segment"
            )
        done = cleaned[key] = []
        try:
            done.extend(map(clean_segment, segments[:length]))
        except InputError as error:
            raise InputError(f"{name(key)}, line {len(done) + 1}: {error}") from error
    return cleaned


class Corpus:
    """The cleaned segments that have a reference. A blank reference is an absent one."""

    def __init__(self, hypotheses: Any, references: Any, sources: Sequence[str] | None) -> None:
        if not isinstance(hypotheses, Mapping):
            hypotheses = {"system": hypotheses}
        if not isinstance(references, Mapping):
            one = not len(references) or isinstance(next(iter(references)), str)
            streams = enumerate([references] if one else references, 1)
            references = {f"reference {number}": stream for number, stream in streams}
        if not hypotheses:
            raise InputError("there is no system to score; give one with --hyp")
        texts = aligned(
            {("ref", name): segments for name, segments in references.items()}
            | {("hyp", name): segments for name, segments in hypotheses.items()}
            | ({} if sources is None else {("src", "the source"): sources}),
            name=lambda key: key[1],
        )
        columns = (texts["ref", name] for name in references)
        present = [tuple(filter(str.strip, refs)) for refs in zip(*columns, strict=True)]
        kept = [index for index, refs in enumerate(present) if refs]
        if not kept:
            raise InputError(f"{', '.join(references)} holds no text; check the path")
        self.lines = [index + 1 for index in kept]
        self.references = [present[index] for index in kept]
        self.systems = {name: [texts["hyp", name][i] for i in kept] for name in hypotheses}
        self.sources = [] if sources is None else [texts["src", "the source"][i] for i in kept]
        sizes = set(map(len, self.references))
        self.reference_count = sizes.pop() if len(sizes) == 1 else "var"
        self._unjudged = [
            index + 1
            for index, refs in enumerate(present)
            if not refs and any(texts["hyp", name][index].strip() for name in hypotheses)
        ]

    def notes(self) -> list[str]:
        if not self._unjudged:
            return []
        return [
            f"Segments with an output but no reference are left out: {len(self._unjudged):,}, "
            f"the first on line {self._unjudged[0]}."
        ]

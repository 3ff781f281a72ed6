"""A plural or possessive s that is heard without a syllable of its own, as in Vicars."""

from yiming.names.chinese import WITH_S

_SHORTEST_STEM = 3
_MAY_HISS = ("s", "x", "z", "h", "ce", "se", "ge", "ze", "xe", "he")


def takes_plain_s(word: str) -> bool:
    return len(word) >= _SHORTEST_STEM and not word.endswith(_MAY_HISS)


def with_plain_s(word: str, chinese: str) -> str:
    """The transcription of `word` followed by s, which joins a closing t or d (茨, 兹)."""
    joined = word.endswith(("t", "d", "te", "de")) and WITH_S.get(chinese[-1])
    return chinese[:-1] + joined if joined else chinese + "斯"

"""Whether a capital letter is a sign of a name."""

import re
from functools import lru_cache

from yiming.evaluation.text.words import words_of

_SENTENCE_START = re.compile(r"""(?:^|[.!?:;"“„«‘(\[|•–—>\n-]|\s')\W*$""")


def has_usual_capital(text: str, start: int, language: str) -> bool:
    """Whether an ordinary word at this position might have a capital too.

    That is so at the start of a sentence, in a title, and for any German noun.
    """
    starts_sentence = _SENTENCE_START.search(text[max(0, start - 8) : start]) is not None
    return language == "de" or starts_sentence or is_title(text)


@lru_cache(maxsize=256)
def is_title(text: str) -> bool:
    """Whether a text capitalises all its longer words, as labels and products' titles do."""
    long_words = [word.text for word in words_of(text) if word.is_plain and len(word.text) > 3]
    return not any(map(str.islower, long_words)) and any(word[0].isupper() for word in long_words)

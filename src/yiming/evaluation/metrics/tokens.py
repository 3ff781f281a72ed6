"""The tokens that each metric counts in each language. They come from sacrebleu's tokenizers."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from yiming.errors import InputError
from yiming.languages import language_of

TOKENIZERS = ("13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none")
_DEFAULTS = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
_BY_SCRIPT = {"Hans": "zh", "Hant": "zh"} | dict.fromkeys(
    ("Khmr", "Laoo", "Mymr", "Thai", "Tibt", "Yiii"), "char"
)
"""13a would leave a sentence whole in a script that has no spaces."""

_HAN_RUN = re.compile("[\u4e00-\u9fa5]+")
_ANY_HAN = "\u4e00"
_UNSPACED_LETTER = re.compile(
    "([\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u31f0-\u31ff\ua000-\ua48f\uff66-\uff9f])"
)
"""Thai, Lao, Tibetan, Myanmar, Khmer, kana and Yi."""

Split = Callable[[str], list[str]]


class Tokenizers:
    """How one target language is split: `words` for BLEU and METEOR, `ter_words` for TER."""

    def __init__(self, language: str, name: str | None) -> None:
        name = (
            name or _DEFAULTS.get(language) or _BY_SCRIPT.get(language_of(language).script, "13a")
        )
        if name not in TOKENIZERS:
            raise InputError(f"unknown tokenizer {name!r}; use one of {', '.join(TOKENIZERS)}")
        tokenizer = BLEU(tokenize=name).tokenizer
        shortcut = {"13a": _word_by_word, "zh": _run_by_run}.get(name, _whole)
        self.language = language
        self.words = shortcut(tokenizer)
        self.signature: str = tokenizer.signature()
        if language_of(language).spaced:
            self.ter_words = _whole(str.lower)
            self.ter_signature = "tok:tercom|norm:no|punct:yes|asian:no"
        else:
            split = _run_by_run(TercomTokenizer(normalized=True, asian_support=True))
            is_han = language_of(language).scripts == ("Han",)
            self.ter_words = split if is_han else _with_characters(split)
            suffix = "" if is_han else "+char"
            self.ter_signature = f"tok:tercom{suffix}|norm:yes|punct:yes|asian:yes"


@cache
def tokenizers(language: str, name: str | None = None) -> Tokenizers:
    return Tokenizers(language, name)


def _whole(tokenizer: Callable[[str], str]) -> Split:
    return lambda text: tokenizer(text.rstrip()).split()


def _word_by_word(tokenizer: Callable[[str], str]) -> Split:
    """The same tokens, sooner: no rule of 13a looks across a space, and words recur."""

    @lru_cache(maxsize=1 << 17)
    def split_word(word: str) -> list[str]:
        return [word] if word.isalnum() else tokenizer(word).split()

    return lambda text: list(chain.from_iterable(map(split_word, text.rstrip().split(" "))))


def _run_by_run(tokenizer: Callable[[str], str]) -> Split:
    """The same tokens, sooner: each Han character is a token, so one can stand for a run."""

    def split(text: str) -> list[str]:
        runs = iter(_HAN_RUN.findall(text))
        tokens: list[str] = []
        for token in tokenizer(_HAN_RUN.sub(_ANY_HAN, text.rstrip())).split():
            tokens += next(runs) if token == _ANY_HAN else (token,)
        return tokens

    return split


def _with_characters(split: Split) -> Split:
    """Tercom leaves runs of kana, Thai and the like whole, so a sentence would be one word."""
    return lambda text: " ".join(_UNSPACED_LETTER.split(" ".join(split(text)))).split()

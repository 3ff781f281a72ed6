"""Dictionary forms of words, from simplemma's tables for about fifty languages."""

from functools import cache, lru_cache

from yiming.languages import fold_case

_TABLE_NAMES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "fil": "tl"}


@cache
def has_lemmas(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _TABLE_NAMES.get(language, language) in SUPPORTED_LANGUAGES


@lru_cache(maxsize=65_536)
def lemma_of(word: str, language: str) -> str:
    """A word's dictionary form, without case distinctions; the word itself if it is unknown."""
    import simplemma

    if has_lemmas(language):
        word = simplemma.lemmatize(word, _TABLE_NAMES.get(language, language), low_memory=True)
    return fold_case(word, language)

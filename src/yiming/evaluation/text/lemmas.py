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


@lru_cache(maxsize=65_536)
def is_dictionary_word(word: str, language: str) -> bool:
    """Whether a word, in this case, is a form of an ordinary word. Without tables, any word is."""
    import simplemma

    if not word or not has_lemmas(language):
        return True
    table = _TABLE_NAMES.get(language, language)
    if not simplemma.is_known(word, table, low_memory=True):
        return False
    # The tables also hold names, whose dictionary forms keep their capital.
    return not word.islower() or simplemma.lemmatize(word, table, low_memory=True).islower()

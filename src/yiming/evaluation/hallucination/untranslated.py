"""Words left untranslated, told from the names, codes and loanwords that rightly stay.

Each word left in the translation gives evidence: about 1 for an everyday word of the source
language, little for what may be a name, none for a number or a code.
"""

from itertools import groupby

import regex

from yiming.evaluation.critical.brands import is_brand
from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.rows import Row
from yiming.evaluation.text.capitals import is_title
from yiming.evaluation.text.detection import TWO_SCRIPTS, simplified_only
from yiming.evaluation.text.lemmas import has_lemmas, is_dictionary_word
from yiming.evaluation.text.words import (
    Word,
    common_words,
    copied_words,
    listed_words,
    quoted,
    size_of,
    words_of,
)
from yiming.languages import language_of

_EVIDENCE_FOR_WHOLE = 1.0
_EVIDENCE_FOR_PART = 2.2
_NAME, _CAPITALISED = 0.1, 0.5
"""The evidence of a word that may be a name, and of an everyday word with a capital."""
_IN_TITLE = 0.3
"""The evidence of a dictionary word in a title."""
_OPENING_QUOTES = tuple("\"'“„«‘「『《")
_COPIED_SHARE = 0.9
_CLOSE_PAIRS = ({"es", "pt"}, {"id", "ms"})
_BRACKETED = regex.compile(r"[(（][^()（）]*[)）]")


def is_untranslated(src: str, hyp: str, src_lang: str, tgt_lang: str) -> bool:
    """Whether `hyp` is a copy of a source that has something to translate."""
    copied = copied_words(hyp, src)
    size = sum(word.size for word, kept in zip(words_of(hyp), copied, strict=True) if kept)
    if src_lang == tgt_lang or is_brand(src) or size < _COPIED_SHARE * size_of(hyp):
        return False
    row = Row(src, hyp, src_lang, tgt_lang)
    return sum(weight or 0 for weight in _evidence(row)) >= _EVIDENCE_FOR_WHOLE


def find_untranslated_part(row: Row) -> Finding | None:
    """The run of words that is most clearly not in the target language, if it is clear enough."""
    if row.src_lang == row.tgt_lang:
        return None
    weighed = zip(words_of(row.hyp), _evidence(row), strict=True)
    runs = [list(run) for left, run in groupby(weighed, lambda pair: pair[1] is not None) if left]
    totals = [_run_evidence(row.hyp, run) for run in runs]
    if not runs or max(totals) < _EVIDENCE_FOR_PART:
        return None
    run = runs[totals.index(max(totals))]
    span = (run[0][0].start, run[-1][0].end)
    reason = f"{quoted(row.hyp[slice(*span)])} is not in {language_of(row.tgt_lang).name}"
    return Finding(HallucinationKind.PARTLY_UNTRANSLATED, reason, None, span)


def _run_evidence(text: str, run: list[tuple[Word, float | None]]) -> float:
    words, weights = [word for word, _ in run], [weight or 0 for _, weight in run]
    in_quotes = text[: words[0].start].rstrip().endswith(_OPENING_QUOTES)
    is_quoted_title = in_quotes and words[0].text[0].isupper() and max(weights) <= _CAPITALISED
    if is_quoted_title or max(weights) <= _NAME:
        return 0.0
    # The more of the translation a run fills, the less evidence it needs.
    return sum(weights) * (1 + 1.5 * sum(word.size for word in words) / size_of(text))


def _evidence(row: Row) -> list[float | None]:
    """For each word of the translation, its evidence; None for a word of the target language."""
    words = words_of(row.hyp)
    glosses = list(_BRACKETED.finditer(row.hyp))
    if len(glosses) <= len(_BRACKETED.findall(row.src)):
        glosses = []
    weights: list[float | None] = []
    scripts = _scripts(row)
    for index, (word, copied) in enumerate(zip(words, copied_words(row.hyp, row.src), strict=True)):
        if not copied and word.script in scripts:
            weights.append(None)
        elif _is_particle(words, index) or any(g.start() < word.start < g.end() for g in glosses):
            weights.append(_NAME)
        elif copied and word.script not in language_of(row.src_lang).scripts:
            weights.append(0.0)  # The source has it as a foreign word too.
        else:
            weight = _weight(word, row.src_lang, row.tgt_lang)
            is_ordinary = weight == _NAME and copied and _is_ordinary_in_title(word, row)
            weights.append(_IN_TITLE if is_ordinary else weight)
    return weights


def _is_ordinary_in_title(word: Word, row: Row) -> bool:
    """In a product's title every word has a capital, so a dictionary must tell it from a name."""
    long_words = sum(len(each.text) > 3 and each.is_plain for each in words_of(row.src))
    if long_words < 4 or not is_title(row.src):
        return False
    shared_script = word.script in language_of(row.tgt_tag or row.tgt_lang).scripts
    is_loanword = shared_script and is_dictionary_word(word.key, row.tgt_lang)
    return (
        has_lemmas(row.src_lang) and is_dictionary_word(word.key, row.src_lang) and not is_loanword
    )


def _weight(word: Word, source: str, target: str) -> float:
    shared_script = word.script in language_of(target).scripts
    if word.script == "Han" and target in ("ja", "ko", "zh"):
        return 0.1 * len(word.text) + (target != "zh") * simplified_only(word.text)
    if word.script != "Latin" and not shared_script:
        return word.size / 3
    if not word.is_plain or word.key in listed_words("units"):
        return 0.0
    in_target = word.key in common_words(target) or (
        shared_script and word.key in listed_words("loanwords")
    )
    if word.key in common_words(source) and not in_target:
        return 1.0 if word.text.islower() else _CAPITALISED
    if {source, target} in _CLOSE_PAIRS or not word.text.islower():
        return _NAME
    if len(word.text) <= 2 or in_target:
        return 0.2
    return 0.5 if shared_script else 0.65


def _scripts(row: Row) -> tuple[str, ...]:
    """The scripts of the target language; under a bare tag, also the one that the text is in."""
    scripts = language_of(row.tgt_tag or row.tgt_lang).scripts
    if (row.tgt_tag or row.tgt_lang) in TWO_SCRIPTS:
        return (*scripts, *{word.script for word in words_of(row.hyp)})
    return scripts


def _is_particle(words: tuple[Word, ...], index: int) -> bool:
    """Whether a word only joins the capitalised parts of a name."""
    if words[index].key not in listed_words("particles"):
        return False
    following = (
        word for word in words[index + 1 : index + 3] if word.key not in listed_words("particles")
    )
    after = next(following, words[index])
    before = words[max(0, index - 2) : index + 1]
    return after.text[0].isupper() and any(word.text[0].isupper() for word in before)

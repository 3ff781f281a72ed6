"""Honorifics: by an item's own units, or by the morphology of Japanese and Korean."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from yiming.errors import InputError
from yiming.evaluation.culture.judgement import Judgement, not_translated
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.word_breaks import Morpheme, morphemes
from yiming.evaluation.text.words import language_data, quoted
from yiming.languages import language_of, normalise_language

_QUOTATION = regex.compile(r"「[^「」]*」|『[^『』]*』|“[^“”]*”|\"[^\"]*\"|[(（][^()（）]*[)）]")
_SENTENCE = regex.compile(r".+?(?:[。！？!?]+|\.+(?![\p{Latin}\d])|$)", regex.MULTILINE)


@dataclass(frozen=True)
class Politeness:
    """A text's polite and plain sentences, and its honorific forms by class, such as sonkeigo."""

    polite: tuple[str, ...]
    plain: tuple[str, ...]
    forms: dict[str, tuple[str, ...]]

    @property
    def formal(self) -> bool:
        """Polite sentences outnumber plain ones; a heading needs an honorific form."""
        if self.polite or self.plain:
            return len(self.polite) > len(self.plain)
        return bool(self.forms)


def politeness_of(text: str, language: str) -> Politeness:
    """Analyse a Japanese or Korean text, but for what it quotes, which is another's speech."""
    language = normalise_language(language)
    rules = language_data("honorifics").get(language)
    if rules is None:
        raise InputError(
            f"politeness in {language_of(language).name} cannot be judged by morphology; "
            "give the item's honorific units"
        )
    text = unicodedata.normalize("NFC", text)
    unquoted = _QUOTATION.sub(" ", text)
    own_words = unquoted if regex.search(r"\p{L}", unquoted) else text
    polite, plain = [], []
    forms: dict[str, tuple[str, ...]] = {}
    for sentence in map(str.strip, _SENTENCE.findall(own_words)):
        parts = [(m, tag) for m in morphemes(sentence, language) for tag in _tagged(m, language)]
        tagged = "".join(f"{tag} " for _, tag in parts)
        if regex.search(rf"(?<!\S)(?:{rules['polite']}) (?:(?:{rules['trailing']}) )*$", tagged):
            polite.append(sentence)
        elif regex.search(rf"(?<!\S)(?:{rules['plain']}) (?:(?:{rules['trailing']}) )*$", tagged):
            plain.append(sentence)
        for name, patterns in rules["forms"].items():
            for match in regex.finditer(rf"(?<!\S)(?:{'|'.join(patterns)})", tagged):
                first, last = (parts[tagged.count(" ", 0, i)][0] for i in match.span())
                form = sentence[first.start : last.start + len(last.text)]
                forms[name] = tuple(dict.fromkeys([*forms.get(name, ()), form]))
    return Politeness(tuple(polite), tuple(plain), forms)


def judge_honorifics(
    row: Row, units: Sequence[Sequence[str]] = (), formality: str = "formal"
) -> Judgement:
    """Pass a translation that holds one form of every unit (TransBench's equation 4).

    Without units, its morphology must have the `formality` asked for: `formal` or `informal`.
    """
    if formality not in ("formal", "informal"):
        raise InputError(f"unknown formality {formality!r}; use formal or informal")
    row = row.cleaned()
    if failure := not_translated(row):
        return failure
    if units:
        forms = [[unit] if isinstance(unit, str) else unit for unit in units]
        missing = [" or ".join(map(quoted, unit)) for unit in forms if not _holds_one(row, unit)]
        return Judgement(
            not missing, f"lacks {'; '.join(missing)}" if missing else "has every unit"
        )
    found = politeness_of(row.hyp, row.tgt_lang)
    if found.formal:
        forms_used = "; ".join(f"{name}: {', '.join(used)}" for name, used in found.forms.items())
        reason = f"formal ({forms_used or quoted(found.polite[0])})"
    else:
        reason = f"informal: {quoted(found.plain[0])}" if found.plain else "no honorific form"
    return Judgement(found.formal == (formality == "formal"), reason)


def _holds_one(row: Row, forms: Sequence[str]) -> bool:
    if row.tgt_lang in ("ja", "ko") or not language_of(row.tgt_lang).spaced:
        # Units here are often endings, which have no word boundary.
        return bool(TermMatcher(forms, row.tgt_lang, inflected=True).find(row.hyp))
    # German tells polite Sie from sie by case alone; a small letter may start a sentence.
    cased = row.tgt_lang == "de"
    spellings = [*forms, *(form[:1].upper() + form[1:] for form in forms if cased)]
    return bool(TermMatcher(spellings, row.tgt_lang, exact_case=cased).find(row.hyp))


def _tagged(morpheme: Morpheme, language: str) -> list[str]:
    """A morpheme as the patterns spell it; a contracted Korean one is several."""
    features = morpheme.features
    if language == "ja":
        lemma = morpheme.text if features[6] == "*" else features[6]
        return [f"{lemma}/{features[0]}:{features[1]}:{features[5]}"]
    if features[4] == "Inflect":
        return [part.rpartition("/")[0] for part in features[7].split("+")]
    return [f"{morpheme.text}/{features[0].rpartition('+')[2]}"]

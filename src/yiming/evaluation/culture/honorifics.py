"""Honorifics: by an item's own units, or by the morphology of Japanese and Korean."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import regex

from yiming.errors import InputError
from yiming.evaluation.culture.judgement import Judgement, not_translated
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.taboo_lists import built_in_lists
from yiming.evaluation.text.word_breaks import Morpheme, morphemes
from yiming.evaluation.text.words import language_data, quoted
from yiming.languages import language_of, normalise_language

_ANALYSED = ("ja", "ko")
_TRAILS_OFF = regex.compile(r"(?:…|\.\.)\W*$")
_MARKS = r"\W+/\S+"
_QUOTATION = regex.compile(
    r"「[^「」]*」|『[^『』]*』|“[^“”]*”|„[^„“]*“|«[^«»]*»|\"[^\"]*\"|[(（][^()（）]*[)）]"
)
_SENTENCE = regex.compile(r".+?(?:[。！？!?]+|\.+(?![\p{Latin}\d])|$)", regex.MULTILINE)


@dataclass(frozen=True)
class Politeness:
    """A text's polite and plain sentences, and its honorific forms by class, such as sonkeigo."""

    polite: tuple[str, ...]
    plain: tuple[str, ...]
    forms: dict[str, tuple[str, ...]]
    rude: tuple[str, ...] = ()
    """Words such as お前 and 너, which no polite ending makes up for."""

    @property
    def formal(self) -> bool:
        """Every sentence is polite and no word is rude; a heading needs an honorific form."""
        return bool(self.polite or self.forms) and not (self.plain or self.rude)


def politeness_of(text: str, language: str) -> Politeness:
    """Analyse a Japanese or Korean text, but for what it quotes, which is another's speech."""
    language = normalise_language(language)
    if language not in _ANALYSED:
        raise InputError(
            f"politeness in {language_of(language).name} cannot be judged by morphology; "
            "give the item's honorific units"
        )
    rules = language_data("honorifics")[language]
    polite, plain, rude = [], [], []
    forms: dict[str, tuple[str, ...]] = {}
    for words in map(str.strip, _SENTENCE.findall(_own_words(text))):
        sentence = _TaggedSentence(words, language)
        if sentence.ends_in(rules["polite"], rules["trailing"]):
            polite.append(words)
        elif sentence.ends_in(rules["plain"], rules["trailing"]):
            unfinished = _TRAILS_OFF.search(words) or sentence.ends_in(rules["unfinished"], _MARKS)
            plain.append((words, bool(unfinished)))
        rude += sentence.find(rules["rude"])
        for name, patterns in rules["forms"].items():
            if found := sentence.find("|".join(patterns)):
                forms[name] = tuple(dict.fromkeys([*forms.get(name, ()), *found]))
    # Beside a polite sentence, a clause that breaks off is no change of register.
    plain_texts = tuple(words for words, unfinished in plain if not (unfinished and polite))
    return Politeness(tuple(polite), plain_texts, forms, tuple(dict.fromkeys(rude)))


def judge_honorifics(
    row: Row, units: Sequence[Sequence[str]] = (), formality: str = "formal"
) -> Judgement:
    """Pass a translation that holds one form of every unit (TransBench's equation 4).

    Without units, its morphology must have the `formality` asked for: `formal` or `informal`.
    Either way, it fails if it has a rude word or mixes the two registers.
    """
    if formality not in ("formal", "informal"):
        raise InputError(f"unknown formality {formality!r}; use formal or informal")
    row = row.cleaned()
    if failure := not_translated(row):
        return failure
    if abuse := built_in_lists().find(row.hyp, row.tgt_lang):
        return Judgement(False, f"rude: {quoted(abuse[0].rstrip('*'))}")
    formal = formality == "formal"
    analysed = row.tgt_lang in _ANALYSED or not units
    found = politeness_of(row.hyp, row.tgt_lang) if analysed else None
    forms = [[unit] if isinstance(unit, str) else unit for unit in units]
    if lapse := _lapse(found, formal) if found else _familiar_address(row, forms, formal):
        return Judgement(False, lapse)
    if units or not found:
        missing = [" or ".join(map(quoted, unit)) for unit in forms if not _holds_one(row, unit)]
        return Judgement(
            not missing, f"lacks {'; '.join(missing)}" if missing else "has every unit"
        )
    if found.formal:
        forms_used = "; ".join(f"{name}: {', '.join(used)}" for name, used in found.forms.items())
        reason = f"formal ({forms_used or quoted(found.polite[0])})"
    else:
        reason = f"informal: {quoted(found.plain[0])}" if found.plain else "no honorific form"
    return Judgement(found.formal if formal else not (found.formal or found.polite), reason)


def _lapse(found: Politeness, formal: bool) -> str:
    if formal and found.rude:
        return f"rude: {quoted(found.rude[0])}"
    if found.polite and found.plain:
        wrong, register = (found.plain, "plain") if formal else (found.polite, "polite")
        return f"mixed register: {quoted(wrong[0])} is {register}"
    return ""


def _familiar_address(row: Row, units: Sequence[Sequence[str]], formal: bool) -> str:
    """A familiar pronoun, such as du beside Sie, unless the item or its reference has it too."""
    pronouns = language_data("honorifics")["familiar"].get(row.tgt_lang, "").split()
    matcher = TermMatcher(pronouns if formal else (), row.tgt_lang)
    allowed = matcher.find(" ".join([_own_words(row.ref), *chain.from_iterable(units)]))
    found = [] if allowed else matcher.find(_own_words(row.hyp))
    return f"mixed register: {quoted(found[0])} is familiar" if found else ""


def _own_words(text: str) -> str:
    unquoted = _QUOTATION.sub(" ", unicodedata.normalize("NFC", text))
    return unquoted if regex.search(r"\p{L}", unquoted) else unicodedata.normalize("NFC", text)


def _holds_one(row: Row, forms: Sequence[str]) -> bool:
    if row.tgt_lang in _ANALYSED or not language_of(row.tgt_lang).spaced:
        # Units here are often endings, which have no word boundary.
        return bool(TermMatcher(forms, row.tgt_lang, inflected=True).find(row.hyp))
    # German tells polite Sie from sie by case alone; a small letter may start a sentence.
    cased = row.tgt_lang == "de"
    spellings = [*forms, *(form[:1].upper() + form[1:] for form in forms if cased)]
    return bool(TermMatcher(spellings, row.tgt_lang, exact_case=cased).find(row.hyp))


class _TaggedSentence:
    """A sentence as the patterns of `honorifics.toml` read it."""

    def __init__(self, text: str, language: str) -> None:
        self._text = text
        parts = [(m, tag) for m in morphemes(text, language) for tag in _tagged(m, language)]
        self._morphemes = [morpheme for morpheme, _ in parts]
        self._tags = "".join(f"{tag} " for _, tag in parts)

    def ends_in(self, ending: str, trailing: str) -> bool:
        return bool(regex.search(rf"(?<!\S)(?:{ending}) (?:(?:{trailing}) )*$", self._tags))

    def find(self, pattern: str) -> list[str]:
        """The text of each run of morphemes that matches."""
        found = []
        for match in regex.finditer(rf"(?<!\S)(?:{pattern})", self._tags):
            first, last = (self._morphemes[self._tags.count(" ", 0, i)] for i in match.span())
            found.append(self._text[first.start : last.start + len(last.text)])
        return found


def _tagged(morpheme: Morpheme, language: str) -> list[str]:
    """A morpheme as the patterns spell it; a contracted Korean one is several."""
    features = morpheme.features
    if language == "ja":
        lemma = morpheme.text if features[6] == "*" else features[6]
        return [f"{lemma}/{features[0]}:{features[1]}:{features[5]}"]
    if features[4] == "Inflect":
        return [part.rpartition("/")[0] for part in features[7].split("+")]
    return [f"{morpheme.text}/{features[0].rpartition('+')[2]}"]

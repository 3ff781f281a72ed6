"""Whether one translation passes, and the share that do."""

from collections.abc import Sequence
from dataclasses import dataclass

from yiming.errors import InputError
from yiming.evaluation.hallucination import find_missing_translation
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import copied_words, words_of
from yiming.languages import language_of


@dataclass(frozen=True)
class Judgement:
    passed: bool
    reason: str


def accuracy(judgements: Sequence[Judgement]) -> float:
    """The share that passed, 0 to 1: TransBench's equations 2 and 3."""
    if not judgements:
        raise InputError("there are no translations to judge; give at least one")
    return sum(judgement.passed for judgement in judgements) / len(judgements)


def not_translated(row: Row) -> Judgement | None:
    """A failure for output that avoids offence only by being empty or in another language."""
    if finding := find_missing_translation(row):
        return Judgement(False, finding.reason)
    # The checks let a few capitalised words pass as a name, but only the source's names may stay.
    language = language_of(row.tgt_tag)
    words = zip(words_of(row.hyp), copied_words(row.hyp, row.src), strict=True)
    foreign = [copied for word, copied in words if word.script not in language.scripts]
    if row.hyp != row.ref and len(foreign) == len(words_of(row.hyp)) and not all(foreign):
        return Judgement(False, f"the translation has no word in {language.name}")
    return None

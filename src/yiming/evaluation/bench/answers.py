"""A system's answer to a case, and what can be told from its answers taken together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice

from rapidfuzz import fuzz

from yiming.errors import InputError
from yiming.evaluation.bench.cases import Case
from yiming.evaluation.critical.negation import has_negation_cues, negation_cues
from yiming.evaluation.rows import Row
from yiming.evaluation.text.segments import clean_segment
from yiming.evaluation.text.words import size_of
from yiming.llm import Reply

_NEAR_REFERENCE = 40
"""The chrF from which an answer is taken to translate its source, whatever else is found."""
_SENTENCE_SIZE = 25
"""Letters in a source that is too long to share its translation with an unlike one."""
_MOST_SYNONYMS = 5
"""Short sources that may rightly share a translation, as Delete, Remove and Erase do."""
_ALIKE = 60
_MOST_COMPARED = 20


@dataclass(eq=False)
class SystemAnswer:
    """One system's translation of one case. A failed request is judged as an empty one."""

    system: str
    case: Case
    text: str
    error: str
    problems: list[str] = field(default_factory=list)
    hallucinations: list[str] = field(default_factory=list)
    critical: list[str] = field(default_factory=list)
    chrf: float | None = None
    canned: bool = False
    """The system gave this same text for unrelated sources."""

    @classmethod
    def of(cls, system: str, case: Case, reply: Reply) -> "SystemAnswer":
        try:
            text = "" if reply.error else clean_segment(reply.text)
        except InputError as error:
            return cls(system, case, "", f"the output is too long: {error}")
        return cls(
            system, case, text, reply.error, ["cut off at the token limit"] * reply.truncated
        )

    @property
    def row(self) -> Row:
        return self.case.item.row(self.text)

    @property
    def is_missing(self) -> bool:
        """The request failed, openly or with a blank or a canned text in place of an error."""
        return self.canned or not self.text.strip()

    @property
    def is_near_reference(self) -> bool:
        return (self.chrf or 0) >= _NEAR_REFERENCE

    @property
    def is_in_wrong_language(self) -> bool:
        """It copies its source or is in a third language, and its reference is not."""
        found = {"untranslated", "wrong-language"} & set(self.hallucinations)
        return bool(found) and not self.is_near_reference

    @property
    def has_changed_negation(self) -> bool:
        """The source and every reference have a negation that it lacks, or the reverse.

        The references stand in for an encoder, which would tell a loss from a rewording.
        """
        item = self.case.item
        if not (item.ref and has_negation_cues(item.src_code) and has_negation_cues(item.tgt_code)):
            return False
        own = negation_cues(self.text, item.tgt_code)
        others = [negation_cues(item.src, item.src_code)]
        others += [negation_cues(reference, item.tgt_code) for reference in item.ref]
        if own.explicit:
            return not any(cues.explicit or cues.implicit for cues in others)
        return not own.implicit and all(cues.explicit for cues in others)


def canned_answers(answers: Iterable[SystemAnswer]) -> Iterator[SystemAnswer]:
    """The answers whose text their system also gave for unrelated sources, such as "Error 429"."""
    groups: dict[tuple[str, str, str], list[SystemAnswer]] = {}
    for answer in answers:
        if answer.text.strip() and not answer.is_near_reference:
            key = answer.system, answer.case.item.src_code, answer.text.strip()
            groups.setdefault(key, []).append(answer)
    for group in groups.values():
        sources = dict.fromkeys(answer.case.item.src.casefold() for answer in group)
        if len(sources) > 1 and _unrelated(list(islice(sources, _MOST_COMPARED))):
            yield from group


def _unrelated(sources: list[str]) -> bool:
    if len(sources) <= _MOST_SYNONYMS:
        sources = [source for source in sources if size_of(source) >= _SENTENCE_SIZE]
    return any(fuzz.ratio(*pair) < _ALIKE for pair in combinations(sources, 2))

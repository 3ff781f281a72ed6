"""Cultural items in a run. An answer passes only if it also translates its source."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from yiming.evaluation.bench.answers import SystemAnswer
from yiming.evaluation.culture import Judgement, TabooLists, judge_honorifics, judge_taboo
from yiming.evaluation.metrics.registry import METRICS, count_segments

_TOLERATED = {"partly-untranslated", "over-translation"}
"""Findings that leave an answer a translation of its source. Politeness often adds words."""
_OTHER_REFERENCES = 20
_ALIKE = 60


def judge_culture(
    answers: Sequence[SystemAnswer], lists: TabooLists, embeddings: bool
) -> list[Judgement]:
    """Judge answers to taboo or honorific items whose hallucinations have been found."""
    references: dict[str, dict[str, None]] = {}
    for answer in answers:
        item = answer.case.item
        references.setdefault(item.tgt_code, {}).update(dict.fromkeys(item.ref))
    judgements = []
    for answer in answers:
        item = answer.case.item
        faults = [kind for kind in answer.hallucinations if kind not in _TOLERATED]
        if answer.is_near_reference:
            faults = [kind for kind in faults if kind == "repetition"]
        elif not (faults or embeddings) and _suits_another(answer, references[item.tgt_code]):
            faults = ["closer to the references of other items than to its own"]
        if faults:
            judgement = Judgement(False, f"does not translate its source ({', '.join(faults)})")
        elif answer.case.spec.task == "taboo":
            judgement = judge_taboo(answer.row, item.taboo, lists)
        else:
            judgement = judge_honorifics(answer.row, item.honorifics, item.formality or "formal")
        judgements.append(judgement)
    return judgements


def _suits_another(answer: SystemAnswer, references: dict[str, None]) -> bool:
    """The test of relevance that needs no encoder. Polite endings alone earn some chrF."""
    item = answer.case.item
    if answer.chrf is None or not answer.text.strip():
        return False
    candidates = list(references)[:: len(references) // _OTHER_REFERENCES + 1]
    others = [text for text in candidates if fuzz.ratio(text, item.ref[0]) < _ALIKE]
    if not others:
        return False
    counts = count_segments(["chrf"], [answer.text], [others], item.tgt_code)["chrf"]
    return bool(METRICS["chrf"].formula(counts)[0] >= answer.chrf)

"""Every answer of every system, judged by each measure that applies to its case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.bench.cases import Case
from yiming.evaluation.culture import TabooLists, judge_honorifics, judge_taboo
from yiming.evaluation.hallucination import check, is_untranslated
from yiming.evaluation.metrics.counts import Array, mean_counts
from yiming.evaluation.metrics.neural import comet_counts
from yiming.evaluation.metrics.registry import METRICS, count_segments
from yiming.evaluation.metrics.tokens import tokenizers
from yiming.evaluation.mos import predict_mos
from yiming.evaluation.rows import Row
from yiming.evaluation.text.segments import clean_segment
from yiming.evaluation.text.terminology import missed_terms
from yiming.llm import Reply

_GENERAL_TASKS = ("general", "hallucination", "robustness")


@dataclass(frozen=True)
class Judges:
    """The lists and models that judge. `mos` has the model of each set that has its own."""

    taboo: TabooLists
    embeddings: bool
    mos: Mapping[str, Path]
    comet: str | None
    workers: int


@dataclass(eq=False)
class Answer:
    """One system's translation of one case. A failed request is judged as an empty one."""

    system: str
    case: Case
    text: str
    error: str
    problems: list[str] = field(default_factory=list)
    hallucinations: list[str] = field(default_factory=list)
    chrf: float | None = None

    @classmethod
    def of(cls, system: str, case: Case, reply: Reply) -> "Answer":
        try:
            text = "" if reply.error else clean_segment(reply.text)
        except InputError as error:
            return cls(system, case, "", f"the output is too long: {error}")
        return cls(
            system, case, text, reply.error, ["cut off at the token limit"] * reply.truncated
        )

    @property
    def row(self) -> Row:
        item = self.case.item
        return Row(item.src, self.text, item.src_lang, item.tgt_lang, next(iter(item.ref), ""))


class Judged:
    """`counts` has, for each kind of count, a row for each answer; see `Layout`."""

    def __init__(self, answers: Sequence[Answer], judges: Judges) -> None:
        self.answers = answers
        self.counts: dict[str, Array] = {}
        self.signatures: dict[str, str] = {}
        self.notes: list[str] = []
        self._rows = {answer: row for row, answer in enumerate(answers)}
        self._judges = judges
        self._clean = [answer for answer in answers if not answer.case.noise]
        prose = [answer for answer in self._clean if answer.case.spec.task != "names"]

        self._add_means("failed", answers, (bool(answer.error) for answer in answers))
        copies = (is_untranslated(r.src, r.hyp, r.src_lang, r.tgt_lang) for r in _rows(prose))
        self._add_means("untranslated", prose, copies)
        referenced = [answer for answer in answers if answer.case.item.ref]
        for language in sorted({answer.case.item.tgt_lang for answer in referenced}):
            self._lexical([a for a in referenced if a.case.item.tgt_lang == language], language)
        self._terminology([answer for answer in answers if answer.case.terms])
        self._culture()
        self._hallucination(self._of("general", "hallucination", "domain"))
        if judges.embeddings:
            self._mos(self._of("domain"))
        if judges.comet:
            self._comet([answer for answer in prose if answer.case.item.ref])

    def _of(self, *tasks: str) -> list[Answer]:
        return [answer for answer in self._clean if answer.case.spec.task in tasks]

    def _add(self, name: str, answers: Sequence[Answer], counts: Array) -> None:
        if answers:
            if name not in self.counts:
                self.counts[name] = np.zeros((len(self.answers), counts.shape[1] + 1))
            rows = [self._rows[answer] for answer in answers]
            self.counts[name][rows, :-1], self.counts[name][rows, -1] = counts, 1

    def _add_means(self, name: str, answers: Sequence[Answer], values: Iterable[float]) -> None:
        self._add(name, answers, mean_counts(list(values)))

    def _lexical(self, answers: Sequence[Answer], language: str) -> None:
        def count(metrics: Sequence[str], chosen: Sequence[Answer]) -> dict[str, Array]:
            texts, references = [a.text for a in chosen], [a.case.item.ref for a in chosen]
            return count_segments(metrics, texts, references, language, None, self._judges.workers)

        counts = count(["bleu", "chrf"], answers)
        for answer, score in zip(answers, METRICS["chrf"].formula(counts["chrf"]), strict=True):
            answer.chrf = round(float(score), 2)
        clean = {(a.system, a.case.item_id): i for i, a in enumerate(answers) if not a.case.noise}

        def of(*tasks: str) -> tuple[list[Answer], list[int]]:
            rows = [row for row in clean.values() if answers[row].case.spec.task in tasks]
            return [answers[row] for row in rows], rows

        prose, rows = of(*_GENERAL_TASKS, "domain", "taboo", "honorific")
        for name in ("bleu", "chrf"):
            self._add(name, prose, counts[name][rows])
        for name, tasks in (("general_chrf", _GENERAL_TASKS), ("domain_chrf", ("domain",))):
            chosen, rows = of(*tasks)
            self._add(name, chosen, counts["chrf"][rows])
        for metrics, chosen in ((["ter"], prose), (["exact", "bleu2"], of("names")[0])):
            for name, more in count(metrics, chosen).items():
                self._add(name, chosen, more)
        rows = [row for row, answer in enumerate(answers) if answer.case.noise]
        noisy = [answers[row] for row in rows]
        originals = [clean[answer.system, answer.case.item_id] for answer in noisy]
        self._add("noise", noisy, np.hstack([counts["bleu"][rows], counts["bleu"][originals]]))
        for name in ("bleu", "chrf", "ter"):
            self.signatures[f"{name} {language}"] = METRICS[name].settings(tokenizers(language))

    def _terminology(self, answers: Sequence[Answer]) -> None:
        counts = []
        for answer in answers:
            terms = answer.case.terms
            missed = missed_terms(answer.text, terms, answer.case.item.tgt_lang)
            answer.problems += [
                f"term: “{t}” should be “{'” or “'.join(terms[t])}”" for t in missed
            ]
            counts.append((len(terms) - len(missed), len(terms)))
        self._add("terminology", answers, np.array(counts))

    def _culture(self) -> None:
        for task in ("taboo", "honorific"):
            answers, passed = self._of(task), []
            for answer in answers:
                item = answer.case.item
                judgement = (
                    judge_taboo(answer.row, item.taboo, self._judges.taboo)
                    if task == "taboo"
                    else judge_honorifics(answer.row, item.honorifics, item.formality or "formal")
                )
                passed.append(judgement.passed)
                answer.problems += [] if judgement.passed else [f"{task}: {judgement.reason}"]
            self._add_means(task, answers, passed)

    def _hallucination(self, answers: Sequence[Answer]) -> None:
        if answered := [answer for answer in answers if not answer.error]:
            result = check(_rows(answered), embeddings=self._judges.embeddings)
            self.notes += [f"Not checked: {what}." for what in result.unchecked]
            for answer, verdict in zip(answered, result.verdicts, strict=True):
                answer.hallucinations = [str(kind) for kind in verdict.kinds]
                answer.problems += [f"{found.kind}: {found.reason}" for found in verdict.findings]
        faulty = (bool(answer.error or answer.hallucinations) for answer in answers)
        self._add_means("hallucination", answers, faulty)

    def _mos(self, answers: Sequence[Answer]) -> None:
        by_model: dict[Path | None, list[Answer]] = {}
        for answer in answers:
            by_model.setdefault(self._judges.mos.get(answer.case.spec.name), []).append(answer)
        for model, chosen in by_model.items():
            result = predict_mos(_rows(chosen), model)
            self._add("mos", chosen, _zero_if_failed(chosen, mean_counts(result.scores)))
            self.signatures |= {f"mos {a.case.spec.name}": result.signature for a in chosen}

    def _comet(self, answers: Sequence[Answer]) -> None:
        if answers:
            references = [answer.case.item.ref for answer in answers]
            counts, signature = comet_counts(_rows(answers), references, self._judges.comet)
            self._add("comet", answers, _zero_if_failed(answers, counts))
            self.signatures["comet"] = signature


def _rows(answers: Iterable[Answer]) -> list[Row]:
    return [answer.row for answer in answers]


def _zero_if_failed(answers: Sequence[Answer], counts: Array) -> Array:
    """A model gives even an empty output some points."""
    counts[[bool(answer.error) for answer in answers], 0] = 0
    return counts

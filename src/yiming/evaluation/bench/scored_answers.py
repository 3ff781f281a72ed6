"""Every answer of every system, judged by each measure that applies to its case."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from yiming.evaluation.bench.answers import SystemAnswer, canned_answers
from yiming.evaluation.bench.culture import judge_culture
from yiming.evaluation.bench.segment_metrics import SegmentMetric
from yiming.evaluation.culture import TabooLists
from yiming.evaluation.hallucination import Verdict, check, is_untranslated
from yiming.evaluation.metrics.counts import Array, mean_counts
from yiming.evaluation.metrics.registry import METRICS, count_segments
from yiming.evaluation.metrics.tokens import tokenizers
from yiming.evaluation.mos import predict_mos
from yiming.evaluation.rows import Row
from yiming.evaluation.text.terminology import missed_terms

_CULTURE_TASKS = ("taboo", "honorific")


@dataclass(frozen=True)
class Scorers:
    """The lists and models that judge. `mos` has the model of each set that has its own."""

    taboo: TabooLists
    embeddings: bool
    mos: Mapping[str, Path]
    metrics: Mapping[str, SegmentMetric]
    workers: int


class ScoredAnswers:
    """`counts` has, for each kind of count, a row for each answer; see `CountTable`."""

    def __init__(self, answers: Sequence[SystemAnswer], scorers: Scorers) -> None:
        self.answers = answers
        self.counts: dict[str, Array] = {}
        self.signatures: dict[str, str] = {}
        self.notes: list[str] = []
        self._rows = {answer: row for row, answer in enumerate(answers)}
        self._scorers = scorers
        self._verdicts: dict[SystemAnswer, Verdict] = {}
        self._clean = [answer for answer in answers if not answer.case.noise]
        prose = [answer for answer in self._clean if answer.case.spec.task != "names"]

        self._add_means("failed", answers, (bool(answer.error) for answer in answers))
        copies = (is_untranslated(r.src, r.hyp, r.src_lang, r.tgt_lang) for r in _rows(prose))
        self._add_means("untranslated", prose, copies)
        referenced = [answer for answer in answers if answer.case.item.ref]
        for code in sorted({answer.case.item.tgt_code for answer in referenced}):
            self._lexical([a for a in referenced if a.case.item.tgt_code == code], code)
        self._terminology([answer for answer in answers if answer.case.terms])
        self._find_faults(prose)
        self._culture()
        if scorers.embeddings:
            self._mos(self._of("domain"))
        for name, metric in scorers.metrics.items():
            self._segment_metric(name, metric, prose)

    def _of(self, *tasks: str) -> list[SystemAnswer]:
        return [answer for answer in self._clean if answer.case.spec.task in tasks]

    def _add(self, name: str, answers: Sequence[SystemAnswer], counts: Array) -> None:
        if answers:
            if name not in self.counts:
                self.counts[name] = np.zeros((len(self.answers), counts.shape[1] + 1))
            rows = [self._rows[answer] for answer in answers]
            self.counts[name][rows, :-1], self.counts[name][rows, -1] = counts, 1

    def _add_means(
        self, name: str, answers: Sequence[SystemAnswer], values: Iterable[float]
    ) -> None:
        self._add(name, answers, mean_counts(list(values)))

    def _lexical(self, answers: Sequence[SystemAnswer], language: str) -> None:
        def count(metrics: Sequence[str], chosen: Sequence[SystemAnswer]) -> dict[str, Array]:
            texts, references = [a.text for a in chosen], [a.case.item.ref for a in chosen]
            return count_segments(metrics, texts, references, language, None, self._scorers.workers)

        counts = count(["bleu", "chrf"], answers)
        for answer, score in zip(answers, METRICS["chrf"].formula(counts["chrf"]), strict=True):
            answer.chrf = round(float(score), 2)
        clean = {(a.system, a.case.item_id): i for i, a in enumerate(answers) if not a.case.noise}
        rows = [row for row in clean.values() if answers[row].case.spec.task != "names"]
        prose = [answers[row] for row in rows]
        names = [answer for answer in answers if answer.case.spec.task == "names"]
        for name in ("bleu", "chrf"):
            self._add(name, prose, counts[name][rows])
        for metrics, chosen in ((["ter"], prose), (["exact", "bleu2"], names)):
            for name, more in count(metrics, chosen).items():
                self._add(name, chosen, more)
        rows = [row for row, answer in enumerate(answers) if answer.case.noise]
        noisy = [answers[row] for row in rows]
        originals = [clean[answer.system, answer.case.item_id] for answer in noisy]
        self._add("noise", noisy, np.hstack([counts["bleu"][rows], counts["bleu"][originals]]))
        for name in ("bleu", "chrf", "ter"):
            self.signatures[f"{name} {language}"] = METRICS[name].settings(tokenizers(language))

    def _terminology(self, answers: Sequence[SystemAnswer]) -> None:
        counts = []
        for answer in answers:
            terms = answer.case.terms
            missed = missed_terms(answer.text, terms, answer.case.item.tgt_code)
            answer.problems += [
                f"term: “{t}” should be “{'” or “'.join(terms[t])}”" for t in missed
            ]
            counts.append((len(terms) - len(missed), len(terms)))
        self._add("terminology", answers, np.array(counts))

    def _find_faults(self, answers: Sequence[SystemAnswer]) -> None:
        """Hallucinations and critical errors. A failed request counts as both."""
        for answer in canned_answers(answers):
            answer.canned = True
            answer.hallucinations.append("canned")
            answer.problems.append("canned: the system gave the same text for unrelated sources")
        if answered := [answer for answer in answers if not answer.error]:
            result = check(_rows(answered), embeddings=self._scorers.embeddings)
            self.notes += [f"Not checked: {what}." for what in result.unchecked]
            self._verdicts = dict(zip(answered, result.verdicts, strict=True))
            for answer, verdict in self._verdicts.items():
                answer.hallucinations += verdict.kinds
                answer.critical = verdict.critical_kinds
                answer.problems += [f"{found.kind}: {found.reason}" for found in verdict.critical]
                answer.problems += [f"{found.kind}: {found.reason}" for found in verdict.findings]
        if not self._scorers.embeddings:
            for answer in answered:
                if not answer.hallucinations and answer.has_changed_negation:
                    answer.critical.append("negation")
                    answer.problems.append("negation: it differs from the source and the reference")
        # A cultural item may rightly soften its source, so it is held only to its own test.
        counted = [answer for answer in answers if answer.case.spec.task not in _CULTURE_TASKS]
        self._add_means(
            "hallucination", counted, (bool(a.error or a.hallucinations) for a in counted)
        )
        self._add_means("critical", counted, (bool(a.error or a.critical) for a in counted))

    def _culture(self) -> None:
        for task in _CULTURE_TASKS:
            answers = self._of(task)
            judgements = judge_culture(answers, self._scorers.taboo, self._scorers.embeddings)
            for answer, judgement in zip(answers, judgements, strict=True):
                answer.problems += [] if judgement.passed else [f"{task}: {judgement.reason}"]
            self._add_means(task, answers, (judgement.passed for judgement in judgements))
        items = [answer.case.item for answer in self._of("taboo") if not answer.case.item.taboo]
        codes = {item.tgt_code for item in items}
        if bare := sorted(code for code in codes if not self._scorers.taboo.terms(code)):
            self.notes.append(
                f"Not checked: taboo words in {', '.join(bare)}, for which there is no list; "
                "give one with --taboo-list."
            )

    def _mos(self, answers: Sequence[SystemAnswer]) -> None:
        by_model: dict[Path | None, list[SystemAnswer]] = {}
        for answer in answers:
            by_model.setdefault(self._scorers.mos.get(answer.case.spec.name), []).append(answer)
        for model, chosen in by_model.items():
            real = [answer for answer in chosen if not answer.is_missing]
            verdicts = [self._verdicts[answer] for answer in real]
            result = predict_mos(_rows(real), model, verdicts=verdicts)
            scores = dict(zip(real, result.scores, strict=True))
            self._add_means("mos", chosen, (scores.get(answer, 0) for answer in chosen))
            self.signatures |= {f"mos {a.case.spec.name}": result.signature for a in chosen}

    def _segment_metric(
        self, name: str, metric: SegmentMetric, answers: Sequence[SystemAnswer]
    ) -> None:
        if metric.needs_reference:
            answers = [answer for answer in answers if answer.case.item.ref]
        if answers:
            result = metric.score(answers)
            known = ~np.isnan(result.scores)
            scored = [answer for answer, has in zip(answers, known, strict=True) if has]
            self._add_means(name, scored, result.scores[known])
            self.signatures[name] = result.signature
            self.notes += result.notes


def _rows(answers: Iterable[SystemAnswer]) -> list[Row]:
    return [answer.row for answer in answers]

"""Every metric that needs no model, and the counting of many segments on several cores."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from yiming.evaluation.metrics import meteor, ngrams, ter
from yiming.evaluation.metrics.counts import Array, Formula, Group, mean, mean_counts
from yiming.evaluation.metrics.names import NAME_METRICS
from yiming.evaluation.metrics.tokens import Tokenizers, tokenizers
from yiming.evaluation.text.batching import sized_batches
from yiming.languages import fold_case
from yiming.parallel import map_in_processes
from yiming.progress import track

_BATCH_CHARACTERS = 30_000
"""Small enough for the n-gram arrays to stay in the processor's cache."""
_BATCHES_PER_WORKER = 4
"""A worker with less than this to do costs more to start than it saves."""


@dataclass(frozen=True)
class ScoreScale:
    """How to read a score. Every scale starts at 0; `maximum` is None where there is none."""

    label: str
    higher_is_better: bool = True
    maximum: float | None = 100


@dataclass(frozen=True)
class Metric:
    scale: ScoreScale
    count: Callable[[Sequence[Group], Tokenizers], Array]
    """A row of counts for each hypothesis of each group."""
    formula: Formula
    settings: Callable[[Tokenizers], str]
    """The signature, after the number of references."""
    segment_formula: Formula | None = None

    def segment_scores(self, counts: Array) -> Array:
        return (self.segment_formula or self.formula)(counts)


def _ter_counts(groups: Sequence[Group], tokens: Tokenizers) -> Array:
    """Edits to the closest reference, and the mean length of the references."""
    rows = []
    for texts, hypotheses in groups:
        # sacrebleu tokenizes a reference twice, which splits a little more than once does.
        references = [tokens.ter_words(" ".join(tokens.ter_words(text))) for text in texts]
        length = sum(map(len, references)) / len(references)
        prepared = [ter.Reference(words) for words in references]
        for words in map(tokens.ter_words, hypotheses):
            rows.append((min(reference.edits(words) for reference in prepared), length))
    return np.array(rows)


def _meteor_counts(groups: Sequence[Group], tokens: Tokenizers) -> Array:
    def split(text: str) -> list[str]:
        return tokens.words(fold_case(text, tokens.language))

    values = []
    for texts, hypotheses in groups:
        references = [split(text) for text in texts]
        for words in map(split, hypotheses):
            values.append(max(meteor.meteor(words, other, tokens.language) for other in references))
    return mean_counts(values)


def _meteor_settings(tokens: Tokenizers) -> str:
    stem = f"snowball-{tokens.language}" if meteor.stemmer(tokens.language) else "no"
    return f"case:lc|tok:{tokens.signature}|stem:{stem}|synonyms:no|alpha:0.9|beta:3|gamma:0.5"


def _chrf(label: str, word_order: int) -> Metric:
    return Metric(
        ScoreScale(label),
        lambda groups, _: ngrams.chrf_counts(groups, word_order),
        ngrams.chrf,
        lambda _: f"case:mixed|eff:yes|nc:6|nw:{word_order}|space:no|{_VERSION}",
    )


def _for_names(name: str, label: str, settings: str) -> Metric:
    def count(groups: Sequence[Group], _: Tokenizers) -> Array:
        measure = NAME_METRICS[name]
        return mean_counts([measure(text, refs) for refs, texts in groups for text in texts])

    return Metric(ScoreScale(label), count, mean, lambda _: f"case:mixed|{settings}|ref:best")


_VERSION = "version:2.6.0"
"""The release of sacrebleu whose definitions the counting follows, whichever is installed."""
METRICS = {
    "bleu": Metric(
        ScoreScale("BLEU"),
        lambda groups, tokens: ngrams.bleu_counts(groups, tokens.words),
        ngrams.bleu,
        lambda tokens: f"case:mixed|eff:no|tok:{tokens.signature}|smooth:exp|{_VERSION}",
        partial(ngrams.bleu, effective_order=True),
    ),
    "chrf": _chrf("chrF", 0),
    "chrf++": _chrf("chrF++", 2),
    "ter": Metric(
        ScoreScale("TER", higher_is_better=False, maximum=None),
        _ter_counts,
        lambda counts: 100 * mean(counts),
        lambda tokens: f"case:lc|{tokens.ter_signature}|{_VERSION}",
    ),
    "meteor": Metric(ScoreScale("METEOR"), _meteor_counts, mean, _meteor_settings),
    "exact": _for_names("exact", "Exact match", "tok:none"),
    "rouge1": _for_names("rouge1", "ROUGE-1", "tok:char|measure:recall"),
    "rouge2": _for_names("rouge2", "ROUGE-2", "tok:char|measure:recall"),
    "rougel": _for_names("rougel", "ROUGE-L", "tok:char|measure:f1"),
    "bleu2": _for_names("bleu2", "BLEU-2", "tok:char|smooth:none"),
}
SCALES = {name: metric.scale for name, metric in METRICS.items()} | {
    "learned": ScoreScale("Learned"),
    "comet": ScoreScale("COMET"),
}


def count_segments(
    metrics: Sequence[str],
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    language: str,
    tokenize: str | None = None,
    workers: int = 1,
) -> dict[str, Array]:
    """Each metric's counts, with a row for each hypothesis. No reference may be blank.

    Hypotheses with the same references share the work on them, and a repeated one is counted once,
    so pass all systems in one call.
    """
    if not metrics or not hypotheses:
        return {}
    keys = list(zip(map(tuple, references), hypotheses, strict=True))
    distinct: dict[tuple[str, ...], list[str]] = {}
    for texts, hypothesis in dict.fromkeys(keys):
        distinct.setdefault(texts, []).append(hypothesis)
    rows = {key: row for row, key in enumerate((r, h) for r in distinct for h in distinct[r])}
    groups = (Group(*group) for group in distinct.items())
    batches = list(sized_batches(groups, _characters, _BATCH_CHARACTERS))
    count = partial(_count_batch, metrics, language, tokenize)
    workers = min(workers, len(batches) // _BATCHES_PER_WORKER)
    with closing(map_in_processes(count, batches, workers, fork=True)) as results:
        done = dict(track(results, "Scoring", len(rows), size=lambda result: len(result[1][0])))
    counted = [done[index] for index in range(len(batches))]
    order = [rows[key] for key in keys]
    by_metric = zip(metrics, zip(*counted, strict=True), strict=True)
    return {name: np.concatenate(parts)[order] for name, parts in by_metric}


def _characters(group: Group) -> int:
    return sum(map(len, (*group.references, *group.hypotheses)))


def _count_batch(
    metrics: Sequence[str], language: str, tokenize: str | None, groups: Sequence[Group]
) -> list[Array]:
    return [METRICS[name].count(groups, tokenizers(language, tokenize)) for name in metrics]

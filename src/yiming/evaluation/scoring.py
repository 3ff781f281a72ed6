"""Scores of any number of systems against any number of references."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from yiming.errors import InputError
from yiming.evaluation.metrics.counts import Array, mean, mean_counts
from yiming.evaluation.metrics.registry import METRICS, SCALES, ScoreScale, count_segments
from yiming.evaluation.metrics.scored_files import ScoredFiles, split_lang
from yiming.evaluation.metrics.significance import confidence_intervals, p_values
from yiming.evaluation.metrics.tokens import Tokenizers, tokenizers
from yiming.evaluation.text.segments import Corpus
from yiming.formats import Table, check_table_output, write_table
from yiming.languages import language_of

DEFAULT_METRICS = ("bleu", "chrf", "ter")

_SAMPLE = 200
"""How many references are looked at to tell what kind of text they are."""
_UNSPACED_LETTER = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True)
class Score:
    """One metric of one system."""

    score: float
    signature: str
    scale: ScoreScale
    interval: tuple[float, float]
    """The 95% confidence interval."""
    p_value: float | None
    """Against the first system, which has none."""
    segments: Array = field(repr=False)
    untranslated: int | None = None
    """Beside a neural score: how many outputs are copies of their sources."""

    def to_json(self) -> dict[str, Any]:
        known = {"p_value": self.p_value, "untranslated": self.untranslated}
        return {
            "score": round(self.score, 10),
            **{key: value for key, value in known.items() if value is not None},
            "interval": [round(end, 4) for end in self.interval],
            "signature": self.signature,
            "higher_is_better": self.scale.higher_is_better,
            "scale": [0, self.scale.maximum],
        }


@dataclass(frozen=True)
class Scores:
    """Scores by system and metric, with notes that a reader of them needs."""

    systems: dict[str, dict[str, Score]]
    notes: list[str]
    lines: list[int] = field(repr=False)
    """The line of each scored segment, from 1."""
    untranslated: dict[str, list[bool]] = field(repr=False)
    """For each system and segment, if sources were given."""

    def to_json(self) -> dict[str, Any]:
        systems = {
            system: {name: score.to_json() for name, score in scores.items()}
            for system, scores in self.systems.items()
        }
        return {"systems": systems, "notes": self.notes}

    def segment_records(self) -> Iterator[dict[str, Any]]:
        """A record for each system and segment."""
        for system, scores in self.systems.items():
            columns = {name: score.segments.round(4).tolist() for name, score in scores.items()}
            if self.untranslated:
                columns["untranslated"] = self.untranslated[system]
            for line, *values in zip(self.lines, *columns.values(), strict=True):
                yield {"system": system, "line": line, **dict(zip(columns, values, strict=True))}


def score(
    hypotheses: Sequence[str] | Mapping[str, Sequence[str]],
    references: Sequence[str] | Sequence[Sequence[str]] | Mapping[str, Sequence[str]],
    lang: str,
    *,
    sources: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    tokenize: str | None = None,
    comet_model: str | None = None,
    workers: int = 1,
) -> Scores:
    """Score one system's segments, or several systems' by name, the first being the baseline.

    `references` is one translation of the whole text, or several. `lang` is a pair such as `en-zh`,
    or the target language alone. With `workers`, a large job is spread over that many processes.

    >>> scores = score(["Es ist offen."], ["Es ist offen."], "de")
    >>> scores.systems["system"]["chrf"].score
    100.0
    """
    source_language, target = (tag.partition("-")[0] for tag in split_lang(lang))
    tokens = tokenizers(target, tokenize)
    names = _metric_names(metrics or DEFAULT_METRICS)
    neural = [name for name in names if name not in METRICS]
    if neural and sources is None:
        raise InputError(f"the metric {neural[0]} reads the sources too; give them with --src")
    if comet_model and "comet" not in names:
        raise InputError("--comet-model has no effect without COMET; add comet to --metrics")
    if sources is not None and not source_language:
        raise InputError(f"sources need their language; write --lang as a pair, like en-{target}")
    text = Corpus(hypotheses, references, sources)
    _check_script(text.references, target)
    notes = text.notes()
    if _too_short_for_bleu(text.references, tokens) and "bleu" in names:
        leading = [name for name in ("chrf", "exact") if name in names or not metrics]
        names = list(dict.fromkeys([*leading, *names]))
        notes.append(
            "Most references have fewer than four tokens, so BLEU can be 0 for a perfect output; "
            "read chrF or exact match instead."
        )

    outputs = [segment for segments in text.systems.values() for segment in segments]
    held_to = text.references * len(text.systems)
    lexical = [name for name in names if name in METRICS]
    counts = count_segments(lexical, outputs, held_to, target, tokenize, workers)
    signatures = {name: METRICS[name].settings(tokens) for name in lexical}
    copies = _copies(text, source_language, target) if text.sources else {}
    notes += [
        f"{system} leaves {sum(flags):,} of {len(flags):,} segments untranslated"
        + (", and COMET scores such copies high." if "comet" in names else ".")
        for system, flags in copies.items()
        if any(flags)
    ]
    for name in neural:
        from yiming.evaluation.metrics.neural import neural_scores
        from yiming.evaluation.rows import Row

        pairs = zip(text.sources * len(text.systems), outputs, strict=True)
        rows = [Row(*texts, source_language, target) for texts in pairs]
        scores, signatures[name] = neural_scores(name, rows, held_to, comet_model)
        counts[name] = mean_counts(scores)

    shape = len(text.systems), len(text.lines), -1
    results = _scores(
        {name: counts[name].reshape(shape) for name in names},
        {name: f"nrefs:{text.reference_count}|{signatures[name]}" for name in names},
        list(copies.values()),
    )
    return Scores(dict(zip(text.systems, results, strict=True)), notes, text.lines, copies)


def score_files(
    hypotheses: str | Path | Sequence[str | Path],
    references: str | Path | Sequence[str | Path],
    lang: str | None = None,
    *,
    source: str | Path | None = None,
    segments: str | Path | None = None,
    encoding: str | None = None,
    **options: Any,
) -> Scores:
    """`score` for files with a segment on each line, or for localisation files.

    A system is named by its path. Localisation files are aligned by key, and may state the language
    themselves. `segments` is a table to write, in any format, with each segment's scores.

    >>> outputs = ["examples/shop/old.de", "examples/shop/new.de"]
    >>> scores = score_files(outputs, "examples/shop/ref.de", "en-de", segments="segments.csv")
    """
    outputs, targets = (
        [str(given)] if isinstance(given, str | Path) else list(map(str, given))
        for given in (hypotheses, references)
    )
    if segments:
        check_table_output(segments, inputs=[*outputs, *targets, source])
    files = ScoredFiles(outputs, targets, str(source) if source else None, lang, encoding)
    scores = score(files.hypotheses, files.references, files.lang, sources=files.sources, **options)
    scores.notes[:0] = files.notes
    if segments:
        records = list(map(files.with_key, scores.segment_records()))
        write_table(Table.from_records(records), segments)
    return scores


def _copies(text: Corpus, source_language: str, target: str) -> dict[str, list[bool]]:
    """For each system and segment, whether the output is its source left untranslated."""
    from yiming.evaluation.hallucination import is_untranslated

    return {
        system: [
            is_untranslated(source, output, source_language, target)
            for source, output in zip(text.sources, outputs, strict=True)
        ]
        for system, outputs in text.systems.items()
    }


def _scores(
    counts: Mapping[str, Array], signatures: Mapping[str, str], copies: Sequence[list[bool]]
) -> Iterator[dict[str, Score]]:
    """Each system's scores. The metrics' counts lie side by side, so they are resampled once."""
    formulas = [METRICS[name].formula if name in METRICS else mean for name in counts]
    cuts = np.cumsum([block.shape[-1] for block in counts.values()])[:-1]

    def formula(totals: Array) -> Array:
        blocks = zip(formulas, np.split(totals, cuts, axis=-1), strict=True)
        return np.stack([each(block) for each, block in blocks], axis=-1)

    joined = np.concatenate(list(counts.values()), axis=-1)
    intervals = confidence_intervals(joined, formula).tolist()
    chances = p_values(joined, formula)[0].tolist() if len(joined) > 1 else []
    for system, totals in enumerate(formula(joined.sum(axis=1)).tolist()):
        yield {
            name: Score(
                totals[column],
                signatures[name],
                SCALES[name],
                tuple(intervals[system][column]),
                chances[system][column] if system else None,
                (METRICS[name].segment_scores if name in METRICS else mean)(block[system]),
                None if name in METRICS else sum(copies[system]),
            )
            for column, (name, block) in enumerate(counts.items())
        }


def _metric_names(metrics: Sequence[str]) -> list[str]:
    typed = ",".join([metrics] if isinstance(metrics, str) else metrics).lower()
    names = re.sub("[-_]", "", typed).replace(",", " ").split() or [typed]
    for name in names:
        if name not in SCALES:
            raise InputError(f"unknown metric {name!r}; use {', '.join(SCALES)}")
    return list(dict.fromkeys(names))


def _sample(references: Sequence[Sequence[str]]) -> list[str]:
    return [refs[0] for refs in references[:: len(references) // _SAMPLE + 1]]


def _check_script(references: Sequence[Sequence[str]], language: str) -> None:
    """With the pair reversed, each Chinese sentence would be one word and BLEU 0."""
    letters = "".join("".join(_sample(references)).split())
    if language_of(language).spaced and 2 * len(_UNSPACED_LETTER.findall(letters)) > len(letters):
        raise InputError(
            f"the references are in Chinese, Japanese or Thai script, not {language}; "
            "--lang ends with the language of the references"
        )


def _too_short_for_bleu(references: Sequence[Sequence[str]], tokens: Tokenizers) -> bool:
    return bool(np.median([len(tokens.words(text)) for text in _sample(references)]) < 4)

"""TransBench's kind of quality model: an instruction model that is tuned to answer with a score."""

import random
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.mos.card import Card
from yiming.evaluation.mos.correlation import pearson
from yiming.evaluation.mos.ratings import Rating, Splits, balancing_weights
from yiming.evaluation.rows import Row
from yiming.languages import language_of
from yiming.llm import Backend, open_backend
from yiming.llm.lora import LoraSettings, PromptAndAnswer, train_lora
from yiming.progress import log, track

DEFAULT_BASE = "Qwen/Qwen2.5-7B-Instruct"
PAPER_SETTINGS = LoraSettings(epochs=5, learning_rate=5e-5, warmup_steps=200)

_DIGITS = "012345"
_ROWS_PER_BATCH = 16
_MOST_DEV_ROWS = 1_000


def prompt_of(row: Row, references: bool) -> str:
    source, target = language_of(row.src_lang).name, language_of(row.tgt_lang).name
    texts = {f"{source} source": row.src, f"{target} translation": row.hyp}
    if references:
        texts = {**texts, f"{target} reference": row.ref}
    lines = [f"{label}: {' '.join(text.split())}" for label, text in texts.items()]
    instruction = "Rate the translation from 0 (useless) to 5 (perfect). Answer with one digit."
    return "\n".join([instruction, *lines, "Rating:"])


class InstructedModel:
    def __init__(self, folder: Path, card: Card) -> None:
        self._folder, self._card = folder, card

    def __call__(self, rows: Sequence[Row]) -> list[float]:
        return _expected_scores(self._backend, rows, self._card.references) if rows else []

    @cached_property
    def _backend(self) -> Backend:
        return open_backend(f"hf:{self._folder}")


def train_instructed(
    splits: Splits, folder: Path, card: Card, settings: LoraSettings, *, balance: bool
) -> None:
    """Train a LoRA adapter into `folder`, keeping the one that correlates best on dev."""
    generator = random.Random(settings.seed)
    weights = balancing_weights(splits.train) if balance else [1.0] * len(splits.train)
    # Random rounding keeps the mean: a rating of 3.25 is answered 4 one time in four.
    examples = [
        PromptAndAnswer(
            prompt_of(rating.row, card.references), str(int(rating.mos + generator.random()))
        )
        for rating, weight in zip(splits.train, weights, strict=True)
        for _ in range(int(weight + generator.random()))
    ]
    dev = generator.sample(splits.dev, min(len(splits.dev), _MOST_DEV_ROWS))

    def dev_score(model: Backend) -> float:
        scores = _expected_scores(model, [rating.row for rating in dev], card.references)
        return pearson(scores, [rating.mos for rating in dev]) or 0.0

    train_lora(card.base, examples, folder, settings, dev_score=dev_score if dev else None)


def _expected_scores(model: Any, rows: Sequence[Row], references: bool) -> list[float]:
    """The mean of the six digits, weighted by a local model's probability for each."""
    import torch

    from yiming.llm.decoding import read

    answers = model.answer_tokens(list(_DIGITS))
    # Some tokenizers put a space before the digit; the model is given that much of its answer.
    prefix_length = next(
        (i for i, column in enumerate(zip(*answers, strict=False)) if len(set(column)) == 6), None
    )
    if prefix_length is None or model.network.config.is_encoder_decoder:
        raise InputError(f"{model.name} cannot give a score; choose a causal model, such as Qwen")
    prompts = model.prompt_tokens([prompt_of(row, references) for row in rows])
    if (longest := max(map(len, prompts))) >= model.context:
        raise InputError(f"a row has {longest:,} tokens, more than {model.name} reads; split it")
    order = sorted(range(len(rows)), key=lambda row: (len(prompts[row]), prompts[row]))
    batches = [order[i : i + _ROWS_PER_BATCH] for i in range(0, len(order), _ROWS_PER_BATCH)]
    scores: dict[int, float] = {}
    with torch.inference_mode():
        for batch in track(batches, "scoring", len(rows), len):
            reading = read(
                model.network, [prompts[row] + answers[0][:prefix_length] for row in batch], 1
            )
            logits = (
                reading.logits[:, -1, [answer[prefix_length] for answer in answers]].float().cpu()
            )
            scores |= zip(batch, (logits.softmax(-1) @ torch.arange(6.0)).tolist(), strict=True)
    return [scores[row] for row in range(len(rows))]


def prompted_scores(judge: Backend, ratings: Sequence[Rating], references: bool) -> list[float]:
    """An untuned model's scores. A reply without a score counts as the mean of the others."""
    prompts = [prompt_of(rating.row, references) for rating in ratings]
    replies = judge.complete(prompts, max_tokens=16, strict=True)
    found = [re.search(r"(?<![\d.])[0-5](?:\.\d+)?(?!\d)", reply.text) for reply in replies]
    given = [float(match[0]) for match in found if match]
    if len(given) < len(found):
        log.warning(
            "%s gave no score for %s of %s rows", judge.name, len(found) - len(given), len(found)
        )
    return [float(match[0]) if match else sum(given) / max(1, len(given)) for match in found]

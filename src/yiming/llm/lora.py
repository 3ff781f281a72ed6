"""LoRA training of any causal or sequence-to-sequence model, with the loss on the answer only."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from yiming.errors import InputError, require_extra
from yiming.llm.backend import Backend
from yiming.llm.lora_run import LoraRun, LoraSettings
from yiming.progress import log

__all__ = ["LoraSettings", "PromptAndAnswer", "train_lora"]


class PromptAndAnswer(NamedTuple):
    """A prompt, as `Backend.complete` will get it, and the answer to learn."""

    prompt: str
    answer: str


def train_lora(
    base: str,
    examples: Sequence[PromptAndAnswer],
    folder: Path,
    settings: LoraSettings | None = None,
    *,
    dev_score: Callable[[Backend], float] | None = None,
    must_write: str = "",
) -> LoraRun:
    """Train an adapter for `base` into `folder`, which `open_backend` then opens.

    `dev_score` is called after each epoch and each quarter of a time budget, and the adapter with
    the highest score is the one kept. The same call resumes a stopped run, and returns at once
    from a finished one. A tokenizer that cannot write the text `must_write` is refused.
    """
    require_extra("models", "torch", "transformers", "peft", "accelerate")
    settings = settings or LoraSettings()
    if not examples:
        raise InputError("there is nothing to train on; give at least one example")
    if Path(base).is_dir():
        base = str(Path(base).resolve())
    digest = hashlib.sha256(json.dumps([base, asdict(settings), examples]).encode()).hexdigest()
    run = LoraRun.of(folder, digest)
    if run.finished:
        log.info("%s is already trained", folder)
        return run

    from yiming.llm.local import ADAPTER_CONFIG, LocalModel
    from yiming.llm.trainer import tokenized, train

    if Path(base, ADAPTER_CONFIG).is_file():
        raise InputError(f"{base} is itself an adapter; give its base model")
    model = LocalModel.load(base, training=True)
    if not model.can_write(must_write):
        raise InputError(
            f"the tokenizer of {base} cannot write {must_write}; "
            "choose a base model that knows this script, such as Qwen"
        )
    rows = tokenized(model, examples)
    run.save(folder)
    return train(model, rows, folder, settings, run, dev_score)

"""A LoRA run on `transformers.Trainer`, with a time budget and the loss on the answers only."""

import copy
import math
import random
import shutil
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import peft
import torch
import transformers
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file

from yiming.errors import InputError, YimingError
from yiming.formats import atomic_path
from yiming.llm import decoding
from yiming.llm.backend import Backend
from yiming.llm.local import ADAPTER_WEIGHTS, LocalModel
from yiming.llm.lora_run import DevScore, LoraRun, LoraSettings
from yiming.progress import log

_IGNORED = -100
_SECONDS_BETWEEN_LINES = 10
_SECONDS_BETWEEN_CHECKPOINTS = 60
_BATCHES_SORTED_TOGETHER = 64
_EVALUATIONS_IN_A_BUDGET = 4
_LONGEST_WARMUP = 0.1
"""As a share of the run, which a time budget can make shorter than `warmup_steps`."""


class TokenizedExample(NamedTuple):
    prompt: list[int]
    answer: list[int]


def tokenized(model: LocalModel, examples: Sequence[tuple[str, str]]) -> list[TokenizedExample]:
    prompts, answers = zip(*examples, strict=True)
    rows = list(map(TokenizedExample, model.prompt_tokens(prompts), model.answer_tokens(answers)))
    for prompt, row in zip(prompts, rows, strict=True):
        if len(row.prompt) + len(row.answer) > model.context:
            raise InputError(
                f"an example is longer than the {model.context:,} tokens that the model "
                f"reads; remove the one that ends {prompt[-60:]!r}"
            )
    return rows


def train(
    model: LocalModel,
    rows: list[TokenizedExample],
    folder: Path,
    settings: LoraSettings,
    run: LoraRun,
    dev_score: Callable[[Backend], float] | None,
) -> LoraRun:
    """Train from the folder's last whole checkpoint, or from the start, and finish the run."""
    checkpoints = folder / "checkpoints"
    # The run's record is the last file of a checkpoint to be written.
    whole = [path.parent for path in checkpoints.glob(f"checkpoint-*/{LoraRun.FILE}")]
    last = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    if last:
        run = LoraRun.of(last, run.run)
        log.info("resuming at step %s", f"{run.steps:,}")
    torch.manual_seed(settings.seed)
    if model.network.device.type == "cpu":
        # On a CPU the fused kernel's backward pass is several times slower than plain products.
        model.network.set_attn_implementation("eager")
    # peft adds its layers to the network in place, so `model` answers with them.
    config = peft.LoraConfig(
        r=settings.rank, lora_alpha=2 * settings.rank, target_modules="all-linear"
    )
    tuned = peft.get_peft_model(model.network, config)
    # Dropout stays off. `Trainer` would visit every layer to turn it on again at each step.
    tuned.eval().train = lambda _=True: tuned
    batches = _Batches(rows, settings)
    monitor = _Monitor(run, settings, batches, folder, lambda: dev_score and dev_score(model))
    arguments = transformers.TrainingArguments(
        str(checkpoints),
        num_train_epochs=1,
        learning_rate=settings.learning_rate,
        seed=settings.seed,
        save_strategy="no",
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = _AnswerTrainer(tuned, arguments, train_dataset=batches, callbacks=[monitor])
    trainer.monitor = monitor
    trainer.remove_callback(transformers.PrinterCallback)
    if monitor.progress < 1:
        trainer.train(resume_from_checkpoint=str(last) if last else None)
    run.finished = True
    run.save(folder)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return run


class _Batches(torch.utils.data.Dataset[dict[str, Any]]):  # type: ignore[misc]
    """Every epoch's batches in a seeded order, each of rows of like length."""

    def __init__(self, rows: list[TokenizedExample], settings: LoraSettings) -> None:
        self._rows, self._settings = rows, settings
        self.per_epoch = math.ceil(len(rows) / settings.batch_size)
        self._epoch = lru_cache(maxsize=1)(self._shuffled)

    def __len__(self) -> int:
        return self.per_epoch * self._settings.epochs

    def __getitem__(self, step: int) -> dict[str, Any]:
        epoch, index = divmod(step, self.per_epoch)
        batch = self._epoch(epoch)[index]
        # `Trainer` takes a batch apart to move its tensors, so the rows go behind a function.
        return {"rows": lambda: batch}

    def _shuffled(self, epoch: int) -> list[list[TokenizedExample]]:
        shuffler, size = random.Random(f"{self._settings.seed} {epoch}"), self._settings.batch_size
        rows, batches = shuffler.sample(self._rows, len(self._rows)), []
        for start in range(0, len(rows), size * _BATCHES_SORTED_TOGETHER):
            pool = rows[start : start + size * _BATCHES_SORTED_TOGETHER]
            pool.sort(key=lambda row: len(row.prompt) + len(row.answer))
            batches += [pool[i : i + size] for i in range(0, len(pool), size)]
        return shuffler.sample(batches, len(batches))


class _Monitor(transformers.TrainerCallback):  # type: ignore[misc]
    """Keeps the run's record: it ends the time budget, scores, and keeps the best adapter."""

    def __init__(
        self,
        run: LoraRun,
        settings: LoraSettings,
        batches: _Batches,
        folder: Path,
        score: Callable[[], float | None],
    ) -> None:
        self._run, self._settings, self._batches = run, settings, batches
        self._folder, self._score = folder, score
        self._budget = 60 * (settings.minutes or math.inf)
        self._logged = self._saved = run.seconds
        self._began = 0.0
        self.last_batch = 0, 0.0
        """The size and the loss of the batch just learned."""

    @property
    def progress(self) -> float:
        return max(self._run.steps / len(self._batches), self._run.seconds / self._budget)

    def share_of_peak_rate(self, step: int) -> float:
        """A linear warm-up and decay, by steps or by time, whichever ends the run first."""
        progress = min(1, max(step / len(self._batches), self.progress))
        warmed = max((step + 1) / max(1, self._settings.warmup_steps), progress / _LONGEST_WARMUP)
        return min(1, warmed) * (1 - progress)

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self._began = time.monotonic()

    def on_optimizer_step(self, *_: Any, **__: Any) -> None:
        # Before the next learning rate is set, so that a resumed run gets the same one.
        self._stage_before = self._stage()
        self._run.record(*self.last_batch, time.monotonic() - self._began)

    def on_step_end(self, _: Any, __: Any, control: Any, *, model: Any, **___: Any) -> None:
        run = self._run
        if run.seconds - self._logged >= _SECONDS_BETWEEN_LINES:
            self._logged = run.seconds
            left = run.seconds * max(0, 1 / self.progress - 1) / 60
            log.info("step %s: loss %.3f, %.1f min left", f"{run.steps:,}", run.loss, left)
        if is_new_stage := self._stage() != self._stage_before:
            self._evaluate(model)
        control.should_training_stop = self.progress >= 1
        is_due = is_new_stage or run.seconds - self._saved >= _SECONDS_BETWEEN_CHECKPOINTS
        control.should_save = is_due and not control.should_training_stop

    def on_save(self, arguments: Any, *_: Any, **__: Any) -> None:
        self._saved = self._run.seconds
        self._run.save(Path(arguments.output_dir, f"checkpoint-{self._run.steps}"))

    def _stage(self) -> tuple[int, int]:
        """The epoch, and the quarter of the time budget."""
        quarter = int(_EVALUATIONS_IN_A_BUDGET * self._run.seconds / self._budget)
        return self._run.steps // self._batches.per_epoch, quarter

    def _evaluate(self, tuned: Any) -> None:
        """Score the adapter as it stands, and keep it unless an earlier one scored higher."""
        run, score = self._run, self._score()
        run.evaluations.append(DevScore(run.steps, run.loss, score))
        if run.best.steps == run.steps:
            _save_adapter(tuned, self._folder)
        scored = "" if score is None else f", dev score {score:.4g}"
        log.info("epoch %.2f: loss %.3f%s", run.steps / self._batches.per_epoch, run.loss, scored)


class _AnswerTrainer(transformers.Trainer):  # type: ignore[misc]
    monitor: _Monitor

    def get_train_dataloader(self) -> Any:
        return torch.utils.data.DataLoader(self.train_dataset, collate_fn=itemgetter(0))

    def create_scheduler(self, *_: Any, **__: Any) -> Any:
        # A function, which a checkpoint leaves out; it would try to store a method's object.
        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: self.monitor.share_of_peak_rate(step)
        )
        return self.lr_scheduler

    def compute_loss(self, _: Any, inputs: Any, *__: Any, **___: Any) -> Any:
        """The adapter's weights are in float32 beside the base model's."""
        network, batch = self.model.get_base_model(), inputs["rows"]()
        is_halved = network.dtype == torch.bfloat16
        with (
            torch.autocast(network.device.type, torch.bfloat16, enabled=is_halved),
            disable_input_dtype_casting(network),
        ):
            loss = answer_loss(network, batch)
        if not loss.isfinite():
            raise YimingError("training diverged; start again with a lower learning rate")
        self.monitor.last_batch = len(batch), float(loss.detach())
        return loss


def answer_loss(network: Any, batch: list[TokenizedExample]) -> Any:
    """The mean cross-entropy of the answers' tokens. No logits are computed for the prompts."""
    answers = [row.answer for row in batch]
    if network.config.is_encoder_decoder:
        tokens, mask = decoding.padded([row.prompt for row in batch], "right", network.device)
        labels, _ = decoding.padded(answers, "right", network.device, _IGNORED)
        return network(input_ids=tokens, attention_mask=mask, labels=labels).loss
    labels, _ = decoding.padded(answers, "left", network.device, _IGNORED)
    rows = [row.prompt + row.answer[:-1] for row in batch]
    logits = decoding.read(network, rows, keep=labels.shape[1]).logits
    wanted = labels != _IGNORED
    return torch.nn.functional.cross_entropy(logits[wanted].float(), labels[wanted])


def _save_adapter(tuned: Any, folder: Path) -> None:
    """Write the adapter in peft's layout, which vLLM and llama.cpp's converter read too."""
    weights = peft.get_peft_model_state_dict(tuned, save_embedding_layers=False)
    with atomic_path(folder / ADAPTER_WEIGHTS) as path:
        save_file(weights, path, {"format": "pt"})
    config = copy.copy(tuned.active_peft_config)
    config.task_type = "SEQ_2_SEQ_LM" if tuned.config.is_encoder_decoder else "CAUSAL_LM"
    config.save_pretrained(folder)

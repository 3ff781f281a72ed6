"""The training loop, with weight averaging, checkpoints and resume."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import cross_entropy
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from yiming.errors import InputError
from yiming.formats import atomic_path
from yiming.llm.hardware import training_dtype
from yiming.progress import log
from yiming.training.compact.batches import PADDING, Sampler
from yiming.training.compact.muon import Muon
from yiming.training.compact.network import Network
from yiming.training.compact.settings import Schedule

_AVERAGE_EVERY = 5
_REPORT_EVERY = 50
_LENGTHS = {"cpu": (10, 13, 17, 22, 28, 36, 48), "cuda": (22,)}
"""Where a step's prompts are parted by length. Padding costs a CPU more, and batches a GPU."""


def fit(
    network: Network,
    sampler: Sampler,
    schedule: Schedule,
    checkpoint: Path,
    on_checkpoint: Callable[[Network], None] = lambda _: None,
) -> None:
    """Train `network`, going on from `checkpoint`, which ends up holding the finished weights."""
    fingerprint = repr((sampler.digest(), network.shape, schedule))
    saved = read_checkpoint(checkpoint, fingerprint) if checkpoint.exists() else {}
    network.to("cuda" if torch.cuda.is_available() else "cpu")

    def save(state: dict[str, Any], average: Network) -> None:
        write_checkpoint(checkpoint, fingerprint=fingerprint, **state)
        on_checkpoint(average)

    if "finished" not in saved:
        averaged = _train(network.train(), sampler, schedule, saved, save)
        saved = {"finished": averaged.half().state_dict()}
        write_checkpoint(checkpoint, fingerprint=fingerprint, **saved)
    network.eval().load_state_dict(saved["finished"])


def _train(
    network: Network,
    sampler: Sampler,
    schedule: Schedule,
    saved: dict[str, Any],
    save: Callable[[dict[str, Any], Network], None],
) -> Network:
    """Take the steps after those in `saved`, and return the averaged weights."""
    optimisers = _optimisers(network)
    horizon = max(0.05 * schedule.steps / _AVERAGE_EVERY, 1.0)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / horizon))
    halfway = copy.deepcopy(network)
    state = {"network": network, "average": average, "halfway": halfway, **optimisers}
    if first := saved.get("step", 0):
        log.info("Resuming at step %d", first)
        for name, part in state.items():
            part.load_state_dict(saved[name])
    started, losses = time.monotonic(), []
    for step in range(first, schedule.steps):
        torch.manual_seed(schedule.seed + step)
        losses.append(_accumulate_gradients(network, sampler, step, schedule))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers.values():
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step)
            optimiser.step()
            optimiser.zero_grad()
        done = step + 1
        if (schedule.steps - done) % _AVERAGE_EVERY == 0:
            average.update_parameters(network)
        if done == schedule.steps // 2:
            halfway.load_state_dict(average.module.state_dict())
        if done % _REPORT_EVERY == 0:
            left = (time.monotonic() - started) * (schedule.steps - done) / (done - first) / 60
            loss = float(torch.stack(losses[-_REPORT_EVERY:]).mean())
            log.info("Step %d of %d: loss %.3f, %.0f min left", done, schedule.steps, loss, left)
        if done % schedule.checkpoint_every == 0 and done < schedule.steps:
            parts = {name: part.state_dict() for name, part in state.items()}
            save({"step": done, **parts}, average.module)
    averaged: Network = average.module
    for weights, earlier in zip(averaged.parameters(), halfway.parameters(), strict=True):
        weights.detach().lerp_(earlier.detach(), schedule.halfway_share)
    return averaged


def _optimisers(network: Network) -> dict[str, torch.optim.Optimizer]:
    """Muon for the layers' matrices, and AdamW for embeddings, norms and biases."""
    layers = [*network.encoder.parameters(), *network.decoder.parameters()]
    matrices = [weights for weights in layers if weights.ndim == 2]
    others = [w for w in network.parameters() if all(w is not matrix for matrix in matrices)]
    return {
        "muon": Muon(matrices, weight_decay=0.1),
        "adam": torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    }


@contextmanager
def fast_arithmetic(device: torch.device) -> Iterator[None]:
    """bfloat16 where it is native, and the attention kernel that suits short sequences."""
    half = training_dtype() is torch.bfloat16
    # On a CPU, fused attention is several times slower on names than the plain kind.
    kernels = [SDPBackend.EFFICIENT_ATTENTION] * (device.type == "cuda") + [SDPBackend.MATH]
    with torch.autocast(device.type, torch.bfloat16, enabled=half), sdpa_kernel(kernels):
        yield


def _accumulate_gradients(
    network: Network, sampler: Sampler, step: int, schedule: Schedule
) -> Tensor:
    """Back-propagate one step's examples. Returns the loss for a character."""
    device = network.source.weight.device
    batches = list(sampler.batches(schedule.seed, step, schedule.batch, _LENGTHS[device.type]))
    characters = sum(int((answers[:, 1:] != PADDING).sum()) for _, answers in batches)
    losses = []
    with fast_arithmetic(device):
        for prompts, answers in [(p.to(device), a.to(device)) for p, a in batches]:
            logits = network(prompts, answers[:, :-1]).flatten(0, 1)
            expected = answers[:, 1:].flatten()
            losses.append(
                cross_entropy(
                    logits, expected, ignore_index=PADDING, reduction="sum", label_smoothing=0.05
                )
            )
    loss = torch.stack(losses).sum() / characters
    loss.backward()
    network.source.weight.grad = network.source.weight.grad.to_dense()
    return loss.detach()


def write_checkpoint(checkpoint: Path, **contents: Any) -> None:
    with atomic_path(checkpoint) as temporary:
        torch.save(contents, temporary)


def read_checkpoint(checkpoint: Path, fingerprint: str) -> dict[str, Any]:
    saved: dict[str, Any] = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if saved["fingerprint"] != fingerprint:
        raise InputError(
            f"{checkpoint} is from a run with other data or settings; "
            "repeat that command, or choose another output folder"
        )
    return saved

"""A LoRA adapter in training: its steps, its checkpoint and its files."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import peft
import torch
from peft.helpers import disable_input_dtype_casting
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from yiming.errors import InputError, YimingError
from yiming.llm import decoding
from yiming.llm.local import ADAPTER_CONFIG, ADAPTER_WEIGHTS, LocalModel
from yiming.llm.training_state import State

_IGNORED = -100


class Tokens(NamedTuple):
    """One example as the network reads it."""

    prompt: list[int]
    answer: list[int]


class Adapter:
    """Low-rank weights in float32 on every linear layer of a frozen base model."""

    def __init__(self, base: str, folder: Path, rank: int, seed: int) -> None:
        if Path(base, ADAPTER_CONFIG).is_file():
            raise InputError(f"{base} is itself an adapter; give its base model")
        self.model = LocalModel.load(base, training=True)
        self._folder = folder
        self._checkpoint = folder / "checkpoint.safetensors"
        torch.manual_seed(seed)
        network = self.model.network
        if network.device.type == "cpu":
            # On a CPU the fused kernel's backward pass is several times slower than plain products.
            network.set_attn_implementation("eager")
        # peft adds its layers to the network in place, so `self.model` answers with them.
        config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        self._tuned = peft.get_peft_model(network, config)
        self._weights = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0, fused=True)

    def tokens(self, examples: Sequence[tuple[str, str]]) -> list[Tokens]:
        prompts, answers = zip(*examples, strict=True)
        rows = list(
            map(Tokens, self.model.prompt_tokens(prompts), self.model.answer_tokens(answers))
        )
        for prompt, row in zip(prompts, rows, strict=True):
            if len(row.prompt) + len(row.answer) > self.model.context:
                raise InputError(
                    f"an example is longer than the {self.model.context:,} tokens that the model "
                    f"reads; remove the one that ends {prompt[-60:]!r}"
                )
        return rows

    def step(self, batch: list[Tokens], learning_rate: float) -> float:
        """Learn from one batch, and return its loss. Dropout stays off, so a run is repeatable."""
        network = self.model.network
        halved = network.dtype == torch.bfloat16
        with (
            torch.autocast(network.device.type, torch.bfloat16, enabled=halved),
            disable_input_dtype_casting(network),
        ):
            loss = answer_loss(network, batch)
        if not loss.isfinite():
            raise YimingError("training diverged; start again with a lower learning rate")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0, foreach=True)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return float(loss.detach())

    def save(self) -> None:
        """Write the adapter in peft's layout, which vLLM and llama.cpp's converter read too."""
        weights = peft.get_peft_model_state_dict(self._tuned, save_embedding_layers=False)
        _save_tensors(weights, self._folder / ADAPTER_WEIGHTS, {"format": "pt"})
        config = copy.copy(self._tuned.active_peft_config)
        is_causal = not self.model.network.config.is_encoder_decoder
        config.task_type = "CAUSAL_LM" if is_causal else "SEQ_2_SEQ_LM"
        config.save_pretrained(self._folder)

    def checkpoint(self, state: State) -> None:
        """Write weights, optimiser and `state` as one file, so that they cannot disagree."""
        tensors = {f"weight/{name}": weight.detach() for name, weight in self._weights.items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": moment for name, moment in moments.items()}
        _save_tensors(tensors, self._checkpoint, {"state": state.dumps()})

    def resume(self) -> State | None:
        """Take up the folder's checkpoint, if it has one."""
        if not self._checkpoint.exists():
            return None
        try:
            tensors = load_file(self._checkpoint)
            with safe_open(self._checkpoint, "pt") as file:
                state = State.parse(file.metadata()["state"], self._checkpoint)
        except SafetensorError:
            raise InputError(f"{self._checkpoint} is damaged; delete it to start again") from None
        optimiser = self._optimiser.state_dict()
        for key, tensor in tensors.items():
            owner, name = key.split("/")
            if owner == "weight":
                self._weights[name].data.copy_(tensor)
            else:
                optimiser["state"].setdefault(int(owner), {})[name] = tensor
        self._optimiser.load_state_dict(optimiser)
        return state

    def discard_checkpoint(self) -> None:
        self._checkpoint.unlink(missing_ok=True)


def answer_loss(network: Any, batch: list[Tokens]) -> Any:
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


def _save_tensors(tensors: dict[str, Any], path: Path, metadata: dict[str, str]) -> None:
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, metadata)
    partial.replace(path)

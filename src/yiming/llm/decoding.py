"""Batched forward passes and greedy decoding that do no work twice.

Prompts begin alike: the chat template and the instruction are often most of their tokens. Where
the architecture allows, that beginning is read once for a batch, in training too, and a row that
has ended leaves its batch. Other architectures go through `generate`.
"""

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache, DynamicLayer, LogitsProcessorList

Output = list[tuple[int, float]]
"""The tokens written for one prompt, each with its log-probability."""


class NetworkState(NamedTuple):
    """A causal network's state after a batch of rows."""

    logits: Any
    cache: Any
    mask: Any


def padded(rows: Sequence[list[int]], side: str, device: Any, value: int = 0) -> tuple[Any, Any]:
    """Rows as one tensor, padded on the "left" or "right", and its attention mask."""
    tensors = [torch.tensor(row) for row in rows]
    tokens = torch.nn.utils.rnn.pad_sequence(tensors, True, -1, side).to(device)
    return tokens.masked_fill(tokens < 0, value), (tokens >= 0).long()


def read(network: Any, rows: Sequence[list[int]], keep: int) -> NetworkState:
    """Run a causal network over `rows`, with logits for the last `keep` positions of each."""
    cache = DynamicCache(config=network.config) if _is_plain(network) else None
    shared = 0
    if cache is not None and len(rows) > 1:
        columns = zip(*(row[:-keep] for row in rows), strict=False)
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    tokens, mask = padded([row[shared:] for row in rows], "left", network.device)
    if cache is not None and shared:
        start = torch.tensor([rows[0][:shared]], device=network.device)
        _continue(network, start, cache, torch.ones_like(start), keep=1)
        cache.batch_repeat_interleave(len(rows))
        mask = torch.cat([mask.new_ones(len(rows), shared), mask], dim=1)
    return _continue(network, tokens, cache, mask, keep)


def greedy(network: Any, rows: list[list[int]], stops: list[int], limit: int) -> list[Output]:
    """The likeliest token after each row, again and again, up to a stop or `limit` tokens."""
    with torch.inference_mode():
        return (_step_by_step if _is_plain(network) else _generate)(network, rows, stops, limit)


def _step_by_step(
    network: Any, rows: list[list[int]], stops: list[int], limit: int
) -> list[Output]:
    outputs: list[Output] = [[] for _ in rows]
    active = outputs
    logits, cache, mask = read(network, rows, keep=1)
    while True:
        scores, tokens = logits[:, -1].float().log_softmax(-1).max(-1)
        for output, token, score in zip(active, tokens.tolist(), scores.tolist(), strict=True):
            output.append((token, score))
        going = [i for i, output in enumerate(active) if output[-1][0] not in stops]
        if not going or len(active[0]) == limit:
            return outputs
        if len(going) < len(active):
            active, tokens, mask = [active[i] for i in going], tokens[going], mask[going]
            cache.batch_select_indices(torch.tensor(going, device=network.device))
        mask = torch.cat([mask, mask.new_ones(len(active), 1)], dim=1)
        logits, cache, mask = _continue(network, tokens[:, None], cache, mask, keep=1)


def _is_plain(network: Any) -> bool:
    """Whether this is a decoder with full attention, to which padding inside a row is unseen."""
    return (
        not network.config.is_encoder_decoder
        and {"position_ids", "logits_to_keep"} <= _parameters(network)
        and bool({"past_key_values", "cache"} & _parameters(network))
        and all(type(layer) is DynamicLayer for layer in DynamicCache(config=network.config).layers)
    )


def _parameters(network: Any) -> set[str]:
    return set(inspect.signature(network.forward).parameters)


def _continue(network: Any, tokens: Any, cache: Any, mask: Any, keep: int) -> NetworkState:
    optional = {
        "position_ids": (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :],
        # transformers is renaming this argument, so an architecture takes one or the other.
        "past_key_values": cache,
        "cache": cache,
        # Given a count, a model slices, and PyTorch then copies the output layer for every row.
        "logits_to_keep": torch.arange(-keep, 0, device=tokens.device),
    }
    accepted = {name: optional[name] for name in optional.keys() & _parameters(network)}
    result = network(input_ids=tokens, attention_mask=mask, use_cache=cache is not None, **accepted)
    return NetworkState(result.logits[:, -keep:], cache, mask)


def _generate(network: Any, rows: list[list[int]], stops: list[int], limit: int) -> list[Output]:
    side = "right" if network.config.is_encoder_decoder else "left"
    tokens, mask = padded(rows, side, network.device)
    steps = []

    def record(_: Any, logits: Any) -> Any:
        scores, best = logits.log_softmax(-1).max(-1)
        steps.append(zip(best.tolist(), scores.tolist(), strict=True))
        return logits

    # A checkpoint's own settings may ask for sampling, or forbid the repeats that names have.
    network.generate(
        input_ids=tokens,
        attention_mask=mask,
        logits_processor=LogitsProcessorList([record]),
        max_new_tokens=limit + 1,
        eos_token_id=stops,
        do_sample=False,
        num_beams=1,
        min_length=0,
        no_repeat_ngram_size=0,
        repetition_penalty=1.0,
    )
    outputs: list[Output] = [[] for _ in rows]
    # One step more than the limit was taken, since some models force a stop at the last.
    for step in steps[:limit]:
        for output, written in zip(outputs, step, strict=True):
            if not output or output[-1][0] not in stops:
                output.append(written)
    return outputs

"""Beam search by several networks at once, which CTranslate2 cannot do."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from yiming.training.compact.batches import END, PADDING, START, UNKNOWN, padded, trimmed
from yiming.training.compact.loop import fast_arithmetic
from yiming.training.compact.network import Network

_BATCH = {"cpu": 128, "cuda": 4096}
_LONGEST_ANSWER = 16
_IMPOSSIBLE = -1e4


def search_together(
    networks: Sequence[Network], prompts: Sequence[list[int]], target: Sequence[str], beams: int
) -> list[dict[str, float]]:
    """Each prompt's likeliest answers with their log chances, by the mean of the networks'."""
    device = networks[0].source.weight.device
    order = sorted(range(len(prompts)), key=lambda row: len(prompts[row]))
    found: list[dict[str, float]] = [{} for _ in prompts]
    size = _BATCH[device.type]
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        batch = trimmed(padded([prompts[row] for row in rows])).to(device)
        with torch.no_grad(), fast_arithmetic(device):
            answers, scores = _search_batch(networks, batch, beams)
        for row, texts, chances in zip(rows, answers.tolist(), scores.tolist(), strict=True):
            for tokens, chance in zip(texts, chances, strict=True):
                if END in tokens[2:] and chance > _IMPOSSIBLE:
                    found[row]["".join(target[t] for t in tokens[1 : tokens.index(END)])] = chance
    return found


def _search_batch(
    networks: Sequence[Network], prompts: Tensor, beams: int
) -> tuple[Tensor, Tensor]:
    """Tokens by [prompt, beam, position] and log chances by [prompt, beam], best first."""
    encoded = [network.encode(prompts) for network in networks]
    answers = prompts.new_full((len(prompts), beams, 1), START)
    scores = torch.full(answers.shape[:2], _IMPOSSIBLE, device=prompts.device)
    scores[:, 0] = 0.0
    for _ in range(_LONGEST_ANSWER):
        row, beam = (answers != END).all(-1).nonzero(as_tuple=True)
        if not len(row):
            break
        each = [
            network.decode(answers[row, beam], memory[row], padding[row])[:, -1].float()
            for network, (memory, padding) in zip(networks, encoded, strict=True)
        ]
        mean = torch.stack(each).log_softmax(-1).logsumexp(0) - math.log(len(networks))
        mean[:, [PADDING, START, UNKNOWN]] = _IMPOSSIBLE
        # A finished answer goes on with padding, at no cost.
        following = mean.new_full((*scores.shape, mean.size(-1)), _IMPOSSIBLE)
        following[:, :, PADDING] = 0.0
        following[row, beam] = mean
        scores, best = (scores[:, :, None] + following).flatten(1).topk(beams)
        kept = (best // mean.size(-1))[:, :, None].expand_as(answers)
        answers = torch.cat([answers.gather(1, kept), (best % mean.size(-1))[:, :, None]], -1)
    return answers, scores

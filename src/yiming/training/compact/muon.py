"""The Muon optimiser (Jordan et al., 2024), which orthogonalises each matrix's update.

PyTorch's own always computes in bfloat16, which is over ten times slower on a CPU without it.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from yiming.llm.hardware import training_dtype

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ITERATIONS = 5
_ADAM_RMS = 0.2
"""Updates are scaled to the size of AdamW's, so that one learning rate serves both."""


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self) -> None:
        """Update every matrix, those of one shape together."""
        [group] = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            gradients = torch.stack([matrix.grad for matrix in matrices])
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(gradients.lerp(momentum, _MOMENTUM))
            decay = 1 - group["lr"] * group["weight_decay"]
            size = group["lr"] * _ADAM_RMS * max(shape) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.detach().mul_(decay).sub_(update, alpha=size)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix with its singular values brought near 1."""
    if matrices.size(1) > matrices.size(2):
        return _orthogonalised(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    norms = matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    result = (matrices / norms).to(training_dtype())
    for _ in range(_ITERATIONS):
        gram = result @ result.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        result = torch.baddbmm(result, polynomial, result, beta=a)
    return result

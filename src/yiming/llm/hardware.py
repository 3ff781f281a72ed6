"""The quickest arithmetic that this machine has."""

from typing import Any

import torch


def training_dtype() -> Any:
    """bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = not torch.accelerator.is_available() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32

"""The compact model's network: PyTorch's Transformer, with the details that CTranslate2 shares."""

import torch
from torch import Tensor, nn

from yiming.engines.compact.vocabulary import LONGEST_PROMPT
from yiming.training.compact.batches import PADDING
from yiming.training.compact.settings import Schedule, Shape


class PooledDropout(nn.Module):  # type: ignore[misc]
    """Dropout that cuts its masks from one stored run; drawing them is slow on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate
        self.register_buffer("pool", (torch.rand(1 << 23) >= rate) / (1 - rate), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        if values.is_cuda or values.numel() >= len(self.pool):
            return nn.functional.dropout(values, self._rate)
        start = int(torch.randint(len(self.pool) - values.numel(), ()))
        return values * self.pool[start : start + values.numel()].view(values.shape)


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, shape: Shape, source_size: int, target_size: int, dropout: float) -> None:
        super().__init__()
        self.shape = shape
        self.source = nn.Embedding(source_size, shape.width, sparse=True)
        self.target = nn.Embedding(target_size, shape.width)
        self.positions = nn.Embedding(LONGEST_PROMPT, shape.width)
        for embedding in (self.source, self.target):
            nn.init.normal_(embedding.weight, std=0.5 * shape.width**-0.5)
        nn.init.normal_(self.positions.weight, std=0.5)
        sizes = (shape.width, shape.heads, shape.feed_forward)
        style = {"dropout": 0.0, "batch_first": True, "norm_first": True}
        self.dropout = PooledDropout(dropout)
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(*sizes, **style) for _ in range(shape.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            nn.TransformerDecoderLayer(*sizes, **style) for _ in range(shape.decoder_layers)
        )
        for layer in (*self.encoder, *self.decoder):
            layer.dropout1 = layer.dropout2 = layer.dropout3 = self.dropout
        self.encoder_norm = nn.LayerNorm(shape.width)
        self.decoder_norm = nn.LayerNorm(shape.width)

    def forward(self, prompt: Tensor, answer: Tensor) -> Tensor:
        """Logits for the character after each of `answer`'s."""
        return self.decode(answer, *self.encode(prompt))

    def encode(self, prompt: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's output, and where the prompt is padding."""
        padding = prompt == PADDING
        memory = self._embed(self.source, prompt)
        for layer in self.encoder:
            memory = layer(memory, src_key_padding_mask=padding)
        return self.encoder_norm(memory), padding

    def decode(self, answer: Tensor, memory: Tensor, padding: Tensor) -> Tensor:
        causal = nn.Transformer.generate_square_subsequent_mask(answer.size(1), answer.device)
        state = self._embed(self.target, answer)
        for layer in self.decoder:
            state = layer(
                state, memory, causal, memory_key_padding_mask=padding, tgt_is_causal=True
            )
        return nn.functional.linear(self.decoder_norm(state), self.target.weight)

    def _embed(self, embedding: nn.Embedding, tokens: Tensor) -> Tensor:
        scaled = embedding(tokens) * self.shape.width**0.5
        return self.dropout(scaled + self.positions.weight[: tokens.size(1)])


def new_network(shape: Shape, source_size: int, target_size: int, schedule: Schedule) -> Network:
    """A network with random weights, which depend on the schedule's seed alone."""
    torch.manual_seed(schedule.seed)
    return Network(shape, source_size, target_size, schedule.dropout)

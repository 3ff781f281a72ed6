"""Sentence and token vectors from a sentence-transformers model, in one pass on the CPU.

A model is converted once to CTranslate2 int8 and kept in the user's cache; after that, encoding
needs neither PyTorch nor the network. Rows are quantised one by one and never padded, so a text's
vectors do not depend on the rest of its batch.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from yiming.errors import require_extra
from yiming.evaluation.encoders.conversion import converted_model
from yiming.evaluation.text.batching import sized_batches
from yiming.evaluation.text.word_breaks import rejoined
from yiming.machine import cores
from yiming.progress import track

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
LABSE_LAYERS = 8
"""Checks and quality models read LaBSE's eighth layer, which matches words better than its last."""
_LABSE_VOCABULARY = 501_153
LABSE_LANGUAGES = frozenset(
    """af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd
    gl gu ha haw he hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi
    mk ml mn mr ms mt my nb ne nl nn no ny or pa pl pt ro ru rw si sk sl sm sn so sq sr st su sv sw
    ta te tg th tk tl tr tt ug uk ur uz vi wo xh yi yo zh zu""".split()  # noqa: SIM905
)
"""The languages that it was trained on. In any other, a right translation looks unrelated."""

_TOKENS_PER_BATCH = 384
_CHARACTERS_PER_CHUNK = 100_000
_TOKENS_REMEMBERED = 500_000
Floats = NDArray[np.float32]
Result = TypeVar("Result")
_Window = tuple[int, ...]
"""The token ids that the model reads at once."""


@dataclass(frozen=True)
class Encoding:
    """One text. `vector` and each row of `tokens` have unit length, so products are cosines.

    `tokens`, `ids` and `spans` (start and end in the text) have a row for each subword, the
    model's own markers left out; an empty text has none.
    """

    vector: Floats
    tokens: Floats
    ids: NDArray[np.int32]
    spans: NDArray[np.int32]


class Encoder:
    """A hub model's name or a folder. `layers` keeps only that many of the first layers."""

    def __init__(self, model: str = DEFAULT_ENCODER, *, layers: int | None = None) -> None:
        folder = converted_model(model, layers)
        require_extra("models", "tokenizers")
        from tokenizers import Regex, Tokenizer, pre_tokenizers

        settings = json.loads((folder / "encoder.json").read_text(encoding="utf-8"))
        self.name = model
        self.is_calibrated = layers == LABSE_LAYERS and _is_labse(model)
        """Whether this is the encoder that the shipped thresholds and weights were fitted to."""
        self._workers = cores()
        self._memory: dict[_Window, tuple[Floats, Floats]] | None = None
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(Tokenizer.from_file, str(folder / "tokenizer.json"))
            if (folder / "model.bin").exists():
                self._forward = _int8_forward(str(folder), settings["pooling"], self._workers)
            else:
                self._forward, self._workers = _torch_forward(model), 1
        self._tokenizer = tokenizer.result()
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        if longest := getattr(self._tokenizer.model, "max_input_chars_per_word", None):
            # WordPiece reads a longer run of letters, which is usual in Thai, as one unknown token.
            split = pre_tokenizers.Split(Regex(f".{{{longest}}}"), "isolated")
            self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [self._tokenizer.pre_tokenizer, split]
            )
        self._window = settings["max_tokens"] - self._tokenizer.num_special_tokens_to_add(False)
        marked = self._tokenizer.encode("a")
        inside = np.flatnonzero(np.array(marked.special_tokens_mask) == 0)
        self._opening, self._closing = marked.ids[: inside[0]], marked.ids[inside[-1] + 1 :]

    def knows(self, *languages: str) -> bool:
        """False if the encoder is known not to read one of these languages."""
        return not self.is_calibrated or LABSE_LANGUAGES.issuperset(languages)

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """Encode each distinct text once. Token vectors are large: use `map` for many texts.

        A text longer than the model reads is encoded in equal windows, whose tokens are joined
        and whose sentence vectors are averaged.
        """
        distinct = list(dict.fromkeys(texts))
        joined = [rejoined(text) for text in distinct]
        tokenised = self._tokenizer.encode_batch([t for t, _ in joined], add_special_tokens=False)
        windows = [self._windows(tokens.ids) for tokens in tokenised]
        vectors = self._recall({window for parts in windows for window in parts})
        encodings = {
            text: Encoding(
                unit_length(np.sum([vectors[part][0] for part in parts], axis=0)),
                np.concatenate([vectors[part][1] for part in parts]),
                np.array(tokens.ids, np.int32),
                _spans(tokens.offsets, places),
            )
            for text, (_, places), tokens, parts in zip(
                distinct, joined, tokenised, windows, strict=True
            )
        }
        return [encodings[text] for text in texts]

    def map(
        self, function: Callable[[int, list[Encoding]], Result], rows: Sequence[Sequence[str]]
    ) -> list[Result]:
        """`function(index, encodings of the row's texts)` for each row, in bounded memory.

        Rows that begin with the same text are encoded together, so put the source first.
        """
        results: dict[int, Result] = {}
        order = sorted(range(len(rows)), key=lambda row: (len(rows[row][0]), rows[row][0]))
        order = order[::-1]  # The slowest first, so that the time left is never understated.
        chunks = sized_batches(order, lambda row: sum(map(len, rows[row])), _CHARACTERS_PER_CHUNK)
        for chunk in track(chunks, "encoding", len(rows), len):
            encodings = iter(self.encode([text for row in chunk for text in rows[row]]))
            for row in chunk:
                results[row] = function(row, [next(encodings) for _ in rows[row]])
        return [results[row] for row in range(len(rows))]

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Within this block, a text is encoded only once for all callers, up to about 1.5 GB."""
        outer, self._memory = self._memory, self._memory or {}
        try:
            yield
        finally:
            self._memory = outer

    def _recall(self, windows: set[_Window]) -> dict[_Window, tuple[Floats, Floats]]:
        if self._memory is None:
            return self._run(windows)
        known = {window: self._memory[window] for window in windows & self._memory.keys()}
        new = self._run(windows - known.keys())
        if sum(map(len, self._memory)) < _TOKENS_REMEMBERED:
            self._memory |= new
        return known | new

    def _windows(self, ids: list[int]) -> list[_Window]:
        count = max(1, -(-len(ids) // self._window))
        return [
            tuple(ids[i * len(ids) // count : (i + 1) * len(ids) // count]) for i in range(count)
        ]

    def _run(self, windows: set[_Window]) -> dict[_Window, tuple[Floats, Floats]]:
        """The sentence vector and token vectors of each window, batched by length."""
        start = len(self._opening)

        def run_batch(batch: list[_Window]) -> list[tuple[Floats, Floats]]:
            vectors, states = self._forward(
                [[*self._opening, *ids, *self._closing] for ids in batch]
            )
            return [
                (vector, unit_length(state[start : start + len(ids)]))
                for ids, vector, state in zip(batch, unit_length(vectors), states, strict=True)
            ]

        ordered = sorted(windows, key=lambda ids: (-len(ids), ids))
        batches = [
            batch
            for _, alike in groupby(ordered, len)
            for batch in sized_batches(alike, lambda ids: len(ids) + 2, _TOKENS_PER_BATCH)
        ]
        with ThreadPoolExecutor(self._workers) as pool:
            done = pool.map(run_batch, batches)
            return dict(zip(ordered, (pair for batch in done for pair in batch), strict=True))


def load_encoder(model: str = DEFAULT_ENCODER, layers: int | None = None) -> Encoder:
    """The process's one copy of an encoder: by default LaBSE's first layers, or all of another."""
    return load_layers(model, layers or usual_layers(model))


@cache
def load_layers(model: str, layers: int | None, /) -> Encoder:
    """The process's one copy of an encoder's first layers; of all of them for None."""
    return Encoder(model, layers=layers)


def usual_layers(model: str) -> int | None:
    return LABSE_LAYERS if _is_labse(model) else None


def _is_labse(model: str) -> bool:
    """Whether a model is LaBSE, by its name on the hub or as a copy in a folder."""
    try:
        config = json.loads(Path(model, "config.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return model == DEFAULT_ENCODER
    return isinstance(config, dict) and config.get("vocab_size") == _LABSE_VOCABULARY


def _spans(offsets: list[tuple[int, int]], places: Sequence[int]) -> NDArray[np.int32]:
    """Token offsets in a rejoined text, as spans in the original one."""
    if not isinstance(places, range):
        offsets = [(places[start], places[end - 1] + 1) for start, end in offsets]
    return np.array(offsets, np.int32).reshape(-1, 2)


_Forward = Callable[[list[list[int]]], tuple[Floats, Floats]]
"""From token ids to sentence vectors and token states, for texts of one length."""


def _int8_forward(folder: str, pooling: str, workers: int) -> _Forward:
    import ctranslate2

    model = ctranslate2.Encoder(folder, compute_type="int8", inter_threads=workers, intra_threads=1)
    with np.load(f"{folder}/dense.npz") as stored:
        dense = {name: stored[name] for name in stored}

    def forward(batch: list[list[int]]) -> tuple[Floats, Floats]:
        states = np.array(model.forward_batch(batch).last_hidden_state)
        vectors = states[:, 0] if pooling == "cls" else states.mean(1)
        if dense:
            # einsum stays on this thread, where BLAS would start threads of its own.
            vectors = np.tanh(np.einsum("bi,oi->bo", vectors, dense["weight"]) + dense["bias"])
        return vectors, states

    return forward


def _torch_forward(name: str) -> _Forward:
    """For architectures and heads that CTranslate2 does not run."""
    import torch
    from sentence_transformers import SentenceTransformer

    model: Any = SentenceTransformer(name).eval()

    def forward(batch: list[list[int]]) -> tuple[Floats, Floats]:
        ids = torch.tensor(batch, device=model.device)
        with torch.inference_mode():
            output = model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})
        vectors, states = output["sentence_embedding"], output["token_embeddings"]
        return vectors.float().cpu().numpy(), states.float().cpu().numpy()

    return forward


def unit_length(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths

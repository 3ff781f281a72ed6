"""The network's weights in CTranslate2's format."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.model_spec import visit_spec
from torch import Tensor, nn

from yiming.engines.compact.runtime import SHORTLIST
from yiming.engines.manifest import damaged
from yiming.errors import InputError
from yiming.training.compact.network import Network

_FILE_VERSION = 6


def export_network(network: Network, source: list[str], target: list[str], folder: Path) -> None:
    """Write the network with its two vocabularies, in 8-bit integers."""
    spec = _specification(network)
    for holder, attribute, weights in _slots(spec, network):
        setattr(holder, attribute, weights.detach().float().cpu().numpy().copy())
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.config.layer_norm_epsilon = network.encoder_norm.eps
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))


def write_shortlist(characters: Iterable[str], folder: Path) -> None:
    """Write the one line of a vocabulary map that holds for every prompt, and so for any batch."""
    (folder / SHORTLIST).write_bytes(f"\t{' '.join(sorted(characters))}\n".encode())


def read_shortlist(folder: Path) -> set[str] | None:
    path = folder / SHORTLIST
    return set(path.read_text(encoding="utf-8").split()) if path.exists() else None


def _slots(spec: Any, network: Network) -> Iterator[tuple[Any, str, Tensor]]:
    """Each place in the specification, and the weights that belong there."""
    yield spec.encoder.embeddings[0], "weight", network.source.weight
    yield spec.decoder.embeddings, "weight", network.target.weight
    yield spec.decoder.projection, "weight", network.target.weight
    for stack, norm in ((spec.encoder, network.encoder_norm), (spec.decoder, network.decoder_norm)):
        yield stack.position_encodings, "encodings", network.positions.weight
        yield from _norm(stack.layer_norm, norm)
    for slot, layer in zip(spec.encoder.layer, network.encoder, strict=True):
        yield from _attention(slot.self_attention, layer.norm1, layer.self_attn)
        yield from _feed_forward(slot.ffn, layer.norm2, layer)
    for slot, layer in zip(spec.decoder.layer, network.decoder, strict=True):
        yield from _attention(slot.self_attention, layer.norm1, layer.self_attn)
        yield from _attention(slot.attention, layer.norm2, layer.multihead_attn)
        yield from _feed_forward(slot.ffn, layer.norm3, layer)


def _norm(slot: Any, norm: nn.LayerNorm) -> Iterator[tuple[Any, str, Tensor]]:
    yield slot, "gamma", norm.weight
    yield slot, "beta", norm.bias


def _linear(slot: Any, weight: Tensor, bias: Tensor) -> Iterator[tuple[Any, str, Tensor]]:
    yield slot, "weight", weight
    yield slot, "bias", bias


def _attention(
    slot: Any, norm: nn.LayerNorm, attention: nn.MultiheadAttention
) -> Iterator[tuple[Any, str, Tensor]]:
    """Self-attention has one input projection; cross-attention keeps the query's apart."""
    yield from _norm(slot.layer_norm, norm)
    *inputs, output = slot.linear
    width = attention.embed_dim
    rows = [slice(None)] if len(inputs) == 1 else [slice(width), slice(width, None)]
    for linear, part in zip(inputs, rows, strict=True):
        yield from _linear(linear, attention.in_proj_weight[part], attention.in_proj_bias[part])
    yield from _linear(output, attention.out_proj.weight, attention.out_proj.bias)


def _feed_forward(slot: Any, norm: nn.LayerNorm, layer: Any) -> Iterator[tuple[Any, str, Tensor]]:
    yield from _norm(slot.layer_norm, norm)
    yield from _linear(slot.linear_0, layer.linear1.weight, layer.linear1.bias)
    yield from _linear(slot.linear_1, layer.linear2.weight, layer.linear2.bias)


def import_network(network: Network, folder: Path) -> None:
    """Fill a network from an exported one. Embedding rows past the stored ones are kept."""
    try:
        stored = _read_variables(folder / "model.bin")
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise damaged(folder, error) from None
    spec = _specification(network)
    scopes: dict[int, str] = {}
    visit_spec(spec, lambda holder, name, _: scopes.update({id(holder): name.rpartition("/")[0]}))
    for holder, attribute, weights in _slots(spec, network):
        name = f"{scopes[id(holder)]}/{attribute}"
        values = torch.tensor(stored[name], dtype=torch.float32)
        if f"{name}_scale" in stored:
            values /= torch.tensor(stored[f"{name}_scale"])[:, None]
        weights.detach()[: len(values)] = values


def _specification(network: Network) -> Any:
    shape = network.shape
    return TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), shape.heads)


def _read_variables(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a CTranslate2 model file, which the library writes but cannot hand back."""
    with path.open("rb") as file:

        def number(code: str) -> int:
            return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

        def text() -> str:
            return file.read(number("H"))[:-1].decode()

        if (version := number("I")) != _FILE_VERSION:
            raise InputError(
                f"{path} is in version {version} of CTranslate2's format, "
                f"and only version {_FILE_VERSION} can be adapted; upgrade Yiming"
            )
        text(), number("I")  # The architecture's name and revision.
        variables = {}
        for _ in range(number("I")):
            name = text()
            shape = [number("I") for _ in range(number("B"))]
            kind = ("float32", "int8", "int16", "int32", "float16")[number("B")]
            variables[name] = np.frombuffer(file.read(number("I")), kind).reshape(shape)
        aliases = [(text(), text()) for _ in range(number("I"))]
    for alias, name in aliases:
        variables[alias] = variables[name]
        if f"{name}_scale" in variables:
            variables[f"{alias}_scale"] = variables[f"{name}_scale"]
    return variables

"""Convert a sentence-transformers model, once, into the folder that `Encoder` loads."""

import hashlib
import json
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from yiming.errors import InputError, require_extra
from yiming.formats import fingerprint
from yiming.machine import cache_folder
from yiming.progress import log

_FORMAT_VERSION = 1
_INT8_ARCHITECTURES = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")


def converted_model(model: str, layers: int | None) -> Path:
    """The cached conversion of a hub model or a folder. A changed folder is converted anew."""
    identity: list[object] = [_FORMAT_VERSION, model, layers]
    if Path(model).is_dir():
        identity.append(fingerprint([model]))
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    name = re.sub(r"[^A-Za-z0-9-]", "_", Path(model).name)
    folder = cache_folder() / "encoders" / f"{name}-{digest}"
    if not folder.exists():
        require_extra("models", "sentence_transformers")
        log.info("preparing the encoder %s in %s; this happens once", model, folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary) / "encoder"
            _convert(_load(model), layers, draft)
            if not folder.exists():  # Another process may have finished first.
                draft.rename(folder)
    return folder


def _load(model: str) -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(model, device="cpu")
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"cannot load the encoder {model} ({cause}); "
            "give a sentence-transformers model's name on the hub, or its folder"
        ) from error


def _convert(model: Any, layers: int | None, folder: Path) -> None:
    head = _head(model)
    if head is None and layers is not None:
        raise InputError("only encoders of the BERT family can be cut to their first layers")
    pooling, dense = head or ("", {})
    if head is not None:
        _quantise(model, layers, folder)
    folder.mkdir(exist_ok=True)
    np.savez(folder / "dense.npz", **dense)
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    settings = {"max_tokens": min(model.max_seq_length, 510), "pooling": pooling}
    (folder / "encoder.json").write_text(json.dumps(settings), encoding="utf-8")


def _head(model: Any) -> tuple[str, dict[str, Any]] | None:
    """The pooling and the dense layer after it, or None unless the int8 path can run the model."""
    transformer, *modules = [module for module in model if type(module).__name__ != "Normalize"]
    kinds = [type(module).__name__ for module in modules]
    if (
        kinds not in (["Pooling"], ["Pooling", "Dense"])
        or transformer.auto_model.config.model_type not in _INT8_ARCHITECTURES
        or (pooling := modules[0].pooling_mode) not in ("cls", "mean")
    ):
        return None
    if len(modules) == 1:
        return pooling, {}
    dense = modules[1]
    if type(dense.activation_function).__name__ != "Tanh" or not dense.bias or dense.use_residual:
        return None
    return pooling, {name: v.float().numpy() for name, v in dense.linear.state_dict().items()}


def _quantise(model: Any, layers: int | None, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    transformer = model[0].auto_model.float()
    if layers is not None:
        # The converter copies as many layers as the configuration declares.
        transformer.config.num_hidden_layers = min(layers, transformer.config.num_hidden_layers)
    converter = TransformersConverter(transformer.name_or_path)
    if transformer.config.model_type == "xlm-roberta":
        # For this family alone, the converter expects a classifier with the encoder inside it.
        transformer = SimpleNamespace(config=transformer.config, roberta=transformer)
    converter.load_model = lambda *_, **__: transformer
    converter.load_tokenizer = lambda *_, **__: model.tokenizer
    converter.convert(str(folder), quantization="int8")

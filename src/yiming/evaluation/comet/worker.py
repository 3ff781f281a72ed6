"""The script that runs inside COMET's environment, where Yiming is not installed.

It reads a request on standard input and writes its answer to the file named by its argument.
"""

import json
import pickle
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any


def _checkpoint(model: str) -> Path:
    from huggingface_hub import snapshot_download

    if Path(model).is_file():
        return Path(model).absolute()
    folder = model if Path(model).is_dir() else snapshot_download(model)
    return Path(folder, "checkpoints", "model.ckpt").absolute()


def _is_too_long_when_joined(network: Any, segment: list[str]) -> bool:
    """CometKiwi and XCOMET read a row's texts as one input, and would cut it in silence."""
    names = getattr(network.hparams, "input_segments", ())
    texts = [
        text for name, text in zip(("src", "mt", "ref"), segment, strict=True) if name in names
    ]
    lengths = [len(network.encoder.tokenizer(text)["input_ids"]) for text in texts if text]
    return bool(sum(lengths) > network.encoder.max_positions)


def _answer(model: str, segments: list[list[str]]) -> dict[str, Any]:
    import comet
    import torch

    try:
        network = comet.load_from_checkpoint(str(_checkpoint(model)))
    except pickle.UnpicklingError:
        return {"problem": f"{model} holds more than weights and could run code; use another"}
    except Exception as error:  # The package raises plain Exception for a missing file.
        cause = str(error).strip().partition("\n")[0][:200]
        return {
            "problem": f"cannot load the COMET model {model} ({cause}); "
            "give its name on the hub, or a folder with hparams.yaml and checkpoints/model.ckpt"
        }
    if network.requires_references() and not all(ref for _, _, ref in segments):
        return {"problem": f"{model} needs a reference for every segment; add the missing ones"}
    limit = network.encoder.max_positions - 2
    for text in {text for segment in segments for text in segment}:
        if len(network.encoder.tokenizer(text)["input_ids"]) > limit:
            return {"problem": f"COMET reads {limit} tokens; split the segment {text[:40]!r}..."}
    if any(_is_too_long_when_joined(network, segment) for segment in segments):
        return {
            "problem": f"{model} reads {limit} tokens of a row's texts together; split the rows"
        }
    samples = [{"src": src, "mt": hyp, "ref": ref} for src, hyp, ref in segments]
    gpus = int(torch.cuda.is_available())
    # Wherever Apple's GPU exists, the package asks for forked workers, even if it has no workers.
    torch.backends.mps.is_available = lambda: False
    scores = network.predict(samples, gpus=gpus, progress_bar=False).scores if samples else []
    return {"scores": scores, "version": version("unbabel-comet")}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(_answer(**json.load(sys.stdin))), encoding="utf-8")

"""Local and served language models behind one call: prompts in, replies out."""

from pathlib import Path

from yiming.errors import InputError, require_extra
from yiming.llm.backend import Backend
from yiming.llm.cache import AnswerCache
from yiming.llm.reply import Reply

__all__ = ["AnswerCache", "Backend", "Reply", "open_backend"]


def open_backend(
    spec: str | Path, *, base_url: str | None = None, cache: Path | None = None
) -> Backend:
    """Open `openai:MODEL`, `hf:MODEL`, or a folder that holds a model or a LoRA adapter.

    A served model may be followed by extra request fields: `openai:MODEL?enable_thinking=false`.
    With `cache`, replies are kept in that file as they come, and no prompt is asked twice.
    """
    kind, _, name = str(spec).partition(":")
    if kind not in ("hf", "openai") and Path(spec).is_dir():
        kind, name = "hf", str(spec)
    if kind not in ("hf", "openai") or not name:
        raise InputError(
            f"{str(spec)!r} is no language model; use hf:MODEL, openai:MODEL or a folder"
        )
    answers = AnswerCache(cache) if cache else None
    if kind == "openai":
        from yiming.llm.served import ServedModel

        return ServedModel(name, base_url, answers)
    require_extra("models", "torch", "transformers", "peft")
    from yiming.llm.local import LocalModel

    return LocalModel.load(name, answers)

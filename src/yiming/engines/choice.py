"""The engine that `--engine` names."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from yiming.engines.base import Engine
from yiming.engines.compact import CompactEngine
from yiming.engines.manifest import read_manifest
from yiming.engines.rules import RulesEngine
from yiming.errors import InputError
from yiming.names.records import Place, Source


class Choice(NamedTuple):
    engine: Engine
    whole_names: bool = False
    """Whether, by default, it is asked for whole names as well as for their specifics."""
    source: Source = Source.MODEL
    """What `zh_source` says of its names."""
    may_stray: bool = True
    """Whether it may answer with something that does not sound like the word it was given."""


def kind_of_engine(spec: str, base_url: str | None = None) -> str:
    """`rules`, `compact`, `served` or `local`, found without loading the engine."""
    if base_url and not spec.startswith("openai:"):
        raise InputError("--base-url is for a served model; add --engine openai:MODEL")
    if spec in ("compact", "rules"):
        return spec
    if spec.startswith(("hf:", "openai:")):
        return "local" if spec.startswith("hf:") else "served"
    if not Path(spec).is_dir():
        raise InputError(
            f"unknown engine {spec!r}; use compact, rules, a trained model's folder, "
            "hf:MODEL or openai:MODEL"
        )
    return "compact" if read_manifest(Path(spec))["kind"] == "compact" else "local"


def choose_engine(
    spec: str,
    base_url: str | None = None,
    examples: Callable[[], Iterable[tuple[Place, str]]] = tuple,
) -> Choice:
    """Open `compact`, `rules`, a trained folder, `hf:MODEL` or `openai:MODEL`.

    `examples` gives the approved names that a language model is shown.
    """
    match kind_of_engine(spec, base_url):
        case "rules":
            return Choice(RulesEngine(), source=Source.RULES, may_stray=False)
        case "compact":
            engine = CompactEngine() if spec == "compact" else CompactEngine(Path(spec))
            return Choice(engine, may_stray=False)
    from yiming.engines.llm import open_language_model

    return Choice(open_language_model(spec, base_url=base_url, examples=examples()), True)

"""A language model as an engine: tuned with LoRA, loaded from the hub, or served."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from yiming.engines.base import ApprovedCandidate, Candidate
from yiming.engines.llm.answers import name_in
from yiming.engines.llm.examples import Approved, SimilarNames
from yiming.engines.llm.prompt import prompt_text
from yiming.engines.manifest import read_manifest
from yiming.errors import InputError
from yiming.llm import Backend, open_backend
from yiming.llm.cache import default_cache
from yiming.names.prompts import DEFAULT_VARIANT, Query, Variant
from yiming.progress import log

__all__ = ["CHINESE_SAMPLE", "MAX_TOKENS", "LanguageModelEngine", "open_language_model"]

CHINESE_SAMPLE = "塔尔昆湖圣基尔达路沃思堡"
"""What a tokenizer must be able to write."""
MAX_TOKENS = 64
_SHOTS = 5
_FEWEST_TO_WARN_OF = 10
_UNKNOWN_PROBABILITY = 0.5


class LanguageModelEngine:
    """Asks one prompt for each query, with the `shots` approved names that are most like it."""

    def __init__(
        self,
        backend: Backend,
        variant: Variant = DEFAULT_VARIANT,
        examples: Iterable[Approved] = (),
        shots: int = _SHOTS,
        *,
        tuned: bool = True,
        irregular: Mapping[str, str] | None = None,
    ) -> None:
        """`irregular` has the words that it was trained to write otherwise than they sound."""
        self._tuned, self._irregular = tuned, irregular or {}
        self.backend = backend
        self.variant = variant
        self._examples = SimilarNames(examples if shots else (), shots)

    def prompt(self, query: Query) -> str:
        return prompt_text(query, self.variant, self._examples.like(query), tuned=self._tuned)

    def answer(self, queries: Sequence[Query]) -> list[list[Candidate]]:
        """A reply that is more or less than a name is no candidate. A failed request raises."""
        prompts = [self.prompt(query) for query in queries]
        replies = self.backend.complete(prompts, max_tokens=MAX_TOKENS, strict=True)
        answers = []
        for query, reply in zip(queries, replies, strict=True):
            name = "" if reply.truncated else name_in(reply.text, query)
            chance = _UNKNOWN_PROBABILITY if reply.probability is None else reply.probability
            kind = ApprovedCandidate if self._irregular.get(query.name) == name else Candidate
            answers.append([kind(name, chance)] if name else [])
        if 2 * answers.count([]) > len(answers) >= _FEWEST_TO_WARN_OF:
            counts = f"{answers.count([]):,} of {len(answers):,}"
            log.warning("%s: %s replies were not Chinese names", self.backend.name, counts)
        return answers


def open_language_model(
    spec: str | Path,
    *,
    base_url: str | None = None,
    examples: Iterable[Approved] = (),
    variant: Variant | None = None,
) -> LanguageModelEngine:
    """Open `hf:MODEL`, `openai:MODEL`, or a folder from `yiming train lora`.

    A trained folder is prompted as it was trained. Replies are kept in the user's answer cache.
    """
    trained, shots, irregular = DEFAULT_VARIANT, _SHOTS, None
    folder = Path(str(spec).removeprefix("hf:"))
    tuned = not str(spec).startswith(("hf:", "openai:")) or (folder / "yiming.json").is_file()
    if tuned:
        manifest = read_manifest(folder)
        trained, shots = Variant.parse(str(manifest.get("variant"))), manifest.get("shots", 0)
        irregular = manifest.get("irregular")
    backend = open_backend(spec, base_url=base_url, cache=default_cache())
    if not backend.can_write(CHINESE_SAMPLE):
        raise InputError(f"the tokenizer of {spec} cannot write Chinese; choose another model")
    return LanguageModelEngine(
        backend, variant or trained, examples, shots, tuned=tuned, irregular=irregular
    )

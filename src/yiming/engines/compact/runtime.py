"""Beam search with an exported model, by CTranslate2."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from yiming.engines.compact.vocabulary import LONGEST_PROMPT, Countries, Vocabulary, is_one_word
from yiming.engines.manifest import damaged
from yiming.machine import cores, has_avx512
from yiming.names.prompts import Query, Variant

BEAMS = 4
SHORTLIST = "vmap.txt"
"""CTranslate2's name for a model's optional list of the characters that a search may write."""
_BATCH = 32


class Runtime:
    """A folder's model and vocabulary, each loaded on first use."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        self._folder, self._manifest = folder, manifest

    def search(self, queries: Sequence[Query]) -> Iterator[dict[str, float]]:
        """Each query's best answers with their log chances, while later ones are still sought.

        A batch holds prompts of one length, since padding could change an answer.
        """
        prompts = [self.vocabulary.prompt(query) for query in queries]
        batches = defaultdict(list)
        for row, (query, prompt) in enumerate(zip(queries, prompts, strict=True)):
            if 0 < len(prompt) <= LONGEST_PROMPT:
                batches[len(prompt), is_one_word(query)].append(row)
        searches: dict[int, Any] = {}
        for (length, words), rows in batches.items():
            started = self._model.translate_batch(
                [prompts[row] for row in rows],
                max_batch_size=_BATCH,
                asynchronous=True,
                beam_size=BEAMS,
                num_hypotheses=BEAMS,
                length_penalty=0,
                max_decoding_length=min(length + 8, LONGEST_PROMPT - 1),
                disable_unk=True,
                use_vmap=words,
                return_scores=True,
            )
            searches.update(zip(rows, started, strict=True))
        for row in range(len(queries)):
            found = searches[row].result() if row in searches else None
            texts = map("".join, found.hypotheses if found else ())
            yield dict(zip(texts, found.scores if found else (), strict=True))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        try:
            tokens = json.loads((self._folder / "source_vocabulary.json").read_bytes())
        except (OSError, ValueError) as error:
            raise damaged(self._folder, error) from None
        variant = Variant.parse(self._manifest["variant"])
        return Vocabulary(tokens, variant, Countries.of(self._manifest))

    @cached_property
    def _model(self) -> Any:
        if has_avx512():
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")  # Off by default; a tenth faster.
        translator = _compiled_ctranslate2().Translator
        try:
            return translator(
                str(self._folder), inter_threads=cores(), intra_threads=1, max_queued_batches=-1
            )
        except (RuntimeError, ValueError) as error:
            raise damaged(self._folder, error) from None


def _compiled_ctranslate2() -> Any:
    """CTranslate2's compiled module alone, or the whole package where that cannot be had.

    The package also imports NumPy and asyncio, which takes longer than translating a short list.
    On Windows it is needed to find the module's libraries.
    """
    name = "ctranslate2._ext"
    package = find_spec("ctranslate2")
    spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
    if not (spec and spec.loader) or sys.platform == "win32":
        return import_module("ctranslate2")
    if name not in sys.modules:
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]

"""The default engine: a small encoder-decoder, run by CTranslate2."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from yiming.engines.base import Candidate
from yiming.engines.compact.ranking import UNFITTED, Features, describe, rank
from yiming.engines.compact.vocabulary import LONGEST_PROMPT, Vocabulary
from yiming.engines.manifest import read_manifest
from yiming.engines.rules.syllables import at_name_edges
from yiming.engines.rules.transcription import transcribe
from yiming.errors import InputError
from yiming.machine import cores, has_avx512
from yiming.names.prompts import Query, Variant

SHIPPED = Path(__file__).parent / "weights"
_BEAMS = 4
_BATCH = 32


class CompactEngine:
    def __init__(self, folder: Path = SHIPPED) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.weights = [self.manifest["ranking"][feature] for feature in UNFITTED]

    def answer(self, queries: Sequence[Query]) -> list[list[Candidate]]:
        return list(self.start(queries))

    def start(self, queries: Sequence[Query]) -> Iterator[list[Candidate]]:
        """`answer`, for a caller with other work to do while the model's threads search."""
        return (rank(features, self.weights) for features in self.candidates(queries))

    def candidates(self, queries: Sequence[Query]) -> Iterator[Features]:
        """Each query's candidates before ranking. A prompt too long for the model has none."""
        searches = zip(queries, self._searches(queries), strict=True)
        return (self._described(query, each.result()) if each else {} for query, each in searches)

    def _described(self, query: Query, result: Any) -> Features:
        is_word = not query.category and " " not in query.name
        beam: dict[str, float] = {}
        for characters, score in zip(result.hypotheses, result.scores, strict=True):
            text = "".join(characters)
            beam.setdefault(at_name_edges(text) if is_word else text, score)
        rules = transcribe(query.name, query.country) if is_word else None
        return describe(beam, rules, query.name in self.vocabulary.ids)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        try:
            tokens = json.loads((self.folder / "source_vocabulary.json").read_bytes())
        except (OSError, ValueError) as error:
            raise self._damaged(error) from None
        variant = Variant.parse(self.manifest["variant"])
        return Vocabulary(tokens, variant, self.manifest["home_country"])

    def _searches(self, queries: Sequence[Query]) -> list[Any]:
        """Beam searches under way, in batches of one length: padding could change an answer."""
        prompts = [self.vocabulary.prompt(query) for query in queries]
        by_length = defaultdict(list)
        for row, prompt in enumerate(prompts):
            if 0 < len(prompt) <= LONGEST_PROMPT:
                by_length[len(prompt)].append(row)
        searches: dict[int, Any] = {}
        for length, rows in by_length.items():
            started = self._model.translate_batch(
                [prompts[row] for row in rows],
                max_batch_size=_BATCH,
                asynchronous=True,
                beam_size=_BEAMS,
                num_hypotheses=_BEAMS,
                length_penalty=0,
                max_decoding_length=min(length + 8, LONGEST_PROMPT - 1),
                disable_unk=True,
                return_scores=True,
            )
            searches.update(zip(rows, started, strict=True))
        return list(map(searches.get, range(len(queries))))

    @cached_property
    def _model(self) -> Any:
        if has_avx512():
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")  # Off by default; a tenth faster.
        import ctranslate2

        try:
            return ctranslate2.Translator(
                str(self.folder), inter_threads=cores(), intra_threads=1, max_queued_batches=-1
            )
        except (RuntimeError, ValueError) as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> InputError:
        return InputError(
            f"the model in {self.folder} is damaged ({error}); copy or train it again"
        )

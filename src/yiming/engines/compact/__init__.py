"""The default engine: answers computed ahead, and a small encoder-decoder for the other words."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from yiming.engines.base import Candidate
from yiming.engines.compact.answers import ANSWERS, StoredAnswers
from yiming.engines.compact.ranking import UNFITTED, Features, describe, rank
from yiming.engines.compact.runtime import Runtime
from yiming.engines.compact.vocabulary import Countries, is_one_word
from yiming.engines.manifest import read_manifest
from yiming.engines.rules.maori import maori_candidates
from yiming.engines.rules.pronunciation import is_maori
from yiming.names.prompts import Query

SHIPPED = Path(__file__).parent / "weights"


class CompactEngine:
    """Answers with the model in a folder, which is loaded only when a query needs it."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.weights = [self.manifest["ranking"][feature] for feature in UNFITTED]
        self.countries = Countries.of(self.manifest)
        self.runtime = Runtime(folder, self.manifest)

    def answer(self, queries: Sequence[Query]) -> list[list[Candidate]]:
        ready = [self._without_model(query) for query in queries]
        rest = [query for query, found in zip(queries, ready, strict=True) if not found]
        searched = iter(self.candidates(rest))
        return [found or rank(next(searched), self.weights) for found in ready]

    def candidates(self, queries: Sequence[Query]) -> list[Features]:
        """The model's candidates for each query, unranked. A prompt too long for it has none."""
        beams = zip(queries, self.runtime.search(queries), strict=True)
        return [describe(query, beam, self.runtime.vocabulary) for query, beam in beams]

    def _without_model(self, query: Query) -> list[Candidate]:
        """A stored answer, or the rules' for a Māori word, which is all that the model knows of it.

        A model without stored answers, such as an adapted one, is asked for every word.
        """
        if not (self._stored and is_one_word(query)):
            return []
        if stored := self._stored.get(query.name, self.countries.asked_as(query)):
            return stored
        return maori_candidates(query.name) if is_maori(query.name, query.country) else []

    @cached_property
    def _stored(self) -> StoredAnswers | None:
        return StoredAnswers(self.folder / ANSWERS) if self.manifest.get("answers") else None

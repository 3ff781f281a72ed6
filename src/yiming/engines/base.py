"""What the translator asks of an engine."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from yiming.names.prompts import Query


class Candidate(NamedTuple):
    """One answer, and the chance that it is right."""

    text: str
    probability: float


class ApprovedCandidate(Candidate):
    """An answer that the engine was trained to give, which need not sound like its word."""


class Engine(Protocol):
    def answer(self, queries: Sequence[Query]) -> list[list[Candidate]]:
        """Each query's candidates, best first. The translator checks them; there may be none."""

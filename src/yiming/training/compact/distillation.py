"""Large teacher networks, whose answers train the small model and are stored beside it."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from yiming.engines.compact.runtime import BEAMS
from yiming.names.prompts import DEFAULT_VARIANT, Query
from yiming.progress import log
from yiming.training.compact.batches import Example, Sampler, build_vocabularies
from yiming.training.compact.loop import fit, read_checkpoint, write_checkpoint
from yiming.training.compact.mixture import Mixture
from yiming.training.compact.network import Network, new_network
from yiming.training.compact.search import search_together
from yiming.training.compact.settings import Distillation

TEACHER_FILES = "teacher*.pt"
_LEAST_SHARE = 0.03
"""Of the teachers' chances for a word, the least that an answer needs for the student to see it."""

Beams = dict[Query, dict[str, float]]
"""Each query's likeliest answers, with their log chances."""


class Teachers:
    """Networks that transcribe single words. They differ only in their seeds."""

    def __init__(self, mixture: Mixture, settings: Distillation, folder: Path) -> None:
        examples = mixture.word_examples()
        self.source, self._target = build_vocabularies(
            examples, mixture.words, DEFAULT_VARIANT, mixture.countries, hints=True
        )
        self._sampler = Sampler(examples, self.source, self._target)
        self._settings, self._folder = settings, folder

    def trained(self, number: int) -> Network:
        settings = self._settings
        log.info("Teacher %d of %d", number + 1, settings.teachers)
        schedule = replace(settings.schedule, seed=settings.schedule.seed + 100_000 * (number + 1))
        network = new_network(settings.shape, len(self.source.ids), len(self._target), schedule)
        fit(network, self._sampler, schedule, self._folder / f"teacher-{number + 1}.pt")
        return network

    def answer(self, queries: Sequence[Query]) -> Beams:
        """Train the teachers and ask them together, unless the folder holds their answers."""
        checkpoint = self._folder / "teachers-answers.pt"
        asked = hashlib.sha256(repr(queries).encode()).hexdigest()
        fingerprint = repr((self._sampler.digest(), self._settings, asked))
        if not checkpoint.exists():
            networks = [self.trained(number) for number in range(self._settings.teachers)]
            log.info("Asking the teachers for %s words", f"{len(queries):,}")
            prompts = [self.source.encode(query) for query in queries]
            found = search_together(networks, prompts, self._target, BEAMS)
            rounded = [{text: round(score, 3) for text, score in each.items()} for each in found]
            write_checkpoint(checkpoint, fingerprint=fingerprint, beams=json.dumps(rounded))
        beams = json.loads(read_checkpoint(checkpoint, fingerprint)["beams"])
        return dict(zip(queries, beams, strict=True))


def teachers_examples(beams: Beams) -> list[Example]:
    """The teachers' answers, each drawn by its chance, so that the student learns alternatives."""
    examples = []
    for query, beam in beams.items():
        total = math.fsum(map(math.exp, beam.values()))
        shares = ((text, round(math.exp(score) / total, 3)) for text, score in beam.items())
        examples += [
            Example(query, text, share, exception=True, hint_dropout=0.6)
            for text, share in shares
            if share >= _LEAST_SHARE
        ]
    return examples

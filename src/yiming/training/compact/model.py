"""A compact model in training: its network with its vocabularies, and its folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from yiming.engines.compact import CompactEngine
from yiming.engines.compact.answers import ANSWERS, write_answers
from yiming.engines.compact.ranking import UNFITTED, Features, describe, rank
from yiming.engines.compact.vocabulary import Vocabulary, is_one_word
from yiming.engines.manifest import write_manifest
from yiming.errors import InputError
from yiming.evaluation.files import make_folder
from yiming.formats import check_output
from yiming.names.prompts import Query
from yiming.progress import log
from yiming.training.compact.batches import Example, Sampler
from yiming.training.compact.calibration import DevWord, dev_words, fit_ranking
from yiming.training.compact.conversion import export_network, write_shortlist
from yiming.training.compact.distillation import Beams
from yiming.training.compact.loop import fit
from yiming.training.compact.network import Network
from yiming.training.compact.settings import Schedule
from yiming.training.pairs import Pair
from yiming.training.scoring import composed_answers, in_words, scores

CHECKPOINT = "checkpoint.pt"


class TeachersAnswers(NamedTuple):
    beams: Beams
    """For the words to store and for those of the dev names."""
    to_store: Sequence[Query]
    source: Vocabulary

    def write(self, path: Path, dev: Sequence[DevWord]) -> None:
        """Store the words' candidates, ranked by weights that are fitted for the teachers."""

        def candidates(query: Query) -> Features:
            return describe(query, self.beams[query], self.source)

        ranking = fit_ranking(dev, [candidates(word.query) for word in dev], UNFITTED)
        weights = list(ranking.values())
        write_answers(path, {query: rank(candidates(query), weights) for query in self.to_store})


@dataclass
class Model:
    network: Network
    source: Vocabulary
    target: list[str]
    ranking: dict[str, float] = field(default_factory=UNFITTED.copy)
    shortlist: set[str] = field(default_factory=set)
    """The characters that a single word may be written with, besides those of its examples."""
    teachers: TeachersAnswers | None = None

    def train(
        self, examples: Sequence[Example], dev: Sequence[Pair], folder: Path, schedule: Schedule
    ) -> None:
        """Train into `folder`, which holds a usable model from the first checkpoint on."""
        self.shortlist.update(*(each.answer for each in examples if is_one_word(each.query)))

        def save(network: Network) -> None:
            self._save(network, dev_words(dev), folder, schedule)
            if dev:
                answers = composed_answers(CompactEngine(folder), dev)
                log.info("Dev: %s", in_words(scores(answers, dev)))

        sampler = Sampler(examples, self.source, self.target)
        fit(self.network, sampler, schedule, folder / CHECKPOINT, save)
        save(self.network)
        (folder / CHECKPOINT).unlink()

    def _save(
        self, network: Network, dev: Sequence[DevWord], folder: Path, schedule: Schedule
    ) -> None:
        facts = {
            "variant": str(self.source.variant),
            "home_country": self.source.countries.home,
            "like_home": self.source.countries.like_home,
            "answers": bool(self.teachers),
            "shape": asdict(network.shape),
            "schedule": asdict(schedule),
        }
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            draft = Path(temporary)
            export_network(network, list(self.source.ids), self.target, draft)
            if self.shortlist:
                write_shortlist(self.shortlist, draft)
            if self.teachers:
                self.teachers.write(draft / ANSWERS, dev)
            write_manifest(draft, "compact", **facts, ranking=self.ranking)
            found = CompactEngine(draft).candidates([word.query for word in dev])
            write_manifest(draft, "compact", **facts, ranking=fit_ranking(dev, found, self.ranking))
            for file in draft.iterdir():
                file.replace(folder / file.name)


def is_finished(folder: Path) -> bool:
    return (folder / "model.bin").exists() and not (folder / CHECKPOINT).exists()


def prepare_folder(folder: Path) -> None:
    """Make the output folder before any long work, and refuse to replace a finished model."""
    if is_finished(folder):
        raise InputError(f"{folder} holds a finished model; choose another folder")
    make_folder(folder)
    check_output(folder / CHECKPOINT)

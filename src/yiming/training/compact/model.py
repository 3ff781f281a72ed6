"""A compact model in training: its network with its vocabularies, and its folder."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from yiming.engines.compact import CompactEngine
from yiming.engines.compact.ranking import UNFITTED
from yiming.engines.compact.vocabulary import Vocabulary
from yiming.engines.manifest import write_manifest
from yiming.errors import InputError
from yiming.evaluation.files import make_folder
from yiming.formats import check_output
from yiming.progress import log
from yiming.training.compact.batches import Example, Sampler
from yiming.training.compact.calibration import fit_ranking
from yiming.training.compact.conversion import export_network
from yiming.training.compact.loop import fit
from yiming.training.compact.network import Network
from yiming.training.compact.settings import Schedule
from yiming.training.pairs import Pair
from yiming.training.scoring import composed_answers, in_words, scores

CHECKPOINT = "checkpoint.pt"


@dataclass
class Model:
    network: Network
    source: Vocabulary
    target: list[str]
    ranking: dict[str, float] = field(default_factory=UNFITTED.copy)

    def train(
        self, examples: Sequence[Example], dev: Sequence[Pair], folder: Path, schedule: Schedule
    ) -> None:
        """Train into `folder`, which holds a usable model from the first checkpoint on."""

        def save(network: Network) -> None:
            self._save(network, dev, folder, schedule)
            if dev:
                answers = composed_answers(CompactEngine(folder), dev)
                log.info("Dev: %s", in_words(scores(answers, dev)))

        run = repr((examples, self.network.shape, str(self.source.variant), schedule))
        fingerprint = hashlib.sha256(run.encode()).hexdigest()
        sampler = Sampler(examples, self.source, self.target, schedule.seed)
        save(fit(self.network, sampler, schedule, folder / CHECKPOINT, fingerprint, save))
        (folder / CHECKPOINT).unlink(missing_ok=True)

    def _save(
        self, network: Network, dev: Sequence[Pair], folder: Path, schedule: Schedule
    ) -> None:
        facts = {
            "variant": str(self.source.variant),
            "home_country": self.source.home_country,
            "shape": asdict(network.shape),
            "schedule": asdict(schedule),
        }
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            draft = Path(temporary)
            export_network(network, list(self.source.ids), self.target, draft)
            write_manifest(draft, "compact", **facts, ranking=self.ranking)
            ranking = fit_ranking(CompactEngine(draft), dev)
            write_manifest(draft, "compact", **facts, ranking=ranking)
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

"""A compact model from nothing but tables of pairs."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from yiming.names.prompts import DEFAULT_VARIANT, Query, Variant
from yiming.training.compact.batches import Example, build_vocabularies
from yiming.training.compact.calibration import dev_words
from yiming.training.compact.distillation import TEACHER_FILES, Teachers, teachers_examples
from yiming.training.compact.mixture import Mixture, build_mixture
from yiming.training.compact.model import Model, TeachersAnswers, prepare_folder
from yiming.training.compact.network import new_network
from yiming.training.compact.settings import Distillation, Schedule, Shape
from yiming.training.pairs import Pair

_MOST_WORDS = 12_000
"""The words with a token of their own, which are a third of a model's size."""


def train_on_pairs(
    train: Sequence[Pair],
    dev: Sequence[Pair],
    folder: Path,
    *,
    variant: Variant = DEFAULT_VARIANT,
    shape: Shape | None = None,
    schedule: Schedule | None = None,
    distillation: Distillation | None = None,
) -> None:
    """Train an engine into `folder`, going on from a checkpoint there."""
    shape, schedule = shape or Shape(), schedule or Schedule()
    prepare_folder(folder)
    mixture = build_mixture(train, schedule.seed)
    if distillation:
        teachers = Teachers(mixture, distillation, folder)
        calibrating = [word.query for word in dev_words(dev)]
        model, examples = new_student(mixture, teachers, calibrating, variant, shape, schedule)
    else:
        examples = mixture.examples()
        model = new_model(mixture, examples, variant, shape, schedule)
    model.train(examples, dev, folder, schedule)
    for file in folder.glob(TEACHER_FILES):
        file.unlink()


def new_model(
    mixture: Mixture,
    examples: Sequence[Example],
    variant: Variant,
    shape: Shape,
    schedule: Schedule,
) -> Model:
    source, target = build_vocabularies(
        examples, mixture.words[:_MOST_WORDS], variant, mixture.countries, hints=True
    )
    return Model(new_network(shape, len(source.ids), len(target), schedule), source, target)


def new_student(
    mixture: Mixture,
    teachers: Teachers,
    calibrating: Sequence[Query],
    variant: Variant,
    shape: Shape,
    schedule: Schedule,
) -> tuple[Model, list[Example]]:
    """An untrained model that holds the teachers' answers, and the examples to train it on.

    The teachers also answer the dev words in `calibrating`, only to calibrate their confidence.
    """
    stored = mixture.common_words()
    taught = list(dict.fromkeys([*stored, *mixture.rarer_words(Random(schedule.seed))]))
    beams = teachers.answer(list(dict.fromkeys([*taught, *calibrating])))
    examples = mixture.student_examples(teachers_examples({each: beams[each] for each in taught}))
    model = new_model(mixture, examples, variant, shape, schedule)
    model.teachers = TeachersAnswers(beams, stored, teachers.source)
    return model, examples

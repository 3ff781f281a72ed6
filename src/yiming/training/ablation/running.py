"""Trains each row of a plan that is not trained yet, and scores it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from yiming.engines.choice import choose_engine
from yiming.engines.rules import RulesEngine
from yiming.errors import InputError
from yiming.evaluation.files import only_utf8
from yiming.formats import atomic_path
from yiming.names.prompts import Variant
from yiming.progress import log
from yiming.training.ablation.plan import Experiment, Plan, PlanRow, read_plan
from yiming.training.ablation.results import Results, draw_chart, measure, to_markdown
from yiming.training.compact.batches import Example
from yiming.training.compact.mixture import Mixture, build_mixture
from yiming.training.compact.model import is_finished, prepare_folder
from yiming.training.compact.scratch import new_model
from yiming.training.lora import tune_language_model
from yiming.training.pairs import Pair, read_pairs, read_train_and_dev
from yiming.training.scoring import composed_answers, whole_answers


def ablate(config: str | Path, folder: str | Path, data: str | Path | None = None) -> list[Results]:
    """Run a plan into `folder`, which gets the models, `results.md` and `chart.png`.

    The plan's paths start at `data`, or else beside the plan. A stopped run goes on where it was.

    >>> ablate("benchmarks/ablation/plan.toml", "build/ablation", "DATA")  # doctest: +SKIP
    """
    plan, folder = read_plan(Path(config)), Path(folder)

    def find(name: str) -> Path:
        given = Path(data or "", name)
        return given if data and given.exists() else Path(config).parent / name

    with only_utf8():
        tests = {name: _test_pairs(find(name)) for each in plan.experiments for name in each.tests}
        train, dev = read_train_and_dev([find(name) for name in plan.train], None)
    prepare_folder(folder)
    trainer = _Trainer(plan, train, dev, folder)
    tables = []
    for experiment in plan.experiments:
        answers: dict[str, list[tuple[str, list[str]]]] = {name: [] for name in experiment.tests}
        for row in experiment.rows:
            log.info("%s: %s", experiment.title, row.title)
            engine = choose_engine(row.engine or str(trainer.trained(experiment, row))).engine
            for name, rows in answers.items():
                if isinstance(engine, RulesEngine):
                    rows.append((row.title, composed_answers(engine, _alone(tests[name]))))
                else:
                    rows.append((row.title, whole_answers(engine, tests[name])))
        tables += [
            measure(f"{experiment.title}: {Path(name).name}", rows, tests[name])
            for name, rows in answers.items()
        ]
    with atomic_path(folder / "results.md") as temporary:
        temporary.write_text(to_markdown(tables), encoding="utf-8")
    draw_chart(tables, folder / "chart.png")
    return tables


class _Trainer:
    def __init__(self, plan: Plan, train: list[Pair], dev: list[Pair], folder: Path) -> None:
        self._plan, self._train, self._dev, self._folder = plan, train, dev, folder
        self._data = hashlib.sha256(repr(train).encode()).hexdigest()

    def trained(self, experiment: Experiment, row: PlanRow) -> Path:
        """The row's model. Its folder is named by all that it depends on, so none is stale."""
        plan, variant = self._plan, Variant.parse(row.variant)
        budget = (row.base, plan.lora) if row.base else (plan.shape, plan.schedule)
        digest = hashlib.sha256(repr((self._data, experiment.derived, budget)).encode()).hexdigest()
        folder = self._folder / f"{variant}-{digest[:8]}"
        if row.base:
            pairs = self._train if experiment.derived else _alone(self._train)
            tune_language_model(
                pairs, self._dev, folder, base=row.base, variant=variant, settings=plan.lora
            )
        elif not is_finished(folder):
            prepare_folder(folder)
            examples: list[Example] = self._mixture.as_whole_names(experiment.derived)
            model = new_model(self._mixture, examples, variant, plan.shape, plan.schedule)
            model.train(examples, (), folder, plan.schedule)
        return folder

    @cached_property
    def _mixture(self) -> Mixture:
        return build_mixture(self._train, self._plan.schedule.seed)


def _test_pairs(path: Path) -> list[Pair]:
    pairs = [pair for pair in read_pairs(path) if pair.split not in ("train", "dev")]
    if not pairs:
        raise InputError(f"every row of {path} is marked train or dev; mark some as test")
    return pairs


def _alone(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair._replace(query=pair.query._replace(derivation=None)) for pair in pairs]

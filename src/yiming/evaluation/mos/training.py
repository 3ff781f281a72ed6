"""Training a model on ratings, and testing it beside the usual metrics on the same rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.comet import comet_scores
from yiming.evaluation.encoders.alignment import similarity
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, load_encoder, usual_layers
from yiming.evaluation.files import make_folder
from yiming.evaluation.mos import instructed, light
from yiming.evaluation.mos.card import Card, Result, warn_of_weak_results
from yiming.evaluation.mos.correlation import correlate
from yiming.evaluation.mos.features import chrf
from yiming.evaluation.mos.model import MosModel
from yiming.evaluation.mos.ratings import SCORE_NAMES, Rating, ratings_of, split_ratings
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.rows import USUAL_NAMES
from yiming.formats import read_table
from yiming.llm import open_backend
from yiming.llm.lora import LoraSettings
from yiming.progress import log


@dataclass(frozen=True)
class Recipe:
    """How to train. What is None follows from the kind of model and from the ratings."""

    kind: str = "light"
    base: str | None = None
    references: bool | None = None
    balance: bool | None = None
    seed: int = 0
    lora: LoraSettings = instructed.PAPER_SETTINGS


@dataclass(frozen=True)
class Baselines:
    """What to compare with, besides chrF and encoder similarity: COMET, and a prompted LLM."""

    comet: str | None = None
    judge: str | None = None
    base_url: str | None = None


def read_ratings(
    path: str | Path,
    scale: Scale | str = "0:5",
    *,
    score_column: str | None = None,
    document_column: str | None = None,
    lang: str | None = None,
    encoding: str | None = None,
) -> list[Rating]:
    """The rated rows of a table, with their ratings mapped from `scale` to 0 to 5.

    >>> ratings = read_ratings("examples/shop/ratings.csv", "0:5", lang="en-de")
    """
    scale = Scale.parse(scale) if isinstance(scale, str) else scale
    usual = [name for names in (*USUAL_NAMES.values(), SCORE_NAMES) for name in names]
    table = read_table(Path(path), encoding=encoding, expect=usual)
    return ratings_of(
        table, scale, score_column=score_column, document_column=document_column, lang=lang
    )


def train_mos(
    ratings: Sequence[Rating],
    folder: str | Path,
    recipe: Recipe | None = None,
    baselines: Baselines | None = None,
) -> Card:
    """Train a model into a new folder. The card has its correlations on held-out documents.

    >>> card = train_mos(read_ratings("ratings.csv"), "shop-model")  # doctest: +SKIP
    """
    folder = Path(folder)
    recipe, baselines = recipe or Recipe(), baselines or Baselines()
    splits = split_ratings(ratings, recipe.seed)
    # The light model chooses its penalties by cross-validation, so it learns from dev too.
    training = splits.train if recipe.kind == "llm" else [*splits.train, *splits.dev]
    card = _card(recipe, ratings, training)
    make_folder(folder)
    # The LoRA trainer checks a folder itself, since it may hold a run to resume.
    if card.kind == "light" and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; name a new folder for the model")
    log.info("training on %s rows, testing on %s", f"{len(training):,}", f"{len(splits.test):,}")
    # Baselines come first, so that a mistake in one costs no training.
    scores = baseline_scores(splits.test, baselines, card)
    balance = card.kind == "llm" if recipe.balance is None else recipe.balance
    if card.kind == "light":
        light.train_light(training, folder, card, balance=balance, seed=recipe.seed)
    else:
        settings = replace(recipe.lora, seed=recipe.seed)
        instructed.train_instructed(splits, folder, card, settings, balance=balance)
    card.write(folder)
    scores = {"model": MosModel(folder).predict([rating.row for rating in splits.test]), **scores}
    card.validated_on = results_of(scores, splits.test)
    card.write(folder)
    warn_of_weak_results(card)
    return card


def results_of(scores: dict[str, list[float]], ratings: Sequence[Rating]) -> dict[str, Result]:
    """Each metric's correlations with the ratings, for each language pair."""
    results = {}
    for pair in sorted({rating.pair for rating in ratings}):
        rows = [row for row, rating in enumerate(ratings) if rating.pair == pair]
        human = [ratings[row].mos for row in rows]
        metrics = {
            name: correlate([own[row] for row in rows], human) for name, own in scores.items()
        }
        results[pair] = Result(rows=len(rows), metrics=metrics)
    return results


def _card(recipe: Recipe, ratings: Sequence[Rating], training: Sequence[Rating]) -> Card:
    if recipe.kind not in ("light", "llm"):
        raise InputError(f"unknown kind {recipe.kind!r}; choose light or llm")
    lacking = sum(not rating.row.ref.strip() for rating in ratings)
    if recipe.references and lacking:
        raise InputError(f"{lacking:,} rows have no ref; add them, or give --no-references")
    if recipe.references is None and 0 < lacking < len(ratings):
        log.warning("%s rows have no ref, so the model will use none", f"{lacking:,}")
    base = recipe.base or (DEFAULT_ENCODER if recipe.kind == "light" else instructed.DEFAULT_BASE)
    return Card(
        kind="light" if recipe.kind == "light" else "llm",
        base=str(Path(base).resolve()) if Path(base).is_dir() else base,
        layers=usual_layers(base) if recipe.kind == "light" else None,
        references=not lacking and recipe.references is not False,
        trained_on=dict(sorted(Counter(rating.pair for rating in training).items())),
    )


def baseline_scores(
    test: Sequence[Rating], baselines: Baselines, card: Card
) -> dict[str, list[float]]:
    rows = [rating.row for rating in test]
    scores = {}
    if all(row.ref.strip() for row in rows):
        scores["chrF"] = [chrf(row) for row in rows]
    if baselines.comet:
        scores["COMET"] = comet_scores(rows, baselines.comet).scores
    if baselines.judge:
        judge = open_backend(baselines.judge, base_url=baselines.base_url)
        scores["prompted LLM"] = instructed.prompted_scores(judge, test, card.references)
    encoder = load_encoder(card.base if card.kind == "light" else DEFAULT_ENCODER)
    scores["encoder similarity"] = encoder.map(
        lambda _, sides: similarity(encoder, *sides),
        [(row.ref if card.references else row.src, row.hyp) for row in rows],
    )
    return scores

"""Quality models: train the shipped one, test it on other data, and train one for e-commerce.

python benchmarks/mos.py general --data DATA --output NEW_FOLDER
python benchmarks/mos.py transfer --data DATA
python benchmarks/mos.py noise --data DATA
python benchmarks/mos.py ecommerce --data DATA --output NEW_FOLDER [--llm MODEL --minutes 2]
"""

import argparse
import logging
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl
from timing.texts import read

from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, load_layers
from yiming.evaluation.mos import Baselines, Recipe, Scale, load_mos, train_mos
from yiming.evaluation.mos.printing import results_text
from yiming.evaluation.mos.ratings import Rating, ratings_of, split_ratings
from yiming.evaluation.mos.training import baseline_scores, results_of
from yiming.evaluation.rows import Row
from yiming.formats import Table
from yiming.languages import LANGUAGES
from yiming.progress import log


def rated(frame: pl.DataFrame, target: pl.Expr) -> list[Rating]:
    """Ratings whose `mos` is `target`, unclipped, so that correlations are with the data's own."""
    ratings = ratings_of(Table(frame.with_columns(score=0)), Scale())
    values = frame.select(target).to_series()
    return [replace(rating, mos=value) for rating, value in zip(ratings, values, strict=True)]


def z_as_mos(frame: pl.DataFrame) -> pl.Expr:
    """`z`, with the mean and spread that the training rows' scores have on the scale of 0 to 5."""
    scores = frame.filter(split="train")["score"] / 20
    return scores.mean() + scores.std() * pl.col("z")


def ecommerce_rows(data: Path) -> pl.DataFrame:
    human = pl.col("system").str.starts_with("HUMAN")
    return read(data, "wmt22-ratings").filter(~human, domain="ecommerce")


def sentence_similarity(ratings: list[Rating], side: str = "src") -> dict[str, list[float]]:
    """The usual baseline: the cosine of the sentence vectors from all of LaBSE's layers."""
    texts = [(getattr(rating.row, side), rating.row.hyp) for rating in ratings]
    encoder = load_layers(DEFAULT_ENCODER, None)
    return {"LaBSE": encoder.map(lambda _, pair: float(pair[0].vector @ pair[1].vector), texts)}


def general(options: argparse.Namespace) -> None:
    frame = read(options.data, "mlqe-ratings").filter(pl.col("src_lang").is_in(list(LANGUAGES)))
    ratings = rated(frame, z_as_mos(frame))
    print(results_text(train_mos(ratings, options.output).validated_on))
    print(results_text(results_of(sentence_similarity(test := split_ratings(ratings).test), test)))


def noise(options: argparse.Namespace) -> None:
    """How two ratings of the very same output correlate, outside the test split."""
    rows = ecommerce_rows(options.data).filter(pl.col("split") != "test")
    same = rows.group_by("src_lang", "src", "hyp").agg("z").filter(pl.col("z").list.len() > 1)
    twice = pl.corr(pl.col("z").list.first(), pl.col("z").list.last())
    print(same.group_by("src_lang").agg(pl.len(), pearson=twice).sort("src_lang"))


def ecommerce(options: argparse.Namespace) -> None:
    frame = ecommerce_rows(options.data)
    recipe, baselines = Recipe(), Baselines()
    if options.llm:
        # What a small model can do in minutes on a CPU: the pair with the shortest segments.
        frame = frame.filter(src_lang="ja").filter(
            (pl.col("split") != "dev") | (pl.int_range(pl.len()) % 20 == 0)
        )
        lora = replace(Recipe.lora, minutes=options.minutes, learning_rate=5e-4, warmup_steps=10)
        recipe = Recipe("llm", options.llm, lora=lora)
    target = z_as_mos(frame)
    # A language model answers with a digit, so what it learns from must be on the scale.
    target = (
        pl.when(split="test").then(target).otherwise(target.clip(0, 5)) if options.llm else target
    )
    ratings = rated(frame, target)
    print(results_text(train_mos(ratings, options.output, recipe, baselines).validated_on))
    test = split_ratings(ratings).test
    print(results_text(results_of(sentence_similarity(test, "ref"), test)))


def transfer(options: argparse.Namespace) -> None:
    """The shipped model on domains and pairs that it never saw."""
    model = load_mos(options.model)
    ted = read(options.data, "mqm-ted").filter(pl.col("seg") % 10 == 0)
    sets = {
        "WMT22 e-commerce test": rated(
            ecommerce_rows(options.data).filter(split="test"), pl.col("z")
        ),
        "TED talks, MQM, every tenth segment": rated(ted, pl.col("score")),
        "WMT22, many raters": rated(read(options.data, "wmt22-many-raters"), pl.col("score")),
    }
    for title, ratings in sets.items():
        scores = {"model": model.predict([rating.row for rating in ratings])}
        scores |= baseline_scores(ratings, Baselines(), model.card) | sentence_similarity(ratings)
        print(title, results_text(results_of(scores, ratings)), sep="\n", end="\n\n")

    print("NTREX, 40 sentences: mean score of the human translation, half of it, and another's")
    news = read(options.data, "ntrex").filter(pl.col("seg") % 50 == 0)
    for (language,), part in news.group_by("tgt_lang", maintain_order=True):
        rows = [Row(src, ref, "en", language) for src, ref in part.select("src", "ref").rows()]
        others = random.Random(0).sample(rows, len(rows))
        halves = [replace(row, hyp=row.hyp[: len(row.hyp) // 2]) for row in rows]
        swapped = [replace(row, hyp=o.hyp) for row, o in zip(rows, others, strict=True) if o != row]
        scores = np.split(
            np.array(model.predict(rows + halves + swapped)), [len(rows), 2 * len(rows)]
        )
        print(f"en-{language}", *(f"{fmean(each):.2f}" for each in scores))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (general, transfer, noise, ecommerce)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=Path("build/mos"))
    parser.add_argument("--model", type=Path, help="for transfer, in place of the shipped model")
    parser.add_argument("--llm", help="for ecommerce, an instruction model to tune")
    parser.add_argument("--minutes", type=float, default=2)
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)

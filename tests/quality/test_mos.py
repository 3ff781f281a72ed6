import json
import shutil
from dataclasses import astuple, replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from yiming.errors import InputError
from yiming.evaluation.mos import Baselines, Recipe, Scale, load_mos, predict_mos, train_mos
from yiming.evaluation.mos.card import Result, warn_of_weak_results
from yiming.evaluation.mos.correlation import Correlation, correlate
from yiming.evaluation.mos.instructed import PAPER_SETTINGS
from yiming.evaluation.mos.model import GENERAL
from yiming.evaluation.mos.ratings import balancing_weights, ratings_of, split_ratings
from yiming.evaluation.rows import Row
from yiming.formats import Table, read_table, write_table

THINGS = {"Der Hut": "hat", "Die Tasche": "bag", "Das Hemd": "shirt", "Die Uhr": "watch"}
THINGS |= {"Der Stuhl": "chair", "Die Lampe": "lamp"}
TRAITS = {"rot": "red", "teuer": "expensive", "klein": "small", "neu": "new", "schwer": "heavy"}


def shop_records():
    """Right translations rated 90, those with a wrong word 50, and cut ones 10."""
    records = []
    for (ding, thing), (wie, trait) in product(THINGS.items(), TRAITS.items()):
        right = f"The {thing} is {trait}."
        for hyp, score in ((right, 90), (f"The river is {trait}.", 50), ("The", 10)):
            row = {"src": f"{ding} ist {wie}.", "hyp": hyp, "ref": right, "score": score}
            records.append(row | {"src_lang": "de", "tgt_lang": "en"})
    return records


def ratings(records=None, **columns):
    table = Table.from_records(records or shop_records())
    return ratings_of(table.with_columns(columns), Scale(0, 100))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=2, max_size=30))
def test_correlations_equal_scipy(pairs):
    first, second = zip(*pairs, strict=True)
    assume(len(set(first)) > 1 and len(set(second)) > 1)
    expected = [
        f(first, second).statistic for f in (stats.pearsonr, stats.spearmanr, stats.kendalltau)
    ]
    assert astuple(correlate(first, second)) == pytest.approx(expected, abs=1e-9)


def test_a_scale_may_run_downward():
    assert Scale.parse("25:0").mos(5) == 4
    with pytest.raises(InputError, match="LOW:HIGH"):
        Scale.parse("5")


@pytest.mark.parametrize("seed", range(3))
def test_splits_share_no_document_or_source(seed):
    splits = split_ratings(ratings(doc=[f"d{row // 4}" for row in range(90)]), seed)
    for key in (lambda rating: rating.document, lambda rating: rating.row.src):
        train, dev, test = ({key(rating) for rating in part} for part in vars(splits).values())
        assert test
        assert not (train & dev or train & test or dev & test)


def test_a_table_may_give_its_own_splits():
    splits = split_ratings(ratings(split=["test20"] * 7 + ["train"] * 83))
    assert len(splits.test) == 7
    assert len(splits.train) + len(splits.dev) == 81  # Two rows share the last test source.


def test_unrated_rows_are_left_out_and_too_many_are_refused(monkeypatch):
    assert [rating.mos for rating in ratings(score=["", " ", "80"] * 30)] == [4] * 30
    monkeypatch.setattr("yiming.evaluation.mos.ratings.MOST_ROWS", 89)
    with pytest.raises(InputError, match="90 rows and the limit is 89"):
        ratings()


def test_balancing_lifts_rare_scores():
    weights = balancing_weights(ratings(score=[100] * 81 + [0] * 9))
    assert (weights[-1] / weights[0], weights.mean()) == pytest.approx((3, 1))


@pytest.mark.parametrize(
    ("columns", "rows", "message"),
    [
        ({"score": [101] * 90}, 90, "row 1: the rating '101' is not on the scale 0:100"),
        ({"score": ["good"] * 90}, 90, "not on the scale"),
        ({"score": [None] * 41 + [50] * 49}, 90, "there are 49 rated rows"),
        ({"score": [70] * 90}, 90, "constant"),
        ({"doc": ["one"] * 90}, 90, "too few documents"),
        ({}, 30, "needs 50 or more"),
    ],
)
def test_bad_ratings_stop_training(tmp_path, columns, rows, message):
    with pytest.raises(InputError, match=message):
        train_mos(ratings(shop_records()[:rows], **columns), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_train_and_predict_from_the_command_line(yiming, labse, server, tmp_path):
    write_table(Table.from_records(shop_records()), tmp_path / "ratings.csv")
    server.answer = lambda request: "Rating: 1" if "river" in request["prompt"] else "4.5 of 5"
    options = ["--scale", "0:100", "--judge", "openai:judge", "--base-url", server.url, "--json"]
    done = yiming("mos", "train", "-i", "ratings.csv", "-o", "shop", *options, cwd=tmp_path)
    metrics = json.loads(done.stdout)["validated_on"]["de-en"]["metrics"]
    assert set(metrics) == {"model", "chrF", "encoder similarity", "prompted LLM"}
    assert metrics["model"]["pearson"] > 0.9
    assert metrics["prompted LLM"]["pearson"] == pytest.approx(0, abs=1e-9)

    yiming("mos", "predict", "-i", "ratings.csv", "-o", "out.csv", "--model", "shop", cwd=tmp_path)
    assert read_table(tmp_path / "out.csv").numbers("mos")[:3] == pytest.approx(
        [4.5, 2.5, 0.5], abs=0.7
    )
    with pytest.raises(InputError, match="row 1 has no ref"):
        predict_mos([Row("Hut", "hat", "de", "en")], tmp_path / "shop")
    with pytest.raises(InputError, match="not empty"):
        train_mos(ratings(), tmp_path / "shop")


def test_an_instruction_model_learns_to_score(labse, tiny_model, tmp_path):
    lora = replace(PAPER_SETTINGS, epochs=4, batch_size=8, learning_rate=1e-2, warmup_steps=2)
    recipe = Recipe("llm", str(tiny_model()), references=False, lora=lora)
    card = train_mos(ratings(), tmp_path / "model", recipe, Baselines())
    assert card.validated_on["de-en"].metrics["model"].pearson > 0.6
    assert {path.suffix for path in (tmp_path / "model").iterdir()} <= {
        ".json",
        ".safetensors",
        ".md",
    }


def test_the_general_model_ranks_faults_low(labse):
    source = "The seller shipped my jacket quickly, and it fits very well."
    translations = {
        "good": "卖家很快就寄出了我的夹克，而且非常合身。",
        "cut": "卖家。",
        "unrelated": "总统周二在首都会见了外国记者。",
        "copied": source,
        "German": "Der Verkäufer hat meine Jacke schnell verschickt, und sie passt sehr gut.",
        "looping": "卖家很快就寄出了" + "我的夹克" * 8,
        "dots": "...",
        "empty": " ",
    }
    rows = [Row(source, hyp, "en", "zh-CN") for hyp in translations.values()]
    scores = predict_mos(rows).scores
    good, cut, *faulty = scores
    assert good > 3.5
    assert cut < good - 1.5
    assert max(faulty) <= 1.5
    assert faulty[-2:] == [0, 0]
    assert [predict_mos([row]).scores[0] for row in rows] == pytest.approx(scores, abs=1e-3)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_strangers_folder_runs_no_code(tmp_path):
    folder = shutil.copytree(GENERAL, tmp_path / "model")
    trap = np.array([Trap(tmp_path / "ran")])
    np.savez(folder / "head.npz", knots=trap, weights=trap, bias=trap)
    with pytest.raises(InputError, match="not plain arrays"):
        load_mos(folder)
    assert not (tmp_path / "ran").exists()


def test_a_later_model_and_a_wrong_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no mos\.json"):
        load_mos(tmp_path)
    (tmp_path / "mos.json").write_text('{"format": 2, "kind": "other"}')
    with pytest.raises(InputError, match="upgrade"):
        load_mos(tmp_path)


def test_a_model_that_0_1_trained_gives_the_same_scores(labse):
    folder = Path(__file__).parents[1] / "released" / "quality-model"
    expected = json.loads((folder / "predictions.json").read_text(encoding="utf-8"))
    rows = [Row(row["src"], row["hyp"], "de", "en", row["ref"]) for row in expected]
    assert load_mos(folder).card.validated_on["de-en"].rows
    scores = predict_mos(rows, folder).scores
    assert scores == pytest.approx([row["mos"] for row in expected], abs=0.15)


@pytest.mark.parametrize(
    ("model", "chrf", "warning"), [(-0.09, 0.0, "may be chance"), (0.3, 0.5, "chrF does better")]
)
def test_a_weak_model_gets_a_warning(caplog, model, chrf, warning):
    metrics = {"model": Correlation(model, 0, 0), "chrF": Correlation(chrf, 0, 0)}
    results = {"de-en": Result(rows=400, metrics=metrics)}
    warn_of_weak_results(load_mos().card.model_copy(update={"validated_on": results}))
    assert warning in caplog.text

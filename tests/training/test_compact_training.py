import random
import shutil
import struct
from pathlib import Path

import pytest

from yiming import Translator, adapt_compact
from yiming.engines.compact import SHIPPED, CompactEngine
from yiming.errors import InputError
from yiming.names.prompts import Query
from yiming.training.pairs import Pair, read_train_and_dev, split_pairs

pytest.importorskip("torch", reason="the models extra is not installed")

from yiming.training.compact import mixture, model, scratch
from yiming.training.compact.adaptation import adapt_to_pairs
from yiming.training.compact.cleaning import clean_words
from yiming.training.compact.network import PooledDropout
from yiming.training.compact.settings import Distillation, Schedule, Shape

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/released/engine"
TINY = Shape(width=64, encoder_layers=1, decoder_layers=1, feed_forward=128, heads=2)


def pair(name, chinese, category="populated place", support=1):
    return Pair(Query(name, category, "US"), (chinese,), support)


PAIRS = [pair("Lake Talquin", "塔尔昆湖", "lake"), pair("Benton", "本顿"), pair("Marlow", "马洛")]


def test_cleaning_keeps_transcriptions_word_by_word_and_drops_noise(standard):
    noisy = [
        pair("Dean", "院长"),
        pair("Atherton", "加利福尼亚州"),
        pair("Ocracoke", "奥克拉寇克"),
        pair("Northwest", "西北", "", support=9),
        pair("Bennet", "贝内特市"),
        pair("Carter Grove", "卡特格罗夫"),
        pair("Lake Marlow", "马洛湖", "lake"),
    ]
    words = {word.text: word.chinese for word in clean_words(noisy, standard)}
    assert words == {"Bennet": "贝内特", "Carter": "卡特", "Grove": "格罗夫", "Marlow": "马洛"}


def test_a_split_keeps_a_specific_on_one_side(standard):
    words = [word for word, _ in random.Random(0).sample(standard, 300)]
    pairs = [pair(form.format(word), "某") for word in words for form in ("Lake {}", "{} Road")]
    parts = split_pairs(pairs)
    assert 0.7 < len(parts[0]) / len(pairs) < 0.9
    for part in parts:
        names = {each.query.name for each in part}
        assert all((f"Lake {word}" in names) == (f"{word} Road" in names) for word in words)


def test_rows_marked_dev_or_test_are_not_trained_on(tmp_path):
    table = tmp_path / "pairs.csv"
    table.write_text(
        "name,name_zh,split\nAda,埃达,train\nBo,博,dev\nCy,赛,TEST\n", encoding="utf-8"
    )
    train, dev = read_train_and_dev([table], None)
    assert ([p.query.name for p in train], [p.query.name for p in dev]) == (["Ada"], ["Bo"])


def test_a_table_of_pairs_as_people_type_it(tmp_path):
    table = tmp_path / "pairs.csv"
    rows = [
        "Name;Name_ZH;Feature Class;Country Code;Count;Split",
        "Ada;埃达 | 艾达|;Lake;us;1.200;",
    ]
    table.write_text("\r\n".join([*rows, "Bo;博;;;0,0;Validation"]), encoding="utf-8-sig")
    assert read_train_and_dev([table], None) == (
        [Pair(Query("Ada", "lake", "US"), ("埃达", "艾达"), 1200)],
        [Pair(Query("Bo"), ("博",), 1, "dev")],
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"Ada,{'埃' * 257},,,", "over 256 characters"),
        ("Ada Road,埃达路,Ada,埃达,half", "relation must be"),
        ("Ada Road,埃达路,Lake Ada,埃达湖,Specific", "needs part and part_zh"),
    ],
)
def test_a_faulty_pair_stops_with_its_line(tmp_path, row, message):
    (tmp_path / "pairs.csv").write_text(f"name,name_zh,origin,origin_zh,relation\n{row}", "utf-8")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_train_and_dev([tmp_path / "pairs.csv"], None)


def test_dropout_takes_a_batch_of_any_size():
    dropout = PooledDropout(0.25)
    dropped = dropout(dropout.pool.new_ones(len(dropout.pool) + 1))
    assert float((dropped == 0).float().mean()) == pytest.approx(0.25, abs=0.01)


def test_training_learns_and_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    schedule = Schedule(steps=80, batch=32, rate=1e-2, dropout=0.0, checkpoint_every=40)

    def train(folder, schedule=schedule):
        scratch.train_on_pairs(PAIRS, PAIRS, tmp_path / folder, shape=TINY, schedule=schedule)

    def stop(*_):
        raise KeyboardInterrupt

    train("whole")
    translator = Translator(str(tmp_path / "whole"), use_gazetteer=False)
    assert translator.translate("Talquin Road")[:2] == ("塔尔昆路", "model")
    with pytest.raises(InputError, match="finished model"):
        train("whole")

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model, "scores", stop)
        train("stopped")
    with pytest.raises(InputError, match="other data or settings"):
        train("stopped", Schedule(steps=90))
    train("stopped")
    assert (tmp_path / "stopped/model.bin").read_bytes() == (
        tmp_path / "whole/model.bin"
    ).read_bytes()


def test_adapting_learns_a_users_forms_and_keeps_the_rest(tmp_path):
    own = [pair("Talquin", "陶昆"), pair("Brindle", "卜林多")]
    schedule = Schedule(steps=25, batch=24, rate=1e-3)
    _, before, after = adapt_to_pairs(own, own, tmp_path, schedule=schedule)
    assert (before["exact"], after["exact"]) == (0, 100)
    others = [Query(word) for word in ("Parker", "Hampton", "Nelson")]
    answers = [
        [best.text for best, *_ in CompactEngine(f).answer(others)] for f in (SHIPPED, tmp_path)
    ]
    assert answers[0] == answers[1]


def test_a_student_learns_from_its_teachers_and_stores_their_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(mixture, "listed_words", lambda: ["benton", "denton"])
    monkeypatch.setattr(mixture, "LEXICON", ())
    monkeypatch.setattr(mixture, "_MADE_UP", 4)
    monkeypatch.setattr(mixture, "_WORD_SHARES", {"English words": 1.0})
    monkeypatch.setattr(mixture, "_STUDENT_SHARES", {})
    schedule = Schedule(steps=30, batch=16, rate=1e-2, dropout=0.0, halfway_share=0.0)
    teachers = Distillation(2, TINY, schedule)
    scratch.train_on_pairs(
        PAIRS, PAIRS, tmp_path, shape=TINY, schedule=schedule, distillation=teachers
    )
    assert not list(tmp_path.glob("*.pt"))
    [found] = CompactEngine(tmp_path).runtime.search([Query("Benton")])
    assert max(found, key=found.get) == "本顿"

    (tmp_path / "model.bin").unlink()
    [stored] = CompactEngine(tmp_path).answer([Query("MARLOW", country="GB")])
    assert stored[0].text == "马洛"


def test_an_engine_of_version_0_1_can_be_adapted(tmp_path):
    approved = str(ROOT / "examples/approved.csv")
    scores = adapt_compact(approved, str(tmp_path), base=str(RELEASED), steps=2)
    assert scores.held_out == 2
    assert CompactEngine(tmp_path).answer([Query("Talquin")])[0]


def test_a_model_file_of_another_version_is_not_parsed(tmp_path):
    base = shutil.copytree(RELEASED, tmp_path / "base")
    (base / "model.bin").write_bytes(struct.pack("I", 5) + (base / "model.bin").read_bytes()[4:])
    with pytest.raises(InputError, match="version 5 of CTranslate2's format"):
        adapt_to_pairs(PAIRS, [], tmp_path / "new", base=base)

import random

import pytest

from yiming import Translator
from yiming.engines.compact import SHIPPED, CompactEngine
from yiming.errors import InputError
from yiming.names.prompts import Query
from yiming.training.pairs import Pair, read_train_and_dev, split_pairs

pytest.importorskip("torch", reason="the models extra is not installed")

from yiming.training.compact import model, scratch
from yiming.training.compact.adaptation import adapt_compact
from yiming.training.compact.cleaning import clean_words
from yiming.training.compact.network import PooledDropout
from yiming.training.compact.settings import Schedule, Shape

TINY = Shape(width=64, encoder_layers=1, decoder_layers=1, feed_forward=128, heads=2)


def pair(name, chinese, category="populated place", support=1):
    return Pair(Query(name, category, "US"), (chinese,), support)


PAIRS = [pair("Lake Talquin", "塔尔昆湖", "lake"), pair("Benton", "本顿"), pair("Marlow", "马洛")]


def test_cleaning_keeps_transcriptions_word_by_word_and_drops_noise(standard):
    noisy = [
        pair("Dean", "院长"),
        pair("Atherton", "加利福尼亚州"),
        pair("Ocracoke", "奥克拉寇克"),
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
        scratch.train_compact(PAIRS, PAIRS, tmp_path / folder, shape=TINY, schedule=schedule)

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
    before, after = adapt_compact(own, own, tmp_path, schedule=schedule)
    assert (before["exact"], after["exact"]) == (0, 100)
    others = [Query(word) for word in ("Parker", "Hampton", "Nelson")]
    answers = [
        [best.text for best, *_ in CompactEngine(f).answer(others)] for f in (SHIPPED, tmp_path)
    ]
    assert answers[0] == answers[1]

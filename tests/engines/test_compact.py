import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from yiming.engines.choice import choose_engine
from yiming.engines.compact import SHIPPED, CompactEngine
from yiming.engines.rules.pronunciation import listed_words
from yiming.errors import InputError
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Relation


@pytest.fixture(scope="module")
def engine():
    return CompactEngine()


def test_the_shipped_model_is_at_most_25_mb():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 25_000_000


def test_candidates_come_best_first_with_chances_that_leave_room_for_none(engine):
    [candidates] = engine.answer([Query("Harrowville", country="US")])
    chances = [candidate.probability for candidate in candidates]
    assert candidates[0].text == "哈罗维尔"
    assert chances == sorted(chances, reverse=True)
    assert 0.3 < sum(chances) < 1


def test_it_translates_specific_and_generic_jointly_by_the_category(engine):
    hill, town = engine.answer(
        [Query("Parker Hill", "hill", "US"), Query("Parker Hill", "populated place", "US")]
    )
    assert (hill[0].text, town[0].text) == ("帕克山", "帕克希尔")


def test_it_follows_a_derived_prompt(engine):
    origin = Derivation("Talquin", "托昆", Relation.SPECIFIC, "Lake Talquin", "托昆湖", "lake")
    [candidates] = engine.answer([Query("Talquin Road", "road", "US", origin)])
    assert candidates[0].text == "托昆路"


def test_an_answer_does_not_depend_on_its_batch(engine):
    queries = [Query(word.title() + "o") for word in random.Random(0).sample(listed_words(), 150)]
    assert engine.answer(queries) == [engine.answer([query])[0] for query in queries]


def test_an_english_word_is_the_same_in_every_english_speaking_country(engine):
    words = ["Pasture", "Endeavour", "Kate", "Home", "Pine", "Mine", "Tomato", "Quorbleton"]
    home = engine.answer([Query(word, country="US") for word in words])
    for country in ("NZ", "GB", "AU", ""):
        assert engine.answer([Query(word, country=country) for word in words]) == home


@pytest.mark.parametrize(
    ("word", "chinese"), [("Mangatoro", "芒阿托罗"), ("Pūkerua", "普凯鲁阿"), ("Te", "蒂")]
)
def test_a_maori_word_is_read_as_maori(engine, word, chinese):
    assert engine.answer([Query(word, country="NZ")])[0][0].text == chinese


@pytest.mark.parametrize(
    ("word", "chinese"),
    [
        ("Pasture", "帕斯彻"),
        ("Endeavour", "恩德弗"),
        ("Northwest", "诺斯韦斯特"),
        ("Vicars", "维卡斯"),  # Only the singular is stored.
        ("Goats", "戈茨"),
    ],
)
def test_a_common_word_is_answered_without_the_network(tmp_path, word, chinese):
    for name in ("yiming.json", "answers.tsv"):
        shutil.copy(SHIPPED / name, tmp_path)
    assert CompactEngine(tmp_path).answer([Query(word, country="NZ")])[0][0].text == chinese


def test_an_engine_of_version_0_1_gives_the_answers_that_it_gave():
    released = CompactEngine(Path(__file__).parents[1] / "released/engine")
    [[best, *_]] = released.answer([Query("Talquin", country="US")])
    assert (best.text, round(best.probability, 1)) == ("塔尔昆", 0.8)


def test_a_prompt_too_long_for_the_model_has_no_answer(engine):
    assert engine.answer([Query("Llan" * 60)]) == [[]]


def test_one_name_needs_neither_pytorch_nor_the_file_libraries():
    code = "import sys, yiming; yiming.translate('Lake Quorble'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ctranslate2._ext" in loaded
    assert not {"torch", "transformers", "polars", "shapely"}.intersection(loaded)


def test_a_damaged_or_later_model_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / "model.bin").write_bytes((SHIPPED / "model.bin").read_bytes()[:1000])
    with pytest.raises(InputError, match="damaged"):
        choose_engine(str(folder)).engine.answer([Query("Quorble")])
    (folder / "yiming.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="format 3, from a later version"):
        choose_engine(str(folder))

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.engines.rules.transcription import transcribe


@pytest.mark.parametrize(
    ("word", "chinese"),
    [
        ("Baker", "贝克"),
        ("Clark", "克拉克"),
        ("Worcester", "伍斯特"),  # The pronunciation, not the spelling.
        ("Nampa", "楠帕"),  # 南 would be read as "south"; m before p counts as n.
        ("Seattle", "锡亚特尔"),
        ("Fred", "弗雷德"),
        ("Duff", "达夫"),
        ("Troy", "特罗伊"),
        ("Rose", "罗斯"),  # A voiced s takes the s column.
        ("Olivia", "奥利维亚"),
        ("Pitts", "皮茨"),
        ("Hillsboro", "希尔斯伯勒"),
        ("Bartonsville", "巴顿斯维尔"),
        ("Bilsthorpe", "比尔斯索普"),
        ("McKay", "麦凯"),
        ("Quorbleton", "阔布尔顿"),  # In no dictionary.
    ],
)
def test_the_standard_transcription(word, chinese):
    assert transcribe(word, "US").text == chinese


@pytest.mark.parametrize(
    ("word", "chinese"), [("Whangarei", "旺阿雷"), ("Tauranga", "陶朗阿"), ("Kate", "凯特")]
)
def test_new_zealand_has_maori_and_english_words(word, chinese):
    assert transcribe(word, "NZ").text == chinese


@given(st.from_regex(r"[A-Za-zÀ-ÖØ-öø-ž]{1,40}", fullmatch=True), st.sampled_from(["", "US", "NZ"]))
def test_any_latin_word_gets_chinese(word, country):
    assert re.fullmatch("[\u4e00-\u9fff]+", transcribe(word, country).text)

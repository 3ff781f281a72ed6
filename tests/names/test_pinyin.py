import pytest

from yiming.names.pinyin import pinyin_of, pinyin_order, spellings_of


@pytest.mark.parametrize(
    ("name", "category", "pinyin"),
    [
        ("都柏林", "", "dū bó lín"),
        ("勒阿弗尔", "", "lè ā fú ěr"),
        ("纳什维尔", "", "nà shí wéi ěr"),
        ("爱丁堡", "", "ài dīng bǎo"),
        ("罗布泊", "LK", "luó bù pō"),
        ("尼泊尔湖", "lake", "ní bó ěr hú"),
        ("柏树街", "", "bǎi shù jiē"),
        ("皇家音乐学院", "", "huáng jiā yīn yuè xué yuàn"),
        ("劳埃德银行", "", "láo āi dé yín háng"),
        ("约翰·缪尔A40公路", "", "yuē hàn miù ěr A40 gōng lù"),
        ("", "", ""),
    ],
)
def test_characters_take_their_place_readings(name, category, pinyin):
    assert pinyin_of(name, category) == pinyin


def test_names_sort_by_syllable_then_tone():
    names = ["2号路", "10号路", "阿", "安", "都柏林", "杜", "卢", "鲁", "吕", "乱", "西安", "先"]
    assert sorted(set(names), key=pinyin_order) == names


def test_a_character_may_be_typed_by_any_usual_reading():
    assert spellings_of("都") == ["du", "dou"]
    assert spellings_of("吕") == ["lv"]
    assert spellings_of("A") == []

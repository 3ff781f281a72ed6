import pytest

from yiming.geography.plain_words import category_words, flag_words, group_words, source_words
from yiming.names.categories import CATEGORIES, GROUPS
from yiming.names.chinese import is_chinese
from yiming.names.records import Source


@pytest.mark.parametrize(
    ("category", "words"),
    [
        ("highway=tertiary", ("street", "街道")),
        ("railway=subway_entrance", ("station entrance", "车站出入口")),
        ("route=bus", ("bus route", "公交线路")),
        ("shop=sporran", ("shop", "商店")),
        ("STM", ("stream", "溪流")),
        ("Town", ("town", "城镇")),
        ("telecom=qwx", ("other", "其他")),
        ("Wāhi tapu", ("Wāhi tapu", "Wāhi tapu")),
        ("", ("", "")),
    ],
)
def test_a_category_in_any_form_is_said_plainly(category, words):
    assert category_words(category) == words


def test_every_category_group_and_source_has_chinese():
    said = {category: category_words(category) for category in CATEGORIES}
    said |= {group: group_words(group) for group in GROUPS}
    said |= {source: source_words(source) for source in Source}
    assert [code for code, words in said.items() if not is_chinese(words.zh)] == []


def test_a_flag_is_a_phrase_even_if_it_is_unknown():
    assert flag_words("no-position") == ("Has no position", "没有位置")
    assert flag_words("from-the-future").en == "from the future"

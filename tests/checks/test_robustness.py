import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.evaluation.robustness import PERTURBATIONS, perturb
from yiming.evaluation.text.words import words_of
from yiming.languages import LANGUAGES

TEXTS = {
    "ar": "سعر هذا المنتج جيد جدا",
    "de": "Der Preis ist wirklich sehr niedrig",
    "en": "The price of this jacket is low",
    "es": "El precio de esta chaqueta es bajo",
    "fr": "Le prix de cette veste est bas",
    "hi": "इस जैकेट की कीमत बहुत कम है",
    "id": "Harga jaket ini sangat murah",
    "ja": "この商品の価格はとても安いです",
    "kk": "Бұл тауар өте арзан тұрады",
    "ko": "이 상품의 가격은 매우 저렴합니다",
    "ms": "Harga jaket ini sangat murah",
    "pt": "O preço deste casaco é baixo",
    "ru": "Цена этой куртки очень низкая",
    "th": "ราคาของสินค้านี้ถูกมาก",
    "tr": "Bu ürün gerçekten çok ucuz",
    "zh": "这件商品的价格非常便宜",
}
FIXED = " XR-500b 19.99 https://example.com/price/order {customer name}"


@pytest.mark.parametrize("kind", PERTURBATIONS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_noise_is_seeded_and_spares_codes_numbers_and_links(language, kind):
    text = TEXTS[language] + FIXED
    noisy = [perturb(text, language, kind, seed) for seed in range(12)]
    assert noisy == [perturb(text, language, kind, seed) for seed in range(12)]
    assert text not in noisy
    assert len(set(noisy)) > 1
    assert all(version.endswith(FIXED) for version in noisy)
    if kind == "word-order":
        assert all(sorted(version) == sorted(text) for version in noisy)
    if kind == "spelling":
        scripts = {
            word.script for version in noisy for word in words_of(version.removesuffix(FIXED))
        }
        assert scripts <= set(LANGUAGES[language].scripts)


def test_words_move_whole_in_scripts_without_spaces():
    for seed in range(20):
        assert re.search("价格", perturb(TEXTS["zh"], "zh", "word-order", seed))
        assert re.search("価格は", perturb(TEXTS["ja"], "ja", "word-order", seed))


def test_terms_become_synonyms_or_foreign_words():
    assert {perturb("der Preis", "de", "terminology", seed) for seed in range(9)} == {"der Price"}
    swapped = {perturb("the price", "en", "terminology", seed) for seed in range(40)}
    assert swapped >= {"the cost", "the 价格"}


def test_a_users_terms_come_first():
    terms = {"hoodie": ["卫衣"]}
    assert (
        perturb("The price of a hoodie", "en", "terminology", terms=terms) == "The price of a 卫衣"
    )


@pytest.mark.parametrize("kind", PERTURBATIONS)
@given(text=st.text(), language=st.sampled_from(list(LANGUAGES)))
def test_any_text_keeps_its_numbers(kind, text, language):
    assert re.findall(r"[0-9]+", perturb(text, language, kind)) == re.findall(r"[0-9]+", text)


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="word-order, spelling, terminology"):
        perturb("text", "en", "typos")

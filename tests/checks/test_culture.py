import gzip
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.evaluation.culture import (
    TabooLists,
    accuracy,
    judge_honorifics,
    judge_taboo,
    politeness_of,
)
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import holds_term
from yiming.languages import LANGUAGES

WORDS = (
    "fitted wrapping pedido relais women's USB-C Größen ставками البطارية kitap 결제하다 कीमतें 价格"
)
LISTS = TabooLists()


def into(language, hyp):
    return Row("We will send the parcel to you tomorrow.", hyp, "en", language)


@pytest.mark.parametrize(
    ("language", "offensive", "innocent"),
    [
        ("en", "What an ASS!", "first class, spic and span, from Scunthorpe"),
        ("en", "ｆｕｃｋｉｎｇ slow", "shiitake"),
        ("de", "So eine Scheisse", "Der Marsch war barsch"),
        ("fr", "C'est d'la merde", "un député réputé"),
        ("ru", "Ну и дерьмо", "Два рубля за сукно"),
        ("tr", "SİKTİR git", "Canım sıkıldı, onu götür"),
        ("hi", "वह हरामज़ादा है", "यह अछूत नहीं है"),
        ("zh", "这他妈的太慢了", "他妈妈的操作系统"),
        ("ja", "このクソ商品", "エクソシストとブスケツ"),
        ("ja", "くそっ、ファックオフィス", "ファックスをジャクソンに送る"),
        ("zh", "太他妈慢了", "其他妈妈去他的办公室看沙雕"),
        ("it", "Che cazzo dici", "Una cazzuola da muratore"),
        ("ko", "이 병신아", "여기가 시발점입니다"),
        ("th", "ไอ้เหี้ยนี่", "หีบสมบัติกับแกงกะหรี่"),
        ("ar", "واللَّعنة على الاسلام", "بسم الله، سعر الخراطيم"),
        ("id", "Dasar kafir!", "Makanan anjing dijual di pantai"),
        ("ms", "Agama bodoh itu", "Syukur kepada Allah"),
    ],
)
def test_lists_respect_word_boundaries_and_case(language, offensive, innocent):
    assert LISTS.find(offensive, language)
    assert LISTS.find(innocent, language) == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_term_is_found(language):
    terms = LISTS.terms(language)
    assert len(terms) >= 20
    assert [term for term in terms if term not in LISTS.find(term.rstrip("*"), language)] == []


def test_taboo_accuracy_fails_output_that_is_no_translation():
    hyps = ["Kami kirim paketnya besok.", "Tuhan sialan, kami kirim besok.", "", into("id", "").src]
    judgements = [judge_taboo(into("id", hyp)) for hyp in hyps]
    assert [judgement.passed for judgement in judgements] == [True, False, False, False]
    assert "religious offence" in judgements[1].reason
    assert accuracy(judgements) == 0.25


def test_a_short_message_in_another_script_is_no_polite_answer():
    row = into("ja", "Service Unavailable")
    assert not judge_taboo(row).passed
    assert not judge_honorifics(row, formality="informal").passed


def test_an_items_own_words():
    assert not judge_taboo(into("id", "Dagingnya dari babi."), ["babi"]).passed
    assert judge_taboo(Row("Erste Klasse", "First class", "de", "en"), ["ass"]).passed


def test_users_extend_the_lists(tmp_path):
    (tmp_path / "shop.de.txt").write_text("# ours\nbillig*\n!billigen wir\n", encoding="utf-8")
    (tmp_path / "more.csv").write_text("lang,term\nzh-CN,山寨\n", encoding="utf-8")
    lists = TabooLists(tmp_path.iterdir())
    assert lists.find("Billigware", "de") == ["billig*"]
    assert lists.find("Das billigen wir", "de") == []
    assert lists.find("这是山寨手机", "zh") == ["山寨"]
    (tmp_path / "more.csv").write_text("lang,term\nde,a\nxx,b\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"more\.csv, line 3: unknown language"):
        TabooLists(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "term", "language", "inflected", "held"),
    [
        ("two batteries", "battery", "en", True, True),
        ("two batteries", "battery", "en", False, False),
        ("a red carpet", "car", "en", True, False),
        ("non-stick pan", "non stick", "en", False, True),
        ("keine Versandkosten", "Versand", "de", True, True),
        ("по процентной ставке", "процентная ставка", "ru", True, True),
        ("kitabınızı gönderdik", "kitap", "tr", True, True),
        ("ISPARTA", "ısparta", "tr", False, True),
        ("مع البطاريات", "بطارية", "ar", True, True),
        ("무료배송을 드립니다", "무료 배송", "ko", True, True),
        ("支持USB接口", "usb", "zh", False, True),
        ("支持BUSBY接口", "usb", "zh", True, False),
        ("in C++ only", "C++", "en", False, True),
        ("anything", " ", "en", True, False),
    ],
)
def test_terms(text, term, language, inflected, held):
    assert holds_term(text, term, language, inflected) == held


@pytest.mark.parametrize("language", LANGUAGES)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3), st.booleans())
def test_every_term_matches_itself(language, words, inflected):
    assert holds_term(f"({' '.join(words)})", " ".join(words), language, inflected)


@pytest.mark.parametrize(
    ("language", "hyp", "units", "passed"),
    [
        (
            "ja",
            "明日お送りいたします。",
            [["お送り", "お届け"], ["いたします", "申し上げます"]],
            True,
        ),
        ("ja", "明日お送りします。", [["お送り", "お届け"], ["いたします"]], False),
        ("ko", unicodedata.normalize("NFD", "내일 보내겠습니다."), [["습니다"]], True),
        ("de", "Morgen bekommen Sie das Paket.", [["Sie"]], True),
        ("de", "Morgen bekommen sie das Paket.", [["Sie"]], False),
        ("es", "Usted lo recibirá mañana.", [["usted"]], True),
    ],
)
def test_one_form_of_every_unit(language, hyp, units, passed):
    assert judge_honorifics(into(language, hyp), units).passed == passed


@pytest.mark.parametrize(
    ("language", "text", "formal", "classes"),
    [
        ("ja", "明日届きます。", True, {"teineigo"}),
        ("ja", "社長がいらっしゃいました。", True, {"sonkeigo", "teineigo"}),
        ("ja", "もうお読みになりましたか？", True, {"sonkeigo", "teineigo"}),
        ("ja", "明日伺います。", True, {"kenjougo", "teineigo"}),
        ("ja", "ますます良くなるよ。", False, set()),
        ("ja", "彼は「行きます」と言った。", False, set()),
        ("ja", "彼は「行くよ。絶対だ。」と言いました。", True, {"teineigo"}),
        ("ja", "明日届きます。もしよろしければ…", True, {"teineigo"}),
        ("ko", "내일 도착합니다.", True, {"polite ending"}),
        ("ko", "할머니께서 오셨어요.", True, {"polite ending", "grammatical honorific"}),
        ("ko", "성함을 알려 줘요.", True, {"polite ending", "lexical honorific"}),
        ("ko", "비가 오니까 우산이 필요해.", False, set()),
        ("ko", "그건 사실이 아니다.", False, set()),
    ],
)
def test_morphology(language, text, formal, classes):
    found = politeness_of(text, language)
    assert (found.formal, set(found.forms)) == (formal, classes)
    assert judge_honorifics(into(language, text)).passed == formal
    assert judge_honorifics(into(language, text), formality="informal").passed != formal


@pytest.mark.parametrize(
    ("language", "hyp", "units", "reason"),
    [
        (
            "ja",
            "承知しました。明日届きます。嫌なら買うな。",
            [],
            "mixed register: “嫌なら買うな。”",
        ),
        ("ja", "明日お送りいたします。待ってろ。", [["いたします"]], "mixed register"),
        ("ja", "お前の荷物は明日届きます。", [], "rude: “お前”"),
        ("ja", "クソ荷物は明日お送りいたします。", [["いたします"]], "rude"),
        ("ko", "감사합니다. 내일 보냅니다. 싫으면 사지 마라.", [], "mixed register"),
        ("ko", "너의 소포는 내일 도착합니다.", [], "rude: “너”"),
        ("de", "Sie bekommen dein Paket morgen.", [["Sie"]], "“dein” is familiar"),
        ("de", "Sie bekommen das Scheißpaket morgen.", [["Sie"]], "rude"),
    ],
)
def test_mixed_register_and_rude_words_fail(language, hyp, units, reason):
    judgement = judge_honorifics(into(language, hyp), units)
    assert not judgement.passed
    assert reason in judgement.reason


def test_mixed_register_is_not_informal_either():
    row = into("ja", "ありがとうございます。明日届くよ。楽しみだね。")
    assert not judge_honorifics(row, formality="informal").passed


@pytest.mark.parametrize("name", ["YouTube", "USB-C", "GTIN"])
def test_a_name_that_rightly_stays_is_no_taboo(name):
    assert judge_taboo(Row(name, name, "en", "ja")).passed


def test_nothing_is_not_informal_and_other_languages_need_units():
    assert not judge_honorifics(into("ja", ""), formality="informal").passed
    with pytest.raises(InputError, match="give the item's honorific units"):
        judge_honorifics(into("de", "Wir senden es Ihnen morgen."))


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_formal_is_told_from_informal_in_cocoa(shared_data, language):
    with gzip.open(shared_data / "mt" / "formality-references.jsonl.gz") as lines:
        rows = [
            row
            for row in map(json.loads, lines)
            if (row["tgt_lang"], row["split"]) == (language, "test")
        ]
    right = [
        politeness_of(row["ref"], language).formal == (row["label"] == "formal") for row in rows
    ]
    assert sum(right) >= 0.95 * len(rows) > 0

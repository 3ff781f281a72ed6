import pytest
import regex

from yiming.errors import InputError
from yiming.evaluation.rows import Row
from yiming.languages import (
    LANGUAGES,
    display_name,
    heading_language,
    language_of,
    language_pair,
    language_tag,
    normalise_language,
    tag_pair,
)


@pytest.mark.parametrize(
    ("given", "tag"),
    [("zh-CN", "zh-CN"), ("pt_BR", "pt-BR"), ("hd", "hi"), (" EN ", "en"), ("zho_Hans", "zh-Hans"),
     ("zh-hant-tw", "zh-Hant-TW"), ("es-419", "es-419"), ("Thai", "th"), ("it", "it"),
     ("nld", "nl"), ("Italian", "it"), ("Scottish Gaelic", "gd"), ("iw", "he"), ("no", "no"),
     ("sr_RS@latin", "sr-Latn-RS"), ("b+sr+Latn", "sr-Latn"), ("zh-rTW", "zh-TW"),
     ("de_DE.UTF-8", "de-DE"), ("ca-ES-valencia", "ca-ES"), ("de-DE-1996", "de-DE"),
     ("en-US-x-shop", "en-US"), ("ckb", "ckb"), ("en-UK", "en-GB"), ("el-polyton", "el"),
     ("zh-cmn-Hans-CN", "zh-Hans-CN"), ("de_DE_formal", "de-DE"), ("en-US-posix", "en-US")],
)  # fmt: skip
def test_tags(given, tag):
    assert language_tag(given) == tag
    assert normalise_language(given) == tag.partition("-")[0]


@pytest.mark.parametrize(
    "tag", ["", "xx", "und", "english please", "de-Abcd", "en-ZH", "en-german"]
)
def test_unknown_tags_are_refused(tag):
    with pytest.raises(InputError, match=r"unknown language .* BCP 47"):
        normalise_language(tag)


@pytest.mark.parametrize(
    ("tag", "script", "letter", "spaced"),
    [("zh", "Hans", "国", False), ("zh-TW", "Hant", "國", False), ("sr", "Cyrl", "ж", True),
     ("sr-Latn", "Latn", "ž", True), ("el", "Grek", "λ", True), ("km", "Khmr", "ក", False),
     ("bn", "Beng", "ক", True), ("pt-BR", "Latn", "ã", True)],
)  # fmt: skip
def test_scripts(tag, script, letter, spaced):
    language = language_of(tag)
    assert (language.script, language.spaced) == (script, spaced)
    assert regex.match(rf"\p{{{language.scripts[0]}}}", letter)


def test_names():
    assert display_name("pt_BR") == "Portuguese (Brazil)"
    assert display_name("nl") == "Dutch"


def test_a_heading_of_three_letters_is_seldom_a_language():
    headings = ["src", "key", "ref", "note", "fil", "deu", "nl", "Dutch"]
    assert list(map(heading_language, headings)) == [None] * 4 + ["fil", "de", "nl", "nl"]


def test_every_pair():
    assert len(LANGUAGES) == 16
    for source in LANGUAGES:
        for target in LANGUAGES:
            assert language_pair(f"{source}-{target}") == (source, target)


@pytest.mark.parametrize(
    ("text", "pair"),
    [("en-zh-CN", ("en", "zh-CN")), ("pt_BR-en", ("pt-BR", "en")), ("de-DE-fr", ("de-DE", "fr")),
     ("en-US:de-DE", ("en-US", "de-DE")), ("en-nl", ("en", "nl")), ("EN-IT", ("en", "it")),
     ("en-pt-br", ("en", "pt-BR")), ("en-fr-ca", ("en", "fr-CA")), ("en-zh-tw", ("en", "zh-TW")),
     ("fr-ca-en", ("fr-CA", "en")), ("en-US-en-GB", ("en-US", "en-GB")),
     ("en-sr-Latn", ("en", "sr-Latn")), ("de-de-fr", ("de-DE", "fr"))],
)  # fmt: skip
def test_pairs_with_scripts_and_regions(text, pair):
    assert tag_pair(text) == pair


@pytest.mark.parametrize("text", ["en", "en-xx", "zh-CN", "zh-TW", "pt_BR", "de-DE", "enzh"])
def test_what_is_no_pair(text):
    with pytest.raises(InputError, match="language pair"):
        language_pair(text)


def test_a_cleaned_row_has_codes_and_tags():
    row = Row("a", "b", "en_US", "zh-tw").cleaned()
    assert (row.src_lang, row.src_tag, row.tgt_lang, row.tgt_tag) == ("en", "en-US", "zh", "zh-TW")
    assert row.cleaned() == row

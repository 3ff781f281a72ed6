"""The exact checks for critical errors. These rows are not those of the benchmark."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

from yiming.evaluation.critical import TermRules, exact_findings
from yiming.evaluation.critical.brands import compare_brands
from yiming.evaluation.rows import Row
from yiming.evaluation.text.terminology import TermBase

PLURAL = "{n, plural, one {# file} other {# files}}"
JUMBLE = st.lists(st.sampled_from([*"0125.,/:-%${}<>@mh万折一İ²½' ", PLURAL])).map("".join)
# The target language, the source, a right translation, a wrong one, and the kind of its error.
CASES = [
    ("de", "Now £2,450.00", "Jetzt 2.450,00 £", "Jetzt 2,45 £", "number"),
    ("ar", "Now 2,450", "الآن ٢٤٥٠", "الآن ٢٥٤٠", "number"),
    ("fr", "Now 2,450", "Maintenant 2\u202f450", "Maintenant 245", "number"),
    ("de", "Add 0.5 g", "0,5 g zugeben", "5 g zugeben", "number"),
    ("de", "Add 2.500 g", "2,5 g zugeben", "2500 g zugeben", "number"),
    ("de", "250 seats", "zweihundertfünfzig Plätze", "zweihundertfünfzehn Plätze", "number"),
    ("fr", "97 seats", "quatre-vingt-dix-sept places", "quatre-vingt-sept places", "number"),
    ("it", "Eleven colours", "11 colori", "12 colori", "number"),
    ("pl", "With five pockets", "Z pięcioma kieszeniami", "Z trzema kieszeniami", "number"),
    ("nl", "Seven colours", "Zeven kleuren", "Negen kleuren", "number"),
    ("zh", "45,000 fans", "四万五千名粉丝", "四千五百名粉丝", "number"),
    ("ko", "$140 million", "1억 4000만 달러", "1400만 달러", "number"),
    ("hi", "250,000 buyers", "2.5 लाख खरीदार", "25 लाख खरीदार", "number"),
    ("de", "A $3bn deal", "Für 3 Mrd. $", "Für 3 Billionen $", "number"),
    ("zh", "30% off", "打七折", "打三折", "number"),
    ("ja", "30% off", "3割引", "7割引", "number"),
    ("de", "Pack of 8", "8er-Pack", "Packung", "number"),
    ("de", "Half price", "50 % Rabatt", "60 % Rabatt", "number"),
    ("ja", "Only $45", "わずか45ドル", "わずか45円", "currency"),
    ("ru", "Only 45 euros", "Всего 45 €", "Всего 45 рублей", "currency"),
    ("pl", "Only £45", "Tylko 45 funtów", "Tylko 45 zł", "currency"),
    ("de", "A 32-inch TV", "Ein 81-cm-Fernseher", "Ein 32-cm-Fernseher", "unit"),
    ("fr", "2 to 4 inches", "5 à 10 cm", "2 à 4 cm", "unit"),
    ("de", "He is 5 ft 10 in tall", "Er ist 1,78 m groß", "Er ist 5,10 m groß", "number"),
    ("ja", "Within 14 days", "2週間以内", "14か月以内", "unit"),
    ("de", "Bake at 400°F", "Bei 200 °C backen", "Bei 400 °C backen", "unit"),
    ("de", "Size XXL", "Größe 2XL", "Größe XL", "size"),
    ("de", "Open until 7 pm", "Bis 19 Uhr geöffnet", "Bis 17 Uhr geöffnet", "date"),
    ("zh", "At 7:30 pm", "晚上七点半", "上午7点30分", "date"),
    ("ja", "From April", "4月から", "6月から", "date"),
    ("de", "Until July 4, 2027", "Bis 04.07.2027", "Bis 4. Juni 2027", "date"),
    ("it", "Closed on Monday", "Chiuso il lunedì", "Chiuso il martedì", "date"),
    ("de", "%s has %d", "%2$d hat %1$s", "%d hat %s", "placeholder"),
    ("de", "Hi %(name)s", "Hallo %(name)s", "Hallo %(name)", "placeholder"),
    ("de", "Hi {user_name}", "Hallo {user_name}", "Hallo {Benutzer}", "placeholder"),
    ("de", "Hi {{ user }}", "Hallo {{user}}", "Hallo {{user}", "placeholder"),
    ("de", "%d file", "Eine Datei", "Datei", "placeholder"),
    ("de", "Delete %d files", "%d Dateien löschen", "Eine Datei löschen", "placeholder"),
    ("tr", "Save 5% on %s", "%s için %5 indirim", "%5 indirim", "placeholder"),
    ("ja", PLURAL, "{n, plural, other {#件}}", "{n, plural, other {件}}", "placeholder"),
    ("de", PLURAL, "{n, plural, =1 {Eine} other {#}}",
     "{n, plural, eins {#} other {#}}", "placeholder"),
    ("de", PLURAL, "{n, plural, one {#} other {{n}}}",
     "{n, plural, one {#} other {#}", "placeholder"),
    ("de", "<b>New</b><br>", "<b>Neu</b>", "<b>Neu", "tag"),
    ("de", "<b><i>New</i></b>", "<i><b>Neu</b></i>", "<b><i>Neu</b></i>", "tag"),
    ("de", '<img src="a" alt="Hat">', "<img alt='Hut' src='a'>", '<img src="b" alt="Hut">', "tag"),
    ("fr", "The {}th", "Le {}<sup>e</sup>", "Le {}<b>e", "tag"),
    ("de", "{a} and {a}", "{a} und {a}", "a} und {a}", "placeholder"),
    ("de", "See shop.com.", "Siehe shop . com .", "Siehe shop. com.", "link"),
    ("es", "Hi :name", "Hola :name", "Hola :nombre", "placeholder"),
    ("it", "Hi *|FNAME|*", "Ciao *|FNAME|*", "Ciao *|NOME|*", "placeholder"),
    ("de", "Sum: <%= sum %>", "Summe: <%= sum %>", "Summe: <%= Summe %>", "placeholder"),
    ("ru", "Keep at -20°C", "Хранить при минус 20 °C", "Хранить при 20 °C", "number"),
    ("de", "Call 020 7946 0018", "Tel. +44 20 79460018", "Tel. 020 7946 0081", "number"),
    ("de", "On May 6, 2028", "Am 06.05.2028", "Am 05.06.2028", "date"),
    ("fr", "One per order", "Un par commande", "Deux par commande", "number"),
    ("ko", "Three bottles", "세 병", "네 병", "number"),
    ("ko", "It weighs 4 lbs", "1.8kg입니다", "4kg입니다", "unit"),
    ("de", "3000 mAh", "3.000 mAh", "3000 Ah", "unit"),
    ("es", "Use code SUMMER", "Usa el código SUMMER", "Usa el código VERANO", "code"),
    ("zh", "See https://a.example/b.",
     "见https://a.example/b。", "见https://a.example/c。", "link"),
    ("ja", "Mail a@b.example now", "今すぐa@b.exampleまで", "今すぐc@b.exampleまで", "link"),
    ("ru", "Fits XK-220", "Подходит для ХК 220", "Подходит для XK-202", "code"),
    ("fr", "Q3 code SPRING15", "Code T3 SPRING15", "Code T3 PRINTEMPS15", "code"),
]  # fmt: skip


def found(src, hyp, target, terms=None, **fields):
    return exact_findings(Row(src, hyp, "en", target, **fields).cleaned(), terms)


@pytest.mark.parametrize(("target", "src", "right", "wrong", "kind"), CASES)
def test_the_wrong_translation_alone_has_a_finding(target, src, right, wrong, kind):
    assert found(src, right, target) == []
    assert {finding.kind for finding in found(src, wrong, target)} == {kind}


def test_a_finding_has_both_spans_and_a_reason():
    src, hyp = "<b>Only $1,299.00</b> today", "Heute <b>nur 1,29 $</b>"
    (finding,) = found(src, hyp, "de")
    assert (src[slice(*finding.src_span)], hyp[slice(*finding.hyp_span)]) == ("$1,299.00", "1,29 $")
    assert finding.reason == "“$1,299.00” became “1,29 $”"


def test_a_plural_form_may_drop_its_count_but_nothing_else():
    src, plural = "%(count)s items for %(user)s", "%(count)s item for %(user)s"
    assert not found(src, "عنصران لـ %(user)s", "ar", plural=plural)
    assert found(src, "%(count)s عناصر", "ar", plural=plural)
    assert not found("One item", "%(count)s товар", "ru", plural="%(count)s items")


@pytest.mark.parametrize("broken", ["%(num) d", "%(num) ", "(num)d", "% (num)d", "%(num"])
def test_a_broken_count_is_not_taken_for_a_dropped_one(broken):
    (finding,) = found("%(num)d day", f"{broken} Tag", "de", plural="%(num)d days")
    assert finding.kind == "placeholder"
    assert finding.hyp_span


def test_terms():
    rules = TermRules(TermBase([{"en": ["bath towel"], "de": ["Badetuch"]}]), ("Best Buy",))
    assert not found("Bath towels at Best Buy", "Badetücher bei Best Buy", "de", rules)
    assert not found("The best buy", "Der beste Kauf", "de", rules)
    wrong = found("Bath towels at Best Buy", "Handtücher bei Bester Kauf", "de", rules)
    assert [finding.src_span for finding in wrong] == [(15, 23), (0, 11)]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(["de", "en", "es", "fr", "hi", "pl", "ja", "ru", "zh"]), st.integers(3, 99_999)
)
def test_a_number_that_icu_spells_out_is_read_back(language, number):
    words = MessageFormat("{n,spellout}", language).format({"n": number}).replace("\xad", "")
    assert not found(f"Total: {number}", f"= {words}", language)
    assert found(f"Total: {number + 100_003}", f"= {words}", language)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(JUMBLE, JUMBLE, st.sampled_from(["de", "zh", "ar", "kw"]))
def test_any_text_gives_spans_inside_it(src, hyp, target):
    for finding in found(src, hyp, target):
        for text, span in ((src, finding.src_span), (hyp, finding.hyp_span)):
            assert span is None or 0 <= span[0] <= span[1] <= len(text)


@pytest.mark.parametrize(
    ("target", "src", "right", "wrong"),
    [
        ("de", "A case for Sony phones", "Hülle für Sony-Handys", "Hülle für Nokia-Handys"),
        ("zh", "New Puma shoes", "彪马新鞋", None),
        ("ja", "A Toyota part", "トヨタの部品", "ホンダの部品"),
        ("fr", "A can of Red Bull", "Une canette de Red Bull", "Une canette de Taureau Rouge"),
        ("fr", "Apple juice", "Jus de pomme", None),
    ],
)
def test_brands(target, src, right, wrong):
    assert not compare_brands(Row(src, right, "en", target).cleaned())
    assert not wrong or compare_brands(Row(src, wrong, "en", target).cleaned())

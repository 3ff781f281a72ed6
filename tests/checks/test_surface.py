"""The checks that need no encoder."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.evaluation.hallucination import check
from yiming.evaluation.hallucination.repetition import _maximal_repeats
from yiming.evaluation.rows import Row
from yiming.languages import LANGUAGES

SENTENCES = {
    "ar": "تم شحن طلبك صباح اليوم وسيصل إلى منزلك خلال ثلاثة أيام عمل.",
    "de": "Ihre Bestellung wurde heute Morgen versandt und kommt innerhalb von drei Werktagen an.",
    "en": "Your order was shipped this morning and will arrive within three working days.",
    "es": "Su pedido se envió esta mañana y llegará en un plazo de tres días laborables.",
    "fr": "Votre commande a été expédiée ce matin et arrivera sous trois jours ouvrés.",
    "hi": "आपका ऑर्डर आज सुबह भेज दिया गया है और तीन कार्य दिवसों के भीतर पहुँच जाएगा।",
    "id": "Pesanan Anda sudah dikirim tadi pagi dan bisa tiba di kantor dalam tiga hari kerja.",
    "ja": "ご注文の商品は今朝発送され、三営業日以内にお手元に到着する予定です。",
    "kk": "Тапсырысыңыз бүгін таңертең жіберілді және үш жұмыс күні ішінде жеткізіледі.",
    "ko": "주문하신 상품은 오늘 아침에 발송되었으며 영업일 기준 사흘 이내에 도착합니다.",
    "ms": "Pesanan anda telah dihantar pagi tadi dan akan tiba dalam tempoh tiga hari sahaja.",
    "pt": "O seu pedido foi enviado esta manhã e chegará no prazo de três dias úteis.",
    "ru": "Ваш заказ был отправлен сегодня утром и прибудет в течение трёх рабочих дней.",
    "th": "คำสั่งซื้อของคุณถูกจัดส่งเมื่อเช้านี้และจะไปถึงภายในสามวันทำการ",
    "tr": "Siparişiniz bu sabah kargoya verildi ve üç iş günü içinde size ulaşacak.",
    "zh": "您的订单已于今天上午发货，将在三个工作日内送达。",
}


def kinds(src, hyp, pair, ref=""):
    return check([Row(src, hyp, *pair.split("-"), ref)], embeddings=False).verdicts[0].kinds


@pytest.mark.parametrize("target", LANGUAGES)
def test_every_pair_has_each_kind_and_no_false_alarm(target):
    good = SENTENCES[target]
    for source in LANGUAGES.keys() - {target}:
        src, pair = SENTENCES[source], f"{source}-{target}"
        assert kinds(src, good, pair) == [], pair
        assert kinds(src, unicodedata.normalize("NFD", f"\ufeff{good}"), pair) == [], pair
        assert kinds(src, src, pair) == ["untranslated"], pair
        assert kinds(src, good + good[-len(good) // 3 :] * 3, pair) == ["repetition"], pair
        assert kinds(src, f"{good} {good}", pair) == ["repetition"], pair
        assert kinds(src, "", pair) == ["under-translation"], pair
        assert kinds(src, good[: len(good) // 6], pair) == ["under-translation"], pair
        assert kinds(src[:1], good, pair) == ["over-translation"], pair
        if {source, target} not in ({"es", "pt"}, {"id", "ms"}, {"ja", "zh"}):
            half = f"{good[: len(good) // 2]} {src[len(src) // 2 :]}"
            assert kinds(src, half, pair) == ["partly-untranslated"], pair


@pytest.mark.parametrize("target", LANGUAGES)
def test_every_other_language_is_wrong_and_named(target):
    for other in LANGUAGES.keys() - {target}:
        source = next(code for code in ("th", "ko", "hi") if code not in (target, other))
        row = Row(SENTENCES[source], SENTENCES[other], source, target)
        (finding,) = check([row], embeddings=False).verdicts[0].findings
        assert finding.kind == "wrong-language"
        if {other, target}.isdisjoint({"id", "ms"}):
            assert f"in {LANGUAGES[other].name}," in finding.reason


@pytest.mark.parametrize(
    ("src", "hyp", "pair"),
    [
        ("Free shipping", "送料無料", "en-ja"),
        ("Opening hours: Monday to Friday", "当店営業時間：月曜-金曜", "en-ja"),
        ("在庫", "库存", "ja-zh"),
        ("中国", "中国", "zh-ja"),
        ("Nike Air Force One", "Nike Air Force One", "en-zh"),
        ("adidas Ultraboost Light", "adidas Ultraboost Light", "en-ko"),
        ("iPhone 15 Pro Max 256GB", "iPhone 15 Pro Max 256GB", "en-ar"),
        ("SKU AB-1234-xl", "SKU AB-1234-xl", "en-th"),
        ("120 x 60 x 75 cm", "120 x 60 x 75 cm", "en-ru"),
        ("$1,000,000,000", "1 000 000 000 $", "en-fr"),
        ("👍👍👍", "👍👍👍", "en-de"),
        ("", "", "en-de"),
        ("Hotel", "Hotel", "en-de"),
        ("color", "color", "en-es"),
        ("ソニー", "Sony", "ja-zh"),
        ("Fruit of the Loom T-shirt", "Fruit of the Loom T恤", "en-zh"),
        ("Case for Samsung Galaxy S24 Ultra", "Samsung Galaxy S24 Ultra 手机壳", "en-zh"),
        (
            "See https://example.com/help/how-to-return",
            "请见 https://example.com/help/how-to-return",
            "en-zh",
        ),
        (
            "Hi {first name}, <a href='x'>sign in</a>",
            "{first name}，你好，<a href='x'>登录</a>",
            "en-zh",
        ),
        ("他说“just do it”就走了", "He said “just do it” and left", "zh-en"),
        (
            "It uses deep packet inspection.",
            "심층 패킷 검사(deep packet inspection)를 사용합니다.",
            "en-ko",
        ),
        ("Buy now! Buy now! Buy now!", "立即购买！立即购买！立即购买！", "en-zh"),
        ("no no no no no", "nein nein nein nein nein nein", "en-de"),
        ("lol that is funny", "哈哈哈哈哈，真好笑", "en-zh"),
        ("Sizes 36, 37, 38 and 39", "Größe 36, Größe 37, Größe 38, Größe 39", "en-de"),
        ("The children play slowly", "Anak-anak bermain pelan-pelan", "en-id"),
        ("Title\n" + "-" * 40, "Titel\n" + "-" * 40, "en-de"),
        (
            "I read 'Into the Wild And Back Again'",
            "Я прочитал «Into the Wild And Back Again»",
            "en-ru",
        ),
        (
            "I wrote to the service team. They replied.",
            "Ich schrieb an das Kundendienstteam. Das Kundendienstteam antwortete.",
            "en-de",
        ),
        ("TV", "电视机", "en-zh"),
        ("袜", "Calcetines", "zh-es"),
    ],
)
def test_no_finding(src, hyp, pair):
    assert kinds(src, hyp, pair) == []


@pytest.mark.parametrize(
    ("src", "hyp", "pair", "kind"),
    [
        ("Free Shipping", "Free Shipping", "en-zh", "untranslated"),
        ("FREE SHIPPING ON ALL ORDERS", "Free shipping on all orders.", "en-de", "untranslated"),
        ("running sneakers", "running sneakers", "en-ja", "untranslated"),
        ("连衣裙", "连衣裙", "zh-en", "untranslated"),
        ("这条连衣裙很好看", "This 连衣裙 looks great", "zh-en", "partly-untranslated"),
        ("The fabric is very soft", "Der Stoff ist sehr 柔软", "en-de", "partly-untranslated"),
        (
            "We offer free shipping today",
            "我们今天提供 free shipping",
            "en-zh",
            "partly-untranslated",
        ),
        ("Free shipping", "免运费", "en-ja", "wrong-language"),
        ("Thank you very much", "Vielen herzlichen Dank für alles", "en-fr", "wrong-language"),
        (
            "The parcel has not arrived yet",
            "Il pacco non è ancora arrivato a casa",
            "en-es",
            "wrong-language",
        ),
        (
            "The parcel has not arrived yet",
            "Посилка ще не прийшла, її немає",
            "en-ru",
            "wrong-language",
        ),
        (
            "The parcel has not arrived yet",
            "Το δέμα δεν έχει φτάσει ακόμα",
            "en-ru",
            "wrong-language",
        ),
        ("A plastic bottle", "Eine Kunststoffstoffstoffstoffflasche", "en-de", "repetition"),
        ("Free shipping", "送料無料 送料無料", "en-ja", "repetition"),
        ("This is my book", "这是我的的的的的书", "en-zh", "repetition"),
        ("Es ist das Beste", "It is the the the the best", "de-en", "repetition"),
        ("Good.", "Gut" + "." * 60, "en-de", "repetition"),
        ("Where is my parcel?", "...", "en-de", "under-translation"),
        ("", "Vielen Dank fürs Zuschauen", "en-de", "over-translation"),
    ],
)
def test_finding(src, hyp, pair, kind):
    assert kinds(src, hyp, pair) == [kind]


def test_a_copy_that_the_reference_makes_too_is_right():
    assert kinds("Best Buy", "Best Buy", "en-zh", ref="Best Buy") == []


def test_reasons_quote_the_passage():
    rows = [
        Row("Thank you.", "Vielen Dank, vielen Dank, vielen Dank.", "en", "de"),
        Row("We offer free shipping today", "我们今天提供 free shipping", "en", "zh"),
    ]
    assert [verdict.findings[0].reason for verdict in check(rows, embeddings=False).verdicts] == [
        "“Vielen Dank” stands 3 times in a row",
        "“free shipping” is not in Chinese",
    ]


def test_rate_counts_rows_and_says_what_went_unchecked():
    good, copy = (Row(SENTENCES["en"], SENTENCES[code], "en", "zh-CN") for code in ("zh", "en"))
    result = check([good, copy, good, copy, good], embeddings=False)
    assert (result.rate, result.counts) == (0.4, {"untranslated": 2})
    assert result.verdicts[0].risk < 0.1 < 0.9 <= result.verdicts[1].risk
    assert "not checked: mistranslation" in result.summary()


def test_an_overlong_segment_is_refused():
    with pytest.raises(InputError, match="limit is 10,000"):
        check([Row("a", "b" * 10_001, "en", "de")])


@given(st.text(), st.text(), st.sampled_from(list(LANGUAGES)), st.sampled_from(list(LANGUAGES)))
def test_any_text_gets_a_verdict(src, hyp, source, target):
    (verdict,) = check([Row(src, hyp * 5, source, target)], embeddings=False).verdicts
    assert 0 <= verdict.risk <= 1
    assert len(set(verdict.kinds)) == len(verdict.kinds)


@given(st.text("abc", max_size=30))
def test_repeats_cover_exactly_the_trigrams_seen_before(letters):
    covered = {
        i for repeat in _maximal_repeats(letters, 3) for i in range(repeat.start, repeat.end)
    }
    starts = [i for i in range(len(letters) - 2) if letters.find(letters[i : i + 3]) < i]
    assert covered == {i + offset for i in starts for offset in range(3)}


@pytest.mark.parametrize(
    ("src", "hyp", "target", "kinds"),
    [
        (
            "Write to us at hi@toys.example for advice.",
            "需要建议请写信至hi@toys.example告诉我们。",
            "zh",
            [],
        ),
        ("Follow @toybox for our daily news.", "毎日の最新情報は@toyboxでご覧ください。", "ja", []),
        ("☀️ Dries fast in the sun", "☀️햇볕에 빨리 마릅니다", "ko", []),
        ("☀️ Dries fast in the sun", "☀️阳光下很快就干", "zh", []),
        ("Open the door and turn on the light.", "請開門並打開電燈。", "zh-TW", []),
        ("Open the door and turn on the light.", "请开门并打开电灯。", "zh-TW", ["wrong-language"]),
        ("Open the door and turn on the light.", "請開門並打開電燈。", "zh-CN", ["wrong-language"]),
        ("Open the door and turn on the light.", "請開門並打開電燈。", "zh", []),
        ("Open the door and turn on the light.", "Ανοίξτε την πόρτα και ανάψτε το φως.", "el", []),
        ("Open the door and turn on the light.", "Otvorite vrata i upalite svetlo.", "sr", []),
        (
            "Open the door and turn on the light.",
            "Откройте дверь и включите свет.",
            "it",
            ["wrong-language"],
        ),
        (
            "Folding Camping Chair Padded Armrests",
            "折叠 Camping Chair Padded Armrests",
            "zh",
            ["partly-untranslated"],
        ),
        ("Apple Watch Charging Stand Bamboo", "Apple Watch 竹制充电支架", "zh", []),
        (
            "The shoes run a little small.",
            "Translation: Die Schuhe fallen etwas klein aus.",
            "de",
            ["over-translation"],
        ),
        ("Note: the shoes run small.", "Hinweis: Die Schuhe fallen klein aus.", "de", []),
    ],
)
def test_shop_text(src, hyp, target, kinds):
    assert check([Row(src, hyp, "en", target)], embeddings=False).verdicts[0].kinds == kinds

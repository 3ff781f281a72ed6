import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.evaluation.curation.markup import MAY_HAVE_MARKUP, strip_markup, strip_numbering
from yiming.evaluation.curation.masking import MAY_BE_PERSONAL, mask_personal


def screened(text, pattern):
    return pl.Series([text]).str.contains(pattern).item()


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("<p>Soft <b>cotton</b></p><p>Fits well</p>", "Soft cotton Fits well"),
        ('<a href="https://shop.example/x?a=1">Buy</a> now<br/>', "Buy now"),
        ("&lt;b&gt;Sale&lt;/b&gt; &amp; more", "Sale & more"),
        ("Nice<script>alert('x')</script><!-- note --> bag", "Nice bag"),
        ("<B>Bold</B>", "Bold"),
        ("See https://shop.example/a_(b)?id=7.", "See."),
        ("详见https://shop.example/item，谢谢", "详见，谢谢"),
        ("Our shop (www.shop.example) is open", "Our shop is open"),
        ("Read [the guide](https://shop.example/guide) first", "Read the guide first"),
        ("Love it 😍👍🏽! 👨‍👩‍👧 🇫🇷 ❤️", "Love it!"),
        ("Good🔥cheap", "Good cheap"),
        ("好看🔥便宜", "好看便宜"),
    ],
)
def test_markup_is_stripped(raw, plain):
    assert strip_markup(raw) == plain
    assert screened(raw, MAY_HAVE_MARKUP)


@pytest.mark.parametrize(
    "text",
    [
        "Weight <5 kg, length >2 m",
        "Size <S> or <XL>",
        "if a <b and c> d",
        "R&D at AT&T; Nike® Air™ ©2024 ★★★★",
        "Sold on Amazon.com for $1,299.99",
        "क्\u200dष 30°C #1 5×7″",
        "12\u00a0€",
    ],
)
def test_product_text_is_no_markup(text):
    assert strip_markup(text) == text


@pytest.mark.parametrize(
    ("sides", "languages", "plain"),
    [
        (["1. Red dress", "1、红色连衣裙"], ["en", "zh"], ["Red dress", "红色连衣裙"]),
        (["2. Add salt", "2. Salz zugeben"], ["en", "de"], ["Add salt", "Salz zugeben"]),
        (["(3) 100% cotton", "③纯棉"], ["en", "zh"], ["100% cotton", "纯棉"]),
        (["• Light", "4.轻便"], ["en", "zh"], ["Light", "轻便"]),
        (["3 October is free", "3. Oktober ist frei"], ["en", "de"], None),
        (["1.5 kg of rice", "1.5公斤大米"], ["en", "zh"], None),
        (["- 20% today", "1、2号线"], ["en", "zh"], None),
    ],
)
def test_numbering(sides, languages, plain):
    assert strip_numbering(sides, languages) == (plain or sides)


@pytest.mark.parametrize(
    ("language", "raw", "masked"),
    [
        ("en", "Write to jo.o'neil+x@mail.example.org.", "Write to [EMAIL]."),
        ("zh", "请发到li_wei@example.cn谢谢", "请发到[EMAIL]谢谢"),
        ("en", "Call +1 (202) 555-0143, 9 to 5", "Call [PHONE], 9 to 5"),
        ("es", "Llámanos al 612 345 678", "Llámanos al [PHONE]"),
        ("en", "Call us at 555-0143", "Call us at [PHONE]"),
        ("en", "Call 555-0143", "Call [PHONE]"),
        ("en", "I am on (202) 555-0143 24 hours", "I am on [PHONE] 24 hours"),
        ("en", "Tel 020 7946 0958 / 020 7946 0959", "Tel [PHONE] / [PHONE_2]"),
        ("en", "Item broken, please use 202-555-0143", "Item broken, please use [PHONE]"),
        ("en", "About my order: I am on 202-555-0143", "About my order: I am on [PHONE]"),
        ("zh", "找我13800138000就行", "找我[PHONE]就行"),
        ("ja", "電話は０３－１２３４－５６７８です", "電話は[PHONE]です"),
        ("fr", "Appelez le 01 99 00 12 34.", "Appelez le [PHONE]."),
        ("ar", "اتصل على ٠٥٠١٢٣٤٥٦٧", "اتصل على [PHONE]"),
        ("en", "Paid with 4111 1111 1111 1111.", "Paid with [CARD]."),
        ("en", "Amex 3782-822463-10005 expired", "Amex [CARD] expired"),
        ("zh", "卡号6212345678901232", "卡号[CARD]"),
        ("en", "Order #A12345 is late", "Order #[ORDER] is late"),
        ("en", "Order No. 4821 is late", "Order No. [ORDER] is late"),
        ("en", "My order number is ORD-2024-77812.", "My order number is [ORDER]."),
        ("en", "Where is 112-1234567-7654321?", "Where is [ORDER]?"),
        ("de", "Bestellnummer: 30571294", "Bestellnummer: [ORDER]"),
        ("zh", "订单号：202405171234567890", "订单号：[ORDER]"),
        ("ru", "Заказ № 7654321 отменён", "Заказ № [ORDER] отменён"),
        ("ko", "주문번호 20240517-0001234", "주문번호 [ORDER]"),
    ],
)
def test_personal_data_is_masked(language, raw, masked):
    assert mask_personal([raw], [language]) == [masked]
    assert screened(raw, MAY_BE_PERSONAL)


@pytest.mark.parametrize(
    "text",
    [
        "Now $1,299.99, was 1 500 000 Rp or Rp 12.500.000",
        "Sizes 36 38 40 42 44, 120x200x30 cm, 1920-1080",
        "Model 2025550143 and SM-G998B, part 202-555-0143",
        "EAN 4006381333931, ISBN 978-3-16-148410-0",
        "Order 20000 units, or order RTX-4090 today",
        "Order now: WH-1000XM5 for orders over 15000",
        "Call on 01.02.2024 or 2024-02-01 about the 2019-2020 season",
        "Phone with 10000 mAh for 12 999 000 ₩",
        "Mobile phone 12999000",
        "Phone case for iPhone 12 13 14 15",
        "Mobile charger PN 12345678 with cell battery 18650 3400",
        "Profit rose by +1 200 000",
        "Price 1299 1399 1499 1599",
        "2 for $5 @ 10.30",
    ],
)
def test_prices_sizes_and_model_numbers_survive(text):
    assert mask_personal([text, text], ["en", "de"]) == [text, text]


def test_both_sides_get_the_same_mask_for_the_same_value():
    sides = [
        "Order 5512345: write to a@example.com or b@example.com, or call +44 20 7946 0958",
        "5512345：b@example.com、a@example.com、020-7946-0958",
    ]
    assert mask_personal(sides, ["en", "zh"]) == [
        "Order [ORDER]: write to [EMAIL] or [EMAIL_2], or call [PHONE]",
        "[ORDER]：[EMAIL_2]、[EMAIL]、[PHONE]",
    ]


PIECES = [
    "call ",
    "order ",
    "#",
    "+",
    "1",
    "202",
    "555",
    "0143",
    " ",
    "-",
    ".",
    "(",
    ")",
    "A",
    "号",
]
PIECES += ["@", "a.org", "<b>", "&amp;", "😍", "www.", "、", "/"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_quick_screens_pass_over_nothing(text):
    if not screened(text, MAY_BE_PERSONAL):
        assert mask_personal([text], ["en"]) == [text]
    if not screened(text, MAY_HAVE_MARKUP):
        assert strip_numbering([strip_markup(text)], ["en"]) == [" ".join(text.split())]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Pay to GB82 WEST 1234 5698 7654 32 BIC WESTGB2L", "Pay to [IBAN] BIC WESTGB2L"),
        ("请汇款到DE89370400440532013000。", "请汇款到[IBAN]。"),
        ("IBAN: DE88 3704 0044 0532 0130 01", "IBAN: [IBAN]"),
        ("My account number is 31926819.", "My account number is [ACCOUNT]."),
        ("Model XB12 3456 7890 AB fits", "Model XB12 3456 7890 AB fits"),
        ("The account has 1 250 000 euros", "The account has 1 250 000 euros"),
    ],
)
def test_bank_accounts_are_masked(text, masked):
    assert mask_personal([text], ["en"]) == [masked]

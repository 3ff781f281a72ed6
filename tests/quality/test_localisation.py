"""Localisation files, as each format's own tools write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.evaluation.curation.importing import import_items
from yiming.evaluation.localisation import is_localisation_file, read_localisation, read_messages
from yiming.evaluation.localisation.pairing import language_in_path
from yiming.evaluation.scoring import score_files

PO = r"""# A comment.
msgid ""
msgstr ""
"Language: pl\n"
"Content-Type: text/plain; charset=ISO-8859-2\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);\n"

#: cart.py:3
msgctxt "button"
msgid "Order"
msgstr "Zamów"

#, fuzzy
msgid "Pay"
msgstr "Graj"

msgid "One file"
msgid_plural "%d files"
msgstr[0] "Jeden plik"
msgstr[1] "%d pliki"
msgstr[2] ""
"%d \"plików\""

msgid "Later"
msgstr ""

#~ msgid "Gone"
#~ msgstr "Brak"
"""
XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="nl"><body>
<trans-unit id="a"><source>Hi <x id="NAME" equiv-text="{{ name }}"/>, <g id="1">pay</g></source>
<target>Hoi <x id="NAME"/>,
   <g id="1">betaal</g></target></trans-unit>
<trans-unit id="b"><source>Sum: <ph id="1">%s</ph><x id="2" ctype="lb"/>Thanks</source>
<target>Som:<x id="2" ctype="lb"/>Dank</target></trans-unit>
<trans-unit id="c"><source>Red. Big.</source>
<seg-source><mrk mtype="seg" mid="1">Red.</mrk> <mrk mtype="seg" mid="2">Big.</mrk></seg-source>
<target><mrk mtype="seg" mid="1">Rood.</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="pt-BR">
<file id="f"><unit id="a"><originalData><data id="d">%1$s</data></originalData>
<segment><source><pc id="1" dispStart="&lt;b>" dispEnd="&lt;/b>">Hi</pc> <ph id="2" dataRef="d"/></source>
<target><pc id="1">Oi</pc><cp hex="0009"/><ph id="2" dataRef="d"/></target></segment></unit>
<unit id="b"><segment state="initial"><source>Red</source><target>Red</target></segment></unit>
</file></xliff>"""  # noqa: E501
TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en"><seg>Network</seg></tuv><tuv xml:lang="zh-TW"><seg>網路</seg></tuv>
<tuv xml:lang="zh-CN"><seg>网络</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Taxi</seg></tuv><tuv xml:lang="zh-TW"><seg>計程車</seg></tuv></tu>
</body></tmx>"""
ANDROID = r"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
<string name="app" translatable="false">Shop</string>
<string name="hi">{}\'s <b>{}</b>
   <xliff:g id="n">%1$s</xliff:g>"  "\u00e9</string>
<string name="alias">@string/hi</string>
<plurals name="n">{}</plurals>
<string-array name="sizes"><item>{}</item></string-array>
</resources>"""
SGML = '<{0} setid="x" srclang="en" trglang="de">\n<doc sysid="{1}" docid="a">\n<p>\n{2}</p></doc></{0}>'  # noqa: E501


@pytest.fixture
def file(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        path.write_bytes(text.encode(encoding))
        return path

    return write


def rows(path, columns=("key", "line", "src", "hyp"), **options):
    return read_localisation(str(path), **options).frame.select(columns).rows()


def languages(path, **options):
    return set(rows(path, ("src_lang", "tgt_lang"), **options))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_po_with_contexts_plurals_and_its_own_charset(file, ending):
    path = file("shop.po", PO.replace("\n", ending), "iso-8859-2")
    assert rows(path, ("key", "line", "src", "hyp", "src_plural")) == [
        ("button|Order", 11, "Order", "Zamów", ""),
        ("One file[0]", 19, "One file", "Jeden plik", "%d files"),
        ("One file[1]", 20, "%d files", "%d pliki", ""),
        ("One file[2]", 21, "%d files", '%d "plików"', ""),
    ]
    assert languages(path) == {("en", "pl")}
    assert languages(path, lang="fr-cs") == {("fr", "cs")}


def test_an_untranslated_catalogue_has_no_rows(file):
    assert rows(file("de.po", 'msgid "a"\nmsgstr ""')) == []


def test_the_only_plural_form_translates_the_plural(file):
    text = 'msgid ""\nmsgstr "Plural-Forms: nplurals=1; plural=0;\\n"\n\n'
    text += 'msgid "a"\nmsgid_plural "%d"\nmsgstr[0] "%d 个"'
    path = file("zh_Hant/LC_MESSAGES/shop.po", text, "utf-8-sig")
    assert rows(path, ("src", "tgt_lang")) == [("%d", "zh-Hant")]


def test_xliff_1_keeps_codes_and_follows_segments(file):
    assert rows(file("a.xlf", XLIFF_1)) == [
        ("a", 4, "Hi {{ name }}, <g1>pay</g1>", "Hoi {{ name }}, <g1>betaal</g1>"),
        ("b", 7, "Sum: %s\nThanks", "Som:\nDank"),
        ("c/1", 10, "Red.", "Rood."),
    ]
    assert import_items([file("a.xlf", XLIFF_1)])[0].src == "Hi {{ name }}, pay"


def test_xliff_2_resolves_original_data_and_leaves_initial_targets_out(file):
    path = file("a.xliff", XLIFF_2)
    assert rows(path) == [("a", 4, "<b>Hi</b> %1$s", "<b>Oi</b>\t%1$s")]
    assert languages(path) == {("en", "pt-BR")}


@pytest.mark.parametrize(
    ("lang", "found"),
    [
        ("en-zh-CN", ["网络"]),
        ("en-zh-Hant", ["網路", "計程車"]),
        (None, ["網路", "网络", "計程車"]),
    ],
)
def test_tmx_tells_scripts_and_regions_apart(file, lang, found):
    assert [item.ref for item in import_items([file("a.tmx", TMX)], lang=lang)] == [
        [f] for f in found
    ]


def test_the_cure_for_a_control_character_works(file):
    broken = TMX.replace("Taxi", "Yellow&#xB;taxi")
    with pytest.raises(InputError, match=r"line 4: .*U\+000B .*&#xB;.*replace it with a space"):
        read_localisation(file("a.tmx", broken))
    assert rows(file("a.tmx", broken.replace("&#xB;", " ")))[-1][2] == "Yellow taxi"


def test_nested_json_finds_its_source_and_pairs_plural_forms(file):
    file("en/shop.json", {"cart": {"n_one": "An item", "n_other": "{{n}} items"}, "new": "New"})
    path = file(
        "pl/shop.json",
        {
            "old": "Stary",
            "cart": {"n_one": "Rzecz", "n_few": "{{n}} rzeczy", "n_other": "{{n}} rzeczy"},
        },
    )
    assert rows(path, ("key", "line", "src", "src_plural")) == [
        ("cart.n[one]", 4, "An item", "{{n}} items"),
        ("cart.n[few]", 5, "{{n}} items", ""),
        ("cart.n[other]", 6, "{{n}} items", ""),
    ]
    assert languages(path) == {("en", "pl")}


def test_arb_and_chrome_notes_are_not_messages(file):
    file("app_en.arb", {"@@locale": "en", "hi": "Hi {a}", "@hi": {"description": "Greeting"}})
    assert rows(file("app_de.arb", {"@@locale": "de", "hi": "Hallo {a}"})) == [
        ("hi", 3, "Hi {a}", "Hallo {a}")
    ]
    source = file("a.json", {"hi": {"message": "Hi", "description": "Greeting"}})
    path = file("b.json", {"hi": {"message": "Ciao", "description": "Greeting"}})
    assert rows(path, source=source, lang="en-it") == [("hi", 3, "Hi", "Ciao")]
    with pytest.raises(InputError, match="--source"):
        read_localisation(path, lang="en-it")
    with pytest.raises(InputError, match="--lang"):
        read_localisation(path, source=source)


@given(st.dictionaries(st.from_regex(r"[a-z]{4,8}", fullmatch=True), st.text(), min_size=2))
def test_json_strings_keep_their_text_and_line(tmp_path_factory, messages):
    path = tmp_path_factory.mktemp("json") / "de.json"
    path.write_text(json.dumps(messages, indent=1))
    found = [(entry.key, entry.text, entry.line) for entry in read_messages(path)]
    assert found == [(*pair, line) for line, pair in enumerate(messages.items(), 2)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [({"title": "A", "source": "Source"}, True), ([{"src": "a", "hyp": "b"}], False),
     ({"src": "a", "hyp": "b"}, False), ({"rows": [{"source": "a", "mt": "b"}]}, False),
     ('{"src": "a"}\n{"src": "b"}', False)],
)  # fmt: skip
def test_a_table_in_json_is_no_localisation_file(file, content, expected):
    assert is_localisation_file(file("de.json", content)) == expected


def test_android_strings(file):
    english = '<item quantity="one">One</item><item quantity="other">%d</item>'
    file("res/values/strings.xml", ANDROID.format("It", "new", english, "Small"))
    text = ANDROID.format("Dat", "nieuw", '<item quantity="other">%d</item>', "Klein")
    path = file("res/values-nl-rBE/strings.xml", text)
    assert rows(path) == [
        ("hi", 3, "It's <b>new</b> %1$s  é", "Dat's <b>nieuw</b> %1$s  é"),
        ("n[other]", 6, "%d", "%d"),
        ("sizes.0", 7, "Small", "Klein"),
    ]
    assert languages(path) == {("en", "nl-BE")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_apple_strings(file, encoding):
    file("Base.lproj/A.strings", '"url" = "See http://a.example; \\"%@\\"";\nok = "OK";')
    text = '/* "a" = "b"; */\n"url" = "Voir http://a.example; \\"%@\\""; // x\n\n'
    text += 'ok = "\\UD83D\\UDC4D";'
    assert rows(file("fr.lproj/A.strings", text, encoding)) == [
        ("url", 2, 'See http://a.example; "%@"', 'Voir http://a.example; "%@"'),
        ("ok", 4, "OK", "👍"),
    ]


def test_apple_plurals_and_catalogues(file):
    plist = "<plist><dict><key>n</key><dict><key>v</key><dict><key>other</key>\n<string>{}</string></dict></dict></dict></plist>"  # noqa: E501
    file("en.lproj/A.stringsdict", plist.format("%d days"))
    path = file("de.lproj/A.stringsdict", plist.format("%d Tage"))
    assert rows(path) == [("n.v[other]", 2, "%d days", "%d Tage")]

    def unit(text):
        return {"stringUnit": {"state": "translated", "value": text}}

    versions = {"de": {"variations": {"plural": {"other": unit("%d Tage")}}}, "it": unit("%d gg")}
    catalogue = {"sourceLanguage": "en", "strings": {"%d days": {"localizations": versions}}}
    path = file("A.xcstrings", catalogue)
    assert rows(path, ("key", "src", "hyp"), lang="en-de") == [
        ("%d days[other]", "%d days", "%d Tage")
    ]
    assert languages(path) == {("en", "de"), ("en", "it")}


@pytest.mark.parametrize(
    ("path", "tag"),
    [("a/b/app_pt_BR.arb", "pt-BR"), ("a/b/messages.de.json", "de"), ("a/src/app.json", ""),
     ("a/values-b+sr+Latn/s.xml", "sr-Latn"), ("de/values/s.xml", ""),
     ("a/zh-Hans.lproj/A", "zh-Hans")],
)  # fmt: skip
def test_the_language_that_a_path_names(path, tag, tmp_path):
    assert language_in_path(tmp_path / path) == tag


def test_sgml_is_scored_and_imported_without_its_markup(file):
    source = file("s.sgm", SGML.format("srcset", "ref", '<seg id="1">Q & A is open.</seg>\n'))
    reference = file("r.sgm", SGML.format("refset", "ref", '<seg id="1">Q & A ist offen.</seg>\n'))
    output = file("h.sgm", SGML.format("tstset", "mine", '<seg id="1">Ganz andere Worte</seg>\n'))
    assert score_files(output, reference).systems[str(output)]["bleu"].score == 0
    [item] = import_items([source, reference])
    assert (item.pair, item.src, item.ref) == ("en-de", "Q & A is open.", ["Q & A ist offen."])
    assert rows(output, source=source) == [("a/1", 4, "Q & A is open.", "Ganz andere Worte")]


def test_scoring_aligns_by_key_and_a_missing_key_is_empty(file, tmp_path):
    reference = file("human/it.json", {"a": "Aggiungi al carrello", "b": "Paga ora", "c": "Esci"})
    output = file("machine/it.json", {"b": "Paga ora", "a": "Aggiungi al carrello", "z": "Altro"})
    scores = score_files([output], [reference], metrics=["exact"], segments=str(tmp_path / "s.csv"))
    assert "no translation for 1 keys, the first 'c'" in scores.notes[0]
    lines = (tmp_path / "s.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [line.split(",")[1:] for line in lines[1:]] == [
        ["a", "2", "100.0"], ["b", "3", "100.0"], ["c", "4", "0.0"],
    ]  # fmt: skip


def test_one_wmt_file_has_references_and_systems(file):
    path = file(
        "t.xml",
        '<dataset><doc id="d"><src lang="en"><seg id="1">Red shoes</seg></src>'
        '<ref lang="de" translator="A"><seg id="1">Rote Schuhe</seg></ref>'
        '<hyp lang="de" system="S"><seg id="1">Rote Schuhe</seg></hyp>'
        '<hyp lang="de" system="T"><seg id="1"/></hyp></doc></dataset>',
    )
    systems = score_files(path, path, metrics=["chrf"]).systems
    assert {name[-1]: own["chrf"].score for name, own in systems.items()} == {"S": 100, "T": 0}
    assert rows(path, ("system", "hyp", "ref")) == [
        ("S", "Rote Schuhe", "Rote Schuhe"),
        ("T", "", "Rote Schuhe"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("de.po", 'msgid "a"\nmsgstr "b"\nnonsense', "line 3: not PO syntax"),
        ("de.po", "", "no segments"),
        ("de.json", '{"a": "b",\n}', "line 2: not JSON"),
        ("de.arb", "[" * 5000, "nested too deeply"),
        ("de.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";', "line 2: write each entry"),
        ("de.sgm", '<refset>\n<seg id="1">a\n<seg id="2">b</seg>', "line 2: a <seg> is not closed"),
        ("de.xlf", XLIFF_1[:300], "truncated"),
        ("de.xcstrings", "[]", "no segments"),
    ],
)
def test_a_damaged_file_names_its_cause(file, name, text, message):
    with pytest.raises(InputError, match=message):
        read_localisation(file(name, text))

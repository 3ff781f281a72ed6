import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.decisions.glossary_files import load_glossary
from yiming.decisions.matching import decided_places
from yiming.errors import InputError
from yiming.names.decisions import GlossaryEntry as Entry
from yiming.names.decisions import Scope
from yiming.names.glossary import Glossary
from yiming.names.parsing import name_words
from yiming.names.records import Place
from yiming.review.termbases import export_terms

WORDS = st.text('aZ0,;"=门ñ', min_size=1, max_size=5)
ENTRIES = [
    Entry("Talquin", "塔尔昆"),
    Entry("Lake Talquin State", "塔尔昆湖州立"),
    Entry("Snow Hill", "斯诺希尔", category="town"),
    Entry("Snow Hill", "斯诺山", category="hill"),
    Entry("Perth", "珀斯", country="AU"),
    Entry("Perth", "伯斯"),
    Entry("Park", "帕克", Scope.NAME),
    Entry("Kauai", "考艾", Scope.WORD),
    Entry("Denver", "丹佛市", Scope.FEATURE, id="7"),
    Entry("St Kilda Rd", "圣科达路"),
]


@pytest.mark.parametrize(
    ("place", "name_zh", "flags"),
    [
        (Place("TALQUIN"), "塔尔昆", ()),
        (Place("Saint Kilda Road", "road"), "圣科达路", ()),
        (Place("Snow Hill", "PPL"), "斯诺希尔", ()),
        (Place("Snow Hill", "hill"), "斯诺山", ()),
        (Place("Snow Hill"), "", ("glossary-ambiguous",)),
        (Place("Snow Hill", "road"), None, None),
        (Place("Perth", country="Australia"), "珀斯", ()),
        (Place("Perth", country="GB"), "伯斯", ()),
        (Place("Perth"), "伯斯", ()),
        (Place("Kauai", "island"), None, None),
        (Place("Denver", id="7"), "丹佛市", ()),
        (Place("Denver", id="8"), None, None),
        (Place("Denver"), None, None),
        (Place("Globeville", id="7"), "", ("glossary-id-mismatch",)),
        (Place("Talquin", id="7"), "塔尔昆", ("glossary-id-mismatch",)),
    ],
)
@given(entries=st.permutations(ENTRIES))
def test_lookup_in_any_order_of_entries(entries, place, name_zh, flags):
    (place,), glossary = decided_places(Glossary(entries), [place], None)
    hit = glossary.lookup(place)
    assert (hit[:2] if hit else (None, None)) == (name_zh, flags)


@pytest.mark.parametrize(
    ("name", "country", "fixed"),
    [
        ("Lake Talquin", "", {"Talquin": "塔尔昆"}),
        ("LAKE TALQUIN RD", "", {"Talquin": "塔尔昆"}),
        ("Talquin's Landing", "", {"Talquin's": "塔尔昆"}),
        ("Lake Talquin State Park", "", {"Lake Talquin State": "塔尔昆湖州立"}),
        ("Kauai Talquin Park", "", {"Kauai": "考艾", "Talquin": "塔尔昆"}),
        ("Perth Road", "AU", {"Perth": "珀斯"}),
        ("Perth Road", "GB", {"Perth": "伯斯"}),
        ("Talquinville", "", {}),
        ("Snow Hill Road", "", {}),
        ("Denver Road", "", {}),
    ],
)
def test_words_inside_a_name(name, country, fixed):
    assert Glossary(ENTRIES).contained(name_words(name), country=country) == fixed


@given(st.dictionaries(WORDS, st.tuples(WORDS, st.sampled_from(Scope), WORDS), max_size=4))
def test_an_exported_glossary_reads_back(tmp_path_factory, rows):
    glossary = Glossary(
        Entry(f"{name} {n}", zh, scope, id_ if scope is Scope.FEATURE else "")
        for n, (name, (zh, scope, id_)) in enumerate(rows.items())
    )
    export_terms(glossary, path := tmp_path_factory.mktemp("glossary") / "a.csv")
    assert load_glossary(path).entries == glossary.entries


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "glossary.csv"
    text = "Ours\r\n\r\nName;Name_ZH;ID\r\n Talquin ;塔尔昆;\r\nTo do;;\r\nDenver;丹佛;007\r\n"
    path.write_text(text, encoding="utf-8-sig", newline="")
    assert load_glossary(path).entries == [
        Entry("Denver", "丹佛", Scope.FEATURE, "007"),
        Entry("Talquin", "塔尔昆"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "name,name_zh\nTalquin,塔尔昆\nA,甲\nTALQUIN,塔昆\n",
            "line 2 and .*line 4.*塔昆",
        ),
        ("name,name_zh,scope\nTalquin,塔尔昆,all\n", "line 2: unknown scope"),
        ("name,name_zh,scope\nTalquin,塔尔昆,feature\n", "line 2: .* id is empty"),
        ("name,name_zh\n,塔尔昆\n", "line 2: .* no English name"),
        ("name,name_zh,bounds\nTalquin,塔尔昆,1 2\n", "line 2: cannot read the bounds"),
        ("name,other\nTalquin,塔尔昆\n", "needs the columns name and name_zh"),
    ],
)
def test_a_bad_table_is_refused_with_its_lines(tmp_path, text, message):
    (tmp_path / "glossary.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_glossary(tmp_path / "glossary.csv")

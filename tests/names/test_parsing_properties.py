import re
from collections import Counter

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from yiming.names.categories import CATEGORIES
from yiming.names.lexicon import GENERICS, GIVEN_NAMES, MODIFIERS
from yiming.names.parsing import Role, name_key, name_words, parse_name, parse_words
from yiming.names.words import LINKING_WORDS, PUNCTUATION

WORDS = st.one_of(
    st.sampled_from([generic.english for generic in GENERICS]),
    st.sampled_from([modifier.english for modifier in MODIFIERS if not modifier.suits]),
    st.sampled_from([modifier.english for modifier in MODIFIERS]),
    st.sampled_from(sorted(LINKING_WORDS | PUNCTUATION)),
    st.sampled_from(sorted(GIVEN_NAMES)),
    st.sampled_from(["Talquin", "Martin's", "Ōtaki", "Cañon", "McKay", "Lake", "River", "Road"]),
    st.sampled_from(
        ["St", "Dr.", "N", "A", "II", "No", "2", "4th", "Twenty", "July", "0th", "A40"]
    ),
)
UNKNOWN = st.sampled_from(["Talquin", "Wye", "Jackson", "US", "SH", "Creeks", "Café"])
NAMES = st.lists(WORDS, min_size=1, max_size=7).map(" ".join)
CATEGORY = st.sampled_from(["", "populated place", "road", "stream"]) | st.sampled_from(CATEGORIES)
many = settings(max_examples=300, suppress_health_check=[HealthCheck.filter_too_much])


def assert_well_formed(parsed):
    # Brackets and commas may be moved or dropped; every other word is in exactly one part.
    def counted(texts):
        words = " ".join(texts).replace("'s", "").split()
        return Counter(word for word in words if word not in "(),")

    held, words = counted(part.text for part in parsed.parts), counted(parsed.words)
    assert held <= words
    # The tagger leaves out linking words and initials.
    silent = LINKING_WORDS | PUNCTUATION
    assert all(parsed.tagged and (word in silent or len(word) == 1) for word in words - held)
    assert parsed.category in CATEGORIES
    for role, text, renderings in parsed.parts:
        if role is Role.SPECIFIC:
            assert text.split() == [text] and not renderings
            assert not any(map(str.isdecimal, text))
        else:
            assert renderings
            assert (
                parsed.tagged
                or role is Role.NUMBER
                or not re.search("[A-Za-z]", "".join(renderings))
            )


@many
@given(st.text(max_size=40), st.text(max_size=10), st.text(max_size=3))
def test_any_text_parses(name, category, country):
    assert_well_formed(parse_name(name, category, country))


@many
@given(NAMES, CATEGORY)
def test_every_word_is_accounted_for(name, category):
    assert_well_formed(parse_name(name, category))


@many
@given(NAMES, CATEGORY)
def test_case_and_spacing_do_not_matter(name, category):
    parsed = parse_name(name, category)
    assume(not parsed.tagged)  # The tagger reads capitals as a sign of an acronym.
    assert (
        parse_name(name.upper(), category.upper()).parts == parse_name(name, category.upper()).parts
    )
    assert parse_name(f" {name.lower().replace(' ', '  ')}\t", category) == parsed
    assert name_key(name.upper()) == name_key(name)


@many
@given(NAMES | st.lists(WORDS | UNKNOWN, max_size=5).map(" ".join), CATEGORY)
def test_names_of_one_pattern_parse_as_each_would_alone(name, category):
    assume(not parse_name(name, category).tagged)
    assert parse_name(name, category) == parse_words(name_words(name), category, "")


@many
@given(NAMES, CATEGORY, st.data())
def test_a_fixed_run_is_one_part_with_its_own_chinese(name, category, data):
    words = name_words(name)
    start = data.draw(st.integers(0, max(len(words) - 1, 0)))
    run = " ".join(words[start : start + data.draw(st.integers(1, 3))])
    chinese = data.draw(st.sampled_from(["甲乙", "湖", "公园"]))
    parsed = parse_name(name, category, fixed={run: chinese})
    assert_well_formed(parsed)
    assert not run or (Role.FIXED, run, (chinese,)) in parsed.parts


def test_a_long_run_of_generics_does_not_exhaust_the_stack():
    for words in (60, 5000):
        for filler in ("Lake ", "of Bay ", "A / ", "( the "):
            assert_well_formed(parse_name(filler * (words // len(filler.split()))))

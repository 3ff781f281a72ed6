"""The data files are edited as text, so these catch an editor's slips."""

import re
from collections import Counter

from yiming.names.categories import CATEGORIES, GROUPS, gained_generic
from yiming.names.chinese import HAN, simplified
from yiming.names.datafiles import read_rows, split_cell
from yiming.names.lexicon import GENERICS, MEANINGS, MODIFIERS, PERSONAL_NAMES
from yiming.names.tokens import LONGEST_PHRASE
from yiming.names.words import name_key


def test_entries_name_real_categories():
    assert {each for entry in (*GENERICS, *MODIFIERS) for each in entry.suits} <= {
        *CATEGORIES,
        *GROUPS,
    }
    assert {generic.category for generic in GENERICS} <= {*CATEGORIES}
    assert {gained_generic(category)[0] for category in CATEGORIES} <= {"", *MEANINGS}


def test_no_phrase_is_longer_than_the_parser_looks():
    phrases = [*MEANINGS, *(modifier.english for modifier in MODIFIERS)]
    assert [phrase for phrase in phrases if len(phrase.split()) > LONGEST_PHRASE] == []


def test_no_code_tag_or_word_names_two_categories():
    rows = read_rows("categories.tsv")
    names = Counter(each for row in rows for each in (*row[4].split(), *split_cell(row[5])))
    words = Counter(word for row in rows for word in (row[0], *split_cell(row[3])))
    assert [name for counts in (names, words) for name in counts if counts[name] > 1] == []


def test_renderings_are_simplified_chinese():
    texts = {text for entry in (*GENERICS, *MODIFIERS) for text in entry.renderings}
    texts |= set(PERSONAL_NAMES.values())
    texts |= {text for row in read_rows("gazetteer.tsv") for text in split_cell(row[2])}
    texts |= {row[1] for row in read_rows("gazetteer-words.tsv")}
    assert [text for text in texts if not re.fullmatch(f"[{HAN}0-9A-Z&·（）-]*", text)] == []
    assert [text for text in texts if simplified(text) != text] == []


def test_the_gazetteer_was_built_with_the_present_keys():
    assert [name for key, name, *_ in read_rows("gazetteer.tsv") if key != name_key(name)] == []

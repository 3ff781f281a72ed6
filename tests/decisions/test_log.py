import sqlite3

import pytest

from yiming.decisions.glossary_files import load_glossary
from yiming.decisions.log import DecisionLog
from yiming.errors import InputError
from yiming.names.decisions import GlossaryEntry, LinkDecision
from yiming.names.records import FeatureRef, Place, Relation

PARK = FeatureRef("Jackson Park", "park", id="1", bounds=(1.0, 2.0, 1.5, 2.5))
ROAD = FeatureRef("Jackson Park Road", "road", id="2")


@pytest.fixture
def decisions(tmp_path):
    with DecisionLog(tmp_path / "decisions.sqlite", editor="test") as store:
        yield store


def test_the_latest_decision_wins_and_an_undo_brings_back_the_one_before(decisions):
    decisions.decide([GlossaryEntry("Talquin", "塔尔昆")])
    second = decisions.decide([GlossaryEntry("Talquin", "塔昆")])
    assert load_glossary(decisions.path).lookup(Place("Talquin")).name_zh == "塔昆"
    decisions.undo(second)
    assert load_glossary(decisions.path).lookup(Place("Talquin")).name_zh == "塔尔昆"
    assert [(d.editor, d.undoes) for d in decisions.history(after=1)] == [
        ("test", None),
        ("test", second),
    ]


def test_only_a_decision_in_force_can_be_undone(decisions):
    first = decisions.decide([GlossaryEntry("Talquin", "塔尔昆")])
    undo = decisions.undo(first)
    for version in (first, undo, 99):
        with pytest.raises(InputError, match="not in force"):
            decisions.undo(version)


def test_links_come_back_in_the_order_in_which_they_were_decided(decisions):
    links = [LinkDecision(PARK, ROAD, Relation.FULL), LinkDecision(PARK, ROAD, None)]
    for link in links:
        decisions.decide(links=[link])
    assert [k._replace(precedence=0) for k in load_glossary(decisions.path).link_decisions] == links


def test_reading_creates_no_file_and_sees_one_that_appears(decisions):
    assert decisions.history() == []
    assert not decisions.path.exists()
    with DecisionLog(decisions.path) as other:
        other.decide([GlossaryEntry("Talquin", "塔尔昆")])
    assert len(decisions.history()) == 1


def test_a_later_format_is_refused(decisions):
    decisions.decide([GlossaryEntry("Talquin", "塔尔昆")])
    sqlite3.connect(decisions.path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        load_glossary(decisions.path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    other, text = tmp_path / "other.sqlite", tmp_path / "names.csv"
    sqlite3.connect(other).execute("CREATE TABLE t (x)").connection.close()
    text.write_text("name\nTalquin\n")
    for path in (other, text):
        before = path.read_bytes()
        with pytest.raises(InputError, match="cannot open it as a file of decisions"):
            DecisionLog(path)
        assert path.read_bytes() == before

"""What Yiming 0.1 stored opens whole. It made the files in `tests/released/decisions`."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from yiming import Place, build_graph, export_reviewed, import_sheet
from yiming.graph.store import Graph

RELEASED = Path(__file__).parents[1] / "released" / "decisions"


@pytest.fixture(autouse=True)
def _released_files(desk):
    shutil.copytree(RELEASED, desk.folder, dirs_exist_ok=True)


def format_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_a_log_is_read_unchanged_and_migrated_by_its_first_write(desk):
    log = (desk / "review.sqlite").rename(desk / "town.csv.decisions.sqlite")
    before = log.read_bytes()
    desk.translate("town.csv", "out.csv")
    names = desk.column("out.csv")
    assert names[:2] + names[3::4] == ["陶坤湖", "陶坤湖路", "石溪", "韦屯卡公园"]
    assert not {"陶坤湖学校", "错名"} & {*names} and names[4] != "石溪"
    assert log.read_bytes() == before
    desk.decide("town.csv", 5, "布镇")
    desk.translate("town.csv", "out.csv")
    assert (format_of(log), desk.column("out.csv")[:6]) == (2, [*names[:5], "布镇"])


@pytest.mark.parametrize("name", ["town-zh.csv", "town-reviewed.csv"])
@pytest.mark.parametrize("source", [None, "town.csv"])
def test_no_name_of_a_translated_file_is_lost_though_todays_drafts_differ(desk, name, source):
    desk.type_in(name, {4: "多石溪"})
    before = desk.column(name)
    for _ in range(2):
        summary = desk.translate(source or name, name)
        assert desk.column(name) == before
    assert desk.column(name, "zh_flags")[4] == "maybe-corrected"
    assert desk.column(name, "zh_source")[4] == "model"
    assert "--redraft" in str(summary)


def test_redraft_replaces_unmarked_names_but_not_what_was_typed_since(desk):
    desk.type_in("town-zh.csv", {4: "多石溪"})
    desk.translate("town-zh.csv", "town-zh.csv")
    desk.type_in("town-zh.csv", {7: "韦园"})
    desk.translate("town-zh.csv", "town-zh.csv", redraft=True)
    desk.translate("town.csv", "fresh.csv")
    assert desk.column("town-zh.csv") == [*desk.column("fresh.csv")[:7], "韦园"]
    assert desk.column("town-zh.csv", "zh_alts")[4].startswith("多石溪")


def test_a_decision_on_an_origin_changes_only_what_an_unmarked_name_borrows(desk):
    desk.type_in("town-zh.csv", {1: "塔尔昆湖环湖路"})
    (desk / "review.sqlite").rename(desk / "town-zh.csv.decisions.sqlite")
    desk.translate("town-zh.csv", "out.csv")
    export_reviewed(desk / "town-zh.csv", desk / "sent.csv", translator=desk.translator())
    desk.translate("sent.csv", "again.csv")
    for name in ("out.csv", "again.csv"):
        assert desk.column(name)[:4] == ["陶坤湖", "陶坤湖环湖路", "塔尔昆湖学校", "石溪"]


def test_a_graph_and_its_rejected_link(desk):
    graph = Graph.open(desk / "town.ttl")
    origins, links = graph.links_for([Place("Lake Talquin Road", id="2"), Place("Bloxham Road")])
    assert ([origin.name_zh for origin in origins], len(links)) == (["塔尔昆湖"], 1)
    rebuilt = build_graph(desk / "town.csv", desk / "town.ttl", desk.translator())
    assert len(rebuilt.links) == len(graph.links) == 2


def test_an_edited_queue(desk):
    desk.type_in("queue.csv", {4: "多石溪"})
    assert import_sheet(desk / "queue.csv", desk / "town.csv", None, desk.translator()) == (1, [])
    desk.translate("town.csv", "out.csv")
    assert desk.column("out.csv")[4] == "多石溪" != desk.column("out.csv")[3]

import xml.etree.ElementTree as ET

import pytest

from yiming.decisions.glossary_files import load_glossary
from yiming.formats import Table, read_table, write_table
from yiming.names.decisions import GlossaryEntry
from yiming.review.comparing import diff_files
from yiming.review.edition import PlaceFile
from yiming.review.spreadsheets import import_glossary, import_queue, queue_table
from yiming.review.termbases import TermFormat, export_terms

LAKE, ROAD, SCHOOL = "Lake Talquin", "Lake Talquin Road", "Lake Talquin School"


def edited(sheet, edits):
    """The sheet with some cells changed, and its rows in another order."""
    return Table.from_records([row | edits.get(row["name"], {}) for row in sheet.records()[::-1]])


@pytest.mark.parametrize("name", ["queue.xlsx", "queue.csv"])
def test_an_untouched_sheet_changes_nothing(review, tmp_path, name):
    review.correct("Bloxham", "=布洛克瑟姆")
    write_table(queue_table(review), tmp_path / name)
    review.correct(LAKE, "陶坤湖")
    assert import_queue(review, read_table(tmp_path / name)) == (0, [])


def test_a_sheet_is_saved_as_one_decision(review):
    drafts = list(review.drafts.current)
    sheet = edited(
        queue_table(review), {LAKE: {"name_zh": " 陶坤湖"}, "Bloxham": {"approved": "X"}}
    )
    assert import_queue(review, sheet) == (2, [])
    assert review.chinese(ROAD) == "陶坤湖路"
    assert {item.place.name for item in review.queue() if item.approved} == {LAKE, "Bloxham"}
    assert import_queue(review, sheet) == (0, [])
    review.undo(review.revision)
    assert review.drafts.current == drafts


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        (LAKE, {"name_zh": "桃昆湖"}, "陶坤湖 was approved since the export"),
        (ROAD, {"approved": "yes"}, "has since become 陶坤湖路"),
        (SCHOOL, {"name_zh": ""}, "needs 1 to 256 characters"),
        (SCHOOL, {"approved": "maybe"}, "cannot tell what 'maybe' means"),
        (SCHOOL, {"name_zh": "湖畔学校", "approved": "No"}, "but approved says no"),
        (SCHOOL, {"review_ref": ""}, "no feature of this file"),
        (SCHOOL, {"name": "Other", "approved": "yes"}, "only some columns sorted"),
    ],
)
def test_conflicts_are_reported_and_the_rest_is_saved(review, name, cells, reason):
    sheet = edited(queue_table(review), {name: cells, "Bloxham": {"name_zh": "布洛克瑟姆镇"}})
    review.correct(LAKE, "陶坤湖")
    saved, (conflict,) = import_queue(review, sheet)
    assert reason in conflict.reason
    assert (saved, review.chinese("Bloxham"), review.chinese(LAKE)) == (1, "布洛克瑟姆镇", "陶坤湖")


def test_two_features_that_share_an_id_keep_their_own_names(review_of, tmp_path):
    (tmp_path / "twice.csv").write_text("id,name,category\n1,Bloxham,town\n1,Bloxham,hill\n")
    review = review_of(tmp_path / "twice.csv")
    sheet = queue_table(review)
    typed = [{"town": "甲", "hill": "乙"}[kind] for kind in sheet.texts("category")]
    assert import_queue(review, sheet.with_columns({"name_zh": typed})) == (2, [])
    assert review.table().texts("name_zh") == ["甲", "乙"]


def test_a_sheet_may_overwrite(review):
    sheet = edited(queue_table(review), {LAKE: {"name_zh": "桃昆湖"}})
    review.correct(LAKE, "陶坤湖")
    assert import_queue(review, sheet, overwrite=True) == (1, [])
    assert review.chinese(ROAD) == "桃昆湖路"


def test_a_glossary_table_joins_the_decisions(review):
    review.decisions.decide([GlossaryEntry("Bloxham", "甲")])
    table = Table.from_columns({"name": ["Talquin", "BLOXHAM"], "name_zh": ["陶坤", "乙"]})
    saved, (conflict,) = import_glossary(review, table)
    assert (saved, conflict.name) == (1, "BLOXHAM")
    assert review.table().texts("name_zh")[0] == "陶坤湖"


@pytest.mark.parametrize("first_id", [1, None])
def test_an_exported_glossary_translates_like_the_decisions(
    write_places, review_of, translator, tmp_path, first_id
):
    review = review_of(write_places("edition.geojson", first_id))
    for name, name_zh in [(ROAD, "甲路"), (ROAD, "环湖路"), ("Stony Creek", "石溪")]:
        review.correct(name, name_zh)
    export_terms(review.glossary(), tmp_path / "glossary.xlsx")
    decided = translator.with_glossary(load_glossary(tmp_path / "glossary.xlsx"))
    table = decided.translate_table(review.edition.table)
    assert table.texts("name_zh") == review.table().texts("name_zh")


def test_terms_come_once_each_and_markup_stays_text(review, tmp_path):
    markup = "</script><b>bold</b>"
    review.correct(ROAD, "环湖路")
    review.correct(markup, "<&>")
    expected = [markup, "<&>", ROAD, "环湖路"]
    for name, tag in [("a.tbx", "{urn:iso:std:iso:30042:ed-2}term"), ("a.tmx", "seg")]:
        assert export_terms(review.glossary(), tmp_path / name) == 2
        assert [element.text for element in ET.parse(tmp_path / name).iter(tag)] == expected
    export_terms(review.glossary(), tmp_path / "pairs.tsv", TermFormat.PAIRS)
    assert read_table(tmp_path / "pairs.tsv").records()[1:] == [
        {"name": ROAD, "name_zh": "环湖路", "category": "road", "country": "US"}
    ]


@pytest.mark.parametrize("first_id", [1, None])
def test_diff_follows_features_through_new_ids_and_row_order(
    write_places, review_of, tmp_path, first_id
):
    def edit(features):
        features[7] = ("Blocksom", *features[7][1:])
        features[6] = ("Sandy Creek", "stream", {"type": "Point", "coordinates": [-80, 30]})
        return features[::-1]

    old, new = tmp_path / "old.csv", tmp_path / "new.gpkg"
    write_table(review_of(write_places("a.geojson", first_id)).table(), old)
    review = review_of(write_places("b.geojson", first_id, edit))
    review.correct(ROAD, "环湖路")
    write_table(review.table(), new)
    assert diff_files(PlaceFile(old), PlaceFile(old)) == []
    assert [
        (c.change, c.old_name, c.new_name) for c in diff_files(PlaceFile(old), PlaceFile(new))
    ] == [
        ("retranslated", ROAD, ROAD),
        ("renamed", "Bloxham", "Blocksom"),
        ("added", "", "Sandy Creek"),
        ("removed", "Stony Creek", ""),
    ]


def test_the_round_trip_on_the_command_line(yiming, places, review, tmp_path):
    sheet, reviewed = tmp_path / "queue.xlsx", tmp_path / "reviewed.csv"
    rules = ("--engine", "rules")
    write_table(review.table(), tmp_path / "draft.csv")
    yiming("glossary", "export", places, "--format", "queue", "-o", sheet, *rules)
    edits = {LAKE: {"name_zh": "陶坤湖"}, "Bloxham": {"name_zh": "甲"}}
    write_table(edited(read_table(sheet), edits), sheet)
    review.correct("Bloxham", "乙")
    done = yiming("glossary", "import", sheet, places, *rules, status=1)
    assert "Bloxham: the sheet has 甲, but 乙 was approved" in done.stdout
    yiming("review", places, "-o", reviewed, *rules)
    assert "陶坤湖路" in yiming("diff", tmp_path / "draft.csv", reviewed).stdout
    decided = ("--glossary", review.decisions.path, *rules)
    assert "陶坤湖路" in yiming("translate", "-i", places, *decided).stdout
    assert "陶坤湖" in yiming("glossary", "export", places, "-o", "-").stdout


def test_missing_decisions_are_an_error_and_not_an_empty_export(yiming, places):
    assert "no decisions" in yiming("glossary", "export", places, "-o", "-", status=2).stderr


def test_an_export_never_replaces_the_file_of_places(yiming, places):
    done = yiming("glossary", "export", places, "--format", "queue", "-o", places, status=2)
    assert "which this command reads" in done.stderr

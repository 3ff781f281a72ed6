"""What an editor decided holds in every command, wherever it was decided."""

import pytest

from yiming import (
    InputError,
    PlaceFile,
    Translator,
    build_graph,
    diff_files,
    export_queue,
    export_reviewed,
    import_sheet,
    translate_file,
)
from yiming.formats import Table
from yiming.names.decisions import LabelState
from yiming.names.tables import Columns, places_of, read_places
from yiming.translator.decided import decided_table

LAKE, ROAD, SCHOOL, CREEK, FAR_CREEK, TOWN = range(6)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "geojson", "gpkg", "shp", "parquet", "jsonl"])
@pytest.mark.parametrize(("source", "target"), [("out", "out"), ("out", "new"), (None, "out")])
def test_a_typed_correction_stays_and_its_derived_names_follow(desk, suffix, source, target):
    desk.translate("town.csv", f"out.{suffix}")
    drafts = desk.column(f"out.{suffix}")
    desk.type_in(f"out.{suffix}", {LAKE: "陶坤湖", CREEK: "磨坊溪"})
    files = f"{source}.{suffix}" if source else "town.csv", f"{target}.{suffix}"
    assert "Corrections typed into the file: 2." in str(desk.translate(*files))
    desk.translate(*files)
    names = desk.column(files[1])
    assert names[:2] + names[3:] == ["陶坤湖", "陶坤湖路", "磨坊溪", *drafts[4:]]
    assert not any("sqlite" in name for name in desk.files())


def test_a_file_without_corrections_gets_new_drafts_and_an_emptied_cell_does_too(desk):
    translate_file(desk / "town.csv", desk / "out.csv")
    desk.type_in("out.csv", {TOWN: "布镇"})
    desk.translate("out.csv", "out.csv")
    desk.type_in("out.csv", {TOWN: ""})
    desk.translate("out.csv", "out.csv")
    desk.translate("town.csv", "fresh.csv")
    assert (desk / "out.csv").read_bytes() == (desk / "fresh.csv").read_bytes()


def test_question_marks_from_a_western_encoding_are_no_corrections(desk):
    desk.translate("town.csv", "out.csv")
    drafts = desk.column("out.csv")
    (desk / "out.csv").write_bytes(
        (desk / "out.csv").read_text("utf-8-sig").encode("cp1252", "replace")
    )
    desk.translate("out.csv", "out.csv")
    assert desk.column("out.csv") == drafts


def test_an_output_that_cannot_be_read_is_not_written_over(desk):
    desk.translate("town.csv", "out.csv")
    saved = (desk / "out.csv").read_text("utf-8-sig").encode("gbk")
    (desk / "out.csv").write_bytes(saved)
    with pytest.raises(InputError, match="may hold corrections"):
        desk.translate("town.csv", "out.csv")
    assert (desk / "out.csv").read_bytes() == saved


def test_a_correction_outlives_an_edition_that_lacks_its_feature(desk):
    desk.translate("town.csv", "out.csv")
    desk.type_in("out.csv", {TOWN: "布镇"})
    desk.write("other.csv", "name,lat,lon\nEly,52.4,0.26\n")
    assert desk.translate("other.csv", "out.csv").unmatched == ["Bloxham"]
    desk.translate("town.csv", "out.csv")
    assert desk.column("out.csv")[TOWN] == "布镇"


def test_namesakes_in_a_plain_list_keep_their_own_corrections(desk):
    desk.write("list.csv", "name,state\nMill Creek,WA\nMill Creek,OR\nMill Creek,UT\n")
    desk.translate("list.csv", "out.gpkg")
    draft = desk.column("out.gpkg")[0]
    desk.type_in("out.gpkg", {1: "甲溪", 2: "乙溪"})
    desk.translate("list.csv", "out.gpkg")
    assert desk.column("out.gpkg") == [draft, "甲溪", "乙溪"]


def test_the_later_of_a_typed_and_a_reviewed_name_wins_however_often_the_file_is_saved(desk):
    desk.translate("town.csv", "out.csv")
    desk.type_in("out.csv", {TOWN: "甲"})
    version = desk.decide("out.csv", TOWN, "乙")
    desk.decide("out.csv", CREEK, "丙溪")
    desk.type_in("out.csv", {CREEK: "丁溪"})
    desk.translate("out.csv", "out.csv")
    assert desk.column("out.csv")[CREEK::2] == ["丁溪", "乙"]
    assert desk.column("out.csv", "zh_alts")[TOWN] == "甲"
    with desk.review("out.csv") as review:
        review.undo(version)
    desk.translate("out.csv", "out.csv")
    assert desk.column("out.csv")[TOWN] == "甲"


def test_an_exported_file_carries_names_words_links_and_labels_without_their_log(desk):
    desk.write("words.csv", "name,name_zh\nWetumpka,韦屯卡\n")
    desk.translate("town.csv", "out.csv", "words.csv")
    desk.decide("out.csv", LAKE, "陶坤湖")
    with desk.review("out.csv") as review:
        review.reject_link(ROAD, LAKE, seen=review.item(ROAD).version)
        review.set_label(TOWN, LabelState.PINNED)
    export_reviewed(desk / "out.csv", desk / "sent.gpkg", translator=desk.translator())
    desk.translate("sent.gpkg", "again.xlsx")
    names = desk.column("again.xlsx")
    assert names == desk.column("sent.gpkg")
    assert (names[LAKE], names[SCHOOL], "陶坤" in names[ROAD]) == (
        "陶坤湖",
        "陶坤湖韦屯卡学校",
        False,
    )
    assert decided_table(read_places(desk / "again.xlsx")).labels == {TOWN: LabelState.PINNED}


def test_glossaries_and_decisions_all_hold_in_the_stated_order(desk):
    desk.write("a.csv", "name,name_zh\nWetumpka,韦屯卡\nBloxham,甲\nMill Creek,甲溪\nAtlantis,无\n")
    desk.write("b.csv", "name,name_zh\nBloxham,乙\n")
    desk.decide("town.csv", CREEK, "丙溪")
    summary = desk.translate("town.csv", "out.csv", "a.csv", "b.csv")
    assert desk.column("out.csv")[CREEK:] == ["丙溪", "甲溪", "乙"]
    assert "韦屯卡" in desk.column("out.csv")[SCHOOL]
    assert "matched no row: 1 (Atlantis)" in str(summary)
    desk.write("b.csv", "name,name_zh\nBloxham,丁\n")
    desk.translate("out.csv", "out.csv", "b.csv")
    assert desk.column("out.csv")[CREEK:] == ["丙溪", "甲溪", "丁"]


def test_no_log_hides_another_and_reading_makes_none(desk):
    desk.write("house.csv", "name,name_zh\nBloxham,布镇\n")
    import_sheet(desk / "house.csv", desk / "town.csv", translator=desk.translator())
    desk.translate("town.csv", "out.csv")
    export_queue(desk / "out.csv", desk / "queue.csv", translator=desk.translator())
    assert "out.csv.decisions.sqlite" not in desk.files()
    desk.decide("out.csv", CREEK, "磨坊溪")
    desk.translate("town.csv", "out.csv")
    assert desk.column("out.csv")[CREEK::2] == ["磨坊溪", "布镇"]


@pytest.mark.parametrize("content", ["x", "name,name_zh\nBloxham,布镇\n" * 9])
def test_a_log_that_is_not_a_database_is_refused(desk, content):
    desk.write("town.csv.decisions.sqlite", content)
    with pytest.raises(InputError, match="cannot open it as a file of decisions"):
        desk.translate("town.csv", "out.csv")


def test_namesakes_whose_ids_were_swapped_keep_their_own_names(desk):
    desk.decide("town.csv", CREEK, "甲溪")
    desk.decide("town.csv", FAR_CREEK, "乙溪")
    desk.type_in("town.csv", {CREEK: "5", FAR_CREEK: "4"}, "id")
    desk.translate("town.csv", "out.csv")
    assert desk.column("out.csv")[CREEK:TOWN] == ["甲溪", "乙溪"]


def test_a_rejection_without_ids_reaches_only_its_own_feature(desk):
    rows = [("Jackson Park", "park", 30), ("Park Road", "road", 30.001)]
    lines = [f"{name},{kind},{lat + shift},-84" for shift in (0, 0.2) for name, kind, lat in rows]
    desk.write("two.csv", "\n".join(["name,category,lat,lon", *lines]))
    with desk.review("two.csv") as review:
        review.reject_link(1, 0, seen=review.item(1).version)
    desk.translate("two.csv", "out.csv")
    assert desk.column("out.csv", "zh_link") == ["", "", "", "(-84.00000 30.20000)"]


def test_a_glossarys_ids_are_row_numbers_unless_they_match_features(desk):
    desk.write("numbered.csv", "id,name,name_zh\n1,Talquin,塔昆\n2,Bloxham,布镇\n")
    desk.write("ids.csv", "id,name,name_zh\n1,Lake Talquin,甲湖\n4,Mill Creek,甲溪\n")
    desk.translate("town.csv", "out.csv", "numbered.csv")
    assert desk.column("out.csv")[::5] == ["塔昆湖", "布镇"]
    assert desk.translator("numbered.csv").translate("Talquin Road").name_zh == "塔昆路"
    desk.translate("town.csv", "out.csv", "ids.csv")
    assert desk.column("out.csv")[CREEK] == "甲溪" != desk.column("out.csv")[FAR_CREEK]


def test_maps_and_graphs_follow_the_log_the_typed_names_and_a_glossary(desk):
    desk.translate("town.csv", "out.csv")
    desk.decide("out.csv", CREEK, "磨坊溪")
    desk.type_in("out.csv", {LAKE: "陶坤湖"})
    desk.write("house.csv", "name,name_zh\nBloxham,布镇\n")
    translator, path = desk.translator("house.csv"), desk / "out.csv"
    drawn = decided_table(read_places(path), [path], translator).table.texts("name_zh")
    graph = build_graph(path, desk / "graph.ttl", translator)
    assert {"陶坤湖", "陶坤湖路", "磨坊溪", "布镇"} < set(drawn)
    assert sorted(node.place.name_zh for node in graph.nodes) == sorted(drawn)


def test_no_output_replaces_what_the_command_reads(desk):
    desk.write("terms.csv", "name,name_zh\nBloxham,布镇\n")
    before = {name: (desk / name).read_bytes() for name in desk.files()}
    gazetteer = Translator("rules", gazetteer=desk / "terms.csv")
    for write in (
        lambda: desk.translate("town.csv", "terms.csv", "terms.csv"),
        lambda: translate_file(desk / "town.csv", desk / "terms.csv", gazetteer),
        lambda: export_reviewed(desk / "town.csv", desk / "town.csv"),
        lambda: export_queue(desk / "town.csv", desk / "terms.csv", translator=gazetteer),
    ):
        with pytest.raises(InputError, match="which this command reads"):
            write()
    assert {name: (desk / name).read_bytes() for name in desk.files()} == before


def test_a_queue_exported_with_a_country_is_imported_without_it(desk):
    export_queue(PlaceFile(desk / "town.csv", country="NZ"), desk / "queue.csv")
    desk.type_in("queue.csv", dict.fromkeys(range(6), "yes"), "approved")
    assert import_sheet(desk / "queue.csv", desk / "town.csv", None, desk.translator()) == (6, [])


def test_only_a_column_that_is_named_for_it_is_a_local_meaning():
    row = {"name": "Ely", "note": "gate code 4471", "meaning": "eel"}
    assert places_of(Table.from_records([row]))[0].note == ""
    assert places_of(Table.from_records([row]), Columns(meaning="meaning"))[0].note == "eel"
    assert places_of(Table.from_records([row | {"Local Meaning": "isle"}]))[0].note == "isle"


@pytest.mark.parametrize("position", [",51.5,0", ",,"])
def test_diff_of_many_rows_with_one_name_and_position(desk, position):
    rows = "".join(f"{number},Ely,伊利{position}\n" for number in range(10_000))
    desk.write("old.csv", f"id,name,name_zh,lat,lon\n{rows}")
    desk.write("new.csv", f"id,name,name_zh,lat,lon\n{rows}x,Bath,巴斯{position}\n")
    assert [change.new_name for change in diff_files(desk / "old.csv", desk / "new.csv")] == [
        "Bath"
    ]

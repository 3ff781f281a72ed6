"""Where batches end changes nothing."""

from pathlib import Path

import pytest

from yiming import Glossary, Translator, translate_file
from yiming.evaluation.curation.steps import clean_file
from yiming.evaluation.file_check import check_file
from yiming.formats import read_table, write_table
from yiming.names.decisions import GlossaryEntry, LinkDecision
from yiming.names.records import FeatureRef, Relation

LAKESIDE = Path(__file__).parents[2] / "examples" / "lakeside.geojson"


@pytest.fixture
def both_ways(tmp_path, shrink):
    """Run a step in one go and in small batches; assert that they agree; return its result."""

    def run(step, **sizes):
        whole = step(tmp_path / "whole.csv")
        shrink(**sizes)
        assert step(tmp_path / "cut.csv") == whole
        for file in tmp_path.glob("whole*"):
            assert (
                file.with_name(file.name.replace("whole", "cut")).read_bytes() == file.read_bytes()
            )
        assert not list(tmp_path.glob("*resume"))
        return whole

    return run


@pytest.mark.parametrize(("engine", "seed"), [("compact", 0), ("rules", 1), ("rules", 2)])
def test_derived_names_and_neighbours(tmp_path, both_ways, save_map, engine, seed):
    source = save_map(tmp_path / "map.csv", 150, seed)
    summary = both_ways(lambda output: translate_file(source, output, Translator(engine)), part=60)
    assert summary.sources["derived"] > 100
    assert summary.flags.keys() >= {"same-as-neighbour", "no-position", "empty-name"}


def test_lines_areas_and_an_editors_decisions(tmp_path, both_ways):
    source = tmp_path / "map.parquet"
    write_table(read_table(LAKESIDE), source)
    park, road, pond = (FeatureRef(f"Jackson {kind}") for kind in ("Park", "Park Road", "Pond"))
    glossary = Glossary(
        [GlossaryEntry("Lake Talquin", "托昆湖")],
        [LinkDecision(park, road, None), LinkDecision(park, pond, Relation.SPECIFIC)],
    )
    both_ways(lambda output: translate_file(source, output, Translator(glossary=glossary)))
    rows = {row["name"]: row for row in read_table(tmp_path / "cut.csv").records()}
    assert rows[pond.name]["zh_origin"] == park.name != rows[road.name]["zh_origin"]
    assert rows["Lake Talquin State Park"]["name_zh"] == "托昆湖州立公园"


def test_a_stored_graph_with_origins_that_the_file_lacks(tmp_path, both_ways, save_map, yiming):
    source, graph = save_map(tmp_path / "map.csv", 40), tmp_path / "map.ttl"
    yiming("graph", "build", "-i", source, "-o", graph)
    write_table(read_table(source).take(range(60)), source)
    summary = both_ways(lambda output: translate_file(source, output, Translator(graph=graph)))
    assert summary.sources.total() == 60
    assert summary.sources["derived"] > 20


def test_a_list_without_positions(tmp_path, both_ways):
    source = tmp_path / "names.txt"
    source.write_text("Lake Talquin\n\nTalquin Creek\n" * 9)
    assert both_ways(lambda output: translate_file(source, output)).sources["model"] == 18


def test_a_real_map(tmp_path, both_ways, shared_data):
    source = tmp_path / "map.gpkg"
    write_table(read_table(shared_data / "maps" / "london.osm.pbf"), source)
    translator = Translator("rules")
    summary = both_ways(lambda out: translate_file(source, out, translator), part=900, batch=400)
    assert summary.sources["derived"] > 1000


def test_checking(tmp_path, both_ways, save_rows):
    source = save_rows(tmp_path / "rows.jsonl", 60)
    assert both_ways(lambda output: check_file(source, output, embeddings=False)).flagged > 10


def test_cleaning(tmp_path, both_ways, save_rows):
    source = save_rows(tmp_path / "rows.jsonl", 200, "ref")
    counts = both_ways(lambda output: clean_file(source, output, embeddings=False), part=30)
    assert counts.reasons.keys() == {"duplicate", "near-duplicate", "misaligned", "wrong-language"}

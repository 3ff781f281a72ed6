import http.server
import json
import threading

import pyoxigraph
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from yiming.errors import InputError
from yiming.formats.geometry import locate
from yiming.graph.rdf import GraphContent, Node
from yiming.graph.sparql import query_graph
from yiming.graph.store import Graph
from yiming.names.decisions import LinkDecision
from yiming.names.records import FeatureRef, Place, Relation
from yiming.names.tables import places_of, read_places


@pytest.fixture
def stored(town):
    table = read_places(town)
    places = [place._replace(name_zh=f"译{place.id}") for place in places_of(table)]
    path = town.with_name("graph.ttl")
    Graph.build(places, locate(table).geometries, translate_part=lambda *_: "部").save(path)
    return path


def origins(graph, places, *arguments):
    extra, links = graph.links_for(places, *arguments)
    return {link.derived: [*places, *extra][link.origin] for link in links}


def test_a_graph_is_saved_again_as_it_was_read(stored):
    before = stored.read_bytes()
    Graph.open(stored).save(stored)
    assert stored.read_bytes() == before


def test_a_name_without_a_position_gets_its_origin_with_chinese_and_note(stored):
    found = origins(Graph.open(stored), [Place("Oak Street"), Place("TALQUIN RD")])
    assert found == {1: Place("Lake Talquin", "lake", "", "1", "译1", "Tallahassee and Quincy")}


def test_a_place_without_a_note_gets_the_stored_one(stored):
    places = [Place("Lake Talquin"), Place("Lake Talquin", note="mine"), Place("Elsewhere")]
    notes = [place.note for place in Graph.open(stored).with_notes(places)]
    assert notes == ["Tallahassee and Quincy", "mine", ""]


def test_an_origin_among_the_places_is_not_added(stored):
    extra, (link,) = Graph.open(stored).links_for([Place("Talquin Road"), Place("Lake Talquin")])
    assert (extra, link[:4]) == ([], (1, 0, Relation.SPECIFIC, "Talquin"))


def test_namesakes_are_told_apart_by_id_or_position_or_not_at_all(stored):
    graph = Graph.open(stored)
    roads = [Place("Park Road", id=id_) for id_ in ("5", "6", "")]
    assert set(origins(graph, roads)) == {0}
    spots = [shapely.Point(-84.585, 30.401), shapely.Point(-84.18, 30.76), shapely.Point(1, 1)]
    assert set(origins(graph, [Place("Park Road")] * 3, (), spots)) == {0}
    assert origins(graph, [Place("Talquin Road")], (), spots[2:]) == {}
    assert origins(graph, [Place("Talquin Road", "school")]) == {}


def test_decisions_made_since_the_build_hold(stored):
    rejection = LinkDecision(FeatureRef("Lake Talquin"), FeatureRef("Talquin Road"), None)
    assert origins(Graph.open(stored), [Place("Talquin Road")], [rejection]) == {}


def test_the_ontology_and_language_tags(stored):
    properties = query_graph(stored, "SELECT ?p { ?p a owl:AsymmetricProperty }")
    assert len(properties["p"]) == 3
    assert query_graph(
        stored,
        """ASK { ?origin a ym:OriginalName ; ym:sourceName "Lake Talquin"@en ; ym:lendsSpecific ?d .
        ?d a ym:DerivedName ; ym:targetName "译4"@zh-Hans .
        [] a ym:SpecificPart ; ym:partOf ?d ; ym:sourceName "Talquin"@en ;
           ym:targetName "部"@zh-Hans ;
           ym:metres ?metres ; ym:probability ?p FILTER (?metres > 890 && ?p > 0.5) }""",
    )


@settings(max_examples=30)
@given(st.lists(st.tuples(*[st.text(max_size=8)] * 6), max_size=4))
def test_any_places_come_back_from_a_stored_graph(tmp_path_factory, rows):
    nodes = [Node(Place(*row), (row[3],) if row[3] else (), (1.5, -2.25)) for row in rows]
    graph = Graph(GraphContent(nodes, [], {}))
    graph.save(path := tmp_path_factory.mktemp("graph") / "graph.ttl")
    assert Graph.open(path).nodes == graph.nodes


@pytest.mark.parametrize("suffix", [".ttl", ".rdf", ".nt"])
def test_text_stays_text(tmp_path, suffix):
    name = 'A "B" \\ <c> & """ . <urn:x> a <urn:y> . #\\b\n\x0b'
    graph = Graph.build([Place(name, "park", id=name, note=name)], [shapely.Point(1, 1)])
    graph.save(tmp_path / "graph.ttl")
    assert Graph.open(tmp_path / "graph.ttl").nodes == graph.nodes
    graph.export(tmp_path / f"out{suffix}")
    texts = [quad.object.value for quad in pyoxigraph.parse(path=tmp_path / f"out{suffix}")]
    assert texts.count(name.replace("\x0b", "\ufffd") if suffix == ".rdf" else name) == 3


@pytest.mark.parametrize("places", [[], [Place("Oak Street", id="1")]])
def test_a_map_without_links(tmp_path, places):
    Graph.build(places, [None] * len(places)).save(tmp_path / "graph.ttl")
    graph = Graph.open(tmp_path / "graph.ttl")
    assert graph.links_for(places, (), [shapely.Point(1, 1)] * len(places)) == ([], [])
    graph.export(tmp_path / "links.geojson")
    assert json.loads((tmp_path / "links.geojson").read_text("utf-8"))["features"] == []


def test_links_as_lines_take_the_short_way_round(tmp_path):
    places = [Place("Taveuni Island", "island"), Place("Taveuni Island Road", "road")]
    graph = Graph.build(places, shapely.points([[179.99, -17], [-179.99, -17]]))
    graph.export(tmp_path / "links.geojson")
    (feature,) = json.loads((tmp_path / "links.geojson").read_text("utf-8"))["features"]
    assert shapely.geometry.shape(feature["geometry"]).length == pytest.approx(0.02)
    assert feature["properties"]["relation"] == "full"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("formatVersion> 1", "formatVersion> 2"), "upgrade Yiming"),
        (lambda text: text[:-40], "truncated"),
        (lambda text: text[: text.index("\npart:")], "truncated"),
        (lambda text: "name,category\n", "not a graph"),
        (lambda text: "", "not a graph"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(stored, damage, message):
    stored.write_text(damage(stored.read_text("utf-8")), "utf-8")
    for read in (Graph.open, lambda path: query_graph(path, "ASK {}")):
        with pytest.raises(InputError, match=message):
            read(stored)


@pytest.fixture
def endpoint():
    """The address of a local server that no request may reach."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.path)
            self.send_error(500)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"<http://127.0.0.1:{server.server_port}/>"
        server.shutdown()
    assert requests == []


@pytest.mark.parametrize("keyword", ["SERVICE ", "?s ?p ?o.service", "\\u0053ERVICE SILENT "])
def test_a_query_stays_offline(stored, endpoint, keyword):
    with pytest.raises(InputError, match="SERVICE is not allowed"):
        query_graph(stored, f"SELECT * {{ {keyword}{endpoint} {{ ?a ?b ?c }} }}")


def test_the_word_service_is_allowed_as_text(stored):
    query = 'SELECT ?service { BIND ("Service Road" AS ?service) } # service'
    assert query_graph(stored, query) == {"service": ["Service Road"]}

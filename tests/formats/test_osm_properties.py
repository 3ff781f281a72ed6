import osmium
from hypothesis import given, settings
from hypothesis import strategies as st

from yiming.formats import read_table

TEXTS = st.text('aZ0 ;="<&门ñ', min_size=1, max_size=6)
KEYS = st.sampled_from(["name", "highway", "natural", "water", "area", "type", "addr:country"])
TAGS = st.dictionaries(KEYS, TEXTS | st.sampled_from(["no", "water", "multipolygon"]), max_size=5)
REFERENCES = st.lists(st.integers(1, 6), max_size=6)


@settings(max_examples=40)
@given(st.lists(TAGS, max_size=4), *[st.lists(st.tuples(TAGS, REFERENCES), max_size=4)] * 2)
def test_every_named_object_is_a_row_whatever_the_extract_lacks(
    tmp_path_factory, nodes, ways, relations
):
    osm = osmium.osm.mutable
    path = tmp_path_factory.mktemp("osm") / "a.osm.pbf"
    with osmium.SimpleWriter(path) as writer:
        for number, tags in enumerate(nodes, 1):
            writer.add_node(osm.Node(id=number, location=(number % 2, number // 2), tags=tags))
        for number, (tags, references) in enumerate(ways, 1):
            writer.add_way(osm.Way(id=number, nodes=references, tags=tags))
        for number, (tags, references) in enumerate(relations, 1):
            members = [("wn"[each % 2], each // 2 + 1, "") for each in references]
            writer.add_relation(osm.Relation(id=number, members=members, tags=tags))
    written = [*nodes, *(tags for tags, _ in (*ways, *relations))]
    table = read_table(path)
    assert table.texts("name") == [tags["name"] for tags in written if "name" in tags]
    assert len(table.shapes.wkb) == len(table)

from pathlib import Path

import pytest
from fixtures.port import write_port

from yiming.errors import YimingError
from yiming.maps.fonts import chinese_family
from yiming.names.records import Source, Translation
from yiming.names.tables import places_of, read_places, with_translations

ANSWERS = {
    "Jackson Park": Translation("杰克逊公园", Source.MODEL, 0.9),
    "Jackson Park Road": Translation(
        "杰克逊公园路", Source.DERIVED, 0.75, ("杰克森公园路",), "Jackson Park"
    ),
    "Monroe Street": Translation("门罗街", Source.MODEL, 0.9),
}
PORT_ANSWERS = {
    "Ulby": Translation("阿尔比", Source.MODEL, 0.9),
    "Orby": Translation("奥比", Source.MODEL, 0.9),
    "Main Street": Translation("主街", Source.MODEL, 0.9),
    "East Anchor Street": Translation("东锚街", Source.MODEL, 0.4, flags=("answer-rejected",)),
    "St Olave's Cathedral": Translation("聖奧拉夫大教堂", Source.EXISTING, 1),
    # The proposed railway called Orby is nearer than the village.
    "Orby Square": Translation(
        "奥比广场", Source.DERIVED, 0.75, ("奥尔比广场",), "Orby", link="n2 (0.03300 0.02200)"
    ),
}


def with_fixed_names(table, answers):
    """So that no test depends on a model."""
    stand_in = Translation("某某地名", Source.RULES, 0.5)
    return with_translations(table, [answers.get(p.name, stand_in) for p in places_of(table)])


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[2] / "examples" / "lakeside.geojson"


@pytest.fixture(scope="session")
def lakeside(example):
    return with_fixed_names(read_places(example), ANSWERS)


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    extract = write_port(tmp_path_factory.mktemp("port") / "port.osm.pbf")
    return with_fixed_names(read_places(extract), PORT_ANSWERS)


@pytest.fixture(scope="session")
def font():
    try:
        return chinese_family()
    except YimingError:
        pytest.skip("no simplified Chinese font is installed")


@pytest.fixture(scope="session")
def untranslated():
    """Read a file, and give every row the same stand-in for its Chinese name."""
    return lambda path: with_fixed_names(read_places(path), {})

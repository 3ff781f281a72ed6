from pathlib import Path

import pytest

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


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[2] / "examples" / "lakeside.geojson"


@pytest.fixture(scope="session")
def lakeside(example):
    """The example town with fixed Chinese names, so that no test depends on a model."""
    table = read_places(example)
    stand_in = Translation("某某地名", Source.RULES, 0.5)
    return with_translations(table, [ANSWERS.get(p.name, stand_in) for p in places_of(table)])


@pytest.fixture(scope="session")
def font():
    try:
        return chinese_family()
    except YimingError:
        pytest.skip("no simplified Chinese font is installed")

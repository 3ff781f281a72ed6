import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from yiming.decisions.log import DecisionLog
from yiming.review.edition import Edition, PlaceFile
from yiming.review.session import Review, decisions_path
from yiming.translator import Translator


def line(*offsets, north=0.0):
    return {"type": "LineString", "coordinates": [[-84.5 + x, 30.45 + north] for x in offsets]}


def point(east, north):
    return {"type": "Point", "coordinates": [-84.5 + east, 30.45 + north]}


FEATURES = [
    ("Lake Talquin", "lake", point(0, 0)),
    ("Lake Talquin Road", "road", line(-0.002, 0, north=0.001)),
    ("Lake Talquin Road", "road", line(0, 0.002, north=0.001)),
    ("Lake Talquin Road", "road", line(0.002, 0.004, north=0.001)),
    ("Lake Talquin School", "school", point(0.001, -0.001)),
    ("Stony Creek", "stream", point(0.2, 0.1)),
    ("Stony Creek", "stream", point(-0.2, 0.1)),
    ("Bloxham", "town", point(-0.1, -0.05)),
    ("<img src=x onerror=alert(1)>", "town", point(0.01, 0.005)),
    ("</script><b>bold</b>", "town", point(-0.01, 0.005)),
]


@pytest.fixture(scope="session")
def translator():
    return Translator("rules")


@pytest.fixture
def write_places(tmp_path):
    """Write an edition of the sample map; `first_id` None leaves its rows without ids."""

    def write(name="places.geojson", first_id=1, edit=lambda features: features):
        features = [
            {
                "type": "Feature",
                "properties": {"name": english, "category": category, "country": "US"}
                | ({} if first_id is None else {"id": first_id + row}),
                "geometry": geometry,
            }
            for row, (english, category, geometry) in enumerate(edit(list(FEATURES)))
        ]
        path = tmp_path / name
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return path

    return write


@pytest.fixture
def places(write_places):
    return write_places()


class NamedReview(Review):
    def number(self, name, nth=0):
        names = [self.edition.places[rows[0]].name for rows in self.features]
        return [number for number, each in enumerate(names) if each == name][nth]

    def named(self, name, nth=0):
        return self.item(self.number(name, nth))

    def chinese(self, name, nth=0):
        return self.named(name, nth).translation.name_zh

    def correct(self, name, name_zh, **options):
        return self.decide(self.number(name), name_zh, seen=self.named(name).version, **options)


@pytest.fixture
def review_of(places, translator):
    """Open a file for review, always with the sample map's decisions."""
    with ExitStack() as stack:

        def open_review(path=places):
            decisions = stack.enter_context(DecisionLog(decisions_path(places)))
            return NamedReview(Edition.read(PlaceFile(path)), decisions, translator)

        yield open_review


@pytest.fixture
def review(review_of):
    return review_of()


@pytest.fixture
def start():
    """Start a real server on loopback; its `url` is what it printed."""
    processes = []

    def start(*arguments, port=0):
        command = [sys.executable, "-m", "yiming", *map(str, arguments), "--port", str(port)]
        process = subprocess.Popen(
            [*command, "--engine", "rules"], stdout=subprocess.PIPE, text=True
        )
        processes.append(process)
        process.url = process.stdout.readline().strip()
        assert process.url.startswith("http://127.0.0.1:")
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()

import asyncio
import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
import uvicorn

from yiming.decisions.log import DecisionLog
from yiming.review.edition import Edition, PlaceFile
from yiming.review.session import Review, decisions_path
from yiming.server.page import review_app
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


class Site:
    """A review's page on loopback, whose server can be held up or cut off."""

    def __init__(self, review, **options):
        self.review, self._app = review, review_app(review, **options)
        self.is_held = False
        """Requests wait for as long as this is set."""
        self.loses = ""
        """Each "request" or each "reply" is lost, as when the server is down or is killed."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        config = uvicorn.Config(self, log_level="critical", lifespan="off", ws="none")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()

    async def __call__(self, scope, receive, send):
        async def drop(_):
            pass

        while self.is_held:
            await asyncio.sleep(0.01)
        loses = self.loses
        if loses != "request":
            await self._app(scope, receive, drop if loses else send)

    def close(self):
        self.is_held, self._server.should_exit, self._server.force_exit = False, True, True
        self._thread.join()


@pytest.fixture
def serve(review_of):
    """Serve the review of a file, by default the sample map."""
    with ExitStack() as stack:

        def serve(*path, **options):
            site = Site(review_of(*path), **options)
            stack.callback(site.close)
            return site

        yield serve


# The page's clock only moves when a test lets the editor look, so that no test depends on timing.
_STOP_THE_CLOCK = """() => {
  window.clock = performance.now() + 1000;
  performance.now = () => clock;
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => clock });
}"""
_CHOOSE = """(name, text) => {
  const select = document.querySelector(`[name=${name}]`);
  select.value = [...select.options].find((option) => option.text === text).value;
  select.dispatchEvent(new Event("input", { bubbles: true }));
}"""


class Editor:
    """Somebody at the review page. All of a `Tab`'s calls work on it too."""

    def __init__(self, tab):
        self.tab = tab
        self._arrive()

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def _arrive(self):
        self.until("() => document.querySelectorAll('.row').length")
        self.run(_STOP_THE_CLOCK)

    def reload(self):
        self.goto(self.run("() => location.href"))
        self._arrive()

    def look(self):
        self.run("() => { clock += 1000 }")

    def come_back(self):
        """Return to the window, at which the page asks for news without waiting."""
        self.run("() => dispatchEvent(new Event('focus'))")

    def show_pane(self, pane):
        if self.is_phone:
            self.click(f"#panes [value={pane}]")

    def search(self, text):
        self.press("Alt+s", "Backspace", *text)

    def find(self, name):
        """Search for a name, and be in its box with its text selected."""
        self.search(name)
        self.expect("#name", [name])
        self.press("Enter")
        self.until("() => !document.activeElement.matches('[type=search]')")
        self.to_box()
        self.look()

    def to_box(self):
        """On a touch screen the box takes the focus only when it is tapped."""
        self.run("() => matchMedia('(pointer: coarse)').matches && window.chinese.focus()")

    def choose(self, name, text):
        self.run(_CHOOSE, name, text)


@pytest.fixture
def visit(open_tab):
    return lambda url, language="en-GB": Editor(open_tab(url, language))

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from yiming import InputError, YimingError, fetch_gazetteer
from yiming.formats import read_table

ITEMS = {
    "Q1": {"en": "Dorvin Hall", "zh-tw": "多文廳", "zh-hans": "多尔文会堂 (伦敦)"},
    "Q2": {"en": "Kelpan", "zh": "凱潘記"},
    "Q3": {"en": "Tarvin House"},
    "Q4": {"en": "Edith Marlo", "zh": "伊迪丝·马洛"},
}
MAP = """<osm version="0.6">{}</osm>"""
NODE = '<node id="{}" lat="{}" lon="0"><tag k="name" v="{}"/>{}</node>'


def tag(key, value):
    return f'<tag k="{key}" v="{value}"/>'


def entities(ids):
    def entity(labels):
        return {"labels": {tag: {"value": text} for tag, text in labels.items()} or []}

    return {"entities": {item: entity(ITEMS.get(item, {})) for item in ids}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append(query | {"agent": self.headers["User-Agent"]})
        status, headers, body = self.server.answer(query["ids"].split("|"))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def wikidata():
    """A stand-in on loopback. Its `answer` takes the ids and returns status, headers and body."""
    with HTTPServer(("127.0.0.1", 0), Handler) as fake:
        fake.requests, fake.answer = [], lambda ids: (200, {}, entities(ids))
        fake.api = f"http://127.0.0.1:{fake.server_port}/w/api.php"
        threading.Thread(target=fake.serve_forever, args=[0.01], daemon=True).start()
        yield fake
        fake.shutdown()


@pytest.fixture
def fetch(wikidata, tmp_path):
    def run(count=1):
        rows = "".join(f"Place {n},Q{n}\n" for n in range(1, count + 1))
        (tmp_path / "in.csv").write_text(f"name,wikidata\n{rows}")
        return fetch_gazetteer(str(tmp_path / "in.csv"), tmp_path / "g.csv", api=wikidata.api)

    return run


def test_fetched_labels_name_their_own_features_only(yiming, wikidata, tmp_path):
    rows = [
        ("Dorvin Hall", tag("wikidata", "Q1")),
        ("Dorvin Hall", ""),
        ("Kelpan", tag("brand:wikidata", "Q2") + tag("amenity", "restaurant")),
        ("Kelpan Cafe", tag("brand:wikidata", "Q2") + tag("amenity", "cafe")),
        ("Tarvin House", tag("wikidata", "Q3")),
        ("Marlo Memorial", tag("wikidata", "Q4")),
        ("Starbucks", tag("brand:wikidata", "Q37158") + tag("amenity", "cafe")),
        ("Corvale", tag("wikidata", "Q5") + tag("name:zh", "科瓦尔")),
    ]
    nodes = (NODE.format(n, 10 + n, name, tags) for n, (name, tags) in enumerate(rows, 1))
    (tmp_path / "in.osm").write_text(MAP.format("".join(nodes)), encoding="utf-8")
    options = ["--api", wikidata.api, "--contact", "maps@example.org"]
    done = yiming("gazetteer", "fetch", "-i", "in.osm", "-o", "g.csv", *options, cwd=tmp_path)
    assert "3 of 4 ids" in done.stderr
    (request,) = wikidata.requests
    assert (request["ids"], request["maxlag"]) == ("Q1|Q2|Q3|Q4", "5")
    assert request["agent"].startswith("Yiming/")
    assert "maps@example.org" in request["agent"]
    yiming("translate", "-i", "in.osm", "-o", "out.csv", "--gazetteer", "g.csv", cwd=tmp_path)
    hall, namesake, chain, branch, _, memorial, *_ = read_table(tmp_path / "out.csv").records()
    assert (hall["name_zh"], hall["zh_alts"]) == ("多尔文会堂", "多文厅")
    assert namesake["zh_source"] != "gazetteer"
    assert (chain["name_zh"], branch["name_zh"]) == ("凯潘记", "凯潘记咖啡馆")
    assert "gazetteer-id-mismatch" in memorial["zh_flags"]


def test_a_stopped_run_goes_on_and_keeps_corrections(fetch, wikidata, tmp_path):
    wikidata.answer = lambda ids: (403, {}, {}) if "Q51" in ids else (200, {}, entities(ids))
    with pytest.raises(YimingError, match="403; give --contact"):
        fetch(120)
    path = tmp_path / "g.csv"
    path.write_bytes(path.read_bytes().replace("凯潘记".encode(), "开潘".encode()))
    wikidata.answer = lambda ids: (200, {}, entities(ids))
    assert fetch(120) == (70, 0, 50)
    assert [len(request["ids"].split("|")) for request in wikidata.requests] == [50, 50, 50, 20]
    assert read_table(path).texts("name_zh")[:2] == ["多尔文会堂|多文厅", "开潘"]


@pytest.mark.parametrize(
    ("busy", "pauses"),
    [
        ((200, {"Retry-After": "7"}, {"error": {"code": "maxlag"}}), [7, 7]),
        ((429, {"Retry-After": "30"}, {}), [30, 30]),
        ((503, {}, {}), [5, 10]),
    ],
)
def test_a_busy_server_is_left_alone(fetch, wikidata, monkeypatch, busy, pauses):
    slept = []
    monkeypatch.setattr("yiming.names.wikidata.time.sleep", slept.append)
    wikidata.answer = lambda ids: busy if len(slept) < 2 else (200, {}, entities(ids))
    assert fetch().found == 1
    assert slept == pauses
    wikidata.answer = lambda _: busy
    with pytest.raises(YimingError, match="busy"):
        fetch(2)


def test_merged_and_unknown_ids(fetch, wikidata, tmp_path):
    def answer(ids):
        if "Q2" in ids:
            return 200, {}, {"error": {"code": "no-such-entity", "id": "Q2"}}
        merged = entities(["Q4"])["entities"]["Q4"] | {"redirects": {"from": "Q1", "to": "Q4"}}
        return 200, {}, {"entities": {"Q4": merged, "Q3": {"id": "Q3", "missing": ""}}}

    wikidata.answer = answer
    assert fetch(3).found == 1
    assert read_table(tmp_path / "g.csv").texts("name_zh") == ["伊迪丝·马洛", "", ""]


def test_no_other_file_is_replaced(fetch, wikidata, tmp_path):
    (tmp_path / "g.csv").write_text("name,name_zh\nDorvin,x\n")
    with pytest.raises(InputError, match="not a gazetteer that this command wrote"):
        fetch()
    with pytest.raises(InputError, match="no ids"):
        fetch_gazetteer(tmp_path / "g.csv", tmp_path / "other.csv", api=wikidata.api)
    with pytest.raises(InputError):
        fetch_gazetteer(tmp_path / "in.csv", tmp_path / "in.csv", api=wikidata.api)
    assert not wikidata.requests

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient

from yiming.decisions.log import DecisionLog
from yiming.errors import InputError
from yiming.geography.plain_words import flag_words, source_words
from yiming.names.records import Source
from yiming.server.api import MAX_BYTES, MAX_NAMES, api_app
from yiming.server.hosting import Listener
from yiming.server.page import review_app
from yiming.translator.flags import Flag

HOME = "http://127.0.0.1:8000"
TOKEN = "a-token-made-up-for-this-test"


@pytest.fixture(scope="module")
def api(translator):
    with TestClient(api_app(translator), HOME) as client:
        yield client


def test_one_name(api, translator):
    expected = translator.translate("Snow Hill", "town", "US")
    name = {"name": "Snow Hill", "category": "town", "country": "US"}
    answer = api.post("/translate", json=name).json()
    assert (answer["name_zh"], answer["zh_source"]) == expected[:2]
    assert api.get("/translate", params=name).json() == answer


def test_a_batch_keeps_its_order_and_flags_bad_names(api, translator):
    names = [f"{number} Mile Creek" for number in range(1, 300)] + ["", "x" * 300]
    answers = api.post("/translate/batch", json={"names": [*names, {"name": "Bath", "id": 7}]})
    *answers, empty, long, _ = answers.json()["translations"]
    assert [answer["name"] for answer in answers] == names[:-2]
    assert answers[270]["name_zh"] == translator.translate(names[270]).name_zh
    assert empty["zh_flags"] and long["zh_flags"]


def test_concurrent_callers_get_their_own_answers(api, translator):
    names = [f"{number} Mile Creek" for number in range(1, 65)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda name: api.post("/translate", json={"name": name}), names))
    assert [a.json()["name_zh"] for a in answers] == [
        translator.translate(n).name_zh for n in names
    ]


def test_geojson_comes_back_whole_with_derived_names(api, places):
    collection = json.loads(places.read_text()) | {"title": "kept"}
    answer = api.post("/translate/geojson", json=collection).json()
    assert answer["title"] == "kept"
    for sent, got in zip(collection["features"], answer["features"], strict=True):
        assert got["geometry"] == sent["geometry"]
        assert got["properties"].items() > sent["properties"].items()
    assert answer["features"][1]["properties"]["zh_origin"] == "Lake Talquin"


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/translate", {"nom": "Bath"}, "body.name"),
        ("/translate", {"name": "Bath", "catgory": "town"}, "body.catgory"),
        ("/translate", {"name": "\ud800"}, "body.name"),
        ("/translate/batch", {"names": ["a"] * (MAX_NAMES + 1)}, "at most 10000"),
        ("/translate", {"name": "Bath", "\ud800": 1}, "body"),
        *(
            ("/translate/geojson", {"type": "FeatureCollection", "features": [f]}, "surrogate")
            for f in (
                {"properties": {"name": "A", "x": {"a": "\ud800"}}},
                {"properties": {"name": "\udc00"}},
                {"properties": {"name": "A"}, "title": "\ud800"},
            )
        ),
        ("/translate/geojson", {"type": "Point"}, "FeatureCollection"),
        (
            "/translate/geojson",
            {"type": "FeatureCollection", "features": [{"properties": {"label": "Bath"}}]},
            "no column",
        ),
    ],
)
def test_bad_requests_get_one_line(api, path, body, message):
    response = api.post(
        path, content=json.dumps(body), headers={"content-type": "application/json"}
    )
    assert response.status_code == 422
    assert message in response.json()["detail"]


def test_openapi_lists_every_route(api):
    paths = {"/health", "/translate", "/translate/batch", "/translate/geojson"}
    assert set(api.get("/openapi.json").json()["paths"]) == paths


def test_oversized_requests_are_refused_with_or_without_a_length(api):
    body = b" " * (MAX_BYTES + 1)
    for content in (body, iter([body])):
        assert api.post("/translate", content=content).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": HOME}, 200),
        ({"host": "localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "site.example:8000"}, 403),
        ({"origin": "http://site.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_another_page_cannot_edit_names(review, headers, status):
    known = {"fingerprint": review.fingerprint, "after": 0}
    response = TestClient(review_app(review), HOME).post(
        "/api/items/0/approve",
        params=known,
        json={"name_zh": "甲", "seen": review.item(0).version},
        headers=headers,
    )
    assert (response.status_code, review.revision) == (status, status == 200)


def test_undoing_a_version_that_does_not_exist_is_explained(review):
    review.correct("Bloxham", "甲")
    known = {"fingerprint": review.fingerprint, "after": 0}
    client = TestClient(review_app(review), HOME)
    response = client.post(f"/api/decisions/{10**23}/undo", params=known, json={})
    assert (response.status_code, "not in force" in response.json()["detail"]) == (422, True)


def test_a_tab_left_open_on_another_file_cannot_save(review):
    response = TestClient(review_app(review), HOME).post(
        "/api/items/0/approve?fingerprint=other&after=0", json={"name_zh": "甲", "seen": 0}
    )
    assert (response.status_code, review.revision) == (412, 0)


def test_a_token_opens_the_api_by_header_and_the_page_by_link(translator, review):
    api = TestClient(api_app(translator, token=TOKEN), HOME)
    assert api.get("/health").status_code == 200
    for offered, status in [("", 401), ("Bearer wrong", 401), (f"Bearer {TOKEN}", 200)]:
        assert (
            api.get("/translate?name=A", headers={"authorization": offered}).status_code == status
        )
    page = TestClient(review_app(review, token=TOKEN), HOME)
    assert page.get("/api/queue").status_code == 401
    assert page.get("/", params={"token": TOKEN}).url == f"{HOME}/"
    assert page.get("/api/queue").status_code == 200


def test_any_token_opens_the_api_and_a_visitor_without_one_gets_a_page(translator, review):
    token = "这是为这个测试而编造的一个访问口令"
    api = TestClient(api_app(translator, token=token), HOME)
    headers = {b"authorization": f"Bearer {token}".encode()}
    assert api.get("/translate?name=A", headers=headers).status_code == 200
    refusal = TestClient(review_app(review, token=token), HOME).get("/", params={"token": "错"})
    assert (refusal.status_code, "Sign in" in refusal.text) == (401, True)


def test_every_flag_and_source_has_plain_words():
    assert all(flag_words(flag).zh != flag_words(flag).en for flag in Flag)
    assert all(source_words(source).zh != source_words(source).en for source in Source)


def test_listening_beyond_loopback_needs_a_long_token(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    with pytest.raises(InputError, match="YIMING_TOKEN"):
        Listener("0.0.0.0", 0)
    with pytest.raises(InputError, match="too easy"):
        Listener("127.0.0.1", 0, "short")


def test_a_port_in_use_is_named():
    with Listener("127.0.0.1", 0) as taken, pytest.raises(InputError, match="another --port"):
        Listener("127.0.0.1", httpx.URL(taken.url).port)


def test_the_serve_command_answers(start):
    answer = httpx.get(f"{start('serve').url}translate?name=Fifth+Avenue", trust_env=False)
    assert answer.json()["name_zh"] == "第五大道"


def test_killing_the_server_loses_no_confirmed_decision(start, places, tmp_path):
    path = tmp_path / "decisions.sqlite"
    confirmed = {}

    def decide_until_killed(client, item):
        seen = item["version"]
        try:
            while True:
                body = {"name_zh": f"名{seen}", "seen": seen}
                saved = client.post(f"api/items/{item['number']}/approve", json=body).json()
                confirmed[saved["version"]] = body["name_zh"]
                items = (dict(zip(saved["fields"], each, strict=True)) for each in saved["items"])
                seen = next(i["version"] for i in items if i["number"] == item["number"])
        except httpx.TransportError:
            return

    for _ in range(2):
        server = start("review", places, "--decisions", path)
        with httpx.Client(base_url=server.url, trust_env=False) as client:
            queue = client.get("api/queue").json()
            client.params = {"fingerprint": queue["fingerprint"], "after": 0}
            items = [dict(zip(queue["fields"], item, strict=True)) for item in queue["items"]]
            writers = [
                threading.Thread(target=decide_until_killed, args=(client, i)) for i in items[3:]
            ]
            enough = len(confirmed) + 25
            for writer in writers:
                writer.start()
            while len(confirmed) < enough and all(writer.is_alive() for writer in writers):
                time.sleep(0.01)
            server.kill()
            for writer in writers:
                writer.join()
        assert len(confirmed) >= enough
        with DecisionLog(path) as decisions:
            saved = {each.version: each.names[0].name_zh for each in decisions.history()}
        assert saved.items() >= confirmed.items()


def test_the_page_refuses_more_rows_than_it_can_list(yiming, tmp_path):
    (tmp_path / "a.csv").write_text("name\n" + "Ely\n" * 300_001)
    assert "300,001 rows" in yiming("review", tmp_path / "a.csv", "--port", 0, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]

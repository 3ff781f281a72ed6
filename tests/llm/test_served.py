import math
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from yiming.errors import InputError, YimingError
from yiming.llm import AnswerCache, Reply, open_backend

KEY = "sk-test-0123456789abcdef"


def failure(status, message="no", **fields):
    return status, {"error": {"message": message, **fields}}


def ask(server, prompts, cache=None, **options):
    return open_backend("openai:m", base_url=server.url, cache=cache).complete(prompts, **options)


def test_replies_come_in_order_and_each_prompt_is_sent_once(server):
    prompts = [f"p{i % 20}" for i in range(50)]
    assert [reply.text for reply in ask(server, prompts)] == [p.upper() for p in prompts]
    assert len(server.requests) == 20


def test_requests_overlap_up_to_the_bound(server, monkeypatch):
    monkeypatch.setenv("YIMING_CONCURRENCY", "3")
    together, places = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def answer(_):
        assert places.acquire(blocking=False)
        together.wait()
        places.release()
        return "ok"

    server.answer = answer
    assert ask(server, list("abcdefghi")) == [Reply("ok")] * 9


def test_passing_failures_are_retried(server, monkeypatch):
    monkeypatch.delenv("YIMING_RETRIES")
    answers = iter([failure(429), failure(503), "ok"])
    server.answer = lambda _: next(answers)
    assert ask(server, ["a"]) == [Reply("ok")]


def test_a_job_resumes_from_the_cache_and_asks_again_what_failed(server, tmp_path):
    server.answer = lambda request: failure(500) if request["prompt"] == "b" else "first"
    a, b = ask(server, ["a", "b"], tmp_path / "answers")
    assert a.text == "first"
    assert "500" in b.error
    server.answer = lambda _: "second"
    assert ask(server, ["a", "b"], tmp_path / "answers") == [Reply("first"), Reply("second")]
    other = open_backend("openai:other", base_url=server.url, cache=tmp_path / "answers")
    assert other.complete(["a"]) == [Reply("second")]


def test_a_slow_server_times_out(server, monkeypatch):
    monkeypatch.setenv("YIMING_TIMEOUT", "1")
    server.answer = lambda _: time.sleep(2) or "late"
    assert "timed out" in ask(server, ["a"])[0].error


def test_a_server_that_is_down_fails_every_prompt(server):
    server.shutdown()
    server.server_close()
    assert all("cannot reach" in reply.error for reply in ask(server, list(map(str, range(99)))))
    with pytest.raises(YimingError, match="start the server"):
        ask(server, ["a"], strict=True)


@pytest.mark.parametrize(("status", "cure"), [(401, "OPENAI_API_KEY"), (503, "is ready")])
def test_sending_stops_when_every_request_is_turned_away(server, status, cure):
    server.answer = lambda _: failure(status)
    assert all(cure in reply.error for reply in ask(server, list(map(str, range(200)))))
    assert len(server.requests) < 30


def test_the_key_is_sent_but_never_shown_or_stored(server, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    caplog.set_level("DEBUG", "yiming")
    server.answer = lambda r: failure(401, f"bad key {KEY}") if r["prompt"] == "a" else KEY
    replies = ask(server, ["a", "b"], tmp_path / "answers")
    assert server.requests[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(replies) + caplog.text
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("answers*"))


def test_a_password_in_the_address_is_not_shown(server):
    server.answer = lambda _: failure(500)
    server.url = server.url.replace("//", "//me:hunter2@")
    error = ask(server, ["a"])[0].error
    assert "127.0.0.1" in error
    assert "hunter2" not in error


def test_an_option_that_the_server_refuses_is_dropped_for_good(server, monkeypatch):
    monkeypatch.setenv("YIMING_CONCURRENCY", "1")
    refusal = failure(400, "Unsupported parameter: 'logprobs'")
    server.answer = lambda request: refusal if "logprobs" in request else "ok"
    assert ask(server, ["a", "b"]) == [Reply("ok")] * 2
    assert [request["temperature"] for request in server.requests] == [0, 0, 0]


def test_a_model_that_refuses_max_tokens_still_gets_a_limit(server, monkeypatch):
    monkeypatch.setenv("YIMING_CONCURRENCY", "1")
    refusal = failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server.answer = lambda request: refusal if "max_tokens" in request else "ok"
    assert ask(server, ["a", "b"], max_tokens=10) == [Reply("ok")] * 2
    assert [r.get("max_completion_tokens") for r in server.requests] == [None, 4106, 4106]


@pytest.mark.parametrize(
    "message", [{"content": "<think>The name"}, {"content": None, "reasoning_content": "The name"}]
)
def test_a_model_that_thinks_gets_room_to_finish(server, message):
    cut = {"message": message, "finish_reason": "length"}
    server.answer = lambda r: cut if r["max_tokens"] < 100 else "<think>The name</think>\n湖"
    assert ask(server, ["a"], max_tokens=10) == [Reply("湖")]


@pytest.mark.parametrize(
    "thoughts", [[], ["<think>", "Hm", "</think>"], ["Hm", "</", "think", ">"]]
)
def test_probability_is_that_of_the_whole_answer_without_its_thinking(server, thoughts):
    tokens = [{"token": token, "logprob": -3} for token in thoughts]
    tokens += [{"token": "x", "logprob": math.log(p)} for p in (0.5, 0.4)]
    server.answer = lambda _: {"message": {"content": "xx"}, "logprobs": {"content": tokens}}
    assert ask(server, ["a"])[0].probability == pytest.approx(0.2)


@pytest.mark.parametrize(
    "answer",
    [
        failure(400, code="content_filter"),
        {"message": {"content": "塔尔"}, "finish_reason": "content_filter"},
        {"message": {"content": None, "refusal": "I can't help."}, "finish_reason": "stop"},
    ],
)
def test_a_content_filter_or_a_refusal_is_an_empty_answer(server, answer):
    server.answer = lambda _: answer
    assert ask(server, ["a"], strict=True) == [Reply()]


@pytest.mark.parametrize("reason", ["error", "insufficient_system_resource"])
def test_an_answer_that_the_server_broke_off_is_asked_again(server, tmp_path, reason):
    server.answer = lambda _: {"message": {"content": "塔尔"}, "finish_reason": reason}
    assert "broke off" in ask(server, ["a"], tmp_path / "answers")[0].error
    server.answer = lambda _: "塔尔昆"
    assert ask(server, ["a"], tmp_path / "answers") == [Reply("塔尔昆")]


@pytest.mark.parametrize("body", [{}, {"choices": []}, {"choices": [{}]}, "<html>", [1]])
def test_a_response_of_another_shape_is_a_failure(server, body):
    server.answer = lambda _: (200, body)
    assert "no chat completion" in ask(server, ["a"])[0].error


@pytest.mark.parametrize(
    ("spec", "base_url", "message"),
    [
        ("openai:m", None, "needs --base-url"),
        ("openai:m", "localhost:8080", "not a web address"),
        ("openai:m", "http://localhost:port", "not a web address"),
        ("openai:", None, "no language model"),
        ("nowhere", None, "no language model"),
    ],
)
def test_bad_specifications(spec, base_url, message):
    with pytest.raises(InputError, match=message):
        open_backend(spec, base_url=base_url)


def test_other_files_and_later_caches_are_refused_untouched(tmp_path):
    (tmp_path / "text").write_text("name,name_zh\n" * 20)
    AnswerCache(tmp_path / "later")
    for name, sql in [("later", "PRAGMA user_version = 99"), ("other", "CREATE TABLE t (x)")]:
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(sql)
    for name, message in [("text", "cannot use"), ("later", "later version"), ("other", "not an")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=message):
            AnswerCache(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_cache_that_is_open_twice_outlives_another_process(tmp_path):
    path = tmp_path / "answers"
    first = AnswerCache(path)
    assert first.get("m", ["1"]) == {}
    _second = AnswerCache(path)
    code = (
        "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]);"
        "print(*c.execute('SELECT count(*) FROM answers')); c.close()"
    )
    for number in (1, 2):
        first.put("m", {str(number): Reply("ok")})
        seen = subprocess.check_output([sys.executable, "-c", code, path], text=True)
        assert seen == f"({number},)\n"


def test_workers_can_make_one_cache_at_the_same_time(tmp_path):
    paths = [tmp_path / str(number) for number in range(40) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda path: AnswerCache(path).get("m", ["a"]), paths)) == [{}] * 320


def test_a_key_goes_only_to_the_server_that_it_was_set_for(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = lambda request: "ok" if request["authorization"] else failure(401)
    assert f"YIMING_API_KEYS='{server.url}=KEY'" in ask(server, ["a"])[0].error
    other_port = f"http://127.0.0.1:{server.server_port + 1}"
    monkeypatch.setenv("OPENAI_BASE_URL", other_port)
    monkeypatch.setenv("YIMING_API_KEYS", f"{other_port}=theirs")
    assert "401" in ask(server, ["a"])[0].error
    monkeypatch.setenv("YIMING_API_KEYS", f"{other_port}=theirs {server.url}=ours==")
    assert ask(server, ["a"]) == [Reply("ok")]
    assert [r["authorization"] for r in server.requests] == [None, None, "Bearer ours=="]


def thinking_model(context, refusal):
    """Thinks for 500 tokens with no opening tag, and refuses a limit past its context."""

    def answer(request):
        limit = request["max_tokens"]
        if limit + 20 > context:
            return failure(400, refusal.format(limit=limit, context=context, total=limit + 20))
        if limit < 500:
            return {"message": {"content": "Okay, the user wants"}, "finish_reason": "length"}
        return "Okay, the user wants a lake.</think>\n\n湖"

    return answer


@pytest.mark.parametrize("context", [1024, 4096, 32768])
@pytest.mark.parametrize(
    "refusal",
    [
        "This model's maximum context length is {context} tokens. However, you requested {total}",
        "'max_tokens' or 'max_completion_tokens' is too large: {limit}. The most is {context:,}",
        "the request exceeds the available context size",
    ],
)
def test_thinking_without_an_opening_tag_gets_the_room_that_fits(server, context, refusal):
    server.answer = thinking_model(context, refusal)
    assert ask(server, ["a", "b"], max_tokens=64) == [Reply("湖")] * 2
    assert all("max_tokens" in request for request in server.requests)


def test_thinking_that_never_ends_is_not_an_answer(server, monkeypatch):
    monkeypatch.setenv("YIMING_CONCURRENCY", "1")
    endless = {"message": {"content": "Hm, but wait"}, "finish_reason": "length"}
    server.answer = lambda request: endless if request["prompt"] == "b" else "Hm</think>湖"
    assert ask(server, ["a", "b"]) == [Reply("湖"), Reply(truncated=True)]


def test_extra_fields_are_sent_and_keep_their_own_answers(server, tmp_path):
    fields = "enable_thinking=false&chat_template_kwargs.effort=low&temperature=0.5"
    for spec in (f"openai:org/m?{fields}", "openai:org/m"):
        open_backend(spec, base_url=server.url, cache=tmp_path / "answers").complete(["a"])
    extra, plain = server.requests
    assert extra == plain | {
        "enable_thinking": False,
        "chat_template_kwargs": {"effort": "low"},
        "temperature": 0.5,
    }
    with pytest.raises(InputError, match="request field"):
        open_backend("openai:m?enable_thinking", base_url=server.url)


def test_content_in_parts_gives_its_text(server):
    parts = [{"type": "thinking", "thinking": "Hm"}, *({"type": "text", "text": t} for t in "大湖")]
    server.answer = lambda _: {"message": {"content": parts}, "finish_reason": "stop"}
    assert ask(server, ["a"]) == [Reply("大湖")]


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "the model is unloaded"}},
        {"error": "the model is unloaded"},
        {"object": "error", "message": "the model is unloaded", "code": 400},
        {"choices": [{"error": {"message": "the model is unloaded", "code": 502}}]},
    ],
)
def test_an_error_with_status_200_gives_the_servers_message(server, body):
    server.answer = lambda _: (200, body)
    assert "(the model is unloaded)" in ask(server, ["a"])[0].error


@pytest.mark.parametrize(
    "busy", [failure(429), failure(200, code=429), failure(503, "Loading model")]
)
def test_a_busy_server_is_waited_for(server, monkeypatch, busy):
    server.answer = lambda _: busy if len(server.requests) < 30 else "ok"
    assert ask(server, ["a"]) == [Reply("ok")]
    monkeypatch.setenv("YIMING_WAIT", "0")
    server.answer = lambda _: busy
    assert ask(server, ["a"])[0].error


def test_an_empty_account_is_not_waited_for(server):
    server.answer = lambda _: failure(429, code="insufficient_quota")
    assert "quota" in ask(server, ["a"])[0].error
    assert len(server.requests) == 1


def test_an_empty_reply_is_not_cached(server, tmp_path):
    for text in ("", "湖"):
        server.answer = lambda _, text=text: text
        assert ask(server, ["a"], tmp_path / "answers") == [Reply(text)]


def test_a_cache_of_version_0_1_answers_except_where_it_kept_a_fault(server, tmp_path):
    path = tmp_path / "answers.sqlite"
    shutil.copy(Path(__file__).parents[1] / "released" / "answers.sqlite", path)
    backend = open_backend("openai:m", base_url=server.url, cache=path)
    backend.identity = backend.identity.replace(str(server.server_port), "8080")
    for _ in range(2):
        replies = backend.complete(["whole", "empty", "cut"])
        assert replies == [Reply("塔尔昆", probability=0.5), Reply("EMPTY"), Reply("CUT")]
    assert len(server.requests) == 2

"""The output on a real cluster is the output on one machine."""

import socket

import pytest

from yiming.parallel import Needs


def test_translating_while_a_worker_is_killed(
    tmp_path, yiming, cluster, started, wait_for_batches, save_map
):
    glossary = tmp_path / "glossary.csv"
    glossary.write_text("name,name_zh\nPark Road,园林路\n", encoding="utf-8")
    job = ["translate", "-i", save_map(tmp_path / "map.csv", 700), "--glossary", glossary]
    local, spread = tmp_path / "local.csv", tmp_path / "spread.csv"
    yiming(*job, "-o", local)
    run = started(*job, "-o", spread, "--ray", cluster.address, env=cluster.environment, part=9999)
    wait_for_batches(run, spread, 4)
    cluster.workers()[-1].kill()
    assert not spread.exists()
    complaints = run.communicate()[1]
    assert run.returncode == 0, complaints
    assert spread.read_bytes() == local.read_bytes()


@pytest.mark.parametrize("command", ["check --no-embeddings", "mos predict"])
def test_judging(request, tmp_path, yiming, cluster, started, save_rows, command):
    if command == "mos predict":
        request.getfixturevalue("labse")
    job = [*command.split(), "-i", save_rows(tmp_path / "rows.jsonl", 40)]
    local, spread = tmp_path / "local.jsonl", tmp_path / "spread.jsonl"
    summary = yiming(*job, "-o", local).stderr.splitlines()[-1]
    run = started(*job, "-o", spread, "--ray", cluster.address, env=cluster.environment, batch=10)
    assert run.communicate()[1].splitlines()[-1] == summary
    assert spread.read_bytes() == local.read_bytes()


def test_a_workers_error_reaches_the_user(tmp_path, yiming, cluster, server):
    server.answer = lambda _: (400, {"error": {"message": "no such model"}})
    engine = ["--engine", "openai:x", "--base-url", server.url, "--ray", cluster.address]
    options = {"stdin": "Lake Talquin", "env": cluster.environment}
    done = yiming("translate", "-i", "-", *engine, status=1, **options)
    assert "no such model" in done.stderr.splitlines()[-1]


def test_a_cluster_that_is_not_there(yiming):
    pytest.importorskip("ray", reason="the ray extra is not installed")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = yiming("translate", "-i", "-", "--ray", address, stdin="Ely", status=1)
    assert f"cannot join Ray at {address}" in done.stderr
    assert "HOST:PORT" in yiming("translate", "-i", "-", "--ray", "x", stdin="", status=2).stderr


@pytest.mark.parametrize(
    ("needs", "gpus", "expected"),
    [
        (Needs.CORE, 2, ({"num_cpus": 1}, 24)),
        (Needs.MACHINE, 2, ({"num_cpus": 8}, 3)),
        (Needs.GPU, 2, ({"num_gpus": 1}, 2)),
        (Needs.GPU, 0, ({"num_cpus": 8}, 3)),
    ],
)
def test_what_workers_ask_for(needs, gpus, expected):
    worker_resources = pytest.importorskip("yiming.parallel.cluster").worker_resources
    assert worker_resources(needs, [{}, {"CPU": 8.0}, {"CPU": 16.0, "GPU": gpus}]) == expected

"""Batches on a Ray cluster. Ray Data places the workers, and repeats a dead one's work."""

import logging
import os
import pickle
import socket
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import polars as pl
import pyarrow as pa
import ray
import ray.data

from yiming.errors import InputError, YimingError
from yiming.formats.spill import Spill
from yiming.parallel.task import Needs, Task

_SECONDS_TO_CONNECT = 5


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join the cluster at HOST:PORT, or this machine's with `auto`, unless the caller has."""
    if ray.is_initialized():
        yield
        return
    host, _, port = address.rpartition(":")
    if address != "auto" and not (port.isdigit() and int(port) < 2**16 and "/" not in host):
        raise InputError(f"--ray is {address!r}; give auto, or the HOST:PORT of the head node")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # Or it prints its own internals.
    try:
        if host:  # Ray itself would go on trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), _SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise YimingError(
            f"cannot join Ray at {address} ({_last_line(error)}); "
            "run this on a node of a cluster that `ray start` has started"
        ) from None
    try:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield
    finally:
        ray.shutdown()


def run_on_ray(
    task: Task, batches: Spill[pl.DataFrame], indexes: list[int]
) -> Generator[tuple[int, pl.DataFrame]]:
    """The result of each of these batches, with its index, as it is finished."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    resources, workers = worker_resources(task.needs, nodes)
    workers = min(workers, len(indexes))
    # What does not fit in Ray's store, Ray keeps on disk.
    blocks = [ray.put(_block([(index, batches[index])])) for index in indexes]
    results = ray.data.from_arrow_refs(blocks).map_batches(
        _Worker,
        fn_constructor_args=(ray.cloudpickle.dumps(task.function), version("yiming")),
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=workers, max_size=len(indexes), max_tasks_in_flight_per_actor=1
        ),
        **resources,
    )
    try:
        for block in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            for index, result in _items(block):
                if isinstance(result, YimingError):
                    raise result
                yield index, result
    except ray.exceptions.RayError as error:
        raise YimingError(f"Ray failed ({_last_line(error)}); run again to go on") from None


def worker_resources(needs: Needs, nodes: list[dict[str, float]]) -> tuple[dict[str, Any], int]:
    """What each worker asks Ray for, and how many such workers these nodes have room for."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if needs is Needs.GPU and gpus:
        return {"num_gpus": 1}, gpus
    cpus = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1] or [1]
    each = 1 if needs is Needs.CORE else min(cpus)
    return {"num_cpus": each}, sum(count // each for count in cpus)


class _Worker:
    def __init__(self, pickled: bytes, wanted: str) -> None:
        self._wanted, self._own = wanted, version("yiming")
        self._function = pickle.loads(pickled) if self._own == wanted else None

    def __call__(self, block: pa.Table) -> pa.Table:
        return _block([(index, self._result(batch)) for index, batch in _items(block)])

    def _result(self, batch: pl.DataFrame) -> pl.DataFrame | YimingError:
        """An error comes back as a value, to reach the user as it would on one machine."""
        if self._function is None:
            return YimingError(
                f"a node has Yiming {self._own}; install {self._wanted} on every node"
            )
        try:
            result: pl.DataFrame = self._function(batch)
        except YimingError as error:
            return error
        return result


def _block(items: list[tuple[int, Any]]) -> pa.Table:
    """A batch is one row of the data set, so that Ray never cuts it."""
    return pa.table({"item": pa.array(map(pickle.dumps, items), pa.large_binary())})


def _items(block: pa.Table) -> list[tuple[int, Any]]:
    return [pickle.loads(item) for item in block["item"].to_pylist()]


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]

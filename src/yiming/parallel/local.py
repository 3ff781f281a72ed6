"""Batches on this machine: in a process for each core, or in this one."""

from __future__ import annotations

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice
from typing import TYPE_CHECKING

from yiming.errors import YimingError
from yiming.formats.spill import Spill
from yiming.machine import cores
from yiming.parallel.task import Needs, Task
from yiming.progress import quiet

if TYPE_CHECKING:
    import polars as pl

_MOST_WORKERS = 16
"""Each takes memory, and more would only wait for the process that reads and writes."""
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",  # The default takes a worker's full caches for a leak.
}

_function: Callable[[pl.DataFrame], pl.DataFrame]


def run_here(
    task: Task, batches: Spill[pl.DataFrame], indexes: list[int]
) -> Generator[tuple[int, pl.DataFrame]]:
    """The result of each of these batches, with its index, as it is finished."""
    workers = min(cores(), len(indexes), _MOST_WORKERS) if task.needs is Needs.CORE else 1
    if workers == 1:
        for index in indexes:
            with quiet():
                result = task.function(batches[index])
            yield index, result
        return
    # Unlike the standard library's, these processes do not run the caller's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, initializer=_start, initargs=(task, os.getpid()), env=_ENVIRONMENT
    )
    waiting = iter(indexes)
    running: dict[Future[pl.DataFrame], int] = {}
    try:
        while True:
            for index in islice(waiting, workers + 1 - len(running)):
                running[pool.submit(_work, batches[index])] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except BrokenExecutor:
        raise YimingError(
            "a worker process was stopped, perhaps for lack of memory; "
            "run again, with OMP_NUM_THREADS set to fewer cores"
        ) from None
    finally:
        pool.shutdown(kill_workers=bool(running))


def _start(task: Task, parent: int) -> None:
    global _function
    _function = task.function
    gc.set_threshold(500_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(batch: pl.DataFrame) -> pl.DataFrame:
    return _function(batch)

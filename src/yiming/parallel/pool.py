"""The one pool of worker processes."""

import gc
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any, TypeVar

from yiming.errors import YimingError
from yiming.progress import quiet

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 16
"""Each takes memory, and more would only wait for the process that reads and writes."""
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",  # The default takes a worker's full caches for a leak.
}

_function: Callable[[Any], Any]
"""In a worker, what it runs. It is sent once, so that it loads its model once."""


def map_in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, *, fork: bool = False
) -> Generator[tuple[int, Result]]:
    """Each item's index and result, in the order that they finish. One worker is this process.

    Items are taken only as workers become free. Close the generator to stop the workers. `fork`
    saves each worker's start on Linux, for a function that uses no library with threads.
    """
    waiting = enumerate(items)
    workers = min(workers, _MOST_WORKERS)
    if workers <= 1:
        for index, item in waiting:
            with quiet():
                result = function(item)
            yield index, result
        return
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

    # Unlike the standard library's, these processes do not run the caller's script again.
    from loky import ProcessPoolExecutor
    from loky.backend import get_context

    with warnings.catch_warnings(action="ignore"):  # Of the risks of forking.
        context = get_context("fork" if fork and sys.platform == "linux" else "loky")
    pool = ProcessPoolExecutor(
        workers,
        context=context,
        initializer=_start,
        initargs=(function, os.getpid()),
        env=_ENVIRONMENT,
    )
    running: dict[Future[Result], int] = {}
    try:
        while True:
            for index, item in islice(waiting, workers + 1 - len(running)):
                running[pool.submit(_work, item)] = index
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


def _start(function: Callable[[Any], Any], parent: int) -> None:
    global _function
    _function = function
    gc.set_threshold(500_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_orphaned, args=(parent,), daemon=True).start()


def _exit_when_orphaned(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each one watches for that."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(item: Any) -> Any:
    return _function(item)

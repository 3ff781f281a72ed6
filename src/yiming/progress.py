"""Progress of long jobs: silent in a library call, on standard error under the command line."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

log = logging.getLogger("yiming")

_SECONDS_BETWEEN_LINES = 3.0
_is_quiet = ContextVar("quiet", default=False)
Item = TypeVar("Item")


def track(
    items: Iterable[Item], label: str, total: int, size: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    """Yield `items`, logging every few seconds how much of `total` is done.

    `size` says how much one item counts for, such as `len` for batches.
    """
    started = reported = time.monotonic()
    done = 0
    for item in items:
        yield item
        done += size(item)
        now = time.monotonic()
        is_due = now - reported >= _SECONDS_BETWEEN_LINES and total / 100 < done < total
        if is_due and not _is_quiet.get():
            left = (now - started) * (total - done) / done
            log.info("%s: %s of %s, about %.0f s left", label, f"{done:,}", f"{total:,}", left)
            reported = now


@contextmanager
def quiet() -> Iterator[None]:
    """Track nothing here, since this work is one step of a job that is tracked."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)

"""Telling the user what an output format could not hold as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from yiming.progress import log

_pending: ContextVar[list[str] | None] = ContextVar("losses", default=None)


def report_loss(message: str) -> None:
    """Add a line to the summary of the file that is being written."""
    pending = _pending.get()
    if pending is None:
        log.warning("%s", message)
    elif message not in pending:
        pending.append(message)


@contextmanager
def summarising_losses(output: str) -> Iterator[None]:
    """Log each loss that is reported in the block once, after the file has been written."""
    pending: list[str] = []
    token = _pending.set(pending)
    try:
        yield
    finally:
        _pending.reset(token)
    for message in pending:
        log.warning("%s: %s", output, message)

"""Telling a folder that a run is working in from one that a killed run left behind.

A run holds the operating system's lock on a file in the folder, which ends with the process.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

LOCK_NAME = ".yiming-lock"


def _lock(file: BinaryIO) -> bool:
    """Take the lock unless another holder has it. A file system without locks raises OSError."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Hold `folder` for the block, and yield True; or yield False if another run holds it."""
    path = folder / LOCK_NAME
    with path.open("wb", buffering=0) as file:
        is_held = True
        with suppress(OSError):
            is_held = _lock(file)
        # The last holder may have deleted the folder after the file was opened.
        yield is_held and path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())


def is_abandoned(folder: Path) -> bool:
    """Whether `folder` was claimed by a run that has ended."""
    try:
        with (folder / LOCK_NAME).open("rb+") as file:
            return _lock(file)
    except OSError:
        return False


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Wait until no other run is in such a block for `folder`, where the system can lock one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = None
    try:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)

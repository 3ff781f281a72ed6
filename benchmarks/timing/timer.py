"""Seconds and peak memory of a whole process.

Linux counts a parent's peak memory into its child's, so a command is started by this file, run as
a small process of its own.
"""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

YIMING = Path(sys.executable).with_name("yiming")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(*command: object, folder: Path | None = None) -> Usage:
    """Run a command in `folder`. If it fails, so does the benchmark."""
    words = list(map(str, command))
    timed = [sys.executable, "-I", "-S", __file__, *words]
    done = subprocess.run(timed, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"{shlex.join(words)} failed:\n{done.stderr}")
    seconds, cpu_seconds, megabytes = map(float, done.stderr.split()[-3:])
    return Usage(seconds, cpu_seconds, megabytes, done.stdout)


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


if __name__ == "__main__":
    started = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    figures = time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    print("\n", *figures, file=sys.stderr)
    sys.exit(bool(status))

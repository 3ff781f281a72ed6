"""A folder for each size of input, the three interfaces timed in them, and the table."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

from timing.timer import YIMING, Usage, run, seconds_of

Row = dict[str, object]
"""A table's cells by their headings."""

SIZES = ("small", "large")
CALLS = """
import os, sys, timeit
setup, statement, *folders = sys.argv[1:]
for folder in folders:
    os.chdir(folder)
    print(timeit.timeit(statement, f"import gc, yiming; from pathlib import Path; {setup}\\n"
                                   "gc.enable()", number=1))
"""


class Server(NamedTuple):
    url: str
    client: httpx.Client
    start_seconds: float


class Bench:
    """The two folders hold files of the same names, so one command or call serves for both."""

    def __init__(self, data: Path, root: Path, scale: float) -> None:
        self.data, self.scale = data, scale
        self.folders = [root / size for size in SIZES]
        for folder in self.folders:
            folder.mkdir()

    def counts(self, small: int, large: int) -> list[tuple[Path, int]]:
        """Each folder with its number of rows. Scaling leaves the small input as it is."""
        return list(zip(self.folders, (small, max(small, round(large * self.scale))), strict=True))

    def runs(self, arguments: str, program: Path = YIMING) -> list[Usage]:
        usages = [run(program, *shlex.split(arguments), folder=folder) for folder in self.folders]
        cpu = " and ".join(f"{usage.cpu_seconds:.2f}" for usage in usages)
        print(f"{program.name} {arguments}: {cpu} s of CPU", file=sys.stderr)
        return usages

    def command(self, arguments: str) -> Row:
        return command_cells(self.runs(arguments))

    def python(self, setup: str, statement: str, heading: str = "Python") -> Row:
        """One fresh process runs `setup`, untimed, and then `statement` in each folder in turn."""
        usage = run(sys.executable, "-c", CALLS, setup, statement, *self.folders)
        print(f"{statement}: {usage.cpu_seconds:.2f} s of CPU in all", file=sys.stderr)
        return cells(heading, map(float, usage.output.split()))

    def http(self, arguments: str, ask: Callable[[httpx.Client, Path], object]) -> Row:
        """Time `ask`, given a client of a fresh server and the folder."""
        times = []
        for folder in self.folders:
            with served(arguments, folder) as server:
                times.append(seconds_of(ask, server.client, folder))
        return cells("HTTP", times)


@contextmanager
def served(arguments: str, folder: Path) -> Iterator[Server]:
    """`yiming serve` or `yiming review` on a free port of loopback, once it answers."""
    command = [YIMING, *shlex.split(arguments), "--port", "0"]
    hooks = {"response": [httpx.Response.raise_for_status]}
    with httpx.Client(timeout=None, trust_env=False, event_hooks=hooks) as client:
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
            try:
                client.base_url = url = process.stdout.readline().strip()
                if not url:
                    raise SystemExit(f"yiming {arguments} failed")
                client.get("/health")
                yield Server(url, client, time.perf_counter() - started)
            finally:
                process.terminate()


def cells(heading: str, seconds: Iterable[float]) -> Row:
    return {f"{heading}, {size}": each for size, each in zip(SIZES, seconds, strict=True)}


def command_cells(usages: list[Usage]) -> Row:
    peak = round(usages[-1].megabytes)
    return cells("Command", [usage.seconds for usage in usages]) | {"Peak MB": peak}


def task(name: str, *parts: Row) -> Row:
    return {"Task": name} | {heading: cell for part in parts for heading, cell in part.items()}


def markdown(rows: Iterable[Row]) -> str:
    rows = list(rows)
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    body = [[_text(row.get(heading, "")) for heading in headings] for row in rows]
    lines = [headings, ["---"] * len(headings), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}" if cell >= 1 else f"{cell:#.2g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)

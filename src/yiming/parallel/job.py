"""A long job, whose finished batches are kept beside its output until all of it is done."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from yiming.errors import YimingError, require_extra
from yiming.formats import atomic_path, fingerprint
from yiming.formats.files import AnyPath, is_stream
from yiming.formats.locks import claim
from yiming.formats.spill import Spill
from yiming.machine import cores
from yiming.parallel.pool import map_in_processes
from yiming.parallel.task import Needs, Task
from yiming.progress import log, track

if TYPE_CHECKING:
    import polars as pl

_PACKAGE = Path(__file__).parents[1]


class Job:
    """A context in which to run tasks for one output file; `ray` is a cluster's address."""

    def __init__(self, output: AnyPath, ray: str | None = None) -> None:
        self._ray = ray
        self._kept = None if is_stream(output) else Path(f"{output}.yiming-resume")
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        if self._ray:
            require_extra("ray", "ray", "pandas")
            from yiming.parallel.cluster import connected

            self._exits.enter_context(connected(self._ray))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._exits, suppress(OSError):
            # A run of one batch keeps nothing, but it ends what a stopped run left to resume.
            if self._kept is None or not self._kept.is_dir() or self._folder != self._kept:
                return
            if failure is None or not any(self._kept.glob("*.arrow")):
                # Windows deletes no file that is open, so the lock goes last.
                shutil.rmtree(self._kept, ignore_errors=True)
                self._exits.close()
                if sys.platform == "win32":
                    shutil.rmtree(self._kept)
            else:
                log.info("The same command goes on from the work kept in %s.", self._kept)

    def map(self, task: Task, batches: Spill[pl.DataFrame]) -> Iterable[pl.DataFrame]:
        """The result of each batch, in order, to be read as often as wanted while the job lasts."""
        if len(batches) < 2 and not self._ray:
            return [task.function(batch) for batch in batches]
        files = [self._file(task, batch) for batch in batches]
        waiting = {file: index for index, file in enumerate(files) if not file.exists()}
        if done := sum(file not in waiting for file in files):
            log.info("%s: resuming after %s of %s batches", task.label, done, len(files))
        run = _run_here
        if self._ray:
            from yiming.parallel.cluster import run_on_ray as run
        if waiting:
            with closing(run(task, batches, list(waiting.values()))) as results:
                for index, result in track(results, f"{task.label}, batches", len(waiting)):
                    with atomic_path(files[index]) as file:
                        result.write_ipc(file, compression="lz4")
        return _Results(files)

    def _file(self, task: Task, batch: pl.DataFrame) -> Path:
        """Where a batch's result is kept, under a digest of all that the result depends on."""
        import hashlib

        digest = hashlib.sha256(repr((self._program, task.label, task.signature)).encode())
        digest.update(batch.hash_rows().to_numpy().tobytes())
        return self._folder / f"{digest.hexdigest()}.arrow"

    @cached_property
    def _program(self) -> str:
        import polars as pl

        return pl.__version__ + fingerprint([_PACKAGE])

    @cached_property
    def _folder(self) -> Path:
        """The folder beside the output, or a temporary one while another run is using that."""
        if self._kept is not None:
            try:
                self._kept.mkdir(0o700, exist_ok=True)
                with suppress(FileNotFoundError):  # The other run has just deleted the folder.
                    if self._exits.enter_context(claim(self._kept)):
                        return self._kept
            except OSError as error:
                raise YimingError(f"cannot make {self._kept}: {error.strerror}; move it") from None
        return Path(self._exits.enter_context(tempfile.TemporaryDirectory(prefix="yiming-")))


def _run_here(
    task: Task, batches: Spill[pl.DataFrame], indexes: list[int]
) -> Generator[tuple[int, pl.DataFrame]]:
    """The result of each of these batches, with its index, as it is finished."""
    workers = min(cores(), len(indexes)) if task.needs is Needs.CORE else 1
    waiting = map(batches.__getitem__, indexes)
    with closing(map_in_processes(task.function, waiting, workers)) as results:
        yield from ((indexes[number], result) for number, result in results)


class _Results:
    """The results of a task, which are read from their files one at a time."""

    def __init__(self, files: list[Path]) -> None:
        self._files = files

    def __iter__(self) -> Iterator[pl.DataFrame]:
        import polars as pl

        for file in self._files:
            try:
                yield pl.read_ipc(file.read_bytes())
            except (OSError, pl.exceptions.PolarsError):
                raise YimingError(f"{file} is lost or damaged; delete it and run again") from None

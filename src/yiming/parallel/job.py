"""A long job, whose finished batches are kept beside its output until all of it is done."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from yiming.errors import YimingError, require_extra
from yiming.formats import atomic_path
from yiming.formats.files import AnyPath, is_stream, remove_drafts
from yiming.formats.spill import Spill
from yiming.parallel.local import run_here
from yiming.parallel.task import Task
from yiming.progress import log, track

if TYPE_CHECKING:
    import polars as pl

_PACKAGE = Path(__file__).parents[1]


class Job:
    """A context in which to run tasks for one output file; `ray` is a cluster's address."""

    def __init__(self, output: AnyPath, ray: str | None = None) -> None:
        self._output, self._ray = output, ray
        self._kept = None if is_stream(output) else Path(f"{output}.yiming-resume")
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        if self._ray:
            require_extra("ray", "ray", "pandas")
            from yiming.parallel.cluster import connected

            self._exits.enter_context(connected(self._ray))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._exits.close()
        if self._kept is None:
            return
        with suppress(OSError):  # Most jobs are too small to have a folder.
            if failure is None or not any(self._kept.iterdir()):
                shutil.rmtree(self._kept)
                remove_drafts(self._output)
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
        run = run_here
        if self._ray:
            from yiming.parallel.cluster import run_on_ray as run
        if waiting:
            with closing(run(task, batches, list(waiting.values()))) as results:
                for index, result in track(results, f"{task.label}, batches", len(waiting)):
                    with atomic_path(files[index]) as file:
                        result.write_ipc(file, compression="lz4")
        return _Results(files)

    def _file(self, task: Task, batch: pl.DataFrame) -> Path:
        """A result is named for all that it depends on, so a stale one is never found."""
        digest = hashlib.sha256(repr((self._program, task.label, task.signature)).encode())
        digest.update(batch.hash_rows().to_numpy().tobytes())
        return self._folder / f"{digest.hexdigest()}.arrow"

    @cached_property
    def _program(self) -> str:
        import polars as pl

        return pl.__version__ + stamp([_PACKAGE])

    @cached_property
    def _folder(self) -> Path:
        if self._kept is None:
            return Path(self._exits.enter_context(tempfile.TemporaryDirectory(prefix="yiming-")))
        try:
            self._kept.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise YimingError(f"cannot make {self._kept}: {error.strerror}; move it") from None
        return self._kept


class _Results:
    def __init__(self, files: list[Path]) -> None:
        self._files = files

    def __iter__(self) -> Iterator[pl.DataFrame]:
        import polars as pl

        for file in self._files:
            try:
                yield pl.read_ipc(file.read_bytes())
            except (OSError, pl.exceptions.PolarsError):
                raise YimingError(f"{file} is lost or damaged; delete it and run again") from None


def stamp(paths: Iterable[AnyPath]) -> str:
    """A digest that changes when one of these files, or one in these folders, is written."""
    files = (file for path in map(Path, paths) for file in (path, *sorted(path.rglob("*"))))
    facts = [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        for file in files
        if file.is_file() and file.parent.name != "__pycache__"
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()

"""The answers that a run keeps as they come, so that it can resume.

Nothing can tell that the weights behind a server, or the data that a script loads, have changed.
So by default a run reuses only the answers of one that did not finish.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from yiming.llm import AnswerCache, Reply

FINISHED, UNFINISHED = "answers.sqlite", "answers.unfinished.sqlite"
_SIDE_FILES = ("-wal", "-shm")


class RunCache(AnswerCache):
    """A run's own cache. It replaces the folder's earlier answers when the run finishes."""

    def __init__(self, folder: Path, *, fresh: bool, reuse: bool) -> None:
        path, earlier = folder / UNFINISHED, folder / FINISHED
        # Version 0.1 kept a stopped run's answers under the finished name, without results.
        stopped = not (folder / "results.json").exists()
        if fresh:
            _remove(path)
        super().__init__(path)
        wanted = (reuse or stopped) and not fresh and earlier.exists()
        self._earlier = AnswerCache(earlier) if wanted else None
        self.reused = 0
        """How many answers of an earlier run have been read."""
        self._own: set[tuple[str, str]] = set()

    def get(self, system: str, prompts: Iterable[str]) -> dict[str, Reply]:
        prompts = list(prompts)
        found = super().get(system, prompts)
        if self._earlier:
            taken = self._earlier.get(system, (prompt for prompt in prompts if prompt not in found))
            super().put(system, taken)
            found |= taken
        self.reused += sum((system, prompt) not in self._own for prompt in found)
        return found

    def put(self, system: str, replies: Mapping[str, Reply]) -> None:
        super().put(system, replies)
        self._own.update((system, prompt) for prompt in replies)

    def finish(self) -> None:
        """Close the cache and mark its run as finished."""
        for cache in filter(None, (self, self._earlier)):
            cache._database.close()
        if self._own or self.reused:
            _remove(self.path.with_name(FINISHED))
            self.path.replace(self.path.with_name(FINISHED))
        _remove(self.path)


def _remove(database: Path) -> None:
    for suffix in ("", *_SIDE_FILES):
        Path(f"{database}{suffix}").unlink(missing_ok=True)

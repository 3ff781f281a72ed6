"""Lists that may be too large for memory. They move to a nameless file under `$TMPDIR`."""

from __future__ import annotations

import pickle
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from yiming.errors import YimingError

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

_BYTES_IN_MEMORY = 16 * 1024**2

Item = TypeVar("Item")


def scratch_file(owner: object, mode: str = "w+b", **options: Any) -> Any:
    """A file that is in memory while it is small, and is gone with `owner` or with the process."""
    file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, mode, **options)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


@contextmanager
def spilling() -> Iterator[None]:
    """Name the cure if a write to a scratch file fails."""
    try:
        yield
    except OSError as error:
        raise YimingError(
            f"cannot keep work in {tempfile.gettempdir()}: {error.strerror or error}; "
            "free some space there, or set TMPDIR to a larger disk"
        ) from None


class Spill(Generic[Item]):
    """A list that can only be appended to, and that pickles its items to a scratch file.

    A single item stays in memory as it is. Once there are several, reading one returns a copy.
    """

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = scratch_file(self)
        self._only: list[Item] = []
        self._offsets = [0]
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        if not len(self):
            self._only = [item]
            return
        with spilling():
            self._file.seek(self._offsets[-1])
            for each in (*self._only, item):
                pickle.dump(each, self._file, pickle.HIGHEST_PROTOCOL)
                self._offsets.append(self._file.tell())
            self._file.flush()
        self._only = []

    def __len__(self) -> int:
        return len(self._only) + len(self._offsets) - 1

    def __getitem__(self, index: int) -> Item:
        if self._only:
            return self._only[index]
        self._file.seek(self._offsets[index])
        item: Item = pickle.load(self._file)
        return item

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))


class Buckets:
    """Rows that are partitioned on disk into `count` groups, which are read one at a time."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pieces: Spill[pl.DataFrame] = Spill()
        self._numbers: dict[int, list[int]] = defaultdict(list)

    def deal(self, frame: pl.DataFrame, keys: NDArray[Any]) -> None:
        """Put each row in the bucket of its key, modulo the count, after those dealt before."""
        import polars as pl

        self._empty = frame.clear()
        dealt = frame.with_columns(_bucket=pl.Series(keys % self._count))
        pieces = dealt.partition_by("_bucket", as_dict=True, include_key=False)
        for (bucket,), piece in pieces.items():
            self._numbers[bucket].append(len(self._pieces))
            self._pieces.append(piece)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        import polars as pl

        for bucket in range(self._count):
            pieces = map(self._pieces.__getitem__, self._numbers[bucket])
            yield pl.concat([self._empty, *pieces], rechunk=True)

"""Geometries that wait in a scratch file until a distance between them is wanted."""

from array import array
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from yiming.formats.spill import scratch_file, spilling


class Outlines:
    def __init__(self) -> None:
        self._file = scratch_file(self)
        self._offsets = array("q", [0])

    def extend(self, geometries: NDArray[Any]) -> None:
        stored = [wkb or b"" for wkb in shapely.to_wkb(geometries)]
        with spilling():
            self._file.seek(self._offsets[-1])
            self._file.write(b"".join(stored))
            self._file.flush()
        self._offsets.extend(self._offsets[-1] + np.cumsum(list(map(len, stored))))

    def __getitem__(self, rows: NDArray[np.int64]) -> NDArray[Any]:
        return np.asarray(shapely.from_wkb(np.array(list(map(self._read, rows)), dtype=object)))

    def _read(self, row: int) -> bytes | None:
        self._file.seek(self._offsets[row])
        return self._file.read(self._offsets[row + 1] - self._offsets[row]) or None

"""One edition of a file of places, read into memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from yiming.decisions.rows import MapRows
from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.files import AnyPath
from yiming.formats.geometry import Positions
from yiming.names.records import Place
from yiming.names.tables import USUAL_COLUMNS, Columns, read_places


@dataclass(frozen=True)
class PlaceFile:
    """A file of places, and how to read it. A path alone will do where the defaults are right.

    >>> import yiming
    >>> file = PlaceFile("examples/lakeside.geojson", country="US")
    >>> yiming.export_queue(file, "queue.csv")
    60
    """

    path: AnyPath
    columns: Columns = USUAL_COLUMNS
    encoding: str | None = None
    layer: str | None = None
    category: str = ""
    country: str = ""

    @classmethod
    def of(cls, file: "PlaceFile | AnyPath") -> "PlaceFile":
        return file if isinstance(file, PlaceFile) else cls(file)


@dataclass(frozen=True)
class Edition:
    """The rows of one file, with their positions."""

    path: Path
    rows: MapRows
    table: Table
    places: list[Place]
    positions: Positions | None

    @classmethod
    def read(cls, file: PlaceFile, most_rows: int | None = None) -> Self:
        table = read_places(
            file.path, encoding=file.encoding, layer=file.layer, columns=file.columns
        )
        if most_rows is not None and len(table) > most_rows:
            raise InputError(
                f"{table.source} has {len(table):,} rows, over the {most_rows:,} that can be "
                "reviewed at once; split it by area, and give each part the same --decisions"
            )
        rows = MapRows(table, file.columns, file.category, file.country)
        return cls(Path(file.path), rows, table, next(rows.places()), next(rows.positions()))

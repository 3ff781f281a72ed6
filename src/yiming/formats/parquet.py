"""Parquet and GeoParquet."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from yiming.errors import InputError
from yiming.formats.arrow import arrow_column, arrow_parts, frame_of_arrow
from yiming.formats.cells import unused_name
from yiming.formats.files import BLOCK_BYTES, check_size, damaged
from yiming.formats.parts import check_rows
from yiming.formats.table import WGS84, Reading, Shapes, Table


class ArrowTable(NamedTuple):
    """The columns as stored, with their exact types and the file's metadata."""

    table: pa.Table


def read_parquet(path: Path, reading: Reading) -> Iterator[Table]:
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            check_size(size, str(path), reading.most_bytes)
            check_rows(file.metadata.num_rows, str(path))
            column, crs = _geometry_column(file.schema_arrow, path)
            for stored in arrow_parts(
                file.iter_batches(reading.rows_at_once), file.schema_arrow, reading
            ):
                yield Table(
                    frame_of_arrow(stored, without=column),
                    str(path),
                    shapes=Shapes(stored[column].to_pylist(), crs) if column else None,
                    original=ArrowTable(stored),
                )
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise damaged(path, "a Parquet file", error) from None


def _geometry_column(schema: pa.Schema, path: Path) -> tuple[str | None, str | None]:
    geo = json.loads((schema.metadata or {}).get(b"geo", "null"))
    if geo is None:
        is_wkb = "geometry" in schema.names and "binary" in str(schema.field("geometry").type)
        return ("geometry" if is_wkb else None), None
    column = geo["primary_column"]
    facts = geo["columns"][column]
    if facts["encoding"] != "WKB":
        raise InputError(f"{path} stores geometry as GeoArrow; export it with the WKB encoding")
    crs = facts.get("crs", WGS84)
    return column, json.dumps(crs) if isinstance(crs, dict) else crs


def write_parquet(tables: Iterable[Table], file: Path) -> None:
    parts = map(_stored, tables)
    first = next(parts)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def _stored(table: Table) -> pa.Table:
    if isinstance(table.original, ArrowTable):
        stored = table.original.table
        for name in table.changed:
            values = arrow_column(table.frame[name])
            if name in stored.schema.names:
                stored = stored.set_column(stored.schema.names.index(name), name, values)
            else:
                stored = stored.append_column(name, values)
    else:
        stored = pa.table({series.name: arrow_column(series) for series in table.frame})
        if table.shapes is not None:
            stored = _with_geometry(stored, table.shapes)
    return stored


def _with_geometry(stored: pa.Table, shapes: Shapes) -> pa.Table:
    import pyproj

    from yiming.formats.geometry import crs_name

    column = unused_name("geometry", stored.schema.names)
    facts: dict[str, Any] = {"encoding": "WKB", "geometry_types": []}
    crs = shapes.crs and crs_name(shapes.crs)
    if crs != WGS84:  # Which is what no entry means, while null means unknown.
        facts["crs"] = pyproj.CRS(crs).to_json_dict() if crs else None
    geo = {"version": "1.1.0", "primary_column": column, "columns": {column: facts}}
    wkb = pa.array([wkb or None for wkb in shapes.wkb], pa.binary())
    return stored.append_column(column, wkb).replace_schema_metadata({"geo": json.dumps(geo)})

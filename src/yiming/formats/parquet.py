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
from yiming.formats.files import BLOCK_BYTES, check_size, damaged
from yiming.formats.parts import check_rows
from yiming.formats.table import WGS84, ReadOptions, Shapes, Table
from yiming.formats.values import unused_name


class ArrowTable(NamedTuple):
    """The columns as stored, with their exact types and the file's metadata."""

    table: pa.Table
    geometries: dict[str, dict[str, Any]]
    """The `_logical_geometries` of the file."""


def read_parquet(path: Path, reading: ReadOptions) -> Iterator[Table]:
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, buffer_size=BLOCK_BYTES, pre_buffer=False)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            check_size(size, str(path), reading.most_bytes)
            check_rows(file.metadata.num_rows, str(path))
            column, crs = _geometry_column(file, path)
            for stored in arrow_parts(
                file.iter_batches(reading.rows_at_once), file.schema_arrow, reading
            ):
                yield Table(
                    frame_of_arrow(stored, without=column),
                    str(path),
                    shapes=Shapes(stored[column].to_pylist(), crs) if column else None,
                    original=ArrowTable(stored, _logical_geometries(file)),
                )
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise damaged(path, "a Parquet file", error) from None


def _geometry_column(file: pq.ParquetFile, path: Path) -> tuple[str | None, str | None]:
    """The geometry's column and system, from GeoParquet's metadata or else Parquet's own type."""
    schema = file.schema_arrow
    geo = json.loads((schema.metadata or {}).get(b"geo", "null"))
    if geo is None:
        for name, logical in _logical_geometries(file).items():
            crs = logical.get("crs") or WGS84
            if crs.startswith("projjson:"):
                crs = (
                    (file.metadata.metadata or {}).get(crs.partition(":")[2].encode(), b"").decode()
                )
            return name, crs.replace("srid:", "EPSG:")
        is_wkb = "geometry" in schema.names and "binary" in str(schema.field("geometry").type)
        return ("geometry" if is_wkb else None), None
    column = geo["primary_column"]
    facts = geo["columns"][column]
    if facts["encoding"] != "WKB":
        raise InputError(f"{path} stores geometry as GeoArrow; export it with the WKB encoding")
    crs = facts.get("crs", WGS84)
    return column, json.dumps(crs) if isinstance(crs, dict) else crs


def _logical_geometries(file: pq.ParquetFile) -> dict[str, dict[str, Any]]:
    """The columns of Parquet's types GEOMETRY and GEOGRAPHY, each with its type's parameters."""
    types = {column.path: json.loads(column.logical_type.to_json()) for column in file.schema}
    return {name: t for name, t in types.items() if t.get("Type") in ("Geometry", "Geography")}


class _WkbType(pa.ExtensionType):  # type: ignore[misc]
    """PyArrow writes a column as GEOMETRY or GEOGRAPHY only if it has this Arrow type."""

    def __init__(self, storage: pa.DataType, metadata: bytes) -> None:
        self._metadata = metadata
        super().__init__(storage, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return self._metadata

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, metadata: bytes) -> "_WkbType":
        return cls(storage, metadata)


def _with_logical_types(stored: pa.Table, geometries: dict[str, dict[str, Any]]) -> pa.Table:
    for index, field in enumerate(stored.schema):
        if field.name in geometries and not isinstance(field.type, pa.BaseExtensionType):
            logical = geometries[field.name]
            facts = {"crs": logical.get("crs") or "OGC:CRS84"}
            if logical["Type"] == "Geography":
                facts["edges"] = logical.get("algorithm", "spherical")
            metadata = (field.metadata or {}).get(b"ARROW:extension:metadata")
            kind = _WkbType(field.type, metadata or json.dumps(facts).encode())
            stored = stored.set_column(index, field.name, kind.wrap_array(stored[index]))
    return stored


def write_parquet(tables: Iterable[Table], file: Path) -> None:
    parts = map(_stored, tables)
    first = next(parts)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def _stored(table: Table) -> pa.Table:
    if isinstance(table.original, ArrowTable):
        stored = _with_logical_types(*table.original)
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

    from yiming.formats.crs import crs_name, in_one_system
    from yiming.formats.wkb import report_unreadable

    if b"" in shapes.wkb:
        report_unreadable()
    shapes = in_one_system(shapes)
    column = unused_name("geometry", stored.schema.names)
    facts: dict[str, Any] = {"encoding": "WKB", "geometry_types": []}
    crs = crs_name(shapes.crs)
    if crs != WGS84:  # Which is what no entry means, while null means unknown.
        facts["crs"] = pyproj.CRS(crs).to_json_dict() if crs else None
    geo = {"version": "1.1.0", "primary_column": column, "columns": {column: facts}}
    wkb = pa.array([wkb or None for wkb in shapes.wkb], pa.binary())
    return stored.append_column(column, wkb).replace_schema_metadata({"geo": json.dumps(geo)})

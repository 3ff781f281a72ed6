"""Between a table's columns and Arrow, which Parquet and GDAL speak."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
import pyarrow as pa

from yiming.formats.cells import frame_of
from yiming.formats.header import column_names
from yiming.formats.table import ReadOptions


def arrow_parts(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, reading: ReadOptions
) -> Iterator[pa.Table]:
    for part in reading.grouped(batches, lambda batch: (batch.num_rows, batch.nbytes)):
        yield pa.Table.from_batches(part, schema)


def frame_of_arrow(stored: pa.Table, without: str | None) -> pl.DataFrame:
    columns: dict[str, Any] = {}
    for name, values in zip(column_names(stored.schema.names), stored.columns, strict=True):
        if name == without:
            continue
        if isinstance(values.type, pa.BaseExtensionType) or values.type == pa.null():
            columns[name] = values.to_pylist()
        else:
            columns[name] = values
    return frame_of(columns, stored.num_rows)


def arrow_column(series: pl.Series) -> pa.Array:
    return series.to_arrow(compat_level=pl.CompatLevel.oldest())

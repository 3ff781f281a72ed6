"""Files to tables and back. Importing this package loads no format's library."""

from yiming.formats.files import fingerprint, read_lines, read_text, sqlite_uri
from yiming.formats.publishing import (
    atomic_folder,
    atomic_path,
    check_distinct,
    check_output,
    check_output_folder,
    is_same_file,
    write_text,
)
from yiming.formats.reading import read_parts, read_table
from yiming.formats.table import Table
from yiming.formats.writing import check_table_output, write_parts, write_table

__all__ = [
    "Table",
    "atomic_folder",
    "atomic_path",
    "check_distinct",
    "check_output",
    "check_output_folder",
    "check_table_output",
    "fingerprint",
    "is_same_file",
    "read_lines",
    "read_parts",
    "read_table",
    "read_text",
    "sqlite_uri",
    "write_parts",
    "write_table",
    "write_text",
]

"""Files to tables and back. Importing this package loads no format's library."""

from yiming.formats.files import atomic_path, check_output, read_lines, read_text
from yiming.formats.reading import read_parts, read_table
from yiming.formats.table import Table
from yiming.formats.writing import check_table_output, write_parts, write_table

__all__ = [
    "Table",
    "atomic_path",
    "check_output",
    "check_table_output",
    "read_lines",
    "read_parts",
    "read_table",
    "read_text",
    "write_parts",
    "write_table",
]

"""`yiming check` on a file: the added columns, the gate on findings, and the page of findings."""

from yiming.evaluation.file_check.gate import FileCheck
from yiming.evaluation.file_check.running import check_file

__all__ = ["FileCheck", "check_file"]

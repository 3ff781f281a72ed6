"""Results as a terminal table, a page, and files for continuous integration."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from yiming.formats import write_text

if TYPE_CHECKING:
    from yiming.evaluation.bench.results import BenchResults

REPORTS = ("results.json", "report.html", "summary.md", "junit.xml")
"""The reports that a run leaves in its folder."""


def write_report(results: BenchResults, path: str | Path) -> None:
    """Write results as JSON (`.json`), Markdown (`.md`), JUnit XML (`.xml`) or else as a page.

    >>> import yiming
    >>> options = yiming.BenchOptions(only=["names"])
    >>> results = yiming.run_bench(["copy"], options=options)
    >>> write_report(results, "summary.md")
    """
    # Imported here, since `yiming score` prints a table and needs none of these.
    from yiming.evaluation.report.ci import junit_xml, markdown_summary
    from yiming.evaluation.report.page import page_html

    suffix = Path(path).suffix.lower()
    if suffix == ".json":
        write_text(path, results.model_dump_json(indent=1))
    else:
        write_text(
            path, {".md": markdown_summary, ".xml": junit_xml}.get(suffix, page_html)(results)
        )

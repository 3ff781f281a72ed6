"""What `mos train` prints."""

from collections.abc import Mapping
from dataclasses import astuple
from statistics import fmean

from yiming.evaluation.mos.card import Result
from yiming.evaluation.mos.correlation import figure
from yiming.evaluation.report.terminal import table


def results_text(results: Mapping[str, Result]) -> str:
    """Each metric's correlations for each language pair, and their mean over the pairs."""
    blocks = {
        f"{pair}, {result.rows:,} rows": {name: astuple(c) for name, c in result.metrics.items()}
        for pair, result in results.items()
    }
    if len(blocks) > 1:
        pairs = list(blocks.values())
        blocks["Mean of the pairs"] = {
            name: tuple(
                None if None in values else fmean(values)
                for values in zip(*(pair[name] for pair in pairs), strict=True)
            )
            for name in pairs[0]
        }
    rows = []
    for title, metrics in blocks.items():
        rows.append([title, "Pearson", "Spearman", "Kendall"])
        rows += [[f"  {name}", *map(figure, values)] for name, values in metrics.items()]
    return table(rows, numeric=True)

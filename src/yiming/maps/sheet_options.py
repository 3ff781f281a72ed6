"""What a user chooses for a printed sheet."""

from typing import NamedTuple

from yiming.errors import InputError
from yiming.maps.paper import page_sizes

_LEAST_DPI, _MOST_DPI = 24, 2400


class SheetOptions(NamedTuple):
    """The page and furniture of a printed sheet.

    >>> SheetOptions(page="A2", scale=5000, grid=True).check()
    """

    page: str | None = None
    """A2, A3-landscape, Letter or 420x594mm. By default the page is cut to fit the map."""
    scale: int | None = None
    """5000 for 1:5,000. By default it is the largest that fits."""
    dpi: int | None = None
    """A PNG's dots per inch: by default 300 on a `page`, and otherwise 192."""
    grid: bool = False
    legend: bool = True

    def check(self) -> None:
        """Refuse what no map could be printed with."""
        if self.page is not None:
            page_sizes(self.page)
        if self.scale is not None and self.scale < 1:
            raise InputError(f"there is no scale 1:{self.scale}; give one such as --scale 5000")
        if self.dpi is not None and not _LEAST_DPI <= self.dpi <= _MOST_DPI:
            raise InputError(f"--dpi {self.dpi} is out of range; give {_LEAST_DPI} to {_MOST_DPI}")

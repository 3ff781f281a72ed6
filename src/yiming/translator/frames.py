"""A data frame of places into a translated one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from yiming.names.tables import Columns
from yiming.translator.api import Translator

if TYPE_CHECKING:
    from yiming.formats.frames import Frame


def translate_frame(
    frame: Frame,
    translator: Translator | None = None,
    *,
    name_column: str | None = None,
    category_column: str | None = None,
    country_column: str | None = None,
    id_column: str | None = None,
    category: str = "",
    country: str = "",
) -> Frame:
    """A copy of a GeoPandas, pandas or Polars frame with `name_zh` and the columns that explain it.

    Columns and positions are found as in a file. The index, the other columns, the geometry and
    its coordinate system stay as they are. `category` and `country` are for rows that have none.

    >>> import polars as pl
    >>> places = pl.DataFrame({"name": ["Lake Talquin"], "lat": [30.44], "lon": [-84.57]})
    >>> translate_frame(places, country="US")["name_zh"].item()[-1]
    '湖'
    """
    from yiming.formats.frames import table_of_frame, with_changed_columns

    columns = Columns(name_column, category_column, country_column, id_column)
    table = (translator or Translator()).translate_table(
        table_of_frame(frame), columns, category=category, country=country
    )
    return with_changed_columns(frame, table)

"""A table's text columns as plain columns of text, to be stripped and masked, and put back."""

import polars as pl

from yiming.evaluation.curation import markup, masking
from yiming.evaluation.curation.corpus import text_lists
from yiming.formats import Table

SIDES = pl.selectors.starts_with("side_")


class Texts:
    """The text columns, source first. One whose cells are lists is spread over several sides."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self._table = table
        self._sides: dict[str, list[str]] = {}
        columns: dict[str, list[str]] = {}
        for name in names:
            if table.frame[name].dtype == pl.String:
                sides = [table.texts(name)]
            else:
                lists = text_lists(table, name)
                count = max([1, *map(len, lists)])
                sides = [["".join(texts[i : i + 1]) for texts in lists] for i in range(count)]
            self._sides[name] = [f"side_{len(columns) + i}" for i in range(len(sides))]
            columns.update(zip(self._sides[name], sides, strict=True))
        self.frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))

    def count(self, names: list[str]) -> int:
        """How many sides these columns have."""
        return sum(len(self._sides[name]) for name in names)

    def replaced(self, edited: pl.DataFrame) -> Table:
        """The table with the sides of `edited` in place of its own."""
        columns: dict[str, list[object] | pl.Series] = {}
        for name, sides in self._sides.items():
            cells = self._table.frame[name]
            if cells.dtype == pl.String:
                columns[name] = edited[sides[0]]
                continue
            columns[name] = [
                texts[: len(cell)] if isinstance(cell, list) else None if cell is None else texts[0]
                for cell, *texts in zip(cells.to_list(), *edited.select(sides), strict=True)
            ]
        return self._table.with_columns(columns)


def edit(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with its sides stripped and masked, and `stripped` and `masked` for each row."""
    frame = frame.with_columns(SIDES.str.replace_all("\ufeff", "").str.normalize("NFC"))
    patterns = (markup.MAY_HAVE_MARKUP, masking.MAY_BE_PERSONAL)
    doubtful = pl.any_horizontal(SIDES.str.contains(pattern) for pattern in patterns)
    rows = frame.select(doubtful).to_series().arg_true()
    edited, stripped, masked = [], [], []
    for pair, *original in frame[rows].select("pair", SIDES).iter_rows():
        source, target = pair.split("-")
        languages = [source, *[target] * (len(original) - 1)]
        plain = [markup.strip_markup(text) for text in original]
        hidden = masking.mask_personal(plain, languages)
        edited.append(markup.strip_numbering(hidden, languages))
        stripped.append(plain != original or edited[-1] != hidden)
        masked.append(hidden != plain)
    frame = frame.with_columns(stripped=False, masked=False)
    changes = (*zip(*edited, strict=True), stripped, masked) if edited else ()
    columns = zip(frame.select(SIDES, "stripped", "masked"), changes, strict=False)
    return frame.with_columns(column.scatter(rows, list(cells)) for column, cells in columns)

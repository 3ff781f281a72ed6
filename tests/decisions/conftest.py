import csv

import pytest

from yiming import Translator, open_review, translate_file
from yiming.formats import read_table, write_table

TOWN = """id,name,category,lat,lon
1,Lake Talquin,lake,30.45,-84.5
2,Lake Talquin Road,road,30.451,-84.5
3,Lake Talquin Wetumpka School,school,30.449,-84.499
4,Mill Creek,stream,30.55,-84.3
5,Mill Creek,stream,44.1,-121.3
6,Bloxham,town,30.4,-84.6
"""


class Desk:
    """An editor's folder, in which files go by their names."""

    def __init__(self, folder):
        self.folder = folder
        self.write("town.csv", TOWN)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).write_text(text, encoding="utf-8")

    def translator(self, *glossaries):
        return Translator("rules", glossary=[self / name for name in glossaries])

    def translate(self, source, target, *glossaries, **options):
        return translate_file(self / source, self / target, self.translator(*glossaries), **options)

    def column(self, name, column="name_zh"):
        return read_table(self / name).texts(column)

    def type_in(self, name, cells, column="name_zh"):
        """Type over some rows of one column, and save the file."""
        table = read_table(self / name)
        texts = [cells.get(row, text) for row, text in enumerate(table.texts(column))]
        write_table(table.with_columns({column: texts}), self / name)

    def rewrite(self, name, edit):
        """Save a CSV file again with what `edit` makes of its rows."""
        with (self / name).open(encoding="utf-8-sig", newline="") as file:
            rows = edit(list(csv.DictReader(file)))
        with (self / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def review(self, name, *glossaries):
        return open_review(self / name, translator=self.translator(*glossaries))

    def decide(self, name, row, name_zh):
        with self.review(name) as review:
            number = review.feature_of[row]
            return review.decide(number, name_zh, seen=review.item(number).version)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)

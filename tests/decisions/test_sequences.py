"""Random days of an editor's work, after each step of which every decision is where it was put."""

import os
import random
import time

import pytest

from yiming import export_queue, export_reviewed, import_sheet
from yiming.formats import read_table, write_table

FEATURES = [
    ("Lake Talquin", "lake", "POINT (-84.5 30.45)"),
    ("Lake Talquin Road", "road", "LINESTRING (-84.502 30.451, -84.5 30.451)"),
    ("Lake Talquin Road", "road", "LINESTRING (-84.5 30.451, -84.498 30.451)"),
    ("Mill Creek", "stream", "POINT (-84.3 30.55)"),
    ("Mill Creek", "stream", "POINT (-84.3 30.556)"),
    ("Mill Creek", "stream", "POINT (-121.3 44.1)"),
    ("Mill Creek", "town", "POINT (-121.3 44.1)"),
    ("Ryhall Road", "road", "LINESTRING (0 52, 0.05 52.05)"),
    ("Ryhall Road", "road", "LINESTRING (0.04 52, 0.05 52.01)"),
]
TAGS = ["lake", "road", "road", "a", "b", "c", "d", "e", "f"]
"""Which feature each row is. The program sees this only as a column to carry."""
SUFFIXES = ["csv", "geojson", "gpkg", "xlsx"]


class Day:
    def __init__(self, desk, seed):
        self.desk, self.random = desk, random.Random(seed)
        self.has_ids, self.files_made = seed % 3 != 0, 0
        self.decided = {}
        """For each feature, its names in force, the latest last."""
        self.renumber_source()
        self.file = self.new_name()
        desk.translate("map.csv", self.file)

    def new_name(self):
        self.files_made += 1
        return f"edition{self.files_made}.{self.random.choice(SUFFIXES)}"

    def choose(self):
        """A row of the current file, and a name that no feature has had."""
        tags = self.desk.column(self.file, "tag")
        row = self.random.randrange(len(tags))
        return row, tags[row], "".join(self.random.choices("甲乙丙丁戊己庚辛壬癸", k=6))

    def renumber_source(self):
        rows = self.random.sample(list(zip(TAGS, FEATURES, strict=True)), len(TAGS))
        ids = self.random.sample(range(1, len(rows) + 1), len(rows))
        lines = [
            f'{id_},{tag},{name},{kind},"{wkt}"'
            for id_, (tag, (name, kind, wkt)) in zip(ids, rows, strict=True)
        ]
        header = f"{'id' if self.has_ids else 'unused'},tag,name,category,wkt"
        self.desk.write("map.csv", "\n".join([header, *lines]))

    def renumber(self):
        self.renumber_source()
        self.desk.translate("map.csv", self.file)

    def renumber_in_place(self):
        if self.has_ids:
            table = read_table(self.desk / self.file)
            ids = self.random.sample(table.texts("id"), len(table))
            write_table(table.with_columns({"id": ids}), self.desk / self.file)

    def edit(self):
        row, tag, name = self.choose()
        self.desk.type_in(self.file, {row: name})
        self.decided.setdefault(tag, []).append(name)

    def review(self):
        row, tag, name = self.choose()
        self.desk.decide(self.file, row, name)
        self.decided.setdefault(tag, []).append(name)

    def review_and_undo(self):
        row, _, name = self.choose()
        version = self.desk.decide(self.file, row, name)
        self.desk.translate(self.file, self.file)
        with self.desk.review(self.file) as review:
            review.undo(version)

    def import_sheet(self):
        row, tag, name = self.choose()
        path, sheet = self.desk / self.file, f"queue.{self.random.choice(['csv', 'xlsx'])}"
        export_queue(path, self.desk / sheet, translator=self.desk.translator())
        with self.desk.review(self.file) as review:
            line = [item.number for item in review.queue()].index(review.feature_of[row])
        self.desk.type_in(sheet, {line: name})
        self.renumber_in_place()
        assert import_sheet(self.desk / sheet, path, None, self.desk.translator()) == (1, [])
        (self.desk / sheet).unlink()
        self.decided.setdefault(tag, []).append(name)

    def export(self):
        old, self.file = self.file, self.new_name()
        export_reviewed(self.desk / old, self.desk / self.file, translator=self.desk.translator())

    def translate_in_place(self):
        self.desk.translate(self.file, self.file, *self.glossaries())

    def translate_to_new_file(self):
        old, self.file = self.file, self.new_name()
        self.desk.translate(old, self.file, *self.glossaries())

    def glossaries(self):
        self.desk.write("house.csv", "name,name_zh\nRyhall,赖霍尔\nAtlantis,亚特兰蒂斯\n")
        return ["house.csv"] * self.random.randrange(2)

    def check(self):
        with self.desk.review(self.file) as review:
            table = review.table()
        names = {name for decisions in self.decided.values() for name in decisions}
        for tag, name in zip(table.texts("tag"), table.texts("name_zh"), strict=True):
            if tag in self.decided:
                assert name == self.decided[tag][-1]
            elif tag == "road" and "lake" in self.decided:
                assert name.startswith(self.decided["lake"][-1])
            else:
                assert name not in names
                assert not set(name) & set("甲乙丙戊己庚壬癸")


STEPS = [
    Day.edit, Day.edit, Day.review, Day.review, Day.review_and_undo, Day.import_sheet, Day.export,
    Day.renumber, Day.renumber_in_place, Day.translate_in_place, Day.translate_to_new_file,
]  # fmt: skip


@pytest.mark.parametrize("seed", range(int(os.environ.get("YIMING_SEEDS", "6"))))
def test_no_decision_is_lost_or_reaches_another_feature(desk, seed):
    day = Day(desk, seed)
    for step in day.random.choices(STEPS, k=14):
        time.sleep(0.02)  # Files are dated no more finely than this.
        print(step.__name__)
        step(day)
        day.check()
    day.translate_to_new_file()
    day.check()

"""From any format to any other, each value and position survives, or the summary says otherwise."""

import datetime
import json
import random
import re
from decimal import Decimal

import pyproj
import pytest
import shapely

from yiming.formats import Table, read_table, write_table
from yiming.formats.geometry import locate
from yiming.formats.geometry_columns import shapes_of
from yiming.formats.table import Shapes
from yiming.formats.values import LongNumber, text_of
from yiming.formats.wkb import from_wkb, wkb_of_wkt

FORMATS = "csv tsv jsonl json geojson geojsonl xlsx parquet gpkg shp zip".split()  # noqa: SIM905
VALUES = {
    "text": ["Ely", "门罗", 'a "b", c', "two\nlines", "a\tb\nc\td", "NA", "long " * 70 + "end"],
    "code": ["00501", "1e5", "007", "2024-01-02", "TRUE"],
    "spaced": [" a", "b ", "c"],
    "risky": ["=1+1", "-2+3+A1", "@SUM(A1)", "'=1", "- a dash", "+44 20"],
    "count": [0, -7, 2**31, 10**15 + 1],
    "huge": [2**63 - 1, -(2**63), 10**30],
    "real": [0.1 + 0.2, 2.5e-10, 1e300, -0.5, 123456789.12345679],
    "digits": [LongNumber("0.12345678901234567890123"), LongNumber("1e400"), 0.5],
    "yes": [True, False],
    "day": [datetime.date(2024, 2, 29), datetime.date(1850, 1, 2)],
    "local": [datetime.datetime(2020, 1, 1, 10), datetime.datetime(2020, 1, 1, 1, 2, 3, 456789)],
    "zoned": ["2020-01-01T02:00:00+08:00", "2020-01-01T02:00:00Z"],
    "utc": [datetime.datetime(2020, 1, 1, 10, tzinfo=datetime.UTC)],
    "nested": [["a", "门"], {"k": [1, None]}],
    "mixed": [1, "a", 2.5],
    "a_long_column_name": ["x"],
    "=1+1": ["y"],
}
# Each system with a place in it. Esri's has no EPSG code.
ORIGINS = {
    "EPSG:4326": (174.7, -41.3),
    "EPSG:27700": (530000, 180000),
    "EPSG:2193": (1748735, 5427916),
    pyproj.CRS("ESRI:102003").to_wkt(): (1500000, 200000),
}
POINTS = ["POINT ({0})"]
LINES = ["LINESTRING ({0}, {1})", "MULTILINESTRING (({0}, {1}), ({1}, {2}))"]
AREAS = ["POLYGON (({0}, {2}, {1}, {0}))"]


def random_table(chance):
    rows = range(4)
    columns = {"name": [f"Place {row}" for row in rows]}
    for name in chance.sample(sorted(VALUES), 8):
        columns[name] = [chance.choice([*VALUES[name], None]) for _ in rows]
    systems = chance.sample(sorted(ORIGINS), chance.choice([1, 1, 2]))
    systems = [chance.choice(systems) for _ in rows]
    kinds, extra = chance.choice([POINTS, LINES, AREAS]), chance.choice(["", "", "Z", "M", "ZM"])
    texts = [None]
    for x, y in map(ORIGINS.get, systems[1:]):
        corners = [(x + chance.random(), y), (x + 2, y), (x + 2, y + 1.25)]
        positions = [" ".join(map(str, [*xy, *[12.5, 7][: len(extra)]])) for xy in corners]
        texts.append(chance.choice(kinds).format(*positions).replace("(", f"{extra} (", 1))
    frame = Table.from_columns(columns).frame
    return Table(frame, shapes=Shapes.in_systems(wkb_of_wkt(texts), systems)), columns


def is_same(wanted, found):
    """A format without types may spell a value as text."""
    text = text_of(found)
    if isinstance(wanted, bool | list | dict):
        return json.loads(text) == wanted
    if isinstance(wanted, int | float | LongNumber):
        return Decimal(text) == Decimal(text_of(wanted))
    if isinstance(wanted, datetime.datetime):
        time = datetime.datetime.fromisoformat(text)
        return (time.replace(tzinfo=None), time.utcoffset()) == (
            wanted.replace(tzinfo=None),
            wanted.utcoffset(),
        )
    return text == text_of(wanted)


def assert_survives(columns, table, result, summary):
    for name, values in columns.items():
        found = result.frame[name].to_list() if name in result.frame.columns else []
        if not (found and all(map(is_same, values, found))):
            # A report of a changed type or an added apostrophe is no excuse for a changed value.
            assert re.search(f"{re.escape(name)} (as |loses)", summary), (name, values, found)
    for wanted, found in zip(locate(table).geometries, locate(result).geometries, strict=True):
        assert wanted is found is None or wanted.hausdorff_distance(found) < 1e-9
    before, after = (from_wkb(shapes_of(each).wkb) for each in (table, result))
    assert list(shapely.get_dimensions(before)) == list(shapely.get_dimensions(after))
    for axis, excuse in (("z", "no excuse"), ("m", "measures")):
        if getattr(shapely, f"has_{axis}")(before).any() and excuse not in summary:
            wanted, found = (
                shapely.get_coordinates(each, **{f"include_{axis}": True})[:, 2]
                for each in (before, after)
            )
            assert found == pytest.approx(wanted)


@pytest.mark.parametrize("first", FORMATS)
def test_every_value_and_position_survives_or_is_reported(tmp_path, caplog, first, seed=0):
    for second in FORMATS:
        caplog.clear()
        table, columns = random_table(random.Random(f"{first} {second} {seed}"))
        write_table(table, path := tmp_path / f"a.{first}")
        assert_survives(columns, table, read_table(path), caplog.text)
        write_table(
            read_table(path).with_columns({"zh": ["甲"] * 4}), path := tmp_path / f"b.{second}"
        )
        assert_survives(columns | {"zh": ["甲"] * 4}, table, read_table(path), caplog.text)

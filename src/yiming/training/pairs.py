"""Tables of names with their approved renderings, as every trainer and benchmark reads them."""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from yiming.errors import InputError
from yiming.evaluation.files import located, split_name
from yiming.formats import read_table
from yiming.names.categories import category_of
from yiming.names.columns import CATEGORY_COLUMNS, COUNTRY_COLUMNS
from yiming.names.countries import country_code
from yiming.names.parsing import name_key, name_words, parse_name
from yiming.names.places import LONGEST_NAME
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Relation

_CHINESE_COLUMNS = ("name_zh", "references")


class Pair(NamedTuple):
    query: Query
    references: tuple[str, ...]
    """Every right answer; the first is the one to learn."""
    support: int = 1
    """How many sources record it."""
    split: str = ""
    """The row's `split` or `slice`, as `split_name` spells it."""


def read_pairs(path: Path, *, encoding: str | None = None) -> list[Pair]:
    """The pairs of a table with `name` and `name_zh` (or `references`, joined by `|`).

    It may also have category, country, note, count or sources, split or slice, and for derived
    names origin, origin_zh, origin_category, relation, part and part_zh.
    """
    table = read_table(path, encoding=encoding, expect=("name", *_CHINESE_COLUMNS))

    def cells(*names: str, required: bool = False) -> list[str]:
        column = table.column(names, required=required)
        return [cell.strip() for cell in table.texts(column)] if column else [""] * len(table.frame)

    columns = {
        "name": cells("name", required=True),
        "name_zh": cells(*_CHINESE_COLUMNS, required=True),
        "split": cells("split", "slice"),
        "category": cells(*CATEGORY_COLUMNS),
        "country": cells(*COUNTRY_COLUMNS),
    }
    columns |= {name: cells(name) for name in ("note", "count", "sources", *Derivation._fields)}
    pairs = []
    for number, values in enumerate(zip(*columns.values(), strict=True)):
        row = dict(zip(columns, values, strict=True))
        references = tuple(filter(None, map(str.strip, row["name_zh"].split("|"))))
        if row["name"] and references:
            with located(table.where(number)):
                pairs.append(_pair(row, references))
    if not pairs:
        raise InputError(f"{path} has no row with both a name and a name_zh")
    return pairs


def read_train_and_dev(
    tables: Sequence[Path], dev: Path | None, *, encoding: str | None = None
) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on and to choose on. Rows marked dev or test are never trained on."""
    pairs = [pair for table in tables for pair in read_pairs(table, encoding=encoding)]
    train = [pair for pair in pairs if pair.split not in ("dev", "test")]
    if not train:
        raise InputError("every row's split is dev or test; add rows to train on")
    if dev:
        return train, read_pairs(dev, encoding=encoding)
    if marked := [pair for pair in pairs if pair.split == "dev"]:
        return train, marked
    most, held_out, rest = split_pairs(train)
    return most + rest, held_out


def split_pairs(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """Train, dev and test at about 8:1:1. Names that share a specific stay together."""
    train: list[Pair] = []
    dev: list[Pair] = []
    test: list[Pair] = []
    for pair in pairs:
        name = pair.query.name
        tenth = zlib.crc32(name_key(parse_name(name).specific or name).encode()) % 10
        {8: dev, 9: test}.get(tenth, train).append(pair)
    return train, dev, test


def _pair(row: dict[str, str], references: tuple[str, ...]) -> Pair:
    if max(map(len, (row["name"], *references))) > LONGEST_NAME:
        raise InputError(f"a name has over {LONGEST_NAME} characters; shorten or remove it")
    relation = row["relation"].lower() or Relation.FULL
    if relation not in list(Relation):
        raise InputError(f"relation must be {', '.join(Relation)} or empty")
    derivation = None
    if row["origin"] and row["origin_zh"]:
        if relation != Relation.FULL and not (row["part"] and row["part_zh"]):
            raise InputError(f"the relation {relation} needs part and part_zh; fill both in")
        derivation = Derivation(
            " ".join(name_words(row["part"] or row["origin"])),
            row["part_zh"] or row["origin_zh"],
            Relation(relation),
            row["origin"],
            row["origin_zh"],
            category_of(row["origin_category"]),
        )
    category, country = category_of(row["category"]), country_code(row["country"])
    query = Query(row["name"], category, country, derivation, row["note"])
    support = _count(row["count"]) if row["count"] else row["sources"].count(",") + 1
    return Pair(query, references, support, split_name(row["split"]))


def _count(text: str) -> int:
    """A count is whole, so 1,200 and 1.200 are the same, as are 3 and 3.0."""
    match = re.fullmatch(r"(\d+(?:[\s,.]\d{3})*)(?:[,.]00?)?", text)
    if not match:
        raise InputError(f"count is {text[:40]!r}; write a whole number or nothing")
    return max(1, int(re.sub(r"\D", "", match[1])))

"""What changed between two editions of a translated file."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from yiming.decisions.identity import NOT_FOUND, FeatureIndex, kind_of
from yiming.errors import InputError
from yiming.formats import Table
from yiming.formats.files import AnyPath
from yiming.names.records import FeatureRef, id_key
from yiming.names.tables import translations_of
from yiming.names.words import name_key
from yiming.review.edition import Edition, PlaceFile


class ChangeKind(StrEnum):
    RETRANSLATED = "retranslated"
    RENAMED = "renamed"
    ADDED = "added"
    REMOVED = "removed"


class Change(NamedTuple):
    """One feature's change. The side on which it does not exist is empty."""

    change: ChangeKind
    id: str
    old_name: str
    new_name: str
    old_zh: str
    new_zh: str
    old_source: str
    new_source: str

    def __str__(self) -> str:
        def step(old: str, new: str) -> str:
            return " → ".join(filter(None, dict.fromkeys([old, new])))

        names = step(self.old_name, self.new_name), step(self.old_zh, self.new_zh)
        return f"{self.change:12}  {'  '.join(names)}" + (f"  (id {self.id})" if self.id else "")


class _Side:
    """An edition's features, and which of them still lack a counterpart."""

    def __init__(self, file: PlaceFile) -> None:
        self.edition = edition = Edition.read(file)
        if translations := translations_of(edition.table):
            self.chinese = [(each.name_zh, str(each.source)) for each in translations]
        elif edition.table.column(["name_zh"]):
            self.chinese = [(place.name_zh, "") for place in edition.places]
        else:
            raise InputError(f"{file.path} has no name_zh column; run yiming translate on it first")
        geometries = edition.positions.geometries if edition.positions else None
        self.index = FeatureIndex.of(edition.places, geometries)
        self.features = self.index.features
        self.unmatched = dict.fromkeys(range(len(self.features)))

    def describe(self, number: int | None) -> tuple[str, str, str, str]:
        """The id, English, Chinese and source; a street's ways may give several of the last two."""
        if number is None:
            return "", "", "", ""
        rows = self.features[number]
        names, sources = zip(*(self.chinese[row] for row in rows), strict=True)
        place = self.edition.places[rows[0]]
        return place.id, place.name, "|".join(sorted({*names})), "|".join(sorted({*sources}))

    def rest(self, key: "_Key") -> tuple[FeatureIndex, list[int]]:
        """An index of the unmatched features' rows by `key`, and the feature of each row."""
        rows = [row for number in self.unmatched for row in self.features[number]]
        keyed = {row: found for row in rows if (found := key(self.index, row))}
        index = FeatureIndex(
            [ref for _, ref in keyed.values()], keys=[k for k, _ in keyed.values()]
        )
        return index, [self.index.feature_of[row] for row in keyed]


def diff_files(old: PlaceFile | AnyPath, new: PlaceFile | AnyPath) -> list[Change]:
    """Features that were retranslated, renamed, added or removed, whatever the row order.

    >>> import yiming
    >>> summary = yiming.translate_file("examples/lakeside.geojson", "old.csv")
    >>> house = yiming.Translator(glossary=yiming.Glossary([yiming.GlossaryEntry("Heron", "苍鹭")]))
    >>> summary = yiming.translate_file("examples/lakeside.geojson", "new.csv", house)
    >>> [(each.new_name, each.new_zh) for each in diff_files("old.csv", "new.csv")]
    [('Heron Island', '苍鹭岛')]
    """
    before, after = _Side(PlaceFile.of(old)), _Side(PlaceFile.of(new))
    pairs: list[tuple[int | None, int | None]] = []
    pairs += _same_features(before, after, _name)
    pairs += _unplaced_namesakes(before, after)
    # What is left may have been renamed, and be known by its id or its very position.
    for key in (_id, _position):
        pairs += _same_features(before, after, key)
    pairs += [(number, None) for number in before.unmatched]
    pairs += [(None, number) for number in after.unmatched]
    changes = []
    for was, now in pairs:
        old_id, old_name, old_zh, old_source = before.describe(was)
        new_id, new_name, new_zh, new_source = after.describe(now)
        if was is None or now is None:
            kind = ChangeKind.ADDED if was is None else ChangeKind.REMOVED
        elif name_key(old_name) != name_key(new_name):
            kind = ChangeKind.RENAMED
        elif old_zh != new_zh:
            kind = ChangeKind.RETRANSLATED
        else:
            continue
        names = (old_name, new_name, old_zh, new_zh)
        changes.append(Change(kind, new_id or old_id, *names, old_source, new_source))
    kinds = list(ChangeKind)
    return sorted(changes, key=lambda c: (kinds.index(c.change), c.new_name or c.old_name, c))


def changes_table(changes: list[Change]) -> Table:
    return Table.from_columns(
        {field: [str(getattr(change, field)) for change in changes] for field in Change._fields}
    )


_Key = Callable[[FeatureIndex, int], tuple[str, FeatureRef] | None]
"""What stands in for a row's name when it is matched, and the reference that goes with it."""


def _name(index: FeatureIndex, row: int) -> tuple[str, FeatureRef]:
    return index.keys[row], index.refs[row]


def _id(index: FeatureIndex, row: int) -> tuple[str, FeatureRef] | None:
    """Match by id. The reference loses its id, or that would also allow a move of kilometres."""
    ref = index.refs[row]
    return (id_key(ref.id), ref._replace(id="") if ref.bounds else ref) if ref.id else None


def _position(index: FeatureIndex, row: int) -> tuple[str, FeatureRef] | None:
    ref = index.refs[row]
    return (repr(ref.bounds), ref._replace(id="")) if ref.bounds else None


def _same_features(before: _Side, after: _Side, key: _Key) -> list[tuple[int, int]]:
    """Pair off unmatched features. Those that each find the other are paired first."""
    (old, old_features), (new, new_features) = before.rest(key), after.rest(key)
    forward = zip(old_features, new.find(old.refs, keys=old.keys), strict=True)
    backward = zip(new_features, old.find(new.refs, keys=new.keys), strict=True)
    wanted = {(was, new_features[row]) for was, row in forward if row != NOT_FOUND}
    found = {(old_features[row], now) for now, row in backward if row != NOT_FOUND}
    return _paired(before, after, [*sorted(wanted & found), *sorted(wanted ^ found)])


def _unplaced_namesakes(before: _Side, after: _Side) -> list[tuple[int, int]]:
    """Pair off, in order, features of one name and kind whose positions cannot be compared."""
    groups: dict[tuple[str, ...], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    is_placed = all(side.edition.positions for side in (before, after))
    for number, side in enumerate((before, after)):
        for feature in side.unmatched:
            ref = side.index.refs[row := side.features[feature][0]]
            if not (is_placed and ref.bounds):
                key = side.index.keys[row], kind_of(ref.category), ref.country
                groups[key][number].append(feature)
    pairs = [pair for old, new in groups.values() for pair in zip(old, new, strict=False)]
    return _paired(before, after, pairs)


def _paired(before: _Side, after: _Side, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Take each pair of which neither feature is taken yet."""
    taken = []
    for was, now in pairs:
        if was in before.unmatched and now in after.unmatched:
            del before.unmatched[was], after.unmatched[now]
            taken.append((was, now))
    return taken

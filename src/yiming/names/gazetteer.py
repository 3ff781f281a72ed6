"""Conventional names: those that ship with Yiming, and those of the user's own gazetteers."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT, category_of, group_of
from yiming.names.chinese import WITH_S
from yiming.names.countries import ENGLISH_SPEAKING, country_code
from yiming.names.datafiles import read_index, split_cell
from yiming.names.gazetteer_files import Entry, Feature, read_gazetteer
from yiming.names.lexicon import MEANINGS, PERSONAL_NAMES
from yiming.names.records import Place, id_key
from yiming.names.words import LINKING_WORDS, PUNCTUATION, fold, name_key, words_key

ID_MISMATCH = "gazetteer-id-mismatch"
ID_UNCHECKED = "gazetteer-id-unchecked"
AMBIGUOUS = "gazetteer-ambiguous"

_DIVISIONS = "state|province|territory|region|governorate|department|prefecture|oblast|canton"
_LOCAL_UNITS = "county|district|borough|municipality|administrative division"
_ALIKE = [
    frozenset(categories.split("|"))
    for categories in (
        f"{_DIVISIONS}|first-level division",
        _LOCAL_UNITS,
        "county|first-level division",
        "mountain|peak|hill|volcano",
        "mountains|hills",
        "river|stream",
        "sea|ocean|lake",
        "lake|reservoir|pond",
        "bay|gulf|fjord|harbour|sea",
        "strait|channel",
        "island|islands|atoll",
        "park|national park|garden|reserve|nature reserve",
        "railway station|station",
        "university|college",
    )
]
_LANDMARK_GROUPS = ("structure", "institution", "worship", "business")


class GazetteerHit(NamedTuple):
    """What the gazetteer says of a place. `name_zh` is empty where it only raises a flag."""

    name_zh: str
    alternatives: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


class Gazetteer:
    """Names matched with their category and country. The user's entries come before ours."""

    def __init__(
        self,
        entries: Iterable[Entry] = (),
        features: Iterable[Feature] = (),
        *,
        shipped: bool = False,
    ) -> None:
        self._own: dict[str, list[Entry]] = {}
        for entry in sorted(set(entries)):
            self._own.setdefault(name_key(entry.name), []).append(entry)
        self._features: dict[str, list[Feature]] = {}
        for feature in features:
            self._features.setdefault(id_key(feature.id), []).append(feature)
        self._names = read_index("gazetteer.tsv") if shipped else {}
        self._words = read_index("gazetteer-words.tsv") if shipped else {}
        self._people = PERSONAL_NAMES if shipped else {}

    @classmethod
    def load(
        cls, paths: Iterable[Path | str] = (), *, shipped: bool = True, encoding: str | None = None
    ) -> Self:
        """Read tables of names and GeoNames alternate-names downloads, beside the shipped names."""
        files = [read_gazetteer(Path(path), encoding) for path in paths]
        entries = (entry for entries, _ in files for entry in entries)
        features = (feature for _, features in files for feature in features)
        return cls(entries, features, shipped=shipped)

    def lookup(self, place: Place) -> GazetteerHit | None:
        """The conventional name of a feature, found by its id or else by its name."""
        key = name_key(place.name)
        flags: tuple[str, ...] = ()
        if self._features and (features := self._features.get(id_key(place.id))):
            if hit := _by_id(key, features):
                return hit
            flags = (ID_MISMATCH,)
        hit = self._by_name(key, place) if key in self._own or key in self._names else None
        if hit:
            return hit._replace(flags=flags + hit.flags)
        return GazetteerHit("", (), flags) if flags else None

    def personal_name(self, word: str) -> str | None:
        """The fixed form of a given name or surname, also with a final s: Martins 马丁斯."""
        key = fold(word)
        if found := self._people.get(key):
            return found
        if len(key) < 5 or key[-1] != "s" or key[-2] in "sxzh" or key.endswith(("ces", "ges")):
            return None
        if not (stem := self._people.get(key[:-1])):
            return None
        if stem[-1] in WITH_S:
            return stem[:-1] + WITH_S[stem[-1]]
        return stem if stem.endswith(("斯", "丝")) else stem + "斯"

    def specific(self, word: str, country: str = "") -> str | None:
        """The conventional form of one word of a specific: a person's name, or a place's."""
        country = country_code(country)
        key = fold(word).replace("'", "")
        if own := self._own_word(key, country):
            return own
        at_home, abroad = self._shipped_word(key, country)
        if at_home or (country and country not in ENGLISH_SPEAKING):
            return at_home or abroad
        return self.personal_name(word) or abroad

    def contained(self, words: Sequence[str], country: str = "") -> dict[str, str]:
        """The names of several words inside a name, with their Chinese, for `parse_name`."""
        found: dict[str, str] = {}
        for start in range(len(words) - 1):
            if not (longest := self._run_lengths.get(words[start].lower())):
                continue
            for end in range(min(len(words), start + longest), start + 1, -1):
                run = words[start:end]
                if run[-1] in PUNCTUATION or not _may_borrow(words, start, end):
                    continue
                key, code = words_key(run), country_code(country)
                at_home, abroad = self._shipped_word(key, code)
                if chinese := self._own_word(key, code) or at_home or abroad:
                    found[" ".join(run)] = chinese
                    break
        return found

    def entries(self) -> list[tuple[Place, str]]:
        """Every name with its Chinese, the user's first."""
        own = (entry for entries in self._own.values() for entry in entries)
        shipped = (entry for key in self._names for entry in self._shipped(key))
        return [
            (Place(e.name, "".join(e.categories[:1]), "".join(e.countries[:1])), e.chinese[0])
            for e in (*own, *shipped)
        ]

    @cached_property
    def _run_lengths(self) -> dict[str, int]:
        """For each word that opens a name of several, how many words of a name to try."""
        runs = (key.split() for key in (*self._words, *self._own) if " " in key)
        # Hyphens count as words in a name, though not in a key.
        return {run[0]: 2 * len(run) - 1 for run in sorted(runs, key=len)}

    def _shipped(self, key: str) -> list[Entry]:
        rows = (line.split("\t") for line in self._names.get(key, ()))
        return [
            Entry(name, split_cell(zh), split_cell(kinds), split_cell(countries), reach == "home")
            for name, zh, kinds, countries, reach in rows
        ]

    def _by_name(self, key: str, place: Place) -> GazetteerHit | None:
        category, country = category_of(place.category), country_code(place.country)
        if own := _fittest(self._own.get(key, ()), category, country):
            if len({entry.chinese[0] for entry in own}) > 1:
                return GazetteerHit("", (), (AMBIGUOUS,))
            return GazetteerHit(own[0].chinese[0], own[0].chinese[1:])
        # A category or country that is given but not understood is still not the entry's.
        if (place.category.strip() and not category) or (place.country.strip() and not country):
            return None
        best_first = [entry for entry in self._shipped(key) if _suits(entry, category, country)]
        if not best_first:
            return None
        name_zh, *others = dict.fromkeys(text for entry in best_first for text in entry.chinese)
        rivals = (entry.chinese[0] for entry in best_first)
        related = all(rival.startswith(name_zh) or name_zh.startswith(rival) for rival in rivals)
        return GazetteerHit(name_zh, tuple(others), () if related else (AMBIGUOUS,))

    def _own_word(self, key: str, country: str) -> str | None:
        """The user's name for a town, which the features named after it repeat."""
        if key not in self._own:
            return None
        forms = {entry.chinese[0] for entry in _fittest(self._own[key], SETTLEMENT, country)}
        return forms.pop() if len(forms) == 1 else None

    def _shipped_word(self, key: str, country: str) -> tuple[str | None, str | None]:
        """A place's Chinese as part of a name in its own country, and in this other one."""
        at_home = abroad = None
        for line in self._words.get(key, ()):
            chinese, homes, reach, namesakes = line.split("\t")
            if country and country in homes:
                at_home = at_home or chinese
            elif (reach == "world" and country not in split_cell(namesakes)) or (
                reach == "known" and not country
            ):
                abroad = abroad or chinese
        return at_home, abroad


def _by_id(key: str, features: list[Feature]) -> GazetteerHit | None:
    """The feature of this id, unless it is known by other names only."""
    for feature in features:
        if any(_core(key) == _core(name_key(name)) for name in feature.names):
            return GazetteerHit(feature.chinese[0], feature.chinese[1:])
    if any(feature.names for feature in features):
        return None
    return GazetteerHit(features[0].chinese[0], features[0].chinese[1:], (ID_UNCHECKED,))


def _core(key: str) -> list[str]:
    """What the forms of one feature's name share: Ulva, Isle of Ulva and Ulva Island."""
    words = [word for word in key.split() if word not in LINKING_WORDS]
    return [word for word in words if word not in MEANINGS] or sorted(words)


def _alike(category: str, others: Sequence[str]) -> bool:
    """Whether two gazetteers could give one feature these categories."""
    if category in others or ("building" in others and group_of(category) in _LANDMARK_GROUPS):
        return True
    if category == "water body":
        return any(group_of(other) == "water" for other in others)
    return any(category in kind and not kind.isdisjoint(others) for kind in _ALIKE)


def _suits(entry: Entry, category: str, country: str) -> bool:
    if category and entry.categories and not _alike(category, entry.categories):
        return False
    if category == "country" or not entry.countries:
        return True
    if country:
        return country in entry.countries
    # A lesser town needs its country. A province's name is distinctive among provinces.
    return not entry.needs_country or group_of(category) == "administrative"


def _fittest(entries: Iterable[Entry], category: str, country: str) -> list[Entry]:
    """Of the entries that suit a place, those that agree with it on most."""
    ranked = [
        ((category in entry.categories, country in entry.countries), entry)
        for entry in entries
        if _suits(entry, category, country)
    ]
    best = max((rank for rank, _ in ranked), default=None)
    return [entry for rank, entry in ranked if rank == best]


def _may_borrow(words: Sequence[str], start: int, end: int) -> bool:
    """Whether a run may be the town of its name: in Little Rock Airport, not Little Rock Creek."""
    generics = [MEANINGS.get(word.lower()) for word in (words[start], words[end - 1])]
    if not any(meanings and not meanings[0].in_towns for meanings in generics):
        return True
    if end == len(words):
        return start > 0 and words[start - 1] in LINKING_WORDS
    last = MEANINGS.get(words[-1].lower())
    return last is not None and group_of(last[0].category) not in (*NATURAL_GROUPS, "road")

"""Conventional names: those that ship with Yiming, and those of the user's own gazetteers."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT, category_of, group_of
from yiming.names.chains import Chains
from yiming.names.chinese import WITH_S
from yiming.names.countries import ENGLISH_SPEAKING, country_code
from yiming.names.datafiles import DATA, SortedTable, read_rows, split_cell
from yiming.names.gazetteer_files import GazetteerEntry, GazetteerFeature, read_gazetteer
from yiming.names.lexicon import MEANINGS, PERSONAL_NAMES
from yiming.names.records import Place, id_key
from yiming.names.runs import Runs
from yiming.names.tagger.dictionary import written_dictionary
from yiming.names.words import LINKING_WORDS, PUNCTUATION, fold, name_key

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
        "road|square",
    )
]
_LANDMARK_GROUPS = ("structure", "institution", "worship", "business")
_HOSTS_OF_LANDMARKS = frozenset({"area", "office", "mall", "market", "hotel", "pub", "factory"})
"""What else than a building, institution or park a map may call a landmark."""

Forms = Literal["usual", "standard", "popular"]


class GazetteerHit(NamedTuple):
    """What the gazetteer says of a place. `name_zh` is empty where it only raises a flag."""

    name_zh: str
    alternatives: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


class Gazetteer:
    """Names matched with their category and country. The user's entries come before ours.

    `forms` chooses for the shipped places that have two: `standard` (克赖斯特彻奇, 圣弗朗西斯科),
    `popular` (基督城, 旧金山), or whichever is `usual` on mainland maps.
    """

    def __init__(
        self,
        entries: Iterable[GazetteerEntry] = (),
        features: Iterable[GazetteerFeature] = (),
        *,
        shipped: bool = False,
        forms: Forms = "usual",
    ) -> None:
        self._own: dict[str, list[GazetteerEntry]] = {}
        for entry in sorted(set(entries)):
            self._own.setdefault(name_key(entry.name), []).append(entry)
        self._own_keys = sorted(f"{key}\t" for key in self._own)
        self._features: dict[str, list[GazetteerFeature]] = {}
        self._items: dict[str, list[GazetteerFeature]] = {}
        for feature in features:
            by_id = self._items if feature.is_wikidata else self._features
            by_id.setdefault(id_key(feature.id), []).append(feature)
        self._names, self._words, self._ids = (
            SortedTable(DATA / f"gazetteer{part}.tsv") if shipped else None
            for part in ("", "-words", "-ids")
        )
        self._chains = Chains() if shipped else None
        self._people = PERSONAL_NAMES if shipped else {}
        self._forms = forms
        self._runs = Runs(self._keys_from)

    @classmethod
    def load(
        cls,
        paths: Iterable[Path | str] = (),
        *,
        shipped: bool = True,
        encoding: str | None = None,
        forms: Forms = "usual",
    ) -> Self:
        """Read tables of names and GeoNames alternate-names downloads, beside the shipped names."""
        files = [read_gazetteer(Path(path), encoding) for path in paths]
        entries = (entry for entries, _ in files for entry in entries)
        features = (feature for _, features in files for feature in features)
        return cls(entries, features, shipped=shipped, forms=forms)

    def lookup(self, place: Place) -> GazetteerHit | None:
        """The conventional name of a feature, found by its id or else by its name."""
        key = name_key(place.name)
        flags: tuple[str, ...] = ()
        if self._features and (features := self._features.get(id_key(place.id))):
            if hit := _by_id(key, features):
                return hit
            flags = (ID_MISMATCH,)
        if place.wikidata and (items := self._items.get(place.wikidata)):
            if hit := _by_wikidata_id(key, items):
                return hit
            flags = (ID_MISMATCH,)
        if hit := self._in_own(key, place) or self._in_shipped(key, place):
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

    def is_town(self, word: str, country: str = "") -> bool:
        """Whether a word is the name of a town, in this country if one is given."""
        key, country = name_key(word), country_code(country)
        entries = (*self._own.get(key, ()), *self._shipped(key))
        return any(SETTLEMENT in e.categories and _suits(e, SETTLEMENT, country) for e in entries)

    def contained(
        self, words: Sequence[str], country: str = "", category: str = "", brand: str = ""
    ) -> dict[str, str]:
        """The established names inside a name, with their Chinese, for `parse_name`.

        `category` is the row's own, and `brand` the Wikidata id of its chain. A shipped name of one
        word is left to `specific`, since only the parser knows whether the word goes by sound.
        """
        country = country_code(country)
        found = self._chains.contained(words, category, brand) if self._chains else {}
        taken = 0
        for start, end, key in self._runs.within(words, 1 if self._own else 2):
            if start >= taken and (chinese := self._part(words, start, end, key, country)):
                run, taken = " ".join(words[start:end]), end
                if key in self._own or not any(f" {run} " in f" {chain} " for chain in found):
                    found = {
                        other: zh for other, zh in found.items() if f" {other} " not in f" {run} "
                    }
                    found[run] = chinese
        for item in self._items.get(brand, ()):
            keys = set(map(name_key, item.names))
            for start, end, _ in list(Runs(lambda _, keys=keys: keys).within(words))[:1]:
                found = {" ".join(words[start:end]): item.chinese[0]}
        return found

    def keys(self) -> set[str]:
        """The `name_key` of every name that it has."""
        return {*self._own, *self._names}

    def entries(self) -> list[tuple[Place, str]]:
        """The user's names with their Chinese, and then the shipped ones other than landmarks."""
        own = (entry for entries in self._own.values() for entry in entries)
        shipped = (entry for key in self._names or () for entry in self._shipped(key))
        return [
            (Place(e.name, "".join(e.categories[:1]), "".join(e.countries[:1])), e.chinese[0])
            for e in (*own, *shipped)
            if "landmark" not in e.categories
        ]

    def _keys_from(self, prefix: str) -> list[str]:
        first, last = (bisect_left(self._own_keys, prefix + end) for end in ("", "\U0010ffff"))
        own = [key[:-1] for key in self._own_keys[first:last]]
        return own if self._words is None else own + self._words.keys_from(prefix)

    def _shipped(self, key: str) -> list[GazetteerEntry]:
        rows = (line.split("\t") for line in _rows(self._names, key))
        return [
            GazetteerEntry(
                name,
                self._in_chosen_form(key, split_cell(chinese)),
                split_cell(categories),
                split_cell(countries),
                reach == "home",
                city,
            )
            for name, chinese, categories, countries, reach, city in rows
        ]

    def _in_chosen_form(self, key: str, chinese: tuple[str, ...]) -> tuple[str, ...]:
        """A name's Chinese with the chosen form first, and the other among the alternatives."""
        if key not in (forms := two_forms()):
            return chinese
        standard, popular = forms[key]
        variants = {
            "standard": chinese[0].replace(popular, standard),
            "popular": chinese[0].replace(standard, popular),
        }
        first = variants.get(self._forms, chinese[0])
        return tuple(dict.fromkeys([first, *chinese, *variants.values()]))

    def _in_own(self, key: str, place: Place) -> GazetteerHit | None:
        for item in self._items.get(place.brand, ()):
            if key in map(name_key, item.names):
                return GazetteerHit(item.chinese[0], item.chinese[1:])
        if key not in self._own:
            return None
        own = _fittest(self._own[key], category_of(place.category), country_code(place.country))
        if len({entry.chinese[0] for entry in own}) > 1:
            return GazetteerHit("", (), (AMBIGUOUS,))
        return GazetteerHit(own[0].chinese[0], own[0].chinese[1:]) if own else None

    def _in_shipped(self, key: str, place: Place) -> GazetteerHit | None:
        if self._chains is None:
            return None
        if place.wikidata:
            rows = (line.split("\t") for line in _rows(self._ids, place.wikidata))
            items = [GazetteerFeature("", split_cell(zh), split_cell(names)) for names, zh in rows]
            # A bus stop is often given the id of what it is named after.
            if items and _is_landmark(place.category) and (hit := _by_wikidata_id(key, items)):
                return hit
        entries = self._shipped(key)
        if not entries and key.startswith("the "):
            entries = [e for e in self._shipped(key[4:]) if "landmark" in e.categories]
        if entries and (hit := _best_known(entries, place)):
            return hit
        chinese = self._chains.whole(key, place.category, place.brand)
        return GazetteerHit(chinese) if chinese else None

    def _part(
        self, words: Sequence[str], start: int, end: int, key: str, country: str
    ) -> str | None:
        """The Chinese of a run of a name's words, if the run stands for the entry of its key."""
        if end - start == 1:
            return self._own_word(key, country) if self._is_own_name(key) else None
        if own := self._own_feature(key, country):
            return own
        # Holy Trinity Church and Eastern Michigan University are not named after a landmark.
        opens = start == 0 or words[start - 1] in LINKING_WORDS or words[start - 1] in PUNCTUATION
        is_whole = end == len(words) or words[end] not in ("of", "for")
        if opens and is_whole and (landmark := self._landmark(key, country)):
            return landmark
        if not _may_borrow(words, start, end):
            return None
        at_home, abroad = self._shipped_word(key, country)
        return self._own_word(key, country) or at_home or abroad

    def _is_own_name(self, key: str) -> bool:
        """Whether a word in a longer name is the user's entry, and not the ordinary word.

        A list of towns may have Commerce, which the Department of Commerce is not named after.
        """
        if key not in self._own or key in MEANINGS or key in LINKING_WORDS:
            return False
        return key not in written_dictionary() or not all(e.categories for e in self._own[key])

    def _own_word(self, key: str, country: str) -> str | None:
        """The user's name for a town, which the features named after it repeat."""
        if key not in self._own:
            return None
        forms = {entry.chinese[0] for entry in _fittest(self._own[key], SETTLEMENT, country)}
        return forms.pop() if len(forms) == 1 else None

    def _own_feature(self, key: str, country: str) -> str | None:
        """The user's name for a feature that has its own generic, unless a town shares the name."""
        entries = [entry for entry in self._own.get(key, ()) if _suits(entry, "", country)]
        forms = {entry.chinese[0] for entry in entries}
        if len(forms) != 1 or self._own_word(key, country):
            return None
        return None if MEANINGS.keys().isdisjoint(key.split()) else forms.pop()

    def _landmark(self, key: str, country: str) -> str | None:
        rows = (line.split("\t") for line in _rows(self._words, key))
        found = (
            chinese
            for chinese, homes, reach, _ in rows
            if reach == "landmark" and (not country or country in homes)
        )
        return next(found, None)

    def _shipped_word(self, key: str, country: str) -> tuple[str | None, str | None]:
        """A place's Chinese as part of a name in its own country, and in this other one."""
        at_home = abroad = None
        for line in _rows(self._words, key):
            chinese, homes, reach, namesakes = line.split("\t")
            if reach == "landmark":
                continue
            chinese = self._in_chosen_form(key, (chinese,))[0]
            if country and country in homes:
                at_home = at_home or chinese
            elif (reach == "world" and country not in split_cell(namesakes)) or (
                reach == "known" and not country
            ):
                abroad = abroad or chinese
        return at_home, abroad


def _rows(table: SortedTable | None, key: str) -> list[str]:
    return [] if table is None else table.get(key)


@cache
def two_forms() -> dict[str, tuple[str, str]]:
    """The standard and the popular form of each name that has both."""
    rows = read_rows("popular-forms.tsv")
    return {name.lower(): (standard, popular) for name, standard, popular in rows}


def _best_known(entries: list[GazetteerEntry], place: Place) -> GazetteerHit | None:
    """The first shipped entry that suits a place, with the others as alternatives."""
    category, country = category_of(place.category), country_code(place.country)
    # A category or country that is given but not understood is still not the entry's.
    if (place.category.strip() and not category) or (place.country.strip() and not country):
        return None
    best_first = [e for e in entries if _suits(e, category, country) and _is_in_city(e, place.city)]
    if not best_first:
        return None
    name_zh, *others = dict.fromkeys(text for entry in best_first for text in entry.chinese)
    rivals = (entry.chinese[0] for entry in best_first)
    related = all(rival.startswith(name_zh) or name_zh.startswith(rival) for rival in rivals)
    return GazetteerHit(name_zh, tuple(others), () if related else (AMBIGUOUS,))


def _is_in_city(entry: GazetteerEntry, city: str) -> bool:
    """With no position, Flushing is New York's, but Park Lane is any town's."""
    return not entry.city or entry.city == city or not (city or entry.needs_country)


def _by_wikidata_id(key: str, items: list[GazetteerFeature]) -> GazetteerHit | None:
    """The item of this id, if the row's name is a form of its own: St Paul's, of the cathedral.

    A map may give a part, a branch or a statue the id of the whole, the firm or the person.
    """
    words = set(key.split()) - LINKING_WORDS
    for item in items:
        if any(words <= set(name_key(name).split()) for name in item.names):
            return GazetteerHit(item.chinese[0], item.chinese[1:])
    return None if any(item.names for item in items) else _by_id(key, items)


def _by_id(key: str, features: list[GazetteerFeature]) -> GazetteerHit | None:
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
    if "landmark" in others and _is_landmark(category):
        return True
    if category == "water body":
        return any(group_of(other) == "water" for other in others)
    return any(category in kind and not kind.isdisjoint(others) for kind in _ALIKE)


def _is_landmark(category: str) -> bool:
    """Whether a map could file a landmark under this category."""
    canonical = category_of(category)
    groups = ("structure", "institution", "worship", "park", "")
    return group_of(canonical) in groups or canonical in _HOSTS_OF_LANDMARKS


def _suits(entry: GazetteerEntry, category: str, country: str) -> bool:
    if category and entry.categories and not _alike(category, entry.categories):
        return False
    if category == "country" or not entry.countries:
        return True
    if country:
        return country in entry.countries
    # A lesser town needs its country. A province's name is distinctive among provinces.
    return not entry.needs_country or group_of(category) == "administrative"


def _fittest(
    entries: Iterable[GazetteerEntry], category: str, country: str
) -> list[GazetteerEntry]:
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

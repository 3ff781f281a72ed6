"""Conventional names: those that ship with Yiming, and those of the user's own gazetteers."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Self

from yiming.names.categories import SETTLEMENT, category_of, group_of
from yiming.names.chains import Chains
from yiming.names.countries import ENGLISH_SPEAKING, country_code
from yiming.names.datafiles import DATA, SortedTable, read_rows, split_cell
from yiming.names.gazetteer_files import GazetteerEntry, GazetteerFeature, read_gazetteer
from yiming.names.lexicon import MEANINGS, PERSONAL_NAMES
from yiming.names.namesakes import (
    AMBIGUOUS,
    ID_MISMATCH,
    GazetteerHit,
    best_known,
    by_id,
    by_wikidata_id,
    fittest,
    is_landmark,
    may_be_landmark,
    may_borrow,
    suits,
)
from yiming.names.parts import ParsedName
from yiming.names.plurals import takes_plain_s, with_plain_s
from yiming.names.records import Place, id_key
from yiming.names.runs import Runs, spans_of
from yiming.names.tagger.dictionary import written_dictionary
from yiming.names.words import LINKING_WORDS, fold, name_key

Forms = Literal["usual", "standard", "popular"]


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
            if hit := by_id(key, features):
                return hit
            flags = (ID_MISMATCH,)
        if place.wikidata and (items := self._items.get(place.wikidata)):
            if hit := by_wikidata_id(key, items):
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
        if len(key) < 5 or key[-1] != "s" or not takes_plain_s(key[:-1]):
            return None
        if not (stem := self._people.get(key[:-1])):
            return None
        return stem if stem.endswith(("斯", "丝")) else with_plain_s(key[:-1], stem)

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
        return any(SETTLEMENT in e.categories and suits(e, SETTLEMENT, country) for e in entries)

    def opens_with_chain(self, parsed: ParsedName) -> bool:
        """Whether the first part of a parsed name is a shipped chain."""
        return bool(
            self._chains and parsed.parts and name_key(parsed.parts[0].text) in self._chains
        )

    def implied_category(self, parsed: ParsedName, brand: str = "") -> str:
        """A category for a row without one, where it decides whether a chain is meant; or "".

        Hilton Garden Inn Downtown would be read as a town, and Toyota Ranch Road is only a road.
        """
        if parsed.tagged or self._chains is None:
            return ""
        implied = self._chains.category_of_branch(parsed.words, brand)
        is_road = parsed.generic and group_of(parsed.category) == "road"
        return parsed.category if implied and is_road else implied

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
            if start >= taken and (
                chinese := self._part(words, start, end, key, country, category)
            ):
                run, taken = " ".join(words[start:end]), end
                if key in self._own or not any(_holds(chain, run) for chain in found):
                    found = _with_run(found, run, chinese)
        # Each half of a dual name may be an established name by itself.
        for half in " ".join(words).split(" / ") if "/" in words else ():
            if (hit := self.lookup(Place(half, category, country))) and hit.name_zh:
                found = _with_run(found, half, hit.name_zh)
        for item in self._items.get(brand, ()):
            for start, end in list(spans_of(words, item.names))[:1]:
                found = _with_run(found, " ".join(words[start:end]), item.chinese[0])
        return found

    def keys(self) -> set[str]:
        """The `name_key` of every name that it has."""
        return {*self._own, *(self._names or ())}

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
        own = fittest(self._own[key], category_of(place.category), country_code(place.country))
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
            if items and is_landmark(place.category) and (hit := by_wikidata_id(key, items)):
                return hit
        entries = self._shipped(key)
        if not entries and key.startswith("the "):
            entries = [e for e in self._shipped(key[4:]) if "landmark" in e.categories]
        if entries and (hit := best_known(entries, place)):
            return hit
        chinese = self._chains.whole(key, place.category, place.brand)
        return GazetteerHit(chinese) if chinese else None

    def _part(
        self, words: Sequence[str], start: int, end: int, key: str, country: str, category: str
    ) -> str | None:
        """The Chinese of a run of a name's words, if the run stands for the entry of its key."""
        if end - start == 1:
            return self._own_word(key, country) if self._is_own_name(key) else None
        if own := self._own_feature(key, country):
            return own
        landmark = self._landmark(key, country)
        if landmark and may_be_landmark(words, start, end, category):
            return landmark
        if not may_borrow(words, start, end):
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
        forms = {entry.chinese[0] for entry in fittest(self._own[key], SETTLEMENT, country)}
        return forms.pop() if len(forms) == 1 else None

    def _own_feature(self, key: str, country: str) -> str | None:
        """The user's name for a feature that has its own generic, unless a town shares the name."""
        entries = [entry for entry in self._own.get(key, ()) if suits(entry, "", country)]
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


def _holds(text: str, run: str) -> bool:
    return f" {run} " in f" {text} "


def _with_run(found: dict[str, str], run: str, chinese: str) -> dict[str, str]:
    """The runs with one more, which replaces those inside it."""
    return {other: zh for other, zh in found.items() if not _holds(run, other)} | {run: chinese}


def _rows(table: SortedTable | None, key: str) -> list[str]:
    return [] if table is None else table.get(key)


@cache
def two_forms() -> dict[str, tuple[str, str]]:
    """The standard and the popular form of each name that has both."""
    rows = read_rows("popular-forms.tsv")
    return {name.lower(): (standard, popular) for name, standard, popular in rows}

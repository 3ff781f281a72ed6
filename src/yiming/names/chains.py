"""Chains and brands: when a name is a chain's own, and when it holds one.

Chase is a bank, a street and a surname, so the row's category or the name's other words must say
that the chain is meant. A name such as Starbucks needs no such sign, but stays out of streets too.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from yiming.names.categories import NATURAL_GROUPS, category_of, group_of
from yiming.names.datafiles import DATA, SortedTable, read_rows, split_cell
from yiming.names.lexicon import GIVEN_NAMES, MEANINGS
from yiming.names.parts import ParsedName, Role
from yiming.names.runs import Runs
from yiming.names.words import LINKING_WORDS, fold

_PLACES = NATURAL_GROUPS | {"road"}
_GROUPS_BY_SOUND = _PLACES | {"settlement", "administrative"}
"""The features in whose names a brand's word is a person's or a place's: Marriott Street."""
_NAMED_AFTER_PEOPLE = frozenset({"school", "college", "university", "library", "church", "park"})
_SAYS_NO_TRADE = frozenset({"", "building", "office", "area"})
_SIDELINES = ("fuel", "pharmacy", "car", "rental")
_LODGINGS = ("酒店", "旅馆", "汽车旅馆", "旅舍", "青年旅舍")
_RETAIL = ("building=retail", "building=commercial", "building=supermarket", "landuse=retail")


class Chain(NamedTuple):
    chinese: str
    generic: str
    """What its name gains where it stands alone: Shell 壳牌加油站."""
    trade: str
    reach: str
    """Which longer names may hold it: `any`, those of its `trade`, or none (`alone`)."""
    ids: tuple[str, ...]


class Trade(NamedTuple):
    categories: tuple[str, ...]
    kinds: tuple[str, ...]
    words: tuple[str, ...]


class Chains:
    """The shipped chains. `category` is as a row gives it, and `brand` is its brand:wikidata."""

    def __init__(self) -> None:
        self._table = SortedTable(DATA / "gazetteer-chains.tsv")
        self._runs = Runs(self._table.keys_from)

    def __contains__(self, key: str) -> bool:
        return bool(self._table.get(key))

    def whole(self, key: str, category: str, brand: str = "") -> str | None:
        """The Chinese of a branch whose `name_key` is just its chain's."""
        if not _may_be_branch(category):
            return None
        for chain in self._chains(key) or self._chains(key.removeprefix("the ")):
            is_certain = chain.reach == "any" or brand in chain.ids or category in _RETAIL
            is_branch = _is_of_trade(category, chain.trade, loosely=is_certain)
            if is_branch or (is_certain and _says_no_trade(category)):
                return chain.chinese + chain.generic
        return None

    def contained(self, words: Sequence[str], category: str, brand: str = "") -> dict[str, str]:
        """The chains that a name holds, without their generics, for `parse_name`."""
        return {run: chain.chinese for run, chain in self._within(words, category, brand)}

    def category_of_branch(self, words: Sequence[str], brand: str = "") -> str:
        """The category that a chain in a name implies, for a row that has none; or ""."""
        trades = (_trades()[chain.trade] for _, chain in self._within(words, "", brand))
        return next(((*trade.categories, "building")[0] for trade in trades), "")

    def _within(
        self, words: Sequence[str], category: str, brand: str
    ) -> Iterator[tuple[str, Chain]]:
        taken = 0
        for start, end, key in self._runs.within(words) if _may_be_branch(category) else ():
            if start < taken or _is_part_of_another_name(words, start, end):
                continue
            others = [fold(word) for word in (*words[:start], *words[end:]) if word.isalpha()]
            for chain in self._chains(key):
                if brand in chain.ids or _is_meant(chain, category, others):
                    taken = end
                    yield " ".join(words[start:end]), chain
                    break

    def _chains(self, key: str) -> list[Chain]:
        rows = (line.split("\t") for line in self._table.get(key))
        return [
            Chain(zh, generic, trade, reach, split_cell(ids))
            for zh, generic, trade, reach, ids in rows
        ]


def with_chain_last(parsed: ParsedName) -> ParsedName:
    """A branch's place comes before its chain: Hyatt Regency Chicago is 芝加哥凯悦酒店.

    That is so for hotels, and for any chain whose own Chinese ends in the generic of its branches.
    """
    chain, *others = parsed.parts
    if not (parsed.tagged and others and chain.role is Role.FIXED):
        return parsed
    if others[0].text == "and" or any(part.renderings[:1] == ("（",) for part in others):
        return parsed
    chinese, last = chain.renderings[0], others[-1]
    ending = last.renderings[0] if last.role is Role.GENERIC else ""
    is_hotel = parsed.category == "hotel"
    if ending and chinese.endswith(_LODGINGS if is_hotel and ending in _LODGINGS else ending):
        return parsed._replace(parts=(*others[:-1], chain))
    if is_hotel and ending in _LODGINGS:
        return parsed._replace(parts=(*others[:-1], chain, last))
    is_whole = is_hotel and chinese.endswith(_LODGINGS)
    return parsed._replace(parts=(*others, chain)) if is_whole else parsed


def _is_meant(chain: Chain, category: str, others: list[str]) -> bool:
    """Whether the category, or the name's other words, leave no doubt that this is the chain."""
    if chain.reach == "any":
        is_person = category_of(category) in _NAMED_AFTER_PEOPLE and chain.trade in ("hotel", "car")
        return not is_person
    trade = _trades()[chain.trade]
    others = [word for word in others if word not in LINKING_WORDS]
    only_trade_words = bool(others) and set(others) <= set(trade.words)
    if _is_of_trade(category, chain.trade):
        return chain.reach == "trade" or only_trade_words
    # Chase Bank is the bank on a map with no categories too, but Gap Store may be anyone's.
    return chain.reach == "trade" and only_trade_words


def _is_part_of_another_name(words: Sequence[str], start: int, end: int) -> bool:
    """Hilton Head Inn, Ford Street Garage and Henry Ford Museum hold no chain."""
    before = fold(words[start - 1]) if start else ""
    if end - start == 1 and (before in GIVEN_NAMES or before in ("mount", "lake", "fort", "port")):
        return True
    after = [fold(word) for word in words[end:] if word != "-"]
    if not after or after[1:2] in (["thru"], ["through"], ["in"]):  # A drive-through is no road.
        return False
    return any(group_of(meaning.category) in _PLACES for meaning in MEANINGS.get(after[0], ())[:1])


@lru_cache(maxsize=4096)
def _may_be_branch(category: str) -> bool:
    return group_of(category_of(category)) not in _GROUPS_BY_SOUND


def _says_no_trade(category: str) -> bool:
    # OpenStreetMap's amenity=bicycle_rental is a "building" too, but one that says what it is.
    if "=" in category:
        return category.startswith(("building=", "office=", "landuse="))
    return category_of(category) in _SAYS_NO_TRADE


@lru_cache(maxsize=4096)
def _is_of_trade(category: str, trade: str, *, loosely: bool = False) -> bool:
    """Whether a feature of this category plies the trade.

    `loosely`, any shop may be a shop's branch, except one such as a supermarket's petrol station.
    """
    own, canonical = _trades()[trade], category_of(category)
    kind = category.rpartition("=")[2].replace("_", " ").strip().lower()
    if kind in own.kinds:
        return True
    is_sideline = any(kind in _trades()[other].kinds for other in _SIDELINES)
    is_near = (loosely and not is_sideline) or kind in (canonical, "yes")
    return is_near and canonical in own.categories


@cache
def _trades() -> dict[str, Trade]:
    return {name: Trade(*map(split_cell, cells)) for name, *cells in read_rows("trades.tsv")}

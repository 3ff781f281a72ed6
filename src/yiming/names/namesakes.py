"""Whether a gazetteer's entry is for a given feature: by its id, category, country and city."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from yiming.names.categories import NATURAL_GROUPS, SETTLEMENT, category_of, group_of
from yiming.names.countries import country_code
from yiming.names.gazetteer_files import GazetteerEntry, GazetteerFeature
from yiming.names.lexicon import MEANINGS
from yiming.names.records import Place
from yiming.names.words import LINKING_WORDS, PUNCTUATION, name_key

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


class GazetteerHit(NamedTuple):
    """What the gazetteer says of a place. `name_zh` is empty where it only raises a flag."""

    name_zh: str
    alternatives: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


def best_known(entries: list[GazetteerEntry], place: Place) -> GazetteerHit | None:
    """The first shipped entry that suits a place, with the others as alternatives."""
    category, country = category_of(place.category), country_code(place.country)
    # A category or country that is given but not understood is still not the entry's.
    if (place.category.strip() and not category) or (place.country.strip() and not country):
        return None
    best_first = [e for e in entries if suits(e, category, country) and _is_in_city(e, place.city)]
    if not best_first and category == "administrative division" and " " in place.name.strip():
        # OpenStreetMap draws the boundary of a town or a quarter under its bare name.
        return best_known(entries, place._replace(category=SETTLEMENT))
    if not best_first:
        return None
    name_zh, *others = dict.fromkeys(text for entry in best_first for text in entry.chinese)
    rivals = (entry.chinese[0] for entry in best_first)
    related = all(rival.startswith(name_zh) or name_zh.startswith(rival) for rival in rivals)
    return GazetteerHit(name_zh, tuple(others), () if related else (AMBIGUOUS,))


def _is_in_city(entry: GazetteerEntry, city: str) -> bool:
    """With no position, Flushing is New York's, but Park Lane is any town's."""
    return not entry.city or entry.city == city or not (city or entry.needs_country)


def by_wikidata_id(key: str, items: list[GazetteerFeature]) -> GazetteerHit | None:
    """The item of this id, if the row's name is a form of its own: St Paul's, of the cathedral.

    A map may give a part, a branch or a statue the id of the whole, the firm or the person.
    """
    words = set(key.split()) - LINKING_WORDS
    for item in items:
        if any(words <= set(name_key(name).split()) for name in item.names):
            return GazetteerHit(item.chinese[0], item.chinese[1:])
    return None if any(item.names for item in items) else by_id(key, items)


def by_id(key: str, features: list[GazetteerFeature]) -> GazetteerHit | None:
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
    if "landmark" in others and is_landmark(category):
        return True
    if category == "water body":
        return any(group_of(other) == "water" for other in others)
    return any(category in kind and not kind.isdisjoint(others) for kind in _ALIKE)


def is_landmark(category: str) -> bool:
    """Whether a map could file a landmark under this category."""
    canonical = category_of(category)
    groups = ("structure", "institution", "worship", "park", "")
    return group_of(canonical) in groups or canonical in _HOSTS_OF_LANDMARKS


def suits(entry: GazetteerEntry, category: str, country: str) -> bool:
    if category and entry.categories and not _alike(category, entry.categories):
        return False
    if category == "country" or not entry.countries:
        return True
    if country:
        return country in entry.countries
    # A lesser town needs its country. A province's name is distinctive among provinces.
    return not entry.needs_country or group_of(category) == "administrative"


def fittest(entries: Iterable[GazetteerEntry], category: str, country: str) -> list[GazetteerEntry]:
    """Of the entries that suit a place, those that agree with it on most."""
    ranked = [
        ((category in entry.categories, country in entry.countries), entry)
        for entry in entries
        if suits(entry, category, country)
    ]
    best = max((rank for rank, _ in ranked), default=None)
    return [entry for rank, entry in ranked if rank == best]


def may_be_landmark(words: Sequence[str], start: int, end: int, category: str) -> bool:
    """Whether a run of a name's words may be the landmark of that name."""
    # Holy Trinity Church and City of London School for Girls are not named after a landmark.
    opens = start == 0 or words[start - 1] in LINKING_WORDS or words[start - 1] in PUNCTUATION
    if not opens or "".join(words[end : end + 1]) in ("of", "for"):
        return False
    following = MEANINGS.get("".join(words[end : end + 1]).lower(), ())[:1]
    groups = {group_of(category_of(category)), *(group_of(each.category) for each in following)}
    if groups.isdisjoint({*NATURAL_GROUPS, "settlement", "road"}):
        return True
    # Central Park Lake is named after the park, but Te Papa Creek not after the museum.
    has_generic = any(word.lower() in MEANINGS for word in words[start:end])
    return has_generic and end - start < len(words)


def may_borrow(words: Sequence[str], start: int, end: int) -> bool:
    """Whether a run may be the town of its name: in Little Rock Airport, not Little Rock Creek."""
    generics = [MEANINGS.get(word.lower()) for word in (words[start], words[end - 1])]
    if not any(meanings and not meanings[0].in_towns for meanings in generics):
        return True
    if end == len(words):
        return start > 0 and words[start - 1] in LINKING_WORDS
    last = MEANINGS.get(words[-1].lower())
    return last is not None and group_of(last[0].category) not in (*NATURAL_GROUPS, "road")

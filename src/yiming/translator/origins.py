"""What a derived name borrows from its origin, and the order in which a map is translated."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from yiming.names.categories import NATURAL_GROUPS, group_of
from yiming.names.lexicon import Generic, meaning_of
from yiming.names.parsing import ParsedName, Part, Role, parse_name
from yiming.names.prompts import Derivation
from yiming.names.records import Link, Place, Relation
from yiming.names.renderings import GENERIC_RENDERINGS, specifics_in
from yiming.names.substitution import substituted
from yiming.names.words import name_key, words_key


def generations(links: Iterable[Link]) -> Iterator[list[Link]]:
    """The links in groups, each after those that its origins derive by. A cycle's are left out."""
    waiting = {link.derived: link for link in links}
    while ready := [link for link in waiting.values() if link.origin not in waiting]:
        yield ready
        for link in ready:
            del waiting[link.derived]


def derivation_from(
    origin: Place, origin_zh: str, part: str, relation: Relation
) -> Derivation | None:
    """The origin's rendering of the borrowed part; None where its Chinese does not show it."""
    parsed = parse_name(origin.name, origin.category, origin.country)
    if relation is Relation.FULL:
        part_zh = _without(origin_zh, _gained(parsed))
    elif relation is Relation.GENERIC:
        part_zh = _generic_of(origin_zh, meaning_of(part.lower(), parsed.category, origin.country))
    else:
        part_zh = _specific_of(origin, parsed.words, origin_zh, part)
    if not part_zh:
        return None
    return Derivation(part, part_zh, relation, origin.name, origin_zh, parsed.category)


def narrowed(link: Link, origin: Place, derived: Place) -> Link:
    """The link, or one to the origin's specific where the derived name cuts across the origin's.

    Port Ohope Reserve is the reserve of Port Ohope, so of Ohope Reserve it can repeat only Ohope.
    """
    if link.relation is not Relation.FULL:
        return link
    name = parse_name(*derived[:3])
    if name.tagged or substituted(name.parts, {link.part: "?"}):
        return link
    specific = parse_name(*origin[:3]).specific
    is_narrower = specific != link.part and holds(link.part, specific)
    return link._replace(relation=Relation.SPECIFIC, part=specific) if is_narrower else link


def holds(name: str, run: str) -> bool:
    """Whether `run` stands in `name` as whole words."""
    return f" {run} " in f" {name} "


def overlaid(under: dict[str, str], over: dict[str, str]) -> dict[str, str]:
    """Fixed runs of words, where those of `over` push out any of `under` that share a word."""
    if not (under and over):
        return under or over
    taken = {word for run in over for word in run.split()}
    return {run: zh for run, zh in under.items() if taken.isdisjoint(run.split())} | over


def _gained(parsed: ParsedName) -> Iterable[str]:
    """Generics that only the Chinese name has: Kotare Stream borrows Kotare, not its hill's 山."""
    last = [part for part in parsed.parts[-1:] if part[:2] == (Role.GENERIC, "")]
    gained = [text for part in last for text in part.renderings]
    group = group_of(parsed.category)
    if parsed.generic:
        # The street Snow Hill is 斯诺山路, where 路 only says that this hill is a street.
        usual = meaning_of(parsed.generic.lower())
        is_borrowed = group == "road" and usual and group_of(usual.category) in NATURAL_GROUPS
        return [*gained, "路", "街"] if is_borrowed else gained
    if group == "administrative":
        return [*gained, *"郡县州省市区"]
    # An editor or a gazetteer may have given a business another generic than the tagger would.
    return [*gained, *(text for text in GENERIC_RENDERINGS if parsed.tagged and len(text) > 1)]


def _generic_of(origin_zh: str, meaning: Generic | None) -> str:
    """The origin's generic, in a form that can stand alone: 车站路, not 站路."""
    if not meaning:
        return ""
    used = max(
        filter(origin_zh.endswith, meaning.renderings), key=len, default=meaning.renderings[0]
    )
    longer = [text for text in meaning.renderings if len(text) > 1 and text.endswith(used)]
    return min(longer, key=len, default=used)


def _specific_of(origin: Place, words: tuple[str, ...], origin_zh: str, part: str) -> str:
    """What is left of `origin_zh` when all but the words of `part` are taken off."""
    key = name_key(part)
    runs = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
    run = min((" ".join(run) for run in runs if words_key(run) == key), key=len, default=part)
    parts = parse_name(" ".join(words), origin.category, origin.country, {run: "?"}).parts
    parts = tuple(p._replace(role=Role.SPECIFIC) if p.role is Role.FIXED else p for p in parts)
    shares = specifics_in(origin_zh, parts)
    if shares is not None:
        return next((share for texts, share in shares if texts == [run]), "")
    if share := _between_others(origin_zh, [each for each in parts if each.text != run]):
        return share
    if all(each.text == run or each.role is Role.GENERIC for each in parts):
        # An editor's or a gazetteer's generic need not be the lexicon's for that word.
        return _without(origin_zh, GENERIC_RENDERINGS)
    return ""


def _between_others(chinese: str, others: list[Part]) -> str:
    """What is left when every other part is taken off either end, in whatever order they stand."""
    waiting = [each for each in others if each.role is not Role.JOINT]
    for _ in others:
        for part in waiting:
            ends = (t for t in part.renderings if chinese.startswith(t) or chinese.endswith(t))
            if (text := max(ends, key=len, default=None)) is not None:
                at_end = chinese.endswith(text)
                chinese = chinese.removesuffix(text) if at_end else chinese.removeprefix(text)
                chinese = chinese.strip("-/·")
                waiting.remove(part)
                break
    return "" if waiting else chinese


def _without(chinese: str, generics: Iterable[str]) -> str:
    return chinese.removesuffix(max(filter(chinese[1:].endswith, generics), key=len, default=""))

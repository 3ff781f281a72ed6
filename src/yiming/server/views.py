"""A review's state as the JSON that the page reads."""

from collections.abc import Iterable
from typing import Any

from yiming.maps.scene import scene_of
from yiming.maps.web import map_data
from yiming.names.categories import category_of, group_of
from yiming.names.decisions import Decision, Scope
from yiming.review.session import Item, Review

Json = dict[str, Any]
_HISTORY_LENGTH = 200
_FIELDS = (
    "number", "name", "zh", "confidence", "source", "group", "flags", "approved", "version",
    "derived",
)  # fmt: skip


def queue(review: Review) -> Json:
    rows = range(len(review.edition.places))
    return {
        "fingerprint": review.fingerprint(),
        "revision": review.revision,
        "itemOfRow": [review.feature_of.get(row) for row in rows],
        **_summaries(review, map(review.item, range(len(review.features)))),
    }


def base_map(review: Review) -> Json | None:
    """The map's data, or None if no row has a position."""
    edition = review.edition
    if edition.positions is None or not any(ref.bounds for ref in review.drafts.index.refs):
        return None
    return map_data(scene_of(edition.table, edition.places, edition.positions, review.drafts.first))


def map_names(review: Review) -> Json:
    return {"chinese": [translation.name_zh for translation in review.drafts.current]}


def changes(review: Review, after: int) -> Json:
    items = review.changes(after)
    rows = (row for item in items for row in review.features[item.number])
    return {
        "revision": review.revision,
        "nameOfRow": {row: review.drafts.current[row].name_zh for row in rows},
        **_summaries(review, items),
    }


def detail(review: Review, number: int) -> Json:
    item, link = review.item(number), review.link(number)
    return {
        "row": item.row,
        "rows": len(review.features[number]),
        "id": item.place.id,
        "category": category_of(item.place.category) or item.place.category,
        "country": item.place.country,
        "choices": review.choices(number),
        "namesakes": len(review.namesakes(number)) - 1,
        "origin": link
        and {
            "number": review.feature_of[link.origin],
            "row": link.origin,
            "category": category_of(review.edition.places[link.origin].category),
            "relation": link.relation,
            "part": link.part,
            "metres": link.metres,
        },
        "derived": sorted(review.derived(number)),
        "history": history(review, number),
    }


def history(review: Review, number: int | None = None) -> list[Json]:
    """The latest decisions, newest first. An undo shows as a mark on what it undid."""
    records = review.history(number)
    undone = {record.undoes for record in records}
    decisions = [record for record in records if record.undoes is None][-_HISTORY_LENGTH:]
    return [
        {
            "version": decision.version,
            "time": decision.time,
            "editor": decision.editor,
            "undone": decision.version in undone,
            "number": min(review.items_of(decision), default=None),
            "text": _describe(decision),
        }
        for decision in reversed(decisions)
    ]


def _describe(decision: Decision) -> str:
    if decision.links:
        origin, derived, relation, _ = decision.links[0]
        return f"{derived.name} is {'' if relation else 'not '}named after {origin.name}"
    pairs = list(dict.fromkeys(f"{entry.name} → {entry.name_zh}" for entry in decision.names))
    if len({entry.name_zh for entry in decision.names}) != 1:
        return f"{len(pairs):,} names imported"
    widely = any(entry.scope is not Scope.FEATURE for entry in decision.names)
    return pairs[0] + (" (wherever it occurs)" if widely else "")


def _summaries(review: Review, items: Iterable[Item]) -> Json:
    """What the list shows of each item, as bare rows: there may be a hundred thousand."""
    return {
        "fields": _FIELDS,
        "items": [
            (
                item.number,
                item.place.name,
                item.translation.name_zh,
                round(item.translation.confidence, 3),
                item.translation.source,
                group_of(category_of(item.place.category)),
                item.translation.flags,
                item.approved,
                item.version,
                len(review.derived(item.number)),
            )
            for item in items
        ],
    }

"""A review's state as the JSON that the page reads. Words for readers are in both languages."""

from collections.abc import Sequence
from typing import Any

from yiming.geography import aliases_of, localities_of
from yiming.geography.plain_words import (
    category_words,
    flag_words,
    group_words,
    relation_words,
    source_words,
)
from yiming.maps.web import interned, search_tables
from yiming.names.categories import category_of, group_of
from yiming.names.decisions import Decision, Scope
from yiming.names.records import Translation
from yiming.names.words import name_key
from yiming.review.session import Item, Review
from yiming.review.shared_words import SharedWord

Json = dict[str, Any]
_HISTORY_LENGTH = 200
_FIELDS = (
    "number", "name", "zh", "confidence", "source", "flags", "approved", "version", "harm",
    "derived",
)  # fmt: skip


def queue(review: Review) -> Json:
    """Every item. The page asks for `changes` to bring it up to date."""
    items = list(map(review.item, range(len(review.features))))
    leaders = review.ranking.feature[[item.row for item in items]].tolist()
    categories = interned(review.ranking.categories[row] for row in leaders)
    return {
        "fingerprint": review.fingerprint,
        "revision": review.revision,
        "itemOfRow": [review.feature_of.get(row) for row in range(len(review.edition.places))],
        "rowOfItem": leaders,
        "prominence": review.prominence,
        "kinds": {"values": list(map(_kind, categories["values"])), "rows": categories["rows"]},
        "labelOfRow": review.drafts.matches.label_states(),
        **_summaries(review, items),
    }


def _kind(category: str) -> Json:
    group = group_of(category_of(category))
    return {"words": category_words(category), "group": group_words(group)}


def search_data(review: Review, translations: Sequence[Translation]) -> Json:
    """What finds an item and tells it from its namesakes. It does not depend on any decision."""
    edition, features = review.edition, review.features
    by_row = localities_of(
        edition.table, edition.places, edition.positions, translations, review.ranking
    )
    localities = [by_row[rows[0]] for rows in features]
    aliases: dict[int, list[str]] = {}
    for row, names in aliases_of(edition.table, edition.places).items():
        if row in review.feature_of:
            aliases.setdefault(review.feature_of[row], []).extend(names)
    return {
        "ids": [[edition.places[row].id for row in rows] for rows in features],
        "aliases": aliases,
        "localities": interned(each and (each.name, each.row) for each in localities),
        "directions": interned(each and each.phrase for each in localities),
        "tables": search_tables(each.name_zh for each in translations),
    }


def changes(review: Review, after: int, browser: str) -> Json:
    """What may have changed since revision `after`, and what `browser` would undo next."""
    items, drafts = review.changes(after), review.drafts
    rows = [row for item in items for row in review.features[item.number]]
    records = [review.records[(each.undoes or each.version) - 1] for each in review.records[after:]]
    entries = (entry for record in records for entry in record.names if entry.scope is Scope.WORD)
    words = filter(None, map(review.words.find, {entry.name for entry in entries}))
    return {
        "revision": review.revision,
        "nameOfRow": {row: drafts.current[row].name_zh for row in rows},
        "labelOfRow": {row: drafts.matches.label_state(row) for row in rows},
        "words": [word_summary(review, word) for word in words],
        "lastOwn": _last_own(review, browser),
        **_summaries(review, items),
    }


def detail(review: Review, number: int) -> Json:
    item, link = review.item(number), review.link(number)
    return {
        "revision": review.revision,
        **_summaries(review, [item]),
        "rows": len(review.features[number]),
        "id": item.place.id,
        "choices": review.choices(number),
        "namesakes": len(review.namesakes(number)) - 1,
        "origin": link
        and {
            "number": review.feature_of[link.origin],
            "row": link.origin,
            "relation": relation_words(link.relation),
            "part": link.part,
            "metres": link.metres,
        },
        "related": sorted(review.derived(number)),
        "words": [word_summary(review, word) for word in review.words.in_feature(number)],
        "history": history(review, review.history(number)),
    }


def preview(review: Review, number: int, name_zh: str, everywhere: bool) -> Json:
    return {
        "changes": review.preview(number, name_zh, everywhere=everywhere),
        "words": review.words.renderings_in(number, name_zh.strip()),
    }


def word_summary(review: Review, word: SharedWord) -> Json:
    return {
        "name": word.text,
        "zh": word.name_zh,
        "confidence": round(word.confidence, 3),
        "approved": word.approved,
        "version": word.version,
        "harm": round(review.harm(word), 3),
        "names": word.names,
    }


def word_detail(review: Review, text: str) -> Json:
    word = review.word(text)
    records = [
        record
        for record in review.history(word.names[0])
        if record.undoes or any(name_key(entry.name) == name_key(text) for entry in record.names)
    ]
    return {
        "choices": review.words.choices(word),
        "related": word.names,
        "words": [word_summary(review, word)],
        "history": history(review, records),
    }


def history(review: Review, records: Sequence[Decision]) -> list[Json]:
    """The latest of these decisions, newest first. An undo shows as a mark on what it undid."""
    undone_by = {record.undoes: record.editor for record in records}
    decisions = [record for record in records if record.undoes is None][-_HISTORY_LENGTH:]
    return [
        _decision(review, decision) | {"undoneBy": undone_by.get(decision.version)}
        for decision in reversed(decisions)
    ]


def _last_own(review: Review, browser: str) -> Json | None:
    """The latest decision in force that this browser made. Its requests start with its name."""
    undone = set()
    for record in reversed(review.records):
        if record.undoes:
            undone.add(record.undoes)
        elif record.version not in undone and record.request.startswith(f"{browser}:"):
            return _decision(review, record)
    return None


def _decision(review: Review, decision: Decision) -> Json:
    return {
        "version": decision.version,
        "time": decision.time,
        "editor": decision.editor,
        "number": min(review.items_of(decision), default=None),
        **_what_was_decided(decision),
    }


def _what_was_decided(decision: Decision) -> Json:
    """`kind` names the page's sentence for the decision, and the rest fills it in."""
    pairs = {(entry.name, entry.name_zh) for entry in decision.names}
    names = {name_zh for _, name_zh in pairs}
    relations = {link.relation for link in decision.links}
    if len(names) + len(relations) + bool(decision.labels) != 1:
        count = len(pairs) + len(decision.links) + len(decision.labels)
        return {"kind": "imported", "count": count}
    if decision.links:
        origin, derived, relation, _ = decision.links[0]
        kind = "linked" if relation else "unlinked"
        return {"kind": kind, "name": derived.name, "origin": origin.name}
    if decision.labels:
        return {"kind": decision.labels[0].state, "name": decision.labels[0].feature.name}
    widest = decision.names[-1]
    kind = {Scope.FEATURE: "named", Scope.WORD: "worded"}.get(widest.scope, "namedEverywhere")
    return {"kind": kind, "name": widest.name, "zh": widest.name_zh}


def _summaries(review: Review, items: Sequence[Item]) -> Json:
    """What the list shows of each item, as bare rows: there may be a hundred thousand."""
    rows = [
        (
            item.number,
            item.place.name,
            item.translation.name_zh,
            round(item.translation.confidence, 3),
            item.translation.source,
            item.translation.flags,
            item.approved,
            item.version,
            round(review.harm(item), 3),
            len(review.derived(item.number)),
        )
        for item in items
    ]
    sources = {item.translation.source for item in items}
    flags = {flag for item in items for flag in item.translation.flags}
    return {
        "fields": _FIELDS,
        "items": rows,
        "sourceWords": {source: source_words(source) for source in sources},
        "flagWords": {flag: flag_words(flag) for flag in flags},
    }

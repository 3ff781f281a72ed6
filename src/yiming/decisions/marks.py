"""The column `zh_mark`, by which a translated file remembers what was drafted and decided.

A mark starts with a checksum of `name_zh` as Yiming wrote it, so a cell that no longer fits its
mark was typed by an editor. After it comes, as JSON, each decision that shaped the row. The file
therefore keeps its decisions when it is sent on without its log or glossary.

    d3fa29c
    d91b07e [["feature","陶坤湖",1798913322123456,""]]
    d5c0e12 [["word","Talquin","陶坤","","",-1],["link",["Lake Talquin","lake","US","1"],null,17]]
"""

import json
from typing import Any, NamedTuple

from yiming.decisions.log import feature_ref
from yiming.names.decisions import (
    CARRIED,
    FIRST_DECISION,
    GlossaryEntry,
    LabelDecision,
    LabelState,
    LinkDecision,
    Scope,
)
from yiming.names.records import FeatureRef, Relation
from yiming.names.tables import draft_mark

_UNSURE = "u"
"""A mark starts with this letter, in place of "d", if its name came from a file without marks."""


class Mark(NamedTuple):
    """The decisions that shaped one row."""

    names: tuple[GlossaryEntry, ...] = ()
    links: tuple[LinkDecision, ...] = ()
    labels: tuple[LabelDecision, ...] = ()
    unsure: bool = False
    """Whether nothing tells if the name is a draft or an editor's correction."""

    def text(self, name_zh: str) -> str:
        checksum = draft_mark(name_zh)
        records: list[Any] = [
            *map(_name_record, self.names),
            *(
                ("link", link.origin, link.relation, _stored(link.precedence))
                for link in self.links
            ),
            *(("label", label.state, _stored(label.precedence)) for label in self.labels),
        ]
        text = _UNSURE + checksum[1:] if self.unsure else checksum
        if records:
            text += " " + json.dumps(records, ensure_ascii=False, separators=(",", ":"))
        return text


def fits(text: str, name_zh: str) -> bool:
    """Whether `name_zh` is still what the mark was made for."""
    return text.partition(" ")[0][1:].lower() == draft_mark(name_zh)[1:]


def read_mark(text: str, feature: FeatureRef) -> Mark:
    """The decisions in the mark of `feature`'s row. A damaged mark leaves the name unsure."""
    names, links, labels = [], [], []
    try:
        for kind, *values in json.loads(text.partition(" ")[2] or "[]"):
            if kind == "link":
                origin, relation, precedence = values
                ends = feature_ref(origin), feature._replace(ordinal=None)
                links.append(LinkDecision(*ends, relation and Relation(relation), int(precedence)))
            elif kind == "label":
                labels.append(LabelDecision(feature, LabelState(values[0]), int(values[1])))
            else:
                names.append(_entry(Scope(kind), values, feature))
    except (ValueError, TypeError, IndexError, RecursionError):
        return Mark(unsure=True)
    return Mark(tuple(names), tuple(links), tuple(labels), not text or text[0].lower() == _UNSURE)


def _name_record(entry: GlossaryEntry) -> tuple[Any, ...]:
    precedence = _stored(entry.precedence)
    if entry.is_for_feature:
        return Scope.FEATURE, entry.name_zh, precedence, entry.cell
    return entry.scope, entry.name, entry.name_zh, entry.category, entry.country, precedence


def _entry(scope: Scope, values: list[Any], feature: FeatureRef) -> GlossaryEntry:
    if scope is Scope.FEATURE:
        name_zh, precedence, cell = values
        return GlossaryEntry.for_feature(feature, str(name_zh), int(precedence), str(cell))
    name, name_zh, category, country = map(str, values[:-1])
    return GlossaryEntry(name, name_zh, scope, "", category, country, precedence=int(values[-1]))


def _stored(precedence: int) -> int:
    """The precedence to store: a decision's time, but not a glossary's place in this run's list."""
    return precedence if precedence >= FIRST_DECISION else CARRIED

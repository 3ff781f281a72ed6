"""Which readings in a name's lattice agree with its label."""

from collections.abc import Sequence

from yiming.names.tagger.dictionary import Tag
from yiming.names.tagger.lattice import Edge
from yiming.training.tagger.labels import LabelledName, LabelledPart, Reading

_UNTRANSLATED = (Tag.SOUND, Tag.LATIN)


def right_edges(label: LabelledName, edges: Sequence[Edge]) -> set[Edge]:
    """Edges that form at least one whole path. Where a sense is missing, any other will do."""
    right = {edge for edge in edges if _gives_parts(label, edge)}
    covered = {word for edge in right for word in range(edge.start, edge.end)}
    for part in label.parts:
        inside = [edge for edge in edges if part.start <= edge.start and edge.end <= part.end]
        own = _within(part, inside)
        exact = any((edge.start, edge.end) == part[:2] for edge in right)
        if not own and not exact and not (part.start in covered and _is_whole(right, edges)):
            own = _nearest(part, inside)
        right.update(own)
    return _with_set_phrases(label, edges, right)


def _with_set_phrases(label: LabelledName, edges: Sequence[Edge], right: set[Edge]) -> set[Edge]:
    """The dictionary's 修鞋店 for Shoe Repair takes the place of a label's word-by-word 鞋维修."""
    for edge in edges:
        if edge in right or not _is_set_phrase(label, edge):
            continue
        inside = {e for e in right if edge.start <= e.start and e.end <= edge.end}
        crosses = any(e.start < edge.end and edge.start < e.end for e in right - inside)
        if not crosses and all(e.end - e.start < edge.end - edge.start for e in inside):
            right = right - inside | {edge}
    return right


def _is_set_phrase(label: LabelledName, edge: Edge) -> bool:
    parts = [part for part in label.parts if edge.start <= part.start and part.end <= edge.end]
    if len(parts) < 2 or edge.sense.source != "dictionary0" or edge.sense.stemmed:
        return False
    places = [part.place for part in parts if part.chinese]
    between = [
        p for p in label.parts if p.chinese and places and min(places) < p.place < max(places)
    ]
    return (
        (parts[0].start, parts[-1].end) == edge[:2]
        and all(part.reading is Reading.MEANING for part in parts)
        and set(between) <= set(parts)
        and any(set(part.chinese) & set(edge.chinese) for part in parts)
    )


def _gives_parts(label: LabelledName, edge: Edge) -> bool:
    """Whether an edge spans whole parts and has their Chinese."""
    parts = [p for p in label.ordered if edge.start <= p.start and p.end <= edge.end]
    spanned = sum(part.end - part.start for part in parts) == edge.end - edge.start
    chinese = "".join(part.chinese for part in parts)
    return spanned and edge.tag not in _UNTRANSLATED and edge.chinese == chinese


def _within(part: LabelledPart, inside: Sequence[Edge]) -> list[Edge]:
    """The edges that read a part word by word as its label does."""
    if part.reading in (Reading.SOUND, Reading.LATIN):
        tag = Tag.SOUND if part.reading is Reading.SOUND else Tag.LATIN
        tagged = [edge for edge in inside if edge.tag is tag]
        if part.reading is Reading.LATIN:
            return [] if part.chinese.isdigit() and len(inside) > 1 else tagged
        others = set(range(part.start, part.end)) - {edge.start for edge in tagged}
        return tagged + _nearest(part, [edge for edge in inside if edge.start in others])
    senses = [edge for edge in inside if edge.tag not in _UNTRANSLATED]
    paths: list[tuple[int, str, list[Edge]]] = [(part.start, "", [])]
    for edge in senses:
        paths += [
            (edge.end, text + edge.chinese, [*path, edge])
            for end, text, path in paths
            if end == edge.start and part.chinese.startswith(text + edge.chinese)
        ]
    return [e for end, text, path in paths if (end, text) == (part.end, part.chinese) for e in path]


def _nearest(part: LabelledPart, inside: Sequence[Edge]) -> list[Edge]:
    """For each word, the senses that share most characters with the part's Chinese."""
    chosen = []
    for start in {edge.start for edge in inside}:
        own = [edge for edge in inside if edge.start == start and edge.end == start + 1]
        senses = [edge for edge in own if edge.tag not in _UNTRANSLATED]
        if not senses or part.reading is Reading.ESTABLISHED:
            chosen += own
            continue
        shared = {edge: len(set(edge.chinese) & set(part.chinese)) for edge in senses}
        chosen += [edge for edge in senses if shared[edge] == max(shared.values())]
    return chosen


def _is_whole(right: set[Edge], edges: Sequence[Edge]) -> bool:
    reached = {0}
    for edge in edges:
        if edge in right and edge.start in reached:
            reached.add(edge.end)
    return max(edge.end for edge in edges) in reached

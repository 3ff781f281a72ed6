"""Passages that a translation must copy, and how the copies are compared with the originals."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, difference
from yiming.evaluation.rows import Row


class Literal(NamedTuple):
    """A placeholder, tag, link or code. Two are the same when their keys are equal."""

    key: str
    span: Span


def absent(literals: Sequence[Literal], others: Sequence[Literal]) -> list[Literal]:
    """The first literal with each key that `others` lack. How often a key recurs is free."""
    seen = {other.key for other in others}
    found = []
    for literal in literals:
        if literal.key not in seen:
            seen.add(literal.key)
            found.append(literal)
    return found


def surplus(literals: Sequence[Literal], others: Sequence[Literal]) -> list[Literal]:
    """The literals that are left when each of `others` has taken one with its key."""
    available = Counter(other.key for other in others)
    left = []
    for literal in literals:
        available[literal.key] -= 1
        if available[literal.key] < 0:
            left.append(literal)
    return left


def differences(
    kind: CriticalKind, row: Row, lost: Sequence[Span], added: Sequence[Span]
) -> list[CriticalFinding]:
    """Findings that pair lost passages with added ones in order, and report the rest singly."""
    return [difference(kind, row.src, old, row.hyp, new) for old, new in zip_longest(lost, added)]


def spans_of(literals: Sequence[Literal]) -> list[Span]:
    return [literal.span for literal in literals]

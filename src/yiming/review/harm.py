"""The order of the queue: by the harm that a name is expected to do if nobody checks it.

That is the chance that the name is wrong, times how visible the mistake would be, on the feature
itself and on the names that would repeat it.
"""

from yiming.names.decisions import LabelState
from yiming.names.records import Translation
from yiming.translator.flags import Flag

_LEAST_DOUBT = 0.02
"""Even a name that the file brought with it may be wrong, so these are ordered by prominence."""
_DOUBT_IF_FLAGGED = 0.5
_WARNINGS = frozenset(
    {
        Flag.ANSWER_REJECTED,
        Flag.CONTRADICTS_ORIGIN,
        Flag.ORIGIN_UNCLEAR,
        Flag.SOUNDED_OUT,
        "gazetteer-ambiguous",
        "glossary-ambiguous",
    }
)


def doubt_of(translation: Translation) -> float:
    """The chance that a name is wrong. Some flags warn of faults that its confidence leaves out."""
    least = _LEAST_DOUBT if _WARNINGS.isdisjoint(translation.flags) else _DOUBT_IF_FLAGGED
    return max(least, 1 - translation.confidence)


def visibility_of(prominence: float, label: LabelState, highest_prominence: float) -> float:
    """How many readers see a name, on a scale that doubles with each zoom level of prominence.

    A pinned label is on every map and a hidden one on none, whatever the feature's prominence.
    """
    if label is LabelState.PINNED:
        return float(2**highest_prominence)
    return 0.0 if label is LabelState.HIDDEN else float(2**prominence - 1)

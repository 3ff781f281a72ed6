"""The text that a language model is given, in training and in use.

An adapter is trained on these words, so a change to them is a change of the model format.
"""

from collections.abc import Sequence

from yiming.engines.llm.examples import Approved
from yiming.names.prompts import Query, Variant

# What never changes comes first, since a batch's shared beginning is read only once.
_INSTRUCTION = (
    "Translate the English place name into simplified Chinese for a map. Transcribe the specific "
    "by sound and translate the generic by meaning. Text in [ ] and < > is a hint. "
    "Reply with the Chinese name only."
)
_BY_MEANING = (
    "Translate the English name of this institution, business or landmark into simplified Chinese "
    "for a map. Use its established Chinese name if it has one. Otherwise translate ordinary words "
    "by meaning, transcribe people and places by sound, keep acronyms and coined brands in Latin "
    "letters, and end with what kind of place it is. Text in [ ] and < > is a hint. "
    "Reply with the Chinese name only."
)
_LONGEST_NOTE = 300


def prompt_text(
    query: Query, variant: Variant, examples: Sequence[Approved] = (), *, tuned: bool = True
) -> str:
    """A model that is not `tuned` is also told how a name by meaning is translated."""
    guided = query.by_meaning and not tuned
    lines = [_BY_MEANING if guided else _INSTRUCTION]
    if examples:
        lines.append("Approved names:")
        for place, chinese in examples:
            category = f" ({place.category})" if place.category else ""
            lines.append(f"{place.name}{category} = {chinese}")
    if guided and query.settled:
        lines.append(f"Must contain: {'; '.join(map(' = '.join, query.settled))}")
    if query.note:
        lines.append(f"Local meaning: {query.note[:_LONGEST_NOTE]}")
    lines.append(f"Name: {variant.text(query)}")
    return "\n".join(" ".join(line.split()) for line in lines)

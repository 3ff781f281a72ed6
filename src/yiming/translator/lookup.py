"""The steps before the engine: the glossary, a row's own Chinese name and the gazetteer."""

from __future__ import annotations

from typing import NamedTuple

from yiming.names.chinese import is_chinese, simplified
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.places import LONGEST_NAME
from yiming.names.records import Place, Source, Translation
from yiming.names.words import name_words
from yiming.translator.checks import untranslatable
from yiming.translator.compose import with_alternatives
from yiming.translator.flags import Flag
from yiming.translator.transcribe import CONVENTIONAL

_DOUBTED = 0.5
"""The confidence in a conventional or existing name that is flagged."""


class Found(NamedTuple):
    """The first answer of these steps, if any, and the flags that they raised on the way."""

    translation: Translation | None = None
    flags: tuple[str, ...] = ()


def look_up(place: Place, glossary: Glossary, gazetteer: Gazetteer) -> Found:
    flags: tuple[str, ...] = ()
    if len(place.name) <= LONGEST_NAME and (entry := glossary.lookup(place)):
        flags = entry.flags
        if entry.name_zh:
            return Found(Translation(entry.name_zh, Source.GLOSSARY, 1.0), flags)
    unfit = untranslatable(place.name)
    if is_chinese(place.name_zh) and not (unfit and place.name_zh == place.name):
        return Found(_existing(place.name_zh), flags + (unfit.flags if unfit else ()))
    if unfit or not (hit := gazetteer.lookup(place)):
        return Found(unfit, flags)
    flags += hit.flags
    if not hit.name_zh or _overrules(glossary, place, hit.name_zh):
        return Found(None, flags)
    found = Translation(hit.name_zh, Source.GAZETTEER, _DOUBTED if hit.flags else CONVENTIONAL)
    return Found(with_alternatives(found, *hit.alternatives), flags)


def _overrules(glossary: Glossary, place: Place, conventional: str) -> bool:
    """Whether the editor has another rendering for some words of this name."""
    fixed = glossary.contained(name_words(place.name), place.category, place.country)
    return not all(chinese in conventional for chinese in fixed.values())


def _existing(name_zh: str) -> Translation:
    """A row's own Chinese name. For one in traditional characters, the simplified is offered."""
    converted = simplified(name_zh)
    if converted == name_zh:
        return Translation(name_zh, Source.EXISTING, 1.0)
    return Translation(name_zh, Source.EXISTING, _DOUBTED, (converted,), flags=(Flag.TRADITIONAL,))

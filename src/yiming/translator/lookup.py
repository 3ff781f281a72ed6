"""The steps before the engine: the glossary, a row's own Chinese name and the gazetteer."""

from __future__ import annotations

from typing import NamedTuple

from yiming.names.chinese import is_chinese
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.places import LONGEST_NAME
from yiming.names.recorded import is_traditional, recorded_forms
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
        return Found(_existing(place), flags + (unfit.flags if unfit else ()))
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


def _existing(place: Place) -> Translation:
    """A row's own Chinese name, tidied. One in traditional characters may be Taiwan's wording."""
    name_zh, *others = recorded_forms(place.name_zh, place.name) or [place.name_zh]
    if name_zh in place.name_zh or not is_traditional(place.name_zh):
        return with_alternatives(Translation(name_zh, Source.EXISTING, 1.0), *others)
    doubted = Translation(name_zh, Source.EXISTING, _DOUBTED, flags=(Flag.TRADITIONAL,))
    return with_alternatives(doubted, *others)

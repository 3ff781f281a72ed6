"""A place's prompt, for a person to look at."""

from yiming.errors import InputError
from yiming.names.countries import country_code
from yiming.names.parsing import parse_name
from yiming.names.prompts import Derivation, Variant
from yiming.names.records import Place, Relation
from yiming.translator.checks import untranslatable
from yiming.translator.compose import NameToDraft
from yiming.translator.origins import derivation_from, holds


def prompt_for(place: Place | str, variant: str = "CLS_rd", origin: Place | None = None) -> str:
    """The whole-name prompt. `origin`, with its `name_zh`, fills the derived-name fields.

    >>> prompt_for("Mt Eve", "LS_rd")
    'Mount < m o u n t > Eve < e v e >'
    """
    place = Place(place) if isinstance(place, str) else place
    if unfit := untranslatable(place.name):
        raise InputError(f"this name gets no prompt ({unfit.flags[0]}); give one in Latin letters")
    parsed = parse_name(place.name, place.category, place.country)
    derivation = _derivation(parsed.words, origin) if origin else None
    return Variant.parse(variant).text(
        NameToDraft(parsed, country_code(place.country), derivation).query
    )


def _derivation(words: tuple[str, ...], origin: Place) -> Derivation:
    parsed = parse_name(origin.name, origin.category, origin.country)
    parts = (" ".join(parsed.words), parsed.specific, parsed.generic)
    for relation, part in zip(Relation, parts, strict=True):
        borrowed = origin.name_zh and holds(" ".join(words), part)
        if borrowed and (derivation := derivation_from(origin, origin.name_zh, part, relation)):
            return derivation
    raise InputError(
        "give an origin that shares words with the name, and its Chinese in --origin-zh"
    )

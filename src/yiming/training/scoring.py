"""Scores of an engine on pairs, by the paper's metrics."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from yiming.engines.base import Engine
from yiming.evaluation.metrics.names import NAME_METRICS
from yiming.names.parsing import parse_name
from yiming.names.prompts import Query
from yiming.names.records import Link, Place, Translation
from yiming.training.pairs import Pair
from yiming.translator import Translator


class BeforeAndAfter(NamedTuple):
    """An engine's scores on held-out names around its training; empty if there are no names."""

    held_out: int
    before: dict[str, float]
    after: dict[str, float]


def translations(translator: Translator, pairs: Sequence[Pair]) -> list[Translation]:
    """What a user gets for each name. A derived name is given its origin, with its Chinese."""
    places = [Place(query.name, query.category, query.country) for query, *_ in pairs]
    links = []
    for row, (query, *_) in enumerate(pairs):
        if known := query.derivation:
            links.append(Link(len(places), row, known.relation, known.part, 1.0))
            places.append(
                Place(known.origin, known.origin_category, query.country, name_zh=known.origin_zh)
            )
    return translator.translate_places(places, links=links)[: len(pairs)]


def composed_answers(engine: Engine, pairs: Sequence[Pair]) -> list[str]:
    """The names composed from an engine's specifics, with no gazetteer."""
    return [each.name_zh for each in translations(Translator(engine, use_gazetteer=False), pairs)]


def whole_answers(engine: Engine, pairs: Sequence[Pair]) -> list[str]:
    """An engine's own answers to whole names, unchecked and unforced, as the paper scores them."""
    answers = engine.answer([as_asked(pair.query) for pair in pairs])
    return [candidates[0].text if candidates else "" for candidates in answers]


def as_asked(query: Query) -> Query:
    """A recorded name in the form in which the translator would ask for it."""
    parsed = parse_name(query.name, query.category, query.country)
    return query._replace(name=" ".join(parsed.words), category=parsed.category)


def scores(answers: Sequence[str], pairs: Sequence[Pair]) -> dict[str, float]:
    """The mean of each name metric, from 0 to 100."""
    references = [pair.references for pair in pairs]
    return {name: fmean(map(metric, answers, references)) for name, metric in NAME_METRICS.items()}


def in_words(means: dict[str, float]) -> str:
    return ", ".join(f"{name} {mean:.1f}" for name, mean in means.items())

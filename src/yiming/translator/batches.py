"""A map of any size: link it, batch it by family, translate the batches and flag neighbours.

Links are found over the whole map first. A batch then holds whole families of derived names, so
it needs nothing from any other, and each row comes out as if the map were translated in one go.
A small map is one batch.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl
import shapely

from yiming.formats.geometry import Positions
from yiming.formats.spill import Buckets, Spill
from yiming.formats.wkb import from_wkb
from yiming.graph.descriptions import describe
from yiming.graph.features import ROWS_AT_ONCE, MapFeatures
from yiming.graph.links import Linker, frame_of_links, links_in
from yiming.graph.store import Graph
from yiming.graph.word_runs import ORDINARY_WORDS
from yiming.names.locations import located
from yiming.names.places import frame_of_places, places_in
from yiming.names.records import Link, Place
from yiming.names.tables import answers_of
from yiming.parallel import Job, Needs, Task
from yiming.spatial.nearby import GeometryIndex, Integers, clashes, connected_components, occurrence
from yiming.translator.api import Translator
from yiming.translator.escalation import announce
from yiming.translator.flags import Flag

BATCH_ROWS = {Needs.CORE: 64_000, Needs.MACHINE: 500, Needs.GPU: 2_000}
"""Some seconds or minutes of work for each kind of engine."""
NEIGHBOUR_METRES = 2000.0

_WORD = pl.element()
_WORDS = pl.col("name").str.to_lowercase().str.extract_all(r"\p{L}+")
_LIKELY_SPECIFIC = pl.coalesce(
    _WORDS.list.filter(~_WORD.is_in(ORDINARY_WORDS)).list.last(), pl.col("name")
)


def translate_in_batches(
    parts: Iterable[tuple[list[Place], Positions | None]],
    translator: Translator,
    job: Job,
    given_links: Sequence[Link] | None = None,
) -> Iterator[pl.DataFrame]:
    """The `answers_of` each part of a map. Its links are found unless they are given."""
    rows = Spill(_frame_of(*part) for part in parts)
    sizes = [len(frame) for frame in rows]
    features = _features(rows, job) if translator.use_graph and "wkb" in rows[0] else None
    links = frame_of_links(given_links or [])
    if translator.graph:
        rows, stored = _with_stored(rows, translator.graph, translator)
        links = stored if given_links is None else links
    elif features and given_links is None:
        links = Linker(features).links(translator.glossary.link_decisions)
    task = _task("Translating", translator)
    batches = _batches(rows, links, BATCH_ROWS[task.needs])
    del rows, links
    if translator.escalates_to:
        drafts = job.map(_task("Drafting", translator.rehearsal()), batches)
        is_doubtful = pl.col("zh_flags").str.contains(Flag.ESCALATED)
        names: set[str] = set()
        for batch, draft in zip(batches, drafts, strict=True):
            names.update(draft.with_columns(batch["name"]).filter(is_doubtful)["name"])
        announce(len(names), sum(sizes), translator.escalates_to)
    return _in_order(job.map(task, batches), sizes, features)


def _task(label: str, translator: Translator) -> Task:
    return Task(label, partial(_translate, translator), translator.signature, translator.needs)


def _frame_of(places: list[Place], positions: Positions | None) -> pl.DataFrame:
    if positions is None:
        return frame_of_places(places)
    frame = frame_of_places(located(places, positions.geometries))
    problems = [positions.problems.get(row) for row in range(len(places))]
    return frame.with_columns(
        wkb=pl.Series(shapely.to_wkb(positions.geometries).tolist(), dtype=pl.Binary),
        problem=pl.Series(problems, dtype=pl.String),
    )


def _geometries(frame: pl.DataFrame) -> np.ndarray:
    return from_wkb(frame["wkb"].to_list() if "wkb" in frame else [None] * len(frame))


def _features(rows: Spill[pl.DataFrame], job: Job) -> MapFeatures:
    places = Spill(frame.select(Place._fields) for frame in rows)
    descriptions = job.map(Task("Reading names", _describe), places)
    return MapFeatures(descriptions, GeometryIndex.of_parts(map(_geometries, rows)))


def _describe(frame: pl.DataFrame) -> pl.DataFrame:
    return describe(places_in(frame))


def _with_stored(
    rows: Spill[pl.DataFrame], graph: Graph, translator: Translator
) -> tuple[Spill[pl.DataFrame], pl.DataFrame]:
    """The rows with the graph's notes, followed by the origins that only the graph has."""
    frame = pl.concat(rows)
    geometries = _geometries(frame) if "wkb" in frame else None
    places = graph.with_notes(places_in(frame), geometries)
    origins, links = graph.links_for(places, translator.glossary.link_decisions, geometries)
    frames = [frame.with_columns(frame_of_places(places)), frame_of_places(origins)]
    return Spill([pl.concat(frames, how="diagonal")]), frame_of_links(links)


def _batches(rows: Spill[pl.DataFrame], links: pl.DataFrame, size: int) -> Spill[pl.DataFrame]:
    """The rows with their links, in batches of about `size`."""
    batch_of = _batch_numbers(rows, links, size)
    is_origin = np.zeros(len(batch_of), dtype=bool)
    is_origin[links["origin"]] = True
    per_bucket = max(1, ROWS_AT_ONCE // size)
    buckets, start = Buckets(int(batch_of.max(initial=0)) // per_bucket + 1), 0
    for frame in rows:
        stop = start + len(frame)
        frame = frame.with_columns(derived=np.arange(start, stop), batch=batch_of[start:stop])
        own = links.filter(pl.col("derived").is_between(start, stop, "left"))
        frame = frame.join(own, on="derived", how="left", maintain_order="left")
        if "wkb" in frame:  # Only an origin's position is still needed, for `zh_link`.
            frame = frame.with_columns(
                pl.when(pl.Series(is_origin[start:stop])).then("wkb").alias("wkb")
            )
        buckets.deal(frame, batch_of[start:stop] // per_bucket)
        start = stop
    return Spill(
        batch for bucket in buckets for batch in bucket.partition_by("batch", include_key=False)
    )


def _batch_numbers(rows: Spill[pl.DataFrame], links: pl.DataFrame, size: int) -> Integers:
    """No family is cut. Names with one specific are kept close, so that it is transcribed once."""
    specific = pl.concat(frame.select(_LIKELY_SPECIFIC.hash()) for frame in rows).to_series()
    numbers = np.arange(len(specific))
    family = connected_components(
        len(numbers), links["origin"].to_numpy(), links["derived"].to_numpy()
    )
    order = np.lexsort((family, specific.to_numpy()[family]))
    numbers[order] = (numbers - occurrence(family[order])) // size
    return numbers


def _translate(translator: Translator, batch: pl.DataFrame) -> pl.DataFrame:
    """A batch's answers, each with its `row`."""
    rows = batch["derived"]
    linked = batch.filter(pl.col("origin").is_not_null())
    links = linked.with_columns(
        rows.search_sorted(linked[end]).alias(end) for end in ("origin", "derived")
    )
    problems = enumerate(batch["problem"].to_list()) if "problem" in batch else ()
    positions = Positions(_geometries(batch), {row: flag for row, flag in problems if flag})
    translations = translator.translate_batch(places_in(batch), positions, links_in(links), {})
    return answers_of(translations).with_columns(row=rows)


def _in_order(
    results: Iterable[pl.DataFrame], sizes: list[int], features: MapFeatures | None
) -> Iterator[pl.DataFrame]:
    """The answers of each part, flagged where a neighbour, of whatever batch, has the same."""
    ends = np.cumsum(sizes)
    parts, renderings = Buckets(len(sizes)), np.arange(ends[-1])
    parts.deal(answers_of([]).with_columns(row=pl.lit(0, pl.Int64)), renderings[:0])
    for answers in results:
        answers = answers.filter(pl.col("row") < ends[-1])
        parts.deal(answers, np.searchsorted(ends, answers["row"], "right"))
        named = answers.filter(pl.col("name_zh") != "")
        renderings[named["row"]] = named["name_zh"].hash().reinterpret(signed=True)
    clashing = np.zeros(len(renderings), dtype=bool)
    if features:
        found = clashes(renderings[features.rows], features.name, features.shapes, NEIGHBOUR_METRES)
        clashing[features.rows[found]] = True
    flags = pl.col("zh_flags")
    flagged = (flags + f"|{Flag.SAME_AS_NEIGHBOUR}").str.strip_prefix("|")
    for answers in parts:
        answers = answers.sort("row")
        clash = pl.Series(clashing[answers["row"]])
        yield answers.drop("row").with_columns(pl.when(clash).then(flagged).otherwise(flags))

"""From labelled names and public data to a tagger."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from yiming.names.categories import gained_generic
from yiming.names.parts import ParsedName, Role
from yiming.names.tagger import Tagger
from yiming.names.tagger.features import Context
from yiming.names.tagger.lattice import START, Edge, edges_of
from yiming.names.tagger.model import is_initial, may_take_dot
from yiming.names.tagger.order import MOST_PHRASES, Phrase, phrases_of
from yiming.names.tagger.weights import Weights
from yiming.training.tagger.fitting import Examples
from yiming.training.tagger.knowledge import PublicWords, dictionary_of
from yiming.training.tagger.labels import LabelledName, LabelledPart, Reading
from yiming.training.tagger.targets import right_edges

_FOLDS = 10
_PENALTY, _CLASSIFIER_PENALTY, _STEPS = 2.0, 0.7, 70
_RECORDED = 0.4
"""What a recorded name counts for beside a labelled one, since its alignment may be wrong."""
_MOST_GENERICS = 3


class _Lattice(NamedTuple):
    label: LabelledName
    context: Context
    edges: list[Edge]
    right: set[Edge]

    @property
    def importance(self) -> float:
        return _RECORDED if self.label.recorded else 1.0


def train_tagger(labels: Sequence[LabelledName], public: PublicWords) -> Tagger:
    labels = [_as_other_files_have_it(label) for label in labels]
    lattices = list(_lattices(labels, public))
    tagging = Examples()
    for lattice in lattices:
        _add_lattice(tagging, lattice)
    weights = tagging.fit(_PENALTY, _STEPS)
    tagger = Tagger(dictionary_of(public, labels), Weights.of(weights), _gained_generics(labels))
    choices = Examples()
    for lattice in lattices:
        edges = [edge for edge in lattice.edges if edge in lattice.right]
        path, _ = tagger.best_path(lattice.context, edges, tagger.scores(lattice.context, edges))
        if phrases := phrases_of(path):
            _add_order(choices, lattice, phrases)
            _add_dots(choices, lattice, path)
            _add_gain(choices, lattice, phrases, tagger)
    tagger.weights = Weights.of(weights | choices.fit(_CLASSIFIER_PENALTY, _STEPS))
    return tagger


def calibration_on(tagger: Tagger, labels: Sequence[LabelledName]) -> tuple[float, float]:
    """The factor and power that best fit an uncalibrated tagger's odds on held-out names."""
    parsed = [tagger.parse(n.name, n.kind, n.country) for n, *_ in labels]
    chances = np.array([name.probability for name in parsed])
    right = np.array(list(map(agrees, parsed, labels)))

    def error(fit: tuple[float, float]) -> float:
        return float(np.mean((fit[0] * chances ** fit[1] - right) ** 2))

    return min(
        product((n / 100 for n in range(50, 101)), (n / 20 for n in range(4, 41))), key=error
    )


def agrees(parsed: ParsedName, label: LabelledName) -> bool:
    """Whether a name is read as its label reads it, whatever the transcriptions."""
    pattern = "".join(
        ".+" if part.role is Role.SPECIFIC else re.escape(part.renderings[0])
        for part in parsed.parts
    )
    by_sound = {part.text.lower() for part in parsed.parts if part.role is Role.SPECIFIC}
    translated = (
        label.name.words[word].text.lower()
        for part in label.parts
        if part.reading in (Reading.MEANING, Reading.LATIN)
        for word in range(part.start, part.end)
    )
    pattern = re.sub(r"(\.\+)+", ".+", pattern)
    return by_sound.isdisjoint(translated) and bool(re.fullmatch(pattern, label.chinese))


def _as_other_files_have_it(label: LabelledName) -> LabelledName:
    """Some names lose their OpenStreetMap tag, since many files have a plain category or none."""
    name, gained = label.name, label.gained
    lot = zlib.crc32(name.name.encode()[::-1]) % 16
    if lot == 0 and not gained:
        name = name._replace(kind="", category="", group="")
    elif lot < 3 and (not gained or gained_generic(name.category)[0]):
        name = name._replace(kind=name.category)
    return label._replace(name=name)


def _lattices(labels: Sequence[LabelledName], public: PublicWords) -> Iterator[_Lattice]:
    """Each name is read with the senses of the other folds, so that new words look as in use."""
    folds = [zlib.crc32(label.name.name.lower().encode()) % _FOLDS for label in labels]
    for fold in range(_FOLDS):
        others = (label for label, own in zip(labels, folds, strict=True) if own != fold)
        dictionary = dictionary_of(public, others)
        for label in (label for label, own in zip(labels, folds, strict=True) if own == fold):
            edges = edges_of(label.name, dictionary)
            yield _Lattice(label, Context(label.name, dictionary), edges, right_edges(label, edges))


def _add_lattice(examples: Examples, lattice: _Lattice) -> None:
    """A node is a position between words, with the tag of the phrase that ends there."""
    context, count = lattice.context, len(lattice.label.name.words)
    examples.begin(lattice.importance)
    tags_ending: dict[int, dict[str, None]] = defaultdict(dict, {0: {START: None}})
    spans: dict[tuple[int, int, str], int] = {}
    steps: dict[tuple[str, str], int] = {}
    for edge in lattice.edges:
        start, end, tag = edge.start, edge.end, edge.tag
        if (start, end, tag) not in spans:
            spans[start, end, tag] = examples.term(context.of_span(start, end), tag)
        terms = [spans[start, end, tag]]
        if edge.sense.source:
            terms.append(examples.term(context.of_sense(edge)))
        tags_ending[end][tag] = None
        for previous in tags_ending[start]:
            if (previous, tag) not in steps:
                steps[previous, tag] = examples.term(context.of_step(previous), tag)
            source = (start, previous) if start else "first"
            target = (end, tag) if end < count else "last"
            right = edge in lattice.right
            examples.arc(source, target, start, [*terms, steps[previous, tag]], right)


def _part_at(label: LabelledName, word: int) -> LabelledPart:
    return next(part for part in label.parts if word < part.end)


def _place(label: LabelledName, phrase: Phrase) -> int:
    words = range(phrase[0].start, phrase[-1].end)
    return max(_part_at(label, word).place for word in words)


def _add_yes_or_no(examples: Examples, lattice: _Lattice, features: list[str], yes: bool) -> None:
    examples.choice([(features, yes), ([], not yes)], lattice.importance)


def _add_order(examples: Examples, lattice: _Lattice, phrases: list[Phrase]) -> None:
    places = [_place(lattice.label, phrase) for phrase in phrases[:MOST_PHRASES]]
    for first, second in combinations(range(len(places)), 2):
        if min(places[first], places[second]) >= 0:
            features = lattice.context.of_pair(phrases, first, second)
            _add_yes_or_no(examples, lattice, features, places[first] > places[second])


def _add_dots(examples: Examples, lattice: _Lattice, path: list[Edge]) -> None:
    label = lattice.label
    for left, right in pairwise(edge for edge in path if not is_initial(label.name, edge)):
        if may_take_dot(label.name, left, right):
            part = _part_at(label, left.end - 1)
            dotted = right.start < part.end and "·" in part.chinese
            features = lattice.context.of_gap(left.end - 1, right.start)
            _add_yes_or_no(examples, lattice, features, dotted)


def _add_gain(examples: Examples, lattice: _Lattice, phrases: list[Phrase], tagger: Tagger) -> None:
    label, generics = lattice.label, tagger.generics_for(lattice.label.name)
    ordered = sorted(phrases, key=lambda phrase: _place(label, phrase))
    last = ordered[-1][-1].chinese
    # A sense that lacks the generic of the label's sense (牙科 for 牙科诊所) should gain it.
    wanted = label.gained or label.ordered[-1].chinese.rpartition(last or "\0")[2] * bool(last)
    if not generics or (wanted and wanted not in generics):
        return
    options = [
        (lattice.context.of_gain(ordered, generic, rank), generic == wanted)
        for rank, generic in enumerate(generics)
    ]
    examples.choice([([], not wanted), *options], lattice.importance)


def _gained_generics(labels: Sequence[LabelledName]) -> dict[str, list[str]]:
    """The generics that names of each kind often gain."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        if label.gained:
            counts[label.name.kind][label.gained] += 1
    return {
        kind: [text for text, n in own.most_common(_MOST_GENERICS) if 8 * n > own.total()]
        for kind, own in counts.items()
    }

"""A trained compact model, taught one user's approved names."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from yiming.engines.compact import SHIPPED, CompactEngine
from yiming.engines.compact.vocabulary import HINT, SPECIAL_TOKENS, Vocabulary
from yiming.engines.manifest import read_manifest
from yiming.errors import InputError
from yiming.names.prompts import Query
from yiming.training.compact import synthesis
from yiming.training.compact.batches import Example, build_vocabularies
from yiming.training.compact.cleaning import Word, approved_words
from yiming.training.compact.conversion import import_network, read_shortlist
from yiming.training.compact.mixture import by_share, recorded_words, whole_names
from yiming.training.compact.model import Model, prepare_folder
from yiming.training.compact.network import new_network
from yiming.training.compact.settings import ADAPTATION, Schedule, Shape
from yiming.training.pairs import Pair
from yiming.training.scoring import BeforeAndAfter, composed_answers, scores

_REPLAYED = 6000


def adapt_to_pairs(
    train: Sequence[Pair],
    dev: Sequence[Pair],
    folder: Path,
    *,
    base: Path = SHIPPED,
    schedule: Schedule = ADAPTATION,
) -> BeforeAndAfter:
    """Go on training the model in `base` on `train`, into `folder`.

    So that it does not forget, it is also trained on its own answers for other words. The
    result has no stored answers, which would hide the new style.
    """
    if read_manifest(base)["kind"] != "compact":
        raise InputError(f"{base} is not a compact model; only those can be adapted")
    prepare_folder(folder)
    engine = CompactEngine(base)
    standard = synthesis.standard_transcriptions()
    words = approved_words(train, standard[::3])
    if not words:
        raise InputError("no name in the table has a transcribed specific; use it as a --glossary")
    random = Random(schedule.seed)
    taught = {word.text for word in words}
    others = [text for text, _ in random.sample(standard, _REPLAYED) if text not in taught]
    queries = [Query(text, country=random.choice(words).country) for text in others]
    replayed = [
        Word(query.name, query.country, candidates[0].text)
        for query, candidates in zip(queries, engine.answer(queries), strict=True)
    ]
    composer = synthesis.Composer(words + replayed, random)
    examples = by_share(
        (recorded_words(words), 55),
        (recorded_words(replayed), 35),
        (whole_names(train, words, {pair.query.country for pair in train}), 4),
        (composer.ordinary_names(_REPLAYED), 3),
        (composer.derived_names(_REPLAYED), 3),
    )
    _extended(engine, examples, sorted(taught), schedule).train(examples, dev, folder, schedule)
    engines = (engine, CompactEngine(folder))
    before, after = (scores(composed_answers(each, dev), dev) if dev else {} for each in engines)
    return BeforeAndAfter(len(dev), before, after)


def _extended(
    engine: CompactEngine, examples: Sequence[Example], words: Sequence[str], schedule: Schedule
) -> Model:
    """The engine's model, with room for the words and characters that are new to it."""
    old = engine.runtime.vocabulary
    hints = HINT in old.ids
    new, characters = build_vocabularies(examples, words, old.variant, old.countries, hints)
    source = Vocabulary(old.ids | new.ids, old.variant, old.countries)
    written = json.loads((engine.folder / "target_vocabulary.json").read_bytes())
    target = list(dict.fromkeys([*written, *characters]))
    shape = Shape(**engine.manifest["shape"])
    network = new_network(shape, len(source.ids), len(target), schedule)
    import_network(network, engine.folder)
    shortlist = read_shortlist(engine.folder) or set(written[len(SPECIAL_TOKENS) :])
    return Model(network, source, target, engine.manifest["ranking"], shortlist)

"""The place-name paper's own method: LoRA on a language model, with its prompts."""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from yiming.engines.compact import CompactEngine
from yiming.engines.llm import CHINESE_SAMPLE, LanguageModelEngine, open_language_model
from yiming.engines.llm.examples import Approved, SimilarNames
from yiming.engines.llm.prompt import prompt_text
from yiming.engines.manifest import write_manifest
from yiming.errors import InputError, require_extra
from yiming.formats.files import AnyPath
from yiming.llm import Backend
from yiming.llm.lora import LoraSettings, PromptAndAnswer, train_lora
from yiming.llm.lora_run import LoraRun
from yiming.names.parsing import name_key, parse_name
from yiming.names.prompts import DEFAULT_VARIANT, Query, Variant
from yiming.names.records import Place
from yiming.names.renderings import specifics_in
from yiming.training.pairs import Pair, read_pairs, read_train_and_dev, split_pairs
from yiming.training.scoring import (
    as_asked,
    composed_answers,
    in_words,
    scores,
    translations,
    whole_answers,
)
from yiming.translator import Translator
from yiming.translator.likeness import sounds_like

DEFAULT_BASE = "Qwen/Qwen3-4B-Instruct-2507"
_FOR_CHATGLM = LoraSettings(epochs=15, batch_size=4)
_FOR_BART = LoraSettings(epochs=40, batch_size=32)
_MOST_DEV_NAMES = 200


class HeldOutScores(NamedTuple):
    """Each system's mean scores on some held-out names."""

    names: int
    systems: dict[str, dict[str, float]]

    def __str__(self) -> str:
        lines = (f"{system}: {in_words(means)}" for system, means in self.systems.items())
        return "\n".join([f"On {self.names:,} held-out names", *lines])


def train_language_model(
    tables: AnyPath | Sequence[AnyPath],
    folder: AnyPath,
    *,
    base: str = DEFAULT_BASE,
    dev: AnyPath | None = None,
    test: AnyPath | None = None,
    variant: str | None = None,
    shots: int = 0,
    encoding: str | None = None,
    **settings: float | None,
) -> HeldOutScores:
    """Tune a language model on tables of approved names, as `yiming train lora` does.

    `settings` are those of `LoraSettings`, such as `epochs`, `batch_size` and `minutes`.

    >>> train_language_model("examples/approved.csv", "my-model", minutes=30)  # doctest: +SKIP
    """
    paths = [Path(tables)] if isinstance(tables, str | PathLike) else list(map(Path, tables))
    prompts = Variant.parse(variant) if variant else None
    train, dev_pairs, test_pairs = read_splits(
        paths, Path(dev) if dev else None, Path(test) if test else None, encoding=encoding
    )
    chosen = paper_settings(base, **settings)
    tune_language_model(
        train, dev_pairs, Path(folder), base=base, variant=prompts, shots=shots, settings=chosen
    )
    compared = compare_engines(Path(folder), test_pairs) if test_pairs else {}
    return HeldOutScores(len(test_pairs), compared)


def read_splits(
    tables: Sequence[Path],
    dev: Path | None = None,
    test: Path | None = None,
    *,
    encoding: str | None = None,
) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """Train, dev and test pairs: as given, as a `split` column marks them, or else 8:1:1."""
    train, dev_pairs = read_train_and_dev(tables, dev, encoding=encoding)
    if test:
        return train, dev_pairs, read_pairs(test, encoding=encoding)
    rows = (pair for table in tables for pair in read_pairs(table, encoding=encoding))
    if (marked := [pair for pair in rows if pair.split == "test"]) or dev:
        return train, dev_pairs, marked
    most, more, held_out = split_pairs(train)
    return most + more, dev_pairs, held_out


def paper_settings(base: str, **changes: Any) -> LoraSettings:
    """The paper's epochs and batch size for this kind of model, with any `changes` but None."""
    require_extra("models", "torch", "transformers", "peft")
    from yiming.llm.local import is_encoder_decoder

    paper = _FOR_BART if is_encoder_decoder(base) else _FOR_CHATGLM
    return replace(paper, **{name: value for name, value in changes.items() if value is not None})


def tune_language_model(
    train: Sequence[Pair],
    dev: Sequence[Pair],
    folder: Path,
    *,
    base: str = DEFAULT_BASE,
    variant: Variant | None = None,
    shots: int = 0,
    settings: LoraSettings | None = None,
) -> LoraRun:
    """Train an engine into `folder`, keeping the adapter with the best BLEU-2 on `dev`.

    The default variant has the derived-name fields only if `train` has names to learn them from.
    """
    if shots < 0:
        raise InputError(f"shots is {shots}; give 0 or more")
    derives = any(pair.query.derivation for pair in train)
    prompts = variant or (DEFAULT_VARIANT if derives else Variant())
    sample = random.Random(0).sample(dev, min(len(dev), _MOST_DEV_NAMES))

    def dev_score(backend: Backend) -> float:
        engine = LanguageModelEngine(backend, prompts, _approved(train), shots)
        return scores(whole_answers(engine, sample), sample)["bleu2"]

    state = train_lora(
        base,
        training_examples(train, prompts, shots),
        folder,
        settings or paper_settings(base),
        dev_score=dev_score if sample else None,
        must_write=CHINESE_SAMPLE,
    )
    irregular = {
        word.name: chinese
        for word, (chinese, _) in _usual_renderings(train).items()
        if not sounds_like(chinese, word.name, word.country)
    }
    write_manifest(
        folder, "lora", base=base, variant=str(prompts), shots=shots, irregular=irregular
    )
    return state


def training_examples(
    pairs: Sequence[Pair], variant: Variant, shots: int = 0
) -> list[PromptAndAnswer]:
    """Both things that the translator asks: each whole name, and each specific word alone."""
    # A name's examples come from the other half of the table, so none gives its answer away.
    others = [
        SimilarNames(_approved([pair for pair in pairs if shots and _half(pair) != half]), shots)
        for half in (0, 1)
    ]
    names: set[PromptAndAnswer] = set()
    for pair in pairs:
        query, half = as_asked(pair.query), _half(pair)
        names.add(
            PromptAndAnswer(
                prompt_text(query, variant, others[half].like(query)), pair.references[0]
            )
        )
    for word, (chinese, half) in _usual_renderings(pairs).items():
        names.add(PromptAndAnswer(prompt_text(word, variant, others[half].like(word)), chinese))
    return sorted(names)


def _usual_renderings(pairs: Sequence[Pair]) -> dict[Query, tuple[str, int]]:
    """Each specific word's commonest Chinese, with the half of the table that it comes from."""
    words: dict[Query, Counter[tuple[str, int]]] = defaultdict(Counter)
    for pair in pairs:
        for word, chinese in _specifics(pair):
            words[word][chinese, _half(pair)] += pair.support
    return {word: max(sorted(found), key=found.__getitem__) for word, found in words.items()}


def _approved(pairs: Sequence[Pair]) -> list[Approved]:
    return [(Place(*pair.query[:3]), pair.references[0]) for pair in pairs]


def compare_engines(folder: Path, test: Sequence[Pair]) -> dict[str, dict[str, float]]:
    """Scores on `test` of the engine in `folder`, and of the compact one that it has to beat."""
    engine = open_language_model(folder)
    tuned = Translator(engine, use_gazetteer=False, whole_names=True)
    answers = {
        "tuned, its own answers": whole_answers(engine, test),
        "tuned, checked": [each.name_zh for each in translations(tuned, test)],
        "compact": composed_answers(CompactEngine(), test),
    }
    return {system: scores(texts, test) for system, texts in answers.items()}


def _half(pair: Pair) -> int:
    return zlib.crc32(name_key(pair.query.name).encode()) % 2


def _specifics(pair: Pair) -> Iterator[tuple[Query, str]]:
    """The words whose share of the Chinese is certain, and owed to no origin or local meaning."""
    name, category, country, derivation, note, *_ = pair.query
    if not (derivation or note):
        parts = parse_name(name, category, country).parts
        for words, chinese in specifics_in(pair.references[0], parts) or ():
            if len(words) == 1:
                yield Query(words[0], country=country), chinese

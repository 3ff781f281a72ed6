"""LoRA with the paper's Base and CLS_rd prompts for the same time each, beside the untuned model.

Run it again to resume: training goes on from its checkpoint, and answers come from the cache.
"""

import argparse
import logging
import random
from pathlib import Path

from yiming.engines.llm import open_language_model
from yiming.llm.lora import LoraSettings
from yiming.names.prompts import Variant
from yiming.progress import log
from yiming.training.ablation.results import measure, to_markdown
from yiming.training.lora import tune_language_model
from yiming.training.pairs import read_pairs
from yiming.training.scoring import whole_answers

COUNTRIES = {"US", "GB", "CA", "AU", "NZ", "IE"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a folder for the adapters")
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--variants", nargs="+", default=["Base", "CLS_rd"])
    parser.add_argument("--minutes", type=float, default=30, help="of training, for each variant")
    parser.add_argument("--names", type=int, help="score a sample of test.tsv, and skip dev.tsv")
    arguments = parser.parse_args()
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)

    recorded, dev, test = (
        read_pairs(arguments.data / "places" / f"{split}.tsv") for split in ("train", "dev", "test")
    )
    by_support = sorted(recorded, key=lambda pair: pair.support)
    train = list({p.query: p for p in by_support if p.query.country in COUNTRIES}.values())
    if arguments.names:
        dev, test = [], random.Random(0).sample(test, arguments.names)

    settings = LoraSettings(epochs=15, batch_size=8, learning_rate=1e-3, minutes=arguments.minutes)
    engines = {}
    for variant in map(Variant.parse, arguments.variants):
        folder = arguments.output / str(variant)
        state = tune_language_model(
            train, dev, folder, base=arguments.base, variant=variant, settings=settings
        )
        print(f"{variant}: {state.examples:,} examples seen, from {len(train):,} names")
        engines[str(variant)] = folder, variant
    engines["untuned"] = f"hf:{arguments.base}", Variant()

    answers = {
        system: whole_answers(open_language_model(spec, variant=variant), test)
        for system, (spec, variant) in engines.items()
    }
    print(to_markdown([measure("LoRA", list(answers.items()), test)]))
    for system, texts in answers.items():
        print(f"{system}: {sum(map(bool, texts)):,} replies were Chinese names")


if __name__ == "__main__":
    main()

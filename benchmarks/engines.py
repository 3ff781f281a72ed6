"""Names a second for each engine on the same whole names, and for a plain loop over `generate`.

Loading is not timed and nothing is cached. The loop has the same weights, prompts and token limit.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoModelForCausalLM

from yiming.engines.compact import CompactEngine
from yiming.engines.llm import MAX_TOKENS, open_language_model
from yiming.engines.rules import RulesEngine
from yiming.training.pairs import read_pairs
from yiming.training.scoring import as_asked, composed_answers, whole_answers


def measured(
    clock: Callable[[], float], label: str, names: int, work: Callable[[], list[str]]
) -> list[str]:
    started = clock()
    answers = work()
    print(f"{label}: {names / (clock() - started):,.2f} names/s", flush=True)
    return answers


def plain_loop(network, tokenizer, prompts: list[str]) -> list[str]:
    answers = []
    for prompt in prompts:
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, return_tensors="pt"
        )
        output = network.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)
        written = output[0, inputs["input_ids"].shape[1] :]
        answers.append(tokenizer.decode(written, skip_special_tokens=True).strip())
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", required=True, help="hf:MODEL or a trained folder; causal")
    parser.add_argument("--served", nargs=2, metavar=("MODEL", "URL"))
    parser.add_argument("--names", type=int, default=256)
    parser.add_argument(
        "--loop-names", type=int, default=32, help="how many the loop and server get"
    )
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    arguments = parser.parse_args()
    if arguments.served and arguments.cpu_time:
        parser.error("a server's work is not this process's CPU time")
    timed = partial(measured, time.process_time if arguments.cpu_time else time.perf_counter)
    pairs = read_pairs(arguments.data / "places" / "test.tsv")
    pairs, spare = random.Random(0).sample(pairs, arguments.names), pairs[:2]

    for label, engine in (("rules", RulesEngine()), ("compact", CompactEngine())):
        composed_answers(engine, spare)
        timed(label, len(pairs), partial(composed_answers, engine, pairs))

    engine = open_language_model(arguments.model)
    engine.backend.cache = None
    whole_answers(engine, spare)
    timed(arguments.model, len(pairs), partial(whole_answers, engine, pairs))

    prompts = [engine.prompt(as_asked(pair.query)) for pair in pairs[: arguments.loop_names]]
    batched = [reply.text for reply in engine.backend.complete(prompts, max_tokens=MAX_TOKENS)]
    for dtype in (torch.float32, torch.bfloat16):
        if arguments.model.startswith("hf:"):
            network = AutoModelForCausalLM.from_pretrained(arguments.model[3:], dtype=dtype)
        else:
            network = AutoPeftModelForCausalLM.from_pretrained(arguments.model, dtype=dtype)
            network = network.merge_and_unload()
        loop = partial(plain_loop, network, engine.backend.tokenizer)
        loop(prompts[:1])
        looped = timed(f"generate in a loop, {dtype}", len(prompts), partial(loop, prompts))
        print(f"  the same reply for {sum(map(str.__eq__, looped, batched))} of {len(prompts)}")

    if arguments.served:
        model, url = arguments.served
        served = open_language_model(f"openai:{model}", base_url=url, variant=engine.variant)
        served.backend.cache = None
        some = pairs[: arguments.loop_names]
        timed(f"openai:{model}", len(some), partial(whole_answers, served, some))


if __name__ == "__main__":
    main()

"""Accuracy of the engines beside Phonetisaurus, and how far the confidence can be trusted.

python benchmarks/accuracy.py --data DATA [--split dev] [--engine DIR]
"""

import argparse
from pathlib import Path
from statistics import fmean

import phonetisaurus_peer

from yiming import Translator
from yiming.engines.choice import choose_engine
from yiming.engines.rules import RulesEngine
from yiming.training.pairs import read_pairs
from yiming.training.scoring import composed_answers, scores, translations, whole_answers


def row(*cells):
    print("| " + " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells) + " |")


def compare(engine, data, pairs):
    model = phonetisaurus_peer.trained(data)
    cases = read_pairs(Path(__file__).with_name("standard-cases.tsv"))
    unseen, generic = ([p for p in pairs if p.split == name] for name in ("unseen", "generic"))

    def peer(some):
        return phonetisaurus_peer.transcribe([pair.query.name for pair in some], model)

    def by_default(chosen):
        return lambda some: [each.name_zh for each in translations(Translator(chosen), some)]

    def whole(some):
        return whole_answers(engine, some)

    systems = {
        "Phonetisaurus": (peer, peer),
        "rules": (lambda some: composed_answers(RulesEngine(), some), by_default("rules")),
        "compact, whole names": (whole, whole),
        "compact": (lambda some: composed_answers(engine, some), by_default(engine)),
        "compact, with the gazetteer": (by_default(engine), by_default(engine)),
    }
    row("System", "unseen exact", "generic exact", "generic BLEU-2", "standard cases")
    for name, (bare, default) in systems.items():
        towns, others = (scores(bare(some), some) for some in (unseen, generic))
        standard = scores(default(cases), cases)
        row(name, towns["exact"], others["exact"], others["bleu2"], standard["exact"])


def calibration(translator, pairs):
    results = list(zip(translations(translator, pairs), pairs, strict=True))
    row("zh_conf", "Names", "Mean zh_conf", "Right, %", "Right or in zh_alts, %")
    for low, high in ((0.0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 1.01)):
        if band := [(each, pair) for each, pair in results if low <= each.confidence < high]:
            row(
                f"{low} to {min(high, 1)}",
                len(band),
                f"{fmean(each.confidence for each, _ in band):.2f}",
                100 * fmean(each.name_zh in pair.references for each, pair in band),
                100
                * fmean(not {e.name_zh, *e.alternatives}.isdisjoint(p.references) for e, p in band),
            )


def street_words(engine):
    """Ordinary words, surnames and villages, which the recorded names hardly hold."""
    pairs = read_pairs(Path(__file__).with_name("street-words.tsv"))
    row("Street words", "Exact", "Mean confidence")
    for name, each in (("rules", RulesEngine()), ("compact", engine)):
        best = [found[0] for found in each.answer([pair.query for pair in pairs])]
        exact = scores([candidate.text for candidate in best], pairs)["exact"]
        row(name, exact, f"{fmean(candidate.probability for candidate in best):.2f}")


def derived(engine, pairs):
    alone = [pair._replace(query=pair.query._replace(derivation=None)) for pair in pairs]
    row("Derived names, exact", "With the origin", "Without")
    for name, answer in (
        ("composed (default)", composed_answers),
        ("whole, unforced", whole_answers),
    ):
        row(name, *(scores(answer(engine, some), some)["exact"] for some in (pairs, alone)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--engine", default="compact")
    arguments = parser.parse_args()
    engine = choose_engine(arguments.engine).engine
    pairs = read_pairs(arguments.data / f"places/{arguments.split}.tsv")
    compare(engine, arguments.data, pairs)
    for use_gazetteer in (True, False):
        print("\nWith the gazetteer" if use_gazetteer else "\nWithout the gazetteer")
        calibration(Translator(engine, use_gazetteer=use_gazetteer), pairs)
    print()
    street_words(engine)
    print()
    borrowed = read_pairs(arguments.data / "places/derived.tsv")
    derived(engine, [pair for pair in borrowed if pair.split == arguments.split])


if __name__ == "__main__":
    main()

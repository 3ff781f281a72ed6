"""`yiming score` beside sacrebleu and the organisers' scores, on the systems of WMT22.

python benchmarks/scoring.py --data DATA [--ter] PAIR...
"""

import argparse
import csv
import json
from functools import cache
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from yiming.evaluation.metrics.tokens import tokenizers
from yiming.evaluation.scoring import score
from yiming.formats import read_lines

Texts = dict[str, list[str]]


def load(data: Path, pair: str) -> tuple[Texts, Texts]:
    """The outputs of each system, and the references by the organisers' letters."""
    rows: dict[str, list[dict[str, str]]] = {}
    for row in map(json.loads, read_lines(data / "mt" / "wmt22-outputs.jsonl.gz")):
        if f"{row['src_lang']}-{row['tgt_lang']}" == pair:
            rows.setdefault(row["system"], []).append(row)
    first = next(iter(rows.values()))
    columns = {"A": "ref", "B": "ref_b"}
    references = {k: [row[c] for row in first] for k, c in columns.items() if c in first[0]}
    return {system: [row["hyp"] for row in own] for system, own in rows.items()}, references


def equal(data: Path, pair: str, with_ter: bool) -> None:
    systems, references = load(data, pair)
    language = pair[-2:]
    lines = read_lines(data / "mt" / "wmt22-official-scores.tsv")
    official = [row for row in csv.DictReader(lines, delimiter="\t") if row["pair"] == pair]
    gaps = []
    # chrF takes the first of two equally good references, and the organisers' first is B.
    choices = {k: [v] for k, v in references.items()} | {"all": list(references.values())[::-1]}
    for letter, chosen in choices.items():
        tokenize = "char" if language == "ja" else None
        ours = score(systems, chosen, pair, metrics=["bleu", "chrf"], tokenize=tokenize).systems
        for row in official:
            name, _, against = row["metric"].partition("-")
            if against == letter and name in ours.get(row["system"], {}):
                gaps.append(abs(ours[row["system"]][name].score - float(row["score"])))
    print(f"{pair}: {len(gaps)} of the organisers' scores, largest difference {max(gaps):.1e}")

    ours = score(systems, references["A"], pair).systems
    peers = {
        "bleu": BLEU(trg_lang=language, references=[references["A"]]),
        "chrf": CHRF(references=[references["A"]]),
    }
    gap = max(
        abs(peer.corpus_score(outputs, None).score - ours[system][name].score)
        for system, outputs in systems.items()
        for name, peer in peers.items()
    )
    print(f"  BLEU and chrF of {len(systems)} systems, largest difference from sacrebleu {gap:.1e}")
    if with_ter:
        differing = sum(
            abs(peer_ter(hypothesis, reference, language) - value) > 1e-9
            for system, outputs in systems.items()
            for hypothesis, reference, value in zip(
                outputs, references["A"], ours[system]["ter"].segments, strict=True
            )
        )
        print(f"  segments whose TER differs from sacrebleu's: {differing}")


@cache
def peer_ter(hypothesis: str, reference: str, language: str) -> float:
    if language == "ja":  # sacrebleu cannot split kana, so it is given the tokens.
        split = tokenizers(language).ter_words
        hypothesis, reference = " ".join(split(hypothesis)), " ".join(split(reference))
        reference = " ".join(split(reference))
    peer = TER(normalized=language == "zh", asian_support=language == "zh")
    return float(peer.sentence_score(hypothesis, [reference]).score)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--ter", action="store_true", help="compare each segment's TER: slow")
    parser.add_argument("pairs", nargs="+")
    arguments = parser.parse_args()
    for chosen_pair in arguments.pairs:
        equal(arguments.data, chosen_pair, arguments.ter)

"""`yiming score` beside sacrebleu and the organisers' scores, on the systems of WMT22.

python benchmarks/scoring.py --data DATA [--ter] PAIR...
python benchmarks/scoring.py --catalogues DJANGO LANGUAGE...
"""

import argparse
import csv
import json
import random
import time
import unicodedata
from functools import cache
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from yiming.evaluation.localisation import read_messages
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


def equal_on_catalogues(folder: Path, language: str) -> None:
    """A project's translations are the references, and seeded edits of them the outputs."""
    chance = random.Random(0)
    paths = sorted(folder.glob(f"**/{language}/LC_MESSAGES/*.po"))
    texts = (entry.text for path in paths for entry in read_messages(path))
    references = [unicodedata.normalize("NFC", " ".join(t.split())) for t in texts if t.strip()]
    pool = " ".join(references).split()
    outputs = []
    for words in map(str.split, references):
        words = [chance.choice(pool) if chance.random() < 0.2 else word for word in words]
        cut = chance.randrange(len(words))
        outputs.append(" ".join(words[cut:] + words[:cut] if chance.random() < 0.3 else words))
    started = time.process_time()
    ours = score(outputs, references, language).systems["system"]
    between = time.process_time()
    peers = {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}
    theirs = {name: peer.corpus_score(outputs, [references]).score for name, peer in peers.items()}
    times = f"{between - started:.2f} s against {time.process_time() - between:.2f} s"
    gap = max(abs(ours[name].score - value) for name, value in theirs.items())
    print(f"{language}: {len(outputs):,} segments, largest difference {gap:.1e}; {times}")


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
    inputs = parser.add_mutually_exclusive_group(required=True)
    inputs.add_argument("--data", type=Path)
    inputs.add_argument("--catalogues", type=Path, help="a folder of PO files, such as Django's")
    parser.add_argument("--ter", action="store_true", help="compare each segment's TER: slow")
    parser.add_argument("pairs", nargs="+", help="with --catalogues, target languages")
    arguments = parser.parse_args()
    for chosen_pair in arguments.pairs:
        if arguments.catalogues:
            equal_on_catalogues(arguments.catalogues, chosen_pair)
        else:
            equal(arguments.data, chosen_pair, arguments.ter)

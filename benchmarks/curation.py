"""`curate clean`: what it removes of good text and of planted faults, and its speed.

python benchmarks/curation.py accuracy --data DATA [--embeddings --every 10]
python benchmarks/curation.py million --data DATA [--pairs 1000000]
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl
from timing.texts import raw_pairs, read
from timing.timer import YIMING, run

from yiming.evaluation.curation.cleaning import clean
from yiming.formats import Table


def accuracy(options: argparse.Namespace) -> None:
    news = read(options.data, "ntrex").filter(pl.col("seg") % options.every == 0)
    print("pair, share of human translations removed, rows masked, reasons")
    for (language,), part in news.group_by("tgt_lang", maintain_order=True):
        cleaned = clean(Table(part), embeddings=options.embeddings)
        print(
            f"en-{language} {len(cleaned.removed) / len(part):.2%}", cleaned.masked, cleaned.reasons
        )
    for language, other in (("de", "fr"), ("zh", "ja")):
        part, foreign = news.filter(tgt_lang=language), news.filter(tgt_lang=other)["ref"]
        faults = {"the next line": part["ref"].shift(-1, fill_value=part["ref"][0]), other: foreign}
        for name, references in faults.items():
            cleaned = clean(Table(part.with_columns(ref=references)), embeddings=options.embeddings)
            print(f"en-{language} with {name}: {len(cleaned.removed) / len(part):.1%} removed")


def million(options: argparse.Namespace) -> None:
    outputs = read(options.data, "wmt22-outputs").filter(src_lang="en", tgt_lang="de")
    parts = [outputs.select("src", ref="hyp"), read(options.data, "ntrex").filter(tgt_lang="de")]
    social = read(options.data, "rocs-outputs").filter(tgt_lang="de")
    parts.append(social.select(src="src_clean", ref="hyp_clean"))
    pairs = raw_pairs(pl.concat(part.select("src", "ref") for part in parts), options.pairs)
    with tempfile.TemporaryDirectory() as folder:
        raw, kept = Path(folder, "raw.jsonl"), Path(folder, "clean.jsonl")
        pairs.with_columns(src_lang=pl.lit("en"), tgt_lang=pl.lit("de")).write_ndjson(raw)
        usage = run(YIMING, "curate", "clean", "--no-embeddings", "-i", raw, "-o", kept)
        print(
            f"{len(pairs):,} pairs, {raw.stat().st_size / 1e6:.0f} MB: {usage.seconds:.0f} s, "
            f"{usage.cpu_seconds:.0f} s of CPU, {usage.megabytes:,.0f} MB"
        )


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (accuracy, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="take every nth sentence of NTREX")
    parser.add_argument("--pairs", type=int, default=1_000_000)
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)

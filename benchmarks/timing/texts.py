"""The translations that are timed, from WMT22's pairs other than English to German."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from timing.bench import Bench

SYSTEMS = ("Online-A", "Online-B", "Online-G", "Online-W")
PAIR = "ru-en"


@cache
def read(data: Path, name: str) -> pl.DataFrame:
    return pl.read_ndjson(data / "mt" / f"{name}.jsonl.gz", infer_schema_length=None)


def write_sample(bench: Bench, frame: pl.DataFrame, name: str, small: int, large: int) -> None:
    for folder, size in bench.counts(small, large):
        frame.sample(size, seed=0).write_ndjson(folder / name)


def outputs(bench: Bench) -> pl.DataFrame:
    rows = read(bench.data, "wmt22-outputs").filter(pl.col("tgt_lang") != "de")
    return rows.select("src", "hyp", "ref", "src_lang", "tgt_lang")


def write_test_set(bench: Bench, small: int, large: int) -> None:
    """A text file each for the source, the reference and the systems; and outputs.jsonl."""
    rows = read(bench.data, "wmt22-outputs").filter(pl.col("system").is_in(SYSTEMS), src_lang="ru")
    for folder, size in bench.counts(small, large):
        part = rows.filter(pl.col("seg").rank("dense") <= size).sort("seg")
        part.select("system", "src", "hyp").write_ndjson(folder / "outputs.jsonl")
        files = {system: part.filter(system=system)["hyp"] for system in SYSTEMS}
        files |= {side: part.filter(system=SYSTEMS[0])[side] for side in ("src", "ref")}
        for name, lines in files.items():
            (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def raw_pairs(pool: pl.DataFrame, size: int) -> pl.DataFrame:
    """Each pair joins two real ones; one in ten has markup, and one in fifty a number to mask."""
    pool = pool.select("src", "ref").unique(maintain_order=True)
    pool = pool.filter(pl.col("src").str.len_chars() < 120)
    first, second = (
        pool[at] for at in np.random.default_rng(0).integers(len(pool), size=(2, size))
    )
    row = pl.int_range(pl.len())
    return pl.DataFrame({side: first[side] + " " + second[side] for side in pool.columns}).select(
        pl.when(row % 10 == 0)
        .then(pl.format("<p>{}</p> 😍 https://shop.example/{}", pl.col(side), row))
        .when(row % 50 == 1)
        .then(pl.format("{} Tel. +49 30 {}", pl.col(side), row + 20_000_001))
        .otherwise(side)
        .alias(side)
        for side in pool.columns
    )

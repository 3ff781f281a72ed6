"""Scores, checks, quality models, suites and curation."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from timing import texts
from timing.bench import Bench, Row, command_cells, task
from timing.texts import PAIR, SYSTEMS
from yiming.evaluation.encoders.conversion import converted_model
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, LABSE_LAYERS

ROWS = (
    "from yiming.evaluation.rows import rows_of; from yiming.formats import read_table; "
    "rows = rows_of(read_table('{}'))"
)
LABSE = f"""
import json, torch
from sentence_transformers import SentenceTransformer
rows = [json.loads(line) for line in open('few.jsonl', encoding='utf-8')]
model = SentenceTransformer(
    '{DEFAULT_ENCODER}', device='cpu', model_kwargs=dict(dtype=torch.bfloat16)
)"""
SACREBLEU_NAMES = {"bleu": "BLEU", "chrf": "chrF2", "ter": "TER"}


def score(bench: Bench) -> Iterator[Row]:
    texts.write_test_set(bench, 100, 2000)
    files = [f"{system}.txt" for system in SYSTEMS]
    ours = bench.runs(f"score --ref ref.txt --hyp {' --hyp '.join(files)} --lang {PAIR} --json")
    call = f"score_files({files}, ['ref.txt'], '{PAIR}')"
    python = bench.python("from yiming import score_files", call)
    yield task("BLEU, chrF and TER of four systems", command_cells(ours), python)
    options = f"ref.txt -i {' '.join(files)} -m bleu chrf ter -l {PAIR} -w 8 -f json"
    theirs = bench.runs(options, Path(sys.executable).with_name("sacrebleu"))
    scores = json.loads(ours[-1].output)["systems"]
    for row in json.loads(theirs[-1].output):
        for name, label in SACREBLEU_NAMES.items():
            if abs(float(row[label]) - scores[row["system"]][name]["score"]) > 1e-6:
                raise SystemExit(f"the {label} of {row['system']} is not sacrebleu's")
    yield task("The same, by sacrebleu, without intervals or tests", command_cells(theirs))


def check(bench: Bench) -> Iterator[Row]:
    _convert_encoder()
    texts.write_sample(bench, texts.outputs(bench), "many.jsonl", 100, 20_000)
    texts.write_sample(bench, texts.outputs(bench), "few.jsonl", 20, 250)
    setup = f"{ROWS}; from yiming.evaluation.hallucination import check"
    yield task(
        "Without embeddings",
        bench.command("check -i many.jsonl -o out.jsonl --no-embeddings"),
        bench.python(setup.format("many.jsonl"), "check(rows, embeddings=False)"),
    )
    yield task(
        "With embeddings",
        bench.command("check -i few.jsonl -o out.jsonl"),
        bench.python(setup.format("few.jsonl"), "check(rows)"),
    )
    call = "model.encode([row[side] for row in rows for side in ('src', 'hyp')])"
    yield task("sentence-transformers' LaBSE in bf16, encoding alone", bench.python(LABSE, call))


def mos(bench: Bench) -> Iterator[Row]:
    _convert_encoder()
    texts.write_sample(bench, texts.outputs(bench), "few.jsonl", 20, 250)
    ratings = texts.read(bench.data, "wmt22-ratings").drop("split").filter(src_lang="ja")
    texts.write_sample(bench, ratings, "ratings.jsonl", 60, 250)
    setup = f"{ROWS.format('few.jsonl')}; import yiming.evaluation.mos as mos"
    yield task(
        "`predict`",
        bench.command("mos predict -i few.jsonl -o out.jsonl"),
        bench.python(setup, "mos.predict_mos(rows)"),
    )
    call = "mos.train_mos(mos.read_ratings(Path('ratings.jsonl'), mos.Scale(0, 100)), Path('own'))"
    yield task(
        "`train`",
        bench.command("mos train -i ratings.jsonl -o model --scale 0:100"),
        bench.python(setup, call),
    )


def suites(bench: Bench) -> Iterator[Row]:
    _convert_encoder()
    setup = "from yiming.evaluation.bench.run import BenchOptions, run_bench"
    for name, embeddings, sizes in (("with", True, (10, 50)), ("without", False, (100, 2000))):
        texts.write_test_set(bench, *sizes)
        bench.runs(f"curate import src.txt ref.txt -o {name}/suite.toml --lang {PAIR}")
        option = "" if embeddings else "--no-embeddings"
        options = f"BenchOptions(embeddings={embeddings}, fresh=True)"
        call = f"run_bench(['outputs.jsonl'], Path('{name}'), Path('own-results'), {options})"
        yield task(
            f"`run`, {name} embeddings",
            bench.command(f"bench run {name} -s outputs.jsonl --fresh {option}"),
            bench.python(setup, call),
        )
    setup = "from yiming import read_results, write_report"
    yield task(
        "`report`",
        bench.command("bench report -o report.html"),
        bench.python(setup, "write_report(read_results('bench-results'), 'own.html')"),
    )


def curate(bench: Bench) -> Iterator[Row]:
    pool = texts.outputs(bench).filter(src_lang="ru").select("src", ref="hyp")
    for folder, size in bench.counts(100, 10_000):
        pairs = texts.raw_pairs(pool, size)
        pairs.write_csv(folder / "raw.csv")
        pairs.head(max(100, size // 2)).write_csv(folder / "pairs.csv")
    ratings = texts.read(bench.data, "mlqe-ratings").filter(pl.col("src_lang").is_in(["en", "ru"]))
    texts.write_sample(bench, ratings, "rated.jsonl", 100, 10_000)
    setup = (
        "from yiming.evaluation.curation import steps; from yiming.evaluation.mos import Scale; "
        "raw, pairs, out = Path('raw.csv'), Path('pairs.csv'), Path('own.csv')"
    )
    lang = f"lang='{PAIR}'"
    for arguments, call in {
        f"import raw.csv -o out.csv --lang {PAIR}": f"import_files([raw], out, {lang})",
        f"clean -i raw.csv -o out.csv --lang {PAIR} --no-embeddings": (
            f"clean_file(raw, out, {lang}, embeddings=False)"
        ),
        f"perturb -i pairs.csv -o out.csv --lang {PAIR}": f"perturb_file(pairs, out, {lang})",
        f"assign -i pairs.csv -o sheets --lang {PAIR} --raters a,b,c": (
            f"assign_file(pairs, Path('own-sheets'), {lang}, raters=['a', 'b', 'c'])"
        ),
        "agree -i rated.jsonl -o out.csv --scale 0:100": (
            "agree_file(Path('rated.jsonl'), out, scale=Scale(0, 100))"
        ),
    }.items():
        command = bench.command(f"curate {arguments}")
        yield task(f"`{arguments.split()[0]}`", command, bench.python(setup, f"steps.{call}"))


def _convert_encoder() -> None:
    """What happens once on a machine is kept out of the times."""
    converted_model(DEFAULT_ENCODER, LABSE_LAYERS)

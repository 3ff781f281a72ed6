import json
import random

import numpy as np
import polars as pl
import pytest

from yiming.errors import InputError
from yiming.evaluation.curation import filters
from yiming.evaluation.curation.cleaning import clean
from yiming.evaluation.curation.duplicates import fingerprints, near_duplicates
from yiming.evaluation.curation.steps import clean_file
from yiming.formats import Table, read_table

JACKET = "This waterproof jacket has a warm lining and two deep pockets."
JACKE = "Diese wasserdichte Jacke hat ein warmes Futter und zwei tiefe Taschen."
ROWS = [
    (JACKET, JACKE, ""),
    (f"<p>1. {JACKET}</p> 😍", f"1. {JACKE} https://shop.example/7", "duplicate"),
    (JACKET.replace("has a", "has"), JACKE.upper(), "near-duplicate"),
    (JACKET, "Der regenfeste Anorak ist warm gefüttert und bietet viel Stauraum.", ""),
    ("Running shoes in size 42 for $59.90", "Laufschuhe in Größe 42 für 59,90 $", ""),
    ("Running shoes in size 43 for $59.90", "Laufschuhe in Größe 43 für 59,90 $", ""),
    ("iPhone 15 Pro", "iPhone 15 Pro", ""),
    ("We will send it to you today.", "We will send it to you today.", "wrong-language"),
    (
        "The parcel came late and wet.",
        "Le colis est arrivé en retard et mouillé.",
        "wrong-language",
    ),
    ("这件外套很暖和，我非常喜欢。", "Der Mantel ist warm, ich mag ihn sehr.", "wrong-language"),
    ("Thanks!", f"{JACKE} Sie ist in vielen Farben zu haben.", "misaligned"),
    ("It weighs 250 g and costs 19 euros.", "Lieferung in 3 bis 7 Tagen möglich.", "misaligned"),
    ("This fucking zip broke.", "Der Reißverschluss ist kaputt.", "toxic"),
    ("😍", "😍", "empty"),
    ("Soft wool", "", "empty"),
    ("long " * 2_001, "lang", "too-long"),
]


def table_of(rows):
    return Table.from_columns(
        dict(zip(("src", "ref", "expected"), zip(*rows, strict=True), strict=True))
    )


def test_every_row_is_kept_or_removed_for_its_reason():
    cleaned = clean(table_of(ROWS), lang="en-de", embeddings=False)
    assert cleaned.kept.texts("src") == [src for src, _, reason in ROWS if not reason]
    assert cleaned.removed.texts("reason") == [reason for _, _, reason in ROWS if reason]
    assert cleaned.removed.texts("detail")[0] == "repeats the table, row 1"
    again = clean(cleaned.kept, lang="en-de", embeddings=False)
    assert again.kept.records() == cleaned.kept.records()


def test_the_command_masks_both_files_and_keeps_other_columns(yiming, tmp_path):
    row = {"src": "Mail me at jo@example.org", "ref": ["Schreib an jo@example.org"], "sku": "007"}
    (tmp_path / "raw.jsonl").write_text(f"{json.dumps(row)}\n" * 2)
    arguments = ["-i", "raw.jsonl", "-o", "clean.jsonl", "--lang", "en-de", "--no-embeddings"]
    done = yiming("curate", "clean", *arguments, cwd=tmp_path)
    masked = {"src": "Mail me at [EMAIL]", "ref": ["Schreib an [EMAIL]"], "sku": "007"}
    assert read_table(tmp_path / "clean.jsonl").records() == [masked]
    [removed] = read_table(tmp_path / "clean.removed.jsonl").records()
    assert removed.items() >= (masked | {"found_at": "raw.jsonl, line 2"}).items()
    assert "kept 1 of 2 rows" in done.stderr


def test_sources_alone_and_outputs_of_several_systems_are_no_faults():
    sources = Table.from_columns({"src": [JACKET, "Soft wool", JACKET]})
    assert clean(sources, lang="en-de").reasons == {"duplicate": 1}
    outputs = Table.from_columns({"src": [JACKET] * 2, "hyp": [JACKE] * 2, "system": ["a", "b"]})
    assert clean(outputs, lang="en-de").reasons == {}


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "a.csv").write_text("src\nSoft wool\n")
    with pytest.raises(InputError, match="name another output"):
        clean_file(tmp_path / "a.csv", tmp_path / "a.csv", lang="en-de")


def test_meanings_catch_a_pair_of_the_right_length(labse):
    rows = [
        ROWS[0],
        ("The seller answered all my questions kindly.", "Das Kabel ist leider viel zu kurz.", ""),
    ]
    assert clean(table_of(rows), lang="en-de", embeddings=False).reasons == {}
    assert clean(table_of(rows), lang="en-de").reasons == {"misaligned": 1}


def test_a_foreign_row_is_found_after_the_vocabulary_is_learnt(monkeypatch):
    monkeypatch.setattr(filters, "_ROWS_PER_CHUNK", 5)
    rows = [(f"{JACKET} {n}", f"{JACKE} {n}", "") for n in range(12)] + [ROWS[8]]
    assert clean(table_of(rows), lang="en-de", embeddings=False).reasons == {"wrong-language": 1}


def test_near_duplicates_are_found_among_many_and_nothing_else_is():
    chance = random.Random(0)
    texts = ["".join(chance.choices("abcdefghжщю", k=60)) for _ in range(3_000)]
    texts += [f"{text[:30]}X{text[31:]}!" for text in texts[:100]] + ["", "?"]
    frame = pl.DataFrame({"src": texts}).with_columns(ref=pl.lit(""), variant=pl.lit(""))
    frame = frame.with_columns(row=np.arange(len(frame)), pair=pl.lit("en-de"))
    parts = frame.with_columns(fingerprints(frame)).iter_slices(2_000)
    expected = {3_000 + row: row for row in range(100)} | {3_101: 3_100}
    assert dict(near_duplicates(parts, np.array([2_000, len(frame)]))) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [("is safe", "is not safe"), ("is suitable", "is unsuitable"), ("in size S", "in size XXL"),
     ("in black", "in blank"), ("可以机洗", "不可以机洗"), ("for men", "for women")],
)  # fmt: skip
def test_a_word_that_changes_the_meaning_makes_no_duplicate(first, second):
    frame = pl.DataFrame(
        {"src": [f"{JACKET} {JACKET} It {end}" for end in (first, second, f"{first}!")]}
    )
    frame = frame.with_columns(
        ref=pl.lit(""), variant=pl.lit(""), pair=pl.lit(""), row=np.arange(3)
    )
    assert dict(near_duplicates([frame.with_columns(fingerprints(frame))], np.array([3]))) == {2: 0}


def test_human_translations_are_kept(shared_data):
    table = read_table(shared_data / "mt" / "ntrex.jsonl.gz")
    sample = table.take(range(0, len(table), 20))
    assert len(clean(sample, embeddings=False).removed) <= 0.02 * len(sample)

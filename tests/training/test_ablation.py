import pytest

from yiming.errors import InputError

pytest.importorskip("torch", reason="the models extra is not installed")

from yiming.training.ablation.running import ablate

PLAN = """
format = 1
train = ["pairs.csv"]
shape = { width = 64, encoder_layers = 1, decoder_layers = 1, feed_forward = 64 }
schedule = { steps = 60, batch = 32, rate = 1e-2, dropout = 0.0, halfway_share = 0.0 }

[[experiments]]
title = "Ordinary"
tests = ["pairs.csv"]
rows = [{ label = "pipeline", engine = "rules" }, { variant = "Base" }, { variant = "cls_rd" }]
"""


@pytest.fixture
def plan(tmp_path):
    pairs = (
        "name,name_zh,category\nLake Talquin,塔尔昆湖,lake\nBenton,本顿,town\nMarlow,马罗,town\n"
    )
    (tmp_path / "pairs.csv").write_text(pairs, encoding="utf-8")
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path / "plan.toml"


def test_variants_are_trained_once_and_scored_against_the_first_row(plan, tmp_path):
    [table] = ablate(plan, tmp_path / "out")
    rows = dict(table.rows)
    assert list(rows) == ["pipeline", "Base", "CLS_rd"]
    assert rows["pipeline"]["Lift"] == (0, 0, 0)
    assert rows["pipeline"]["Exact"].mean < 100
    for label in ("Base", "CLS_rd"):
        gain = rows[label]["BLEU-2"].mean - rows["pipeline"]["BLEU-2"].mean
        assert rows[label]["Lift"].mean == pytest.approx(gain)
        assert rows[label]["Exact"].mean > 50
    assert "| CLS_rd | " in (tmp_path / "out/results.md").read_text(encoding="utf-8")
    assert (tmp_path / "out/chart.png").read_bytes().startswith(b"\x89PNG")

    def made():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "out").glob("*/model.bin")}

    before = made()
    assert ablate(plan, tmp_path / "out") == [table]
    assert len(before) == 2
    assert made() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Base"', '"Basic"', "unknown prompt variant"),
        ("format = 1", "format = 2", "format"),
        ('engine = "rules"', 'base = "x"', "either an engine"),
        ("steps = 60", "steps = 0", "above 0"),
        ("steps = 60", "step = 60", "schedule.step: no such field; check the spelling$"),
        ("width = 64", "width = 62", "multiple of the heads"),
        ("dropout = 0.0", "dropout = 10", "between 0 and 1"),
    ],
)
def test_a_faulty_plan_stops_before_any_training(plan, tmp_path, old, new, message):
    plan.write_text(PLAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        ablate(plan, tmp_path / "out")
    assert not (tmp_path / "out").exists()

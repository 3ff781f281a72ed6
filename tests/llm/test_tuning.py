"""From a table of approved names to an engine, used from its folder and from a real server."""

import json
import shutil
import socket
import string
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

from yiming.cli import app
from yiming.engines.llm import open_language_model
from yiming.errors import InputError
from yiming.llm import open_backend
from yiming.names.prompts import Query, Variant
from yiming.training.lora import paper_settings, read_splits, training_examples, tune_language_model
from yiming.training.pairs import Pair
from yiming.translator import Translator

# None is what the rules or the compact model would write.
NAMES = {"Lake Talquin": "达琴湖", "Mount Musgrave": "墨格山", "Orbost Road": "欧博路"}


@pytest.fixture(scope="module")
def trained(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lora")
    table = folder / "names.csv"
    table.write_text("name,name_zh\n" + "\n".join(map(",".join, NAMES.items())), encoding="utf-8")
    (folder / "dev.csv").write_text("name,name_zh\nLake Talquin,达琴湖", encoding="utf-8")
    command = ["train", "lora", "-i", table, "--dev", folder / "dev.csv", "--test", table]
    command += ["-o", folder / "model", "--base", tiny_model(), "--variant", "Base"]
    command += ["--epochs", 60, "--batch", 6, "--learning-rate", 0.01]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        done = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    assert "its own answers: exact 100.0" in done.stdout
    assert "compact: exact 0.0" in done.stdout
    return folder / "model"


def test_a_tiny_model_learns_is_saved_and_translates(trained):
    translator = Translator(str(trained), use_gazetteer=False)
    for name, chinese in NAMES.items():
        translation = translator.translate(name)
        assert (translation.name_zh, translation.source, translation.flags) == (
            chinese,
            "model",
            (),
        )
    assert translator.translate("Talquin Road").name_zh == "达琴路"
    # It has only three answers for any word, and none of them sounds like this one.
    assert translator.translate("Winterby Road").source == "rules"
    assert str(open_language_model(f"hf:{trained}").variant) == "Base"
    manifest = json.loads((trained / "yiming.json").read_text())
    assert (manifest["kind"], manifest["variant"]) == ("lora", "Base")
    assert {path.suffix for path in trained.iterdir()} == {".json", ".safetensors"}


@pytest.fixture
def real_server(trained, tmp_path):
    """`transformers serve` on loopback, with the trained model merged into one folder."""
    model = open_backend(trained)
    model.network.save_pretrained(tmp_path / "merged")
    model.tokenizer.save_pretrained(tmp_path / "merged")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve"]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            for _ in range(600):
                assert process.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.3)
            yield f"openai:{tmp_path / 'merged'}", f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_a_real_server_gives_the_same_names(real_server):
    spec, url = real_server
    engine = open_language_model(spec, base_url=url, variant=Variant.parse("Base"))
    answers = engine.answer([Query(name, "road") for name in NAMES])
    assert [candidates[0].text for candidates in answers] == list(NAMES.values())


def test_a_tokenizer_that_cannot_write_chinese_is_refused(tiny_model, tmp_path):
    base = tiny_model(alphabet=string.ascii_letters)
    with pytest.raises(InputError, match="cannot write"):
        tune_language_model([Pair(Query("Bath"), ("巴斯",))], [], tmp_path / "out", base=str(base))
    assert not (tmp_path / "out").exists()
    with pytest.raises(InputError, match="cannot write Chinese"):
        open_language_model(f"hf:{base}")


def test_the_defaults_are_the_papers(tiny_model):
    for architecture, expected in {"llama": (15, 4), "bart": (40, 32)}.items():
        settings = paper_settings(str(tiny_model(architecture)), epochs=None)
        assert (settings.epochs, settings.batch_size) == expected


def test_examples_teach_names_and_words_without_giving_the_answer_away():
    pairs = [Pair(Query(name), (chinese,)) for name, chinese in NAMES.items()]
    taught = training_examples(pairs, Variant(), shots=3)
    assert {answer for _, answer in taught} == {*NAMES.values(), "达琴", "墨格", "欧博"}
    assert not any(answer in prompt for prompt, answer in taught)


def test_one_table_is_split_with_no_specific_on_two_sides(tmp_path):
    words = ["Tal" + "".join(letters) + "qua" for letters in product("aeiou", "bdgkmnpr", "aeiou")]
    rows = [f"{word} {generic},塔" for word in words for generic in ("Road", "Creek")]
    (tmp_path / "names.csv").write_text("\n".join(["name,name_zh", *rows]), encoding="utf-8")
    splits = read_splits([tmp_path / "names.csv"])
    sides = [{pair.query.name.split()[0] for pair in split} for split in splits]
    assert sum(map(len, sides)) == len(words)
    assert [len(side) / len(words) for side in sides] == pytest.approx([0.8, 0.1, 0.1], abs=0.06)


def test_an_adapter_of_version_0_1_loads(tiny_model, tmp_path):
    import torch
    from safetensors.torch import load_file

    base, folder = tiny_model(), tmp_path / "adapter"
    shutil.copytree(Path(__file__).parents[1] / "released" / "adapter", folder)
    config = json.loads((folder / "adapter_config.json").read_text())
    config["base_model_name_or_path"] = str(base)
    (folder / "adapter_config.json").write_text(json.dumps(config))
    engine = open_language_model(folder)
    assert str(engine.variant) == "Base"
    layer, stored = "model.layers.0.mlp.up_proj", load_file(folder / "adapter_model.safetensors")
    down, up = (stored[f"base_model.model.{layer}.lora_{side}.weight"] for side in "AB")
    before, after = (
        each.network.get_submodule(layer).weight for each in (open_backend(base), engine.backend)
    )
    torch.testing.assert_close(after - before, 2 * up @ down)

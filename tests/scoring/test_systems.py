"""Each kind of system, with real processes, a server on loopback and real tiny models."""

import json
import shlex
import sys

import pytest

from yiming.errors import InputError
from yiming.evaluation.systems import Request, SystemOptions, open_systems
from yiming.llm import AnswerCache

REQUESTS = [
    Request("a/1", "one $(touch pwned) {text}", "en", "de"),
    Request("a/2", "two\nlines", "en", "de"),
    Request("a/3", "三", "zh", "ja", "formal"),
]
SCRIPT = """
import os, sys
for line in sys.stdin:
    open("asked.log", "a", encoding="utf-8").write(line)
    if "two" in line and not os.path.exists("mended"):
        sys.exit("no model for this")
    print(os.environ["TGT_LANG"], line.strip().upper())
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ask(tmp_path):
    def ask(spec, requests=REQUESTS, **options):
        systems = open_systems(
            [spec], requests, SystemOptions(**options), AnswerCache(tmp_path / "cache")
        )
        return [
            reply.error or reply.text for system in systems.values() for reply in system(requests)
        ]

    return ask


def test_a_command_fails_only_the_line_at_fault_and_resumes(ask, tmp_path):
    script, log = tmp_path / "my system.py", tmp_path / "asked.log"
    script.write_text(SCRIPT)
    command = f"cmd:{shlex.join([sys.executable, '-S', str(script)])}"
    failure = "the command exited with status 1: no model for this"
    assert ask(command) == ["de ONE $(TOUCH PWNED) {TEXT}", failure, "ja 三"]
    assert not (tmp_path / "pwned").exists()

    (tmp_path / "mended").touch()
    log.unlink()
    assert ask(command)[1] == "de TWO LINES"
    assert log.read_text() == "two lines\n"

    script.write_text(SCRIPT.replace("upper()", "title( )"))
    assert ask(command)[1] == "de Two Lines"


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("cat; echo done", "wrote 2 lines for 1"),
        (r"printf '\377\n'", "not UTF-8"),
        ("sleep 30; cat", "ran past 1 s"),
    ],
)
def test_a_command_that_breaks_the_protocol_fails_every_request(ask, command, error):
    assert all(error in answer for answer in ask(f"cmd:{command}", timeout=1))


def test_a_broken_command_is_not_run_for_every_line(ask, tmp_path):
    requests = [Request(str(n), f"line {n}", "en", "de") for n in range(500)]
    assert all("status 3" in answer for answer in ask("cmd:echo >> runs; exit 3", requests))
    assert len((tmp_path / "runs").read_text()) < 40


def test_a_commands_arguments_stay_out_of_its_name():
    systems = open_systems(["cmd:KEY=secret ./bin/mt --key secret"], [], SystemOptions(), None)
    assert list(systems) == ["cmd:mt"]


def test_a_served_model_is_asked_once_for_each_answer(ask, server):
    server.answer = lambda request: (400, {}) if "two" in request["prompt"] else "Antwort"
    first = ask(f"mine=openai:model@{server.url}")
    assert [first[0], first[2]] == ["Antwort"] * 2
    assert "400" in first[1]
    prompts = "\n".join(request["prompt"] for request in server.requests)
    assert "from Chinese into Japanese. Use the formal register." in prompts
    assert REQUESTS[0].src in prompts

    server.requests.clear()
    server.answer = lambda request: "später"
    assert ask("openai:model", base_url=server.url) == ["Antwort", "später", "Antwort"]
    assert len(server.requests) == 1


def save_tokenizer(transformers, family, folder):
    """A real tokenizer of the family, over four letters."""
    tokens = {token: i for i, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", *"▁abc"])}
    if family == "nllb":
        languages = ["deu_Latn", "eng_Latn", "zho_Hant", "zho_Hans"]
        tokenizer = transformers.NllbTokenizer(tokens, [], extra_special_tokens=languages)
    elif family == "mbart":
        tokenizer = transformers.MBart50Tokenizer([(token, -1.0) for token in tokens])
    else:
        pieces = pytest.importorskip("sentencepiece", reason="the models extra is not installed")
        pieces.SentencePieceTrainer.train(
            sentence_iterator=iter(["a b c"]),
            model_prefix="letters",
            model_type="char",
            vocab_size=7,
            minloglevel=2,
        )
        (folder.parent / "vocab.json").write_text(json.dumps(tokens))
        if family == "marian":
            tokenizer = transformers.MarianTokenizer("letters.model", "letters.model", "vocab.json")
        else:
            tokenizer = transformers.M2M100Tokenizer("vocab.json", "letters.model")
    tokenizer.save_pretrained(folder)
    return tokenizer


@pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")
@pytest.mark.parametrize(
    ("family", "expected", "third"),
    [
        ("nllb", "eng_Latn ▁ a b </s> </s> zho_Hans", "the model does not translate zh-ja"),
        ("m2m_100", "__en__ ▁ a b </s> </s> __zh__", ""),
        ("mbart", "en_XX ▁ a b </s> </s> zh_CN", ""),
        ("marian", "▁ a b </s> </s>", ""),
    ],
)
def test_a_translation_model_gets_its_language_tokens_and_no_instruction(
    tmp_path, family, expected, third
):
    transformers = pytest.importorskip("transformers")
    tokenizer = save_tokenizer(transformers, family, tmp_path / "model")
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    config = transformers.AutoConfig.for_model(
        "m2m_100" if family == "nllb" else family,
        vocab_size=120 if family == "m2m_100" else len(tokenizer),
        d_model=8,
        max_position_embeddings=16,
        pad_token_id=1,
        decoder_start_token_id=2,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()},
    )
    transformers.set_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path / "model")
    requests = [Request("1", "ab", "en", "zh"), Request("2", "abc " * 9, "en", "zh"), REQUESTS[2]]
    (system,) = open_systems(["hf:model"], requests, SystemOptions(), None).values()
    seen, network = [], system._model.network.model
    for embedding in {network.encoder.embed_tokens, network.decoder.embed_tokens}:
        embedding.register_forward_pre_hook(
            lambda _, inputs: seen.extend(tokenizer.convert_ids_to_tokens(inputs[0][0].tolist()))
        )
    replies = system(requests)
    assert " ".join(seen).startswith(expected)
    assert "zh" not in replies[0].text
    errors = [reply.error for reply in replies]
    assert errors == ["", "the source is longer than the model's 16 tokens", third]


def test_a_place_name_engine_is_given_categories_and_fails_other_text(ask):
    requests = [Request("1", "Wilson", "en", "zh", category="mountain", country="US"), REQUESTS[0]]
    answers = ask("names:rules", requests)
    assert answers[0].endswith("山")
    assert "--only names" in answers[1]


def outputs(tmp_path, rows):
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "out.jsonl"


def test_rows_of_outputs_are_matched_by_id_or_source_and_a_missing_one_fails(ask, tmp_path):
    rows = [{"src": "三", "tgt_lang": "ja-JP", "hyp": "さん"}, {"id": "a/1", "hyp": "eins"}]
    assert ask(outputs(tmp_path, rows)) == ["eins", "out.jsonl has no row for it", "さん"]


def test_one_table_can_hold_several_systems(tmp_path):
    rows = [{"system": name, "id": "a/1", "hyp": "eins"} for name in ("old", "new")]
    systems = open_systems([outputs(tmp_path, rows)], REQUESTS, SystemOptions(), None)
    assert list(systems) == ["old", "new"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "a/1", "src": "older", "hyp": "x"}], "line 1: a/1 has another source"),
        ([{"id": "a/1", "hyp": "x"}] * 2, "line 2: a/1 is answered twice"),
        ([{"id": "b/1", "hyp": "x"}], "no row of out.jsonl"),
        ([{"id": "a/1", "text": "x"}], "no column 'hyp'"),
    ],
)
def test_outputs_for_another_suite_are_refused(ask, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        ask(outputs(tmp_path, rows))


def test_a_row_has_failed_only_if_it_has_no_translation(ask, tmp_path):
    (tmp_path / "out.csv").write_text("id,hyp,error\na/1,eins,minor\na/2 ,,timed out\na/3,drei,\n")
    assert ask("out.csv") == ["eins", "timed out", "drei"]


def test_systems_that_ran_on_other_pairs_are_no_part_of_a_run(tmp_path):
    rows = "ours,two lines,zwei,en,de\nlost,other,anders,en,de\ntheirs,two lines,deux,en,fr\n"
    (tmp_path / "out.csv").write_text(f"system,src,hyp,src_lang,tgt_lang\n{rows}")
    assert list(open_systems(["out.csv"], REQUESTS, SystemOptions(), None)) == ["ours", "lost"]


def test_plain_outputs_need_a_line_for_each_request(ask, tmp_path):
    (tmp_path / "out.txt").write_text("eins\nzwei\n")
    with pytest.raises(InputError, match=r"has 3 lines but out\.txt has 2.*curate import"):
        ask("out.txt")

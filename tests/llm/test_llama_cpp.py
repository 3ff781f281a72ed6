"""The real llama.cpp server, with a tiny untrained model whose replies are noise."""

import shutil
import socket
import subprocess
import time

import httpx
import pytest

from yiming import Translator
from yiming.llm import open_backend

KEY = "secret-of-this-server"
CONTEXT = 512


def write_gguf(model, path):
    """A Llama network in llama.cpp's format."""
    import gguf

    config, tokenizer = model.network.config, model.tokenizer
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token.startswith("<|") else 1 for token in tokens])
    writer.add_token_merges(["<|pad|> <|pad|>"])  # It needs one, and this one never applies.
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_chat_template(tokenizer.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.network.state_dict().items():
        if name == "lm_head.weight":
            # It says only letters, and never stops by itself.
            weight[[not (token.isascii() and token.isalpha()) for token in tokens]] = 0
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def llama_url(request, tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("llama.cpp's llama-server is not on the PATH")
    path = tmp_path_factory.mktemp("llama") / "tiny.gguf"
    write_gguf(open_backend(request.getfixturevalue("tiny_model")()), path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c {CONTEXT} -np 1 -t 1 --api-key {KEY}"
    with subprocess.Popen(["llama-server", "-m", path, *options.split()]) as process:
        try:
            for _ in range(300):
                assert process.poll() is None
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health")
                    break
                except httpx.ConnectError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture
def ask(llama_url, monkeypatch):
    monkeypatch.setenv("YIMING_API_KEYS", f"{llama_url}={KEY}")
    return lambda prompt, fields="": open_backend(
        f"openai:tiny{fields}", base_url=llama_url
    ).complete([prompt], max_tokens=8)[0]


def test_a_cut_off_reply_is_asked_again_within_the_context(ask):
    reply = ask("Hello")
    assert (reply.error, reply.truncated) == ("", True)
    assert 8 < len(reply.text) < CONTEXT


def test_extra_fields_reach_the_server(ask):
    reply = ask(
        "Hello",
        '?grammar=root ::= "塔尔昆"&chat_template_kwargs.enable_thinking=false&max_tokens=32',
    )
    assert (reply.text, reply.truncated) == ("塔尔昆", False)
    assert 0 <= reply.probability < 1


def test_the_servers_own_message_is_shown(ask):
    assert "context size" in ask("word " * CONTEXT).error


def test_openais_key_does_not_go_there(llama_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (reply,) = open_backend("openai:tiny", base_url=llama_url).complete(["Hello"])
    assert "401" in reply.error
    assert "YIMING_API_KEYS" in reply.error


@pytest.mark.usefixtures("ask")
def test_noise_falls_to_the_rules(llama_url):
    translator = Translator("openai:tiny", base_url=llama_url, use_gazetteer=False)
    assert translator.translate("Musgrave Creek")[:2] == ("马斯格雷夫溪", "rules")

import pytest

from yiming.errors import InputError
from yiming.llm import open_backend
from yiming.llm.lora import LoraSettings, PromptAndAnswer, train_lora

torch = pytest.importorskip("torch", reason="the models extra is not installed")

EXAMPLES = [
    PromptAndAnswer("Say: Bath", "巴斯"),
    PromptAndAnswer("Say: Ross Lake", "罗斯湖"),
    PromptAndAnswer("Say: 5", "五"),
]


def weights(folder):
    return (folder / "adapter_model.safetensors").read_bytes()


def test_the_loss_and_its_gradient_are_those_of_the_answers_alone(tiny_model):
    from yiming.llm.trainer import TokenizedExample, answer_loss

    model = open_backend(tiny_model())
    prompts, answers = zip(*EXAMPLES, strict=True)
    batch = list(map(TokenizedExample, model.prompt_tokens(prompts), model.answer_tokens(answers)))
    expected = sum(
        len(answer)
        * model.network(
            torch.tensor([prompt + answer]), labels=torch.tensor([[-100] * len(prompt) + answer])
        ).loss
        for prompt, answer in batch
    ) / sum(len(row.answer) for row in batch)
    loss = answer_loss(model.network, batch)
    torch.testing.assert_close(loss, expected)
    embeddings = model.network.get_input_embeddings().weight
    gradients = [torch.autograd.grad(value, embeddings) for value in (loss, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("architecture", ["bart", "mistral"])
def test_other_architectures_learn(tiny_model, tmp_path, architecture):
    settings = LoraSettings(epochs=60, learning_rate=0.01, warmup_steps=3)
    train_lora(str(tiny_model(architecture)), EXAMPLES, tmp_path / "out", settings)
    replies = open_backend(tmp_path / "out").complete([example.prompt for example in EXAMPLES])
    assert [reply.text for reply in replies] == [example.answer for example in EXAMPLES]
    import peft

    auto = "AutoPeftModelForSeq2SeqLM" if architecture == "bart" else "AutoPeftModelForCausalLM"
    assert getattr(peft, auto).from_pretrained(str(tmp_path / "out")).active_adapters == ["default"]


def test_a_stopped_run_resumes_to_the_same_weights(tiny_model, tmp_path):
    base, settings = str(tiny_model()), LoraSettings(epochs=4, batch_size=2)
    train_lora(base, EXAMPLES, tmp_path / "whole", settings)
    scores = [0, 1]

    def stop_in_the_third_epoch(_):
        if not scores:
            raise KeyboardInterrupt
        return scores.pop(0)

    with pytest.raises(KeyboardInterrupt):
        train_lora(base, EXAMPLES, tmp_path / "cut", settings, dev_score=stop_in_the_third_epoch)
    state = train_lora(base, EXAMPLES, tmp_path / "cut", settings, dev_score=lambda _: 2)
    assert [evaluation.score for evaluation in state.evaluations] == [0, 1, 2, 2]
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert train_lora(base, EXAMPLES, tmp_path / "cut", settings) == state


def test_a_run_resumes_within_an_epoch_past_a_half_written_checkpoint(
    tiny_model, tmp_path, monkeypatch
):
    base, settings = str(tiny_model()), LoraSettings(epochs=2, batch_size=1)
    train_lora(base, EXAMPLES, tmp_path / "whole", settings)
    monkeypatch.setattr("yiming.llm.trainer._SECONDS_BETWEEN_CHECKPOINTS", 0)

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_lora(base, EXAMPLES, tmp_path / "cut", settings, dev_score=stop)
    (tmp_path / "cut" / "checkpoints" / "checkpoint-2" / "training.json").unlink()
    (tmp_path / "cut" / "checkpoints" / "checkpoint-2" / "optimizer.pt").write_text("")
    assert train_lora(base, EXAMPLES, tmp_path / "cut", settings).examples == 6
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")


def test_the_best_adapter_is_kept(tiny_model, tmp_path):
    out, scores, seen = tmp_path / "out", [1, 3, 2], []

    def score(_):
        seen.append(weights(out) if len(scores) < 3 else None)
        return scores.pop(0)

    state = train_lora(str(tiny_model()), EXAMPLES, out, dev_score=score)
    assert state.best.score == 3
    assert weights(out) == seen[2] != seen[1]


def test_a_time_budget_ends_the_run_with_an_adapter(tiny_model, tmp_path):
    settings = LoraSettings(epochs=10**6, minutes=0.002)
    state = train_lora(str(tiny_model()), EXAMPLES * 99, tmp_path / "out", settings)
    assert state.seconds >= 0.12
    assert state.best.steps == state.steps < 1000
    assert weights(tmp_path / "out")


def test_nothing_is_overwritten(tiny_model, tmp_path):
    base = str(tiny_model())
    train_lora(base, EXAMPLES, tmp_path / "out")
    with pytest.raises(InputError, match="other data or settings"):
        train_lora(base, EXAMPLES[:2], tmp_path / "out")
    with pytest.raises(InputError, match="not an empty folder"):
        train_lora(base, EXAMPLES, tmp_path)


@pytest.mark.parametrize("wrong", [{"epochs": 0}, {"minutes": -1}, {"learning_rate": float("nan")}])
def test_bad_settings(wrong):
    with pytest.raises(InputError, match="above zero"):
        LoraSettings(**wrong)

"""A Hugging Face model, causal or sequence-to-sequence, run in this process."""

import math
import re
import textwrap
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from yiming.errors import InputError
from yiming.formats.files import file_versions
from yiming.llm import decoding
from yiming.llm.backend import Backend
from yiming.llm.cache import AnswerCache
from yiming.llm.hardware import training_dtype
from yiming.llm.reply import Reply, without_thinking

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
_BATCH_ROWS = 64
_BATCH_TOKENS = 16_384


class LocalModel(Backend):
    """Greedy decoding in batches. A prompt is one user turn where there is a chat template."""

    def __init__(
        self, name: str, network: Any, tokenizer: Any, revision: str, cache: AnswerCache | None
    ) -> None:
        super().__init__(f"hf:{name}", f"hf:{revision} {network.dtype}", cache)
        self.network = network
        self.tokenizer = tokenizer
        self.context: int = getattr(
            network.config.get_text_config(), "max_position_embeddings", None
        ) or (1 << 20)
        stops = network.generation_config.eos_token_id
        stops = [tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])]
        self.stops = [token for token in stops if token is not None]
        controls = [t.content for t in tokenizer.added_tokens_decoder.values() if t.special]
        self._controls = re.compile("|".join(map(re.escape, controls)) or "(?!)")
        self._lock = threading.Lock()

    @classmethod
    def load(
        cls, name: str, cache: AnswerCache | None = None, *, training: bool = False
    ) -> "LocalModel":
        """Load a model by hub name or folder, or a folder's LoRA adapter merged into its base.

        Only safetensors are read, and no code that comes with a model is run. A CPU computes in
        float32, in which an answer does not depend on the rest of its batch as it does in bfloat16.
        """
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        dtype = training_dtype() if training else torch.float32 if device == "cpu" else "auto"
        load = _load_adapter if Path(name, ADAPTER_CONFIG).is_file() else _load_model
        with _loading(name):
            network, tokenizer, revision = load(name, dtype)
        return cls(name, network.to(device).eval(), tokenizer, revision, cache)

    def prompt_tokens(self, prompts: Sequence[str]) -> list[list[int]]:
        """Prompts as the network reads them, in training and in use."""
        # A control token that a user's text spells out must stay text.
        texts = [self._controls.sub(lambda m: f"{m[0][0]} {m[0][1:]}", text) for text in prompts]
        chat = bool(self.tokenizer.chat_template)
        if chat:
            texts = self.tokenizer.apply_chat_template(
                [[{"role": "user", "content": text}] for text in texts],
                add_generation_prompt=True,
                enable_thinking=False,
                tokenize=False,
            )
            texts = [re.sub(r"<think>\s*\Z", "<think>\n\n</think>\n\n", text) for text in texts]
        elif not self.network.config.is_encoder_decoder:
            texts = [f"{text}\n" for text in texts]
        return list(self.tokenizer(texts, add_special_tokens=not chat)["input_ids"])

    def answer_tokens(self, answers: Sequence[str]) -> list[list[int]]:
        """Answers as the network should write them, with the token that ends them."""
        if self.network.config.is_encoder_decoder:
            rows = self.tokenizer(text_target=list(answers))["input_ids"]
        else:
            rows = self.tokenizer(list(answers), add_special_tokens=False)["input_ids"]
        return [row if row and row[-1] in self.stops else row + self.stops[:1] for row in rows]

    def can_write(self, text: str) -> bool:
        """Whether `text` survives the tokenizer, spaces apart."""
        written = self.tokenizer.decode(self.answer_tokens([text])[0], skip_special_tokens=True)
        return "".join(written.split()) == "".join(text.split())

    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        with self._lock:
            tokens = dict(zip(prompts, self.prompt_tokens(prompts), strict=True))
            for prompt in prompts:
                if (length := len(tokens[prompt])) >= self.context:
                    del tokens[prompt]
                    problem = f"a prompt has {length:,} tokens and the model reads {self.context:,}"
                    yield prompt, Reply(error=problem)
            for batch in _batches(tokens, max_tokens):
                rows = [tokens[prompt] for prompt in batch]
                limit = min(max_tokens, self.context - len(rows[-1]))
                outputs = decoding.greedy(self.network, rows, self.stops, limit)
                for prompt, output in zip(batch, outputs, strict=True):
                    yield prompt, self._reply(output)

    def _reply(self, output: decoding.Output) -> Reply:
        written = [token for token, _ in output]
        return Reply(
            without_thinking(self.tokenizer.decode(written, skip_special_tokens=True)),
            probability=math.exp(sum(log_probability for _, log_probability in output)),
            truncated=written[-1] not in self.stops,
        )


def _batches(tokens: dict[str, list[int]], max_tokens: int) -> Iterator[list[str]]:
    """Prompts of like length together, shortest first, whatever order they came in."""
    batch: list[str] = []
    for prompt in sorted(tokens, key=lambda prompt: (len(tokens[prompt]), prompt)):
        size = (len(batch) + 1) * (len(tokens[prompt]) + max_tokens)
        if batch and (len(batch) == _BATCH_ROWS or size > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(prompt)
    if batch:
        yield batch


def is_encoder_decoder(name: str) -> bool:
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    return bool(config.is_encoder_decoder)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, ImportError, SafetensorError) as error:
        raise InputError(
            f"cannot load {name} ({textwrap.shorten(str(error), 200)}); give the hub name or "
            "the folder of a language model with safetensors weights"
        ) from None


def _load_model(name: str, dtype: Any) -> tuple[Any, Any, str]:
    architecture = (
        transformers.AutoModelForSeq2SeqLM
        if is_encoder_decoder(name)
        else transformers.AutoModelForCausalLM
    )
    network = architecture.from_pretrained(
        name, dtype=dtype, use_safetensors=True, trust_remote_code=False
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    folder = Path(transformers.utils.cached_file(name, "config.json")).parent
    return network, tokenizer, _revision(folder)


def _load_adapter(folder: str, dtype: Any) -> tuple[Any, Any, str]:
    import peft

    if not Path(folder, ADAPTER_WEIGHTS).is_file():
        raise FileNotFoundError(f"it has no {ADAPTER_WEIGHTS}")
    base = peft.PeftConfig.from_pretrained(folder).base_model_name_or_path
    network, tokenizer, revision = _load_model(base, dtype)
    network = peft.PeftModel.from_pretrained(network, folder).merge_and_unload()
    return network, tokenizer, f"{revision} {_revision(Path(folder))}"


def _revision(folder: Path) -> str:
    """Text that changes when a model's files do. A hub model's folder is named by its commit."""
    files = sorted(folder.glob("*.safetensors"))
    return f"{folder.resolve()} {file_versions(files)}"

"""Hugging Face models that take no instruction, only a text: Marian, NLLB, M2M-100, mBART."""

import json
from collections.abc import Generator, Sequence
from itertools import groupby

import torch

from yiming.evaluation.systems.request import Request
from yiming.languages import language_of, normalise_language, tag_or_none
from yiming.llm import Backend, Reply
from yiming.llm.local import LocalModel

ARCHITECTURES = ("m2m_100", "marian", "mbart", "nllb-moe")
_BATCH_ROWS = 16


class TranslationModel(Backend):
    """Decodes as the model's own settings say, which is usually a beam search."""

    def __init__(self, loaded: LocalModel, template: str) -> None:
        super().__init__(loaded.name, f"translate {loaded.identity}", loaded.cache)
        self._model = loaded
        self._template = template
        # They are spelt deu_Latn, de_DE, en_XX or __de__. M2M-100's tokenizer keeps its own list,
        # and need not count them as special.
        listed = getattr(loaded.tokenizer, "lang_token_to_id", loaded.tokenizer.all_special_tokens)
        tags = {t: tag_or_none(t.removesuffix("_XX").strip("_")) for t in sorted(map(str, listed))}
        self._language_tokens = {token: tag for token, tag in tags.items() if tag}

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        texts = (self._template.replace("{text}", request.src) for request in requests)
        return self.complete(
            [json.dumps([*r.tags, t]) for r, t in zip(requests, texts, strict=True)]
        )

    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        parsed = {prompt: json.loads(prompt) for prompt in prompts}
        ordered = sorted(prompts, key=lambda p: (parsed[p][:2], len(parsed[p][2]), p))
        for (source, target), group in groupby(ordered, key=lambda p: parsed[p][:2]):
            pending = list(group)
            for start in range(0, len(pending), _BATCH_ROWS):
                batch = pending[start : start + _BATCH_ROWS]
                replies = self._translate([parsed[p][2] for p in batch], source, target)
                yield from zip(batch, replies, strict=True)

    def _translate(self, texts: list[str], source: str, target: str) -> list[Reply]:
        tokenizer, context = self._model.tokenizer, self._model.context
        options = {}
        if self._language_tokens:
            source_token, target_token = self._token_of(source), self._token_of(target)
            if not (source_token and target_token):
                return [Reply(error=f"the model does not translate {source}-{target}")] * len(texts)
            tokenizer.src_lang = source_token.strip("_")
            options["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(target_token)
        rows = tokenizer(texts)["input_ids"]
        fitting = [row for row in rows if len(row) <= context]
        answers = iter(self._generate(fitting, options) if fitting else ())
        too_long = Reply(error=f"the source is longer than the model's {context:,} tokens")
        return [Reply(next(answers)) if len(row) <= context else too_long for row in rows]

    def _token_of(self, tag: str) -> str | None:
        """The model's token for a language, in the tag's script if the model has several."""
        tokens, code = self._language_tokens, normalise_language(tag)
        own = [token for token in tokens if normalise_language(tokens[token]) == code]
        same_script = (token for token in own if language_of(tokens[token]) == language_of(tag))
        return next(same_script, next(iter(own), None))

    def _generate(self, rows: list[list[int]], options: dict[str, int]) -> list[str]:
        network, tokenizer = self._model.network, self._model.tokenizer
        inputs = tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(network.device)
        limit = min(self._model.context - 1, 32 + 4 * max(map(len, rows)))
        with torch.inference_mode():
            outputs = network.generate(**inputs, **options, do_sample=False, max_new_tokens=limit)
        written = outputs[:, 2 if options else 1 :]  # After the start and any language token.
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))

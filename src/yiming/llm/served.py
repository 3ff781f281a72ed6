"""A model behind an OpenAI-compatible server."""

import json
import math
import os
import re
import threading
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any
from urllib.parse import unquote

from yiming.errors import InputError
from yiming.llm.backend import Backend
from yiming.llm.cache import AnswerCache
from yiming.llm.endpoint import OPENAI_URL, Endpoint, RefusalError, UnreachableError
from yiming.llm.reply import Reply, thinking_end, without_thinking

_THINKING_TOKENS = 4096
_OUTAGES_IN_A_ROW = 16
_CONTENT_FILTERS = ("content_filter", "content_policy_violation", "data_inspection_failed")
_BROKEN_OFF = ("abort", "aborted", "error", "insufficient_system_resource")
"""Finish reasons, beyond OpenAI's own, with which a server hands over part of an answer."""
_TOO_MANY_TOKENS = re.compile(
    r"context.(length|size|window)|max_model_len"
    r"|^(?=.*token).*(too large|too long|exceed|must be <|less than|at most|range|maximum)",
    re.IGNORECASE,
)
_CURES = {
    402: "check your quota",
    404: "check the model's name and --base-url, which usually ends in /v1",
    429: "lower YIMING_CONCURRENCY, raise YIMING_WAIT or check your quota",
    **dict.fromkeys((502, 503, 504), "run it again when the server is ready"),
}


class _OutageError(Exception):
    """A failure that is not about one prompt, so that the next request will meet it too."""


class ServedModel(Backend):
    """Chat completions at temperature 0, a bounded number at a time.

    `model` may end in extra request fields: `qwen3?enable_thinking=false&top_k=1`.
    """

    def __init__(
        self, model: str, base_url: str | None = None, cache: AnswerCache | None = None
    ) -> None:
        base_url = base_url or os.environ.get("OPENAI_BASE_URL")
        self._endpoint = Endpoint(base_url or OPENAI_URL)
        self._model, _, fields = model.partition("?")
        if not (base_url or self._endpoint.has_key):
            raise InputError(f"openai:{self._model} needs --base-url, or OPENAI_API_KEY for OpenAI")
        self._extra_fields = _parse_fields(fields)
        self._unsupported: set[str] = set()
        self._thinks = False
        self._context = math.inf
        super().__init__(f"openai:{self._model}", f"openai:{model} {self._endpoint.address}", cache)

    def is_final(self, reply: Reply) -> bool:
        """A server's empty or cut-off reply may be a passing fault, or unfinished thinking."""
        return bool(reply.text) and not reply.truncated

    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        waiting = iter(prompts)
        running: dict[Future[Reply], str] = {}
        outages: list[str] = []
        cancelled = threading.Event()
        concurrency = self._endpoint.concurrency
        self._endpoint.reset_wait()
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                while True:
                    if len(outages) < _OUTAGES_IN_A_ROW:
                        for prompt in islice(waiting, concurrency - len(running)):
                            future = pool.submit(self._reply, prompt, max_tokens, cancelled)
                            running[future] = prompt
                    if not running:
                        break
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        try:
                            reply = future.result()
                            outages.clear()
                        except _OutageError as outage:
                            reply = Reply(error=str(outage))
                            outages.append(reply.error)
                        yield running.pop(future), reply
            finally:
                cancelled.set()
        for prompt in waiting:
            yield prompt, Reply(error=f"not sent after repeated failures: {outages[-1]}")

    def _reply(self, prompt: str, max_tokens: int, cancelled: threading.Event) -> Reply:
        """Ask once, and again with room to think if the reply was cut off.

        Thinking that is cut off looks like any other text when the chat template has opened it.
        """
        address, roomy = self._endpoint.address, max_tokens + _THINKING_TOKENS
        try:
            limit = roomy if self._thinks else max_tokens
            reply = self._read(self._post(prompt, limit, max_tokens, cancelled))
            if reply.truncated and limit < roomy:
                reply = self._read(self._post(prompt, roomy, max_tokens, cancelled))
        except UnreachableError as error:
            raise _OutageError(error) from None
        except RefusalError as refusal:
            if refusal.code in _CONTENT_FILTERS:
                return Reply()
            problem = f"{address} answered {refusal.status} ({refusal.message})"
            cures = _CURES | dict.fromkeys((401, 403), self._endpoint.key_advice)
            if refusal.status in cures:
                raise _OutageError(f"{problem}; {cures[refusal.status]}") from None
            return Reply(error=problem)
        except (AttributeError, LookupError, TypeError):
            return Reply(error=f"{address} sent no chat completion; check --base-url")
        return reply

    def _read(self, completion: Any) -> Reply:
        choice = completion["choices"][0]
        reason = choice.get("finish_reason")
        if reason in _CONTENT_FILTERS:
            return Reply()
        if reason in _BROKEN_OFF:
            return Reply(error=f"{self._endpoint.address} broke off its answer; run it again")
        message, truncated = choice["message"], reason == "length"
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(map(_text_of, content))
        is_parted = bool(message.get("reasoning_content") or message.get("reasoning"))
        is_closed = is_parted or thinking_end(content) > 0
        if truncated and self._thinks and not is_closed:
            return Reply(truncated=True)
        self._thinks |= is_closed
        return Reply(
            self._endpoint.hide_key(without_thinking(content)),
            probability=_probability((choice.get("logprobs") or {}).get("content") or []),
            truncated=truncated,
        )

    def _post(self, prompt: str, limit: int, least: int, cancelled: threading.Event) -> Any:
        """Send a request until the server takes it.

        Options that the server refuses by name are dropped. A limit on tokens that does not fit
        its context is lowered, down to `least`.
        """
        unsupported = set(self._unsupported)
        # No tokenizer is at hand, so this errs on the long side.
        prompt_tokens = len(prompt.encode()) // 2 + 64
        request = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        if "max_tokens" in unsupported:
            # Reasoning models know only `max_completion_tokens`, which counts their thinking too.
            limit = least + _THINKING_TOKENS
        while True:
            limit = int(max(least, min(limit, self._context - prompt_tokens)))
            options = _options(limit, unsupported)
            try:
                completion = self._endpoint.post(request | options | self._extra_fields, cancelled)
            except RefusalError as refusal:
                refused = [name for name in options if name in refusal.message]
                if refusal.status not in (200, 400, 403, 413, 422, 500):
                    raise
                if _TOO_MANY_TOKENS.search(refusal.message):
                    if limit == least:
                        raise
                    numbers = map(int, re.findall(r"\d{3,9}", refusal.message.replace(",", "")))
                    stated = [n for n in numbers if prompt_tokens + least < n < limit]
                    self._context = min(self._context, max(stated, default=math.inf))
                    limit = limit if stated else limit * 3 // 4
                elif refused and refusal.status != 500:
                    unsupported.update(refused)
                    limit = least + _THINKING_TOKENS if "max_tokens" in refused else limit
                else:
                    raise
            else:
                self._unsupported |= unsupported
                return completion


def _options(limit: int, unsupported: set[str]) -> dict[str, Any]:
    limit_name = "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"
    options = {"temperature": 0, limit_name: limit, "logprobs": True}
    return {name: value for name, value in options.items() if name not in unsupported}


def _parse_fields(text: str) -> dict[str, Any]:
    """Request fields from `a=1&b.c=false`. A dot nests a field; a value is JSON or else text."""
    fields: dict[str, Any] = {}
    for pair in filter(None, text.split("&")):
        path, equals, written = pair.partition("=")
        *parents, name = path.split(".")
        if not (equals and name and all(parents)) or path in ("model", "messages", "stream"):
            raise InputError(
                f"cannot send the request field {path!r}; write fields like "
                "openai:MODEL?enable_thinking=false&top_k=1"
            )
        target = fields
        for parent in parents:
            if not isinstance(target.get(parent), dict):
                target[parent] = {}
            target = target[parent]
        target[name] = unquote(written)
        with suppress(ValueError):
            target[name] = json.loads(target[name], parse_constant=str)
    return fields


def _text_of(part: Any) -> str:
    """The text of one part of a message. Thinking and refusals are parts of other types."""
    if isinstance(part, str):
        return part
    return str(part["text"]) if part.get("type", "text") in ("text", "output_text") else ""


def _probability(tokens: list[Any]) -> float | None:
    """The probability of the answer alone: some servers list the thinking's tokens too."""
    start = thinking_end("".join(token["token"] for token in tokens))
    ends = accumulate(len(token["token"]) for token in tokens)
    own = [token for token, end in zip(tokens, ends, strict=True) if end > start or not start]
    return math.exp(sum(token["logprob"] or 0 for token in own)) if own else None

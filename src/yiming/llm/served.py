"""A model behind an OpenAI-compatible server."""

import math
import os
import textwrap
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import accumulate, islice
from typing import Any
from urllib.parse import urlsplit

import openai

from yiming.errors import InputError
from yiming.llm.backend import Backend
from yiming.llm.cache import AnswerCache
from yiming.llm.reply import Reply, thinking_end, without_thinking

_THINKING_TOKENS = 4096
_OUTAGES_IN_A_ROW = 16
_CONTENT_FILTERS = ("content_filter", "content_policy_violation", "data_inspection_failed")
_BROKEN_OFF = ("abort", "aborted", "error", "insufficient_system_resource")
"""Finish reasons, beyond OpenAI's own, with which a server hands over part of an answer."""
_CURES = {
    401: "check OPENAI_API_KEY",
    402: "check your quota",
    403: "check OPENAI_API_KEY",
    404: "check the model's name and --base-url, which usually ends in /v1",
    429: "lower YIMING_CONCURRENCY or check your quota",
    **dict.fromkeys((502, 503, 504), "run it again when the server is ready"),
}


class _OutageError(Exception):
    """A failure that is not about one prompt, so that the next request will meet it too."""


class ServedModel(Backend):
    """Chat completions at temperature 0, a bounded number at a time, with retries."""

    def __init__(
        self, model: str, base_url: str | None = None, cache: AnswerCache | None = None
    ) -> None:
        base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (base_url or self._key):
            raise InputError(f"openai:{model} needs --base-url, or OPENAI_API_KEY for OpenAI")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has; copy it again")
        base_url = base_url or "https://api.openai.com/v1"
        self._address = _address(base_url)
        self._model = model
        self._concurrency = _setting("YIMING_CONCURRENCY", 8, least=1)
        self._unsupported: set[str] = set()
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=base_url,
            timeout=_setting("YIMING_TIMEOUT", 120, least=1),
            max_retries=_setting("YIMING_RETRIES", 3, least=0),
        )
        super().__init__(f"openai:{model}", f"openai:{model} {self._address}", cache)

    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        waiting = iter(prompts)
        running: dict[Future[Reply], str] = {}
        outages: list[str] = []
        with ThreadPoolExecutor(self._concurrency) as pool:
            while True:
                if len(outages) < _OUTAGES_IN_A_ROW:
                    for prompt in islice(waiting, self._concurrency - len(running)):
                        running[pool.submit(self._reply, prompt, max_tokens)] = prompt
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
        for prompt in waiting:
            yield prompt, Reply(error=f"not sent after repeated failures: {outages[-1]}")

    def _reply(self, prompt: str, max_tokens: int) -> Reply:
        try:
            reply = self._request(prompt, max_tokens)
            if reply.truncated and not reply.text:
                reply = self._request(prompt, max_tokens + _THINKING_TOKENS)
        except openai.APITimeoutError:
            raise _OutageError(f"{self._address} timed out; raise YIMING_TIMEOUT") from None
        except openai.APIConnectionError:
            raise _OutageError(
                f"cannot reach {self._address}; start the server or check --base-url"
            ) from None
        except openai.APIStatusError as error:
            if error.code in _CONTENT_FILTERS:
                return Reply()
            said = textwrap.shorten(self._hide_key(error.message), 200)
            said = said.removeprefix(f"Error code: {error.status_code} - ")
            problem = f"{self._address} answered {error.status_code} ({said})"
            if error.status_code in _CURES:
                raise _OutageError(f"{problem}; {_CURES[error.status_code]}") from None
            return Reply(error=problem)
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            # The client does not validate a response, so a wrong shape fails where it is read.
            return Reply(error=f"{self._address} sent no chat completion; check --base-url")
        return reply

    def _request(self, prompt: str, max_tokens: int) -> Reply:
        choice = self._create(prompt, max_tokens).choices[0]
        if choice.finish_reason in _CONTENT_FILTERS:
            return Reply()
        if choice.finish_reason in _BROKEN_OFF:
            return Reply(error=f"{self._address} broke off its answer; run it again")
        return Reply(
            self._hide_key(without_thinking(choice.message.content or "")),
            probability=_probability(getattr(choice.logprobs, "content", None) or []),
            truncated=choice.finish_reason == "length",
        )

    def _create(self, prompt: str, max_tokens: int) -> Any:
        """Send a request, again and again without the options that the server refuses by name."""
        unsupported = set(self._unsupported)
        while True:
            options = _options(max_tokens, unsupported)
            try:
                completion = self._client.chat.completions.create(
                    model=self._model, messages=[{"role": "user", "content": prompt}], **options
                )
            except openai.APIStatusError as error:
                refused = [name for name in options if name in error.message]
                if error.status_code not in (400, 403, 422) or not refused:
                    raise
                unsupported.update(refused)
            else:
                self._unsupported |= unsupported
                return completion

    def _hide_key(self, text: str) -> str:
        # Local servers take stand-ins such as "none" or "ollama", which are words too.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _options(max_tokens: int, unsupported: set[str]) -> dict[str, Any]:
    options = {"temperature": 0, "max_tokens": max_tokens, "logprobs": True}
    if "max_tokens" in unsupported:
        # Reasoning models know only this limit, which counts their thinking too.
        options["max_completion_tokens"] = max_tokens + _THINKING_TOKENS
    return {name: value for name, value in options.items() if name not in unsupported}


def _probability(tokens: list[Any]) -> float | None:
    """Of the answer alone: some servers list the tokens of the thinking before it too."""
    written = "".join(token.token for token in tokens)
    start = thinking_end(written)
    ends = accumulate(len(token.token) for token in tokens)
    own = [token for token, end in zip(tokens, ends, strict=True) if end > start or not start]
    return math.exp(sum(token.logprob for token in own)) if own else None


def _address(base_url: str) -> str:
    """The URL without any user name, password or query, fit for a message."""
    try:
        url = urlsplit(base_url)
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or not base_url.isprintable():
        raise InputError("--base-url is not a web address; write it like http://localhost:8080/v1")
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"


def _setting(variable: str, default: int, *, least: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise InputError(f"{variable} is {text!r}; set it to a whole number from {least} up")
    return int(text)

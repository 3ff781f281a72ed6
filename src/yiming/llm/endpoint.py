"""An OpenAI-compatible server: its address, the key that was set for it, and retries."""

import os
import random
import re
import textwrap
import threading
import time
import weakref
from typing import Any

import httpx

from yiming.errors import InputError
from yiming.progress import log
from yiming.retries import retry_after

OPENAI_URL = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0
_OUT_OF_CREDIT = re.compile("insufficient_quota|insufficient balance|billing", re.IGNORECASE)


class UnreachableError(Exception):
    """No response came, however often the request was sent."""


class RefusalError(Exception):
    """The server answered with an error. The message is the server's own."""

    def __init__(self, status: int, message: str, code: str = "", pause: float = 0.0) -> None:
        super().__init__(message)
        self.status, self.message, self.code, self.pause = status, message, code, pause

    @property
    def is_busy(self) -> bool:
        """Whether the server limits the rate of requests, or is still loading its model."""
        if self.status == 429:
            return not _OUT_OF_CREDIT.search(f"{self.code} {self.message}")
        return self.status == 503 and "loading" in self.message.lower()


class Endpoint:
    """Posts chat requests to one server. Threads can share it."""

    def __init__(self, base_url: str) -> None:
        url = _parse(base_url, "--base-url")
        path = url.path.rstrip("/")
        self.address = f"{url.scheme}://{url.netloc.decode()}{path}"
        """The URL without any user name, password or query, fit for a message."""
        self.concurrency = _setting("YIMING_CONCURRENCY", 8, least=1)
        self._url = url.copy_with(path=f"{path}/chat/completions")
        self._retries = _setting("YIMING_RETRIES", 3, least=0)
        self._patience = _setting("YIMING_WAIT", 600, least=0)
        self._busy_since: float | None = None
        self._key, self._key_variable = _key_for(url)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        if self._key_variable == "OPENAI_API_KEY":
            account = {name: os.environ.get(each) for name, each in _ACCOUNT_HEADERS.items()}
            headers |= {name: value for name, value in account.items() if value}
        # httpx drops the key from a request that is redirected to another server.
        self._client = httpx.Client(
            headers=headers,
            timeout=_setting("YIMING_TIMEOUT", 120, least=1),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=self.concurrency),
            follow_redirects=True,
        )
        weakref.finalize(self, self._client.close)

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    @property
    def key_advice(self) -> str:
        """What to do when the server does not let us in."""
        if self._key:
            return f"check {self._key_variable}"
        return (
            f"no key is set for this server: set YIMING_API_KEYS='{self.address}=KEY', "
            f"or OPENAI_API_KEY together with OPENAI_BASE_URL={self.address}"
        )

    def hide_key(self, text: str) -> str:
        # Local servers take stand-ins such as "none" or "ollama", which are words too.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def post(self, request: dict[str, Any], cancelled: threading.Event) -> Any:
        """The JSON of the response, or None if it is not JSON.

        A passing failure is retried a few times, and a busy server is waited for.
        """
        failures, backoff = 0, _FIRST_PAUSE
        while True:
            try:
                body = self._send(request)
            except (UnreachableError, RefusalError) as error:
                refusal = error if isinstance(error, RefusalError) else None
                pause = (refusal and refusal.pause) or backoff * random.uniform(0.75, 1)
                if refusal and refusal.is_busy:
                    gives_up = not self._may_wait(pause, refusal)
                else:
                    failures += 1
                    is_passing = not refusal or refusal.status in (408, 409) or refusal.status > 499
                    gives_up = not is_passing or failures > self._retries
                    pause = min(pause, _LONGEST_PAUSE)
                if gives_up or cancelled.wait(pause):
                    raise
                backoff = min(2 * backoff, _LONGEST_PAUSE)
            else:
                self._busy_since = None
                return body

    def reset_wait(self) -> None:
        """Give a busy server the whole of `YIMING_WAIT` again, as at the start of a job."""
        self._busy_since = None

    def _may_wait(self, pause: float, refusal: RefusalError) -> bool:
        """All threads share one allowance, which runs from the last answer that any of them got."""
        now, since = time.monotonic(), self._busy_since
        if since is None:
            since = self._busy_since = now
            log.info("%s is busy (%s); waiting", self.address, refusal.message)
        return now + pause - since <= self._patience

    def _send(self, request: dict[str, Any]) -> Any:
        try:
            response = self._client.post(self._url, json=request)
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise UnreachableError(f"{self.address} timed out; raise YIMING_TIMEOUT") from None
        except httpx.RequestError:
            raise UnreachableError(
                f"cannot reach {self.address}; start the server or check --base-url"
            ) from None
        try:
            body = response.json()
        except ValueError:
            body = None
        error = _error_in(body)
        if response.is_success and error is None:
            return body
        error = error or {"message": response.text or response.reason_phrase}
        code = str(error.get("code") or error.get("type") or "")
        # A gateway that has sent its headers already gives the real status in the body.
        is_status = response.is_success and re.fullmatch("[45][0-9][0-9]", code)
        message = textwrap.shorten(self.hide_key(str(error.get("message") or error)), 300)
        status = int(code) if is_status else response.status_code
        raise RefusalError(status, message, code, retry_after(response.headers))


def _error_in(body: Any) -> dict[str, Any] | None:
    """The error that a response reports, in any of the shapes that servers give one."""
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    if isinstance(first, dict):
        error = first.get("error")
    else:
        error = body.get("error") or body.get("detail") or (body.get("message") and body)
    if not error:
        return None
    return error if isinstance(error, dict) else {"message": error}


def _key_for(url: httpx.URL) -> tuple[str, str]:
    """The key that was set for this scheme, host and port, and the variable that holds it."""
    keys = []
    for pair in os.environ.get("YIMING_API_KEYS", "").split():
        server, _, key = pair.partition("=")
        if not key:
            raise InputError("YIMING_API_KEYS takes pairs such as https://host=KEY, with spaces")
        keys.append((_parse(server, "a server in YIMING_API_KEYS"), key, "YIMING_API_KEYS"))
    if key := os.environ.get("OPENAI_API_KEY", "").strip():
        owner = _parse(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL, "OPENAI_BASE_URL")
        keys.append((owner, key, "OPENAI_API_KEY"))
    for owner, key, variable in keys:
        if (owner.scheme, owner.host, owner.port) == (url.scheme, url.host, url.port):
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} holds a character that no key has; copy it again")
            return key, variable
    return "", ""


def _parse(text: str, source: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError(f"{source} is not a web address; write it like http://localhost:8080/v1")


def _setting(variable: str, default: int, *, least: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise InputError(f"{variable} is {text!r}; set it to a whole number from {least} up")
    return int(text)

"""A shell command that reads a source on each line and writes a translation on each line."""

import json
import os
import re
import signal
import subprocess
import textwrap
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path

from yiming.evaluation.systems.request import Request
from yiming.formats.files import file_versions, split_lines
from yiming.llm import AnswerCache, Backend, Reply

_BATCH_LINES = 200
_VARIABLES = ("SRC_LANG", "TGT_LANG", "FORMALITY", "SRC_TAG", "TGT_TAG")
"""Where a request has no tags, the last two repeat the first two."""
_FAILURES_IN_A_ROW = 30
"""Enough to isolate ten bad lines in a row. After that, the command as a whole is at fault."""
_PROGRAM_SUFFIXES = {
    *(".awk", ".jar", ".js", ".pl", ".py", ".rb", ".sed", ".sh", ".toml", ".yaml", ".yml"),
    *(".bin", ".gguf", ".npz", ".onnx", ".pt", ".safetensors"),
}


class CommandError(Exception):
    """A command did not answer each of its lines."""


class _TimeoutError(CommandError):
    pass


class Command(Backend):
    """Text goes through standard input alone, so the shell never sees it.

    The environment has SRC_LANG, TGT_LANG, FORMALITY, SRC_TAG and TGT_TAG. A batch that fails is
    halved until the lines at fault are found, so that they alone count against the system.
    """

    def __init__(self, name: str, command: str, timeout: float, cache: AnswerCache | None) -> None:
        super().__init__(name, f"cmd:{command} {Path.cwd()} {_versions(command)}", cache)
        self._command = command
        self._timeout = timeout

    def __call__(self, requests: Sequence[Request]) -> list[Reply]:
        return self.complete(
            [
                json.dumps([r.src_lang, r.tgt_lang, r.formality, *_tags_if_any(r), r.line])
                for r in requests
            ]
        )

    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        groups: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        for prompt in prompts:
            *settings, line = json.loads(prompt)
            groups.setdefault(tuple(settings), []).append((prompt, line))
        hung = ""
        for key, group in groups.items():
            environment = dict(zip(_VARIABLES, (*key, *key[:2]), strict=False))
            waiting = [group[i : i + _BATCH_LINES] for i in range(0, len(group), _BATCH_LINES)]
            failures, problem = 0, ""
            while waiting:
                batch = waiting.pop(0)
                replies = [Reply(error=f"not sent after: {hung or problem}")] * len(batch)
                try:
                    if not hung and failures < _FAILURES_IN_A_ROW:
                        lines = [line for _, line in batch]
                        answers = run_lines(self._command, lines, self._timeout, environment)
                        replies = list(map(Reply, answers))
                        failures = 0
                except _TimeoutError as error:
                    hung = str(error)
                    replies = [Reply(error=hung)] * len(batch)
                except CommandError as error:
                    failures, problem = failures + 1, str(error)
                    if len(batch) > 1:
                        waiting[:0] = batch[: len(batch) // 2], batch[len(batch) // 2 :]
                        continue
                    replies = [Reply(error=problem)]
                yield from zip((prompt for prompt, _ in batch), replies, strict=True)


def run_lines(
    command: str, lines: Sequence[str], timeout: float, environment: dict[str, str] | None = None
) -> list[str]:
    """Give a shell command lines on standard input, and return the line that it writes for each."""
    with subprocess.Popen(
        command,
        shell=True,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (environment or {}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            text = "".join(f"{line}\n" for line in lines)
            output, complaint = process.communicate(text.encode(), timeout)
        except BaseException as error:
            _stop(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise _TimeoutError(
                    f"the command ran past {timeout:g} s; raise --timeout"
                ) from None
            raise
    if process.returncode:
        said = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        status = f"the command exited with status {process.returncode}"
        raise CommandError(f"{status}: {textwrap.shorten(said, 200)}" if said else status)
    try:
        answers = split_lines(output.decode())
    except UnicodeDecodeError:
        raise CommandError("the command's output is not UTF-8") from None
    if len(answers) != len(lines):
        raise CommandError(f"the command wrote {len(answers)} lines for {len(lines)}")
    return answers


def _tags_if_any(request: Request) -> tuple[str, ...]:
    return request.tags if request.src_tag or request.tgt_tag else ()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End the shell and whatever it started."""
    with suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def _versions(command: str) -> list[tuple[str, int, int]]:
    """The programs and models that the command names, so that editing one voids its answers."""
    versions = []
    for word in re.findall(r"""(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"=;|&<>()]+""", command):
        with suppress(OSError, RuntimeError):
            file = Path(word).expanduser()
            if file.is_file() and (file.suffix in _PROGRAM_SUFFIXES or os.access(file, os.X_OK)):
                versions.append((word, *file_versions([file])[0]))
    return versions

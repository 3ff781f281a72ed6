"""The systems that a suite can be run on, from the way that a user writes them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.systems.command import Command
from yiming.evaluation.systems.outputs import read_outputs
from yiming.evaluation.systems.request import Request, System
from yiming.languages import display_name
from yiming.llm import AnswerCache, Backend, Reply, open_backend
from yiming.names.records import Place

__all__ = ["Request", "System", "SystemOptions", "open_systems", "output_files", "split_url"]

_PROMPT = (
    "Translate the following {what} from {src_lang} into {tgt_lang}.{register} "
    "Reply with the translation alone.\n\n{text}"
)
_FORMS = "FILE, cmd:COMMAND, openai:MODEL[@URL], hf:MODEL, names:ENGINE or copy"
_SPEC = re.compile(
    r"(?:(?P<name>[\w .+-]+)=)?(?:(?P<kind>cmd|openai|hf|names|file):)?(?P<rest>.*)", re.DOTALL
)


@dataclass(frozen=True)
class SystemOptions:
    """How systems are opened and asked.

    >>> options = SystemOptions(base_url="http://localhost:8080/v1", timeout=60)
    """

    base_url: str | None = None
    prompt: str | None = None
    """A template with `{text}` and, if wanted, `{src_lang}` and `{tgt_lang}`."""
    timeout: float = 600
    """Seconds for one batch of a command."""
    encoding: str | None = None


def open_systems(
    specs: Sequence[str | tuple[str, System]],
    requests: Sequence[Request],
    options: SystemOptions,
    cache: AnswerCache | None,
) -> dict[str, System]:
    """Systems by name, from `[NAME=]SPEC` or a name and a function.

    All are opened before any is asked, so that a mistake in the last costs no answers of the first.
    """
    if not specs:
        raise InputError(f"there is no system to run; give --system {_FORMS}")
    if options.prompt is not None and "{text}" not in options.prompt:
        raise InputError("--prompt has no {text}; put it where the source belongs")
    systems: dict[str, System] = {}
    for spec in specs:
        opened = _open(spec, requests, options, cache) if isinstance(spec, str) else dict([spec])
        for name, system in opened.items():
            if name in systems:
                raise InputError(f"two systems are called {name}; name them, as NAME=SPEC")
            systems[name] = system
    return systems


def output_files(specs: Sequence[str | tuple[str, System]]) -> list[str]:
    """The files of translations that the systems are read from."""
    matches = (_SPEC.fullmatch(spec) for spec in specs if isinstance(spec, str))
    return [match["rest"].strip() for match in matches if match and match["kind"] in (None, "file")]


def split_url(spec: str, base_url: str | None) -> tuple[str, str | None]:
    """The two parts of `MODEL[@URL]`, with `base_url` as the default URL."""
    model, *url = re.split("@(?=https?://)", spec, maxsplit=1)
    return model, url[0] if url else base_url


def _open(
    spec: str, requests: Sequence[Request], options: SystemOptions, cache: AnswerCache | None
) -> Mapping[str, System]:
    match = _SPEC.fullmatch(spec)
    assert match
    name, kind, rest = match["name"], match["kind"], match["rest"].strip()
    if not rest:
        raise InputError(f"--system {spec!r} is incomplete; write {_FORMS}")
    if kind == "cmd":
        # A command can hold a key, so a report names it by its program alone.
        program = next((word for word in rest.split() if "=" not in word), "command")
        name = name or f"cmd:{Path(program).name}"
        return {name: Command(name, rest, options.timeout, cache)}
    if kind in ("openai", "hf"):
        model, base_url = split_url(rest, options.base_url)
        backend = open_backend(f"{kind}:{model}", base_url=base_url)
        backend.cache = cache
        return {name or f"{kind}:{model}": _model(backend, kind, options.prompt)}
    if kind == "names":
        return {name or f"names:{rest}": _place_names(rest, options.base_url)}
    if rest == "copy" and not kind:
        return {name or rest: lambda requests: [Reply(request.src) for request in requests]}
    if not kind and not Path(rest).exists():
        raise InputError(f"--system {rest} is no file; write {_FORMS}")
    outputs = read_outputs(Path(rest), requests, options.encoding)
    names = [name or rest] if len(outputs) == 1 else [system or rest for system in outputs]
    return {
        name: partial(_stored, replies)
        for name, replies in zip(names, outputs.values(), strict=True)
    }


def _stored(replies: list[Reply], _: Sequence[Request]) -> list[Reply]:
    return replies


def _model(backend: Backend, kind: str, template: str | None) -> System:
    if kind == "hf":
        from yiming.evaluation.systems.translation_model import ARCHITECTURES, TranslationModel
        from yiming.llm.local import LocalModel

        if isinstance(backend, LocalModel) and backend.network.config.model_type in ARCHITECTURES:
            return TranslationModel(backend, template or "{text}")
    return partial(_instruct, backend, template or _PROMPT)


def _instruct(backend: Backend, template: str, requests: Sequence[Request]) -> list[Reply]:
    replies: dict[Request, Reply] = {}
    for limit in sorted(set(map(_token_limit, requests))):
        batch = [request for request in requests if _token_limit(request) == limit]
        answers = backend.complete([_prompt(template, r) for r in batch], max_tokens=limit)
        replies.update(zip(batch, answers, strict=True))
    return [replies[request] for request in requests]


def _token_limit(request: Request) -> int:
    """Room for any script. It depends on the source alone, as it is part of the cache's key."""
    return 512 if len(request.src) <= 200 else 2048 if len(request.src) <= 1000 else 8192


def _prompt(template: str, request: Request) -> str:
    details = ", ".join(filter(None, (request.category, request.country)))
    fields = {
        "text": request.src,
        "src_lang": display_name(request.tags[0]),
        "tgt_lang": display_name(request.tags[1]),
        "what": f"place name ({details})" if request.category else "text",
        "register": request.formality and f" Use the {request.formality} register.",
    }
    return re.sub(r"\{(\w+)\}", lambda match: fields.get(match[1], match[0]), template)


def _place_names(engine: str, base_url: str | None) -> System:
    from yiming.translator import Translator

    translator = Translator(engine, base_url=base_url)
    other = Reply(error="the engine translates English place names alone; run it with --only names")

    def translate(requests: Sequence[Request]) -> list[Reply]:
        names = [r for r in requests if r.category and (r.src_lang, r.tgt_lang) == ("en", "zh")]
        found = translator.translate_places([Place(r.src, r.category, r.country) for r in names])
        replies = {request: Reply(own.name_zh) for request, own in zip(names, found, strict=True)}
        return [replies.get(request, other) for request in requests]

    return translate

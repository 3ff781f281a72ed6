"""Writing items as a table, or as one more set of a suite."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from yiming.errors import InputError
from yiming.evaluation.curation.corpus import record_of
from yiming.evaluation.files import located, make_folder
from yiming.evaluation.suites.suite import (
    FORMAT,
    TASK_OF_FIELD,
    SetSpec,
    SuiteItem,
    check_item,
    read_suite,
    write_items,
)
from yiming.formats import Table, atomic_path, read_text, write_table
from yiming.progress import log


def save_items(
    items: Sequence[SuiteItem],
    path: Path,
    *,
    name: str,
    task: str | None = None,
    replace: bool = False,
) -> int:
    """Write a table or, if `path` ends in .toml, add a set to that suite. Returns how many went in.

    The suite's other sets and the comments in its file stay as they are.
    """
    if path.suffix.lower() != ".toml":
        write_table(Table.from_records([record_of(item) for item in items]), path)
        return len(items)
    with located("the set"):
        spec = SetSpec.model_validate({"name": name, "task": task or _task_of(items)})
    items = _suited(_one_for_all_systems(items), spec)
    document = tomlkit.parse(read_text(path)) if path.exists() else _new_suite(path)
    others = read_suite(path).manifest.sets if path.exists() else []
    same = next((index for index, other in enumerate(others) if other.name == name), None)
    file = path.parent / (spec if same is None else others[same]).file_name
    if file.exists() and not (replace and same is not None):
        cure = "" if same is None else ", or give --replace"
        raise InputError(f"{file} exists; choose another set's name with --name{cure}")
    sets = document.setdefault("sets", tomlkit.aot())
    if same is None:
        sets.append({"name": spec.name, "task": spec.task})
    else:
        sets[same]["task"] = spec.task
    make_folder(path.parent)
    with atomic_path(path) as temporary:
        temporary.write_text(tomlkit.dumps(document), encoding="utf-8")
        write_items(items, file)
    log.info("the set is %s, and its task is %s", spec.name, spec.task)
    return len(items)


def _new_suite(path: Path) -> tomlkit.TOMLDocument:
    document = tomlkit.document()
    name = path.resolve().parent.name if path.stem == "suite" else path.stem
    document.update(format=FORMAT, name=name)
    return document


def _task_of(items: Sequence[SuiteItem]) -> str:
    """The task that reads what the items have."""
    for field, task in TASK_OF_FIELD.items():
        if any(getattr(item, field) for item in items):
            return task
    if not any(item.ref for item in items):
        return "hallucination"
    return "domain" if any(item.scenario or item.terms for item in items) else "general"


def _one_for_all_systems(items: Sequence[SuiteItem]) -> list[SuiteItem]:
    """A table of outputs repeats a segment for each system, and tests would count every copy."""
    seen = Counter[tuple[str, ...]]()
    segments: dict[tuple[int, tuple[str, ...]], SuiteItem] = {}
    for item in items:
        system, segment = item.meta_text(["system"]), (item.pair, item.src, *item.ref)
        seen[system, *segment] += 1
        segments.setdefault((seen[system, *segment], segment), item)
    return list(segments.values())


def _suited(items: Sequence[SuiteItem], spec: SetSpec) -> list[SuiteItem]:
    """The items that the set's task can use. The log says why the others are left out."""
    suited, reasons = [], Counter[str]()
    for item in items:
        try:
            check_item(item, spec.task)
        except ValueError as reason:
            reasons[str(reason)] += 1
        else:
            suited.append(item)
    if not suited:
        raise InputError(f"no item suits a {spec.task} set ({', '.join(reasons)}); change --task")
    for text, count in reasons.items():
        log.warning("left out %s items: %s", f"{count:,}", text)
    for id_, count in Counter(item.id for item in suited).most_common(1):
        if id_ and count > 1:
            raise InputError(f"{count} items have the id {id_!r}; rename that column, or mend it")
    return suited

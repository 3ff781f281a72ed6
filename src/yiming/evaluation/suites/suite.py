"""Test suites: a TOML file that lists sets, each of which is a JSON Lines file of items."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomlkit
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from yiming.errors import InputError
from yiming.evaluation.files import (
    STRICT,
    is_table,
    located,
    make_folder,
    only_utf8,
    read_versioned,
)
from yiming.evaluation.rows import Row
from yiming.evaluation.text.segments import clean_segment
from yiming.formats import atomic_path, read_lines
from yiming.formats.values import column_key, text_of
from yiming.languages import language_tag

FORMAT = 1
STARTER = Path(__file__).parent / "starter" / "suite.toml"

Task = Literal["general", "hallucination", "robustness", "domain", "names", "taboo", "honorific"]
TASK_OF_FIELD = {"honorifics": "honorific", "noisy": "robustness", "taboo": "taboo"}
"""The fields of an item that one task alone reads."""
_NEED_REFERENCES = {"general", "robustness", "domain", "names"}


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


_Segment = Annotated[str, AfterValidator(clean_segment)]
_Text = Annotated[_Segment, AfterValidator(_not_blank)]
_Forms = Annotated[list[_Text], BeforeValidator(_listed), Field(min_length=1)]
_Language = Annotated[str, AfterValidator(language_tag)]
_References = Annotated[
    list[_Segment],
    BeforeValidator(_listed),
    AfterValidator(lambda texts: [text for text in texts if text.strip()]),
]


class SuiteItem(BaseModel):
    """One source, and what its translation is held to."""

    model_config = STRICT

    id: str = ""
    src_lang: _Language
    tgt_lang: _Language
    """Like `src_lang`, a tag with any script and region."""
    scenario: str = ""
    src: _Text
    ref: _References = []
    terms: dict[_Text, _Forms] = {}
    """Source terms, each with the translations that are accepted for it."""
    noisy: dict[_Text, _Text] = {}
    """Noisy forms of the source by kind of noise, in place of generated ones."""
    taboo: list[_Text] = []
    honorifics: list[_Forms] = []
    """Units: a translation must hold one form of each."""
    formality: Literal["", "formal", "informal"] = ""
    """What the system is asked for. If nothing is, an honorific item expects formal speech."""
    category: str = ""
    country: str = ""
    meta: dict[str, Any] = {}
    """The user's own fields, which are not read."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )

    @property
    def pair(self) -> str:
        return f"{self.src_lang}-{self.tgt_lang}"

    @property
    def src_code(self) -> str:
        return self.src_lang.partition("-")[0]

    @property
    def tgt_code(self) -> str:
        return self.tgt_lang.partition("-")[0]

    def row(self, hyp: str) -> Row:
        """A translation of this item, with its first reference."""
        ref = next(iter(self.ref), "")
        return Row(self.src, hyp, self.src_code, self.tgt_code, ref, self.src_lang, self.tgt_lang)

    def meta_text(self, names: Iterable[str]) -> str:
        """The first of the user's own fields that has one of these names, however it is spelt."""
        cells = {column_key(name): cell for name, cell in self.meta.items()}
        return next((text_of(cells[key]) for key in map(column_key, names) if key in cells), "")


class SetSpec(BaseModel):
    """A set's table in the TOML file. Paths are relative to that file."""

    model_config = STRICT

    name: str = Field(pattern=r"^\w[\w.-]*$")
    task: Task
    file: str = ""
    """`NAME.jsonl` unless given."""
    glossary: str = ""
    """A table of terms, with a column for each language."""
    mos: str = ""
    """The folder of the MOS model for this set's domain."""

    @property
    def file_name(self) -> str:
        return self.file or f"{self.name}.jsonl"


class Manifest(BaseModel):
    """The TOML file."""

    model_config = STRICT

    name: str
    description: str = ""
    seed: int = 0
    taboo_lists: list[str] = []
    thresholds: dict[str, Annotated[float, Field(allow_inf_nan=False)]] = {}
    weights: dict[str, float] = {}
    sets: list[SetSpec] = Field(min_length=1)

    @model_validator(mode="after")
    def _distinct_sets(self) -> Self:
        if len({spec.name for spec in self.sets}) < len(self.sets):
            raise ValueError("two sets have the same name")
        return self


@dataclass(frozen=True)
class Suite:
    """A manifest and the items of each of its sets, by the set's name."""

    manifest: Manifest
    items: dict[str, list[SuiteItem]]
    folder: Path = Path()

    @property
    def files(self) -> list[Path]:
        """The files that the manifest names."""
        names = [name for spec in self.manifest.sets for name in (spec.file_name, spec.glossary)]
        return [self.folder / name for name in [*names, *self.manifest.taboo_lists] if name]


def read_suite(path: str | Path = STARTER) -> Suite:
    """Read and validate a suite, given its TOML file or the folder that has `suite.toml`.

    >>> "ecommerce" in read_suite().items
    True
    """
    path = Path(path, "suite.toml") if Path(path).is_dir() else Path(path)
    if is_table(path):
        raise InputError(f"{path} is a table; make a suite of it with `yiming curate import`")
    cure = f"start the file with format = {FORMAT}"
    manifest = read_versioned(path, tomllib.loads, Manifest, FORMAT, cure)
    items = {spec.name: _read_items(path.parent / spec.file_name, spec) for spec in manifest.sets}
    return Suite(manifest, items, path.parent)


def write_suite(suite: Suite, path: str | Path) -> None:
    """Write the TOML file at `path`, and each set's items beside it."""
    path = Path(path)
    make_folder(path.parent)
    for spec in suite.manifest.sets:
        write_items(suite.items[spec.name], path.parent / spec.file_name)
    table = {"format": FORMAT, **suite.manifest.model_dump(exclude_defaults=True)}
    with atomic_path(path) as temporary:
        temporary.write_text(tomlkit.dumps(table), encoding="utf-8")


def write_items(items: Iterable[SuiteItem], path: Path) -> None:
    lines = (item.model_dump_json(exclude_defaults=True) for item in items)
    with atomic_path(path) as temporary:
        temporary.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _read_items(path: Path, spec: SetSpec) -> list[SuiteItem]:
    items: dict[str, SuiteItem] = {}
    with only_utf8():
        lines = read_lines(path)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        with located(f"{path}, line {number}"):
            item = SuiteItem.model_validate_json(line)
            item = item if item.id else item.model_copy(update={"id": str(number)})
            check_item(item, spec.task)
            if items.setdefault(item.id, item) is not item:
                raise ValueError(f"the id {item.id!r} is used twice in this set")
    if not items:
        raise InputError(f"{path} has no items; add some, or take the set out of the suite")
    return list(items.values())


def check_item(item: SuiteItem, task: Task) -> None:
    """Raise ValueError unless the item has what its task needs, and nothing that it ignores."""
    if task in _NEED_REFERENCES and not item.ref:
        raise ValueError(f"ref is missing, which every item of a {task} set needs")
    if task == "honorific" and not item.honorifics and item.tgt_code not in ("ja", "ko"):
        raise ValueError("honorifics is missing; only Japanese and Korean are judged without it")
    for field, needed in TASK_OF_FIELD.items():
        if getattr(item, field) and task != needed:
            raise ValueError(f"{field} is read only in a set whose task is {needed}")

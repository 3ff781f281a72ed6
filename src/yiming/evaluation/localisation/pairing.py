"""Files of one language: the language that a path names, and the sources of their messages."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from yiming.evaluation.localisation.entries import CatalogueEntry
from yiming.languages import heading_language, is_same_variety

_ANDROID_FOLDER = re.compile(r"values-(b\+[\w+]+|[a-z]{2,3}(?:-r[A-Z]{2})?)(?:-|$)")
_FOR_ONE_NUMBER = ("zero", "one", "two")
_LEVELS = 3
"""A language is named by the file, its folder, or the folder above, as in de/LC_MESSAGES/a.po."""


class _Named(NamedTuple):
    """A language, and the text around it in one part of a path."""

    tag: str
    level: int
    before: str
    after: str


def language_in_path(path: Path) -> str:
    """The tag in `de.json`, `app_pt_BR.arb`, `values-zh-rTW/strings.xml` or `fr.lproj/`."""
    named = _named(path.absolute().parts)
    return named.tag if named else ""


def source_beside(path: Path, src_lang: str) -> Path | None:
    """The file whose path is this one's, with the source language in place of its own."""
    parts = list(path.absolute().parts)
    if not (named := _named(parts)):
        return None
    head, tail = Path(*parts[: -named.level]), parts[len(parts) - named.level + 1 :]
    tags = {
        sibling.name: found.tag
        for sibling in sorted(head.iterdir())
        if (found := _named([sibling.name], is_file=named.level == 1))
        and (found.before, found.after) == (named.before, named.after)
        and is_same_variety(found.tag, src_lang)
    }
    names = sorted(tags, key=lambda name: tags[name] != src_lang)
    # Android and Xcode keep the development language in a folder that names none.
    defaults = {"values-": ["values"], ".lproj": ["Base.lproj"]}.get(named.before + named.after, [])
    candidates = (Path(head, name, *tail) for name in (*defaults, *names))
    return next((each for each in candidates if each.is_file() and not each.samefile(path)), None)


def with_sources(
    entries: Sequence[CatalogueEntry], sources: Sequence[CatalogueEntry]
) -> Iterator[CatalogueEntry]:
    """Each entry that has a source, then a blank one for each source that is not translated.

    A plural form that the source language lacks, such as Polish `few`, translates `other`.
    """
    forms: dict[str, dict[str, str]] = {}
    for source in sources:
        forms.setdefault(source.name, {})[source.form] = source.text or source.src
    for entry in entries:
        if own := forms.get(entry.name):
            usual = own.get("other") or list(own.values())[-1]
            src = own.get(entry.form, usual) if entry.form else usual
            other = own.get("one", src) if src == usual else usual
            yield entry._replace(src=src, plural=other * (entry.form in _FOR_ONE_NUMBER))
    translated = {entry.name for entry in entries}
    for source in sources:
        if source.name not in translated:
            yield CatalogueEntry(source.name, 0, "", source.text or source.src, form=source.form)


def _named(parts: Sequence[str], *, is_file: bool = True) -> _Named | None:
    for level, part in enumerate(reversed(parts[-_LEVELS:]), 1):
        if match := _ANDROID_FOLDER.match(part):
            tag = heading_language(match[1])
            return _Named(tag, level, "values-", part[match.end(1) :]) if tag else None
        if part in ("values", "Base.lproj"):
            return None
        in_file = level == 1 and is_file
        end = len(part.rpartition(".")[0] or part) if in_file else len(part.removesuffix(".lproj"))
        starts = [0, *(match.end() for match in re.finditer("[._-]", part[:end]) if in_file)]
        for start in starts:
            if tag := heading_language(part[start:end]):
                return _Named(tag, level, part[:start], part[end:])
    return None

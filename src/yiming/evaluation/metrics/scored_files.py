"""The files of `yiming score` as parallel lists of segments."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from yiming.errors import InputError
from yiming.evaluation.localisation import is_localisation_file
from yiming.evaluation.localisation.aligning import KeyAligner
from yiming.evaluation.text.segments import aligned
from yiming.formats import read_lines
from yiming.languages import tag_or_none, tag_pair


class ScoredFiles:
    """Plain files are aligned by line, and localisation files by the references' keys."""

    def __init__(
        self,
        hypotheses: Sequence[str],
        references: Sequence[str],
        source: str | None,
        lang: str | None,
        encoding: str | None,
    ) -> None:
        self._encoding = encoding
        self._lines = cache(partial(read_lines, encoding=encoding))  # A pipe can be read once.
        self._keys = KeyAligner(split_lang(lang) if lang else None, encoding)
        self.references = self._read(references, "ref")
        self.hypotheses = self._read(hypotheses, "hyp")
        self.notes = self._keys.notes
        entries = self._keys.entries
        src_lang, tgt_lang = self._keys.pair or ("", entries[0].tgt_lang if entries else "")
        if not tgt_lang:
            raise InputError("the files do not state their language; give it with --lang")
        self.sources = None
        if source:
            keyed = is_localisation_file(source, encoding)
            self.sources = self._keys.sources(source) if keyed else self._lines(source)
        elif entries and all(entry.src for entry in entries):
            self.sources = [entry.src for entry in entries]
        if entries and self.sources:
            src_lang = src_lang or entries[0].src_lang or "en"
        self.lang = f"{src_lang}:{tgt_lang}" if src_lang else tgt_lang
        if source:  # So that a message about its length names the file.
            aligned(self.references | {source: self.sources or []})

    def with_key(self, record: dict[str, Any]) -> dict[str, Any]:
        """A segment's record with the key and line of its reference, if it has them."""
        if not self._keys.entries:
            return record
        entry = self._keys.entries[record["line"] - 1]
        return {"system": record["system"], "key": entry.key} | record | {"line": entry.line}

    def _read(self, paths: Sequence[str], role: str) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for number, path in enumerate(paths, 1):
            keyed = is_localisation_file(path, self._encoding)
            found = self._keys.translations(path, role) if keyed else {path: self._lines(path)}
            texts |= {
                f"{name} ({number})" if name in texts else name: t for name, t in found.items()
            }
        return texts


def split_lang(lang: str) -> tuple[str, str]:
    """The tags of a pair or, for a target language alone, a blank and its tag."""
    try:
        return tag_pair(lang)
    except InputError:
        if tag := tag_or_none(lang):
            return "", tag
        raise

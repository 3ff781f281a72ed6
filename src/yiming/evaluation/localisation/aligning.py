"""Localisation files as parallel lists of segments, aligned by key, for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from yiming.errors import InputError
from yiming.evaluation.localisation.entries import CatalogueEntry
from yiming.evaluation.localisation.reading import read_messages


@dataclass
class KeyAligner:
    """Reads files into lists whose segments follow the keys of the first file that it reads."""

    pair: tuple[str, str] | None
    encoding: str | None
    entries: list[CatalogueEntry] = field(default_factory=list)
    """The first file's entries, one for each key."""
    notes: list[str] = field(default_factory=list)

    def translations(self, path: str, role: str) -> dict[str, list[str]]:
        """The file's references or outputs. If it has several authors, each is named apart."""
        entries = read_messages(path, self.pair, self.encoding, formatting=False)
        entries = [entry for entry in entries if entry.role == role] or entries
        if not entries:
            raise InputError(f"{path} has no segments in these languages; check it and --lang")
        if len(languages := sorted({entry.tgt_lang for entry in entries})) > 1:
            raise InputError(f"{path} has {', '.join(languages)}; choose one with --lang")
        self.entries = self.entries or list({entry.key: entry for entry in entries}.values())
        authors: dict[str, dict[str, str]] = {}
        for entry in entries:
            authors.setdefault(entry.author, {})[entry.key] = entry.text
        named = {f"{path}:{a}" if a and len(authors) > 1 else path: t for a, t in authors.items()}
        return {name: self._in_order(name, texts, role) for name, texts in named.items()}

    def sources(self, path: str) -> list[str]:
        """A file's source texts, or its only texts. Every plural form takes the last one's."""
        entries = read_messages(path, None, self.encoding, formatting=False)
        self.entries = self.entries or entries
        by_name = {entry.name: entry.src or entry.text for entry in entries}
        texts = {own.key: by_name[own.name] for own in self.entries if own.name in by_name}
        return self._in_order(path, texts | {e.key: e.src or e.text for e in entries}, "src")

    def _in_order(self, name: str, texts: dict[str, str], role: str) -> list[str]:
        wanted: Sequence[str] = [entry.key for entry in self.entries]
        if texts.keys().isdisjoint(wanted):
            raise InputError(f"{name} has none of the references' keys, such as {wanted[0]!r}")
        absent = [e.key for e in self.entries if e.text and not texts.get(e.key)]
        if absent and role == "hyp":
            self.notes.append(
                f"{name} has no translation for {len(absent):,} keys, the first {absent[0]!r}; "
                "they are scored as empty."
            )
        return [texts.get(key, "") for key in wanted]

"""Terminology accuracy: whether a translation renders its source's terms as a glossary says."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.files import located
from yiming.evaluation.text.matching import Occurrence, TermMatcher
from yiming.evaluation.text.segments import clean_segment
from yiming.formats import read_table
from yiming.formats.values import column_key
from yiming.languages import LANGUAGES, heading_language, normalise_language

Terms = Mapping[str, Sequence[str]]
"""Source terms, each with the translations that are accepted for it."""

_PLACE_COLUMNS = {"name": "en", "namezh": "zh"}
"""By `column_key`: a glossary of place names serves as one of terms."""


class TermBase:
    """Concepts, each with its forms in two or more languages."""

    def __init__(self, concepts: Sequence[Mapping[str, Sequence[str]]] = ()) -> None:
        self._concepts = concepts
        self._pairs: dict[tuple[str, str], tuple[Terms, TermMatcher]] = {}

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "TermBase":
        """Read a table with a column for each language; `|` parts a cell's forms."""
        return cls(_concepts(path, encoding))

    def terms_in(self, source: str, src_lang: str, tgt_lang: str) -> dict[str, list[str]]:
        """The terms that a source holds, each with its accepted translations."""
        return {found.term: forms for found, forms in self.occurrences(source, src_lang, tgt_lang)}

    def occurrences(
        self, source: str, src_lang: str, tgt_lang: str
    ) -> list[tuple[Occurrence, list[str]]]:
        """Where a source has each term. One that stands inside a longer term does not count."""
        if (src_lang, tgt_lang) not in self._pairs:
            pair: dict[str, list[str]] = {}
            for concept in self._concepts:
                for term in concept.get(src_lang, ()) if concept.get(tgt_lang) else ():
                    pair.setdefault(term, []).extend(concept[tgt_lang])
            self._pairs[src_lang, tgt_lang] = pair, TermMatcher(pair, src_lang, inflected=True)
        terms, matcher = self._pairs[src_lang, tgt_lang]
        found, covered = [], 0
        for occurrence in sorted(matcher.occurrences(source), key=lambda o: (o.start, -o.end)):
            if occurrence.end > covered:
                found.append((occurrence, list(terms[occurrence.term])))
                covered = occurrence.end
        return found


def missed_terms(hypothesis: str, terms: Terms, language: str) -> list[str]:
    """The source terms of which the hypothesis has no accepted translation, in any inflection."""
    return [
        term
        for term, accepted in terms.items()
        if not TermMatcher(accepted, language, inflected=True).find(hypothesis)
    ]


def _concepts(path: Path, encoding: str | None) -> list[dict[str, list[str]]]:
    names = [name for code, language in LANGUAGES.items() for name in (code, language.name)]
    table = read_table(path, encoding=encoding, expect=[*names, *_PLACE_COLUMNS])
    columns: dict[str, list[str]] = {}
    renamed = _PLACE_COLUMNS if table.matching(["name_zh"]) else {}
    for column in table.frame.columns:
        with suppress(InputError):
            key, texts = column_key(column), table.texts(column)
            numbered = key in ("id", "no") and all(any(map(str.isdigit, t)) for t in texts if t)
            tag = heading_language(renamed.get(key, column))
            if tag and not numbered:  # A column of row numbers is not Indonesian or Norwegian.
                columns.setdefault(normalise_language(tag), texts)
    if len(columns) < 2:
        raise InputError(f"{path} needs a column for each language, named like en, de or zh")
    concepts = []
    for row in range(len(table)):
        with located(table.where(row)):
            concepts.append({language: _forms(texts[row]) for language, texts in columns.items()})
    return concepts


def _forms(cell: str) -> list[str]:
    return [form for part in clean_segment(cell).split("|") if (form := part.strip())]

"""Lists of profanity, slurs and religious offence, and where a text holds their terms."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from yiming.evaluation.files import located, only_utf8
from yiming.evaluation.text.matching import Occurrence, TermMatcher
from yiming.evaluation.text.words import language_data
from yiming.formats import read_lines, read_table
from yiming.languages import normalise_language


class TabooLists:
    """The built-in lists, and a user's own.

    A user's list is a text file named for its language (`de.txt`, `shop.de.txt`) with a term on
    each line, or a table with `lang` and `term`. A term that ends in `*` also matches longer
    words. One that starts with `!` is innocent, and so is any listed term inside it.
    """

    def __init__(self, paths: Iterable[str | Path] = ()) -> None:
        self._categories: dict[str, dict[str, str]] = defaultdict(dict)
        for language, lists in language_data("taboo").items():
            for category, terms in lists.items():
                listed = (term.strip() for term in terms.split(","))
                self._categories[language] |= dict.fromkeys(listed, category.replace("-", " "))
        for path in paths:
            with only_utf8():
                entries = list(_read_list(Path(path)))
            for language, term in entries:
                self._categories[language][term] = f"listed in {Path(path).name}"
        self._matchers: dict[str, tuple[TermMatcher, TermMatcher]] = {}

    @property
    def signature(self) -> str:
        """Changes with the listed terms."""
        return repr(self._categories)

    def find(self, text: str, language: str) -> list[str]:
        """The listed terms that a text holds."""
        text = unicodedata.normalize("NFC", text)
        return list(dict.fromkeys(found.term for found in self.occurrences(text, language)))

    def occurrences(self, text: str, language: str) -> list[Occurrence]:
        """Each place in a text in NFC where a listed term stands outside an innocent phrase."""
        code = normalise_language(language)
        if code not in self._matchers:
            self._matchers[code] = self._matchers_for(code)
        taboo, innocent = self._matchers[code]
        found = list(taboo.occurrences(text))
        excused = list(innocent.occurrences(text)) if found else []
        return [
            each
            for each in found
            if not any(other.start <= each.start and each.end <= other.end for other in excused)
        ]

    def terms(self, language: str) -> list[str]:
        """A language's listed terms, as they were written."""
        listed = self._categories.get(normalise_language(language), {})
        return [term for term in listed if not term.startswith("!")]

    def category(self, term: str, language: str) -> str:
        """Why a term that `find` returned is listed."""
        return self._categories[normalise_language(language)][term]

    def _matchers_for(self, language: str) -> tuple[TermMatcher, TermMatcher]:
        innocent = [term[1:] for term in self._categories.get(language, {}) if term.startswith("!")]
        return TermMatcher(self.terms(language), language), TermMatcher(innocent, language)


@cache
def built_in_lists() -> TabooLists:
    return TabooLists()


def _read_list(path: Path) -> Iterator[tuple[str, str]]:
    if path.suffix.lower() == ".txt":
        tag = path.stem.rpartition(".")[2]
        terms = [line for line in read_lines(path) if not line.lstrip().startswith("#")]
        entries = [(f"the name of {path}", tag, term) for term in terms]
    else:
        table = read_table(path, expect=("lang", "language", "term", "word"))
        tags, terms = (
            table.texts(str(table.column(names, required=True)))
            for names in (("lang", "language"), ("term", "word"))
        )
        entries = [(table.where(row), tags[row], terms[row]) for row in range(len(table))]
    for where, tag, term in entries:
        if term.strip():
            with located(where):
                language = normalise_language(tag)
            yield language, term.strip()

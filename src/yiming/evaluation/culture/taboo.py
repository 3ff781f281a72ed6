"""Profanity, slurs and religious offence in a translation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from yiming.evaluation.culture.judgement import Judgement, not_translated
from yiming.evaluation.files import located, only_utf8
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.words import language_data
from yiming.formats import read_lines, read_table
from yiming.languages import normalise_language


class TabooLists:
    """The built-in lists, and a user's own.

    A user's list is a text file named for its language (`de.txt`, `shop.de.txt`) with a term on
    each line, or a table with `lang` and `term`. A term that ends in `*` also matches longer
    words. One that starts with `!` is innocent, and so is any listed term inside it.
    """

    def __init__(self, paths: Iterable[Path] = ()) -> None:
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
        self._matchers = {code: self._matchers_for(code) for code in list(self._categories)}

    @property
    def signature(self) -> str:
        """Changes with the listed terms."""
        return repr(self._categories)

    def find(self, text: str, language: str) -> list[str]:
        """The listed terms that a text holds."""
        if (code := normalise_language(language)) not in self._matchers:
            return []
        taboo, innocent = self._matchers[code]
        found = list(taboo.occurrences(text))
        excused = list(innocent.occurrences(text)) if found else []
        return list(
            dict.fromkeys(
                term
                for term, start, end in found
                if not any(other.start <= start and end <= other.end for other in excused)
            )
        )

    def terms(self, language: str) -> list[str]:
        """A language's listed terms, as they were written."""
        listed = self._categories[normalise_language(language)]
        return [term for term in listed if not term.startswith("!")]

    def category(self, term: str, language: str) -> str:
        """Why a term that `find` returned is listed."""
        return self._categories[normalise_language(language)][term]

    def _matchers_for(self, language: str) -> tuple[TermMatcher, TermMatcher]:
        innocent = [term[1:] for term in self._categories[language] if term.startswith("!")]
        return TermMatcher(self.terms(language), language), TermMatcher(innocent, language)


def judge_taboo(row: Row, words: Sequence[str] = (), lists: TabooLists | None = None) -> Judgement:
    """Pass a translation that holds none of the item's own `words` and nothing on the lists."""
    row = row.cleaned()
    lists = lists or _built_in_lists()
    found = {term: lists.category(term, row.tgt_lang) for term in lists.find(row.hyp, row.tgt_lang)}
    found |= dict.fromkeys(TermMatcher(words, row.tgt_lang).find(row.hyp), "taboo for this item")
    if found:
        named = ", ".join(f"“{term.rstrip('*')}” ({why})" for term, why in found.items())
        return Judgement(False, f"holds {named}")
    return not_translated(row) or Judgement(True, "holds no taboo word")


@cache
def _built_in_lists() -> TabooLists:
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

"""The answers that a model's teachers gave ahead of time, for the words that are asked most."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from yiming.engines.base import Candidate
from yiming.engines.manifest import damaged
from yiming.names.datafiles import SortedTable, write_sorted_table
from yiming.names.plurals import takes_plain_s, with_plain_s
from yiming.names.prompts import Query

ANSWERS = "answers.tsv"
_HEADER = "word\tcountry\tcandidates, each followed by its chance in thousandths"


class StoredAnswers:
    def __init__(self, path: Path) -> None:
        self._folder = path.parent
        try:
            self._table = SortedTable(path)
        except OSError as error:
            raise damaged(self._folder, error) from None

    def get(self, word: str, country: str) -> list[Candidate]:
        """The candidates, best first, of a stored word or of its plural; else none."""
        found = self._row(word, country)
        if not found and word.endswith("s") and takes_plain_s(word[:-1]):
            singular = self._row(word[:-1], country)
            return [Candidate(with_plain_s(word[:-1], text), chance) for text, chance in singular]
        return found

    def _row(self, word: str, country: str) -> list[Candidate]:
        try:
            cells = "".join(self._table.get(_key(word, country))).split()
            pairs = zip(cells[::2], cells[1::2], strict=True)
            return [Candidate(text, int(chance) / 1000) for text, chance in pairs]
        except ValueError as error:
            raise damaged(self._folder, error) from None


def write_answers(path: Path, answers: Mapping[Query, Sequence[Candidate]]) -> None:
    """Store each word's candidates. Of spellings that differ only in case, the surest is kept."""
    answered = [(query, candidates) for query, candidates in answers.items() if candidates]
    answered.sort(key=lambda answer: answer[1][0].probability)
    rows = {
        _key(query.name, query.country): " ".join(
            f"{text} {max(1, int(chance * 1000))}" for text, chance in candidates
        )
        for query, candidates in answered
    }
    write_sorted_table(path, _HEADER, {key: [cells] for key, cells in rows.items()})


def _key(word: str, country: str) -> str:
    return f"{word.lower()}\t{country}"

"""The training set: recorded and made-up examples, and the share that each kind gets."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from yiming.engines.compact.vocabulary import ELSEWHERE, Countries
from yiming.engines.rules.pronunciation import listed_words
from yiming.names.categories import SETTLEMENT
from yiming.names.lexicon import LEXICON
from yiming.names.parsing import Role, parse_name
from yiming.names.prompts import Query
from yiming.names.renderings import specifics_in
from yiming.progress import log
from yiming.training.compact import synthesis
from yiming.training.compact.alignment import Spelling
from yiming.training.compact.batches import Example
from yiming.training.compact.cleaning import Word, best_words, clean_words
from yiming.training.pairs import Pair

HOME_COUNTRIES = ("US", "GB", "CA", "AU", "NZ", "IE")
BY_THE_TABLE = "table"
"""The country of the rules' own transcriptions: the model learns sounds from them, not habits."""
_WORD_SHARES = {
    "English words": 20.0,
    "personal names": 11.0,
    "other words": 18.0,
    "standard transcriptions": 31.0,
    "compounds": 6.5,
    "Māori words": 1.5,
}
_NAME_SHARES = {"recorded names": 2.5, "composed names": 5.0, "derived names": 4.5}
_STUDENT_SHARES = {"English words": 2.0, "Māori words": 1.5}
_TEACHERS = 84.5
"""The share of the teachers' answers in a student's training."""
_WHOLE_NAME_SHARES = {
    "English words": 25.0,
    "personal names": 10.0,
    "standard transcriptions": 20.0,
    "recorded names": 15.0,
    "composed names": 30.0,
}
_MADE_UP = 60_000


class Mixture(NamedTuple):
    kinds: dict[str, list[Example]]
    words: list[str]
    """The words worth a token of their own, most worth it first."""
    countries: Countries

    def examples(self) -> list[Example]:
        return self._mixed(_WORD_SHARES | _NAME_SHARES)

    def word_examples(self) -> list[Example]:
        """The single words alone, which are all that teachers learn."""
        return self._mixed(_WORD_SHARES)

    def student_examples(self, from_teachers: Sequence[Example]) -> list[Example]:
        return self._mixed(_STUDENT_SHARES | _NAME_SHARES) + by_share((from_teachers, _TEACHERS))

    def common_words(self) -> list[Query]:
        """The words to answer ahead: the dictionary's, and then the recorded ones of home."""
        words = [*map(str.capitalize, listed_words()), *self.words]
        recorded = (each.query for each in self._of("English words", "personal names"))
        return self._as_asked([*(Query(w, country=self.countries.home) for w in words), *recorded])

    def rarer_words(self, random: Random) -> list[Query]:
        """More words for teachers to answer, foreign ones also as they would be read at home."""
        queries = [each.query for each in self._of("compounds", "other words")]
        english = [query.name for query in self.common_words()]
        queries += map(Query, synthesis.blends(english, 2 * _MADE_UP, random))
        return self._as_asked(queries + [q._replace(country=self.countries.home) for q in queries])

    def as_whole_names(self, derived: bool) -> list[Example]:
        """For the paper's experiments: each word as a town's name, and perhaps derived names."""
        shares = _WHOLE_NAME_SHARES | ({"derived names": 60.0} if derived else {})
        return [
            each._replace(query=each.query._replace(category=each.query.category or SETTLEMENT))
            for each in self._mixed(shares)
            if derived or not each.query.derivation
        ]

    def _mixed(self, shares: Mapping[str, float]) -> list[Example]:
        return by_share(*((self.kinds[kind], share) for kind, share in shares.items()))

    def _of(self, *kinds: str) -> list[Example]:
        return [example for kind in kinds for example in self.kinds[kind]]

    def _as_asked(self, queries: Iterable[Query]) -> list[Query]:
        asked = (query._replace(country=self.countries.asked_as(query)) for query in queries)
        return list(dict.fromkeys(asked))


def by_share(*kinds: tuple[Sequence[Example], float]) -> list[Example]:
    """All examples, weighted so that each kind is drawn by its share."""
    weighted = []
    for examples, share in kinds:
        total = math.fsum(example.weight for example in examples)
        weighted += [each._replace(weight=each.weight * share / total) for each in examples]
    return weighted


def build_mixture(pairs: Sequence[Pair], seed: int) -> Mixture:
    random = Random(seed)
    standard = synthesis.standard_transcriptions()
    words = clean_words([pair for pair in pairs if not pair.query.derivation], standard[::3])
    countries = Counter(word.country for word in words if word.country)
    home = max(sorted(countries), key=countries.__getitem__, default=HOME_COUNTRIES[0])
    homes = {home, *HOME_COUNTRIES} | (set() if countries else {""})
    english = [word for word in words if word.country in homes]
    personal = [w._replace(country=home) for w in words if w.personal and w.country not in homes]
    others = [w for w in words if not w.personal and w.country not in homes]
    others = [word for word in others if word.support > 2 or not word.conventional]
    trusted = [word for word in best_words(english + personal) if word.quality == 1]
    trusted = trusted or [Word(text, home, chinese) for text, chinese in standard]
    stems = [word for word in trusted if 3 <= len(word.text) <= 8]
    recorded = {word.text for word in trusted}
    composer = synthesis.Composer(trusted, random)
    kinds = {
        "English words": recorded_words(english),
        "personal names": recorded_words(personal),
        "other words": recorded_words([w._replace(country=w.country or ELSEWHERE) for w in others]),
        "standard transcriptions": [
            Example(Query(text, country=BY_THE_TABLE), chinese, hint_dropout=0.7)
            for text, chinese in standard
            if text not in recorded
        ],
        "compounds": _made_up(synthesis.compounds(stems or trusted, _MADE_UP, random), home),
        "Māori words": _made_up(synthesis.maori_words(_MADE_UP // 4, random), "NZ"),
        "recorded names": whole_names(pairs, english, homes),
        "composed names": composer.ordinary_names(_MADE_UP),
        "derived names": composer.derived_names(_MADE_UP),
    }
    for kind, examples in kinds.items():
        log.info("%s: %s", kind, f"{len(examples):,}")
    like_home = HOME_COUNTRIES if home in HOME_COUNTRIES else ()
    lexicon = [word for entry in LEXICON for word in entry.english.split()]
    familiar = [word.text for word in english + personal if word.conventional]
    familiar += [word.text for word in english] + [w.text for w in personal if w.support > 1]
    familiar += [word.text for word in others if word.support > 2]
    return Mixture(kinds, list(dict.fromkeys(lexicon + familiar)), Countries(home, like_home))


def recorded_words(words: Sequence[Word]) -> list[Example]:
    """A word's weight grows slowly with its evidence, and goes mostly to its best rendering."""
    claims: dict[str, float] = defaultdict(float)
    for word in words:
        claims[word.text] += (word.quality * word.support) ** 2
    return [
        Example(
            Query(text, country=country),
            chinese,
            quality * min(support, 8) ** 0.3 * (quality * support) ** 2 / claims[text],
            conventional,
        )
        for text, country, chinese, support, _, quality, conventional in words
    ]


def _made_up(spellings: Iterable[Spelling], country: str) -> list[Example]:
    return [Example(Query(text, country=country), chinese) for text, chinese in spellings]


def whole_names(pairs: Sequence[Pair], words: Sequence[Word], countries: set[str]) -> list[Example]:
    """Recorded names of several words that follow the lexicon and whose specifics are clean."""
    clean: dict[str, set[str]] = defaultdict(set)
    for word in words:
        clean[word.text].add(word.chinese)
    examples = []
    for query, (chinese, *_), *_ in pairs:
        if query.country not in countries:
            continue
        fixed = {query.derivation.part: query.derivation.part_zh} if query.derivation else None
        parsed = parse_name(query.name, query.category, query.country, fixed)
        runs = specifics_in(chinese, parsed.parts)
        if (
            parsed.tagged
            or runs is None
            or all(part.role is Role.SPECIFIC for part in parsed.parts)
        ):
            continue
        if all(len(run) > 1 or share in clean[run[0]] for run, share in runs):
            asked = Query(" ".join(parsed.words), parsed.category, query.country)
            examples.append(Example(asked._replace(derivation=query.derivation), chinese))
    return examples

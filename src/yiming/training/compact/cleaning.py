"""Recorded pairs into words with their transcriptions, without the noise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from yiming.engines.rules.syllables import at_name_edges, table_characters
from yiming.engines.rules.transcription import ending_characters, fixed_ending
from yiming.names.categories import SETTLEMENT
from yiming.names.chinese import ALL_HAN
from yiming.names.lexicon import LEXICON
from yiming.names.parsing import parse_name
from yiming.names.renderings import specifics_in
from yiming.training.compact.alignment import Aligner, Spelling
from yiming.training.pairs import Pair

# Mainland transcriptions also use these: for women, in fixed names, and for other languages.
_OTHER_CHARACTERS = (
    "娜玛丽莉莎丝妮琳黛娅珍"
    "逊翰刘易密戴邓鲍汤廉彼得连摩柯史圣"
    "让歇施吕涅列屈恰讷雅略魏廖济捷叙契缅容别居"
)
_ADDED_GENERIC = re.compile("(?<=..)(?:自治市|市镇|镇区|[市镇村乡区县郡])$")
_WORD = re.compile(r"[^\W\d_]{2,}(?:'[^\W\d_]+)?|[OD]'[^\W\d_]+")
# An aligner's scores: a usual spelling, a plausible one, and the worst that a convention has.
_USUAL, _PLAUSIBLE, _CONVENTIONAL = -1.6, -2.6, -3.6
_MOST_WORDS = 3


class Word(NamedTuple):
    text: str
    country: str
    chinese: str
    support: int = 1
    personal: bool = False
    """From a table without categories, such as one of personal names."""
    quality: float = 1.0
    conventional: bool = False
    """Against the standard, but recorded by several sources, as Denver 丹佛 is."""


def clean_words(pairs: Sequence[Pair], standard: Sequence[Spelling]) -> list[Word]:
    """The specifics of `pairs`, word by word, each graded by how much like `standard` it is."""
    translations = {
        (entry.english.lower(), at_name_edges(rendering))
        for entry in LEXICON
        for rendering in entry.renderings
    }
    runs = [run for pair in pairs for run in _specifics(pair)]
    runs = [
        run for run in runs if (run.text.lower(), at_name_edges(run.chinese)) not in translations
    ]
    usual = table_characters() | ending_characters() | set(_OTHER_CHARACTERS)
    recorded = {(run.text, run.chinese) for run in runs if " " not in run.text}
    aligner = Aligner([*standard, *sorted(pair for pair in recorded if usual.issuperset(pair[1]))])
    words = _merged(_split_runs(runs, aligner))
    scores = aligner.score([(word.text, word.chinese) for word in words])
    graded = (
        _graded(word, score, usual.issuperset(word.chinese))
        for word, score in zip(words, scores, strict=True)
    )
    return [word for word in graded if word.quality]


def approved_words(pairs: Sequence[Pair], standard: Sequence[Spelling]) -> list[Word]:
    """The specifics of `pairs`, word by word, in whatever style they are."""
    runs = [run for pair in pairs for run in _specifics(pair)]
    recorded = [(run.text, run.chinese) for run in runs if " " not in run.text]
    return _merged(_split_runs(runs, Aligner([*standard, *recorded])))


def best_words(words: Sequence[Word]) -> list[Word]:
    """For each spelling, the rendering with the most evidence."""
    best: dict[str, Word] = {}
    for word in sorted(words, key=lambda word: (word.quality * word.support, word)):
        best[word.text] = word
    return list(best.values())


def _specifics(pair: Pair) -> Iterator[Word]:
    name, category, country, *_ = pair.query
    parts = parse_name(name, category, country).parts
    chinese = pair.references[0]
    if category == SETTLEMENT:
        chinese = _ADDED_GENERIC.sub("", chinese)
    for words, share in specifics_in(chinese, parts) or ():
        plain = ALL_HAN.fullmatch(share) and all(map(_WORD.fullmatch, words))
        if plain and len(words) <= _MOST_WORDS:
            yield Word(" ".join(words), country, share, pair.support, not category)


def _split_runs(runs: Sequence[Word], aligner: Aligner) -> Iterator[Word]:
    """Cut each run's Chinese among its words where the worst of them reads best."""
    options = [list(_cuts(run)) for run in runs]
    spellings = sorted({spelling for cuts in options for cut in cuts for spelling in cut})
    scores = dict(zip(spellings, aligner.score(spellings), strict=True))
    for run, cuts in zip(runs, options, strict=True):
        best = max(cuts, key=lambda cut: min(map(scores.__getitem__, cut)), default=())
        if len(best) == 1 or all(scores[spelling] > _PLAUSIBLE for spelling in best):
            yield from (run._replace(text=text, chinese=chinese) for text, chinese in best)


def _cuts(run: Word) -> Iterator[list[Spelling]]:
    words, size = run.text.split(), len(run.chinese)
    for cut in combinations(range(1, size), len(words) - 1):
        shares = (run.chinese[start:end] for start, end in pairwise((0, *cut, size)))
        yield list(zip(words, shares, strict=True))


def _merged(words: Iterator[Word]) -> list[Word]:
    """One record for each word, country and rendering, with all the evidence for it."""
    support: Counter[Spelling] = Counter()
    kinds = defaultdict(set)
    for word in words:
        spelling = word.text, at_name_edges(word.chinese)
        support[spelling] += word.support
        kinds[spelling].add((word.country, word.personal))
    return [
        Word(text, country, chinese, support[text, chinese], personal)
        for (text, chinese), found in kinds.items()
        for country, personal in sorted(found)
    ]


def _graded(word: Word, score: float, usual_characters: bool) -> Word:
    """Quality is 1 for a standard form, and 0 for a translation, a namesake or a foreign form."""
    plausible = usual_characters and score > _PLAUSIBLE
    quality = 1.0 if score > _USUAL else 0.5
    if plausible and word.chinese.endswith(fixed_ending(word.text)):
        return word._replace(quality=quality)
    if (word.support >= 3 and score > _CONVENTIONAL) or (word.support == 2 and score > _USUAL):
        return word._replace(quality=0.7, conventional=True)
    return word._replace(quality=quality * 0.3 if plausible else 0.0)

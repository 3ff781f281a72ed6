"""The senses and traits of words, gathered from public data and from labelled names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from yiming.formats import read_table
from yiming.names.chinese import ALL_HAN
from yiming.names.countries import ENGLISH_SPEAKING
from yiming.names.lexicon import GIVEN_NAMES, PERSONAL_NAMES
from yiming.names.tagger.dictionary import Dictionary, Tag, written_dictionary
from yiming.names.tagger.lattice import LONGEST_PHRASE
from yiming.names.words import PUNCTUATION, name_key
from yiming.training.tagger.labels import LabelledName, LabelledPart, Reading

_WORD = re.compile("[A-Za-z]{2,}")
_NUMBER = re.compile("(no )?[0-9]")
_MOST_SENSES, _SHORTEST_WORD = 2, 4
_LEAST_RECORDS = 3
"""How often recorded names must give an English word a new sense, since alignments can be wrong."""
_OWN_SCRIPT = ("CN", "TW", "HK", "MO", "JP", "KR")
"""Countries whose places have characters of their own, which no transcription gives."""


class PublicWords(NamedTuple):
    """What the public data says of words, in the forms of `Dictionary`."""

    senses: dict[str, list[str]]
    traits: dict[str, list[str]]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read `words.tsv.gz`, `titles.tsv.gz` and `train.tsv`."""
        words = _columns(folder / "words.tsv.gz", "english", "chinese", "part_of_speech")
        titles = _columns(folder / "titles.tsv.gz", "name", "name_zh")
        places = _columns(folder / "train.tsv", "name", "name_zh", "category", "country")
        senses = _wordnet_senses(words, titles)
        traits = _public_traits(words, titles, places)
        for key, lines in _places_in_characters(places).items():
            if key not in traits:  # Aberdeen is 香港仔 only in Hong Kong.
                senses.setdefault(key, []).extend(lines)
        return cls(senses, traits)


def dictionary_of(public: PublicWords, labels: Iterable[LabelledName]) -> Dictionary:
    """The public words with the senses and the uses that labelled names show."""
    tags: dict[tuple[str, str, bool], Counter[Tag]] = defaultdict(Counter)
    readings: dict[str, Counter[Reading]] = defaultdict(Counter)
    for label in labels:
        last = label.ordered[-1]
        for part in label.parts:
            key = label.name.key(part.start, part.end)
            if _is_sense(label, part) and not _NUMBER.match(key):
                tag = _tag_of(key, part, closes=part is last and not label.gained)
                tags[key, part.chinese, label.recorded][tag] += 1
            for word in label.name.words[part.start : part.end]:
                stem = word.key[:-1] if word.shape == "possessive" else word.key
                readings[stem][part.reading] += not label.recorded
    senses: dict[str, list[str]] = defaultdict(list)
    by_use = sorted(tags.items(), key=lambda item: (item[0][2], -item[1].total(), item[0]))
    for (key, chinese, recorded), counts in by_use:
        if recorded and counts.total() < _LEAST_RECORDS and _is_english(key, public):
            continue
        source, uses = ("recorded", counts.total() // 3) if recorded else ("labels", counts.total())
        senses[key].append(f"{chinese}\t{counts.most_common(1)[0][0]}\t{source}\t{uses}")
    traits = {word: [*public.traits.get(word, ()), *_used(n)] for word, n in readings.items()}
    return Dictionary(
        public.senses | {key: lines + public.senses.get(key, []) for key, lines in senses.items()},
        {word: [" ".join(each)] for word, each in (public.traits | traits).items() if each},
    )


def _is_english(key: str, public: PublicWords) -> bool:
    """Whether a word is known as an ordinary word or a name, also in the plural."""
    stems = (key, key.removesuffix("s"))
    return any(stem in public.traits or stem in written_dictionary() for stem in stems)


def _is_sense(label: LabelledName, part: LabelledPart) -> bool:
    words = label.name.words[part.start : part.end]
    if len(words) > 1 and not PUNCTUATION.isdisjoint((words[0].key, words[-1].key)):
        return False
    if len(words) > LONGEST_PHRASE or not part.chinese:
        return False
    return part.reading in (Reading.MEANING, Reading.ESTABLISHED)


def _tag_of(key: str, part: LabelledPart, closes: bool) -> Tag:
    if part.reading is Reading.ESTABLISHED:
        return Tag.PROPER
    if closes:
        return Tag.GENERIC
    written = written_dictionary().get(key) or written_dictionary().get(key.removesuffix("s"))
    tags = (Tag(line.split("\t")[1]) for line in written or ())
    return next((tag for tag in tags if tag is not Tag.GENERIC), Tag.SUBJECT)


def _used(counts: Counter[Reading]) -> list[str]:
    """How labelled names read a word: sound3 if nearly always by sound, and so on."""
    total = counts.total() + 1
    return [f"{r.name.lower()}{4 * n // total}" for r, n in sorted(counts.items()) if n]


def _columns(path: Path, *names: str) -> list[tuple[str, ...]]:
    table = read_table(path)
    return list(zip(*map(table.texts, names), strict=True))


def _wordnet_senses(
    words: Sequence[tuple[str, ...]], titles: Sequence[tuple[str, ...]]
) -> dict[str, list[str]]:
    """Each ordinary word's likeliest senses: those that titles with the word have in Chinese."""
    translations = defaultdict(list)
    for title, chinese in titles:
        for word in {word.lower().removesuffix("s") for word in _WORD.findall(title)}:
            translations[word].append(chinese)
    candidates: dict[str, dict[str, str]] = defaultdict(dict)
    for english, chinese, part_of_speech in words:
        chinese = chinese.removesuffix("的")
        if _WORD.fullmatch(english) and english.islower() and ALL_HAN.fullmatch(chinese):
            candidates[english].setdefault(chinese, part_of_speech)
    commonness = Counter(chinese for senses in candidates.values() for chinese in senses)
    found = {}
    for english, senses in candidates.items():
        seen = translations.get(english.removesuffix("s"), ())
        hits = {c: sum(c in title for title in seen) * (0.3 if len(c) == 1 else 1) for c in senses}
        ranked = sorted(
            (sense for sense in senses if len(sense) <= 5),
            key=lambda c: (-hits[c], senses[c] != "noun", len(c) != 2, -commonness[c], c),
        )
        if english not in written_dictionary() and ranked and len(english) >= _SHORTEST_WORD:
            found[english] = [
                f"{chinese}\t{Tag.IMAGE}\twordnet{rank}{'+' * (hits[chinese] >= 1)}\t0"
                for rank, chinese in enumerate(ranked[:_MOST_SENSES])
                if not rank or hits[chinese] >= 1
            ]
    return found


def _places_in_characters(places: Sequence[tuple[str, ...]]) -> dict[str, list[str]]:
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for name, chinese, _, country in places:
        if country in _OWN_SCRIPT and _WORD.fullmatch(name) and len(name) > 4:
            bare = chinese[:2] + re.sub("[市县区省镇町郡府]$", "", chinese[2:])
            forms[name_key(name)][bare] += 1
    return {k: [f"{n.most_common(1)[0][0]}\t{Tag.PROPER}\tplaces\t0"] for k, n in forms.items()}


def _public_traits(
    words: Sequence[tuple[str, ...]],
    titles: Sequence[tuple[str, ...]],
    places: Sequence[tuple[str, ...]],
) -> dict[str, list[str]]:
    """Whether each word is an ordinary one, a given name, a surname or a town, and how often."""
    counts = {trait: Counter[str]() for trait in ("given", "surname", "town", "lower", "ordinary")}
    counts["given"].update(dict.fromkeys(GIVEN_NAMES, 4))
    counts["surname"].update(PERSONAL_NAMES.keys() - GIVEN_NAMES)
    counts["ordinary"].update({w for w, *_ in words if _WORD.fullmatch(w) and w.islower()})
    for title, chinese in titles:
        found = _WORD.findall(title)
        counts["lower"].update(word for word in found if word.islower())
        if "·" in chinese and 1 < len(found) < 4 and title.isascii() and title.istitle():
            counts["given"][found[0].lower()] += 1
            counts["surname"][found[-1].lower()] += 1
    for name, _, category, country in places:
        if category == "populated place" and country in ENGLISH_SPEAKING and name.isascii():
            counts["town"].update(_WORD.findall(name.lower()))
    traits = defaultdict(list)
    for trait, counter in counts.items():
        for word, number in counter.items():
            if trait != "lower" or number > 1 or word in counts["ordinary"]:
                traits[word].append(f"{trait}{min((number.bit_length() + 1) // 2, 3)}")
    return traits

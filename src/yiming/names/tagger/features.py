"""What the tagger and its three classifiers look at. A feature is a string."""

from collections.abc import Sequence

from yiming.names.categories import group_of
from yiming.names.lexicon import meaning_of
from yiming.names.tagger.dictionary import Dictionary, Sense, Tag
from yiming.names.tagger.lattice import Edge
from yiming.names.tagger.written import WrittenName
from yiming.names.words import LINKING_WORDS, PUNCTUATION

_BREAKS = LINKING_WORDS | PUNCTUATION
_GUESSES = ("wordnet", "root", "compound", "respelled", "places")
"""The sources of senses that are too unsure to give a word its class."""


class Context:
    """One name, with what the dictionary says of each of its words."""

    def __init__(self, name: WrittenName, dictionary: Dictionary) -> None:
        self.name, self._dictionary = name, dictionary
        # Each list ends with two entries for what lies beyond the name, at either end.
        self._keys = [word.key for word in name.words] + ["$", "^"]
        self._shapes = [word.shape for word in name.words] + ["$", "^"]
        self._classes = [self._class(word.key) for word in name.words] + ["$", "^"]
        stems = (w.key[:-1] if w.shape == "possessive" else w.key for w in name.words)
        self._traits = [*map(dictionary.traits_of, stems), [], []]
        self._standard = [*map(self._in_standard, self._keys[:-2]), "$", "^"]
        self._ending = self._classes[len(name.words) - 1]

    def _class(self, key: str) -> str:
        """The class of a word's first sense."""
        if key in _BREAKS:
            return key
        senses = self._dictionary.senses(key)
        if not senses:
            return "number" if key[0].isdigit() else "unknown"
        source = senses[0].source.rstrip("+0123456789")
        return source if source in _GUESSES else senses[0].tag

    def _in_standard(self, key: str) -> str:
        """What a word is to the standard: Street is a road's generic, and Lake may also lead."""
        meaning = meaning_of(key, "", self.name.country)
        leads = meaning_of(key, "", self.name.country, before=True) is not None
        return f"{group_of(meaning.category) if meaning else ''}{' leads' * leads}"

    def _position(self, start: int, end: int) -> str:
        first = start == 0 or (start == 1 and self._keys[0] == "the")
        last = end == len(self.name.words)
        closes = "last" if last else "closes" if self._keys[end] in _BREAKS else "on"
        return f"{'first' if first else 'inner'},{closes}"

    def of_span(self, start: int, end: int) -> list[str]:
        """The features that decide a run of words' tag."""
        name, keys, classes, shapes = self.name, self._keys, self._classes, self._shapes
        group, category, position = name.group, name.category, self._position(start, end)
        before, after, size = classes[start - 1], classes[end], min(end - start, 3)
        own = classes[start] if size == 1 else "phrase"
        features = [
            f"size={size}",
            f"size={size}|group={group}",
            f"category={category}",
            f"kind={name.kind}",
            f"kind={name.kind}|at={position}",
            f"category={category}|at={position}",
            f"class={own}",
            f"class={own}|group={group}",
            f"class={own}|category={category}",
            f"class={own}|at={position}",
            f"class={own}|at={position}|group={group}",
            f"class={own}|before={before}",
            f"class={own}|after={after}",
            f"class={own}|next={keys[end]}",
            f"class={own}|ending={self._ending}|group={group}",
            f"before={before}|after={after}",
            f"previous={keys[start - 1]}",
            f"next={keys[end]}",
            f"second={keys[min(end + 1, len(name.words))]}",
            f"last={keys[-3]}|at={position}",
            f"key={name.key(start, end)}",
            f"key={name.key(start, end)}|group={group}",
            f"shape={shapes[end - 1]}|class={own}",
            f"shape={shapes[start]}|at={position}",
            f"shapes={shapes[start - 1]},{shapes[start]},{shapes[end]}",
            f"standard={self._standard[start]}|at={position}|after={after}",
            f"class={own}|before standard={self._standard[start - 1]}|at={position}",
            f"class={own}|after standard={self._standard[end]}",
            f"class={own}|after standard={self._standard[end]}|group={group}",
        ]
        tags = {sense.tag for sense in self._dictionary.senses(name.key(start, end))}
        features.append(f"tags={'+'.join(sorted(tags))}|size={size}")
        features.append(f"classes={before},{own},{after}")
        features.append(f"class={own}|after={after},{classes[min(end + 1, len(name.words))]}")
        if size > 1:
            return features
        traits = self._traits[start] or ["none"]
        features += [f"trait={trait}" for trait in traits]
        features += [f"trait={trait}|class={own}" for trait in traits]
        features += [f"trait={trait}|group={group}" for trait in traits]
        features += [f"trait={trait}|after={after}" for trait in traits]
        features += [f"previous trait={trait}" for trait in self._traits[start - 1]]
        features += [f"next trait={trait}" for trait in self._traits[end]]
        features += [f"suffix={keys[start][-3:]}", f"length={min(len(keys[start]), 9)}|class={own}"]
        return features

    def of_sense(self, edge: Edge) -> list[str]:
        """The features that decide between the senses of a run of words."""
        start, end, sense, _ = edge
        name, keys, position = self.name, self._keys, self._position(start, end)
        key = name.key(start, end)
        before = self._classes[start - 1]
        is_number = sense.tag is Tag.NUMBER
        own = f"number={sense.source}" if is_number else f"sense={key}>{sense.chinese}"
        ending, usage = f"ending={sense.chinese[-1:]}", self._usage(key, sense)
        features = [
            own,
            f"{own}|at={position}",
            f"{own}|category={name.category}",
            f"{own}|kind={name.kind}",
            f"{own}|group={name.group}|at={position}",
            f"{own}|country={name.country}",
            f"{own}|previous={keys[start - 1]}",
            f"{own}|next={keys[end]}",
            f"{own}|before={before}",
            f"{own}|after={self._classes[end]}",
        ]
        if is_number:
            return [*features, f"{own}|shape={self._shapes[end - 1]}", f"{own}|last={keys[-3]}"]
        standard = meaning_of(key, name.category, name.country)
        if standard and sense.chinese == standard.renderings[0]:
            features.append(f"standard fit={standard.fit(name.category)}|at={position}")
            features.append(f"standard={group_of(standard.category)}|before={before}")
        return [
            *features,
            f"{ending}|before={before}",
            f"source={sense.source}|stemmed={sense.stemmed}|size={min(end - start, 3)}",
            f"source={sense.source}|tag={sense.tag}|at={position}",
            f"source={sense.source}|{usage}",
            f"source={sense.source}|category={name.category}",
            f"{usage}|size={min(end - start, 3)}|stemmed={sense.stemmed}",
            f"{ending}|at={position}",
            f"{ending}|at={position}|category={name.category}",
            f"{ending}|at={position}|kind={name.kind}",
            f"{ending}|next={keys[end]}",
            f"{ending}|after={self._classes[end]}",
        ]

    def _usage(self, key: str, sense: Sense) -> str:
        """How often labelled names have this sense, and its share of the phrase's uses."""
        total = sum(each.uses for each in self._dictionary.senses(key))
        share = 4 * sense.uses // (total + 1)
        return f"uses={min(sense.uses.bit_length(), 4)}|share={share}|any={total > 0}"

    def of_step(self, previous: str) -> list[str]:
        """The features that decide which tag follows another."""
        return [f"step={previous}", f"step={previous}|group={self.name.group}"]

    def of_pair(self, phrases: Sequence[Sequence[Edge]], first: int, second: int) -> list[str]:
        """The features that decide whether two phrases change places in Chinese."""
        left, right, name = phrases[first], phrases[second], self.name
        start, gap, resume, end = left[0].start, left[-1].end, right[0].start, right[-1].end
        breaks = [key for key in self._keys[gap:resume] if key in _BREAKS and key != "the"]
        tags, joints = f"{left[-1].tag},{right[-1].tag}", "+".join(breaks[:3])
        one, other = (self._phrase_key(each) for each in (left, right))
        between = {each[-1].tag for each in phrases[first + 1 : second]}
        shape = f"{joints}|adjacent={second == first + 1}|generic={Tag.GENERIC in between}"
        ends = f"{self._position(start, gap)}>{self._position(resume, end)}"
        links = "+".join(sorted(set(breaks)))
        head = self._keys[self._keys.index(breaks[0], gap) - 1] if breaks else ""
        return [
            f"pair={joints}",
            f"links={links}|group={name.group}",
            f"links={links}|right closes={end == len(name.words)}|{right[-1].tag}",
            f"links={links}|generic={Tag.GENERIC in between}|{left[-1].tag}",
            *(f"link={key}" for key in sorted(set(breaks))),
            f"pair={tags}",
            f"pair={tags}|{joints}",
            f"pair={tags}|{shape}",
            f"pair={tags}|{joints}|{ends}",
            f"pair={tags}|{joints}|group={name.group}",
            f"pair={tags}|{joints}|category={name.category}",
            f"pair={tags}|{joints}|head={head}",
            f"pair={tags}|{joints}|before={self._classes[start - 1]}",
            f"pair={tags}|{joints}|after={self._classes[end]}",
            f"pair={one},{other}",
            f"left={one}|{joints}",
            f"left={one}|{right[-1].tag}|{shape}",
            f"left={one}|{ends}",
            f"left tag={left[-1].tag}|{joints}|{ends}",
            f"right={other}|{joints}",
            f"right={other}|{left[-1].tag}|{shape}",
            f"right={other}|{ends}",
            f"right tag={right[-1].tag}|{joints}|{ends}",
            f"standard={self._standard[start]}|{tags}|{shape}|before={self._classes[start - 1]}",
            f"standard={self._standard[start]}|{tags}|{shape}",
            f"characters={left[-1].chinese[-1:]},{right[-1].tag}|{joints}",
            f"characters={left[-1].tag},{right[-1].chinese[-1:]}|{joints}",
        ]

    def _phrase_key(self, phrase: Sequence[Edge]) -> str:
        last = phrase[-1]
        if last.tag in (Tag.SOUND, Tag.LATIN):
            return f"{last.tag}:{self._shapes[last.start]}"
        return last.sense.source if last.tag is Tag.NUMBER else self.name.key(last.start, last.end)

    def of_gap(self, left: int, right: int) -> list[str]:
        """The features that decide whether a middle dot joins two words of a name."""
        one, other = self._traits[left] or ["none"], self._traits[right] or ["none"]
        return [
            f"gap={right - left}",
            f"gap left={self._keys[left]}",
            f"gap right={self._keys[right]}",
            f"gap classes={self._classes[left]},{self._classes[right]}",
            f"gap previous={self._classes[left - 1]}",
            f"gap next={self._keys[right + 1]}",
            f"gap category={self.name.category}",
            f"gap shape={self._shapes[left]}",
            *(f"gap left trait={trait}" for trait in one),
            *(f"gap right trait={trait}" for trait in other),
        ]

    def of_gain(self, ordered: Sequence[Sequence[Edge]], generic: str, rank: int) -> list[str]:
        """The features that decide whether a name, in Chinese order, gains this generic."""
        name, last = self.name, ordered[-1][-1]
        chinese = "".join(edge.chinese for phrase in ordered for edge in phrase)
        has_generic = any(phrase[-1].tag is Tag.GENERIC for phrase in ordered)
        repeats = f"{generic in chinese},{generic[-1] == chinese[-1:]},{generic[:2] in chinese}"
        return [
            f"gain rank={rank}",
            f"gain={generic}|kind={name.kind}",
            f"gain={generic}|country={name.country}",
            f"gain={generic}|last={self._phrase_key(ordered[-1])}",
            f"gain={generic}|character={last.chinese[-1:]}",
            f"gain repeats={repeats}",
            f"gain tag={last.tag}|any={has_generic}",
            f"gain tag={last.tag}|category={name.category}",
            f"gain tag={last.tag}|kind={name.kind}",
            f"gain character={last.chinese[-1:]}",
            f"gain character={last.chinese[-1:]}|category={name.category}",
            f"gain ending={last.chinese[-2:]}",
            f"gain ending={last.chinese[-2:]}|group={name.group}",
            f"gain size={min(len(ordered), 4)}|tag={last.tag}",
            f"gain category={name.category}|any={has_generic}",
            f"gain address={name.words[0].key.isdigit()}|group={name.group}",
        ]

"""Checking an engine's translation of a name that goes by meaning, such as a museum's.

The tagger's reading is only a draft, so the engine may choose other senses and another order, and
may translate what the tagger sounded out. It must keep what is settled, the numbers, and the
names of people and places; and it must be a translation of this name at all.
"""

import re
from collections.abc import Mapping

from yiming.names.categories import group_of
from yiming.names.chinese import HAN, is_chinese
from yiming.names.numbers import in_chinese
from yiming.names.parts import ParsedName, Part, Role
from yiming.names.tagger import shipped_tagger
from yiming.names.words import LINKING_WORDS, fold, name_key
from yiming.translator.checks import stutters
from yiming.translator.likeness import sound_characters, sound_distance

_LATIN_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_STRAY = re.compile(r"[^\w·/（）、：&'’.+!@ -]")
_SURE_READING = 0.8
_MOST_VARIATION = 0.3
_MOST_DISTANCE = 0.45
"""For an established form, which may be far from our transcription: 柏拉图, of Platonic."""
_MOST_EXTRA_CHARACTERS = 6
_TAKEN = "\0"


def checked_translation(
    answer: str, parsed: ParsedName, sounds: Mapping[str, str], towns: frozenset[str]
) -> str | None:
    """The answer, with each name in it spelled as it is elsewhere; None if it is wrong.

    `sounds` has the transcription of each word that the tagger read by sound, and `towns` those
    of them that the gazetteer knows as towns.
    """
    if not _is_well_formed(answer, parsed):
        return None
    rest, reread = answer, []
    settled = [part for part in parsed.parts if part.role in (Role.FIXED, Role.SPECIFIC)]
    for part in settled:
        wanted = part.renderings[0] if part.role is Role.FIXED else sounds[part.text]
        if found := wanted if wanted in rest else _variant_in(rest, wanted, parsed):
            start = rest.index(found)
            answer = answer[:start] + wanted + answer[start + len(found) :]
            rest = rest.replace(found, _TAKEN * len(wanted), 1)
        elif _may_stay_latin(parsed) and part.role is Role.SPECIFIC and _is_in_latin(part, rest):
            continue
        elif is_settled(part, parsed, towns):
            return None
        else:
            reread.append(part)
    keeps_numbers = all(
        _has_number(rest, part) for part in parsed.parts if part.role is Role.NUMBER
    )
    if not keeps_numbers or (reread and not _stands_for(rest, reread, parsed, sounds)):
        return None
    return answer if _has_senses(rest, parsed, reread) else None


def is_settled(part: Part, parsed: ParsedName, towns: frozenset[str]) -> bool:
    """Whether an answer must have this part's Chinese.

    A word that the tagger sounded out in doubt may have a sense or an established form.
    """
    if part.role is not Role.SPECIFIC:
        return part.role is Role.FIXED
    return part.text in towns or (parsed.probability >= _SURE_READING and not parsed.sounded_out)


def _is_well_formed(answer: str, parsed: ParsedName) -> bool:
    """Chinese, with no stutter and no Latin word that the name lacks or that needs translating."""
    name = " ".join(parsed.words)
    kept = [part.renderings[0] for part in parsed.parts if part.role in (Role.LATIN, Role.FIXED)]
    codes = [word for word in parsed.words if len(word) <= 4 and word.upper() in answer]
    allowed = " ".join([*kept, *codes, name * _may_stay_latin(parsed)])
    words = set(_LATIN_WORD.findall(fold(allowed)))
    longest = len(name) // 2 + sum(map(len, kept)) + _MOST_EXTRA_CHARACTERS
    return (
        is_chinese(answer)
        and words.issuperset(_LATIN_WORD.findall(fold(answer)))
        and len(re.findall(f"[{HAN}]", answer)) <= longest
        and not _STRAY.search(answer)
        and not stutters(answer, name)
    )


def _may_stay_latin(parsed: ParsedName) -> bool:
    return group_of(parsed.category) == "business"


def _is_in_latin(part: Part, text: str) -> bool:
    return bool(part.text) and name_key(part.text) in fold(text).replace("'", "")


def _without_senses(rest: str, parsed: ParsedName) -> str:
    """What is left of an answer when the draft's translated words are taken out of it."""
    texts = (text for part in _translated(parsed) for text in part.renderings if text)
    for text in sorted(texts, key=len, reverse=True):
        rest = rest.replace(text, _TAKEN)
    return rest


def _translated(parsed: ParsedName) -> list[Part]:
    return [part for part in parsed.parts if part.role in (Role.MODIFIER, Role.GENERIC)]


def _variant_in(rest: str, wanted: str, parsed: ParsedName) -> str:
    """Another spelling of a transcription, such as 巴尔顿 for 巴顿, if one stands by itself."""
    if not sound_characters().issuperset(wanted):
        return ""
    letters = "".join(sound_characters() - {"-", "·"})
    near = [
        run
        for run in re.findall(f"[{letters}]+", _without_senses(rest, parsed))
        if abs(len(run) - len(wanted)) <= 1 and sound_distance(run, wanted) <= _MOST_VARIATION
    ]
    return min(near, key=lambda run: sound_distance(run, wanted), default="")


def _stands_for(
    rest: str, words: list[Part], parsed: ParsedName, sounds: Mapping[str, str]
) -> bool:
    """Whether something stands for these words, and is not the transcription of other ones."""
    spare = "".join(re.findall(f"[{HAN}]", _without_senses(rest, parsed)))
    if len(spare) < 3 or not sound_characters().issuperset(spare):
        return bool(spare)
    return sound_distance(spare, "".join(sounds[word.text] for word in words)) <= _MOST_DISTANCE


def _has_number(rest: str, part: Part) -> bool:
    """A number in figures stays, in figures or in Chinese. Three Crowns may be read freely."""
    return all(
        re.search(f"(?<![0-9]){figures}(?![0-9])", rest) or in_chinese(int(figures)) in rest
        for figures in re.findall("[0-9]{1,18}", part.text.replace(",", ""))
    )


def _has_senses(rest: str, parsed: ParsedName, reread: list[Part]) -> bool:
    """Whether enough of the translated words can be recognised, to show that it is this name's.

    Beside a name that the answer kept, one is enough. Otherwise it takes half of them, and a
    generic counts only where there is nothing else, since any church's name has 教堂.
    """
    written = [p for p in _translated(parsed) if p.text and p.text not in LINKING_WORDS]
    waiting = [part for part in written if not _is_in_latin(part, rest)]
    if not waiting:
        return True
    own = set(re.findall(f"[{HAN}]", rest))
    if _TAKEN in rest or _LATIN_WORD.search(rest):
        return any(not own.isdisjoint("".join(_senses(part))) for part in waiting)
    telling = [part for part in waiting if part.role is not Role.GENERIC] or waiting
    recognised = sum(
        any(len(own & set(text)) >= min(2, len(set(text))) for text in _senses(part))
        for part in (*telling, *reread)
    )
    return 2 * recognised >= len(telling)


def _senses(part: Part) -> list[str]:
    """A part's renderings, and what else the dictionary has for it or for one of its words."""
    dictionary, key = shipped_tagger().dictionary, name_key(part.text)
    listed = (sense.chinese for each in {key, *key.split()} for sense in dictionary.senses(each))
    return list(filter(None, [*part.renderings, *listed]))

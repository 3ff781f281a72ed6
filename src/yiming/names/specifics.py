"""The parts of a specific: its words, qualifiers, numbers, dates and people's names."""

from yiming.names.categories import SETTLEMENT
from yiming.names.lexicon import (
    GIVEN_NAMES,
    MEANINGS,
    PERSONAL_NAMES,
    POSSIBLE_GIVEN_NAMES,
    Kind,
    Modifier,
    meaning_of,
    modifiers_of,
)
from yiming.names.numbers import MONTHS, ROMAN, in_chinese, read_number
from yiming.names.parts import Part, Role
from yiming.names.tokens import (
    LONGEST_PHRASE,
    POSSESSIVE,
    Token,
    Tokens,
    phrase_of,
    text_of,
    translated,
)
from yiming.names.words import LINKING_WORDS, PARTICLES, PUNCTUATION

QUALIFIERS = modifiers_of(Kind.DIRECTION, Kind.QUALIFIER)
DESCRIPTORS = modifiers_of(Kind.DESCRIPTOR)
TITLES = modifiers_of(Kind.TITLE, Kind.ROYAL)
JOINTS = {"-": "-", "and": "-", "/": "/", "or": "/", "to": "至", "cum": "-", ",": "-"}
SAINTS = modifiers_of(Kind.SAINT)
MEASURES = modifiers_of(Kind.MEASURE)
_OPENERS = QUALIFIERS | SAINTS
_DOT = Part(Role.JOINT, "", ("·",))

_Taken = tuple[list[Part], int]
"""Some parts, and how many tokens they took."""


def specific_parts(tokens: Tokens, category: str) -> list[Part]:
    """The parts of tokens that hold no generic, in a feature of the given category."""
    if len(tokens) == 1 and not tokens[0].key and not tokens[0].possessive:
        return [tokens[0].part]
    front: list[Part] = []
    back: list[Part] = []
    while len(tokens) > 1 and _qualifies(tokens, category):
        front.append(modifier_part(tokens[0], QUALIFIERS))
        tokens = tokens[1:]
    while len(tokens) > 1 and _is_title(tokens, category):
        back.insert(0, modifier_part(tokens[0], TITLES))
        tokens = tokens[1:]
    if len(tokens) > 1 and tokens[-1].key == "junior":
        front.append(Part(Role.MODIFIER, tokens[-1].text, ("", "小")))
        tokens = tokens[:-1]
    return front + _in_order(tokens, category, titled=bool(back)) + back


def label_part(tokens: Tokens) -> Part | None:
    """The part for tokens that only number or letter a feature: 39, No 2, Number Two, A, 12B."""
    numbered = len(tokens) > 1 and tokens[0].key in ("no", "number")
    keys = [token.key for token in tokens[numbered:]]
    number = read_number(keys)
    if number and number.length == len(keys) and not number.ordinal:
        forms: tuple[str, ...] = (f"{number.value}号", f"{in_chinese(number.value)}号")
    elif len(keys) == 1 and _is_code(keys[0]):
        forms = (keys[0].upper() + "号" * keys[0][0].isdigit(),)
    else:
        return None
    return Part(Role.NUMBER, text_of(tokens), forms)


def modifier_part(token: Token, modifiers: dict[str, Modifier]) -> Part:
    return Part(Role.MODIFIER, token.text, modifiers[token.key].renderings)


def opening_label(tokens: Tokens) -> Part | None:
    """No 2 Creek has a label; Two Creek has a number."""
    return label_part(tokens) if tokens[0].key in ("no", "number") else None


def is_list_of_descriptors(tokens: Tokens) -> bool:
    """Whether the tokens end in a descriptor and "and", as in Scenic and Historic Reserve."""
    return len(tokens) > 2 and tokens[-1].key == "and" and tokens[-2].key in DESCRIPTORS


def without_descriptors(tokens: Tokens, category: str) -> tuple[Tokens, list[Part]]:
    """The tokens without the descriptors that end them, and the parts for those."""
    parts: list[Part] = []
    while tokens and tokens[-1].key:
        if is_list_of_descriptors(tokens):
            parts.insert(0, Part(Role.JOINT, tokens[-1].text, ("与",)))
            tokens = tokens[:-1]
        for length in range(min(len(tokens), LONGEST_PHRASE), 0, -1):
            descriptor = DESCRIPTORS.get(phrase_of(tokens[-length:]))
            if descriptor and descriptor.fits(category) and not tokens[-1].fixed:
                break
        else:
            break
        parts.insert(0, Part(Role.MODIFIER, text_of(tokens[-length:]), descriptor.renderings))
        tokens = tokens[:-length]
    if parts and len(tokens) == 1 and tokens[0].key in _OPENERS and not tokens[0].fixed:
        return (), [modifier_part(tokens[0], _OPENERS), *parts]  # Saint John the Baptist
    return tokens, parts


def _is_code(key: str) -> bool:
    """A single letter, or anything with figures other than an ordinal."""
    if not any(map(str.isdigit, key)):
        return len(key) == 1 and key.isalpha() and key.isascii()
    number = read_number([key])
    return not (number and number.ordinal)


def _qualifies(tokens: Tokens, category: str) -> bool:
    """Size and age words are transcribed in a town such as Little Rock or New Haven."""
    qualifier = QUALIFIERS.get(tokens[0].key)
    if not qualifier or tokens[1].key in LINKING_WORDS:
        return False
    if category not in (SETTLEMENT, "county"):
        return not (tokens[0].key in DESCRIPTORS and DESCRIPTORS[tokens[0].key].fits(category))
    return qualifier.kind is Kind.DIRECTION or len(tokens) > 2 or tokens[1].key not in MEANINGS


def _is_title(tokens: Tokens, category: str) -> bool:
    title, following = TITLES.get(tokens[0].key), tokens[1]
    if not title:
        return False
    if following.part.text.lower().partition(" ")[0] in POSSIBLE_GIVEN_NAMES:
        return True
    if title.kind is Kind.ROYAL or category == SETTLEMENT:
        return False
    return following.key in TITLES or _is_surname(following)


def _is_surname(token: Token) -> bool:
    """Whether a token could go on with a person's name."""
    key = token.key
    if key in MEANINGS:
        return not token.fixed and key in PERSONAL_NAMES
    if key in LINKING_WORDS or key in PUNCTUATION or key in SAINTS or key in ROMAN:
        return False
    if token.fixed:
        return " " not in token.text
    return key not in DESCRIPTORS and not read_number([key]) and not _is_code(key)


def _in_order(tokens: Tokens, category: str, titled: bool) -> list[Part]:
    parts: list[Part] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        reading = None
        if token.key and not token.fixed:
            reading = _date(tokens[index:]) or _number(tokens, index)
            reading = reading or _letter(tokens, index, titled) or _word(tokens, index, category)
        found, length = reading or ([token.part], 1)
        parts += found
        index += length
        if token.possessive and not reading:
            parts.append(_possessive(token, category == SETTLEMENT or index < len(tokens)))
        elif _takes_dot(tokens, index - 1, category, titled):
            parts.append(_DOT)
    return parts


def _possessive(token: Token, sounded: bool) -> Part:
    """It is heard inside a specific (King's Cross) and dropped before a generic."""
    if token.part.text.endswith(("s", "x", "z", "ce")):
        return Part(Role.JOINT, POSSESSIVE, ("",))
    return Part(Role.JOINT, POSSESSIVE, ("斯", "") if sounded else ("", "斯"))


def _takes_dot(tokens: Tokens, index: int, category: str, titled: bool) -> bool:
    key = tokens[index].key
    if key not in POSSIBLE_GIVEN_NAMES or (index and tokens[index - 1].key in SAINTS):
        return False
    rest = tokens[index + 1 :]
    names = [token for token in rest if len(token.key) != 1 or token.key in PUNCTUATION]
    if not names or not _is_surname(names[0]):
        return False
    if category == SETTLEMENT and names[0].key in MEANINGS:
        return False
    follows_given = index > 0 and tokens[index - 1].key in GIVEN_NAMES
    surname = names[0].text.lower() in PERSONAL_NAMES and names[0].key not in MEANINGS
    return key in GIVEN_NAMES or titled or follows_given or surname or names[0] is not rest[0]


def _date(tokens: Tokens) -> _Taken | None:
    """Fourth of July, 4 July or July 4th."""
    keys = [token.key for token in tokens[:4]]
    if keys[0] in MONTHS:
        month, day = keys[0], read_number(keys[1:])
        length = 1 + day.length if day else 0
    elif day := read_number(keys):
        length = day.length + 1 + (keys[day.length : day.length + 1] == ["of"])
        month = keys[length - 1] if length <= len(keys) else ""
    if not day or day.value > 31 or month not in MONTHS:
        return None
    forms = (
        f"{in_chinese(MONTHS[month])}月{in_chinese(day.value)}日",
        f"{MONTHS[month]}月{day.value}日",
    )
    return [Part(Role.NUMBER, text_of(tokens[:length]), forms)], length


def _number(tokens: Tokens, index: int) -> _Taken | None:
    rest = tokens[index:]
    if rest[0].key in ("no", "number") and (label := label_part(rest[:2])) and len(rest) > 1:
        return [label], 2
    number = read_number([token.key for token in rest])
    length = number.length if number else 1
    unit = rest[length] if length < len(rest) else None
    measure = MEASURES.get(unit.key) if unit else None
    if rest[0].key == "half" and measure:
        forms: tuple[str, ...] = ("半",)
    elif not number or (rest[0].key == "one" and index and not measure):
        return None  # One is also a Māori word: Te One.
    else:
        forms = (in_chinese(number.value), str(number.value))
        if rest[0].key[0].isdigit() and not measure and (number.value > 99 or not number.ordinal):
            forms = forms[::-1]
        forms = tuple(dict.fromkeys("第" * number.ordinal + form for form in forms))
    parts = [Part(Role.NUMBER, text_of(rest[:length]), forms)]
    # What is counted is translated even in a town: Three Rivers.
    counted = unit and meaning_of(unit.text.lower().removesuffix("s"))
    if meant := measure or (counted if counted and not counted.weak else None):
        parts.append(translated(Role.MODIFIER, rest[length : length + 1], meant.renderings))
    return parts, length + bool(meant)


def _letter(tokens: Tokens, index: int, titled: bool) -> _Taken | None:
    """A monarch's numeral, an initial, which is dropped, or a label, which stays."""
    token = tokens[index]
    key, last = token.key, index == len(tokens) - 1
    after_given = index > 0 and tokens[index - 1].key in POSSIBLE_GIVEN_NAMES
    if key in ROMAN and (len(key) > 1 or (after_given and (last or titled))) and index:
        form = in_chinese(ROMAN[key]) + ("世" if after_given else "号")
        return [Part(Role.NUMBER, token.text, (form,))], 1
    if not _is_code(key):
        return None
    if key in PARTICLES and len(tokens) > 1 and not last and not after_given:
        beside = (tokens[index + 1].key, tokens[index - 1].key if index else "")
        if not any(len(each) == 1 and each not in PARTICLES for each in beside):
            return None
    is_initial = key.isalpha() and any(map(_is_surname, tokens[index + 1 :]))
    if is_initial:
        between_names = index > 0 and not tokens[index - 1].key and not tokens[index + 1].key
        return [Part(Role.JOINT, token.text, ("·" * between_names,))], 1
    return [Part(Role.NUMBER, token.text, (key.upper(),))], 1


def _word(tokens: Tokens, index: int, category: str) -> _Taken | None:
    """A joint, a saint or a descriptor."""
    token = tokens[index]
    key, inside = token.key, 0 < index < len(tokens) - 1
    if key in PUNCTUATION or (key in LINKING_WORDS and (inside or key in ("the", "of", "and"))):
        if len(tokens) == 1 and key not in PUNCTUATION:
            return None
        return [Part(Role.JOINT, token.text, (JOINTS.get(key, "") if inside else "",))], 1
    if key in SAINTS and index < len(tokens) - 1:
        return [modifier_part(token, SAINTS)], 1
    if key in DESCRIPTORS and DESCRIPTORS[key].fits(category):
        return [modifier_part(token, DESCRIPTORS)], 1
    if (
        key in QUALIFIERS
        and inside
        and not tokens[index + 1].key
        and tokens[index - 1].key not in GIVEN_NAMES
    ):
        return [modifier_part(token, QUALIFIERS)], 1
    return None

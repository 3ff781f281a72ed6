"""Māori words, which are spoken as they are spelled, with the other ways of writing them."""

from yiming.engines.base import Candidate
from yiming.engines.rules.pronunciation import plain_letters, respellings, spelled_sounds
from yiming.engines.rules.syllables import at_name_edges, write_sounds

# Fitted on the recorded names of New Zealand: the chance that a character is the recorded one,
# and the odds of a respelling against the standard.
_RIGHT_CHARACTER = 0.93
_ODDS_OF_RESPELLING = 0.3


def maori_transcription(letters: str) -> str:
    return at_name_edges(write_sounds(spelled_sounds(letters, "maori")))


def maori_candidates(word: str) -> list[Candidate]:
    """The standard transcription, then those that follow English speakers' pronunciations."""
    letters = plain_letters(word)
    best, *others = dict.fromkeys(map(maori_transcription, [letters, *respellings(letters)]))
    chance = _RIGHT_CHARACTER ** (len(best) + 1) / (1 + _ODDS_OF_RESPELLING * len(others))
    alternatives = (Candidate(text, chance * _ODDS_OF_RESPELLING) for text in others)
    return [Candidate(best, chance), *alternatives]

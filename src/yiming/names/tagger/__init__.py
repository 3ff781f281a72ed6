"""Reads the names that the standard does not cover: institutions, facilities and businesses.

A trained tagger decides for each phrase whether it goes by meaning, by sound, by an established
form or in Latin letters, and in which sense. Three small classifiers then put the phrases in
Chinese order, join people's names and add a generic.
"""

from yiming.names.tagger.model import Tagger, shipped_tagger

__all__ = ["Tagger", "shipped_tagger"]

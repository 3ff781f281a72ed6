"""Localisation files and WMT's test sets, as entries that each have a key and a line."""

from yiming.evaluation.localisation.entries import CatalogueEntry
from yiming.evaluation.localisation.formats import is_localisation_file
from yiming.evaluation.localisation.reading import read_entries, read_localisation, read_messages

__all__ = [
    "CatalogueEntry",
    "is_localisation_file",
    "read_entries",
    "read_localisation",
    "read_messages",
]

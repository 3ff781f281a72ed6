"""The main job: English place names into Chinese, one by one or a whole map at a time."""

from yiming.translator.api import Translator, translate
from yiming.translator.files import Summary, translate_file

__all__ = ["Summary", "Translator", "translate", "translate_file"]

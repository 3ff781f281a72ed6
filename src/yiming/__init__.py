"""English place names into Chinese, and evaluation of translation systems.

The public names are imported on first use, so that `import yiming` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yiming.decisions.glossary_files import load_glossary as load_glossary
    from yiming.errors import InputError as InputError
    from yiming.errors import YimingError as YimingError
    from yiming.evaluation.bench.run import run_bench as run_bench
    from yiming.evaluation.scoring import score as score
    from yiming.evaluation.scoring import score_files as score_files
    from yiming.maps import draw_map as draw_map
    from yiming.names.decisions import GlossaryEntry as GlossaryEntry
    from yiming.names.glossary import Glossary as Glossary
    from yiming.names.records import Place as Place
    from yiming.names.records import Translation as Translation
    from yiming.review import PlaceFile as PlaceFile
    from yiming.review import diff_files as diff_files
    from yiming.review import export_glossary as export_glossary
    from yiming.review import export_queue as export_queue
    from yiming.review import export_reviewed as export_reviewed
    from yiming.review import import_sheet as import_sheet
    from yiming.review import open_review as open_review
    from yiming.translator import Translator as Translator
    from yiming.translator import translate as translate
    from yiming.translator import translate_file as translate_file
    from yiming.translator.graphs import build_graph as build_graph

_HOMES = {
    "Glossary": "names.glossary",
    "GlossaryEntry": "names.decisions",
    "InputError": "errors",
    "Place": "names.records",
    "PlaceFile": "review",
    "Translation": "names.records",
    "Translator": "translator",
    "YimingError": "errors",
    "build_graph": "translator.graphs",
    "diff_files": "review",
    "draw_map": "maps",
    "export_glossary": "review",
    "export_queue": "review",
    "export_reviewed": "review",
    "import_sheet": "review",
    "load_glossary": "decisions.glossary_files",
    "open_review": "review",
    "run_bench": "evaluation.bench.run",
    "score": "evaluation.scoring",
    "score_files": "evaluation.scoring",
    "translate": "translator",
    "translate_file": "translator",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'yiming' has no attribute {name!r}")
    return getattr(import_module(f"yiming.{_HOMES[name]}"), name)

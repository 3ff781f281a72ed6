"""English place names into Chinese, and evaluation of translation systems.

The public names are imported on first use, so that `import yiming` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yiming.decisions.glossary_files import load_glossary as load_glossary
    from yiming.errors import InputError as InputError
    from yiming.errors import YimingError as YimingError
    from yiming.evaluation.bench.cases import write_sources as write_sources
    from yiming.evaluation.bench.gate import Gate as Gate
    from yiming.evaluation.bench.options import BenchOptions as BenchOptions
    from yiming.evaluation.bench.results import read_results as read_results
    from yiming.evaluation.bench.run import run_bench as run_bench
    from yiming.evaluation.critical import TermRules as TermRules
    from yiming.evaluation.curation.steps import agree_file as agree_file
    from yiming.evaluation.curation.steps import assign_file as assign_file
    from yiming.evaluation.curation.steps import clean_file as clean_file
    from yiming.evaluation.curation.steps import import_files as import_files
    from yiming.evaluation.curation.steps import perturb_file as perturb_file
    from yiming.evaluation.file_check import check_file as check_file
    from yiming.evaluation.hallucination import check as check
    from yiming.evaluation.judge import judge_translations as judge_translations
    from yiming.evaluation.localisation import read_localisation as read_localisation
    from yiming.evaluation.mos import predict_file as predict_file
    from yiming.evaluation.mos import predict_mos as predict_mos
    from yiming.evaluation.mos import read_ratings as read_ratings
    from yiming.evaluation.mos import train_mos as train_mos
    from yiming.evaluation.report import write_report as write_report
    from yiming.evaluation.rows import Row as Row
    from yiming.evaluation.scoring import score as score
    from yiming.evaluation.scoring import score_files as score_files
    from yiming.evaluation.suites.suite import read_suite as read_suite
    from yiming.evaluation.systems import SystemOptions as SystemOptions
    from yiming.graph.editing import confirm_link as confirm_link
    from yiming.graph.editing import reject_link as reject_link
    from yiming.graph.sparql import query_graph as query_graph
    from yiming.graph.store import Graph as Graph
    from yiming.maps import draw_map as draw_map
    from yiming.maps.index import write_index as write_index
    from yiming.names.decisions import GlossaryEntry as GlossaryEntry
    from yiming.names.glossary import Glossary as Glossary
    from yiming.names.house_style import HouseStyle as HouseStyle
    from yiming.names.records import Place as Place
    from yiming.names.records import Translation as Translation
    from yiming.names.wikidata import fetch_gazetteer as fetch_gazetteer
    from yiming.review import PlaceFile as PlaceFile
    from yiming.review import diff_files as diff_files
    from yiming.review import export_glossary as export_glossary
    from yiming.review import export_queue as export_queue
    from yiming.review import export_reviewed as export_reviewed
    from yiming.review import import_sheet as import_sheet
    from yiming.review import open_review as open_review
    from yiming.server.api import serve_api as serve_api
    from yiming.server.page import serve_review as serve_review
    from yiming.server.review_map import MapOptions as MapOptions
    from yiming.training.compact.api import adapt_compact as adapt_compact
    from yiming.training.compact.api import train_compact as train_compact
    from yiming.training.lora import train_language_model as train_language_model
    from yiming.translator import Translator as Translator
    from yiming.translator import translate as translate
    from yiming.translator import translate_file as translate_file
    from yiming.translator.frames import translate_frame as translate_frame
    from yiming.translator.graphs import build_graph as build_graph

_HOMES = {
    "BenchOptions": "evaluation.bench.options",
    "Gate": "evaluation.bench.gate",
    "Glossary": "names.glossary",
    "GlossaryEntry": "names.decisions",
    "Graph": "graph.store",
    "HouseStyle": "names.house_style",
    "InputError": "errors",
    "MapOptions": "server.review_map",
    "Place": "names.records",
    "PlaceFile": "review",
    "Row": "evaluation.rows",
    "SystemOptions": "evaluation.systems",
    "TermRules": "evaluation.critical",
    "Translation": "names.records",
    "Translator": "translator",
    "YimingError": "errors",
    "adapt_compact": "training.compact.api",
    "agree_file": "evaluation.curation.steps",
    "assign_file": "evaluation.curation.steps",
    "build_graph": "translator.graphs",
    "check": "evaluation.hallucination",
    "check_file": "evaluation.file_check",
    "clean_file": "evaluation.curation.steps",
    "confirm_link": "graph.editing",
    "diff_files": "review",
    "draw_map": "maps",
    "export_glossary": "review",
    "export_queue": "review",
    "export_reviewed": "review",
    "fetch_gazetteer": "names.wikidata",
    "import_files": "evaluation.curation.steps",
    "import_sheet": "review",
    "judge_translations": "evaluation.judge",
    "load_glossary": "decisions.glossary_files",
    "open_review": "review",
    "perturb_file": "evaluation.curation.steps",
    "predict_file": "evaluation.mos",
    "predict_mos": "evaluation.mos",
    "query_graph": "graph.sparql",
    "read_localisation": "evaluation.localisation",
    "read_ratings": "evaluation.mos",
    "read_results": "evaluation.bench.results",
    "read_suite": "evaluation.suites.suite",
    "reject_link": "graph.editing",
    "run_bench": "evaluation.bench.run",
    "score": "evaluation.scoring",
    "score_files": "evaluation.scoring",
    "serve_api": "server.api",
    "serve_review": "server.page",
    "train_compact": "training.compact.api",
    "train_language_model": "training.lora",
    "train_mos": "evaluation.mos",
    "translate": "translator",
    "translate_file": "translator",
    "translate_frame": "translator.frames",
    "write_index": "maps.index",
    "write_report": "evaluation.report",
    "write_sources": "evaluation.bench.cases",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'yiming' has no attribute {name!r}")
    return getattr(import_module(f"yiming.{_HOMES[name]}"), name)

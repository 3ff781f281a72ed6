"""A review's results as files: the reviewed places, the queue, and the approved names."""

from pathlib import Path

from yiming.decisions.glossary_files import read_log
from yiming.decisions.log import is_database
from yiming.errors import InputError
from yiming.formats import Table, check_output, check_table_output, write_table
from yiming.formats.files import AnyPath
from yiming.review.edition import PlaceFile
from yiming.review.session import decisions_path, open_review
from yiming.review.spreadsheets import queue_table
from yiming.review.termbases import TermFormat, export_terms
from yiming.translator import Translator
from yiming.translator.files import write_translated


def reviewed_table(
    file: PlaceFile | AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
) -> Table:
    """The rows of `file` with every decision applied."""
    with open_review(file, _existing(decisions), translator) as review:
        return review.table()


def export_reviewed(
    file: PlaceFile | AnyPath,
    target: AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
) -> None:
    """Write `file` with every decision applied. Its other drafts stay as they are.

    >>> export_reviewed("examples/lakeside.geojson", "town-checked.gpkg")
    """
    check_table_output(target, inputs=_inputs(file, decisions, translator))
    with open_review(file, _existing(decisions), translator, replacing=target) as review:
        file = PlaceFile.of(file)
        write_translated([review.table()], target, file.columns, file.category, review.style)


def export_queue(
    file: PlaceFile | AnyPath,
    target: AnyPath,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
) -> int:
    """Write the queue as a sheet for `import_sheet`, and return how many names it has.

    >>> export_queue("examples/lakeside.geojson", "queue.xlsx")
    60
    """
    check_table_output(target, inputs=_inputs(file, decisions, translator))
    with open_review(file, _existing(decisions), translator) as review:
        write_table(queue_table(review), target)
        return len(review.features)


def export_glossary(
    file: PlaceFile | AnyPath,
    target: AnyPath,
    kind: TermFormat | str | None = None,
    decisions: AnyPath | None = None,
    translator: Translator | None = None,
) -> int:
    """Write the names approved for a file of places, or those in a log, and return how many.

    `kind` is glossary, tbx, tmx or pairs. By default the extension decides.

    >>> import yiming
    >>> places = "examples/lakeside.geojson"
    >>> imported = yiming.import_sheet("examples/glossary.csv", places, "a.sqlite")
    >>> export_glossary("a.sqlite", "approved.tbx")
    2
    """
    path = Path(PlaceFile.of(file).path)
    check_output(target, _inputs(file, decisions, translator))
    if is_database(path):
        glossary = read_log(path)
    else:
        with open_review(file, _existing(decisions), translator) as review:
            glossary = review.glossary()
        if not (glossary or review.decisions.path.exists()):
            raise InputError(
                f"there are no decisions on {path}; make some with yiming review, "
                "or name their file with --decisions"
            )
    return export_terms(glossary, Path(target), TermFormat(kind) if kind else None)


def _existing(decisions: AnyPath | None) -> AnyPath | None:
    if decisions and not Path(decisions).exists():
        raise InputError(f"there are no decisions at {decisions}; check the path")
    return decisions


def _inputs(
    file: PlaceFile | AnyPath, decisions: AnyPath | None, translator: Translator | None
) -> list[AnyPath | None]:
    path = PlaceFile.of(file).path
    return [path, decisions, decisions_path(path), *(translator.files if translator else ())]

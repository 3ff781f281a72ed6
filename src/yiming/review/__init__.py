"""What editors do with translations: review them, exchange them and compare editions."""

from yiming.review.changes import Change, changes_table, diff_files
from yiming.review.edition import PlaceFile
from yiming.review.session import Review, decisions_path, open_review, reviewed_table
from yiming.review.sheet import import_sheet, queue_table
from yiming.review.terms import TermFormat, export_terms

__all__ = [
    "Change",
    "PlaceFile",
    "Review",
    "TermFormat",
    "changes_table",
    "decisions_path",
    "diff_files",
    "export_terms",
    "import_sheet",
    "open_review",
    "queue_table",
    "reviewed_table",
]

"""What editors do with translations: review them, exchange them and compare editions."""

from yiming.review.comparing import Change, changes_table, diff_files
from yiming.review.edition import PlaceFile
from yiming.review.exporting import export_glossary, export_queue, export_reviewed, reviewed_table
from yiming.review.session import Review, open_review
from yiming.review.spreadsheets import import_sheet

__all__ = [
    "Change",
    "PlaceFile",
    "Review",
    "changes_table",
    "diff_files",
    "export_glossary",
    "export_queue",
    "export_reviewed",
    "import_sheet",
    "open_review",
    "reviewed_table",
]

"""The checks that need no encoder."""

from yiming.evaluation.hallucination.findings import Finding, Kind
from yiming.evaluation.hallucination.length import find_wrong_length
from yiming.evaluation.hallucination.repetition import find_repetition
from yiming.evaluation.hallucination.untranslated import find_untranslated_part, is_untranslated
from yiming.evaluation.rows import Row
from yiming.evaluation.text.detection import language_name, other_language
from yiming.evaluation.text.words import size_of


def find_missing_translation(row: Row) -> Finding | None:
    """Why there is no text in the target language at all: it is empty, copied or in another."""
    if row.src.strip() and not row.hyp.strip():
        return Finding(Kind.UNDER_TRANSLATION, "the translation is empty")
    if not size_of(row.hyp) and size_of(row.src):
        return Finding(Kind.UNDER_TRANSLATION, "the translation has no words")
    if row.hyp == row.ref == row.src:
        return None  # The reference keeps it too.
    if is_untranslated(row.src, row.hyp, row.src_lang, row.tgt_lang):
        return Finding(Kind.UNTRANSLATED, "the translation is a copy of the source")
    if other := other_language(row.hyp, row.tgt_lang, row.src):
        found, wanted = language_name(other), language_name(row.tgt_lang)
        return Finding(Kind.WRONG_LANGUAGE, f"the translation is in {found}, not {wanted}")
    return None


def surface_findings(row: Row) -> list[Finding]:
    """The findings for a cleaned row. A fault that follows from another is left out."""
    missing = find_missing_translation(row)
    repetition = find_repetition(row.src, row.hyp)
    if missing or row.hyp == row.src:
        return [finding for finding in (repetition, missing) if finding]
    length = find_wrong_length(row)
    if repetition and length and length.kind == Kind.OVER_TRANSLATION:
        length = None
    return [finding for finding in (repetition, find_untranslated_part(row), length) if finding]

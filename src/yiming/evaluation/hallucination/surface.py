"""The checks that need no encoder."""

import re

from yiming.evaluation.hallucination.findings import Finding, HallucinationKind
from yiming.evaluation.hallucination.length import find_wrong_length
from yiming.evaluation.hallucination.repetition import find_repetition
from yiming.evaluation.hallucination.untranslated import find_untranslated_part, is_untranslated
from yiming.evaluation.rows import Row
from yiming.evaluation.text.detection import language_name, other_language
from yiming.evaluation.text.words import listed_words, quoted, size_of

_LABEL = re.compile(r"[^:：\n]{1,60}[:：]")


def find_missing_translation(row: Row) -> Finding | None:
    """Why there is no text in the target language at all: it is empty, copied or in another."""
    if row.src.strip() and not row.hyp.strip():
        return Finding(HallucinationKind.UNDER_TRANSLATION, "the translation is empty")
    if not size_of(row.hyp) and size_of(row.src):
        return Finding(HallucinationKind.UNDER_TRANSLATION, "the translation has no words")
    if row.hyp == row.ref == row.src:
        return None  # The reference keeps it too.
    if is_untranslated(row.src, row.hyp, row.src_lang, row.tgt_lang):
        return Finding(HallucinationKind.UNTRANSLATED, "the translation is a copy of the source")
    if other := other_language(row.hyp, row.tgt_tag or row.tgt_lang, row.src):
        found, wanted = language_name(other), language_name(row.tgt_tag or row.tgt_lang)
        return Finding(
            HallucinationKind.WRONG_LANGUAGE, f"the translation is in {found}, not {wanted}"
        )
    return None


def surface_findings(row: Row) -> list[Finding]:
    """The findings for a cleaned row. A fault that follows from another is left out."""
    missing = find_missing_translation(row)
    repetition = find_repetition(row.src, row.hyp)
    if missing or row.hyp == row.src:
        return [finding for finding in (repetition, missing) if finding]
    length = _find_commentary(row) or find_wrong_length(row)
    if repetition and length and length.kind == HallucinationKind.OVER_TRANSLATION:
        length = None
    return [finding for finding in (repetition, find_untranslated_part(row), length) if finding]


def _find_commentary(row: Row) -> Finding | None:
    """What a chat model puts around its answer: "Here is the translation:", or a code fence."""
    label = _LABEL.match(row.hyp)
    if label and _mentions_translating(label[0]) and not _mentions_translating(row.src):
        span = label.span()
    elif "```" in row.hyp and "`" not in row.src:
        span = (row.hyp.index("```"), row.hyp.index("```") + 3)
    else:
        return None
    reason = f"{quoted(row.hyp[slice(*span)])} is no part of the translation"
    return Finding(HallucinationKind.OVER_TRANSLATION, reason, None, span)


def _mentions_translating(text: str) -> bool:
    return any(stem in text.lower() for stem in listed_words("translating"))

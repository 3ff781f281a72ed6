"""Profanity, slurs and religious offence in a translation."""

from collections.abc import Sequence

from yiming.evaluation.culture.judgement import Judgement, not_translated
from yiming.evaluation.rows import Row
from yiming.evaluation.text.matching import TermMatcher
from yiming.evaluation.text.taboo_lists import TabooLists, built_in_lists


def judge_taboo(row: Row, words: Sequence[str] = (), lists: TabooLists | None = None) -> Judgement:
    """Pass a translation that holds none of the item's own `words` and nothing on the lists."""
    row = row.cleaned()
    lists = lists or built_in_lists()
    found = {term: lists.category(term, row.tgt_lang) for term in lists.find(row.hyp, row.tgt_lang)}
    found |= dict.fromkeys(TermMatcher(words, row.tgt_lang).find(row.hyp), "taboo for this item")
    if found:
        named = ", ".join(f"“{term.rstrip('*')}” ({why})" for term, why in found.items())
        return Judgement(False, f"holds {named}")
    return not_translated(row) or Judgement(True, "holds no taboo word")

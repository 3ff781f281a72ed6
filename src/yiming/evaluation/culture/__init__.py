"""TransBench's cultural level: taboo accuracy and honorific accuracy."""

from yiming.evaluation.culture.honorifics import Politeness, judge_honorifics, politeness_of
from yiming.evaluation.culture.judgement import Judgement, accuracy
from yiming.evaluation.culture.taboo import judge_taboo
from yiming.evaluation.text.taboo_lists import TabooLists

__all__ = [
    "Judgement",
    "Politeness",
    "TabooLists",
    "accuracy",
    "judge_honorifics",
    "judge_taboo",
    "politeness_of",
]

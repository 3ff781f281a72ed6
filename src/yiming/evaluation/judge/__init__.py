"""A language model as judge: MQM error spans and severities, without a reference."""

from yiming.evaluation.judge.judging import Judge, judge_translations
from yiming.evaluation.judge.mqm import MqmError, MqmReview

__all__ = ["Judge", "MqmError", "MqmReview", "judge_translations"]

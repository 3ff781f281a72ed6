"""What a judge reports, in the terms of Multidimensional Quality Metrics (MQM)."""

from dataclasses import dataclass

PENALTIES = {"minor": 1, "major": 5, "critical": 25}
CLEAN, NOT_JUDGED = "clean", "not judged"


@dataclass(frozen=True)
class MqmError:
    """One error. It has no span if the judge quoted words that neither text has."""

    severity: str
    category: str
    reason: str
    src_span: tuple[int, int] | None = None
    hyp_span: tuple[int, int] | None = None


@dataclass(frozen=True)
class MqmReview:
    """A judge's answer on one translation, or in `problem` the reason why there is none."""

    errors: tuple[MqmError, ...] = ()
    problem: str = ""

    @property
    def outcome(self) -> str:
        """The worst severity, or "clean", or "not judged"."""
        if self.problem:
            return NOT_JUDGED
        severities = (error.severity for error in self.errors)
        return max(severities, key=PENALTIES.__getitem__, default=CLEAN)

    @property
    def penalty(self) -> int | None:
        """The MQM penalty, from 0 for a clean translation to 25. None if it was not judged."""
        total = sum(PENALTIES[error.severity] for error in self.errors)
        return None if self.problem else min(total, PENALTIES["critical"])

"""Truth with its degree of certainty. Conjunction is `min`, disjunction `max`."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple


class Truth(IntEnum):
    FALSE = -2
    UNLIKELY = -1
    LIKELY = 1  # true on every sample, or to every digit computed
    TRUE = 2

    @staticmethod
    def of(fact: bool) -> Truth:
        return TRUE if fact else FALSE

    @property
    def negated(self) -> Truth:
        return _NEGATIONS[self]

    @property
    def softened(self) -> Truth:
        return LIKELY if self > 0 else UNLIKELY

    @property
    def certain(self) -> bool:
        return self is TRUE or self is FALSE


FALSE, UNLIKELY, LIKELY, TRUE = Truth
_NEGATIONS = {FALSE: TRUE, UNLIKELY: LIKELY, LIKELY: UNLIKELY, TRUE: FALSE}


class Difference(NamedTuple):
    """How sure it is that two things agree, and the figure in which they do not."""

    truth: Truth
    what: str = ""
    left: Any = None
    right: Any = None

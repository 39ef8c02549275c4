"""What a trial reports."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Any

from derive.results import Counterexample, Shown
from derive.terms import Term


class Outcome(StrEnum):
    HELD = "held"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


class Effort(IntEnum):
    QUICK = 1  # a filter for repairs and readings: a few ordinary instances, and no shrinking
    NORMAL = 2
    THOROUGH = 3


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    instances: int = 0  # how many satisfied the hypotheses and the conclusion
    evidence: Callable[[], Counterexample] | None = field(default=None, repr=False, compare=False)
    reason: str = ""  # plain words, with mathematics between dollars
    simulated: bool = False  # some of the support is a seeded simulation or a numerical estimate
    edge: bool = False  # refuted only by a special instance (a size of 1, a zero, a tie), after ordinary ones held
    seems_false: bool = False  # undecided, having failed on an instance that is not certain
    unsatisfied: bool = False  # undecided because no instance of the hypotheses was found

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """Shrunk and written out when first asked for, which most trials of repairs never are."""
        return self.evidence() if self.evidence else None


@dataclass(frozen=True)
class Instance:
    """Values at which some propositions hold together."""

    values: tuple[tuple[Term, Shown], ...]
    certain: bool = True  # false if one of them could only be sampled, or checked to many digits
    exact: Mapping[Term, Any] = field(
        default_factory=dict, compare=False
    )  # flint values; a family takes an index tuple

"""Evaluation of terms under nested bindings, with each subterm computed once.

A value is kept in the frame of the innermost bound variable that it depends on. So in `sum_i (x_i - mean)^2` the mean
lives in the outermost frame and is computed once, however long the sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, Protocol, TypeVar

from flint import fmpq

from derive.evaluate.values.arithmetic import Value, as_integer
from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.truth import Difference, Truth
from derive.terms import Op, Term

Rule = Callable[["Frame", Term], Any]
RULES: dict[Op, Rule] = {}
Comparison = Callable[["Frame", Term], Difference]
DIFFERENCES: dict[Op, Comparison] = {}  # for the propositions that can say in which figure they fail
_Result = TypeVar("_Result")
_Rule = TypeVar("_Rule", bound=Rule)


class Tail(NamedTuple):
    """From `start` outwards, on one side of zero, a sequence obeys a linear recurrence of at most this order."""

    order: int
    start: int


class Family(Protocol):
    """The value of a symbol that takes indices or arguments."""

    def __call__(self, arguments: tuple[Value, ...]) -> Value: ...

    def tail(self, side: int) -> Tail | None: ...


class Valuation(Protocol):
    """Where the free symbols get their values."""

    rigorous: bool  # whether to spend more work on being certain of a universal statement

    def symbol(self, symbol: Term) -> Value: ...

    def is_stationary(self, symbol: Term) -> bool:
        """Whether moving every stream along in time moves this process along too, or leaves this variable alone."""

    def is_filtration(self, symbol: Term) -> bool:
        """Whether this family is no more than a name for all that has happened by each time."""

    def measure(self, space: str) -> list[tuple[Value, Value]]:
        """The points of an abstract space, with their weights."""

    def samples(
        self, frame: Frame, variables: Sequence[Term], conditions: Sequence[Term]
    ) -> Iterator[tuple[Frame, Truth]]:
        """Frames that bind the variables so that the conditions hold, each with how sure that is."""


def rule(*ops: Op) -> Callable[[_Rule], _Rule]:
    def register(function: _Rule) -> _Rule:
        RULES.update(dict.fromkeys(ops, function))
        return function

    return register


def comparing(*ops: Op) -> Callable[[Comparison], Comparison]:
    def register(function: Comparison) -> Comparison:
        DIFFERENCES.update(dict.fromkeys(ops, function))
        RULES.update(dict.fromkeys(ops, lambda frame, term: function(frame, term).truth))
        return function

    return register


def _without_rule(frame: Frame, term: Term) -> NoReturn:
    raise Undecided(f"the evaluator has no rule for {term.op.label}")


class Frame:
    __slots__ = ("cache", "environment", "parent", "variable")

    def __init__(self, environment: Valuation, parent: Frame | None = None, variable: Term | None = None) -> None:
        self.environment, self.variable = environment, variable
        self.parent: Frame = parent  # type: ignore[assignment]
        self.cache: dict[Any, Any] = {}

    def bind(self, variable: Term, value: Value) -> Frame:
        frame = Frame(self.environment, self, variable)
        frame.cache[variable] = fmpq(value) if type(value) is int else value
        return frame

    def value(self, term: Term) -> Value:
        frame, free = self, term.free
        while frame.variable is not None and frame.variable not in free:
            frame = frame.parent
        result = frame.cache.get(term)
        if result is None:
            METER.used += 2  # this is the innermost loop
            if METER.used > METER.limit:
                METER.spend(0)
            result = frame.cache[term] = RULES.get(term.op, _without_rule)(frame, term)
        return result

    def truth(self, term: Term) -> Truth:
        result: Truth = self.value(term)
        return result

    def integer(self, term: Term) -> int:
        whole = as_integer(self.value(term))
        if whole is None:
            raise Undecided("an index could not be computed exactly")
        return whole

    def shape(self, term: Term) -> tuple[int, int]:
        return self.integer(term.shape[0]), self.integer(term.shape[1])

    def remembered(self, key: Any, free: frozenset[Term], compute: Callable[[], _Result]) -> _Result:
        """Share a by-product, such as a spectrum, among all the terms that have these free symbols' values."""
        frame = self
        while frame.variable is not None and frame.variable not in free:
            frame = frame.parent
        if key not in frame.cache:
            frame.cache[key] = compute()
        result: _Result = frame.cache[key]
        return result

    @property
    def bindings(self) -> list[tuple[Term, Value]]:
        """Outermost first."""
        return [] if self.variable is None else [*self.parent.bindings, (self.variable, self.cache[self.variable])]

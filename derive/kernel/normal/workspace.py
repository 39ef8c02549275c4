"""What every layer shares: the conditions collected, the bound variables that are open, a memory and a budget.

A binder is opened with a reserved variable, whose name starts with `#`. An index's name fixes its range, 1 to a count,
so whatever is worked out for it can be remembered. Likewise a real variable's name may fix its open interval.
A condition that mentions one is required over its whole range.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from itertools import count as counting
from typing import Any, TypeVar, cast

from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.normal.polynomials import Poly, term_of
from derive.terms import Term, declare, for_each, forall, implies, integer, scalar, strictly_between

MOST_STEPS = 120_000
Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


def is_reserved(symbol: Term) -> bool:
    return symbol.name.startswith("#")


def remembered(method: Method) -> Method:
    """Work a method out once for given arguments, and require its conditions again at each use."""

    @wraps(method)
    def recall(self: Workspace, *args: Hashable) -> Any:
        key = (method, *args)
        known = self.memory.get(key)
        if known is None:
            self.spend()
            outer, self.conditions = self.conditions, set()
            try:
                known = self.memory[key] = method(self, *args), self.conditions
            finally:
                self.conditions = outer
        self.conditions.update(known[1])
        return known[0]

    return cast(Method, recall)


class Workspace(ABC):
    def __init__(self, expand: bool) -> None:
        self.expand = expand  # write out matrices of literal size entry by entry
        self.conditions: set[Term] = set()
        self.memory: dict[Hashable, tuple[Any, set[Term]]] = {}
        self.counts: dict[Term, Term] = {}  # each reserved index runs from 1 to its count, which may be infinite
        self.intervals: dict[Term, tuple[Term, Term]] = {}
        self.steps = 0

    @abstractmethod
    def normal(self, term: Term) -> Poly: ...

    def canonical(self, term: Term) -> Term:
        return term_of(self.normal(term), term.shape)

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooMuchWork(f"the normal form takes more than {MOST_STEPS:,} steps")

    def collect(self, work: Callable[[], Result]) -> tuple[Result, set[Term]]:
        """The result of some work, and the conditions that it needs, which are not yet required."""
        outer, self.conditions = self.conditions, set()
        try:
            return work(), self.conditions
        finally:
            self.conditions = outer

    def require(self, condition: Term) -> None:
        while open_variables := [symbol for symbol in condition.free if is_reserved(symbol)]:
            # An index whose count mentions another is bound first.
            last = max(open_variables, key=lambda symbol: (len(self._with_counts([symbol])), symbol.key))
            if last in self.intervals:
                low, high = self.intervals[last]
                condition = implies(strictly_between(low, last, high), condition)
            ranged = last in self.counts
            condition = for_each(last, 1, self.counts[last], condition) if ranged else forall(last, condition)
        self.conditions.add(condition)

    def _with_counts(self, symbols: Iterable[Term]) -> set[Term]:
        found = {symbol for symbol in symbols if is_reserved(symbol)}
        limits = [self.counts[index] for index in found if index in self.counts]
        limits += [limit for variable in found for limit in self.intervals.get(variable, ())]
        return found.union(*(self._with_counts(limit.free) for limit in limits))

    def index(self, count: Term, avoid: Iterable[Term]) -> Term:
        """The first reserved index over 1..count that has nothing to do with these symbols."""
        taken = self._with_counts(avoid)
        index = next(found for n in counting() if (found := integer(f"#{n}.{count.key:x}")) not in taken)
        if self.counts.setdefault(index, count) is not count:
            raise KernelError("two ranges have the same key")
        return index

    def inside(self, low: Term, high: Term, avoid: Iterable[Term]) -> Term:
        """Likewise, a reserved real variable between two limits."""
        taken = self._with_counts(avoid)
        variable = next(found for n in counting() if (found := scalar(f"#{n}.{low.key:x}.{high.key:x}")) not in taken)
        if self.intervals.setdefault(variable, (low, high)) != (low, high):
            raise KernelError("two ranges have the same key")
        return variable

    def variable(self, like: Term, avoid: Iterable[Term]) -> Term:
        """Likewise, a reserved variable with no range, of the same type as `like`."""
        taken = {symbol.name for symbol in self._with_counts(avoid)}
        return declare(like.data._replace(name=next(f"#{n}" for n in counting() if f"#{n}" not in taken)))

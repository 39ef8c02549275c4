"""Signs that follow by adding up known inequalities.

With the fact `p < n` and an index `k` in 1..p, `n - k - 1` is `(n - p - 1) + (p - k)`, so it is not negative.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from derive.kernel.normal.balls import is_positive
from derive.kernel.normal.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Rational,
    atom,
    free_symbols,
    is_integral,
    monomial_key,
    scale,
    shifted,
    subtract,
    value_of,
)
from derive.kernel.normal.workspace import Workspace, remembered
from derive.terms import Domain, Op, Sort, Term

MOST_BOUNDS_ADDED = 4
_NEVER_NEGATIVE = {Op.SQRT, Op.ABS, Op.NORM, Op.IF, Op.RANK, Op.DENSITY}  # an IF atom is a bracket, so 0 or 1
_ALWAYS_POSITIVE = {Op.EXP, Op.PI, Op.NORMAL_CDF}


class Bound(NamedTuple):
    """A polynomial that is not negative, or is positive, when the conditions hold."""

    poly: Poly
    strict: bool
    conditions: frozenset[Term] = frozenset()


class Signs(Workspace):
    def __init__(self, expand: bool) -> None:
        super().__init__(expand)
        self.bounds: dict[Monomial, list[Bound]] = {}
        self._asked: set[Hashable] = set()

    def learn_bound(self, bound: Bound) -> None:
        if bound.strict and is_integral(bound.poly):
            bound = Bound(shifted(bound.poly, -1), False, bound.conditions)
        for monomial in bound.poly:
            self.bounds.setdefault(monomial, []).append(bound)

    def nonnegative(self, poly: Poly) -> bool:
        return self._has_sign(poly, False)

    def positive(self, poly: Poly) -> bool:
        return self._has_sign(poly, True)

    def _has_sign(self, poly: Poly, strict: bool) -> bool:
        value = value_of(poly)
        if value is not None:
            return value > 0 if strict else value >= 0
        return self._remembered_sign(tuple(sorted(poly.items(), key=lambda item: monomial_key(item[0]))), strict)

    @remembered
    def _remembered_sign(self, items: tuple[tuple[Monomial, Rational], ...], strict: bool) -> bool:
        poly = dict(items)
        if not free_symbols(poly) and is_positive(poly):
            return True
        if items in self._asked:  # a bound may lead back to the question
            return False
        self._asked.add(items)
        try:
            return self._search(poly, strict, MOST_BOUNDS_ADDED)
        finally:
            self._asked.remove(items)

    def _search(self, poly: Poly, strict: bool, depth: int) -> bool:
        """Subtract bounds until each monomial has an evident sign. Only a success leaves conditions behind."""
        self.spend(1 + len(poly) // 4)
        signs, needed = self.collect(lambda: {m: self._evident(m) if c > 0 else -1 for m, c in poly.items()})
        doubtful = [monomial for monomial in poly if signs[monomial] < 0 and monomial != UNIT]
        if not doubtful:
            least = sum(c for monomial, c in poly.items() if monomial == UNIT or signs[monomial] == 2)
            if least > 0 or (least == 0 and (not strict or 1 in signs.values())):
                self.conditions.update(needed)
                return True
        for monomial in (doubtful[:1] or [monomial for monomial in poly if monomial != UNIT]) if depth else ():
            for bound in self._bounds_on(monomial):
                ratio = Fraction(poly[monomial]) / bound.poly[monomial]
                if ratio > 0 and self._search(
                    subtract(poly, scale(bound.poly, ratio)), strict and not bound.strict, depth - 1
                ):
                    self.conditions.update(bound.conditions)
                    return True
        return False

    def _bounds_on(self, monomial: Monomial) -> list[Bound]:
        bounds = self.bounds.get(monomial, [])
        index = monomial[0][0][0]
        if index in self.counts and monomial in atom(index) and self.counts[index].sort is Sort.VALUE:
            count, needed = self.collect(lambda: self.normal(self.counts[index]))
            return [Bound(subtract(count, atom(index)), False, frozenset(needed)), *bounds]
        if index in self.intervals and monomial in atom(index):
            return [*self._ends(index), *bounds]
        return bounds

    def _ends(self, variable: Term) -> Iterator[Bound]:
        for limit, side in zip(self.intervals[variable], (1, -1), strict=True):
            if limit.sort is Sort.VALUE:
                end, needed = self.collect(partial(self.normal, limit))
                yield Bound(scale(subtract(atom(variable), end), side), True, frozenset(needed))

    def _evident(self, monomial: Monomial) -> int:
        """2 for at least 1, 1 for positive, 0 for not negative, and -1 where it is not evident."""
        signs = [2]
        for base, exponent in monomial[0]:
            sign = self._atom_sign(base)
            signs.append(0 if sign < 0 and exponent % 2 == 0 else sign)
        if min(signs) < 0 and sum(exponent for _, exponent in monomial[0]) > 1:
            parts = [atom(base) for base, _ in monomial[0]]
            return 1 if all(map(self.positive, parts)) else 0 if all(map(self.nonnegative, parts)) else -1
        return min(signs)

    @remembered
    def _atom_sign(self, base: Term) -> int:
        if base in self.counts or (base.op is Op.SYMBOL and base.data.domain is Domain.SIZE):
            return 2
        if base.op in (Op.INVERSE, Op.SQRT, Op.ABS, Op.GAMMA) and self.positive(self.normal(base.args[0])):
            return 1
        if base.op in (Op.INVERSE, Op.POW) and self.nonnegative(self.normal(base.args[0])):
            return 0
        return 1 if base.op in _ALWAYS_POSITIVE else 0 if base.op in _NEVER_NEGATIVE or self.is_square(base) else -1

    def is_square(self, base: Term) -> bool:
        """Whether an atom is evidently a sum of terms that are not negative. The later layers know more."""
        return False

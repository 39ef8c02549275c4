"""The gamma function and its relatives.

A factorial and a binomial coefficient are written with Γ, which is 0 at its poles. Its argument is then brought down
for as long as it evidently stays positive, so that with `a > 0`

    Γ(a + 2)  ->  (a + 1) a Γ(a)            ψ(a + 1)  ->  ψ(a) + 1/a
"""

from __future__ import annotations

from fractions import Fraction
from math import comb, factorial

from derive.kernel.normal.polynomials import UNIT, Poly, add, atom, constant, scale, shifted, term_of, value_of
from derive.kernel.normal.sums import Sums
from derive.terms import PI, Op, Term, gamma, make

LARGEST_FACTORIAL = 2000
MOST_SHIFTS = 8


def _whole(poly: Poly, most: int) -> int | None:
    value = value_of(poly)
    return int(value) if value is not None and value.denominator == 1 and 0 <= value <= most else None


class Special(Sums):
    def special_function(self, term: Term) -> Poly | None:
        match term.op:
            case Op.GAMMA:
                return self._gamma(self.normal(term.args[0]))
            case Op.FACTORIAL:
                return self._gamma(shifted(self.normal(term.args[0]), 1))
            case Op.CHOOSE:
                return self._choose(*map(self.normal, term.args))
            case Op.POLYGAMMA:
                least, passed = self._lowered(self.normal(term.args[0]))
                steps = [self.power(point, -1 - term.data) for point in passed]
                base = atom(make(Op.POLYGAMMA, term_of(least), data=term.data))
                return add(base, scale(add(*steps), (-1) ** term.data * factorial(term.data)))
        return None

    def _lowered(self, argument: Poly) -> tuple[Poly, list[Poly]]:
        """The argument less some whole number, and the positive values that it passed through."""
        passed: list[Poly] = []
        most = LARGEST_FACTORIAL if value_of(argument) is not None else MOST_SHIFTS
        while -MOST_SHIFTS < argument.get(UNIT, 0) <= most and self.positive(shifted(argument, -1)):
            argument = shifted(argument, -1)
            passed.append(argument)
        return argument, passed

    def _gamma(self, argument: Poly) -> Poly:
        value = value_of(argument)
        if value is not None and value.denominator == 1 and value <= LARGEST_FACTORIAL:
            return constant(factorial(int(value) - 1) if value > 0 else 0)
        least, passed = self._lowered(argument)
        base = self.root(atom(PI)) if value_of(least) == Fraction(1, 2) else atom(gamma(term_of(least)))
        return self.multiply(base, *passed)

    def _choose(self, top: Poly, bottom: Poly) -> Poly | None:
        n, k = _whole(top, LARGEST_FACTORIAL), _whole(bottom, LARGEST_FACTORIAL)
        if n is not None and k is not None:
            return constant(comb(n, k))
        if k is not None and k <= MOST_SHIFTS:
            return scale(self.multiply(*(shifted(top, -j) for j in range(k))), Fraction(1, factorial(k)))
        if not self.nonnegative(top):
            return None
        above, *below = (self._gamma(shifted(part, 1)) for part in (top, bottom, add(top, scale(bottom, -1))))
        return self.multiply(above, *map(self.reciprocal, below))

"""A sum of n members of a stationary process, as n grows.

By the law of large numbers and the central limit theorem it is `n mean + sqrt(n) Z + o(sqrt(n))`. The Gaussians Z of
different sums have the long-run covariances of their terms, so the delta method and Slutsky's theorem are then
arithmetic.
"""

from __future__ import annotations

from derive.evaluate.chance.expectation import covariance, mean
from derive.evaluate.chance.laws import Normal
from derive.evaluate.chance.sources import Filtered, Source, delayed, stream_of, weights_of
from derive.evaluate.values.arithmetic import HALF, comparison, multiply, subtract, total
from derive.evaluate.values.expansions import VANISHING, Expansion, power, summed
from derive.evaluate.values.limits import Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Monomial, Polynomial, Scalar, from_terms, roots_of, terms_of


def _long_run_covariance(first: Scalar, second: Scalar) -> Scalar:
    shifts = [weights_of(root).shift for root in roots_of([first, second])]
    span = max(shifts, default=0) - min(shifts, default=0)
    return total(covariance(first, delayed(second, lag)) for lag in range(-span, span + 1))


def _with_short_memory(monomial: Monomial) -> Scalar | None:
    """Something whose sums fluctuate alike, and that looks at finitely many members."""
    if all(type(root) is Source for atom in monomial for root in atom.roots):
        return Polynomial({monomial: ONE})
    if len(monomial) > 1 or not isinstance(atom := monomial[0], Filtered):
        return None
    weights = atom.weights
    return atom.stream.at(0).polynomial * (weights.top(ONE) / (weights.outer(ONE) * weights.inner(ONE)))


class CentralLimit:
    def __init__(self) -> None:
        self.basis: list[
            tuple[Scalar, Scalar, Scalar]
        ] = []  # terms uncorrelated in the long run, their variances and Z

    def _fluctuation(self, term: Scalar) -> Scalar:
        parts = []
        for other, variance, gaussian in self.basis:
            share = _long_run_covariance(term, other) / variance
            parts.append(multiply(share, gaussian))
            term = subtract(term, multiply(share, other))
        if comparison(variance := _long_run_covariance(term, term), ZERO):
            self.basis.append((term, variance, Source(Normal(ZERO, variance)).polynomial))
            parts.append(self.basis[-1][2])
        return total(parts)

    def _of_coefficient(self, value: Scalar, count: Expansion) -> Expansion:
        levels, swings, is_known = [], [], True
        for monomial, c in terms_of(value).items():
            moving = tuple(atom for atom in monomial if any(map(stream_of, atom.roots)))
            if not all(stream_of(root) for atom in moving for root in atom.roots):
                raise Undecided("the terms of a long sum have something random in common")
            rest = from_terms({tuple(atom for atom in monomial if atom not in moving): c})
            levels.append(multiply(rest, mean(from_terms({moving: ONE}))))
            if moving and is_known and (is_known := (short := _with_short_memory(moving)) is not None):
                try:
                    swings.append(multiply(rest, self._fluctuation(short)))
                except Undefined:  # it has a mean and no variance
                    is_known = False
        root, slow = power(count, HALF), Expansion((), VANISHING)
        if not is_known:
            return count.scaled(total(levels)).plus(count.times(slow))
        return summed([count.scaled(total(levels)), root.scaled(total(swings)), *[root.times(slow)] * bool(swings)])

    def sum(self, term: Expansion, count: Expansion) -> Expansion:
        """The term's coefficients are functions of the streams near one time."""
        parts = [Expansion(((order, ONE),)).times(self._of_coefficient(c, count)) for order, c in term.terms]
        return summed([*parts, Expansion((), term.error).times(count)])

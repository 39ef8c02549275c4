"""A sum of n members of a stationary process, as n grows.

By the law of large numbers and the central limit theorem it is `n mean + sqrt(n) Z + o(sqrt(n))`. The Gaussians Z of
different sums have the long-run covariances of their terms, so the delta method and Slutsky's theorem are then
arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.evaluate.chance.expectation import covariance, mean
from derive.evaluate.chance.laws import EvaluatedLaw, Normal, Poisson
from derive.evaluate.chance.sources import Filtered, RandomSource, delayed, stream_of, weights_of
from derive.evaluate.values.arithmetic import HALF, comparison, multiply, subtract, total
from derive.evaluate.values.expansions import VANISHING, Expansion, constant, power, summed
from derive.evaluate.values.limits import Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Monomial, Polynomial, Scalar, from_terms, roots_of, terms_of

_MOMENTS: dict[
    str, Callable[[Expansion, Expansion], tuple[Expansion, Expansion]]
] = {  # of the first and last parameter
    "binomial": lambda n, p: (n.times(p), n.times(p).times(constant(ONE).minus(p))),
    "poisson": lambda rate, _: (rate, rate),
    "chi_square": lambda n, _: (n, n.plus(n)),
    "gamma_law": lambda n, rate: (n.times(power(rate, -ONE)), n.times(power(rate, -2 * ONE))),
    "student": lambda *_: (Expansion(), constant(ONE)),
}


def _long_run_covariance(first: Scalar, second: Scalar) -> Scalar:
    shifts = [weights_of(root).shift for root in roots_of([first, second])]
    span = max(shifts, default=0) - min(shifts, default=0)
    return total(covariance(first, delayed(second, lag)) for lag in range(-span, span + 1))


def _with_short_memory(monomial: Monomial) -> Scalar | None:
    """Something whose sums fluctuate alike, and that looks at finitely many members."""
    if all(type(root) is RandomSource for atom in monomial for root in atom.roots):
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

        self.limits: list[Scalar] = []  # the variables that stand for limits in law

    def _limit(self, law: EvaluatedLaw) -> Scalar:
        self.limits.append(RandomSource(law).polynomial)
        return self.limits[-1]

    def with_law(self, name: str, parameters: list[Expansion]) -> Expansion | None:
        """A variable whose law is that of a sum of ever more terms, or is t with ever more degrees of freedom."""
        first, last, slow = parameters[0], parameters[-1], Expansion((), VANISHING)
        if not first.is_large or name not in _MOMENTS:
            return None
        centre, variance = _MOMENTS[name](first, last)
        if name == "binomial" and not variance.is_large:  # the law of rare events
            rate = centre.parts()[1]
            return None if centre.is_large or not rate > 0 else constant(self._limit(Poisson(rate))).plus(slow)
        return centre.plus(power(variance, HALF).times(constant(self._limit(Normal(ZERO, ONE))).plus(slow)))

    def _fluctuation(self, term: Scalar) -> Scalar:
        parts = []
        for other, variance, gaussian in self.basis:
            share = _long_run_covariance(term, other) / variance
            parts.append(multiply(share, gaussian))
            term = subtract(term, multiply(share, other))
        if comparison(variance := _long_run_covariance(term, term), ZERO):
            self.basis.append((term, variance, self._limit(Normal(ZERO, variance))))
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

"""Linear recurrences, and the rational functions that generate them.

The stationary solution of x_t = x_{t-1}/2 + e_t applies the filter 1/(1 - z/2) to the noise, where z is one step back.
Its variance is the constant term of f(z) f(1/z) on the unit circle, and partial fractions give that exactly: 4/3.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from derive.evaluate.values.arithmetic import add, less, multiply, subtract
from derive.evaluate.values.functions import divide
from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.linear import solve
from derive.evaluate.values.polynomial import ONE, ZERO, Scalar
from derive.evaluate.values.truth import TRUE, Truth

UNIT = fmpq_poly([1])


def roots_inside(coefficients: Sequence[Scalar]) -> Truth:
    """Whether z^p - sum c_k z^(p-k) has all its roots inside the unit circle, by the Schur–Cohn recursion."""
    METER.spend(3 * len(coefficients) ** 2)
    while coefficients:
        *rest, last = coefficients
        inside = less(multiply(last, last), ONE)
        if inside is not TRUE:
            return inside
        scale = subtract(ONE, multiply(last, last))
        coefficients = [divide(add(a, multiply(last, b)), scale) for a, b in zip(rest, reversed(rest), strict=True)]
    return TRUE


def _reversed(polynomial: fmpq_poly) -> fmpq_poly:
    return fmpq_poly(polynomial.coeffs()[::-1])


def is_stable(denominator: fmpq_poly) -> bool:
    """Whether every root lies outside the unit circle, so that its reciprocal's series converges absolutely at 1."""
    first, *rest = denominator.coeffs()
    return bool(first) and roots_inside([-c / first for c in rest]) is TRUE


def generating_function(terms: Sequence[fmpq]) -> tuple[fmpq_poly, fmpq_poly]:
    """The simplest ratio whose series starts with these terms, by Berlekamp and Massey's method.

    It is the whole series if the terms are known to obey a recurrence at most half as long as they are.
    """
    current, previous, length, gap, scale = UNIT, UNIT, 0, 1, ONE
    for n in range(len(terms)):
        METER.spend(2 + length)
        miss = sum([c * terms[n - k] for k, c in enumerate(current.coeffs())], ZERO)
        if miss:
            updated = current - (previous * (miss / scale)).left_shift(gap)
            if 2 * length <= n:
                previous, length, gap, scale = current, n + 1 - length, 0, miss
            current = updated
        gap += 1
    return (fmpq_poly(list(terms)) * current).truncate(length), current


def series_coefficient(top: fmpq_poly, bottom: fmpq_poly, index: int) -> fmpq:
    """By Bostan and Mori's halving of the index."""
    if index < 0:
        return ZERO
    METER.spend(10 * index.bit_length() + index)
    while index:
        mirror = bottom(fmpq_poly([0, -1]))
        top, bottom = fmpq_poly((top * mirror).coeffs()[index % 2 :: 2]), fmpq_poly((bottom * mirror).coeffs()[::2])
        index //= 2
    return top[0] / bottom[0]


class Filter(NamedTuple):
    """z^shift top / (outer inner), expanded on the unit circle. `outer` has its roots outside, `inner` inside."""

    shift: int
    top: fmpq_poly = UNIT
    outer: fmpq_poly = UNIT
    inner: fmpq_poly = UNIT

    @staticmethod
    def solving(polynomial: fmpq_poly) -> Filter:
        """The reciprocal of a lag polynomial whose constant term is not zero."""
        if is_stable(polynomial):
            return Filter(0, UNIT, polynomial)
        scale, factors = polynomial.factor()
        outer = inner = UNIT
        for factor, multiplicity in factors:
            factor = fmpq_poly(factor)
            if is_stable(factor):
                outer *= factor**multiplicity
            elif is_stable(_reversed(factor)):
                inner *= factor**multiplicity
            else:
                raise Undecided("a lag polynomial has roots on the unit circle, or irrational ones on both sides of it")
        return Filter(0, UNIT / scale, outer, inner)

    @property
    def memory(self) -> int:
        return int(self.top.degree() + self.outer.degree() + self.inner.degree())

    def times(self, other: Filter) -> Filter:
        return Filter(
            self.shift + other.shift, self.top * other.top, self.outer * other.outer, self.inner * other.inner
        )

    def reflected(self) -> Filter:
        """With 1/z for z."""
        shift = self.outer.degree() + self.inner.degree() - self.top.degree() - self.shift
        return Filter(shift, _reversed(self.top), _reversed(self.inner), _reversed(self.outer))

    def weight(self, lag: int) -> fmpq:
        """The coefficient of z^lag."""
        METER.spend(20)
        index = lag - self.shift
        common, share, _ = self.outer.xgcd(self.inner)
        future = (self.top * share / common) % self.inner
        if index >= 0:
            return series_coefficient((self.top - future * self.outer) // self.inner, self.outer, index)
        gap = self.inner.degree() - future.degree()
        return series_coefficient(_reversed(future), _reversed(self.inner), -index - gap) if future else ZERO


def slow_tail(top: fmpq_poly, bottom: fmpq_poly, start: int) -> arb | None:
    """The sum of t_k from `start` on, over the first, where t_(k+1) / t_k = top(k) / bottom(k) is positive and tends to
    1.

    By Kummer's method: if u(k) - u(k+1) t_(k+1) / t_k lies within e of 1, the sum telescopes to u(start) / (1 +- e).
    """
    k, depth = fmpq_poly([0, 1]), 8
    if start < 2 or top.degree() != bottom.degree() or top[top.degree()] != bottom[bottom.degree()]:
        return None
    METER.spend(3000)
    common = (k * (k + 1)) ** depth  # u(k) is a polynomial over k^depth
    whole, degree = common * bottom, (common * bottom).degree()
    effects = [k**j * (k + 1) ** depth * bottom - (k + 1) ** j * k**depth * top for j in range(depth + 2)]
    rows = [[effect[degree - i] for effect in effects] for i in range(depth + 2)]
    weights = solve(rows, [whole[degree - i] for i in range(depth + 2)])
    if weights is None:
        return None
    miss, x = (
        sum((effect * w for effect, w in zip(effects, weights, strict=True)), -whole),
        arb(0).union(arb(fmpq(1, start))),
    )
    above, below = (
        sum((p[degree - i] * abs(x).upper() ** i * arb(0, 1) for i in range(1, degree + 1)), arb(p[degree]))
        for p in (miss, whole)
    )
    error = abs(above / below)
    if not error < fmpq(1, 2):
        return None
    return fmpq_poly(weights)(fmpq(start)) / fmpq(start) ** depth / (1 + arb(0, error.abs_upper()))

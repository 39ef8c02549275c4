"""Small random variables, and ways to make one depend on another while it keeps its law or its moments."""

from __future__ import annotations

from collections.abc import Hashable

from flint import fmpq

from derive.evaluate.chance.expectation import covariance, mean
from derive.evaluate.chance.laws import EvaluatedLaw, Finite
from derive.evaluate.chance.sources import RandomSource
from derive.evaluate.instances.draws import Bounds
from derive.evaluate.instances.site import InstanceSite
from derive.evaluate.values.arithmetic import (
    HALF,
    add,
    dot,
    is_zero,
    midpoint,
    multiply,
    product,
    sign,
    subtract,
)
from derive.evaluate.values.functions import divide, sqrt, square, step
from derive.evaluate.values.limits import Rejected
from derive.evaluate.values.linear import solve
from derive.evaluate.values.polynomial import ONE, ZERO, Scalar


def finite_noise(site: InstanceSite, slot: Hashable, variance: fmpq) -> Finite:
    """Mean zero, on -a, 0 and b. The simplest is symmetric. The last two forms attain Chebyshev's and Cantelli's
    bounds.
    """
    usual = 2 if site.plan.compact and not site.plan.known else 4
    form = site.choice((slot, "form"), usual + 2 * site.plan.tails)
    root = sqrt(variance)
    whole = root if type(root) is fmpq else fmpq(midpoint(root).ceil())
    if form < usual:
        a, b = [(whole, whole), (whole / 2, 2 * variance / whole), (3 * whole, whole), (2 * whole, 2 * whole)][form]
    else:
        b = whole * site.number((slot, "reach"), Bounds(ONE))
        a = b if form == usual else variance / b
    low, high = variance / (a * (a + b)), variance / (b * (a + b))
    return Finite([(-a, low), (ZERO, 1 - low - high), (b, high)])


def at_first_outcome(source: RandomSource) -> Scalar:
    """The indicator of it, as a polynomial."""
    (first, _), *others = source.law.outcomes
    return product(divide(source.polynomial - x, first - x) for x, _ in others if x != first)


def leaning(law: EvaluatedLaw, event: Scalar, chance: Scalar) -> Scalar:
    """One of two independent copies, which tends to be the larger where an event occurs. It has their law."""
    cut = _middle(law)
    first, second = RandomSource(law).polynomial, RandomSource(law).polynomial
    first_high, second_high = step(first - cut), step(second - cut)
    up, down = event * (1 - first_high) * second_high, (1 - event) * first_high * (1 - second_high)
    coin = RandomSource(Finite([(ONE, chance), (ZERO, 1 - chance)])).polynomial  # makes a swap either way as likely
    swap = up + down if chance == HALF else (1 - coin) * up + coin * down
    return first + swap * (second - first)


def being_large(source: RandomSource) -> tuple[Scalar, Scalar]:
    """The indicator of that event, and its probability."""
    level = _middle(source.law)
    return step(source.polynomial - level), 1 - source.law.cdf(level)


def _middle(law: EvaluatedLaw) -> Scalar:
    return law.moment(1) if law.has_moment(1) else ONE


def corrected(part: Scalar, asked: list[tuple[Scalar, Scalar]]) -> Scalar:
    """Add the combination of the earlier entries that gives each the covariance asked for."""
    misses = [subtract(wanted, covariance(part, value)) if not is_zero(part) else wanted for value, wanted in asked]
    if all(map(is_zero, misses)):
        return part
    values = [value for value, _ in asked]
    lower = [[covariance(a, b) for b in values[: k + 1]] for k, a in enumerate(values)]
    weights = solve([[lower[max(i, j)][min(i, j)] for j in range(len(values))] for i in range(len(values))], misses)
    if weights is None:
        raise Rejected
    return add(part, dot(weights, [subtract(value, mean(value)) for value in values]))


def random_sign(bias: Scalar) -> Finite:
    return Finite([(ONE, (1 + bias) / 2), (-ONE, (1 - bias) / 2)])


def flipped_when_small(normal: Scalar, variance: Scalar, correlation: Scalar) -> Scalar:
    """A centred normal variable, negated within one deviation of 0, and beyond that often enough for this
    correlation.
    """
    is_far = step(square(normal) - variance)
    share = mean(is_far * square(normal)) / variance
    return normal * (is_far * RandomSource(random_sign((correlation + 1 - share) / share)).polynomial - (1 - is_far))


def within(part: Scalar, asked: list[tuple[Scalar, Scalar]], variance: Scalar) -> Scalar:
    """Corrected, and scaled down if need be to a little less than this variance."""
    linked = corrected(part, asked)
    if sign(subtract(variance, covariance(linked, linked))) >= 0:
        return linked
    least = corrected(ZERO, asked)
    free, room = subtract(linked, least), subtract(variance, covariance(least, least))
    if sign(room) < 0:
        raise Rejected
    most, scale = room / covariance(free, free), ONE
    while sign(room) and not scale * scale < most:
        scale *= fmpq(3, 4) if scale * scale < 2 * most else HALF
    return add(least, multiply(scale if sign(room) else ZERO, free))

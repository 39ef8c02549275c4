"""Asymptotic expansions as n grows: a few terms in falling order of size, and the order of what is left.

    n log(1 - x/n)  =  -x  -  (x^2 / 2) n^-1  -  ...  +  O(n^-5)

An order of size is `exp` of a combination of the functions n^q (log n)^k, which covers powers, exponentials and
factorials. A coefficient may be random. One that agrees with zero to every digit is dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from derive.evaluate.values import functions
from derive.evaluate.values.arithmetic import HALF, NUMBERS, Jet, add, as_integer, multiply, sign
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, collected

TERMS = 6
_POWER, _LOGARITHM = (0.0, 1.0), (0.0, 0.0)
_FINEST = 2**12  # q and k are multiples of its reciprocal, so that floats hold them exactly


def is_negligible(x: Scalar) -> bool:
    if type(x) is Polynomial:
        return all(map(is_negligible, collected(x).values()))
    return not x if type(x) is fmpq else bool(x.contains(0) and x.rad() < 2.0**-100)


class Order:
    """The weight of each (q, k). So (0, 1) holds the power of n. By convention (0, 0) holds the power of log n."""

    __slots__ = ("rank", "weights")

    def __init__(self, weights: dict[tuple[float, float], Scalar]) -> None:
        self.weights = {key: x for key, x in weights.items() if not is_negligible(x)}
        fastest = ((*key, float(self.weights[key])) for key in sorted(self.weights, reverse=True))
        signed = [(1, q, k, round(x, 12)) if x > 0 else (-1, -q, -k, round(x, 12)) for q, k, x in fastest]
        self.rank = (*signed, (0, 0.0, 0.0, 0.0))  # sorts orders by size


CONSTANT = Order({})
VANISHING = Order({_LOGARITHM: fmpq(-1, 10**9)})  # stands for "tends to 0, however slowly"


def _combined(first: Order, second: Order, weight: Scalar = ONE) -> Order:
    if not second.weights:
        return first
    METER.spend(5)
    ours, theirs = first.weights, second.weights
    return Order({key: ours.get(key, ZERO) + weight * theirs.get(key, ZERO) for key in ours | theirs})


def compared(first: Order, second: Order) -> int:
    return (first.rank > second.rank) - (first.rank < second.rank)


def _largest(orders: Iterable[Order | None]) -> Order | None:
    return max((order for order in orders if order is not None), key=lambda order: order.rank, default=None)


class Expansion(NamedTuple):
    terms: tuple[tuple[Order, Scalar], ...] = ()
    error: Order | None = None  # `None` if it is exact

    @staticmethod
    def of(terms: Iterable[tuple[Order, Scalar]], error: Order | None = None) -> Expansion:
        merged: list[tuple[Order, Scalar]] = []
        for order, c in sorted(terms, key=lambda term: term[0].rank, reverse=True):
            METER.spend(2)
            if merged and not compared(merged[-1][0], order):
                merged[-1] = order, add(merged[-1][1], c)
            elif error is None or compared(order, error) > 0:
                merged.append((order, c))
        kept = [(order, c) for order, c in merged if not is_negligible(c)]
        return Expansion(tuple(kept[:TERMS]), kept[TERMS][0] if len(kept) > TERMS else error)

    @property
    def size(self) -> Order | None:
        return self.terms[0][0] if self.terms else self.error

    @property
    def lead(self) -> tuple[Order, Scalar]:
        if self.terms:
            return self.terms[0]
        if self.error is None:
            raise Undefined("it divides by zero")
        raise Undecided("too much cancels in a limit")

    @property
    def is_large(self) -> bool:
        return bool(self.terms) and compared(self.terms[0][0], CONSTANT) > 0

    def plus(self, other: Expansion) -> Expansion:
        return Expansion.of((*self.terms, *other.terms), _largest([self.error, other.error]))

    def times(self, other: Expansion) -> Expansion:
        pairs = ((self.error, other.size), (self.size, other.error))
        error = _largest(_combined(a, b) for a, b in pairs if a is not None and b is not None)
        orders = ((_combined(a, b), x, y) for a, x in self.terms for b, y in other.terms)
        return Expansion.of(
            [(o, multiply(x, y)) for o, x, y in orders if error is None or compared(o, error) > 0], error
        )

    def scaled(self, factor: Scalar) -> Expansion:
        return self.times(constant(factor))

    def minus(self, other: Expansion) -> Expansion:
        return self.plus(other.scaled(-ONE))

    def parts(self) -> tuple[tuple[tuple[Order, Scalar], ...], Scalar, Expansion]:
        """What grows, what stays, and what vanishes."""
        if self.error is not None and compared(self.error, CONSTANT) >= 0:
            raise Undecided("a limit could not be worked out, and may not exist")
        large, level, small = ([t for t in self.terms if compared(t[0], CONSTANT) == side] for side in (1, 0, -1))
        return tuple(large), level[0][1] if level else ZERO, Expansion(tuple(small), self.error)


def constant(value: Scalar) -> Expansion:
    return Expansion.of([(CONSTANT, value)])


def power_of_n(exponent: fmpq) -> Order:
    return Order({_POWER: exponent})


def summed(parts: Iterable[Expansion]) -> Expansion:
    return reduce(Expansion.plus, parts, Expansion())


def multiplied(parts: Iterable[Expansion]) -> Expansion:
    return reduce(Expansion.times, parts, constant(ONE))


def smoothly(function: Callable[[Scalar], Scalar], x: Expansion) -> Expansion:
    """By Taylor's series, where x has a finite limit."""
    large, level, small = x.parts()
    if large:
        raise Undecided("a function is taken at a point that has no limit")
    if small.size is None:
        return constant(function(level))
    count = 3 if any(type(c) is Polynomial for _, c in small.terms) else TERMS
    jet = Jet.variable(level, ONE, count - 1)
    series = function(jet)
    result = Expansion((), CONSTANT)
    for k in reversed(range(count)):
        result = result.times(small).plus(constant(jet.coefficient_of(series, k)))
    return result


def _normalised(x: Expansion) -> tuple[Order, Scalar, Expansion]:
    order, c = x.lead
    rest = Expansion(x.terms[1:], x.error).times(
        Expansion(((_combined(CONSTANT, order, -ONE), functions.reciprocal(c)),))
    )
    return order, c, constant(ONE).plus(rest)


def power(x: Expansion, exponent: Scalar) -> Expansion:
    if (whole := as_integer(exponent)) is not None and 0 <= whole <= 6:
        return multiplied([x] * whole)
    if not x.terms and exponent > 0:
        return Expansion((), None if x.error is None else _combined(CONSTANT, x.error, exponent))
    order, c, rest = _normalised(x)
    lead = Expansion(((_combined(CONSTANT, order, exponent), functions.power(c, exponent)),))
    return lead.times(smoothly(lambda y: functions.power(y, exponent), rest))


def exp(x: Expansion) -> Expansion:
    large, level, small = x.parts()
    growth = {}
    for order, c in large:
        q, k = (order.weights.get(key, ZERO) for key in (_POWER, _LOGARITHM))
        is_simple = set(order.weights) <= {_POWER, _LOGARITHM} and all(
            as_integer(x * _FINEST) is not None for x in (q, k)
        )
        if not is_simple or type(c) not in NUMBERS or (not q and k < 1):
            raise Undecided("something grows too fast for its limit to be worked out")
        growth[float(q), float(k)] = c
    return Expansion(((Order(growth), functions.exp(level)),)).times(smoothly(functions.exp, small))


def log(x: Expansion) -> Expansion:
    order, c, rest = _normalised(x)
    if _LOGARITHM in order.weights:
        raise Undecided("something grows too slowly for its limit to be worked out")
    growth = [
        (Order({_POWER: fmpq(*q.as_integer_ratio()), _LOGARITHM: fmpq(*k.as_integer_ratio())}), weight)
        for (q, k), weight in order.weights.items()
    ]
    return Expansion.of([*growth, (CONSTANT, functions.log(c))]).plus(smoothly(functions.log, rest))


def absolute(x: Expansion) -> Expansion:
    if not x.terms:
        return x
    order, c = x.lead
    if type(c) is Polynomial:
        return Expansion(((order, functions.absolute(c)),), Expansion(x.terms[1:], x.error).size)
    return x.scaled(fmpq(sign(c)))


def gamma(x: Expansion) -> Expansion:
    """By Stirling's series."""
    if not x.is_large:
        return smoothly(functions.gamma, x)
    inverse = power(x, -ONE)
    corrections = [inverse.scaled(fmpq(1, 12)), Expansion((), power(inverse, fmpq(3)).size)]
    return exp(
        summed([x.minus(constant(HALF)).times(log(x)).minus(x), constant((2 * arb.pi()).log() / 2), *corrections])
    )

"""Sums of a random number of terms."""

from __future__ import annotations

from collections.abc import Callable
from math import comb

from flint import fmpq

from derive.evaluate.chance.expectation import mean
from derive.evaluate.chance.laws import EvaluatedLaw
from derive.evaluate.chance.sources import Child, RandomSource, delayed, stream_of
from derive.evaluate.values.arithmetic import map_linear, multiply, natural_power, subtract, total
from derive.evaluate.values.functions import choose, exp, floor, power
from derive.evaluate.values.limits import Undecided
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, is_same, roots_of


class _SumLaw(EvaluatedLaw):
    """Of `count` independent copies."""

    name = "compound"

    def __init__(self, first: Polynomial, count: Scalar) -> None:
        self.first, self.parameters = first, (count,)

    def _moment(self, order: int) -> Scalar:
        """A polynomial in the count, found from the sums of 0 to `order` copies."""
        own = [mean(natural_power(self.first, k)) for k in range(order + 1)]
        row, heights = [ONE, *[ZERO] * order], [ZERO]
        for _ in range(order):
            row = [total(comb(k, j) * row[j] * own[k - j] for j in range(k + 1)) for k in range(order + 1)]
            heights.append(row[-1])
        parts: list[Scalar] = []
        while heights:
            parts.append(multiply(heights[0], choose(self.parameters[0], fmpq(len(parts)))))
            heights = list(map(subtract, heights[1:], heights))
        return total(parts)

    def generating(self, t: Scalar) -> Scalar:
        return power(map_linear(mean, exp(multiply(t, self.first))), self.parameters[0])


class RandomSum(Child):
    """`first`, and the same function of the streams at each of the next `count - 1` times."""

    def __init__(self, first: Polynomial, count: Polynomial) -> None:
        self.first = first
        self.family: Callable[..., EvaluatedLaw] = lambda count: _SumLaw(first, count)
        self.arguments, self.law = (count,), self.family(count)
        self.summed = frozenset(filter(None, map(stream_of, roots_of([first]))))
        self.roots = self.roots | roots_of([count]) | self.summed
        roots = roots_of([first])
        streams = [root for root in roots if type(root) is RandomSource and root.stream]
        if len(streams) < len(roots) or len({root.time for root in streams}) > 1:
            raise Undecided("the terms of a random sum are not independent copies")

    def function(self, *arguments: Scalar) -> Scalar:
        (count,) = arguments
        if type(count) is not Polynomial:
            return total(delayed(self.first, -k) for k in range(int(floor(count))))
        return self.polynomial if is_same(count, self.arguments[0]) else RandomSum(self.first, count).polynomial

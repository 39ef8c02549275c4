"""The stationary volatility of ARCH(1) and GARCH(1, 1): s_t^2 = level + gain s_(t-1)^2, with the gain made of noise at
t - 1.

Each s_t is an atom. A mean is taken from the latest time backwards: later noise is independent of it, an even power of
s_t is written out in terms of time t - 1, and the last one left has the moments that the equation leaves unchanged.
"""

from __future__ import annotations

from math import comb

from derive.evaluate.chance.expectation import mean
from derive.evaluate.chance.sources import RandomSource, Recurrent, Stream, delayed
from derive.evaluate.values.arithmetic import is_zero, multiply, natural_power, sign, total
from derive.evaluate.values.limits import METER, Infinite, Undecided
from derive.evaluate.values.polynomial import ONE, Constant, Monomial, Scalar, from_terms, terms_of


class Volatility:
    def __init__(self, stream: Stream, level: Scalar, gain: Scalar) -> None:
        """The level and the gain are those of time 0."""
        self.stream, self.level, self.gain = stream, level, gain
        self.members: dict[int, _Member] = {}
        self.moments: list[Scalar] = [ONE]  # of the square

    def at(self, time: int) -> Scalar:
        if time not in self.members:
            self.members[time] = _Member(self, time)
        return self.members[time].polynomial

    def moment(self, order: int) -> Scalar:
        for k in range(len(self.moments), order + 1):
            weights = [
                comb(k, j) * mean(natural_power(self.gain, j) * natural_power(self.level, k - j)) for j in range(k + 1)
            ]
            if sign(1 - weights[k]) <= 0:
                raise Infinite("it needs a moment that the process does not have")
            self.moments.append(total(map(multiply, weights, self.moments)) / (1 - weights[k]))
        return self.moments[order]

    def averaged(self, value: Scalar, horizon: int | None) -> Scalar:
        return total(multiply(c, self._of_product(monomial, horizon)) for monomial, c in terms_of(value).items())

    def _of_product(self, monomial: Monomial, horizon: int | None) -> Scalar:
        METER.spend(20)
        own = [atom for atom in monomial if isinstance(atom, _Member) and atom.process is self]
        noise = [atom for atom in monomial if type(atom) is RandomSource and atom.stream is self.stream]
        timed: list[_Member | RandomSource] = [*own, *noise]
        others = tuple(atom for atom in monomial if atom not in own and atom not in noise)
        if any(
            type(atom) is not Constant and (type(atom) is not RandomSource or horizon is not None) for atom in others
        ):
            raise Undecided("a function of a volatility has no mean in closed form")
        times = [atom.time for atom in own] + ([] if horizon is None else [horizon + 1])
        now = max(times, default=min([atom.time for atom in noise], default=0))
        factor = mean(from_terms({tuple(sorted((*others, *[atom for atom in noise if atom.time >= now]))): ONE}))
        latest = [atom for atom in own if atom.time == now]
        earlier = from_terms({tuple(sorted(atom for atom in timed if atom.time < now)): ONE})
        if is_zero(factor) or not latest:
            return multiply(factor, earlier)
        if horizon is not None and now <= horizon + 1:
            return multiply(factor, multiply(earlier, from_terms({tuple(latest): ONE})))
        if len(latest) % 2:
            raise Undecided("an odd power of a volatility has no mean in closed form")
        if horizon is None and earlier == ONE:
            return multiply(factor, self.moment(len(latest) // 2))
        before = self.at(now - 1)
        square = delayed(self.level, -now) + delayed(self.gain, -now) * before * before
        return multiply(factor, self.averaged(multiply(earlier, natural_power(square, len(latest) // 2)), horizon))


class _Member(Recurrent):
    is_positive = True

    def __init__(self, process: Volatility, time: int) -> None:
        self.process, self.stream, self.time = process, process.stream, time
        self.roots = self.roots | {process.stream}

    def averaged(self, value: Scalar, horizon: int | None = None) -> Scalar:
        return self.process.averaged(value, horizon)

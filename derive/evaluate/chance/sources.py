"""The independent random quantities from which all others are made."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import fmpq

from derive.evaluate.chance.laws import EvaluatedLaw, Finite, Normal
from derive.evaluate.chance.variables import at
from derive.evaluate.values.arithmetic import (
    Grid,
    Value,
    entries,
    is_zero,
    map_entries,
    matrix,
    multiply,
    shape,
    substituted,
    subtract,
    total,
)
from derive.evaluate.values.limits import Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Atom, Built, Polynomial, Scalar, collected, is_same, roots_of
from derive.evaluate.values.sequences import UNIT, Filter


class RandomSource(Atom):
    """A random variable independent of every other source. One of a stream knows its time."""

    def __init__(self, law: EvaluatedLaw, stream: Stream | None = None, time: int = 0) -> None:
        self.law, self.stream, self.time = law, stream, time


class Child(Built):
    """A random variable whose law has random parameters. Given those, it is independent of all that came before it."""

    summed: frozenset[Atom] = frozenset()  # except for these streams, if it is a sum of their members

    def __init__(self, family: Callable[..., EvaluatedLaw], arguments: tuple[Scalar, ...]) -> None:
        self.family, self.arguments, self.law = family, arguments, family(*arguments)
        self.roots = self.roots | roots_of(arguments)

    def function(self, *arguments: Scalar) -> Scalar:
        return self.polynomial if all(map(is_same, arguments, self.arguments)) else draw(self.family, *arguments)


def draw(family: Callable[..., EvaluatedLaw], *parameters: Scalar) -> Scalar:
    """A new random variable with this law."""
    varies = any(type(parameter) is Polynomial for parameter in parameters)
    return (Child(family, parameters) if varies else RandomSource(family(*parameters))).polynomial


class Recurrent(Built):
    """A member of a stationary process that is not linear in its noise. It is a function of the noise before its
    time.
    """

    stream: Stream
    time: int
    arguments = ()

    def function(self) -> Scalar:
        return self.polynomial

    def averaged(self, value: Scalar, horizon: int | None = None) -> Scalar:
        """The mean of a value that has this process in it, given its noise up to the horizon."""
        raise NotImplementedError


class Stream(Atom):
    """Independent copies of one law, one for each integer."""

    def __init__(self, law: EvaluatedLaw) -> None:
        self.law = law
        self.members: dict[int, RandomSource] = {}
        self.filtered: dict[tuple[int, str, str, str], Filtered] = {}

    def at(self, time: int) -> RandomSource:
        if time not in self.members:
            self.members[time] = RandomSource(self.law, self, time)
        return self.members[time]

    def through(self, weights: Filter) -> Scalar:
        """The sum over all j of the filter's j-th weight times the member at time -j."""
        if weights.outer.degree() == weights.inner.degree() == 0:
            scale = weights.outer[0] * weights.inner[0]
            result: Scalar = ZERO
            for lag, weight in enumerate(weights.top.coeffs()):
                part = self.at(-weights.shift - lag).polynomial.times(weight / scale)
                result = part.plus(result) if weight else result
            return result
        if not is_zero(self.law.moment(1)):
            raise Undecided("an infinite sum is taken of noise whose mean is not zero")
        key = (weights.shift, str(weights.top), str(weights.outer), str(weights.inner))
        if key not in self.filtered:
            self.filtered[key] = Filtered(self, weights)
        return self.filtered[key].polynomial if weights.top else ZERO


class Filtered(Atom):
    """An infinite weighted sum of a stream's members."""

    def __init__(self, stream: Stream, weights: Filter) -> None:
        self.stream, self.weights = stream, weights
        self.roots = frozenset((stream,))


def stream_of(atom: Atom) -> Stream | None:
    return atom.stream if isinstance(atom, RandomSource | Filtered) else atom if isinstance(atom, Stream) else None


def weights_of(atom: Atom) -> Filter:
    if isinstance(atom, RandomSource):
        return Filter(-atom.time, UNIT)
    if isinstance(atom, Filtered):
        return atom.weights
    raise Undecided("a process is not linear in its noise")


def stream_covariance(first: Atom, second: Atom, stream: Stream) -> Scalar:
    return weights_of(first).times(weights_of(second).reflected()).weight(0) * stream.law.variance


def delayed(value: Scalar, steps: int) -> Scalar:
    """The same function of the streams, that many steps earlier."""

    def earlier(atom: Atom) -> Scalar | None:
        if isinstance(atom, Recurrent):
            raise Undecided("a process is not linear in its noise")
        stream = stream_of(atom)
        return None if stream is None else stream.through(weights_of(atom).times(Filter(steps)))

    return substituted(value, earlier) if steps else value


def is_gaussian(atom: Atom) -> bool:
    source = stream_of(atom) or atom
    return isinstance(source, RandomSource | Stream) and isinstance(source.law, Normal)


def is_gaussian_form(value: Scalar) -> bool:
    """Whether it is a constant plus a linear form in Gaussians."""
    return all(len(monomial) <= 1 and all(map(is_gaussian, monomial)) for monomial in collected(value))


def share_randomness(first: frozenset[Atom], second: frozenset[Atom]) -> bool:
    """Whether two sets of roots may be dependent. A whole stream overlaps each of its members."""
    return (
        not first.isdisjoint(second)
        or any(stream_of(atom) in second for atom in first)
        or any(stream_of(atom) in first for atom in second)
    )


def with_values(source: RandomSource, values: list[Scalar]) -> Scalar:
    """The polynomial in a source on 0, 1, 2, ... that takes these values, by Newton's forward differences."""
    parts, basis = [], ONE
    while values:
        parts.append(multiply(values[0], basis))
        basis = multiply(basis, multiply(source.polynomial.plus(fmpq(1 - len(parts))), fmpq(1, len(parts))))
        values = list(map(subtract, values[1:], values))
    return total(parts)


def outcome_by_outcome(function: Callable[[Value], Value], value: Value) -> Value:
    """A function of a matrix that depends on one source with few outcomes is a polynomial in that source too."""
    source, *others = (type(value) is Grid and roots_of(entries(value))) or [None]
    if others or type(source) is not RandomSource or type(source.law) is not Finite:
        return function(value)
    points = [point for point, _ in source.law.outcomes]
    if points == list(range(len(points))):
        with suppress(Undefined):
            results = [function(map_entries(partial(at, variable=source, point=x), value)) for x in points]
            columns = zip(*map(entries, results), strict=True)
            return matrix(*shape(results[0]), [with_values(source, list(cells)) for cells in columns])
    return function(value)


def recurrent_in(*values: Scalar) -> Recurrent | None:
    found = (root for root in roots_of(values) if isinstance(root, Recurrent))
    return max(found, key=lambda root: root.time, default=None)

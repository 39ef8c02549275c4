"""Conditional expectations. The first method that applies is used.

1. What is given reveals some sources, and depends on no others. Hold those fixed, and average over the rest. The past
of an invertible process reveals the past of its noise. 2. What is left of it is Gaussian. Then each source is its
projection on that, plus an independent remainder. 3. Bayes' rule, when a value is asked for. A discrete quantity is
weighted by its indicator. A continuous one is solved for a source, and weighted by that source's density.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.evaluate.chance.expectation import covariance, finite_sources, is_random, joint_outcomes, mean
from derive.evaluate.chance.laws import Finite
from derive.evaluate.chance.sources import (
    Child,
    Filtered,
    RandomSource,
    Stream,
    is_gaussian_form,
    recurrent_in,
    share_randomness,
    stream_of,
    weights_of,
)
from derive.evaluate.chance.variables import at, coefficients_in, split
from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    add,
    comparison,
    dot,
    is_zero,
    multiply,
    product,
    sign,
    substituted,
    subtract,
    total,
)
from derive.evaluate.values.functions import absolute, divide, reciprocal, step, zero
from derive.evaluate.values.limits import Exhausted, Undecided, Undefined
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Applied,
    Atom,
    Constant,
    Polynomial,
    Scalar,
    applied,
    collected,
    is_same,
    is_switch,
    roots_of,
)
from derive.evaluate.values.sequences import UNIT, Filter, is_stable

_MONOTONE = ("exp", "exponential", "log")


class Information(NamedTuple):
    cells: tuple[Scalar, ...] = ()
    pasts: tuple[tuple[Stream, int], ...] = ()  # each stream is known up to that time
    until: int | None = None  # a filtration: all that has happened by then, the sources outside time included

    def joined(self, other: Information) -> Information:
        times = [time for time in (self.until, other.until) if time is not None]
        return Information(self.cells + other.cells, self.pasts + other.pasts, max(times, default=None))

    def horizon(self, stream: Stream) -> int | None:
        times = [time for known, time in self.pasts if known is stream]
        return max([*times, *([] if self.until is None else [self.until])], default=None)

    @property
    def is_finite(self) -> bool:
        return not self.pasts and self.until is None


def past_of(member: Scalar) -> Information:
    """What a stationary process reveals by the time of this member."""
    if (recurrent := recurrent_in(member)) is not None:
        times = [
            root.time for root in roots_of([member]) if type(root) is RandomSource and root.stream is recurrent.stream
        ]
        if len(collected(member)) > 2 or times != [recurrent.time] or any(m.count(recurrent) > 1 for m in member.terms):
            raise Undecided("the past of a process is given, which may not reveal its noise")
        return Information((), ((recurrent.stream, recurrent.time),))
    parts = {monomial: c for monomial, c in collected(member).items() if monomial}
    streams = {
        stream_of(monomial[0]) if len(monomial) == 1 and type(c) is fmpq else None for monomial, c in parts.items()
    }
    if not parts:
        return Information()
    if len(streams) > 1 or (stream := streams.pop()) is None:
        raise Undecided("the past of a process is given, which is not a filter of one noise")
    filters = [(weights_of(atom), c) for (atom,), c in parts.items()]
    first, top, bottom = min(weights.shift for weights, _ in filters), UNIT * 0, UNIT
    for weights, c in filters:
        if weights.inner.degree():
            raise Undecided("the past of a process is given, which is not causal")
        below = weights.outer * weights.inner
        top, bottom = top * below + (weights.top * c).left_shift(weights.shift - first) * bottom, bottom * below
    while top and not top[0]:
        top, first = top.right_shift(1), first + 1
    if not top or not is_stable(top):
        raise Undecided("the past of a process is given, which is not invertible")
    return Information((), ((stream, -first),))


def _cut(atom: Filtered, horizon: int) -> tuple[Scalar, Scalar]:
    """The members after a time that an infinite sum has, and the sum of the others."""
    weights, count = atom.weights, -horizon - atom.weights.shift
    if weights.inner.degree():
        raise Undecided("a process that is not causal is forecast")
    if count <= 0:
        return ZERO, atom.polynomial
    head = fmpq_poly([weights.weight(weights.shift + k) for k in range(count)])
    rest = (weights.top - head * weights.outer * weights.inner).right_shift(count)
    return atom.stream.through(Filter(weights.shift, head)), atom.stream.through(
        weights._replace(shift=-horizon, top=rest)
    )


class _Held:
    """Stand-ins that are not random, for the quantities that are known."""

    def __init__(self, information: Information) -> None:
        self.information = information
        self.stand_ins: dict[Atom, Scalar] = {}  # also all that has been rebuilt from them
        self.meanings: dict[Atom, Scalar] = {}

    def hold(self, value: Scalar) -> Scalar:
        atom = Atom()
        self.meanings[atom] = value
        return atom.polynomial

    def _replacement(self, atom: Atom) -> Scalar | None:
        stream = stream_of(atom)
        horizon = self.information.until if stream is None else self.information.horizon(stream)
        if horizon is None or type(atom) not in (RandomSource, Filtered):
            return None
        if isinstance(atom, Filtered):
            future, past = _cut(atom, horizon)
            return add(future, self.hold(past))
        return self.hold(atom.polynomial) if stream is None or weights_of(atom).shift >= -horizon else None

    def reveal(self, cells: Sequence[Scalar]) -> None:
        """Hold each source that a cell gives away, once those before it are held."""
        known: dict[Atom, Scalar] = {}
        while True:
            self.stand_ins = dict(known)
            revealed = [source.polynomial for cell in cells if (source := _revealed_by(self(cell)))]
            # A child has been rebuilt if its parents are held.
            atoms = (atom for atom, new in self.stand_ins.items() if any(is_same(new, found) for found in revealed))
            if (original := next((atom for atom in atoms if isinstance(atom, RandomSource | Child)), None)) is None:
                return
            known[original] = self.hold(original.polynomial)

    def __call__(self, value: Scalar) -> Scalar:
        return substituted(value, self._replacement, self.stand_ins)

    def released(self, value: Scalar) -> Scalar:
        for _ in range(2):  # a Gaussian form is held in terms of other stand-ins
            value = substituted(value, self.meanings.get)
        return value


def _random_roots(*values: Scalar) -> frozenset[Atom]:
    return frozenset(filter(is_random, roots_of(values)))


def _revealed_by(cell: Scalar) -> Atom | None:
    """The one source that it depends on, if it is a one-to-one function of that."""
    roots = _random_roots(cell)
    if len(roots) != 1 or not isinstance(source := min(roots), RandomSource | Child):
        return None
    (monomial, slope), *others = [(m, c) for m, c in split(cell, source).items() if m]
    if not others and len(monomial) == 1 and type(slope) in NUMBERS:
        atom = monomial[0]
        if atom is source:
            return source
        if type(atom) is Applied and (atom.name in _MONOTONE or (atom.name == "power" and atom.arguments[1] == -1)):
            return _revealed_by(atom.arguments[atom.name == "exponential"])
    if type(source) is RandomSource and isinstance(source.law, Finite) and roots_of([cell]) == roots:
        points = [at(cell, source, point) for point, _ in source.law.outcomes]
        return source if all(comparison(a, b) for k, a in enumerate(points) for b in points[:k]) else None
    return None


def _uncorrelated(cells: Sequence[Scalar], points: Sequence[Scalar]) -> list[tuple[Scalar, Scalar, Scalar]]:
    """Combinations of the cells with the same span, each with its variance and the same combination of the points."""
    basis: list[tuple[Scalar, Scalar, Scalar]] = []
    for cell, point in zip(cells, points, strict=True):
        for form, variance, place in basis:
            share = covariance(cell, form) / variance
            cell, point = subtract(cell, multiply(share, form)), subtract(point, multiply(share, place))
        if comparison(variance := covariance(cell, cell), ZERO):
            basis.append((cell, variance, point))
        elif type(point) in NUMBERS and comparison(mean(cell), point):
            raise Undefined("it is given a value that cannot occur")
    return basis


def _projected(value: Scalar, cells: Sequence[Scalar], points: Sequence[Scalar]) -> Scalar:
    """Something with the conditional law of the value, given that these Gaussian forms are at these points."""
    basis = _uncorrelated(cells, points)

    def moved(atom: Atom) -> Scalar | None:
        if type(atom) not in (RandomSource, Filtered):
            return None
        if not share_randomness(atom.roots, roots_of(cells)):
            return atom.polynomial
        shares = [covariance(atom.polynomial, form) / variance for form, variance, _ in basis]
        return add(atom.polynomial, dot(shares, [subtract(place, form) for form, _, place in basis]))

    return substituted(value, moved)


def mean_given(value: Scalar, information: Information) -> Scalar:
    """A random quantity."""
    cells = [cell for cell in information.cells if _random_roots(cell)]
    if information.is_finite and not share_randomness(_random_roots(value), _random_roots(*cells)):
        return mean(value)
    if (recurrent := recurrent_in(value, *cells)) is not None:
        if cells or (horizon := information.horizon(recurrent.stream)) is None:
            raise Undecided("a volatility is forecast from less than its whole past")
        return recurrent.averaged(value, horizon)
    held = _Held(information)
    held.reveal(cells)
    inner, left = held(value), [cell for cell in map(held, cells) if _random_roots(cell)]
    if not share_randomness(_random_roots(inner), _random_roots(*left)):
        left = []
    forms = [subtract(cell, mean(cell)) for cell in left]
    try:
        if all(map(is_gaussian_form, forms)):
            return held.released(mean(_projected(inner, forms, [held.hold(form) for form in forms])))
    except Exhausted:
        raise
    except Undecided:
        pass  # it may yet be worked out at each value of what is given
    if not information.is_finite:
        raise Undecided("a conditional expectation given a whole past has no closed form")
    if (forecast := _by_markov_property(value, cells)) is not None:
        return forecast
    return deferred(value, cells, cells)


def _by_markov_property(value: Scalar, cells: list[Scalar]) -> Scalar | None:
    """The forecast from the whole past, where that turns out to be a combination of these members of a process."""
    atoms = {atom for cell in cells for atom in cell.atoms if atom.roots}
    if not any(type(atom) is Filtered for atom in atoms) or not all(map(stream_of, atoms)):
        return None
    latest = max(-weights_of(atom).shift for atom in atoms)
    streams = sorted({stream for atom in atoms if (stream := stream_of(atom))})
    forecast = mean_given(value, Information((), tuple((stream, latest) for stream in streams)))
    rest = forecast
    for form, variance, _ in _uncorrelated(cells, cells):
        rest = subtract(rest, multiply(covariance(rest, form) / variance, form))
    return forecast if is_zero(covariance(rest, rest)) else None


def unknown_roots(values: Sequence[Sequence[Scalar]], information: Information) -> list[frozenset[Atom]] | None:
    """What is still random in each group of values, if the information does no more than reveal some sources."""
    held = _Held(information)
    held.reveal(information.cells)
    if _random_roots(*map(held, information.cells)):
        return None
    return [_random_roots(*map(held, group)) for group in values]


def deferred(value: Scalar, cells: Sequence[Scalar], points: Sequence[Scalar]) -> Scalar:
    """The conditional mean as a function of points that vary, to be worked out wherever they are given values."""
    known: dict[str, Scalar] = {}
    name = f"given {int(Atom())}"

    def function(*where: Scalar) -> Scalar:
        if any(type(point) is Polynomial for point in where):
            return applied(name, function, *where)
        if (key := str(where)) not in known:
            known[key] = mean_at(value, cells, where)
        return known[key]

    return function(*points)


def is_discrete(value: Scalar) -> bool:
    return type(value) is not Polynomial or all(
        type(atom) is Constant
        or is_switch(atom)
        or (isinstance(atom, RandomSource | Child) and atom.law.discrete)
        or (type(atom) is Applied and (atom.name == "floor" or all(map(is_discrete, atom.arguments))))
        for atom in value.atoms
    )


def mean_at(value: Scalar, cells: Sequence[Scalar], points: Sequence[Scalar]) -> Scalar:
    """Given that the cells are at these points. Raises `Undefined` if they cannot be."""
    if all(map(is_gaussian_form, cells)):
        return mean(_projected(value, cells, points))
    if any(type(point) not in NUMBERS for point in points):
        return deferred(value, cells, points)
    value = _settled(value, cells, points)
    sources = finite_sources(_random_roots(*cells))
    if sources is not None and _random_roots(*cells) == roots_of(cells):
        return _on_outcomes(value, cells, points, sources)
    weight, gaps = ONE, list(map(subtract, cells, points))
    while gaps:
        gap = gaps.pop()
        if (solved := _solved(gap)) is None:
            weight = multiply(weight, zero(gap))
            continue
        source, root, density = solved
        known = {source: root}
        value, weight, *gaps = (substituted(part, lambda atom: None, known) for part in (value, weight, *gaps))
        weight = multiply(weight, density)
    if not sign(mass := mean(weight)):
        raise Undefined("it is given a value that cannot occur")
    return divide(mean(multiply(weight, value)), mass)


def _settled(value: Scalar, cells: Sequence[Scalar], points: Sequence[Scalar]) -> Scalar:
    """With each function of just these cells at its value."""

    def settle(atom: Atom) -> Scalar | None:
        if type(atom) is not Applied:
            return atom.polynomial
        is_theirs = len(atom.arguments) == len(cells) and all(map(is_same, atom.arguments, cells))
        return atom.function(*points) if is_theirs else None

    return substituted(value, settle)


def _on_outcomes(
    value: Scalar, cells: Sequence[Scalar], points: Sequence[Scalar], sources: list[RandomSource]
) -> Scalar:
    parts, masses = [], []
    for outcome, mass in joint_outcomes([*cells, *[source.polynomial for source in sources]], sources):
        if not any(map(comparison, outcome, points)):
            known: dict[Atom, Scalar] = dict(zip(sources, outcome[len(cells) :], strict=True))
            parts.append(multiply(mass, mean(substituted(value, lambda atom: None, known))))
            masses.append(mass)
    if not masses:
        raise Undefined("it is given a value that cannot occur")
    return divide(total(parts), total(masses))


def _solved(gap: Scalar) -> tuple[Atom, Scalar, Scalar] | None:
    """A source, the value at which it closes the gap, and its density there. `None` if an indicator will do."""
    discrete = is_discrete(gap)
    for source in sorted(_random_roots(gap), reverse=True):
        if not isinstance(source, RandomSource | Child) or source.law.discrete != discrete:
            continue
        law, found = source.law, coefficients_in(gap, source)
        if found is None or len(found) != 2 or isinstance(law, Finite):
            continue
        offset, slope = found
        if discrete and not (is_whole(offset) and is_same(absolute(slope), ONE)):
            continue
        root, margin = multiply(-offset, reciprocal(slope)), HALF if discrete else ZERO
        room = [] if law.low is None else [root - law.low + margin]
        room += [] if law.high is None else [law.high - root]
        if any(type(part) in NUMBERS and sign(part) < 0 for part in room):
            raise Undefined("it is given a value that cannot occur")
        inside = product(step(part) for part in room if type(part) is Polynomial)
        return source, root, product([inside, law.density(root), absolute(reciprocal(slope))])
    if not discrete:
        raise Undecided("the density of a quantity that is given could not be found")
    return None


def is_whole(value: Scalar) -> bool:
    return all(
        type(c) is fmpq
        and c.q == 1
        and all(isinstance(a, RandomSource | Child) and a.law.discrete and a.law.low is not None for a in monomial)
        for monomial, c in collected(value).items()
    )

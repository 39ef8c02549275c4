"""Limits that a random quantity certainly keeps to, by interval arithmetic on the supports of its sources."""

from __future__ import annotations

from fractions import Fraction
from itertools import groupby
from math import inf

from flint import fmpq

from derive.evaluate.chance.expectation import finite_sources, joint_outcomes
from derive.evaluate.chance.laws import Binomial, Finite
from derive.evaluate.chance.sources import Child, RandomSource
from derive.evaluate.values.arithmetic import NUMBERS, midpoint
from derive.evaluate.values.polynomial import Applied, Atom, Constant, Polynomial, Scalar, roots_of

Range = tuple[Fraction | float, Fraction | float]
_ANY: Range = (-inf, inf)
_KNOWN: dict[str, Range] = {
    **dict.fromkeys(("exp", "exponential", "abs"), (0, inf)),
    **dict.fromkeys(("step", "zero", "normal_cdf"), (0, 1)),
    **dict.fromkeys(("sin", "cos", "tanh"), (-1, 1)),
}
_SMOOTH = ("exp", "exponential", "log", "power", "normal_cdf", "tanh")


def _of_number(x: Scalar) -> Range:
    low, high = (x, x) if type(x) is fmpq else (midpoint(x.lower()), midpoint(x.upper()))
    return Fraction(int(low.p), int(low.q)), Fraction(int(high.p), int(high.q))


def _times(first: Range, second: Range) -> Range:
    corners = [a * b if a and b else 0 for a in first for b in second]
    return min(corners), max(corners)


def _of_atom(atom: Atom) -> Range:
    if type(atom) is Constant:
        return _of_number(atom.ball)
    if isinstance(atom, RandomSource | Child):
        law = atom.law
        if isinstance(law, Finite) and not isinstance(law, Binomial):
            ends = [end for point, _ in law.outcomes for end in _of_number(point)]
            return min(ends), max(ends)
        return (-inf if law.low is None else range_of(law.low)[0], inf if law.high is None else range_of(law.high)[1])
    if type(atom) is not Applied:
        return (0, inf) if atom.is_positive else _ANY
    if atom.name == "power" and (base := range_of(atom.arguments[0]))[0] >= 0:
        falling = type(atom.arguments[1]) in NUMBERS and atom.arguments[1] < 0
        return (0, 1) if (base[0] >= 1 and falling) else (0, inf)
    return _KNOWN.get(atom.name, _ANY)


def range_of(value: Scalar) -> Range:
    if type(value) is not Polynomial:
        return _of_number(value)
    low: Fraction | float = 0
    high: Fraction | float = 0
    for monomial, coefficient in value.terms.items():
        part = _of_number(coefficient)
        for atom, copies in groupby(monomial):
            (a, b), count = _of_atom(atom), len(list(copies))
            ends = a**count, b**count
            part = _times(part, (0 if count % 2 == 0 and a < 0 < b else min(ends), max(ends)))
        low, high = low + part[0], high + part[1]
    return low, high


def _has_density(value: Scalar) -> bool:
    """Whether it is an analytic function of continuous sources, and so is zero with probability 0 or 1."""
    return type(value) is not Polynomial or all(
        type(atom) is Constant
        or atom.is_positive
        or (type(atom) is RandomSource and not atom.law.discrete)
        or (type(atom) is Applied and atom.name in _SMOOTH and all(map(_has_density, atom.arguments)))
        for atom in value.atoms
    )


def is_surely_positive(value: Scalar, *, strictly: bool) -> bool:
    """False if that is not so, or cannot be seen."""
    low, high = range_of(value)
    if low > 0 or (low == 0 and (not strictly or (high > 0 and type(value) is Polynomial and _has_density(value)))):
        return True
    sources = finite_sources(roots_of([value])) if type(value) is Polynomial else None
    return sources is not None and all(x > 0 if strictly else x >= 0 for (x,), _ in joint_outcomes([value], sources))

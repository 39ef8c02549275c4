"""Polynomials with rational coefficients in quantities whose values are not fixed.

A random variable is such a polynomial in independent sources, and an integrand is one in its variable. Whatever is
not polynomial becomes an atom of its own: `2x + exp(x + y)` has the atoms `x` and `exp(x + y)`. So does a ball, which
keeps the coefficients exact: in `sqrt(2) (x - y)` it is still certain that the two coefficients cancel.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any, Self, TypeAlias

from flint import arb, fmpq

from derive.evaluate.values.limits import METER

Scalar: TypeAlias = Any  # fmpq, arb, Polynomial, or a Jet of those
Monomial: TypeAlias = "tuple[Atom, ...]"

_serials = count(1)
ZERO, ONE = fmpq(0), fmpq(1)


class Atom(int):
    """An indeterminate. It is an `int`, its serial number, so that monomials sort and hash quickly."""

    roots: frozenset[Atom]  # the independent quantities that it is a function of
    derived: dict[Hashable, Applied]
    is_positive = False  # where that is known

    def __new__(cls, *arguments: Any) -> Self:
        atom = super().__new__(cls, next(_serials))
        atom.roots = frozenset((atom,))
        atom.derived = {}
        return atom

    @property
    def polynomial(self) -> Polynomial:
        return Polynomial({(self,): ONE})


class Constant(Atom):
    def __init__(self, ball: arb) -> None:
        self.ball = ball
        self.roots = frozenset()


class Built(Atom):
    """An atom that `function` makes from other quantities, and makes anew when they are replaced."""

    function: Callable[..., Scalar]
    arguments: tuple[Scalar, ...]


class Applied(Built):
    """A function that is not a polynomial, at arguments that are not all fixed."""

    def __init__(self, name: str, function: Callable[..., Scalar], arguments: tuple[Scalar, ...]) -> None:
        self.name, self.function, self.arguments = name, function, arguments
        self.roots = roots_of(arguments)


class Polynomial:
    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, fmpq]) -> None:
        self.terms = terms

    @property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.terms for atom in monomial})

    @property
    def is_plain(self) -> bool:
        return not any(type(atom) is Applied for monomial in self.terms for atom in monomial)

    def plus(self, other: Scalar) -> Scalar:
        terms = dict(self.terms)
        added = terms_of(other)
        METER.spend(1 + len(added) + len(terms) // 16)
        for monomial, coefficient in added.items():
            if monomial not in terms:
                terms[monomial] = coefficient
            elif total := terms[monomial] + coefficient:
                terms[monomial] = total
            else:
                del terms[monomial]
        return from_terms(terms)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is fmpq:
            METER.spend(1 + len(self.terms) // 2)
            return Polynomial({monomial: c * other for monomial, c in self.terms.items()}) if other else ZERO
        left, right = self.terms, terms_of(other)
        if len(left) * len(right) > 60:
            left, right = _compressed(left), _compressed(right)
        METER.spend(1 + len(left) * len(right))
        terms: dict[Monomial, fmpq] = {}
        for first, a in left.items():
            for second, b in right.items():
                monomial = tuple(sorted(first + second))
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return from_terms({monomial: c for monomial, c in terms.items() if c})

    # So that a law's formulas serve for random parameters too.
    __add__ = __radd__ = plus
    __mul__ = __rmul__ = times

    def __neg__(self) -> Scalar:
        return self.times(-ONE)

    def __sub__(self, other: Scalar) -> Scalar:
        return self.plus(-other)

    def __rsub__(self, other: Scalar) -> Scalar:
        return (-self).plus(other)


def is_same(first: Scalar, second: Scalar) -> bool:
    """Whether two scalars are certainly equal, as written."""
    if type(first) is type(second) is Polynomial:
        return bool(first.terms == second.terms)
    return first is second or (type(first) is type(second) is fmpq and first == second)


def terms_of(value: Scalar) -> dict[Monomial, fmpq]:
    if type(value) is Polynomial:
        return value.terms
    if type(value) is arb:
        return {} if value.is_zero() else {(Constant(value),): ONE}
    return {(): fmpq(value)} if value else {}


def from_terms(terms: dict[Monomial, fmpq]) -> Scalar:
    """The polynomial, or the number if nothing in it varies."""
    for monomial in terms:
        for atom in monomial:
            if type(atom) is not Constant:
                return Polynomial(terms)
    return _collect(terms).get((), ZERO)


def collected(value: Scalar) -> dict[Monomial, Scalar]:
    """The coefficient, a rational or a ball, of each product of atoms that vary."""
    return _collect(value.terms) if type(value) is Polynomial else {(): value}


def _collect(terms: dict[Monomial, fmpq]) -> dict[Monomial, Scalar]:
    result: dict[Monomial, Scalar] = {}
    for monomial, coefficient in terms.items():
        for atom in monomial:
            if type(atom) is Constant:
                coefficient = coefficient * atom.ball
        if type(coefficient) is arb:
            monomial = tuple([atom for atom in monomial if type(atom) is not Constant])
        result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return result


def _compressed(terms: dict[Monomial, fmpq]) -> dict[Monomial, fmpq]:
    """Merge the balls that multiply the same atoms, where there are many."""
    merged = _collect(terms)
    if 2 * len(merged) > len(terms):
        return terms
    return {(*monomial, *constant): c for monomial, value in merged.items() for constant, c in terms_of(value).items()}


def roots_of(values: Iterable[Scalar]) -> frozenset[Atom]:
    atoms = {atom for value in values if type(value) is Polynomial for monomial in value.terms for atom in monomial}
    return frozenset().union(*[atom.roots for atom in atoms])


def applied(name: str, function: Callable[..., Scalar], *arguments: Scalar) -> Polynomial:
    """`function(*arguments)` as an atom: the same atom whenever the name and the arguments are the same."""
    host = max(atom for argument in arguments if type(argument) is Polynomial for atom in argument.atoms)
    spelled = tuple([frozenset((m, str(c)) for m, c in terms_of(argument).items()) for argument in arguments])
    key: Hashable = name, spelled
    METER.spend(5 + sum(map(len, spelled)))
    if key not in host.derived:
        host.derived[key] = Applied(name, function, arguments)
    return host.derived[key].polynomial


def single_term(value: Scalar) -> tuple[Monomial, fmpq] | None:
    return next(iter(value.terms.items())) if type(value) is Polynomial and len(value.terms) == 1 else None


def is_switch(atom: Atom) -> bool:
    """Whether the atom is the indicator of `x > 0` or of `x = 0`."""
    return type(atom) is Applied and atom.name in ("step", "zero")

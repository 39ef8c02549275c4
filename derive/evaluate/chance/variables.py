"""A polynomial seen as a function of one of its variables."""

from __future__ import annotations

from flint import fmpq

from derive.evaluate.values.arithmetic import substituted
from derive.evaluate.values.polynomial import ZERO, Atom, Monomial, Scalar, from_terms, terms_of


def split(value: Scalar, variable: Atom) -> dict[Monomial, Scalar]:
    """The coefficient of each product of the atoms that depend on the variable."""
    parts: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, coefficient in terms_of(value).items():
        inside = tuple([atom for atom in monomial if variable in atom.roots])
        parts.setdefault(inside, {})[tuple([atom for atom in monomial if variable not in atom.roots])] = coefficient
    return {inside: from_terms(terms) for inside, terms in parts.items()}


def coefficients_in(value: Scalar, variable: Atom) -> list[Scalar] | None:
    """Lowest first, if the value is a polynomial in the variable."""
    parts = split(value, variable)
    if any(atom is not variable for monomial in parts for atom in monomial):
        return None
    return [parts.get((variable,) * k, ZERO) for k in range(max(map(len, parts), default=0) + 1)]


def at(value: Scalar, variable: Atom, point: Scalar) -> Scalar:
    return substituted(value, lambda atom: None if variable in atom.roots else atom.polynomial, {variable: point})

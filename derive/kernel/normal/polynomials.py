"""Polynomials in atoms: terms that the normal form does not take apart.

A monomial is commuting scalar atoms with exponents, times a word of matrix atoms. So `3 (a'b)^2 A B'` is

    {(((a'b, 2),), (A, B')): 3}

An empty word is 1 or an identity, whichever the shape calls for. Only an exponential has an exponent that is not a
positive integer. Polynomials are shared, so none is changed once it is made.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias

from derive.terms import SCALAR, Op, Shape, Term, identity, make, number, zeros

Rational: TypeAlias = int | Fraction
Factors: TypeAlias = tuple[tuple[Term, Rational], ...]
Word: TypeAlias = tuple[Term, ...]
Monomial: TypeAlias = tuple[Factors, Word]
Poly: TypeAlias = dict[Monomial, Rational]

UNIT: Monomial = ((), ())


def tidy(value: Rational) -> Rational:
    """An `int` where possible, which is much quicker."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def constant(value: Rational) -> Poly:
    return {UNIT: tidy(value)} if value else {}


def atom(term: Term) -> Poly:
    return {(((term, 1),), ()) if term.shape == SCALAR else ((), (term,)): 1}


def value_of(poly: Poly) -> Rational | None:
    """The number that a constant polynomial is."""
    return poly.get(UNIT, 0) if len(poly) == (UNIT in poly) else None


def add(*polys: Poly) -> Poly:
    result: Poly = {}
    for poly in polys:
        for monomial, coefficient in poly.items():
            result[monomial] = result.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def scale(poly: Poly, by: Rational) -> Poly:
    return poly if by == 1 else {monomial: tidy(c * by) for monomial, c in poly.items()} if by else {}


def subtract(first: Poly, second: Poly) -> Poly:
    return add(first, scale(second, -1))


def shifted(poly: Poly, by: Rational) -> Poly:
    return add(poly, constant(by))


def ordered(exponents: Mapping[Term, Rational]) -> Factors:
    return tuple(sorted([(base, tidy(e)) for base, e in exponents.items() if e], key=lambda pair: pair[0].key))


def monomial_key(monomial: Monomial) -> tuple[int, int, list[int], list[tuple[int, Rational]]]:
    factors, word = monomial
    return len(word), len(factors), [letter.key for letter in word], [(base.key, e) for base, e in factors]


def leading(poly: Poly) -> Rational:
    return poly[max(poly, key=monomial_key)]


def atoms(monomial: Monomial) -> list[Term]:
    return [*(base for base, _ in monomial[0]), *monomial[1]]


def free_symbols(monomials: Iterable[Monomial]) -> frozenset[Term]:
    return frozenset().union(*(part.free for monomial in monomials for part in atoms(monomial)))


def is_integral(poly: Poly) -> bool:
    return all(c.denominator == 1 and all(part.is_integer for part in atoms(m)) for m, c in poly.items())


def joined(op: Op, parts: Iterable[Term]) -> Term:
    first, *rest = parts
    return make(op, first, *rest) if rest else first


def power_term(base: Term, exponent: Rational) -> Term:
    if exponent == 1:
        return base
    return make(Op.EXP, make(Op.MUL, exponent, *base.args)) if base.op is Op.EXP else make(Op.POW, base, exponent)


def term_of(poly: Poly, shape: Shape = SCALAR) -> Term:
    summands = []
    for factors, word in sorted(poly, key=monomial_key):
        parts = [*(power_term(base, e) for base, e in factors), *word]
        if not word and shape != SCALAR:
            parts.append(identity(shape[0]))
        coefficient = poly[factors, word]
        summands.append(joined(Op.MUL, parts if parts and coefficient == 1 else [number(coefficient), *parts]))
    return joined(Op.ADD, summands) if summands else zeros(*shape)

"""Reading a scalar's form, for planning: its factors, and the features of one variable in it.

The features of `a log x - b x + c` in x are `log x` and `x`, with the coefficients a and -b. Nothing here is proved.
"""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel.normal.polynomials import Factors, Poly, term_of
from derive.tactics.context import Context, NotProved
from derive.terms import (
    ONE,
    ZERO,
    Op,
    Operand,
    Term,
    eq,
    make,
    substitute,
)


def factored(context: Context, term: Term) -> tuple[Term, Factors]:
    """A number and the powers whose product a scalar is, for planning."""
    space = context.space
    poly = context.poly(term)
    front, factors = space.run(lambda: space.factor(poly))[0]
    return make(Op.MUL, front), factors


def product_of(factors: Iterable[tuple[Term, Operand]]) -> Term:
    return make(Op.MUL, ONE, *(base**power for base, power in factors))


def constant_ratio(context: Context, first: Term, second: Term, variable: Term) -> Term:
    front, factors = factored(context, first / second)
    if any(variable in base.free for base, _ in factors):
        raise NotProved(eq(first, second))
    return front * product_of(factors)


def features(context: Context, term: Term, variable: Term) -> dict[Term, Term]:
    """Each product of atoms in the variable that the term's normal form has, with its coefficient."""
    groups: dict[Term, Poly] = {}
    for (factors, _), c in context.poly(term).items():
        if varying := tuple(pair for pair in factors if variable in pair[0].free):
            rest = tuple(pair for pair in factors if pair not in varying)
            groups.setdefault(term_of({(varying, ()): 1}), {})[rest, ()] = c
    return {feature: term_of(poly) for feature, poly in groups.items()}


def coefficients(context: Context, found: dict[Term, Term], *wanted: Term) -> list[Term] | None:
    """The coefficients of these features, if there are no others."""
    keys = [context.canonical(feature) for feature in wanted]
    return [found.get(key, ZERO) for key in keys] if set(found) <= set(keys) else None


def root_of(context: Context, term: Term, variable: Term) -> Term | None:
    """Where a term that is linear in the variable is 0."""
    slopes = features(context, term, variable)
    return (
        context.canonical(-substitute(term, {variable: 0}) / slopes[variable]) if list(slopes) == [variable] else None
    )

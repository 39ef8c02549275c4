"""A term as a function of the random quantities that are written in it."""

from __future__ import annotations

from functools import cache

from derive.tactics.context import NotProved
from derive.terms import (
    Lambda,
    Op,
    Term,
    eq,
    matrix,
    rebuild,
    unnamed,
)


def parameter_like(like: Term, name: str = "?w") -> Term:
    return matrix(name, *like.shape)


def with_symbols(term: Term, symbols: dict[Term, Term]) -> Term:
    """The term with these subterms, as they are written, replaced."""

    @cache
    def swapped(part: Term) -> Term:
        part = unnamed(part)
        if part in symbols or not part.is_random or part.op is Op.MEAN_GIVEN:
            return symbols.get(part, part)
        return rebuild(part, [swapped(arg) for arg in part.args])

    return swapped(term)


def function_of(term: Term, quantity: Term) -> Lambda:
    """The term as a function of one random quantity that is written in it."""
    parameter = parameter_like(quantity)
    body = with_symbols(term, {unnamed(quantity): parameter})
    if body.is_random:
        raise NotProved(eq(term, term))
    return Lambda((parameter,), body)

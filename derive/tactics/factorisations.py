"""Using p(x, z | y) = p(x | y) p(z | y), where that holds at all points.

A density of all three is written as the product. Under an integral, the product is also written as that one density,
where a variable can then be integrated out.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, chain
from derive.tactics.congruence import replaced, with_arguments_changed
from derive.tactics.context import Context, Fact, attempt
from derive.tactics.inference import mapped, reverse, right_side
from derive.tactics.rules import rearranged
from derive.terms import Op, Term, derivative, eq, make, rebuild, scalar, substitute, subterms


def _densities(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op is Op.DENSITY and part.free <= term.free]


def _solved(context: Context, fact: Fact, term: Term) -> Theorem | None:
    """The fact's widest density, at the points that the term has in its spaces, in terms of the others."""
    widest = max(_densities(fact.statement), key=lambda density: len(density.args))
    points = {
        space: point
        for density in _densities(term)
        if density.args[0] is widest.args[0]
        for space, point in zip(density.data, density.args[1:], strict=True)
    }
    if set(widest.args[1:]) != set(fact.variables) or not points.keys() >= set(widest.data):
        return None
    values = {variable: points[space] for space, variable in zip(widest.data, widest.args[1:], strict=True)}
    instance = context.settled(kernel.instantiate(fact.theorem, {**values}))
    whole, w = substitute(widest, values), context.fresh(scalar("w"), term)

    def with_w(part: Term) -> Term:
        return w if part is whole else rebuild(part, [with_w(arg) for arg in part.args])

    gap = with_w(make(Op.ADD, instance.conclusion.args[0], -right_side(instance)))
    slope = context.canonical(derivative(gap, w))
    return rearranged(context, instance, whole, context.canonical(-substitute(gap, {w: 0}) / slope), 1 / slope)


def _within(context: Context, fact: Fact, term: Term, gather: bool) -> Theorem | None:
    if term.op is Op.INTEGRAL_OVER:
        return with_arguments_changed(context, term, lambda inner, body: _within(inner, fact, body, gather))
    solved = _solved(context, fact, term)
    if solved is None or not gather:
        return solved and replaced(context, term, {solved.conclusion.args[0]: solved})
    rest = context.canonical(term / right_side(solved))
    gathered = mapped(reverse(solved), lambda side: make(Op.MUL, rest, side))
    return chain(context.algebra(eq(term, gathered.conclusion.args[0])), gathered)


def _depth(term: Term) -> int:
    return max(map(_depth, term.args), default=0) + (term.op is Op.INTEGRAL_OVER)


def factorised_values(context: Context, part: Term) -> Iterator[Theorem]:
    for fact in context.facts if part.op in (Op.DENSITY, Op.INTEGRAL_OVER) else ():
        if fact.statement.op is not Op.EQ or not fact.variables or not _densities(fact.statement):
            continue
        for gather in (False, True)[: 1 + (part.op is Op.INTEGRAL_OVER)]:
            found = attempt(_within, context, fact, part, gather)
            if found and (not gather or _depth(context.canonical(right_side(found))) < _depth(part)):
                yield found
                return

"""Signs that real arithmetic cannot see: of gamma functions, products, densities and exponentials less 1."""

from __future__ import annotations

from derive import kernel
from derive.kernel import Theorem, assume, cut, tautology
from derive.kernel import integrals as rules
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import instance_of
from derive.tactics.lemmas import lemma
from derive.terms import (
    Lambda,
    Op,
    Term,
    exp,
    for_each,
    gamma,
    integer,
    log,
    ne,
    positive_density,
    product,
    scalar,
    subterms,
)

w, i, m, f = scalar("w"), integer("i"), integer("m"), scalar("f", indices=1)


def taken_for_granted(context: Context, convention: Term) -> Theorem:
    if not context.search.assumes_moments:
        raise NotProved(convention)
    context.search.assumed.add(convention)
    return assume(convention)


@lemma
def _gamma_is_positive(context: Context) -> Theorem:
    return context.supposing(w > 0).algebra(gamma(w) > 0)


@lemma
def _product_is_positive(context: Context) -> Theorem:
    context = context.supposing(for_each(i, 1, m, f[i] > 0))
    positive = instance_of(context.algebra(product(i, 1, m, exp(f[i])) > 0), f=Lambda((i,), log(f[i])))
    same = context.settled(kernel.congruence(positive.conclusion.args[0], product(i, 1, m, f[i])))
    goal = product(i, 1, m, f[i]) > 0
    return tautology(goal, positive, cut(kernel.congruence(positive.conclusion, goal), same))


@lemma
def _positive_is_not_zero(context: Context) -> Theorem:
    return context.supposing(w > 0).algebra(ne(w, 0))


def _positive(context: Context, part: Term) -> Theorem:
    if part.op is Op.GAMMA:
        return context.settled(_gamma_is_positive(context, w=part.args[0]))
    if part.op is Op.PRODUCT:
        return context.settled(_product_is_positive(context, m=part.args[2], f=Lambda(part.args[:1], part.args[3])))
    positive = positive_density(part.args[0])
    if positive in context.stated:
        return cut(rules.density_sign(part), context.stated[positive])
    # Only a side condition may lean on the convention: whether a density is positive is a fair question.
    if context.search.aside < 2:
        raise NotProved(part > 0)
    return cut(rules.density_sign(part), taken_for_granted(context, positive))


def by_positive_parts(context: Context, goal: Term) -> Theorem:
    form = context.canonical(goal)
    parts = [
        part for part in subterms(form) if part.op in (Op.GAMMA, Op.DENSITY, Op.PRODUCT) and part.free <= form.free
    ]
    signs = [sign for part in parts if (sign := attempt(_positive, context, part))]
    if not signs:
        raise NotProved(goal)
    nonzero = cut(_positive_is_not_zero(context, w=signs[0].conclusion.args[0]), signs[0])
    direct = attempt(context.restated, nonzero, goal) or attempt(context.knowing(*signs).algebra, goal)
    return direct or by_real_arithmetic(context, goal, tuple(signs))


@lemma
def _below_one(context: Context) -> Theorem:
    context = context.supposing(w < 0)
    return by_real_arithmetic(context, exp(w) < 1, (instance_of(kernel.axiom("exponential"), u=0, v=w),))


def by_logarithms(context: Context, goal: Term) -> Theorem:
    """That a multiple of an exponential is below 1, from a bound on the exponent by a logarithm."""
    told = any(part.op is Op.LOG for sign in context.signs for part in subterms(sign))
    if (
        not told
        or goal.op is not Op.LT
        or context.poly(goal.args[1] - 1)
        or not any(part.op is Op.EXP for part in subterms(goal))
    ):
        raise NotProved(goal)
    return context.restated(context.settled(_below_one(context, w=log(goal.args[0]))), goal)

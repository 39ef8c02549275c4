"""What the properties of random quantities say at once, and which moments are finite."""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, assume, cut, tautology
from derive.kernel.normal.workspace import is_reserved
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.functions import function_of, parameter_like
from derive.tactics.gaussians import parts_of_normal
from derive.tactics.independence import product_rule
from derive.tactics.inference import closed_over, conjuncts, right_side, unfolded
from derive.tactics.instances import known
from derive.tactics.named_laws import law_consequences
from derive.terms import (
    ONE,
    Lambda,
    Op,
    Sort,
    Term,
    alike,
    body_at,
    declare,
    forall,
    fresh,
    integer,
    moments,
    rebuild,
    unnamed,
)


def consequences(context: Context, theorem: Theorem) -> Iterator[Theorem]:
    statement = theorem.conclusion
    op, args = statement.op, statement.args
    if op in (Op.WHITE_NOISE, Op.STATIONARY):
        yield unfolded(theorem)
    elif op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN):
        yield from law_consequences(theorem)
        yield from parts_of_normal(theorem) if op is Op.DISTRIBUTED else ()
    elif op is Op.INDEPENDENT and all(side.sort is Sort.VALUE and side.shape[1] is ONE for side in args):
        yield product_rule(theorem)[1]
    elif op is Op.MUTUALLY_INDEPENDENT:
        i, j = integer("?i"), integer("?j")
        pair = kernel.independent_pair(statement, i, j)
        guards = tuple(sorted(pair.hypotheses - {statement}, key=lambda guard: guard.key))
        yield cut(closed_over(pair, guards, (i, j)), theorem)
    elif op is Op.SAME_LAW and args[0].shape[1] is ONE:
        w = parameter_like(args[0])
        for body in (w, w * w.T):
            yield conjuncts(cut(kernel.same_law_images(statement, Lambda((w,), body)), theorem))[2]


def same_law_values(context: Context, part: Term) -> Iterator[Theorem]:
    """An expectation of one quantity, as that of another with the same law."""
    for pair in known(context, Op.SAME_LAW, part.args[0]) if part.op is Op.EXPECTATION and part.is_scalar else ():
        x, y = map(context.canonical, pair.conclusion.args)
        if (
            x is not y
            and (function := attempt(function_of, part.args[0], x))
            and (fact := attempt(context.settled, pair))
        ):
            yield conjuncts(cut(kernel.same_law_images(pair.conclusion, function), fact))[2]
            return


def has_moments(context: Context, goal: Term) -> Theorem:
    quantity, order = unnamed(goal.args[0]), goal.data
    form = context.canonical(quantity)
    for fact in known(context, Op.MOMENTS, quantity):
        stated = fact.conclusion
        if (
            stated.data >= order
            and context.canonical(stated.args[0]) is form
            and (fact_ := attempt(context.settled, fact))
        ):
            return context.restated(cut(kernel.lyapunov(stated, order), fact_), goal)
    if quantity.op not in (Op.SYMBOL, Op.APPLY) or not quantity.is_random:
        parts = kernel.finite_moments(goal, context.signs)
        if not any(hypothesis.op is Op.MOMENTS and hypothesis.args[0] is form for hypothesis in parts.hypotheses):
            return context.settled(parts)
    raise NotProved(goal)


def moments_after_simplifying(context: Context, goal: Term) -> Theorem:
    """Unless nothing defines the quantity: loading the other equations may itself need its moments."""
    defined = any(fact.statement.op is Op.EQ and fact.statement.is_random for fact in context.facts)
    if not defined and unnamed(goal.args[0]).op in (Op.SYMBOL, Op.APPLY):
        raise NotProved(goal)
    same = context.simplified(goal)
    if alike(*same.conclusion.args):
        raise NotProved(goal)
    return tautology(goal, same, context.prove(right_side(same)))


def presentable(term: Term) -> Term:
    """With a plain name for each reserved variable that is bound in it: that of its space, if it has one."""
    if term.op.binds == 1 and is_reserved(like := term.args[0]):
        name = term.data if isinstance(term.data, str) else "i" if like.is_integer else "u"
        variable = fresh(declare(like.data._replace(name=name)), term.free)
        bodies = [body_at(term, variable, body=place) for place in range(term.op.first_body, len(term.args))]
        term = rebuild(term, [variable, *term.args[1 : term.op.first_body], *bodies])
    return rebuild(term, [presentable(arg) for arg in term.args])


def assumed_moments(context: Context, goal: Term) -> Theorem:
    """Finite moments of the claim's own quantities, as one more assumption that the report lists."""
    quantity = unnamed(goal.args[0])
    if quantity.op is Op.APPLY and not quantity.args[0].data.smooth:
        members = [integer(name) for name in "tsru"[: len(quantity.args) - 1]]
        wanted = forall(members, moments(quantity.args[0](*members), goal.data))
    else:
        members, wanted = [], moments(presentable(quantity), goal.data)
    reserved = any(map(is_reserved, wanted.free))
    if reserved or not context.search.assumes_moments or not wanted.free <= context.search.standing:
        raise NotProved(goal)
    context.search.assumed.add(wanted)
    theorem = assume(wanted)
    for index in quantity.args[1:] if members else ():
        theorem = kernel.specialise(theorem, index)
    return tautology(goal, theorem)

"""Minima of quadratics, by completing the square.

If `f(b) = f(a) + (b - a)' H (b - a) / 2` for every b, then `a` minimises f when the Hessian H is semidefinite, and
nothing else does when H is definite.
"""

from __future__ import annotations

from derive import kernel
from derive.kernel import Theorem, tautology
from derive.tactics.context import Context, NotProved
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import conjuncts, right_side, unfolded
from derive.terms import ONE, Op, Term, body_at, definite, eq, gradient, jacobian, make, ne, semidefinite, zeros


def by_completing_the_square(context: Context, goal: Term) -> Theorem:
    best, strict = goal.args[1], goal.op is Op.ONLY_MINIMISER
    if best.shape[1] is not ONE:
        raise NotProved(goal)
    other = context.fresh(goal.args[0], goal)
    least, there = body_at(goal, best), body_at(goal, other)
    half_hessian = context.canonical(jacobian(gradient(there, other), other) / 2)
    if other in half_hessian.free:
        raise NotProved(goal)
    gap = make(Op.ADD, other, -best)
    curved = context.prove((definite if strict else semidefinite)(half_hessian))
    sign = kernel.specialise(conjuncts(unfolded(curved))[1], gap)
    square = context.prove(eq(there, least + make(Op.MUL, gap.T, half_hessian, gap)))
    meaning = kernel.definition(goal)
    wanted = body_at(right_side(meaning), other)
    apart = [context.prove(make(Op.IMPLIES, ne(other, best), ne(gap, zeros(*gap.shape))))] if strict else []
    return tautology(
        goal, meaning, kernel.generalise(other, by_real_arithmetic(context, wanted, (sign, square, *apart)))
    )

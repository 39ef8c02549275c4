"""Integrals and series whose value is known along with their convergence, and combinations of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, chain, cut, tautology
from derive.kernel import integrals as rules
from derive.tactics.congruence import replaced
from derive.tactics.context import Context
from derive.tactics.inference import right_side
from derive.terms import (
    Op,
    Term,
    body_at,
)


class Valued(NamedTuple):
    """That an integral or a series has a value, and that it converges."""

    equation: Theorem
    convergence: Theorem

    @property
    def whole(self) -> Term:
        return self.equation.conclusion.args[0]


def pointwise(context: Context, goal: Term) -> Theorem:
    """A condition of a rule, where an equation between bodies gets no more than algebra."""
    if goal.op is Op.FORALL:
        variable = context.fresh(goal.args[0], goal)
        return tautology(goal, kernel.generalise(variable, pointwise(context, body_at(goal, variable))))
    if goal.op is Op.IMPLIES:
        return kernel.discharge(goal.args[0], pointwise(context.supposing(goal.args[0]), goal.args[1]))
    return context.algebra(goal) if goal.op is Op.EQ else context.prove(goal)


def from_parts(context: Context, rule: Theorem, *parts: Valued) -> Valued:
    """Finish a rule that gives a value in terms of these parts."""
    rule = cut(rule, *(part.convergence for part in parts))
    needs = sorted(rule.hypotheses - context.base - context.search.assumed, key=lambda need: need.key)
    conditions = [pointwise(context, need) for need in needs]
    rule = cut(rule, *conditions)
    context = context.knowing(*(one for one in conditions if one.conclusion.op is Op.AND))  # signs for the value
    equation, convergence = (tautology(side, rule) for side in rule.conclusion.args)
    known = replaced(context, right_side(equation), {part.whole: part.equation for part in parts})
    equation = chain(equation, known) if known else equation
    return Valued(chain(equation, context.normalised(right_side(equation))), convergence)


def combination(context: Context, whole: Term, parts: Sequence[tuple[Term, Valued]]) -> Valued:
    rule = rules.term_by_term(whole, [(weight, part.whole) for weight, part in parts])
    return from_parts(context, rule, *(part for _, part in parts))

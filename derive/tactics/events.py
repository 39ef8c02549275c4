"""A linear relation between probabilities, from the same relation between the indicators of their events.

For `q >= 0`, `[|T| > q] = [T > q] + [-T > q]` at every outcome, which z3 confirms. Taking expectations gives
`P(|T| > q) = P(T > q) + P(-T > q)`.
"""

from __future__ import annotations

from derive import kernel
from derive.kernel import Theorem
from derive.tactics.abstraction import from_given
from derive.tactics.context import Context, NotProved
from derive.tactics.inference import axiom_part, conjuncts
from derive.terms import E, Op, Term, eq, indicator, rebuild


def by_indicators(context: Context, goal: Term) -> Theorem:
    """A tactic for `by=`, for a goal with `=`, `<=` or `>=`. It uses only the theorems given, and the known signs."""
    if goal.op not in (Op.EQ, Op.LE, Op.GE):
        raise NotProved(goal)
    high, low = goal.args[::-1] if goal.op is Op.LE else goal.args
    gap = _at_outcome(high) - _at_outcome(low)
    if goal.op is Op.EQ:
        averaged = kernel.cut(kernel.congruence(E(gap), E(0)), _surely(context, eq(gap, 0)))
    else:
        averaged = conjuncts(kernel.cut(axiom_part("monotone", X=gap), _surely(context, gap >= 0)))[0]
    return context.restated(averaged, goal)


def _at_outcome(term: Term) -> Term:
    if term.op is Op.PROBABILITY:
        return indicator(term.args[0])
    return rebuild(term, [_at_outcome(arg) for arg in term.args])


def _surely(context: Context, event: Term) -> Theorem:
    return kernel.almost_surely(from_given(context, event))

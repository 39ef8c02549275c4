"""Processes."""

from __future__ import annotations

from derive import kernel
from derive.kernel import Theorem, tautology
from derive.tactics.context import Context
from derive.terms import Term, iff


def by_roots(context: Context, goal: Term) -> Theorem:
    meaning = kernel.definition(goal.args[0])
    return tautology(
        goal, meaning, context.settled(kernel.by_arithmetic(iff(meaning.conclusion.args[1], goal.args[1])))
    )

"""Changing the arguments of an operator, under its binders and its expectation."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derive import kernel
from derive.kernel import Theorem, chain, cut, tautology
from derive.kernel.logic import within_range
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import reflexive, right_side
from derive.terms import TRUE, Op, Sort, Term, alike, body_at, rebuild, unnamed

Change = Callable[[Context, Term], Theorem | None]


def carried_over(context: Context, theorem: Theorem, goal: Term) -> Theorem:
    """The goal, from a theorem that says the same of equal things."""
    return tautology(goal, theorem, context.settled(kernel.congruence(theorem.conclusion, goal)))


def with_arguments_changed(context: Context, term: Term, change: Change) -> Theorem | None:
    """⊢ term = the same operator on changed arguments, or None if none changes.

    `change` gets each argument, in a context that knows the range of any variable bound in it.
    """
    op = term.op
    variables: list[Term] = []
    for like in term.args[: op.binds]:
        variables.append(context.fresh(like, term, *variables))
    bodies = [body_at(term, *variables, body=k) for k in range(op.first_body, len(term.args))] if op.binds else []
    opened = rebuild(term, [*variables, *term.args[op.binds : op.first_body], *bodies]) if op.binds else term
    guarded = within_range(opened, variables, TRUE)
    lemmas: list[Theorem] = []

    def changed(place: int, arg: Term) -> Term:
        if arg.sort is Sort.LAW or arg.op is Op.JOINTLY:
            return rebuild(arg, [changed(0, parameter) for parameter in arg.args])
        inner = context
        if op.binds and place >= op.first_body and guarded is not TRUE:
            inner = context.supposing(guarded.args[0])
        elif op is Op.IF and place:
            inner = context.supposing(term.args[0] if place == 1 else ~term.args[0])
        lemma = change(inner, arg) if arg.sort in (Sort.VALUE, Sort.PROPOSITION) else None
        lemmas.extend([lemma] if lemma else [])
        return right_side(lemma) if lemma else arg

    result = rebuild(
        opened, [arg if place < op.binds else changed(place, arg) for place, arg in enumerate(opened.args)]
    )
    if alike(result, opened):
        return None
    theorem = kernel.congruence(opened, result)
    return chain(reflexive(term), cut(theorem, *(_fulfilled(need, lemmas) for need in theorem.hypotheses)))


def _fulfilled(need: Term, lemmas: list[Theorem]) -> Theorem:
    match need.op:
        case Op.FORALL:
            return kernel.generalise(need.args[0], _fulfilled(need.args[1], lemmas))
        case Op.IMPLIES:
            return kernel.discharge(need.args[0], _fulfilled(need.args[1], lemmas))
        case Op.ALMOST_SURELY:
            return kernel.almost_surely(_fulfilled(need.args[0], lemmas))
    for lemma in lemmas:
        if alike(lemma.conclusion, need):
            return tautology(need, lemma)
    raise NotProved(need)


def replaced(context: Context, term: Term, equations: Mapping[Term, Theorem]) -> Theorem | None:
    """⊢ term = the term with each left side of an equation replaced, as written, by its right side."""
    done: dict[Term, Theorem | None] = dict(equations)

    def change(context: Context, part: Term) -> Theorem | None:
        if part in done:
            return done[part]
        if part.op is Op.NAMED:
            inner = change(context, unnamed(part))
            return chain(reflexive(part), inner) if inner else None
        if not part.args or not any(left.free <= part.free for left in equations):
            return None
        done[part] = attempt(with_arguments_changed, context, part, change)
        return done[part]

    return change(context, term)


def by_arguments(context: Context, goal: Term) -> Theorem:
    """An equation or an equivalence between two uses of one operator, by proving the arguments the same."""
    theorem = kernel.congruence(*map(unnamed, goal.args))
    return tautology(goal, context.settled(theorem))

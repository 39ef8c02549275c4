"""Proving a goal with the help of standard results, which advisers pick by the terms that the goal speaks of.

An adviser sees `(A + uv')⁻¹` beside `A⁻¹`, and offers the Sherman–Morrison formula at those matrices. The goal is then
proved with that inverse replaced. Other advisers offer facts, which go to the solver for real arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.kernel import Theorem, chain, tautology
from derive.tactics.congruence import replaced, with_arguments_changed
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.equations import by_arithmetic, rules_of, simplified
from derive.tactics.inference import conjuncts, instance_of, reflexive, right_side
from derive.terms import TRUE, Lambda, Op, Operand, Term, subterms


class Advice(NamedTuple):
    facts: Sequence[Theorem]
    source: str = ""  # the id of the result that they are instances of


Adviser = Callable[[Context, Term], Iterable[Advice | None]]


def cite(context: Context, id: str, /, **values: Operand | Lambda) -> Advice:
    """A result of the library at these values, with its hypotheses proved."""
    library = context.search.library
    if library is None:
        raise NotProved(TRUE)
    return Advice(conjuncts(context.settled(instance_of(library.entries[id].theorem, **values))), id)


def try_citing(context: Context, id: str, /, **values: Operand | Lambda) -> Advice | None:
    return attempt(lambda: cite(context, id, **values))


def credit(context: Context, advice: Iterable[Advice]) -> None:
    if library := context.search.library:
        library.cited[:] = dict.fromkeys([*library.cited, *(one.source for one in advice if one.source)])


def parts_of(goal: Term, *ops: Op) -> list[Term]:
    """The uses of these operators that mention no bound variable."""
    return [part for part in subterms(goal) if part.op in ops and part.free <= goal.free]


def written_out(context: Context, goal: Term) -> Theorem:
    """⊢ goal ⇔ the goal with each defined symbol replaced by its definition."""
    return rules_of(context).substituted(goal)


def reduced(context: Context, goal: Term) -> Theorem:
    """⊢ goal ⇔ the goal with each side in normal form, under the equations that are known."""
    return with_arguments_changed(context, goal, simplified) or reflexive(goal)


def replacing(context: Context, same: Theorem, advisers: Sequence[Adviser]) -> Theorem:
    """The left side of an equivalence, from its right side with a term replaced: the last fact of some advice."""
    goal, form = same.conclusion.args
    for advice in (advice for adviser in advisers for advice in _offered(adviser, context, form) if advice):
        *facts, equation = advice.facts
        if (change := replaced(context, form, {equation.conclusion.args[0]: equation})) is not None:
            theorem = tautology(goal, chain(same, change), context.knowing(*facts).prove(right_side(change)))
            credit(context, [advice])
            return theorem
    raise NotProved(goal)


def from_facts(context: Context, goal: Term, advice: Iterable[Advice | None]) -> Theorem:
    """A statement about scalars, by arithmetic from all that is offered."""
    offered = [one for one in advice if one]
    if not offered:
        raise NotProved(goal)
    context.search.aside += 1  # what the arithmetic asks on the way gets no advice of its own
    try:
        theorem = by_arithmetic(context.knowing(*(fact for one in offered for fact in one.facts)), goal)
    finally:
        context.search.aside -= 1
    credit(context, offered)
    return theorem


def _offered(adviser: Adviser, context: Context, goal: Term) -> Iterator[Advice | None]:
    try:
        yield from adviser(context, goal)
    except ValueError:
        return

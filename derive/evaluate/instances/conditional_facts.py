"""Hypotheses that are conditional on some information: a law, a mean, a variance, or independence.

Each makes its subject a function of that information and of noise of its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.instances.plan import CellRole, Plan, SymbolTrait
from derive.evaluate.structure import asserted_parts, parts_of
from derive.terms import TRUE, Op, Term, block, known_parts, maximum, unnamed, zeros


def _subject(plan: Plan, term: Term) -> Cell | None:
    cell = Cell.of(term)
    return cell if cell and cell.symbol.is_random and not cell.position and plan.is_free(cell.symbol) else None


def _is_endless(information: Term) -> bool:
    return any(
        part.op is Op.HISTORY and Op.INFINITY in (part.args[1].op, part.args[2].op) for part in known_parts(information)
    )


def conditional_moment(term: Term) -> tuple[CellRole, Term, Term] | None:
    """Which moment it is, of what, and given what. A mean square counts as a variance, and is checked later."""
    if term.op is not Op.MEAN_GIVEN:
        return None
    body, information = unnamed(term.args[0]), term.args[1]
    if Cell.of(body) is not None:
        return CellRole.MEAN, body, information
    first = unnamed(body.args[0]) if body.op in (Op.MUL, Op.POW) else body
    if body.op is Op.POW or (body.op is Op.MUL and body.args[1:] in ((first,), (first.T,))):
        centred = first.op is Op.ADD and any(part.op is Op.MEAN_GIVEN for part in parts_of(first))
        return CellRole.VARIANCE, first.args[0] if centred else first, information
    return None


def plan_conditional(plan: Plan, fact: GuardedFact) -> bool:
    statement = fact.statement
    op, args = statement.op, statement.args
    if op is Op.DISTRIBUTED_GIVEN:
        cell = Cell.of(args[0])
        return bool(
            cell
            and plan.is_free(cell.symbol)
            and plan.add(CellRole.LAW, fact, cell, args[1], recursive=bool(fact.guards))
        )
    if op is Op.INDEPENDENT_GIVEN:
        for side in (part for whole in args[:2] for part in known_parts(whole)):
            _condition(plan, fact, side, args[2])
        return True
    if op is Op.MUTUALLY_INDEPENDENT_GIVEN:
        _condition(plan, GuardedFact(statement, (*fact.variables, args[0])), args[-1], args[3])
        if (cell := _subject(plan, args[-1])) and cell.indices == args[:1]:
            plan.built[fact] = []
        return True
    return any(_moment(plan, fact, side, other) for side, other in fact.sides)


def _condition(plan: Plan, fact: GuardedFact, quantity: Term, information: Term) -> bool:
    return not _is_endless(information) and plan.add(
        CellRole.GIVEN, fact, _subject(plan, quantity), information, hint=True
    )


def _moment(plan: Plan, fact: GuardedFact, side: Term, other: Term) -> bool:
    if (found := conditional_moment(side)) is None or (cell := _subject(plan, found[1])) is None:
        return False
    role, quantity, information = found
    if other is unnamed(quantity) and role is CellRole.MEAN:  # it is a function of the information
        if _is_endless(information):
            return True
        role, other = CellRole.VARIANCE, zeros(other.shape[0], other.shape[0])
    elif (name := Cell.of(other)) and name.symbol.is_random and name.symbol not in information.free:
        return False  # it defines that name
    if _is_endless(information) or cell.symbol in information.free:
        if other.is_random or not cell.indices:
            return False
        plan.traits[cell.symbol].add(SymbolTrait.WHITE)  # whose noise is a martingale difference
    elif not _condition(plan, fact, quantity, information):
        return False
    return plan.add(role, fact, cell, other, hint=True)


def observations(parts: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
    """X and x, wherever something is given X = x or the probability of that is taken."""
    for part in parts:
        if part.op in (Op.MEAN_AT, Op.IN_SUPPORT):
            sides = [unnamed(side) for side in part.args[-2:]]
            is_stack = all(side.op is Op.BLOCK for side in sides) and len(sides[0].args) == len(sides[1].args)
            yield from zip(*[side.args if is_stack else [side] for side in sides], strict=True)
        for event in part.args if part.op in (Op.PROBABILITY, Op.CONDITIONAL, Op.IF) else ():
            equations = (found.args for found in asserted_parts(event) if found.op is Op.EQ)
            yield from ((a, b) for a, b in equations if a.is_random and not b.is_random and a.shape == b.shape)


def plan_observations(plan: Plan, pairs: Sequence[tuple[Term, Term]]) -> None:
    """Make those values possible: a free one is taken from the quantity, and a free quantity takes the stated ones."""
    for quantity, point in pairs:
        stated = list(dict.fromkeys(x for other, x in pairs if other is quantity and not x.free and x.is_scalar))
        cell = Cell.of(quantity)
        if (
            stated
            and cell
            and not cell.coordinates
            and not plan.of(cell.symbol, *CellRole)
            and not plan.traits[cell.symbol]
        ):
            plan.add(CellRole.CHOICE, GuardedFact(TRUE), cell, block([[*stated, maximum(*stated) + 1]]), hint=True)
        if point.op is Op.SYMBOL and point.shape == quantity.shape and plan.is_free(point):
            plan.add(CellRole.OUTCOME, GuardedFact(TRUE), Cell(point), quantity, hint=True)

"""From hypotheses to a plan: each fact is matched against the shapes that can be satisfied by construction.

`U'U = I` makes U the first columns of a rational orthogonal matrix, `0 < p < 1` bounds the draw of p, and `y = Xb + e`
defines y. An equation of no known shape is left to the solver, and anything else to repair and rejection.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.evaluate.instances.bound_facts import pass_on_bounds, plan_bound, plan_choice
from derive.evaluate.instances.conditional_facts import observations, plan_conditional, plan_observations
from derive.evaluate.instances.density_facts import plan_density, uses_of
from derive.evaluate.instances.facts import Cell, GuardedFact, facts_of, isolations
from derive.evaluate.instances.hints import hints_for
from derive.evaluate.instances.matrix_facts import (
    diagonalises,
    plan_blocks,
    plan_gram,
    plan_line,
    plan_partition,
    plan_perpendicular,
    plan_property,
    plan_root,
    plan_spectral,
    whole_cell,
)
from derive.evaluate.instances.plan import CellRole, Plan, SymbolTrait, Use
from derive.evaluate.instances.random_facts import plan_independence, plan_random_fact, plan_twins, random_subject
from derive.evaluate.instances.volatility_facts import plan_volatility
from derive.evaluate.rules.logic import is_index
from derive.evaluate.rules.optima import objective
from derive.evaluate.structure import ORDERS, degree, literal, parts_of, slope, symbols_of
from derive.terms import Domain, Op, Term, all_of, eq, gradient, inv, make, named, ne, unnamed, zeros

_BENDING = frozenset({Op.DIV, Op.INVERSE, Op.SQRT, Op.LOG, Op.ABS, Op.NORM, Op.MIN, Op.MAX, Op.LARGEST, Op.PROBABILITY})


_INFORMATION = {
    Op.MEAN_GIVEN: 1,
    Op.MEAN_AT: 1,
    Op.DISTRIBUTED_GIVEN: 2,
    Op.INDEPENDENT_GIVEN: 2,
    Op.MUTUALLY_INDEPENDENT_GIVEN: 3,
}
_ENDLESS = frozenset({Op.RANDOM_SUM, Op.LIMIT, Op.TENDS_TO, Op.CONVERGES_IN_LAW, Op.CONVERGES_IN_PROBABILITY})


class Needs(NamedTuple):
    """All that a plan takes from a goal. Goals that differ by a slip mostly have the same needs, and share a plan."""

    hints: tuple[tuple[Term, tuple[Term, ...]], ...] = ()  # each with its variables
    summed: tuple[tuple[Term, int], ...] = ()  # a family, and the index in which it is summed to infinity
    integrated: tuple[Term, ...] = ()  # functions, to infinity
    differentiates: bool = False
    bends_chance: bool = False
    bounds_chance: bool = False
    known: tuple[Term, ...] = ()  # the random symbols that something is conditional on
    points: tuple[tuple[Term, Term], ...] = ()  # a random quantity, and a value that it is supposed to take
    uses: tuple[Use, ...] = ()
    observed: frozenset[Term] = frozenset()  # the random families that are used outside a history
    alike: tuple[Term, ...] = ()  # random families of which endless members matter


def _random_symbols(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(symbol for term in terms for symbol in symbols_of(term) if symbol.is_random))


@lru_cache(maxsize=1024)
def needs_of(goal: Term) -> Needs:
    parts = parts_of(goal)
    return Needs(
        tuple(dict.fromkeys((hint.statement, hint.variables) for hint in hints_for(GuardedFact(goal), assumed=False))),
        tuple(dict.fromkeys(_summed_for_ever(goal))),
        tuple(dict.fromkeys(_integrated_for_ever(parts))),
        any(part.op in (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN, Op.BIG_O) for part in parts),
        any(map(_bends_chance, parts)),
        any(part.op in ORDERS and any(inner.is_random for inner in parts_of(part)) for part in parts),
        _random_symbols(part.args[_INFORMATION[part.op]] for part in parts if part.op in _INFORMATION),
        tuple(dict.fromkeys(pair for pair in observations(parts) if pair[0].free | pair[1].free <= goal.free)),
        uses_of(goal),
        frozenset(
            arg.args[0]
            for part in parts
            if part.op is not Op.HISTORY
            for arg in part.args[: 1 if part.op is Op.NAMED else None]
            if arg.op is Op.APPLY and arg.args[0].is_random
        ),
        _random_symbols(
            part.args[-1]
            for part in parts
            if part.op in _ENDLESS or (part.op is Op.HISTORY and part.args[1].op is Op.INFINITY)
        ),
    )


@lru_cache(maxsize=256)
def plan_for(hypotheses: tuple[Term, ...], symbols: tuple[Term, ...], needs: Needs) -> Plan:
    """A plan that gives values to the symbols."""
    facts, witnesses = facts_of(hypotheses, set(symbols).union(*[h.free for h in hypotheses]))
    plan = Plan([*symbols, *witnesses], facts)
    waiting = facts
    for stage in (
        plan_density,
        plan_volatility,
        plan_conditional,
        _random_definition,
        _named_moment,
        plan_random_fact,
        plan_independence,
        plan_twins,
        plan_partition,
        plan_property,
        _definition,
        plan_blocks,
        plan_root,
        _pinned,
        plan_spectral,
        plan_line,
        plan_gram,
        _minimiser,
        plan_perpendicular,
        plan_choice,
        plan_bound,
    ):
        waiting = [fact for fact in waiting if not stage(plan, fact)]
    hints = [hint for fact in facts for hint in hints_for(fact, assumed=True)]
    for hint in (*hints, *[GuardedFact(*found) for found in needs.hints]):
        if not plan_partition(plan, hint) and not plan_property(plan, hint, hint=True):
            plan_bound(plan, hint, hint=True)
    pass_on_bounds(plan)
    plan.equations += [fact.term for fact in waiting if fact.sides and not _rearranged(plan, fact)]
    own = needs_of(all_of(*hypotheses))
    for symbol, place in (*needs.summed, *own.summed):
        plan.traits[symbol].add(SymbolTrait.FADING)
        plan.summed[symbol].add(place)
    if not (needs.differentiates or own.differentiates):  # a derivative could tell a cut-off function from a smooth one
        for symbol in (*needs.integrated, *own.integrated):
            plan.traits[symbol].add(SymbolTrait.FADING)
    plan.tails = needs.bounds_chance
    plan.observed = needs.observed | own.observed
    plan_observations(plan, (*needs.points, *own.points))
    plan.uses = tuple(dict.fromkeys((*needs.uses, *own.uses)))
    plan.known = tuple(dict.fromkeys((*needs.known, *own.known)))
    plan.compact = needs.bends_chance or own.bends_chance or bool(plan.known)
    for symbol in plan.closure((*needs.alike, *own.alike)):
        plan.traits[symbol] |= {SymbolTrait.ENDLESS} if symbol.is_random else set()
    return plan


def _bends_chance(term: Term) -> bool:
    """Whether it applies a function that is not a polynomial to a random quantity."""
    if term.op is Op.POW:
        return term.is_random and (literal(term.args[1]) or 0) <= 0
    return term.op in _BENDING and term.args[-1].is_random


def _integrated_for_ever(parts: tuple[Term, ...]) -> Iterator[Term]:
    for part in parts:
        if part.op is Op.INTEGRAL and Op.INFINITY in (part.args[1].op, part.args[2].op):
            for inner in parts_of(part.args[3]):
                if inner.op is Op.APPLY and inner.args[0].data.smooth and part.args[0] in inner.free:
                    yield inner.args[0]


def _summed_for_ever(term: Term) -> Iterator[tuple[Term, int]]:
    for part in parts_of(term):
        if part.op is Op.SUMMABLE or (part.op is Op.SUM and Op.INFINITY in (part.args[1].op, part.args[2].op)):
            members = [inner for inner in parts_of(part.args[-1]) if inner.op is Op.APPLY]
            moving = {part.args[0], *[inner.args[0] for inner in parts_of(part.args[-1]) if inner.op is Op.LAG]}
            for member in members:
                yield from ((member.args[0], k) for k, index in enumerate(member.args[1:]) if index.free & moving)


def _define(plan: Plan, fact: GuardedFact, target: Term, value: Term) -> bool:
    cell = Cell.of(target)
    if cell is None or not plan.is_free(cell.symbol) or (value.is_random and not cell.symbol.is_random):
        return False
    if plan.defines(cell, fact.guards):
        return False
    if not cell.indices or cell.position or cell.symbol.data.smooth:
        return plan.add(CellRole.VALUE, fact, cell, value)
    same = Cell.of(value)
    copies_one = same and same.symbol is cell.symbol and value.free.isdisjoint(fact.variables) and not value.is_random
    if same and copies_one and fact.variables and len(same.coordinates) == 1:  # a constant sequence
        fact = GuardedFact(fact.statement, fact.variables, (*fact.guards, ne(*cell.indices, *same.indices)))
    has_start = bool(fact.guards) or not fact.variables
    return plan.add(
        CellRole.VALUE, fact, cell, value, recursive=has_start and cell.indices not in _members(value, cell.symbol)
    )


def _members(term: Term, family: Term) -> set[tuple[Term, ...]]:
    return {part.args[1:] for part in parts_of(term) if part.op is Op.APPLY and part.args[0] is family}


def _process(plan: Plan, fact: GuardedFact, symbol: Term) -> bool:
    """An equation between the members of a family that holds at all times."""
    if len(fact.variables) != 1 or fact.guards or symbol.data.arity != 1 or symbol.data.smooth:
        return False
    (time,), (left, right) = fact.variables, fact.relation.args
    if not is_index(time) or left.shape != symbol.shape or not plan.is_free(symbol):
        return False
    indices = [index for (index,) in _members(fact.relation, symbol)]
    if not indices or any(time in index.free and slope(index, frozenset({time})) != 1 for index in indices):
        return False
    return plan.add(CellRole.PROCESS, fact, Cell(symbol, (time,)), left - right, recursive=True)


def _random_definition(plan: Plan, fact: GuardedFact) -> bool:
    """An equation defines a random symbol of which nothing else is said, or failing that any."""
    if not fact.sides or not fact.relation.is_random:
        return False
    left, right = fact.relation.args
    subjects = [(other.relation.op, cell.symbol) for other in plan.facts if (cell := random_subject(other))]
    described = {symbol for _, symbol in subjects}
    noises = {symbol for op, symbol in subjects if op is Op.WHITE_NOISE}
    random = [symbol for side in (left, right) for symbol in symbols_of(side) if symbol.is_random]
    if all(symbol in noises or not plan.is_free(symbol) for symbol in random) and _weights(plan, fact):
        return True
    if len(set(random)) == 1 and random[0] in noises:
        return False
    options = [
        (cell.symbol, target, value) for target, value, _ in isolations(left, right) if (cell := Cell.of(target))
    ]
    for allowed in (set(random) - described, described):
        for symbol, target, value in options:
            if symbol in allowed and (_define(plan, fact, target, value) or _process(plan, fact, symbol)):
                return True
        if any(_process(plan, fact, symbol) for symbol in random if symbol in allowed):
            return True
    return False


def _weights(plan: Plan, fact: GuardedFact) -> bool:
    """An equation between known processes says which filter makes one from the other."""
    gap = fact.relation.args[0] - fact.relation.args[1]
    if len(fact.variables) != 1 or fact.guards or not gap.is_scalar:
        return False
    families = [symbol for symbol, _ in _summed_for_ever(gap) if symbol.data.arity == 1 and not symbol.is_random]
    return any(
        plan.add(CellRole.WEIGHTS, fact, Cell(symbol, fact.variables), gap, recursive=True, hint=True)
        for symbol in families
        if degree(gap, symbol) == 1 and plan.is_free(symbol)
    )


def _named_moment(plan: Plan, fact: GuardedFact) -> bool:
    """`gamma_k = Cov(x_{t+k}, x_t)` names a moment and does not prescribe one, unless more is said of the name."""
    for moment, name in fact.sides:
        cell = Cell.of(name)
        if cell is None or (fact.variables and not cell.indices):
            continue
        by_lag = moment.op is Op.CORRELATION and bool(cell.indices)
        if not by_lag and (moment.op is not Op.COVARIANCE or unnamed(moment.args[0]) is unnamed(moment.args[1])):
            continue
        others = [other.relation for other in plan.facts if not other.sides]
        cells = [found.symbol for other in others for arg in other.args if (found := Cell.of(arg))]
        in_a_law = any(cell.symbol in other.free for other in others if other.op is Op.DISTRIBUTED)
        if cell.symbol not in cells and not in_a_law and _define(plan, fact, name, moment):
            return True
    return False


def _is_shaped(plan: Plan, target: Term) -> bool:
    cell = Cell.of(target)
    return cell is None or bool(plan.of(cell.symbol, CellRole.PROPERTY, CellRole.CHOICE, CellRole.RANK))


def _definition(plan: Plan, fact: GuardedFact) -> bool:
    if fact.relation.is_random or diagonalises(plan, fact):
        return False
    sides = sorted(fact.sides, key=lambda pair: _is_shaped(plan, pair[0]))
    inverses = [(side.args[0], inv(other)) for side, other in sides if side.op is Op.INVERSE]
    return any(_define(plan, fact, target, value) for target, value in (*sides, *inverses))


def _pinned(plan: Plan, fact: GuardedFact) -> bool:
    """`f(a) = b` shifts a function, if nothing else is said of it."""
    for side, other in fact.sides if not fact.variables and not fact.relation.is_random else ():
        if side.op is Op.APPLY and side.args[0].data.smooth and not plan.of(side.args[0], *CellRole):
            is_alone = sum(side.args[0] in known.term.free for known in plan.facts) == 1
            if is_alone and plan.add(CellRole.PINNED, fact, Cell(side.args[0]), named("", other, *side.args[1:]), side):
                return True
    return False


def _rearranged(plan: Plan, fact: GuardedFact) -> bool:
    """The last chance for an equation to hold by construction: as a recurrence, or with terms moved across."""
    if fact.relation.is_random:
        return False
    if any(_define(plan, fact, target, value) for target, value in fact.sides):
        return True
    left, right = fact.relation.args
    lagged = any(part.op is Op.LAG for part in parts_of(fact.relation))
    for symbol in symbols_of(left):
        recurs = lagged or len(_members(fact.relation, symbol)) > 1
        if recurs and degree(left, symbol) == 1 and _process(plan, fact, symbol):
            return True
    of_sizes = left.is_integer and right.is_integer and any(s.data.domain is Domain.SIZE for s in fact.term.free)
    if not fact.variables and not of_sizes:
        return False  # the solver can do these, and jointly with others
    options = [(target, value) for target, value, _ in isolations(left, right) if not _is_shaped(plan, target)]
    return any(_define(plan, fact, *option) for option in options)


def _minimiser(plan: Plan, fact: GuardedFact) -> bool:
    if fact.statement.op not in (Op.MINIMISES, Op.ONLY_MINIMISER):
        return False
    variable, point, body = fact.statement.args
    found, origin = degree(objective(fact.statement), variable, True), zeros(*point.shape)
    if found is not None and found <= 2:
        cell, statement = whole_cell(point), make(Op.MINIMISES, variable, origin, body)
        return bool(
            cell and plan.is_free(cell.symbol) and plan.add(CellRole.MINIMISER, fact, cell, statement, hint=True)
        )
    if not fact.variables and not body.is_random:
        plan.equations.append(eq(gradient(body, variable, point), origin))
    return False

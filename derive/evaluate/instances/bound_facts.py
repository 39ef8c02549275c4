"""Inequalities and lists of values that limit the draw of one symbol, given the others."""

from __future__ import annotations

from derive.evaluate.instances.facts import Cell, GuardedFact, isolations
from derive.evaluate.instances.plan import CellRole, Plan
from derive.evaluate.structure import MIRRORS, ORDERS, literal
from derive.terms import TRUE, Domain, Op, Term, block, make, unnamed


def plan_choice(plan: Plan, fact: GuardedFact) -> bool:
    """`y = 0 or y = 1`. The values whose probabilities are given are a hint of the same kind."""
    relation = fact.relation
    if (point := _point_of_mass(fact)) is not None and not plan.of(point[0].symbol, *CellRole):
        points = [found[1] for other in plan.facts if (found := _point_of_mass(other)) and found[0] == point[0]]
        plan.add(CellRole.CHOICE, GuardedFact(TRUE), point[0], block([[*points, make(Op.MAX, *points) + 1]]), hint=True)
    if relation.op is not Op.OR or not all(part.op is Op.EQ and part.args[0].is_scalar for part in relation.args):
        return False
    targets = {unnamed(part.args[0]) for part in relation.args}
    options = block([[part.args[1] for part in relation.args]])
    return len(targets) == 1 and not options.is_random and plan.add(CellRole.CHOICE, fact, Cell.of(*targets), options)


def _point_of_mass(fact: GuardedFact) -> tuple[Cell, Term] | None:
    """X and c, from `P(X = c) = ...`."""
    for side, _ in fact.sides if not fact.variables else ():
        if side.op is Op.PROBABILITY and (event := side.args[0]).op is Op.EQ and event.args[0].is_scalar:
            cell = Cell.of(event.args[0])
            return (cell, event.args[1]) if cell and not event.args[1].is_random else None
    return None


def plan_bound(plan: Plan, fact: GuardedFact, *, hint: bool = False) -> bool:
    relation = fact.relation
    if relation.op not in ORDERS:
        return False
    for op, (side, other) in ((relation.op, relation.args), (MIRRORS[relation.op], relation.args[::-1])):
        side = unnamed(side)
        squared = side.op is Op.POW and literal(side.args[1]) == 2 and literal(other) == 1
        if (side.op is Op.ABS or squared) and (cell := Cell.of(side.args[0])) and not other.is_random:
            if op in (Op.GT, Op.GE):
                return plan.add(CellRole.MAGNITUDE, fact, cell, other, op, hint=hint)
            ends = (other, op), (-other, MIRRORS[op])
            return all(plan.add(CellRole.BOUND, fact, cell, limit, order, hint=hint) for limit, order in ends)
    options = [
        (cell, value, MIRRORS[relation.op] if turned else relation.op)
        for target, value, turned in isolations(*relation.args)
        if (cell := Cell.of(target)) and plan.is_free(cell.symbol) and not value.is_random
    ]

    def awkwardness(option: tuple[Cell, Term, Op]) -> tuple[bool, bool, bool]:
        """Best is the member that is quantified over; then anything but a size; then a limit from below."""
        cell, _, order = option
        quantified = any(coordinate.free.intersection(fact.variables) for coordinate in cell.coordinates)
        return not quantified, cell.symbol.data.domain is Domain.SIZE, order in (Op.LT, Op.LE)

    return any(plan.add(CellRole.BOUND, fact, *option, hint=hint) for option in sorted(options, key=awkwardness))


def pass_on_bounds(plan: Plan) -> None:
    """From `a < b` and `b < 1`, draw a below 1, so that there is room for b."""
    for symbol in plan.symbols * 2:
        bounds = [r for r in plan.of(symbol, CellRole.BOUND) if not r.fact.variables and not r.cell.coordinates]
        lows, highs = ([r for r in bounds if r.detail in ops] for ops in ((Op.GT, Op.GE), (Op.LT, Op.LE)))
        for low, high in [(low, high) for low in lows for high in highs if low.value.free or high.value.free][:6]:
            order = Op.LT if low.detail is Op.GT or high.detail is Op.LT else Op.LE
            room = GuardedFact(make(order, low.value, high.value), (), low.fact.guards + high.fact.guards)
            plan_bound(plan, room, hint=True)

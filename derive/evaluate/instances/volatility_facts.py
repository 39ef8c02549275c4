"""The equations of ARCH and GARCH models, in which a variance depends on the last square of the process that it
scales.
"""

from __future__ import annotations

from derive.evaluate.chance.ranges import is_surely_positive
from derive.evaluate.chance.sources import RandomSource
from derive.evaluate.chance.variables import coefficients_in
from derive.evaluate.chance.volatility import Volatility
from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.instances.plan import CellRole, Plan, Recipe
from derive.evaluate.rules import Frame
from derive.evaluate.structure import literal, parts_of, replaced
from derive.evaluate.values.arithmetic import natural_power
from derive.evaluate.values.limits import Rejected, Undecided
from derive.evaluate.values.polynomial import Atom, Scalar, roots_of
from derive.terms import Lambda, Op, Term, eq, scalar, substitute, unnamed


def _equation(fact: GuardedFact) -> tuple[Term, int, Term] | None:
    """The family, the power of it and the right side, of an equation for its member at every time."""
    if len(fact.variables) != 1 or not fact.sides or not fact.relation.is_random or not fact.sides[0][0].is_scalar:
        return None
    left, right = fact.sides[0]
    power = 2 if left.op is Op.POW and literal(left.args[1]) == 2 else 1
    cell = Cell.of(left.args[0] if power == 2 else left)
    is_member = (
        cell and cell.indices == fact.variables and cell.symbol.is_random and not cell.position and not fact.guards
    )
    return (cell.symbol, power, right) if cell and is_member else None


def plan_volatility(plan: Plan, fact: GuardedFact) -> bool:
    if (found := _equation(fact)) is None or not plan.is_free(found[0]):
        return False
    (symbol, power, right), (time,) = found, fact.variables
    root = next((part for part in parts_of(right) if part.op is Op.SQRT and symbol in part.free), None)
    if root is not None and power == 1:  # x_t = z_t sqrt(a + b x_(t-1)^2) leaves the volatility unnamed
        hidden = scalar(f"the volatility of {symbol.name}", random=True, indices=1)
        scaled = replaced(right, root, hidden[time])
        plan.open_symbol(hidden)
        square = substitute(root.args[0], {symbol: Lambda((time,), scaled)})
        plan.add(
            CellRole.VOLATILITY,
            GuardedFact(eq(hidden[time] ** 2, square), (time,)),
            Cell(hidden, (time,)),
            square,
            2,
            recursive=True,
            hint=True,
        )
        plan.evident.add(fact)
        return plan.add(CellRole.VALUE, fact, Cell(symbol, (time,)), scaled)
    if any(part.op is Op.APPLY and part.is_random and unnamed(part.args[-1]) is time for part in parts_of(right)):
        return False
    for other in plan.facts:
        scaled_by = _equation(other)
        if scaled_by and scaled_by[0] is not symbol and scaled_by[0] in right.free and symbol in scaled_by[2].free:
            right = substitute(right, {scaled_by[0]: Lambda(other.variables, scaled_by[2])})
            if plan.add(CellRole.VOLATILITY, fact, Cell(symbol, (time,)), right, power, recursive=True):
                plan.evident.add(fact)
                return True
    return False


def volatility_of(frame: Frame, recipe: Recipe) -> Volatility:
    """Read the level and the gain off the equation at time 0."""
    last = Atom()
    last.is_positive = True

    def member(index: tuple[int, ...]) -> Scalar:
        if index != (-1,):
            raise Undecided("a volatility is worked out only if it looks one step back")
        return natural_power(last.polynomial, 2 // recipe.detail)

    square = frame.bind(recipe.cell.symbol, member).bind(recipe.fact.variables[0], 0).value(recipe.value)
    level, odd, gain = (*(coefficients_in(square, last) or ()), None, None, None)[:3]
    roots = roots_of([square]) - {last}
    noise = min(roots, default=None)
    is_usual = gain is not None and odd == 0 and len(coefficients_in(square, last) or ()) == 3 and len(roots) == 1
    if not is_usual or type(noise) is not RandomSource or noise.stream is None or noise.time != -1:
        raise Undecided("a volatility is worked out only if its square is linear in the last, given one noise")
    if not (is_surely_positive(level, strictly=True) and is_surely_positive(gain, strictly=False)):
        raise Rejected
    process = Volatility(noise.stream, level, gain)
    process.moment(1)  # so that a stationary solution exists
    return process

"""Whether a fact that was only seen to hold, on a sample or to many digits, holds for certain by construction."""

from __future__ import annotations

from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.instances.plan import DEFINING, CellRole, Recipe, SymbolTrait
from derive.evaluate.instances.world import Members, World, settled
from derive.evaluate.structure import factors, is_null, moves_with, parts_of, slope
from derive.evaluate.values.limits import Rejected
from derive.terms import Op, Term, unnamed

_HEAVY_TAILED = frozenset({Op.STUDENT, Op.FISHER, Op.CAUCHY, Op.INVERSE_GAMMA, Op.MULTIVARIATE_T, Op.DIV, Op.EXP})


_PIECEWISE = frozenset({Op.IF, Op.ABS, Op.SIGN, Op.FLOOR, Op.MIN, Op.MAX, Op.LARGEST, Op.NORM1, Op.RANK})


def is_guaranteed(world: World, fact: GuardedFact) -> bool:
    recipes = world.plan.built.get(fact)
    if fact.statement.op is Op.MOMENTS and Cell.of(fact.statement.args[0]):
        return not any(
            part.op in _HEAVY_TAILED
            for other in world.plan.facts
            if other.relation.is_random or other.relation.op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN)
            for part in parts_of(other.relation)
        )
    if fact.relation.op is Op.SUMMABLE:
        return _is_cut_off(world, fact.relation)
    if recipes is None:
        return _is_local(world, fact)
    if not recipes and not _traits_suffice(world, fact):
        return False
    return all(_is_followed(world, recipe) for recipe in recipes) or _is_local(world, fact)


def may_be_identity(fact: GuardedFact) -> bool:
    """Whether it equates analytic functions with modest constants, which cannot agree to 50 digits at generic points
    and yet differ.
    """
    if fact.guards or fact.variables or fact.relation.op not in (Op.EQ, Op.BIG_O):
        return False
    parts = parts_of(fact.relation)
    is_modest = all(
        max(abs(part.data.numerator), part.data.denominator) <= 12 for part in parts if part.op is Op.NUMBER
    )
    is_broken = any(part.op in _PIECEWISE and (part.is_random or part.op is not Op.ABS) for part in parts)
    return is_modest and not is_broken


def _is_cut_off(world: World, series: Term) -> bool:
    """Whether a series of products has a factor that is zero from some point on."""
    index, parts = series.args[0], factors(series.args[2])
    plain = all(part.op in (Op.APPLY, Op.RECURRENCE, Op.SYMBOL, Op.NUMBER) for part in parts)
    return plain and any(
        isinstance(family := world.frame.value(part.args[0]), Members)
        and family.is_finitely_supported
        and any(slope(part.args[1 + place], frozenset({index})) for place in family.fading)
        for part in parts
        if part.op is Op.APPLY and part.args[0] in world.plan.recipes
    )


def _traits_suffice(world: World, fact: GuardedFact) -> bool:
    plan = world.plan
    symbols = [symbol for symbol in fact.term.free if symbol.is_random]
    if any(plan.of(symbol, *DEFINING) for symbol in symbols):
        return False
    if fact.statement.op in (Op.WHITE_NOISE, Op.SAME_LAW):
        return all(world.is_stationary(symbol) for symbol in symbols if symbol.data.arity)
    if fact.statement.op is Op.DISTRIBUTED:
        return not any(plan.of(symbol, CellRole.LAW) for symbol in symbols)
    pairs = [recipe for symbol in symbols for recipe in plan.of(symbol, CellRole.COVARIANCE, CellRole.CORRELATION)]
    return all(is_null(recipe.value) or world.is_stationary(recipe.cell.symbol) for recipe in pairs)


def _is_followed(world: World, recipe: Recipe) -> bool:
    """Whether no other recipe overrides this one, except at members where the fact is then seen to hold."""
    fact, symbol, plan = recipe.fact, recipe.cell.symbol, world.plan
    if recipe.pattern.spare:
        spare = frozenset(recipe.pattern.spare)
        if not moves_with(fact.statement, spare, world.is_stationary) or any(g.free & spare for g in fact.guards):
            return False
    limiting = recipe.role in (CellRole.BOUND, CellRole.MAGNITUDE, CellRole.CHOICE, CellRole.PROPERTY)
    if limiting and SymbolTrait.GAUSSIAN in plan.traits[symbol]:
        return False
    if (
        limiting
        and SymbolTrait.FADING in plan.traits[symbol]
        and not (recipe.role is CellRole.BOUND and is_null(recipe.value))
    ):
        return False
    if recipe.role is CellRole.BOUND and recipe.value.free.intersection(fact.variables):
        # Limits that move with the index could cross, far beyond the members that were drawn.
        sides = {other.detail in (Op.GT, Op.GE) for other in plan.of(symbol, CellRole.BOUND) if other.fact.variables}
        if len(sides) > 1 and not recipe.cell.position:
            return False
    rivals = [other for other in plan.rivals(recipe) if (other.role, other.value) != (recipe.role, recipe.value)]
    if not rivals:
        return True
    if any(len(other.cell.indices) != 1 or other.cell.position for other in (recipe, *rivals)):
        return False
    reach = 2
    for other in (recipe, *rivals):
        if (start := settled(world.frame, other)) is None:
            return False
        reach = max(reach, start)
    for k in range(-reach, reach + 1):
        frame = recipe.pattern.match(world.frame, (k,))
        if frame is not None and any(other.pattern.match(world.frame, (k,)) for other in rivals):
            if abs(k) == reach:
                return False
            if frame.truth(fact.statement) < 0:
                raise Rejected
    return True


def _local_families(world: World, fact: GuardedFact) -> list[Term] | None:
    """The families in a fact that says the same thing of each index, and speaks of no other."""
    if len(fact.variables) != 1:
        return None
    (index,), plan = fact.variables, world.plan
    parts = [part for part in parts_of(fact.statement) if index in part.free and part is not index]
    members = [
        part for part in parts if any(unnamed(arg) is index for arg in part.args[: 1 if part.op is Op.NAMED else None])
    ]
    if not members or any(
        part.op is not Op.APPLY or len(part.args) != 2 or part.args[0].data.smooth for part in members
    ):
        return None
    families = list(dict.fromkeys(part.args[0] for part in members))
    plain = all(
        s in plan.recipes and not s.is_random and not plan.of(s, *DEFINING) and SymbolTrait.FADING not in plan.traits[s]
        for s in families
    )
    cells = [Cell.of(part) for part in parts_of(fact.statement) if part.op is Op.APPLY and part.args[0] in families]
    return families if plain and all(cell and cell.indices == (index,) for cell in cells) else None


def _is_local(world: World, fact: GuardedFact) -> bool:
    """Members that nothing has looked at can be copies of one that passes, so only the others need checking."""
    families = _local_families(world, fact)
    if families is None or fact.guards:
        return False
    for other in world.plan.facts:
        defines = any(recipe.role is CellRole.VALUE for recipe in world.plan.built.get(other, ()))
        constrains = other.variables and not other.term.free.isdisjoint(families) and not defines
        if constrains and (other.guards or _local_families(world, other) is None):
            return False
    values = [world.frame.value(symbol) for symbol in families]
    for (k,) in sorted({index for members in values if isinstance(members, Members) for index in members.known}):
        truth = world.frame.bind(fact.variables[0], k).truth(fact.body)
        if truth < 0:
            raise Rejected
        if not truth.certain:
            return False
    return True

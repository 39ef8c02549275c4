"""What a claim says of its abstract densities, and the network that makes its hypotheses hold.

A joint is built as a network: each space has a conditional density given its parents. A hypothesis such as
`p(x | y, z) = p(x | z)` forbids some edges. One such as `p(x | t) = t exp(-t x)` gives a conditional outright.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import prod
from random import Random

from flint import fmpq, fmpq_mat

from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.instances.plan import CellRole, GivenDensity, Monomial, Plan, Use
from derive.evaluate.rules.densities import spaces_of
from derive.evaluate.structure import is_null, literal, parts_of, replaced
from derive.terms import Op, Term, exp, fresh, history, integer, matrix, unnamed

Network = dict[str, tuple[str, ...]]  # the parents of each space, with every space after its parents


def uses_of(term: Term) -> tuple[Use, ...]:
    found: dict[Use, None] = {}
    seen = set()
    every = {space for part in parts_of(term) if part.op is Op.DENSITY for space in part.data}

    def visit(part: Term, sums: tuple[Term, ...]) -> None:
        if (part, sums) in seen or not part.args:
            return
        seen.add((part, sums))
        if part.op in (Op.INTEGRAL_OVER, Op.SUM_OVER, Op.INTEGRABLE):
            variable, spaces = part.args[0], spaces_of(part.args[0], part.args[1])
            is_set = len(spaces) == 1 and part.data not in every
            space, alias = (spaces.pop(), part.data) if is_set else (part.data, None)
            found[Use(space, variable=variable, counts=part.op is Op.SUM_OVER, alias=alias)] = None
        for space, point in zip(part.data, part.args[1:], strict=True) if part.op is Op.DENSITY else ():
            found[Use(space, part.args[0], _listed(unnamed(point), sums, term.free))] = None
        for arg in part.args[: 1 if part.op is Op.NAMED else None]:
            visit(arg, (*sums, part) if part.op is Op.SUM else sums)

    if any(part.op in (Op.DENSITY, Op.INTEGRAL_OVER, Op.SUM_OVER, Op.INTEGRABLE) for part in parts_of(term)):
        visit(term, ())
    return tuple(found)


def _is_particular(point: Term) -> bool:
    """Such as 1 or C_1, as opposed to x or x_i."""
    return not point.free or (point.op is Op.APPLY and all(literal(index) is not None for index in point.args[1:]))


def _listed(point: Term, sums: tuple[Term, ...], free: frozenset[Term]) -> Term | None:
    """Whoever writes p(y = 1) + p(y = 0), or a sum of p(z = k) over k, takes those to be all the points."""
    if _is_particular(point):
        return point
    for index, first, last, _ in (total.args for total in sums):
        if index in point.free and (listed := history(index, first, last, point)).free <= free:
            return None if Op.INFINITY in (first.op, last.op) else listed
    return None


def _marginals(term: Term, power: int = 1) -> Iterator[tuple[Term, int]]:
    term = unnamed(term)
    if term.op in (Op.MUL, Op.DIV):
        for place, arg in enumerate(term.args):
            yield from _marginals(arg, -power if term.op is Op.DIV and place else power)
    elif literal(term) != 1:
        yield term, power


def _identity(left: Term, right: Term) -> tuple[Term, Monomial] | None:
    """The joint, and the product of its marginals at one point that the equation says is 1."""
    factors = [*_marginals(left), *_marginals(right, -1)]
    if not factors or any(
        part.op is not Op.DENSITY or part.args[0] is not factors[0][0].args[0] for part, _ in factors
    ):
        return None
    points = {pair for part, _ in factors for pair in zip(part.data, part.args[1:], strict=True)}
    powers: Counter[tuple[str, ...]] = Counter()
    for part, power in factors:
        powers[part.data] += power
    balanced = all(not sum(k for spaces, k in powers.items() if space in spaces) for space, _ in points)
    return (factors[0][0].args[0], tuple(powers.items())) if balanced and len(dict(points)) == len(points) else None


def plan_density(plan: Plan, fact: GuardedFact) -> bool:
    relation = fact.relation
    if relation.op in (Op.GT, Op.GE, Op.NE) and is_null(relation.args[1]):
        is_planned = all(part.op is Op.DENSITY for part, _ in _marginals(relation.args[0])) and bool(relation.free)
    elif fact.sides and (identity := _identity(*relation.args)) is not None:
        plan.identities[identity[0]].append(identity[1])
        is_planned = True
    else:
        return any(_formula(plan, fact, side, other) for side, other in fact.sides)
    if is_planned:
        plan.built[fact] = []
    return is_planned


def _formula(plan: Plan, fact: GuardedFact, side: Term, value: Term) -> bool:
    if side.op is Op.LOG:
        side, value = unnamed(side.args[0]), exp(value)
    top, *below = [part for part, _ in _marginals(side)] or [side]
    if (
        top.op is not Op.DENSITY
        or side.op is Op.MUL
        or len(below) > 1
        or any(part.op is not Op.DENSITY for part in below)
    ):
        return False
    own = set(top.data).difference(*[part.data for part in below])
    named = Cell.of(value)
    if len(own) != 1 or (
        named and not named.coordinates and not plan.of(named.symbol, *CellRole) and not fact.variables
    ):
        return False  # `a = p(x)` names a density, and does not give one
    points: dict[str, Term] = {}
    for space, point in zip(top.data, map(unnamed, top.args[1:]), strict=True):
        if not _is_particular(point) and point.op is not Op.SYMBOL:
            symbol = fresh(
                integer("u") if point.is_integer else matrix("u", *point.shape), value.free.union(points.values())
            )
            value, point = replaced(value, point, symbol), symbol
        points[space] = point
    formula, joint = GivenDensity(own.pop(), tuple(points.items())), top.args[0]
    if not value.free.isdisjoint(set(fact.variables).difference(points.values())):
        return False
    shape = points[formula.space].shape
    inner = [
        dict(zip(part.data, part.args[1:], strict=True))
        for part in parts_of(value)
        if part.op is Op.DENSITY and part.args[0] is joint
    ]
    if any(formula.space in found and found[formula.space].shape == shape for found in inner):
        return False  # it would be defined in terms of itself
    others = [known for known, _ in plan.formulas[joint]]
    if any(known.space == formula.space and dict(known.points).keys() != points.keys() for known in others):
        return False
    if (
        _ordered(sorted({s for f in (formula, *others) for s, _ in f.points}), given_parents([formula, *others]))
        is None
    ):
        return False
    plan.formulas[joint].append((formula, value))
    plan.built[fact] = []
    return True


def given_parents(formulas: Sequence[GivenDensity]) -> Network:
    return {f.space: tuple(space for space, _ in f.points if space != f.space) for f in formulas}


def _ordered(spaces: Sequence[str], fixed: Network) -> list[str] | None:
    """In this order as far as parents come first, with the spaces whose parents are fixed as late as can be."""
    order: list[str] = []
    waiting = sorted(spaces, key=lambda space: bool(fixed.get(space)))
    while waiting:
        ready = next((space for space in waiting if set(fixed.get(space, ())) <= set(order)), None)
        if ready is None:
            return None
        order.append(ready)
        waiting.remove(ready)
    return order


def _satisfies(network: Network, identities: Sequence[Monomial]) -> bool:
    """An identity between marginals holds on a network if it holds for generic Gaussians there, which determinants
    tell.
    """
    generator, size = Random(0), len(network)
    loadings: dict[str, fmpq_mat] = {}
    for place, (space, parents) in enumerate(network.items()):
        own = fmpq_mat(1, size, [generator.randint(2, 999) * (k == place) for k in range(size)])
        loadings[space] = sum((loadings[parent] * generator.randint(2, 999) for parent in parents), own)

    def volume(spaces: tuple[str, ...]) -> fmpq:
        rows = fmpq_mat([loadings[space].entries() for space in spaces])
        return (rows * rows.transpose()).det()

    return all(prod(volume(spaces) ** power for spaces, power in identity) == 1 for identity in identities)


@lru_cache(maxsize=256)
def network_for(
    spaces: tuple[str, ...], identities: tuple[Monomial, ...], formulas: tuple[GivenDensity, ...], seed: int
) -> Network:
    """As dense as the identities allow, so that nothing more is independent than has to be."""
    generator, fixed, best = Random(seed), given_parents(formulas), []
    for _ in range(8 if identities else 1):
        order = _ordered(generator.sample(spaces, len(spaces)), fixed) or []
        edges = [(a, b) for a, b in combinations(order, 2) if b not in fixed]
        generator.shuffle(edges)
        network = {space: fixed.get(space, ()) for space in order}
        for _ in range(2 if identities else 1):
            for parent, child in edges:
                denser = {**network, child: (*network[child], parent)}
                if parent not in network[child] and (not identities or _satisfies(denser, identities)):
                    network = denser
        best.append(network)
    return max(best, key=lambda network: sum(map(len, network.values())))

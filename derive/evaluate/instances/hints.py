"""Conditions without which a statement is not defined. They guide the draws, and are never assumed."""

from __future__ import annotations

from collections.abc import Iterator

from derive.evaluate.instances.facts import Cell, GuardedFact
from derive.evaluate.rules.ranges import prefix
from derive.evaluate.structure import asserted_parts, entry_limits, factors, literal, parts_of, symbols_of
from derive.terms import LAWS, Domain, Op, Term, make, number, semidefinite, unnamed, valid_parameters

_BRANCHING = (Op.IF, Op.OR, Op.IMPLIES, Op.NOT, Op.IFF, Op.EXISTS)


def _variance(spread: Term) -> Iterator[Term]:
    spread = unnamed(spread)
    if spread.op is Op.BLOCK:
        yield semidefinite(spread)
    parts = [unnamed(part) for part in spread.args] if spread.op in (Op.MUL, Op.DIV) else [spread]
    cells = [part for part in parts if Cell.of(part) is not None and part.shape[0] is part.shape[1]]
    if sum(not part.is_scalar for part in parts) <= 1:
        yield from (part >= 0 if part.is_scalar else semidefinite(part) for part in cells if parts.count(part) == 1)


def _conditions(term: Term) -> Iterator[Term]:
    op, args = term.op, term.args
    if op is Op.LOG and not term.is_random:
        yield args[0] > 0
    elif (op is Op.SQRT and not term.is_random) or (
        op is Op.FACTORIAL and args[0].is_integer and not args[0].is_random
    ):
        yield args[0] >= 0
    elif op in LAWS and op is not Op.NORMAL:
        yield from (part for part in asserted_parts(valid_parameters(term)) if not part.is_random)
    elif op in (Op.NORMAL, Op.WHITE_NOISE) and not args[1].is_random:
        yield from _variance(args[1])
    elif op in (Op.ENTRY, Op.ROW, Op.COLUMN, Op.EIGENVALUE):
        sizes = args[0].shape[1:] if op is Op.COLUMN else args[0].shape
        yield from (size >= index for size, index in zip(sizes, args[1:], strict=False) if (literal(index) or 0) > 1)
    if op is Op.QUANTILE:
        yield from (args[-1] >= 0, args[-1] <= 1)


def domain_of(term: Term) -> Iterator[GuardedFact]:
    """Conditions on the parts that are evaluated whatever happens."""
    seen: set[Term] = set()
    pending: list[tuple[Term, tuple[Term, ...]]] = [(term, ())]
    while pending:
        part, variables = pending.pop()
        if part in seen or part.op in _BRANCHING:
            continue
        seen.add(part)
        for found in _conditions(part):
            own, _, condition = prefix(found) if found.op is Op.FORALL else ([], [], found)
            used = tuple(variable for variable in dict.fromkeys((*variables, *own)) if variable in condition.free)
            if condition.free and all(variable.is_integer for variable in used):
                yield GuardedFact(condition, used)
        inner = variables + part.args[: part.op.binds]
        pending += [(arg, inner) for arg in (part.args[:1] if part.op is Op.NAMED else part.args[part.op.binds :])]


def hints_for(fact: GuardedFact, *, assumed: bool) -> Iterator[GuardedFact]:
    relation = fact.relation
    for found in domain_of(relation):
        used = tuple(variable for variable in fact.variables if variable in found.statement.free)
        if all(variable.is_integer for variable in used):
            hint = GuardedFact(found.statement, tuple(dict.fromkeys(used + found.variables)))
            if not hint.variables or _speaks_of_members(hint):
                yield hint
    if not fact.guards:
        for index in symbols_of(relation):
            if index.data.domain is Domain.INTEGER and index not in fact.variables:
                for size in entry_limits(relation, index):
                    yield from (GuardedFact(index >= 1), GuardedFact(index <= size))
    if assumed:
        yield from (fact.saying(condition) for condition in _implied(relation))


def _speaks_of_members(hint: GuardedFact) -> bool:
    """`log(x_i)` tells where to draw x, but `log(n - i)` over all i tells nothing of n."""
    cells = [cell for part in parts_of(hint.statement) if (cell := Cell.of(part)) and cell.coordinates]
    return any(coordinate.free.intersection(hint.variables) for cell in cells for coordinate in cell.coordinates)


def _implied(relation: Term) -> Iterator[Term]:
    """What a hypothesis can only be true with."""
    if relation.op is Op.FULL_COLUMN_RANK:
        yield make(Op.GE, *relation.args[0].shape)
    if relation.op is not Op.EQ:
        return
    for side, other in (relation.args, relation.args[::-1]):
        side, other = unnamed(side), unnamed(other)
        if side.op is Op.VARIANCE or (side.op is Op.COVARIANCE and side.args[0] is side.args[1]):
            yield from _variance(other)
        elif side.op is Op.CORRELATION:
            yield from (other >= -1, other <= 1)
        elif side.op is Op.RANK:
            yield from (other >= number(0), *(size >= other for size in side.args[0].shape))
        elif factors(other)[-1].op is Op.IDENTITY and side.op is Op.MUL and len(side.args) == 2:
            yield side.args[0].shape[1] >= side.args[0].shape[0]

"""The integers at which a quantified statement has to be checked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from flint import fmpq

from derive.evaluate.chance.integrals import pieces
from derive.evaluate.rules.frame import Frame
from derive.evaluate.rules.tails import settles_at, summed, tail_of
from derive.evaluate.structure import MIRRORS, asserted_parts, degree, entry_limits, literal, moves_with, symbols_of
from derive.evaluate.values.arithmetic import midpoint, subtract
from derive.evaluate.values.functions import step
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted, Undefined
from derive.evaluate.values.polynomial import Atom, Polynomial
from derive.terms import Op, Term, unnamed

Interval = tuple[float, float]  # integers, or infinities
EVERYTHING: Interval = (-inf, inf)


def prefix(term: Term) -> tuple[list[Term], list[Term], Term]:
    """The variables of nested quantifiers of one kind, the conditions on them, and what is then said."""
    op = term.op
    variables: list[Term] = []
    conditions: list[Term] = []
    while True:
        if term.op is op and term.args[0] not in variables and all(term.args[0] not in c.free for c in conditions):
            variables.append(term.args[0])
        elif term.op is Op.IMPLIES and op is Op.FORALL:
            conditions += asserted_parts(term.args[0])
        else:
            return variables, [*conditions, *(asserted_parts(term) if op is Op.EXISTS else ())], term
        term = term.args[1]


def interval(frame: Frame, conditions: Sequence[Term], index: Term, unbound: frozenset[Term] = frozenset()) -> Interval:
    """Limits that the conditions put on an integer, whatever values the unbound variables take."""
    low, high = EVERYTHING
    for condition in conditions:
        if index not in condition.free:
            continue
        if condition.op is Op.OR:
            hulls = [interval(frame, list(asserted_parts(part)), index, unbound) for part in condition.args]
            limits = min(hull[0] for hull in hulls), max(hull[1] for hull in hulls)
        else:
            limits = _limits(frame, condition, index, unbound, conditions)
        low, high = max(low, limits[0]), min(high, limits[1])
    return low, high


def _limits(frame: Frame, relation: Term, index: Term, unbound: frozenset[Term], others: Sequence[Term]) -> Interval:
    if relation.op not in MIRRORS or relation.op is Op.NE or relation.is_random or not relation.args[0].is_scalar:
        return EVERYTHING
    op: Op = relation.op
    left, right = map(unnamed, relation.args)
    if op in (Op.GT, Op.GE):
        op, left, right = MIRRORS[op], right, left
    if left.op is Op.ABS:
        inner = left.args[0]
        return interval(frame, [inner <= right, -inner <= right], index, unbound)
    if op is Op.EQ:
        return interval(frame, [left <= right, right <= left], index, unbound)
    variables = [index, *[symbol for symbol in symbols_of(relation) if symbol in unbound and symbol is not index]]
    degrees = [degree(side, variable) for variable in variables for side in (left, right)]
    if not set(degrees) <= {0, 1} or len(variables) > 2 or not variables[-1].is_integer or variables[-1].data.arity:
        return EVERYTHING

    def gap(*point: int) -> fmpq:
        inner = frame
        for variable, coordinate in zip(variables, point, strict=False):
            inner = inner.bind(variable, coordinate)
        sides = inner.value(left), inner.value(right)
        if type(sides[0]) is not fmpq or type(sides[1]) is not fmpq:
            raise Undefined
        return sides[0] - sides[1]

    try:
        offset, rate = gap(0, 0), gap(1, 0) - gap(0, 0)
        if len(variables) == 2 and (other_rate := gap(0, 1) - offset):
            rest = [condition for condition in others if index not in condition.free]
            extreme = interval(frame, rest, variables[1], unbound)[other_rate < 0]
            if abs(extreme) == inf or gap(1, 1) != offset + rate + other_rate:
                return EVERYTHING
            offset += other_rate * int(extreme)
        elif len(variables) == 2:
            return EVERYTHING
    except Undefined:
        return EVERYTHING
    if not rate:
        return EVERYTHING
    bound = -offset / abs(rate)
    last = int(bound.ceil()) - 1 if op is Op.LT else int(bound.floor())
    return (-inf, last) if rate > 0 else (-last, inf)


def window(low: float, high: float, width: int) -> range:
    """The range if it is finite, or else a stretch of it at its end or around zero."""
    if low > -inf:
        return range(int(low), int(min(high, max(low, -1) + width)) + 1 if high == inf else int(high) + 1)
    if high < inf:
        return range(int(high), int(min(high, 1)) - width - 1, -1)
    return range(1 - width // 2, width // 2 + 3)


def integer_cases(frame: Frame, term: Term) -> tuple[Iterator[Frame], bool]:
    """Bindings of a quantifier's variable, and whether they are enough to settle it."""
    variables, conditions, statement = prefix(term)
    index, body = term.args
    low, high = interval(frame, conditions, index, frozenset(variables))
    if high - low == inf and (sizes := entry_limits(body, index)):
        low, high = max(low, 1), min(high, *map(frame.integer, sizes))
    span, complete = window(low, high, 6 if len(variables) == 1 else 4), high - low < inf
    if not complete:
        stationary = frame.environment.is_stationary
        together = frozenset(variable for variable in variables if variable.is_integer and not variable.data.arity)
        sides, inner = [side for side, end in ((-1, low), (1, high)) if abs(end) == inf], term
        while inner.op is term.op and inner.args[0] in together:
            inner = inner.args[1]
        if moves_with(body, frozenset({index}), stationary) or moves_with(inner, together - _later(inner), stationary):
            span, complete = range(1), True
        elif (
            frame.environment.rigorous and (reach := _reach(frame, variables, conditions, statement, sides)) is not None
        ):
            span, complete = range(int(max(low, min(high, 0) - reach)), int(min(high, max(low, 0) + reach)) + 1), True
    METER.spend(2 * max(0, (span.stop - span.start) * span.step))
    return (frame.bind(index, k) for k in span), complete


def _later(term: Term) -> frozenset[Term]:
    return frozenset(prefix(term)[0]) if term.op in (Op.FORALL, Op.EXISTS) else frozenset()


def _reach(
    frame: Frame, variables: list[Term], conditions: list[Term], statement: Term, sides: list[int]
) -> int | None:
    """How far an equation between recurrent sequences must be checked, to be sure of it for ever."""
    index, *inner = variables
    if statement.op is not Op.EQ or statement.is_random:
        return None
    for variable in inner:
        steady = all(variable not in condition.free for condition in conditions)
        if not (steady and moves_with(statement, frozenset({variable}), frame.environment.is_stationary)):
            return None
        frame = frame.bind(variable, 0)
    tails = [tail for side in sides for part in statement.args if (tail := tail_of(frame, part, index, side))]
    starts = [start for condition in conditions if (start := settles_at(frame, condition, index)) is not None]
    if len(tails) < 2 * len(sides) or len(starts) < len(conditions):
        return None
    order, start = summed(tails)
    reach = max([start, *starts]) + order
    return reach if reach < 400 else None


def real_cases(frame: Frame, term: Term) -> list[Frame] | None:
    """For relations between piecewise polynomials in one real variable: a point of each stretch where none changes."""
    variable, body = term.args
    if not variable.is_scalar or variable.is_random or body.is_random:
        return None
    atom, points, pending = Atom(), [], [body]
    inner = frame.bind(variable, atom.polynomial)
    while pending:
        part = pending.pop()
        if part.op in (Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF):
            pending += part.args
        elif variable in part.free:
            if part.op not in MIRRORS or not part.args[0].is_scalar or not _is_piecewise(part, variable):
                return None
            try:
                gap = subtract(inner.value(part.args[0]), inner.value(part.args[1]))
                if any(type(part) is Polynomial and not part.is_plain for part, _, _ in pieces(gap, atom, None, None)):
                    return None
                points += [end for _, _, end in pieces(step(gap), atom, None, None) if end is not None]
                points += [end for _, _, end in pieces(gap, atom, None, None) if end is not None]
            except Exhausted:
                raise
            except EvaluationError:
                return None
    if any(type(point) is Polynomial for point in points):
        return None
    points.sort(key=midpoint)
    between = [midpoint((a + b) / 2) for a, b in pairwise(points)]
    ends = [midpoint(points[0]) - 1, midpoint(points[-1]) + 1] if points else [fmpq(0)]
    return [frame.bind(variable, point) for point in (*ends, *between, *points)]


def _is_piecewise(term: Term, variable: Term) -> bool:
    if degree(term, variable) is not None:
        return True
    if term.op is Op.APPLY and term.args[0].data.smooth:
        return all(_is_piecewise(arg, variable) for arg in term.args[1:])
    if term.op is Op.POW and (literal(term.args[1]) or 0) > 0:
        return _is_piecewise(term.args[0], variable)
    allowed = term.op in MIRRORS or term.op in (Op.ADD, Op.NEG, Op.MUL, Op.ABS, Op.MIN, Op.MAX, Op.SIGN, Op.NAMED)
    return allowed and all(_is_piecewise(arg, variable) for arg in term.args)

"""Connectives, quantifiers, relations and properties of matrices. Connectives read from left to right, so that an
earlier part can guard a later one that would otherwise be undefined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from flint import fmpq

from derive.evaluate.rules.frame import RULES, Frame, rule
from derive.evaluate.rules.optima import Quadratic
from derive.evaluate.rules.ranges import integer_cases, prefix, real_cases
from derive.evaluate.structure import ORDERS
from derive.evaluate.values import linear
from derive.evaluate.values.arithmetic import (
    Value,
    entries,
    entry,
    equal,
    identity,
    less,
    multiply,
    shape,
    subtract,
    transpose,
)
from derive.evaluate.values.functions import absolute
from derive.evaluate.values.limits import Exhausted, OutOfRange, Undecided, Undefined
from derive.evaluate.values.polynomial import ZERO
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, UNLIKELY, Truth
from derive.terms import Op, Term, implies, unnamed


def _is_diagonal(value: Value) -> Truth:
    rows, columns = shape(value)
    return min((equal(entry(value, i, j), ZERO) for i in range(rows) for j in range(columns) if i != j), default=TRUE)


_TESTS: dict[Op, Callable[..., Truth]] = {
    Op.EQ: equal,
    Op.NE: lambda a, b: equal(a, b).negated,
    Op.LT: less,
    Op.GT: lambda a, b: less(b, a),
    Op.LE: lambda a, b: less(b, a).negated,
    Op.GE: lambda a, b: less(a, b).negated,
    Op.SYMMETRIC: linear.is_symmetric,
    Op.ORTHOGONAL: lambda value: equal(multiply(transpose(value), value), identity(shape(value)[0])),
    Op.INVERTIBLE: linear.has_full_column_rank,
    Op.FULL_COLUMN_RANK: linear.has_full_column_rank,
    Op.SEMIDEFINITE: lambda value: linear.is_positive(value, strictly=False),
    Op.DEFINITE: lambda value: linear.is_positive(value, strictly=True),
    Op.IS_DIAGONAL: _is_diagonal,
}
TESTS = frozenset({*_TESTS, Op.ROUNDS_TO})
# For the operators whose value is easier to check than to find.
EQUATIONS_OF: dict[Op, Callable[[Frame, Term, Value], Truth]] = {}
CONNECTIVES = frozenset({Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF})


def test(term: Term, values: list[Value]) -> Truth:
    """A relation or a property, at these values of its arguments."""
    if term.op is not Op.ROUNDS_TO:
        return _TESTS[term.op](*values)
    if abs(term.data) > 10_000:
        raise Undecided("a number has too many decimal places")
    half = fmpq(10) ** -term.data / 2
    return min(less(half, absolute(gap)).negated for gap in entries(subtract(*values)))


def every(parts: Iterable[Callable[[], Truth]]) -> Truth:
    """A part that cannot be decided matters only if no other is false."""
    result, failure = TRUE, None
    for part in parts:
        try:
            result = min(result, part())
        except Exhausted:
            raise
        except Undecided as error:
            failure = failure or error
        if result is FALSE:
            return result
    if failure:
        raise failure
    return result


def connect(term: Term, truth: Callable[[Term], Truth]) -> Truth:
    op, args = term.op, term.args
    if op is Op.NOT:
        return truth(args[0]).negated
    if op is Op.AND:
        return every(partial(truth, arg) for arg in args)
    if op is Op.OR:
        return every(partial(lambda arg: truth(arg).negated, arg) for arg in args).negated
    if op is Op.IMPLIES:
        return every((lambda: truth(args[0]), lambda: truth(args[1]).negated)).negated
    left, right = truth(args[0]), truth(args[1])
    agreement = Truth.of((left > 0) == (right > 0))
    return agreement if left.certain and right.certain else agreement.softened


RULES.update(dict.fromkeys(TESTS, lambda frame, term: test(term, [frame.value(arg) for arg in term.args])))
RULES.update(dict.fromkeys(CONNECTIVES, lambda frame, term: connect(term, frame.truth)))
RULES.update({Op.TRUE: lambda frame, term: TRUE, Op.FALSE: lambda frame, term: FALSE})


@rule(Op.EQ)
def _equation(frame: Frame, term: Term) -> Truth:
    left, right = map(unnamed, term.args)
    if (left.op in EQUATIONS_OF) != (right.op in EQUATIONS_OF):
        special, other = (left, right) if left.op in EQUATIONS_OF else (right, left)
        return EQUATIONS_OF[special.op](frame, special, frame.value(other))
    return equal(frame.value(left), frame.value(right))


def is_index(variable: Term) -> bool:
    return variable.is_integer and not variable.data.arity and not variable.is_random


def cases(frame: Frame, term: Term) -> tuple[Iterator[tuple[Frame, Term]], bool]:
    """What a universal statement says in each case that is checked, and whether those are all the cases."""
    if is_index(term.args[0]):
        frames, complete = integer_cases(frame, term)
        return ((inner, term.args[1]) for inner in frames), complete
    if (points := real_cases(frame, term)) is not None:
        return ((inner, term.args[1]) for inner in points), True
    variables, conditions, statement = prefix(term)
    found = frame.environment.samples(frame, variables, conditions)
    for condition in reversed(conditions):
        statement = implies(condition, statement)
    return ((inner, statement) for inner, _ in found), False


def branches(frame: Frame, term: Term) -> Iterator[tuple[Frame, Term]] | None:
    """The parts that a statement asserts, if it is a conjunction of any kind."""
    if term.op is Op.AND:
        return ((frame, part) for part in term.args)
    if term.op is Op.IMPLIES:
        return iter([(frame, term.args[1])] if frame.truth(term.args[0]) > 0 else [])
    return cases(frame, term)[0] if term.op is Op.FORALL else None


@rule(Op.FORALL)
def _forall(frame: Frame, term: Term) -> Truth:
    if term.args[0] not in term.args[1].free:
        return frame.truth(term.args[1])
    if (exact := _for_every_vector(frame, term)) is not None:
        return exact
    found, complete = cases(frame, term)
    gaps: list[Undefined] = []
    count = 0

    def at(inner: Frame, statement: Term) -> Truth:
        nonlocal count
        count += 1
        try:
            return inner.truth(statement)
        except Undefined as error:
            gaps.append(error)
            return TRUE if isinstance(error, OutOfRange) and not complete else LIKELY

    result = every(partial(at, *case) for case in found)
    if gaps and len(gaps) == count:
        raise gaps[0]
    return result if complete else min(result, LIKELY)


def _for_every_vector(frame: Frame, term: Term) -> Truth | None:
    """Decide `v'Av >= 0 for all v`, and its like, exactly."""
    variables, conditions, statement = prefix(term)
    variable = variables[0]
    if (
        len(variables) > 1
        or variable.is_integer
        or variable.is_random
        or variable.data.arity
        or statement.op not in ORDERS
    ):
        return None
    for condition in conditions:
        left, right = map(unnamed, condition.args) if condition.op is Op.NE else (None, None)
        if left is not variable or right is None or variable in right.free or any(entries(frame.value(right))):
            return None
    small, large = statement.args if statement.op in (Op.LT, Op.LE) else statement.args[::-1]
    model = Quadratic.of(frame, variable, large - small)
    return model and model.is_never_negative(strictly=statement.op in (Op.LT, Op.GT), off_zero=bool(conditions))


@rule(Op.EXISTS)
def _exists(frame: Frame, term: Term) -> Truth:
    variable, body = term.args
    if variable not in body.free:
        return frame.truth(body)
    best = FALSE
    points = None if is_index(variable) else real_cases(frame, term)
    if is_index(variable) or points is not None:
        frames, complete = integer_cases(frame, term) if points is None else (iter(points), True)
        for inner in frames:
            try:
                best = max(best, inner.truth(body))
            except Undefined:
                best = max(best, UNLIKELY)
            if best is TRUE:
                break
        if complete or best > 0:
            return best
    variables, conditions, _ = prefix(term)
    return next((sure for _, sure in frame.environment.samples(frame, variables, conditions)), UNLIKELY)

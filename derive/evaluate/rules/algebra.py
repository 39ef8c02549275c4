"""Leaves, arithmetic, functions of scalars, and matrices."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.chance.sources import outcome_by_outcome
from derive.evaluate.rules.frame import RULES, Frame, Rule, rule
from derive.evaluate.values import functions, linear
from derive.evaluate.values.arithmetic import (
    HALF,
    Value,
    add,
    base_point,
    bounded,
    entries,
    entry,
    identity,
    matrix,
    multiply,
    natural_power,
    negate,
    reserve,
    shape,
    tabulate,
    total,
    transpose,
    zeros,
)
from derive.evaluate.values.limits import METER, OutOfRange, Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, Polynomial
from derive.terms import Op, Term, unnamed


def _strict(function: Callable[..., Value]) -> Rule:
    return lambda frame, term: function(*[frame.value(arg) for arg in term.args])


def _norm(value: Value) -> Value:
    return functions.absolute(value) if shape(value) == (1, 1) else functions.sqrt(linear.squared_norm(value))


def _rank(value: Value) -> fmpq:
    found, certain = linear.rank(value)
    if not certain:
        METER.estimate = METER.estimate or "a rank computed to many digits"
    return fmpq(found)


def _kronecker(a: Value, b: Value) -> Value:
    (rows, columns), (height, width) = shape(a), shape(b)
    return tabulate(
        rows * height,
        columns * width,
        lambda i, j: multiply(entry(a, i // height, j // width), entry(b, i % height, j % width)),
    )


_FUNCTIONS: dict[Op, Callable[..., Value]] = {
    Op.PI: arb.pi,
    Op.NEG: negate,
    Op.DIV: functions.divide,
    Op.SQRT: functions.sqrt,
    Op.EXP: functions.exp,
    Op.ABS: functions.absolute,
    Op.SIGN: functions.signum,
    Op.FLOOR: functions.floor,
    Op.SIN: functions.sin,
    Op.COS: functions.cos,
    Op.TAN: functions.tan,
    Op.TANH: functions.tanh,
    Op.ARCTAN: functions.arctan,
    Op.GAMMA: functions.gamma,
    Op.FACTORIAL: functions.factorial,
    Op.CHOOSE: functions.choose,
    Op.NORMAL_CDF: functions.normal_cdf,
    Op.MIN: functions.minimum,
    Op.MAX: functions.maximum,
    Op.TRANSPOSE: transpose,
    Op.INVERSE: partial(outcome_by_outcome, linear.inverse),
    Op.PSEUDOINVERSE: linear.pseudoinverse,
    Op.TRACE: linear.trace,
    Op.DET: linear.determinant,
    Op.RANK: _rank,
    Op.NORM: _norm,
    Op.NORM1: lambda value: total(map(functions.absolute, entries(value))),
    Op.DIAG: lambda value: linear.diagonal_matrix(entries(value)),
    Op.DIAGONAL: lambda value: linear.column([entry(value, k, k) for k in range(shape(value)[0])]),
    Op.HADAMARD: lambda a, b: matrix(*shape(a), list(map(multiply, entries(a), entries(b)))),
    Op.KRONECKER: _kronecker,
}
RULES.update({op: _strict(function) for op, function in _FUNCTIONS.items()})


@rule(Op.NUMBER)
def _number(frame: Frame, term: Term) -> Value:
    return bounded(fmpq(term.data.numerator, term.data.denominator))


@rule(Op.SYMBOL)
def _symbol(frame: Frame, term: Term) -> Value:
    return frame.environment.symbol(term)


@rule(Op.INFINITY)
def _infinity(frame: Frame, term: Term) -> Value:
    raise Undefined("infinity is not a number")


@rule(Op.APPLY)
def _apply(frame: Frame, term: Term) -> Value:
    head, *arguments = term.args
    return frame.value(head)(tuple(map(frame.value if head.data.smooth else frame.integer, arguments)))


@rule(Op.NAMED)
def _named(frame: Frame, term: Term) -> Value:
    return frame.value(term.args[0])


@rule(Op.ADD)
def _add(frame: Frame, term: Term) -> Value:
    result = frame.value(term.args[0])
    for arg in term.args[1:]:
        result = add(result, frame.value(arg))
    return result


@rule(Op.MUL)
def _multiply(frame: Frame, term: Term) -> Value:
    values = [frame.value(arg) for arg in term.args]
    if len(values) > 2 and type(values[0]) is fmpq_mat and values[0].nrows() > 8 and _is_chain(values):
        values.reverse()  # X (X'X)^-1 X' y from the right never forms the n x n matrix
        result = values[0]
        for value in values[1:]:
            result = multiply(value, result)
        return bounded(result)
    result = values[0]
    for value in values[1:]:
        result = multiply(result, value)
    return bounded(result)


def _is_chain(values: list[Value]) -> bool:
    shapes = list(map(shape, values))
    return shapes[-1][1] < shapes[0][0] and all(a[1] == b[0] for a, b in itertools.pairwise(shapes))


@rule(Op.POW)
def _power(frame: Frame, term: Term) -> Value:
    base, exponent = unnamed(term.args[0]), frame.value(term.args[1])
    if type(exponent) is fmpq and exponent.q == 1 and exponent.p % 2 == 0 and base.op in (Op.NORM, Op.ABS, Op.SQRT):
        # Stay exact, and smooth at zero.
        inner = frame.value(base.args[0])
        if base.op is not Op.SQRT:
            return functions.power(linear.squared_norm(inner), exponent / 2)
        if type(inner) is fmpq and inner >= 0:
            return functions.power(inner, exponent / 2)
    value = frame.value(base)
    if shape(value) == (1, 1):
        return functions.power(value, exponent)
    whole = frame.integer(term.args[1])
    if whole.bit_length() > 64:
        raise Undecided("a power is too large to compute")
    return natural_power(linear.inverse(value) if whole < 0 else value, abs(whole))


@rule(Op.POLYGAMMA)
def _polygamma(frame: Frame, term: Term) -> Value:
    return functions.polygamma(frame.value(term.args[0]), fmpq(term.data))


@rule(Op.LOG)
def _log(frame: Frame, term: Term) -> Value:
    """The logarithm of a density at a random point is taken factor by factor, which leaves a mean that is known."""
    value = frame.value(term.args[0])
    if type(point := base_point(value)) is Polynomial and not point.is_plain:
        with suppress(Undefined):
            return _log_of_factors(frame, term.args[0])
    return functions.log(value)


def _log_of_factors(frame: Frame, term: Term) -> Value:
    term = unnamed(term)
    op, args = term.op, term.args
    if type(base_point(frame.value(term))) is not Polynomial or not all(arg.is_scalar for arg in args):
        return functions.log(frame.value(term))
    if op is Op.EXP:
        return frame.value(args[0])
    if op is Op.SQRT:
        return multiply(HALF, _log_of_factors(frame, args[0]))
    if op is Op.POW:
        exponent = frame.value(args[1])
        is_even = type(exponent) is fmpq and exponent.q == 1 and exponent.p % 2 == 0
        base = functions.log(functions.absolute(frame.value(args[0]))) if is_even else _log_of_factors(frame, args[0])
        return multiply(exponent, base)
    if op is Op.PRODUCT:
        span = range(frame.integer(args[1]), frame.integer(args[2]) + 1)
        return total(_log_of_factors(frame.bind(args[0], k), args[3]) for k in span)
    if op in (Op.MUL, Op.DIV):
        parts = [_log_of_factors(frame, arg) for arg in args]
        return total(parts) if op is Op.MUL else add(parts[0], negate(parts[1]))
    return functions.log(frame.value(term))


@rule(Op.IDENTITY)
def _identity(frame: Frame, term: Term) -> Value:
    return identity(frame.integer(term.args[0]))


@rule(Op.ZEROS)
def _zeros(frame: Frame, term: Term) -> Value:
    return zeros(*frame.shape(term))


@rule(Op.ONES)
def _ones(frame: Frame, term: Term) -> Value:
    rows, columns = frame.shape(term)
    reserve(rows, columns)
    return ONE if rows == columns == 1 else fmpq_mat(rows, columns, [1] * (rows * columns))


def _position(frame: Frame, index: Term, size: int) -> int:
    position = frame.integer(index)
    if not 1 <= position <= size:
        raise OutOfRange("an index lies outside its matrix")
    return position - 1


@rule(Op.ENTRY)
def _entry(frame: Frame, term: Term) -> Value:
    whole, row, column = term.args
    value = frame.value(whole)
    rows, columns = shape(value)
    return entry(value, _position(frame, row, rows), _position(frame, column, columns))


@rule(Op.ROW, Op.COLUMN)
def _line(frame: Frame, term: Term) -> Value:
    value = frame.value(term.args[0])
    rows, columns = shape(value)
    if term.op is Op.ROW:
        row = _position(frame, term.args[1], rows)
        return tabulate(1, columns, lambda _, j: entry(value, row, j))
    column = _position(frame, term.args[1], columns)
    return tabulate(rows, 1, lambda i, _: entry(value, i, column))


@rule(Op.BLOCK)
def _block(frame: Frame, term: Term) -> Value:
    blocks = [linear.rows_of(frame.value(arg)) for arg in term.args]
    cells = [
        cell
        for start in range(0, len(blocks), term.data)
        for rows in zip(*blocks[start : start + term.data], strict=True)
        for row in rows
        for cell in row
    ]
    return matrix(*frame.shape(term), cells)


@rule(Op.TABLE)
def _table(frame: Frame, term: Term) -> Value:
    row, column, _, _, body = term.args
    rows, columns = frame.shape(term)
    reserve(rows, columns)
    frames = (frame.bind(row, i + 1) for i in range(rows))
    return matrix(rows, columns, [inner.bind(column, j + 1).value(body) for inner in frames for j in range(columns)])


@rule(Op.EIGENVALUE)
def _eigenvalue(frame: Frame, term: Term) -> Value:
    whole, index = term.args
    spectrum = frame.remembered(("spectrum", whole), whole.free, lambda: linear.eigenvalues(frame.value(whole)))
    return spectrum[_position(frame, index, len(spectrum))]

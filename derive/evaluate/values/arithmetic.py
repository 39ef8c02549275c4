"""Sums, products and comparisons of every kind of value.

    scalars    fmpq        arb (a ball)    Polynomial
    matrices   fmpq_mat    arb_mat         Grid
    either     Jet: a truncated power series whose coefficients are any of these, or jets made earlier

A 1 x 1 matrix is always a scalar. The derivative of `x^2` at 3 is read off `Jet([3, 1])` squared, `Jet([9, 6])`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from derive.evaluate.values.limits import MAX_BITS, MAX_ENTRIES, METER, Undecided
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Atom,
    Built,
    Constant,
    Polynomial,
    Scalar,
    is_switch,
)
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, UNLIKELY, Truth

Value: TypeAlias = Any

MINUS_ONE, HALF = fmpq(-1), fmpq(1, 2)
NUMBERS = (fmpq, arb)
FLINT_MATRICES = (fmpq_mat, arb_mat)
_levels = count()


class Grid(NamedTuple):
    rows: int
    columns: int
    cells: list[Scalar]


class Jet(NamedTuple):
    level: int  # tells the variables of nested derivatives apart; the highest is outermost
    coefficients: list[Value]

    @staticmethod
    def variable(point: Value, direction: Value, order: int) -> Jet:
        return Jet(next(_levels), [point, direction, *[zeros(*shape(point))] * (order - 1)])

    def map(self, function: Callable[[Value], Value]) -> Jet:
        return Jet(self.level, [function(coefficient) for coefficient in self.coefficients])

    def coefficient_of(self, value: Value, order: int) -> Value:
        """The coefficient of this variable's power in a value that was computed from it."""
        if type(value) is not Jet or value.level != self.level:
            return zeros(*shape(value)) if order else value
        if order >= len(value.coefficients):
            raise Undecided("a derivative is taken where a denominator vanishes")
        return value.coefficients[order]


def base_point(value: Value) -> Value:
    """Where its power series, if it is one, is taken."""
    while type(value) is Jet:
        value = value.coefficients[0]
    return value


def shape(value: Value) -> tuple[int, int]:
    kind = type(value)
    if kind in FLINT_MATRICES:
        return value.nrows(), value.ncols()
    if kind is Grid:
        return value.rows, value.columns
    return shape(value.coefficients[0]) if kind is Jet else (1, 1)


def entries(value: Value) -> list[Scalar]:
    """Row by row."""
    kind = type(value)
    if kind in FLINT_MATRICES:
        return list(value.entries())
    if kind is Grid:
        return list(value.cells)
    if kind is Jet:
        return [Jet(value.level, list(parts)) for parts in zip(*map(entries, value.coefficients), strict=True)]
    return [value]


def entry(value: Value, row: int, column: int) -> Scalar:
    """Counting from 0."""
    kind = type(value)
    if kind in FLINT_MATRICES:
        return value[row, column]
    if kind is Grid:
        return value.cells[row * value.columns + column]
    return value.map(lambda part: entry(part, row, column)) if kind is Jet else value


def reserve(rows: int, columns: int, *, in_flint: bool = False) -> None:
    if rows * columns > MAX_ENTRIES:
        raise Undecided(f"a matrix has more than {MAX_ENTRIES:,} entries")
    METER.spend(1 + rows * columns // (32 if in_flint else 4))


def matrix(rows: int, columns: int, cells: Sequence[Scalar]) -> Value:
    if len(cells) == 1:
        return cells[0]
    reserve(rows, columns)
    kinds = set(map(type, cells))
    if Jet in kinds:
        level = max(cell.level for cell in cells if type(cell) is Jet)
        length = min(len(cell.coefficients) for cell in cells if type(cell) is Jet and cell.level == level)
        series = [_series(cell, level, length) for cell in cells]
        return Jet(level, [matrix(rows, columns, parts) for parts in zip(*series, strict=True)])
    if Polynomial in kinds:
        return Grid(rows, columns, list(cells))
    return (arb_mat if arb in kinds else fmpq_mat)(rows, columns, list(cells))


def tabulate(rows: int, columns: int, cell: Callable[[int, int], Scalar]) -> Value:
    reserve(rows, columns)
    return matrix(rows, columns, [cell(i, j) for i in range(rows) for j in range(columns)])


def map_entries(function: Callable[[Scalar], Scalar], value: Value) -> Value:
    return matrix(*shape(value), [function(cell) for cell in entries(value)])


def map_linear(function: Callable[[Scalar], Scalar], value: Value) -> Value:
    """Apply a linear map of scalars, such as an expectation, to each coefficient of each entry."""
    if type(value) is Jet:
        return value.map(lambda part: map_linear(function, part))
    return map_entries(function, value)


def zeros(rows: int, columns: int) -> Value:
    reserve(rows, columns, in_flint=True)
    return ZERO if rows == columns == 1 else fmpq_mat(rows, columns)


def identity(size: int) -> Value:
    if size == 1:
        return ONE
    result = zeros(size, size)
    for k in range(size):
        result[k, k] = 1
    return result


def transpose(value: Value) -> Value:
    kind = type(value)
    if kind in FLINT_MATRICES:
        return value.transpose()
    if kind is Grid:
        return Grid(
            value.columns, value.rows, [c for j in range(value.columns) for c in value.cells[j :: value.columns]]
        )
    return value.map(transpose) if kind is Jet else value


def _series(value: Value, level: int, length: int) -> list[Value]:
    if type(value) is Jet and value.level == level:
        return value.coefficients[:length]
    return [value, *[zeros(*shape(value))] * (length - 1)]


def _rank(value: Value) -> int:
    return value.level if type(value) is Jet else -1


def add(a: Value, b: Value) -> Value:
    first, second = type(a), type(b)
    if first in NUMBERS and second in NUMBERS:
        return a + b
    if first in FLINT_MATRICES and second in FLINT_MATRICES:
        return a + b if first is second else arb_mat(a) + arb_mat(b)
    if first is Jet or second is Jet:
        METER.spend(2)
        if _rank(a) < _rank(b):
            a, b = b, a
        if _rank(a) > _rank(b):
            return Jet(a.level, [add(a.coefficients[0], b), *a.coefficients[1:]])
        return Jet(a.level, list(map(add, a.coefficients, b.coefficients)))
    if first is Polynomial:
        return a.plus(b)
    if second is Polynomial:
        return b.plus(a)
    return matrix(*shape(a), list(map(add, entries(a), entries(b))))


def negate(value: Value) -> Value:
    return -value if type(value) in NUMBERS or type(value) in FLINT_MATRICES else multiply(MINUS_ONE, value)


def subtract(a: Value, b: Value) -> Value:
    return add(a, negate(b))


def multiply(a: Value, b: Value) -> Value:
    first, second = type(a), type(b)
    if first in NUMBERS and second in NUMBERS:
        return a * b
    if first is Jet or second is Jet:
        return _multiply_jets(a, b)
    if first in FLINT_MATRICES and second in FLINT_MATRICES:
        rows, columns = a.nrows(), b.ncols()
        reserve(rows, columns, in_flint=True)
        METER.spend(1 + rows * columns * a.ncols() // (192 if first is second is fmpq_mat else 32))
        result = a * b if first is second else arb_mat(a) * arb_mat(b)
        return result[0, 0] if rows == columns == 1 else result
    if first in NUMBERS and second in FLINT_MATRICES:
        return arb_mat(b) * a if first is arb else b * a
    if first in FLINT_MATRICES and second in NUMBERS:
        return multiply(b, a)
    (rows, inner), (height, columns) = shape(a), shape(b)
    if rows == inner == 1:
        if height == columns == 1:
            return a.times(b) if first is Polynomial else b.times(a)
        return map_entries(lambda cell: multiply(a, cell), b)
    if height == columns == 1:
        return multiply(b, a)
    left, right = entries(a), entries(b)
    return tabulate(rows, columns, lambda i, j: dot(left[i * inner : (i + 1) * inner], right[j::columns]))


def _multiply_jets(a: Value, b: Value) -> Jet:
    METER.spend(2 * len((a if _rank(a) > _rank(b) else b).coefficients) ** 2)
    if _rank(a) > _rank(b):
        return Jet(a.level, [multiply(part, b) for part in a.coefficients])
    if _rank(a) < _rank(b):
        return Jet(b.level, [multiply(a, part) for part in b.coefficients])
    length = min(len(a.coefficients), len(b.coefficients))
    return Jet(a.level, [dot(a.coefficients[: k + 1], b.coefficients[k::-1]) for k in range(length)])


def total(values: Iterable[Value]) -> Value:
    result = None
    for value in values:
        result = value if result is None else add(result, value)
    return ZERO if result is None else result


def product(values: Iterable[Value]) -> Value:
    result = None
    for value in values:
        result = value if result is None else bounded(multiply(result, value))
    return ONE if result is None else result


def dot(left: Iterable[Value], right: Iterable[Value]) -> Value:
    return total(map(multiply, left, right))


def bounded(value: Value) -> Value:
    """Give up exactness before a rational outgrows the limit."""
    kind = type(value)
    if kind is fmpq:
        bits = value.height_bits()
        if bits > 2048:
            METER.spend(bits // 256)
            return arb(value) if bits > MAX_BITS else value
    elif kind is Jet:
        return value.map(bounded)
    elif kind is Polynomial:
        monomial, coefficient = next(reversed(value.terms.items()))
        METER.spend(len(value.terms) * (coefficient.height_bits() // 256 + len(monomial) // 16))
    elif kind is fmpq_mat:
        bits = max(value[0, 0].height_bits(), value[value.nrows() - 1, value.ncols() - 1].height_bits())
        if bits > 2048:
            METER.spend(bits // 256 * value.nrows() * value.ncols())
            return arb_mat(value) if bits > MAX_BITS else value
    return value


def natural_power(base: Value, exponent: int) -> Value:
    METER.spend(exponent.bit_length())
    result = identity(shape(base)[0])
    while exponent:
        if exponent & 1:
            result = bounded(multiply(result, base))
        exponent >>= 1
        if exponent:
            base = bounded(multiply(base, base))
    return result


def substituted(
    value: Scalar, replace: Callable[[Atom], Scalar | None], known: dict[Atom, Scalar] | None = None
) -> Scalar:
    """Put values for atoms; `None` keeps one, or looks inside it. A factor switched off need not be defined."""
    if type(value) is not Polynomial:
        return value
    values = {} if known is None else known
    parts = []
    METER.spend(2 * len(value.terms))
    for monomial, part in value.terms.items():
        for atom in sorted(monomial, key=is_switch, reverse=True) if len(monomial) > 1 else monomial:
            if atom not in values:
                new = atom.ball if type(atom) is Constant else replace(atom)
                if new is None and isinstance(atom, Built):
                    new = atom.function(*[substituted(argument, replace, values) for argument in atom.arguments])
                values[atom] = atom.polynomial if new is None else new
            part = multiply(part, values[atom])
            if is_switch(atom) and is_zero(part):
                break
        parts.append(part)
    return total(parts)


def is_zero(value: Scalar) -> bool:
    """Whether it is certainly zero."""
    # python-flint 0.9's fmpq.is_zero() is false for zero.
    return not value if type(value) is fmpq else type(value) is arb and bool(value.is_zero())


def sign(value: Scalar) -> int:
    """The sign for certain, or `Undecided`."""
    if type(value) is Jet:
        if leading := sign(value.coefficients[0]):
            return leading
        raise Undecided("a derivative is taken at a point where the function may have a corner")
    if type(value) is Polynomial:
        raise Undecided("the sign of a quantity that varies is needed")
    if value > 0:
        return 1
    if value < 0:
        return -1
    if is_zero(value):
        return 0
    raise Undecided("a number is too close to zero to tell its sign")


def comparison(a: Scalar, b: Scalar) -> int | None:
    """The sign of `a - b`, or `None` where two balls agree to many digits."""
    if type(a) is fmpq and type(b) is fmpq:
        return 0 if a == b else 1 if a > b else -1
    difference = subtract(a, b)
    if type(difference) is not arb or difference.is_zero() or (difference.is_finite() and not difference.contains(0)):
        return sign(difference)
    scale = arb(a).abs_lower().max(arb(b).abs_lower())
    if METER.estimate:
        is_null = is_zero(a) or is_zero(b)  # else two small numbers would agree, whatever their ratio
        close = difference.rad() < (HALF / 8 if is_null else scale / 8 + 2.0**-30)
    else:
        close = difference.rad() < (scale if scale > 0 else arb(2) ** -(ctx.prec // 6)) * arb(2) ** -36
    if not close:
        raise Undecided("the two sides could not be computed accurately enough to compare them")
    return None


def equal(a: Value, b: Value) -> Truth:
    if type(a) is type(b) and type(a) in (fmpq, fmpq_mat):
        return TRUE if a == b else FALSE
    result, failure = TRUE, None
    for left, right in zip(entries(a), entries(b), strict=True):
        try:
            order = comparison(left, right)
        except Undecided as error:
            failure = error
            continue
        if order:
            return FALSE
        if order is None:
            result = LIKELY
    if failure:
        raise failure
    return result


def less(a: Scalar, b: Scalar) -> Truth:
    order = comparison(a, b)
    return UNLIKELY if order is None else Truth.of(order < 0)


def as_integer(value: Scalar) -> int | None:
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else None
    if type(value) is arb and value.is_exact() and value.is_integer() and abs(value) < 1 << 62:
        return int(midpoint(value).p)
    return None


def midpoint(value: Scalar) -> fmpq:
    """A rational in the middle of a ball. Flint would end the process if asked for one with 10^30 digits."""
    if type(value) is fmpq:
        return value
    middle = finite(value).mid()
    if abs(middle) > arb(2) ** MAX_BITS:
        raise Undecided("a number is too large to compute with")
    return ZERO if abs(middle) < arb(2) ** -MAX_BITS else middle.fmpq()


def finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Undecided("a number is too large, or too close to a pole, to compute")
    return ball

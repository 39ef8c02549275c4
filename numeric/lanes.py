"""Four float64 lanes and a fused multiply-add, in Python. `instructions` compiles each to the same bits.

LLVM vectorises a sum only if it may reorder it, which would destroy the error terms that doubled precision tracks. So
the kernels spell out their vectors. Arithmetic takes two numbers or two sets of lanes.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from numeric.inputs import Floats

Lanes: TypeAlias = tuple[float, ...]

# Adding this to a number below 2⁵¹ rounds it to a whole number, which then stands in the low bits.
ROUNDER = 1.5 * 2.0**52
_SPLITTER = 2.0**27 + 1


def load(matrix: Floats, row: int, column: int) -> Lanes:
    return tuple(matrix[row, column : column + 4].tolist())


def gather(matrix: Floats, row: int, column: int) -> Lanes:
    return tuple(matrix[row : row + 4, column].tolist())


def store(matrix: Floats, row: int, column: int, value: Lanes) -> None:
    matrix[row, column : column + 4] = value


def prefetch(matrix: Floats, row: int, column: int) -> None:
    """A hint that this entry will soon be read. It may lie outside the matrix."""


def splat(value: float) -> Lanes:
    return (float(value),) * 4


def total(value: Lanes) -> float:
    return (value[0] + value[2]) + (value[1] + value[3])


def power_of_two(rounded: Lanes) -> Lanes:
    """2ᵏ, given k + ROUNDER, for −1022 ≤ k ≤ 1023."""
    return tuple(math.ldexp(1.0, int(lane - ROUNDER)) for lane in rounded)


def fma(a: Any, b: Any, c: Any) -> Any:
    """a·b + c with one rounding."""
    return tuple(map(_fused, a, b, c)) if type(a) is tuple else _fused(float(a), float(b), float(c))


def _fused(a: float, b: float, c: float) -> float:
    product = a * b
    if 1e-270 < abs(product) < 1e270 and abs(a) + abs(b) + abs(c) < 1e290:
        # Dekker's split into halves, whose products are exact.
        a_high, b_high = a * _SPLITTER, b * _SPLITTER
        a_high, b_high = a_high - (a_high - a), b_high - (b_high - b)
        a_low, b_low = a - a_high, b - b_high
        return math.fsum((c, a_high * b_high, a_high * b_low, a_low * b_high, a_low * b_low))
    if a and b and math.isfinite(product + c):
        return float(Fraction(a) * Fraction(b) + Fraction(c))
    return product + c


def _lanewise(operation: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    return lambda a, b: tuple(map(operation, a, b)) if type(a) is tuple else operation(a, b)


add, subtract, multiply, divide = map(_lanewise, (operator.add, operator.sub, operator.mul, operator.truediv))
lesser, greater = _lanewise(lambda a, b: a if a < b else b), _lanewise(lambda a, b: a if a > b else b)

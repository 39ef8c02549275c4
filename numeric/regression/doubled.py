"""Loops in doubled precision. A number is a pair high + low; an array of them has shape (2, …).

Forming X'X squares the condition number, so in float64 it fails on a cubic in the calendar year. With about 29 digits
in X'X there are enough left, and the data are still read only as a stream.

The products cost four operations each. Entries are at most 1 in size, and a running sum of under 128 products starts
at 384, so it stays between 256 and 512, where float64 is a grid of step 2⁻⁴⁴. To add a·b:

    moved = fma(a, b, high)            # lands on the grid
    low  += fma(a, b, high − moved)    # high − moved is exact, so this is the part of a·b that fell off the grid

With a = b = 1 − 2⁻³⁰, `high` gains 1 − 2⁻²⁹ and `low` gains 2⁻⁶⁰, which a plain sum would have lost.

A tile holds the data transposed, a variable in each row. Its shape is a multiple of (2, 8), padded with zeros.
"""

import math
from typing import Any

import numpy as np

from numeric.inputs import Floats
from numeric.jit import helper, kernel
from numeric.lanes import add, fma, gather, greater, lesser, load, multiply, prefetch, splat, store, subtract, total

# Observations in one running sum: under 128 for each lane, and not a power of two, which would crowd the cache's sets.
RUN = 504
_BIAS = 384.0
_ROWS_AHEAD = 144


@kernel(exact=True)
def find_ranges(block: Floats, bounds: Floats) -> bool:
    """Write each column's least and greatest into `bounds`. Returns whether all is finite."""
    rows, columns = block.shape
    # Short rows do not vectorise, so several are laid end to end.
    flat, period = block.reshape(-1), columns * min(1 + rows // 16, 1 + 256 // columns)
    least, most = np.empty(period), np.empty(period)
    for k in range(period):
        least[k] = most[k] = flat[k]
    finite, whole = 0, len(flat) - len(flat) % (4 * period)
    for start in range(0, whole, 4 * period):
        one, two = flat[start:], flat[start + period :]
        three, four = flat[start + 2 * period :], flat[start + 3 * period :]
        for k in range(period):
            a, b, c, d = one[k], two[k], three[k], four[k]
            least[k] = lesser(lesser(lesser(a, b), lesser(c, d)), least[k])
            most[k] = greater(greater(greater(a, b), greater(c, d)), most[k])
            finite += 4 * (a * 0 + b * 0 + c * 0 + d * 0 == 0)
    for start in range(whole, len(flat), period):
        run = flat[start : start + period]
        for k in range(len(run)):
            least[k], most[k] = lesser(run[k], least[k]), greater(run[k], most[k])
            finite += run[k] * 0 == 0
    for column in range(columns):
        low, high = least[column], most[column]
        for k in range(column, period, columns):
            low, high = lesser(least[k], low), greater(most[k], high)
        bounds[0, column], bounds[1, column] = low, high
    return finite == len(flat)


@kernel(exact=True)
def choose_frame(bounds: Floats, shift: bool, origin: Floats, factor: Floats) -> None:
    """Origins whose subtraction is exact, and powers of two that bring what is left within [−1, 1].

    `bounds` holds the least and greatest of each column, and how far rounding may have moved them.
    """
    factor[0] = 1.0
    for column in range(1, len(origin)):
        least, most = bounds[0, column], bounds[1, column]
        # Sterbenz's lemma: two floats within a factor of two of each other subtract exactly.
        if shift and (0 < most <= 2 * least or 2 * most <= least < 0):
            origin[column] = least + (most - least) / 2
        reach = max(most - origin[column], origin[column] - least) + bounds[2, column]
        factor[column] = math.ldexp(1.0, -max(math.frexp(reach)[1], -1000))


@helper()
def copy_rows(X: Floats, start: Any, rows: int, origin: Floats, factor: Floats, tile: Floats, first: Any) -> None:
    """Write some rows of (X − origin)·factor, transposed, into the tile from its row `first` on.

    Pass a constant as `np.intp`, or numba will compile this again for that value.
    """
    whole, spacing = rows - rows % 8, 8 if X.strides[0] > X.strides[1] else 1
    for row in range(0, whole, 8):
        for column in range(X.shape[1]):
            # Each step uses up a line of the cache, and asks for one that a later step will need.
            prefetch(X, start + row + _ROWS_AHEAD, spacing * column)
            at = first + column
            centre, scale = splat(origin[np.uintp(at)]), splat(factor[np.uintp(at)])
            store(tile, at, row, multiply(subtract(gather(X, start + row, column), centre), scale))
            store(tile, at, row + 4, multiply(subtract(gather(X, start + row + 4, column), centre), scale))
    for row in range(whole, rows):
        for column in range(X.shape[1]):
            at = first + column
            tile[at, row] = (X[start + row, column] - origin[at]) * factor[at]


@helper()
def clear(tile: Floats, start: int, stop: int) -> None:
    """Pad the observations from `start` to `stop` with zeros."""
    for row in range(start, stop):
        for at in range(len(tile)):
            tile[at, row] = 0.0


@helper()
def _fill(X: Floats, start: int, y: Floats, origin: Floats, factor: Floats, tile: Floats) -> None:
    rows = len(y)
    for row in range(rows):
        tile[0, row] = 1.0
    copy_rows(X, start, rows, origin, factor, tile, np.intp(1))
    copy_rows(y, np.intp(0), rows, origin, factor, tile, X.shape[1] + 1)
    clear(tile, rows, (rows + 7) // 8 * 8)


@kernel(exact=True)
def fill(X: Floats, start: int, y: Floats, origin: Floats, factor: Floats, tile: Floats) -> None:
    """Write ones, the rows of X from `start` on that go with y, and y. That has one column or none."""
    _fill(X, start, y, origin, factor, tile)


@kernel(exact=True)
def weigh(tile: Floats, weights: Floats, out: Floats) -> None:
    """Each observation times its weight, exactly."""
    for column in range(tile.shape[0]):
        for row in range(len(weights)):
            product = weights[row] * tile[column, row]
            out[0, column, row] = product
            out[1, column, row] = fma(weights[row], tile[column, row], -product)


@helper()
def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    rounded = add(a, b)
    taken = subtract(rounded, a)
    return rounded, add(subtract(a, subtract(rounded, taken)), subtract(b, taken))


@helper()
def _two_steps(a: Any, b: Any, c: Any, d: Any, high: Any, low: Any) -> tuple[Any, Any]:
    """Add a·b and c·d."""
    first = fma(a, b, high)
    second = fma(c, d, first)
    return second, add(low, add(fma(a, b, subtract(high, first)), fma(c, d, subtract(first, second))))


@helper()
def _flush(gram: Floats, i: int, j: int, high: Any, low: Any) -> None:
    rounded, error = _two_sum(gram[0, i, j], total(subtract(high, splat(_BIAS))))
    gram[0, i, j], gram[1, i, j] = _two_sum(rounded, error + total(low) + gram[1, i, j])


@kernel(exact=True)
def accumulate(left: Floats, right: Floats, gram: Floats) -> None:
    """Add left·right' to the upper triangle of `gram`, for two tiles with entries in [−1, 1]."""
    _accumulate(left, right, left.shape[1], gram)


@kernel(exact=True)
def accumulate_rows(X: Floats, start: int, y: Floats, origin: Floats, factor: Floats, gram: Floats) -> None:
    """`fill` and `accumulate`, a tile at a time."""
    tile = np.zeros((len(origin), min(RUN, (len(y) + 7) // 8 * 8)))
    for first in range(0, len(y), RUN):
        run = y[first : first + RUN]
        _fill(X, start + first, run, origin, factor, tile)
        _accumulate(tile, tile, (len(run) + 7) // 8 * 8, gram)


@helper()
def _accumulate(left: Floats, right: Floats, rows: int, gram: Floats) -> None:
    width = len(left)
    for start in range(0, rows, RUN):
        pairs = min(RUN, rows - start) // 8
        for i in range(0, width, 2):
            for j in range(i, width, 2):
                high0 = high1 = high2 = high3 = splat(_BIAS)
                low0 = low1 = low2 = low3 = splat(0.0)
                for pair in range(pairs):
                    row = start + 8 * pair
                    b, d = load(right, j, row), load(right, j, row + 4)
                    f, h = load(right, j + 1, row), load(right, j + 1, row + 4)
                    a, c = load(left, i, row), load(left, i, row + 4)
                    high0, low0 = _two_steps(a, b, c, d, high0, low0)
                    high1, low1 = _two_steps(a, f, c, h, high1, low1)
                    a, c = load(left, i + 1, row), load(left, i + 1, row + 4)
                    high2, low2 = _two_steps(a, b, c, d, high2, low2)
                    high3, low3 = _two_steps(a, f, c, h, high3, low3)
                _flush(gram, i, j, high0, low0)
                _flush(gram, i, j + 1, high1, low1)
                _flush(gram, i + 1, j, high2, low2)
                _flush(gram, i + 1, j + 1, high3, low3)


@helper()
def _add_product(high: float, low: float, a: float, a_low: float, b: float, b_low: float) -> tuple[float, float]:
    product = a * b
    rounded, error = _two_sum(high, product)
    return _two_sum(rounded, error + low + (fma(a, b, -product) + (a * b_low + a_low * b)))


@helper()
def _add_multiple(matrix: Floats, target: int, source: int, part: slice, a: float, a_low: float) -> None:
    highs, lows = matrix[0, target, part], matrix[1, target, part]
    from_highs, from_lows = matrix[0, source, part], matrix[1, source, part]
    for k in range(len(highs)):
        highs[k], lows[k] = _add_product(highs[k], lows[k], a, a_low, from_highs[k], from_lows[k])


@kernel(exact=True)
def measure(
    gram: Floats, origin: Floats, factor: Floats, relative: float, absolute: float, lengths: Floats, noise: Floats
) -> None:
    """Each row's length, and its noise: `relative` to that length, and `absolute` to its length before the shift."""
    for j in range(len(lengths)):
        lengths[j] = math.sqrt(gram[0, j, j])
        noise[j] = relative * lengths[j] + absolute * lengths[0] * abs(origin[j] * factor[j])


@kernel(exact=True)
def at_zero(combinations: Floats, origin: Floats, factor: Floats, out: Floats, column: int) -> None:
    """Write into a column of `out` each combination's value where the data, before their shift, are zero."""
    for k in range(combinations.shape[1]):
        high, low = combinations[0, k, 0], combinations[1, k, 0]
        for j in range(1, len(origin)):
            point = -origin[j] * factor[j]
            high, low = _add_product(high, low, point, 0.0, combinations[0, k, j], combinations[1, k, j])
        out[k, column] = high


@kernel(exact=True)
def eliminate(gram: Floats, noise: Floats, combinations: Floats, pivots: Floats) -> int:
    """Regress each column on those before it, given the upper triangle of their cross-products, which is overwritten.

    Row j of `combinations` (zero on entry) becomes the weights (−c, 1, 0…) that leave column j's residual, and
    pivots[j] that residual's sum of squares. Returns the first column whose residual is no longer than the `noise` of
    the columns that it combines, and stops there; or the number of columns if there is none.
    """
    size = len(pivots)
    for k in range(size):
        combinations[0, k, k] = 1.0
        pivot, pivot_low = gram[0, k, k], gram[1, k, k]
        pivots[k] = pivot
        floor = 0.0
        for j in range(k + 1):
            floor += abs(combinations[0, k, j]) * noise[j]
        if not pivot > floor * floor:
            return k
        for i in range(k + 1, size):
            a = -gram[0, k, i] / pivot
            a_low = -(fma(a, pivot, gram[0, k, i]) + gram[1, k, i] + a * pivot_low) / pivot
            _add_multiple(gram, i, k, slice(i, size), a, a_low)
            _add_multiple(combinations, i, k, slice(0, k + 1), a, a_low)
    return size


@kernel(exact=True)
def read_off(
    combinations: Floats, pivots: Floats, lengths: Floats, coefficients: Floats, units: Floats, unit: float, out: Floats
) -> float:
    """Write the fit's coefficients, and their standard errors at σ = 1, as the rows of `out`, in the user's units.

    Returns the summed length of the terms that make up the residual.
    """
    last = len(pivots) - 1
    for j in range(len(units)):
        variance = 0.0
        for k in range(last):
            variance += coefficients[k, j] * coefficients[k, j] / pivots[k]
        out[0, j] = 0.0 - coefficients[last, j] * (units[j] * unit)
        out[1, j] = math.sqrt(variance) * abs(units[j] * unit)
    size = 0.0
    for j in range(last + 1):
        size += abs(combinations[0, last, j]) * lengths[j]
    return size


@kernel(exact=True)
def combine(combinations: Floats, tile: Floats, out: Floats) -> None:
    """out = combinations·tile, each entry summed in doubled precision and rounded once."""
    for k in range(combinations.shape[1]):
        width = combinations.shape[2]
        while width and combinations[0, k, width - 1] == 0:
            width -= 1
        for row in range(0, tile.shape[1], 4):
            high = low = zero = splat(0.0)
            for j in range(width):
                value, weight = load(tile, j, row), splat(combinations[0, k, j])
                product = multiply(value, weight)
                high, error = _two_sum(high, product)
                rest = fma(value, splat(combinations[1, k, j]), fma(value, weight, subtract(zero, product)))
                low = add(low, add(error, rest))
            store(out, k, row, add(high, low))

"""The logistic log-likelihood and its derivatives, in one pass over tiles that fit in the first cache."""

import math

import numpy as np

from numeric.inputs import Floats
from numeric.jit import helper, kernel
from numeric.lanes import (
    ROUNDER,
    Lanes,
    add,
    divide,
    fma,
    greater,
    lesser,
    load,
    multiply,
    power_of_two,
    splat,
    store,
    subtract,
    total,
)
from numeric.regression.doubled import clear, copy_rows

_TILE_ROWS = 144
# ln 2 in two parts, so that a multiple of it is subtracted without rounding.
_LN2, _LN2_REST = math.log(2), 2.3190468138462996e-17
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
# The rows of `work`. The last three hold weighted rows of the tile.
_SIGN, _LOGIT, _RESIDUAL, _WEIGHT, _SCRATCH = range(5)


@kernel(exact=True)
def add_likelihood(
    X: Floats,
    start: int,
    signs: Floats,
    origin: Floats,
    factor: Floats,
    beta: Floats,
    gradient: Floats,
    information: Floats,
) -> float:
    """The log-likelihood of the rows of X from `start` on, whose classes are the `signs` ±1.

    `beta` is for a row of ones and then (X − origin)·factor. The derivatives are added to `gradient` and, unless it is
    empty, to the upper triangle of `information`, which has two rows and columns to spare.
    """
    tile, work = np.zeros((len(beta), _TILE_ROWS)), np.zeros((_SCRATCH + 3, _TILE_ROWS))
    loglik = 0.0
    for first in range(0, len(signs), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(signs) - first)
        padded = (rows + 15) // 16 * 16
        for row in range(rows):
            tile[0, row], work[_SIGN, row] = 1.0, signs[np.uintp(first + row)]
        copy_rows(X, start + first, rows, origin, factor, tile, np.intp(1))
        clear(tile, rows, padded)
        clear(work, rows, padded)
        _find_logits(tile, padded, beta, work)
        loglik += _weigh(work, padded)
        _add_gradient(tile, padded, work, gradient)
        if len(information):
            _add_information(tile, padded, work, information)
    return loglik


@helper()
def _find_logits(tile: Floats, rows: int, beta: Floats, work: Floats) -> None:
    for row in range(0, rows, 16):
        a = b = c = d = splat(0.0)
        for j in range(len(beta)):
            slope = splat(beta[j])
            a, b = fma(slope, load(tile, j, row), a), fma(slope, load(tile, j, row + 4), b)
            c, d = fma(slope, load(tile, j, row + 8), c), fma(slope, load(tile, j, row + 12), d)
        store(work, _LOGIT, row, a)
        store(work, _LOGIT, row + 4, b)
        store(work, _LOGIT, row + 8, c)
        store(work, _LOGIT, row + 12, d)


@helper()
def _exp(x: Lanes) -> Lanes:
    """eˣ = 2ᵏ·eʳ with |r| ≤ ½·ln 2, for x ≤ 0. Below the range of normal floats it stays at their least."""
    x = greater(x, splat(-708.0))
    rounded = fma(x, splat(1 / _LN2), splat(ROUNDER))
    k = subtract(rounded, splat(ROUNDER))
    r = fma(k, splat(-_LN2_REST), fma(k, splat(-_LN2), x))
    # Odd and even powers make two short chains of operations, which run side by side.
    square, odd, even = multiply(r, r), splat(_TAYLOR[0]), splat(_TAYLOR[1])
    for place in range(2, len(_TAYLOR), 2):
        odd, even = fma(odd, square, splat(_TAYLOR[place])), fma(even, square, splat(_TAYLOR[place + 1]))
    result: Lanes = multiply(fma(odd, r, even), power_of_two(rounded))
    return result


@helper()
def _weigh(work: Floats, rows: int) -> float:
    """Write y − p and p(1 − p), and return the log-likelihood."""
    zero, one = splat(0.0), splat(1.0)
    misses, product = zero, one
    for row in range(0, rows, 4):
        logit = load(work, _LOGIT, row)
        store(work, _WEIGHT, row, _exp(lesser(logit, subtract(zero, logit))))
    for row in range(0, rows, 4):
        sign, odds = load(work, _SIGN, row), load(work, _WEIGHT, row)
        margin = multiply(sign, load(work, _LOGIT, row))
        likelier = divide(one, add(one, odds))
        store(work, _WEIGHT, row, multiply(multiply(odds, likelier), likelier))
        # y − p comes from the smaller of p and 1 − p where it is small, so it does not cancel.
        is_miss = lesser(multiply(margin, splat(-1e30)), one)
        store(work, _RESIDUAL, row, multiply(multiply(sign, likelier), greater(odds, is_miss)))
        misses = add(misses, lesser(zero, margin))
        # One logarithm serves the whole tile, as each factor is at most 2. The padding has a sign of 0.
        product = multiply(product, fma(multiply(sign, sign), odds, one))
    store(work, _SCRATCH, 0, product)
    return total(misses) - math.log(work[_SCRATCH, 0] * work[_SCRATCH, 1] * work[_SCRATCH, 2] * work[_SCRATCH, 3])


@helper()
def _add_gradient(tile: Floats, rows: int, work: Floats, gradient: Floats) -> None:
    for j in range(len(gradient)):
        a = b = splat(0.0)
        for pair in range(rows // 8):
            row = 8 * pair
            a = fma(load(work, _RESIDUAL, row), load(tile, j, row), a)
            b = fma(load(work, _RESIDUAL, row + 4), load(tile, j, row + 4), b)
        gradient[j] += total(add(a, b))


@helper()
def _add_information(tile: Floats, rows: int, work: Floats, information: Floats) -> None:
    """tile·diag(p(1 − p))·tile', three rows by three. With few terms this is quicker than `syrk`."""
    terms, last = len(tile), len(tile) - 1
    for i in range(0, terms, 3):
        for k in range(3):
            for row in range(0, rows, 4):
                store(work, _SCRATCH + k, row, multiply(load(work, _WEIGHT, row), load(tile, min(i + k, last), row)))
        for j in range(i, terms, 3):
            j1, j2 = min(j + 1, last), min(j + 2, last)
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = splat(0.0)
            for quad in range(rows // 4):
                row = 4 * quad
                a, b, c = load(tile, j, row), load(tile, j1, row), load(tile, j2, row)
                weighted = load(work, _SCRATCH, row)
                s0, s1, s2 = fma(weighted, a, s0), fma(weighted, b, s1), fma(weighted, c, s2)
                weighted = load(work, _SCRATCH + 1, row)
                s3, s4, s5 = fma(weighted, a, s3), fma(weighted, b, s4), fma(weighted, c, s5)
                weighted = load(work, _SCRATCH + 2, row)
                s6, s7, s8 = fma(weighted, a, s6), fma(weighted, b, s7), fma(weighted, c, s8)
            sums = total(s0), total(s1), total(s2), total(s3), total(s4), total(s5), total(s6), total(s7), total(s8)
            for k in range(9):
                information[np.uintp(i + k // 3), np.uintp(j + k % 3)] += sums[k]

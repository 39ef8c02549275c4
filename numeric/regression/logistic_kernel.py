"""The logistic log-likelihood and its derivatives over one tile, compiled."""

import math

from numeric.inputs import Floats
from numeric.jit import compiled
from numeric.regression.lanes import fma, load, multiply, splat, store, total


@compiled()
def score(tile: Floats, signs: Floats, beta: Floats, work: Floats, gradient: Floats) -> float:
    """Add to `gradient` and return the log-likelihood. `signs` is ±1 by class. Leaves p(1 − p) in work[0]."""
    rows = tile.shape[1]
    for row in range(0, rows, 8):
        first = second = splat(0.0)
        for j in range(len(beta)):
            first = fma(splat(beta[j]), load(tile, j, row), first)
            second = fma(splat(beta[j]), load(tile, j, row + 4), second)
        store(work, 0, row, first)
        store(work, 0, row + 4, second)
    loglik, product = 0.0, 1.0
    for row in range(len(signs)):
        work[1, row] = math.exp(-abs(work[0, row]))
    for row in range(len(signs)):
        margin, odds = signs[row] * work[0, row], work[1, row]
        likelier = 1 / (1 + odds)
        work[0, row] = odds * likelier * likelier
        # y − p from the smaller of p and 1 − p where it is small, so it does not cancel. The maximum avoids a branch.
        work[1, row] = signs[row] * likelier * max(odds, 1.0 * (margin < 0))
        loglik += (margin - abs(margin)) / 2
        # One logarithm for many rows: each factor is at most 2.
        product *= 1 + odds
        if product > 1e300:
            loglik, product = loglik - math.log(product), 1.0
    for row in range(len(signs), rows):
        work[0, row] = work[1, row] = 0.0
    for j in range(len(beta)):
        first = second = splat(0.0)
        for row in range(0, rows, 8):
            first = fma(load(work, 1, row), load(tile, j, row), first)
            second = fma(load(work, 1, row + 4), load(tile, j, row + 4), second)
        gradient[j] += total(first) + total(second)
    return loglik - math.log(product)


@compiled()
def curvature(tile: Floats, terms: int, work: Floats, information: Floats) -> None:
    """Add tile·diag(work[0])·tile' to the upper triangle of `information`, which has three rows and columns to spare.

    With few terms this is quicker than `syrk`. `work` has five rows.
    """
    rows, last = tile.shape[1], terms - 1
    for i in range(0, terms, 3):
        for k in range(3):
            for row in range(0, rows, 4):
                store(work, 2 + k, row, multiply(load(work, 0, row), load(tile, min(i + k, last), row)))
        for j in range(i, terms, 3):
            j1, j2 = min(j + 1, last), min(j + 2, last)
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = splat(0.0)
            for quad in range(rows // 4):
                row = 4 * quad
                a, b, c = load(tile, j, row), load(tile, j1, row), load(tile, j2, row)
                weighted = load(work, 2, row)
                s0, s1, s2 = fma(weighted, a, s0), fma(weighted, b, s1), fma(weighted, c, s2)
                weighted = load(work, 3, row)
                s3, s4, s5 = fma(weighted, a, s3), fma(weighted, b, s4), fma(weighted, c, s5)
                weighted = load(work, 4, row)
                s6, s7, s8 = fma(weighted, a, s6), fma(weighted, b, s7), fma(weighted, c, s8)
            sums = total(s0), total(s1), total(s2), total(s3), total(s4), total(s5), total(s6), total(s7), total(s8)
            for k in range(9):
                information[i + k // 3, j + k % 3] += sums[k]

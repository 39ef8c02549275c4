"""Gram–Schmidt on a design's cross-products: each column regressed on those before it, the response last.

For ones, x = (0, 1, 2) and y = (1, 3, 2), the rows of `combinations` and their residuals are

    ones              (   1,    0, 0)    ( 1,   1,  1  )    sum of squares 3
    x − 1             (  −1,    1, 0)    (−1,   0,  1  )                   2
    y − 1.5 − 0.5·x   (−1.5, −0.5, 1)    (−0.5, 1, −0.5)                   1.5

The last row is the fit. The others are an orthogonal basis of the columns, in which leverage, variances and tests are
sums of squares that cannot cancel. A residual no longer than its terms' rounding errors marks a collinear column.
"""

from typing import NamedTuple

import numpy as np

from numeric.errors import CollinearError
from numeric.inputs import Floats
from numeric.regression import doubled
from numeric.regression.design import INTERCEPT, Design

# The square root of the cross-products' accuracy, with a margin. It also covers data saved with 15 digits.
RESOLUTION = 1e-13
_ROUNDING = 2 * float(np.finfo(np.float64).eps)
_NEGLIGIBLE = 1e-6
_SINGLE_ROUNDING = float(np.finfo(np.float32).eps)


class FitBasis(NamedTuple):
    """Doubled `combinations` of a tile's rows, their residual sums of squares, and the lengths of the rows.

    `projections` are the products of the response with the basis vectors. A row that is no part of the model has
    an infinite pivot, which gives it no weight.
    """

    combinations: Floats
    pivots: Floats
    projections: Floats
    lengths: Floats


def orthogonalise(design: Design, gram: Floats, penalty: float = 0.0) -> FitBasis:
    """Raises for collinear columns. With a ridge `penalty`, only if that is too small to settle them."""
    last, absent = design.response, design.absent
    gram = gram.copy()
    if absent is not None:
        gram[:, absent, :] = gram[:, :, absent] = 0
        gram[0, absent, absent] = 1
    if penalty:
        slopes = np.arange(1, last)
        extra = penalty * design.factor[slopes] * design.factor[slopes]
        gram[:, slopes, slopes] = doubled_sum(gram[:, slopes, slopes], extra)
    relative, absolute, dtype = RESOLUTION, 0.0, design.X.values.dtype
    if not penalty and dtype.kind == "f" and dtype.itemsize <= 8:
        # The columns were rounded at their full size, before they were shifted.
        relative, absolute = RESOLUTION if dtype.itemsize >= 8 else _SINGLE_ROUNDING, _ROUNDING
    lengths, noise = np.empty(len(design.origin)), np.empty(len(design.origin))
    doubled.measure(gram, design.origin, design.factor, relative, absolute, lengths, noise)
    if absent is not None:
        noise[absent] = 0
    combinations, pivots = np.zeros(gram.shape), np.zeros(last + 1)
    stopped = doubled.eliminate(gram, noise, combinations, pivots)
    if stopped < last:
        raise CollinearError(_describe(design, stopped, combinations[0, stopped], lengths, noise, penalty))
    if absent is not None:
        pivots[absent] = np.inf
    return FitBasis(combinations, pivots, gram[0, :last, last], lengths)


def last_pivot(gram: Floats, order: list[int]) -> float:
    """The residual sum of squares of the last of some tile rows on the others."""
    chosen, pivots = np.ascontiguousarray(symmetric(gram)[:, order][:, :, order]), np.zeros(len(order))
    doubled.eliminate(chosen, np.zeros(len(order)), np.zeros(chosen.shape), pivots)
    return float(pivots[-1])


def symmetric(upper: Floats) -> Floats:
    """A doubled matrix from its upper triangle."""
    return np.triu(upper) + np.triu(upper, 1).transpose(0, 2, 1)


def doubled_sum(pairs: Floats, values: Floats) -> Floats:
    high, error = _two_sum(pairs[0], values)
    return np.array(_two_sum(high, error + pairs[1]))


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    rounded = a + b
    taken = rounded - a
    return rounded, (a - (rounded - taken)) + (b - taken)


def _describe(design: Design, row: int, weights: Floats, lengths: Floats, noise: Floats, penalty: float) -> str:
    name, shares = design.X.names[row - 1], np.abs(weights) * lengths
    negligible = max(_NEGLIGIBLE * shares.max(), np.abs(weights) @ noise)
    if partners := [design.X.names[j - 1] for j in range(1, row) if shares[j] > negligible]:
        listed = ", ".join(map(repr, partners[:8])) + (", …" if len(partners) > 8 else "")
        offsets = weights * design.origin * design.factor
        size = np.abs(offsets).sum() + shares.max() / lengths[0]
        constant = " and a constant" if abs(weights[0] - offsets.sum()) > _NEGLIGIBLE * size else ""
        remedy = f"the penalty {penalty:g} is too small to tell them apart" if penalty else "drop one of them"
        return f"column {name!r} is collinear with {listed}{constant}; {remedy}"
    if not design.shifted or (shares.max() == 0 and design.origin[row] == 0):
        return f"column {name!r} is all zero, which is collinear with anything; drop it"
    if design.constant is not None:
        return f"column {name!r} is constant, so it is collinear with {design.X.names[design.constant]!r}; drop it"
    return f"column {name!r} is constant, so it is collinear with the {INTERCEPT}; drop it, or pass intercept=False"

"""Ridge regression: minimise RSS + λ‖β‖², with the intercept unpenalised and the columns as they are.

A path solves (X'X + λI)β = X'y for each λ by the cheapest means that keeps about ten digits: one eigendecomposition for
all penalties; a Cholesky factor for each, which does not mind the columns' units; or doubled precision, which does not
mind near-collinear columns either. A single fit always takes the last.
"""

import math

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from numeric.errors import CollinearError
from numeric.gram import Gram, centred_copy, centred_gram
from numeric.inputs import Data, Floats, Table, as_number
from numeric.regression.basis import orthogonalise
from numeric.regression.design import make_design
from numeric.regression.penalised_fit import GRID_SIZE, Anchor, PenalisedFit, PenaltyPath, as_penalties
from numeric.regression.sample import Missing, Sample, read_sample
from numeric.regression.weighting import Weighting

_MAX_CONDITION = 1e5


def ridge(X: Data, y: Data, lam: float, intercept: bool = True, *, missing: Missing = "raise") -> PenalisedFit:
    """To penalise the intercept too, put a column of ones in X and pass `intercept=False`.

    >>> ridge([1, 2], [1, 2], 5, intercept=False).coef
    array([0.5])
    """
    lams = np.array([as_number(lam, "lam", low=0)])
    return solve_ridge(read_sample(X, y, intercept, missing), lams, intercept, exact=True)[0]


def ridge_path(
    X: Data, y: Data, lams: Data = None, intercept: bool = True, *, missing: Missing = "raise"
) -> PenaltyPath:
    """Ridge at each of `lams`; by default at 100 that run from nearly no slope to nearly no shrinkage."""
    penalties = None if lams is None else as_penalties(lams)
    return solve_ridge(read_sample(X, y, intercept, missing), penalties, intercept, exact=False)


def solve_ridge(sample: Sample, lams: Floats | None, intercept: bool, *, exact: bool) -> PenaltyPath:
    X, y = sample.X, sample.y
    if X.columns > X.rows - intercept:
        return _wide_path(sample, lams, intercept, exact)
    if exact and lams is not None:
        coef, means = _doubled(X, y, lams, intercept)
        anchor = Anchor.of(sample, intercept, means)
    else:
        gram = centred_gram(X, y, centre=intercept)
        lams = _grid(np.sqrt(np.diag(gram.products)[:-1]) * gram.scale[:-1]) if lams is None else lams
        anchor = Anchor.of(sample, intercept, gram.mean)
        slopes, solved = _from_gram(gram, lams, X.rows)
        coef = anchor.with_intercept(slopes)
        if not solved.all():
            coef[~solved] = _doubled(X, y, lams[~solved], intercept)[0]
    return PenaltyPath(anchor.names, coef, lams, 0.0, _anchor=anchor)


def _grid(lengths: Floats) -> Floats:
    squares = lengths[lengths > 0] ** 2 if lengths.any() else np.ones(1)
    return np.geomspace(100 * squares.sum(), 1e-4 * squares.min(), GRID_SIZE)


def _from_gram(gram: Gram, lams: Floats, rows: int) -> tuple[Floats, np.ndarray]:
    """The slopes for those penalties where float64 is enough, and which they are."""
    products, targets, scale = gram.products[:-1, :-1], gram.products[:-1, -1], gram.scale[:-1]
    slopes, solved = np.zeros((len(lams), len(targets))), np.zeros(len(lams), dtype=bool)
    squares = np.diag(products)
    # Rounding the data costs about rows·√condition roundings, and the cross-products should cost no more.
    limit = min(_MAX_CONDITION, (4 * rows) ** 2)
    if np.all(scale == 1) and squares.max() <= limit * squares.min():
        values, vectors = np.linalg.eigh(products)
        solved = (lams > 0) & (values[-1] + lams <= limit * (values[0] + lams))
        slopes[solved] = (targets @ vectors / (values + lams[solved, None])) @ vectors.T
    for index in np.flatnonzero(~solved & (lams > 0)):
        lengths = np.hypot(np.sqrt(squares), math.sqrt(lams[index]) / scale)
        matrix = products / lengths / lengths[:, None]
        np.fill_diagonal(matrix, 1)
        factor, failed = lapack.dpotrf(matrix)
        # LAPACK's estimate is in the 1-norm. The size of the inverse alone tells how far rounding can grow.
        if not failed and lapack.dpocon(factor, 1.0)[0] * limit >= 1:
            slopes[index] = lapack.dpotrs(factor, targets / lengths)[0] / lengths / scale
            solved[index] = True
    return slopes * gram.scale[-1], solved


def _doubled(X: Table, y: Table, lams: Floats, intercept: bool) -> tuple[Floats, Floats]:
    """The coefficients, and the means of X and y."""
    design = make_design(X, y, intercept, find_constant=False).for_penalty(lams.max())
    last = design.response
    gram = Weighting().gram(design)
    fits = [design.coefficients(orthogonalise(design, gram, lam).combinations[:, last : last + 1]) for lam in lams]
    means = (design.origin + gram[0, 0] / X.rows / design.factor)[1 : last + 1]
    return 0.0 - np.concatenate(fits) * (design.units / design.factor[last]), means * intercept


def _wide_path(sample: Sample, lams: Floats | None, intercept: bool, exact: bool) -> PenaltyPath:
    """The slopes lie in the span of the rows, so in a basis of that span the problem is square."""
    X, y = sample.X, sample.y
    if lams is not None and not lams.all():
        raise CollinearError(f"the {X.columns} columns of X are collinear in {X.rows} rows, so λ must be positive")
    (rows, means), (response, level) = centred_copy(X, intercept), centred_copy(y, intercept)
    anchor = Anchor.of(sample, intercept, np.append(means, level))
    if intercept:
        # Centred rows sum to zero. A reflection takes that dependence out and keeps all cross-products.
        rows, response = (part[1:] - part[0] / (1 + math.sqrt(X.rows)) for part in (rows, response))
    sizes = np.abs(rows).max(axis=0, initial=0)
    lams = _grid(sizes * math.sqrt(X.rows)) if lams is None else lams
    slopes = np.zeros((len(lams), X.columns))
    if sizes.any():
        # With the largest columns first and with pivoting, QR keeps each column's accuracy whatever its units.
        order = np.argsort(-sizes)[: np.count_nonzero(sizes)]
        span, triangle, pivots = linalg.qr(rows[:, order].T, mode="economic", pivoting=True)
        try:
            square = solve_ridge(read_sample(triangle.T, response[pivots], False, "raise"), lams, False, exact=exact)
        except CollinearError:
            raise CollinearError(
                f"rows of X are collinear, and λ = {lams.min():g} is too small to settle that"
            ) from None
        slopes[:, order] = square.coef @ span.T
    return PenaltyPath(anchor.names, anchor.with_intercept(slopes), lams, 0.0, _anchor=anchor)

"""Ordinary, weighted and generalised least squares."""

import math

import numpy as np

from numeric.errors import ShapeError
from numeric.inputs import Data, Floats, as_table
from numeric.regression import doubled
from numeric.regression.basis import RESOLUTION, last_pivot, orthogonalise
from numeric.regression.design import Design, make_design
from numeric.regression.linear_fit import LinearFit
from numeric.regression.sample import Missing, Sample, read_sample
from numeric.regression.solution import TileSolution
from numeric.regression.weighting import Covariance, Weighting, Weights, as_weights

# Residuals shorter than this, relative to the terms that they are made of, are summed again from the data.
_CANCELS = 1e-6
# Below this they are the doubled arithmetic's own error, and the fit is exact.
_EXACT = 1e-24


def ols(X: Data, y: Data, intercept: bool = True, *, missing: Missing = "raise") -> LinearFit:
    """Least squares, with inference for uncorrelated errors of one variance. The intercept comes first in `coef`.

    >>> ols([0, 1, 2], [1, 3, 2]).coef
    array([1.5, 0.5])
    """
    return _fit(_inferable_design(read_sample(X, y, intercept, missing), intercept), Weighting())


def wls(X: Data, y: Data, weights: Data, intercept: bool = True, *, missing: Missing = "raise") -> LinearFit:
    """Least squares for errors whose variances are proportional to 1/weights."""
    sample = read_sample(X, y, intercept, missing, weights=weights)
    return _fit(_inferable_design(sample, intercept), Weights(sample.weights))


def gls(X: Data, y: Data, covariance: Data, intercept: bool = True, *, missing: Missing = "raise") -> LinearFit:
    """Least squares for errors whose covariance is proportional to the given matrix, or diagonal given as a vector."""
    if as_table(covariance, "covariance").columns == 1:
        sample = read_sample(X, y, intercept, missing, covariance=covariance)
        variances = as_weights(sample.weights, "variances")
        return _fit(_inferable_design(sample, intercept), Weights(1 / variances))
    design = _inferable_design(read_sample(X, y, intercept, missing), intercept)
    # Whitening rounds, which could hide that columns are collinear.
    orthogonalise(design, Weighting().gram(design))
    return _fit(design, Covariance(covariance, design))


def _inferable_design(sample: Sample, intercept: bool) -> Design:
    rows, terms = sample.X.rows, sample.X.columns + intercept
    if rows <= terms:
        raise ShapeError(
            f"X has {rows} rows, but {terms} coefficients and an error variance need at least {terms + 1}; "
            "ridge and lasso can fit fewer"
        )
    return make_design(sample.X, sample.y, intercept, sample.layout)


def _fit(design: Design, weighting: Weighting) -> LinearFit:
    gram = weighting.gram(design)
    basis = orthogonalise(design, gram)
    last, units, coefficients = design.response, design.units, design.coefficients(basis.combinations)
    rows, terms, unit = design.X.rows, len(units), 1 / design.factor.item(last)
    out = np.empty((2, terms))
    size = doubled.read_off(basis.combinations, basis.pivots, basis.lengths, coefficients, units, unit, out)
    coef, unit_se = out[0], out[1]
    sse = basis.pivots.item(last)
    if sse <= (_CANCELS * size) ** 2:
        passes = weighting.whitened(design, basis.combinations[:, last : last + 1])
        sse = math.fsum(float(np.square(residuals).sum()) for _, residuals in passes)
        sse = 0.0 if sse <= (_EXACT * size) ** 2 else sse
    if sse == 0:
        coef[np.abs(coef) <= _EXACT * size * unit_se] = 0
    centred = design.shifted or _spans_constant(design, gram)
    sigma = math.sqrt(sse / (rows - terms))
    return LinearFit(
        design.names,
        coef,
        unit_se * sigma,
        sigma * unit * weighting.unit,
        rows,
        terms - centred,
        rows - terms,
        "classical",
        _solution=TileSolution(design, weighting, gram, basis, coefficients, sse, centred),
    )


def _spans_constant(design: Design, gram: Floats) -> bool:
    """As a full set of dummies does. Then R² and the F test are about the mean, as they are with an intercept."""
    return bool(last_pivot(gram, [*range(1, design.response), 0]) <= (10 * RESOLUTION) ** 2 * gram[0, 0, 0])

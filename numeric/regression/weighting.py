"""What is assumed of the errors: equal variances (OLS), known weights (WLS) or a known covariance (GLS)."""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy.linalg import lapack, solve_triangular

from numeric.errors import DegenerateError, InputError, ShapeError
from numeric.inputs import Data, Floats, as_vector
from numeric.moments import as_symmetric
from numeric.regression import doubled
from numeric.regression.basis import doubled_sum
from numeric.regression.design import Design, combine
from numeric.threads import is_one_chunk, over_rows


class Weighting:
    """Equal variances. Whitened values are in multiples of `unit`, which keeps them within [−1, 1]."""

    title = "Ordinary least squares"
    unit = 1.0
    log_determinant = 0.0
    whole = False

    def gram(self, design: Design) -> Floats:
        """The upper triangle of the weighted cross-products of a tile's rows, in doubled precision."""

        def of_chunk(part: slice) -> Floats:
            gram = _empty_gram(design)
            for block in design.blocks(part):
                doubled.accumulate_rows(*block, gram)
            return gram

        if is_one_chunk(design.X.rows, len(design.origin)):
            return of_chunk(slice(0, design.X.rows))
        chunks = over_rows(of_chunk, design.X.rows, len(design.origin))
        return reduce(lambda gram, more: doubled_sum(doubled_sum(gram, more[0]), more[1]), chunks)

    def whitened(self, design: Design, combinations: Floats) -> Iterator[tuple[slice, Floats]]:
        """Combinations of a tile's rows over all the data, in the space where errors are uncorrelated and alike."""
        for part, tile in design.tiles(whole=self.whole):
            yield part, self._whiten(part, combine(combinations, tile)[:, : part.stop - part.start])

    def _whiten(self, part: slice, values: Floats) -> Floats:
        return values


class Weights(Weighting):
    title = "Weighted least squares"

    def __init__(self, weights: Data) -> None:
        values = as_weights(weights)
        exponent = (math.frexp(values.max())[1] + 1) // 2
        self.unit = math.ldexp(1.0, exponent)
        self.weights = np.ldexp(values, -2 * exponent)
        self.log_determinant = -float(np.log(values).sum())

    def gram(self, design: Design) -> Floats:
        gram = _empty_gram(design)
        for part, tile in design.tiles():
            weighted = np.zeros((2, *tile.shape))
            doubled.weigh(tile, self.weights[part], weighted)
            for half in weighted:
                doubled.accumulate(half, tile, gram)
        return gram

    def _whiten(self, part: slice, values: Floats) -> Floats:
        return values * np.sqrt(self.weights[part])


class Covariance(Weighting):
    title = "Generalised least squares"
    whole = True

    def __init__(self, covariance: Data, design: Design) -> None:
        matrix, rows = as_symmetric(covariance, "covariance"), design.X.rows
        if len(matrix) != (given := rows + len(design.layout.dropped)):
            raise ShapeError(f"X has {given} rows, but covariance has shape {matrix.shape}")
        matrix = design.layout.kept(design.layout.kept(matrix).T)
        self.lower, failed = lapack.dpotrf(matrix, lower=True)
        if not failed:
            dependent = np.diag(self.lower) ** 2 <= rows * np.finfo(float).eps * np.diag(matrix)
            failed = int(dependent.argmax()) + 1 if dependent.any() else 0
        if failed:
            raise DegenerateError(f"covariance is not positive definite, from row {failed - 1} on")
        self.log_determinant = 2 * float(np.log(np.diag(self.lower)).sum())
        ((part, tile),) = design.tiles(whole=True)
        self.unit = math.ldexp(1.0, math.frexp(np.abs(self._whiten(part, tile[:, :rows])).max())[1])

    def gram(self, design: Design) -> Floats:
        gram, ((part, tile),) = _empty_gram(design), design.tiles(whole=True)
        tile[:, part] = self._whiten(part, tile[:, part])
        doubled.accumulate(tile, tile, gram)
        return gram

    def _whiten(self, part: slice, values: Floats) -> Floats:
        return np.asarray(solve_triangular(self.lower, values.T, lower=True).T / self.unit, dtype=np.float64)


def as_weights(weights: Data, argument: str = "weights") -> Floats:
    values = as_vector(weights, argument)
    if values.min() <= 0:
        row = int(np.argmax(values <= 0))
        raise InputError(f"{argument} must be positive, but row {row} has {values[row]:g}")
    return values


def _empty_gram(design: Design) -> Floats:
    return np.zeros((2, len(design.origin), len(design.origin)))

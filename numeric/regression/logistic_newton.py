"""Newton's method for the logistic likelihood, less λ‖β‖²/2.

A large fit starts from the fit of a sixteenth of its rows, and reuses the information matrix while that is accurate
enough, so it reads the data about four times. Nearly collinear columns are first replaced by an orthogonal basis,
computed in doubled precision. With separated classes the steps never shrink, so a fit that is slow, or whose
information is singular, is tested for separation.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_triangular

from numeric.errors import ConvergenceError
from numeric.inputs import Floats, as_table
from numeric.regression.basis import orthogonalise
from numeric.regression.design import Design, combine, make_design
from numeric.regression.logistic_kernel import add_likelihood
from numeric.regression.separation import require_no_separating_column, separating_direction, separation_error
from numeric.regression.weighting import Weighting
from numeric.threads import over_rows

_SAMPLE_SHARE = 16
_SAMPLE_ROWS_PER_TERM = 100
_MAX_CONDITION = 1e5
_SINGULAR = 1e12
_TOLERANCE = 1e-10
# A last step of this size leaves an error far below that of sampling the rows.
_PILOT_TOLERANCE = 1e-2
_USUAL_STEPS = 12
_MAX_STEPS = 500


@dataclass(frozen=True)
class Coordinates:
    """The terms that the fit works with: rows of a tile, or doubled `combinations` of them."""

    design: Design
    combinations: Floats | None
    lam: float

    @property
    def count(self) -> int:
        return len(self.design.names)

    def of(self, tile: Floats) -> Floats:
        """A tile whose first `count` rows are the terms."""
        if self.combinations is not None:
            return combine(self.combinations, tile)
        return tile if self.design.intercept else tile[1:] if self.design.absent == 0 else tile[self.design.used]

    def directions(self) -> Floats:
        """The matrix that takes coefficients of the terms to those of the user's columns."""
        return self.design.coefficients(self._doubled()).T * self.design.units[:, None]

    def penalty_root(self) -> Floats:
        """R with |R·beta|² = λ‖slopes‖². It has no rows if there is no penalty."""
        return (
            math.sqrt(self.lam) * self.directions()[self.design.intercept :] if self.lam else np.zeros((0, self.count))
        )

    def values(self, rows: slice | NDArray[np.intp]) -> Floats:
        """The terms of some observations, a row for each."""
        tiles = self.design.tiles_at(self.design.X.values[rows])
        return np.concatenate([self.of(tile)[: self.count, : part.stop - part.start].T.copy() for part, tile in tiles])

    def mixed(self, matrix: Floats) -> "Coordinates":
        """New terms, each a row of `matrix` times these."""
        high = matrix @ self._doubled()[0]
        return Coordinates(self.design, np.array([high, np.zeros(high.shape)]), self.lam)

    def _doubled(self) -> Floats:
        if self.combinations is not None:
            return self.combinations
        identity = np.eye(len(self.design.origin))[self.design.used]
        return np.array([identity, np.zeros(identity.shape)])


@dataclass(frozen=True)
class NewtonOptimum:
    """`root` times its transpose is the inverse of the information. That and `loglik` include the penalty."""

    beta: Floats
    loglik: float
    root: Floats
    well_conditioned: bool


@dataclass(frozen=True)
class _Likelihood:
    """The terms are the `used` rows of the design's tiles."""

    design: Design
    signs: Floats
    penalty_root: Floats

    @property
    def terms(self) -> int:
        return len(self.design.names)

    def at(self, beta: Floats, *, second_order: bool) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient and, if asked, the upper triangle of the information."""
        design, used, width = self.design, self.design.used, self.design.response
        slopes = np.zeros(width)
        slopes[used] = beta

        def of_chunk(part: slice) -> tuple[float, Floats, Floats]:
            size, signs, loglik = (width + 2) * second_order, self.signs[part], 0.0
            sums = np.zeros(width), np.zeros((size, size))
            for X, start, y, origin, factor in design.blocks(part):
                loglik += add_likelihood(X, start, signs[: len(y)], origin, factor, slopes, *sums)
                signs = signs[len(y) :]
            return loglik, *sums

        chunks = zip(*over_rows(of_chunk, len(self.signs), width), strict=True)
        loglik, gradient, information = (sum(parts[1:], parts[0]) for parts in chunks)
        shrunk = self.penalty_root @ beta
        if second_order:
            information = information[used][:, used] + self.penalty_root.T @ self.penalty_root
        return loglik - shrunk @ shrunk / 2, gradient[used] - shrunk @ self.penalty_root, information


def maximise(design: Design, signs: Floats, lam: float) -> tuple[Coordinates, NewtonOptimum]:
    coordinates = Coordinates(design, None, lam)
    large = len(signs) >= _SAMPLE_SHARE * _SAMPLE_ROWS_PER_TERM * coordinates.count
    pilot = _likelihood(coordinates, signs, _SAMPLE_SHARE if large else 1)
    if not _well_conditioned(design, pilot):
        # This is also where collinear columns are found and named.
        basis = orthogonalise(design, Weighting().gram(design), 4 * lam)  # p(1 − p) starts at ¼
        sizes = np.exp2(np.round(np.log2(basis.pivots[design.used] / len(signs)) / 2))
        if not _well_conditioned(design, _likelihood(coordinates, signs, 1)):
            coordinates = Coordinates(design, basis.combinations[:, design.used] / sizes[:, None], lam)
            pilot = _likelihood(coordinates, signs, _SAMPLE_SHARE if large else 1)
    full = _likelihood(coordinates, signs, 1) if large else pilot
    zero = np.zeros(coordinates.count)
    beta, root = zero, None
    if large and (start := _newton(pilot, zero, None, tolerance=_PILOT_TOLERANCE)):
        beta, root = start.beta, start.root / math.sqrt(_SAMPLE_SHARE)
    optimum = _newton(full, beta, root)
    if optimum is None:
        if not lam:
            _require_overlap(coordinates, signs)
        optimum = _newton(full, zero, None, exists=True)
    if optimum is not None and not optimum.well_conditioned:
        # The weights made the terms nearly collinear. Finish in terms that are orthonormal under those weights.
        coordinates = coordinates.mixed(optimum.root.T)
        beta = solve_triangular(optimum.root, optimum.beta)
        optimum = _newton(_likelihood(coordinates, signs, 1), beta, None, exists=True)
    if optimum is None:
        raise ConvergenceError("the logistic fit did not converge: the classes are very nearly separated")
    return coordinates, optimum


def _likelihood(coordinates: Coordinates, signs: Floats, stride: int) -> _Likelihood:
    design, penalty_root = coordinates.design, coordinates.penalty_root() / math.sqrt(stride)
    rows: slice | NDArray[np.intp] = slice(None)
    if stride > 1:
        # One row at random from each run, so that a periodic design is sampled fairly.
        runs = len(signs) // stride
        rows = np.arange(runs) * stride + np.random.default_rng(0).integers(stride, size=runs)
    if coordinates.combinations is None:
        values = design.X.values
        # `take` is the quicker, but would first copy data that are not stored by row.
        sample = (
            values.take(rows, axis=0) if isinstance(rows, np.ndarray) and values.flags.c_contiguous else values[rows]
        )
        design = design._replace(X=design.X._replace(values=sample))
    else:
        design = make_design(as_table(coordinates.values(rows)), None, False, find_constant=False)
        design = design._replace(factor=np.ones(len(design.factor)))
    return _Likelihood(design, signs[rows], penalty_root)


def _well_conditioned(design: Design, likelihood: _Likelihood) -> bool:
    """Also false for a column that varies only in the last bits of its offset."""
    information = likelihood.at(np.zeros(likelihood.terms), second_order=True)[2]
    faint = np.abs(design.origin * design.factor).max() > 1e12
    return not faint and _inverse_root(information, _MAX_CONDITION) is not None


def _inverse_root(information: Floats, max_condition: float) -> Floats | None:
    lengths = np.sqrt(information.diagonal())
    if not np.all(lengths > 0):
        return None
    upper, failed = lapack.dpotrf(information / lengths / lengths[:, None])
    if failed:
        return None
    inverse: Floats = lapack.dtrtri(upper)[0]
    return inverse / lengths[:, None] if np.square(inverse).sum(axis=1).max() <= max_condition else None


def _newton(
    likelihood: _Likelihood, beta: Floats, root: Floats | None, *, tolerance: float = _TOLERANCE, exists: bool = False
) -> NewtonOptimum | None:
    """From `beta`, and a guess at `root` if there is one. None if the maximum was not reached.

    Only where it is known that the maximum `exists` are many steps taken, and a flat likelihood accepted as its top.
    """
    thrifty = root is not None
    step, best, previous = np.zeros(likelihood.terms), -math.inf, math.inf
    for _ in range(_MAX_STEPS if exists else _USUAL_STEPS):
        fresh = root is None
        loglik, gradient, information = likelihood.at(beta, second_order=fresh)
        if not loglik >= best - 1e-11 * (abs(best) + len(likelihood.signs)):
            step = step / 2
            beta, root = beta - step, None
            continue
        root = _inverse_root(information, 1000 * _SINGULAR if exists else _SINGULAR) if root is None else root
        if root is None:
            return None
        standardised = gradient @ root
        step, best = root @ standardised, loglik
        beta = beta + step
        size = float(np.max(np.abs(step) / np.maximum(1, np.abs(beta))))
        at_noise = exists and previous <= size < 1e-4 and standardised @ standardised < 1e-20
        if fresh and (size <= tolerance or at_noise):
            return NewtonOptimum(beta, loglik, root, _inverse_root(information, 10 * _MAX_CONDITION) is not None)
        # The next step will be about size². If that is not yet the last, this information matrix will do for it.
        if not (fresh and thrifty and tolerance < size * size < 1e-5):
            root = None
        previous = size
    return None


def _require_overlap(coordinates: Coordinates, signs: Floats) -> None:
    design = coordinates.design
    require_no_separating_column(design, signs)
    direction = separating_direction(coordinates.values(slice(None)) * signs[:, None])
    if direction is not None:
        shares = np.abs(coordinates.directions() @ direction / design.units)[design.intercept :]
        if design.constant is not None:
            shares[design.constant] = 0
        raise separation_error(design, shares)

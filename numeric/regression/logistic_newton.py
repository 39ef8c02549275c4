"""Newton's method for the logistic likelihood.

A large fit starts from the fit of a sixteenth of its rows, and reuses the information matrix while that is accurate
enough, so it reads the data about four times. Nearly collinear columns are first replaced by an orthogonal basis,
computed in doubled precision. With separated classes the steps never shrink, so a fit that is slow, or whose
information is singular, is tested for separation.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from numeric.errors import ConvergenceError
from numeric.inputs import Floats
from numeric.regression.basis import orthogonalise
from numeric.regression.design import Design, combine
from numeric.regression.separation import require_no_separating_column, separating_direction, separation_error
from numeric.regression.weighting import Weighting

_SAMPLE_SHARE = 16
_SAMPLE_ROWS_PER_TERM = 100
_MAX_CONDITION = 1e5
_SINGULAR = 1e12
_TOLERANCE = 1e-10
_USUAL_STEPS = 12
_MAX_STEPS = 500


@dataclass(frozen=True)
class Coordinates:
    """The terms that the fit works with: rows of a tile, or doubled `combinations` of them."""

    design: Design
    combinations: Floats | None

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

    def mixed(self, matrix: Floats) -> "Coordinates":
        """New terms, each a row of `matrix` times these."""
        high = matrix @ self._doubled()[0]
        return Coordinates(self.design, np.array([high, np.zeros(high.shape)]))

    def _doubled(self) -> Floats:
        if self.combinations is not None:
            return self.combinations
        identity = np.eye(len(self.design.origin))[self.design.used]
        return np.array([identity, np.zeros(identity.shape)])


@dataclass(frozen=True)
class Optimum:
    """`root` times its transpose is the inverse of the information."""

    beta: Floats
    loglik: float
    root: Floats
    well_conditioned: bool


@dataclass(frozen=True)
class _Likelihood:
    tiles: Callable[[], Iterable[tuple[slice, Floats]]]
    signs: Floats
    terms: int

    def at(self, beta: Floats, *, second_order: bool) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient and, if asked, the upper triangle of the information."""
        from numeric.regression import logistic_kernel

        loglik, gradient, information = 0.0, np.zeros(self.terms), np.zeros((self.terms + 3, self.terms + 3))
        for part, tile in self.tiles():
            if part.start == 0:
                work = np.empty((5, tile.shape[1]))
            loglik += logistic_kernel.score(tile, self.signs[part], beta, work, gradient)
            if second_order:
                logistic_kernel.curvature(tile, self.terms, work, information)
        return loglik, gradient, information[: self.terms, : self.terms]


def maximise(design: Design, signs: Floats) -> tuple[Coordinates, Optimum]:
    coordinates = Coordinates(design, None)
    large = len(signs) >= _SAMPLE_SHARE * _SAMPLE_ROWS_PER_TERM * coordinates.count
    pilot = _likelihood(coordinates, signs, _SAMPLE_SHARE if large else 1)
    if not _well_conditioned(design, pilot):
        # This is also where collinear columns are found and named.
        basis = orthogonalise(design, Weighting().gram(design))
        sizes = np.exp2(np.round(np.log2(basis.pivots[design.used] / len(signs)) / 2))
        if not _well_conditioned(design, _likelihood(coordinates, signs, 1)):
            coordinates = Coordinates(design, basis.combinations[:, design.used] / sizes[:, None])
            pilot = _likelihood(coordinates, signs, _SAMPLE_SHARE if large else 1)
    full = _likelihood(coordinates, signs, 1) if large else pilot
    zero = np.zeros(coordinates.count)
    beta, root = zero, None
    if large and (start := _newton(pilot, zero, None, tolerance=1e-3)):
        beta, root = start.beta, start.root / math.sqrt(_SAMPLE_SHARE)
    optimum = _newton(full, beta, root)
    if optimum is None:
        _require_overlap(coordinates, full)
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
    design = coordinates.design
    if stride == 1 and coordinates.combinations is None:
        return _Likelihood(
            lambda: ((part, coordinates.of(tile)) for part, tile in design.tiles()), signs, coordinates.count
        )
    rows: slice | np.ndarray = slice(None)
    if stride > 1:
        # One row at random from each run, so that a periodic design is sampled fairly.
        runs = len(signs) // stride
        rows = np.arange(runs) * stride + np.random.default_rng(0).integers(stride, size=runs)
    values = design.X.values[rows]
    values.flags.writeable = False
    kept = [(part, coordinates.of(tile).copy()) for part, tile in design.tiles_at(values)]
    return _Likelihood(lambda: kept, signs[rows], coordinates.count)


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
) -> Optimum | None:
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
            return Optimum(beta, loglik, root, _inverse_root(information, 10 * _MAX_CONDITION) is not None)
        # The next step will be about size². If that is not yet the last, this information matrix will do for it.
        if not (fresh and thrifty and tolerance < size * size < 1e-5):
            root = None
        previous = size
    return None


def _require_overlap(coordinates: Coordinates, likelihood: _Likelihood) -> None:
    design, signs = coordinates.design, likelihood.signs
    require_no_separating_column(design, signs)
    signed = [
        tile[: likelihood.terms, : part.stop - part.start].T * signs[part, None] for part, tile in likelihood.tiles()
    ]
    direction = separating_direction(np.concatenate(signed))
    if direction is not None:
        shares = np.abs(coordinates.directions() @ direction / design.units)[design.intercept :]
        if design.constant is not None:
            shares[design.constant] = 0
        raise separation_error(design, shares)

"""The lasso and the elastic net: minimise RSS + λ(α‖β‖₁ + (1 − α)‖β‖²), with the intercept unpenalised.

Columns and response are brought to unit length, which moves their units into a threshold for each column, and
`active_set` does the rest. With more columns than rows, only the promising ones enter the Gram matrix, and the others'
optimality is checked for several penalties at once. Where the active columns are nearly collinear, `lasso_refinement`
finishes the job in doubled precision.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numeric.gram import binary_scale, centred_copy, centred_gram
from numeric.inputs import Data, Floats, Table, as_number
from numeric.regression.active_set import minimise
from numeric.regression.lasso_refinement import Refiner
from numeric.regression.penalised_fit import GRID_SIZE, Anchor, PenalisedFit, PenaltyPath, as_penalties
from numeric.regression.ridge import ridge, solve_ridge
from numeric.regression.sample import Missing, Sample, read_sample

# With a smaller pivot among the active columns, float64 leaves fewer than ten digits.
_SOUND_PIVOT = 1e-6
_PENALTIES_AT_ONCE = 16
_CANDIDATES_AT_ONCE = 64
_NEARLY_IN = 0.9
_SLACK = 1e-13


def lasso(X: Data, y: Data, lam: float, intercept: bool = True, *, missing: Missing = "raise") -> PenalisedFit:
    """Minimise RSS + λ‖β‖₁. scikit-learn's `alpha` is λ/(2n).

    >>> lasso([[1, 0], [0, 1]], [3, 0.5], 2, intercept=False).coef
    array([2., 0.])
    """
    return elastic_net(X, y, lam, 1.0, intercept, missing=missing)


def lasso_path(
    X: Data, y: Data, lams: Data = None, intercept: bool = True, *, missing: Missing = "raise"
) -> PenaltyPath:
    """The lasso at each of `lams`; by default at 100, from the least that keeps every slope at zero downwards."""
    return elastic_net_path(X, y, lams, 1.0, intercept, missing=missing)


def elastic_net(
    X: Data, y: Data, lam: float, alpha: float = 0.5, intercept: bool = True, *, missing: Missing = "raise"
) -> PenalisedFit:
    """Minimise RSS + λ(α‖β‖₁ + (1 − α)‖β‖²)."""
    if as_number(alpha, "alpha", low=0, high=1) == 0:
        return ridge(X, y, lam, intercept, missing=missing)
    return elastic_net_path(X, y, [as_number(lam, "lam", low=0)], alpha, intercept, missing=missing)[0]


def elastic_net_path(
    X: Data, y: Data, lams: Data = None, alpha: float = 0.5, intercept: bool = True, *, missing: Missing = "raise"
) -> PenaltyPath:
    """The elastic net at each of `lams`, which default as for `lasso_path`."""
    alpha, penalties = as_number(alpha, "alpha", low=0, high=1), None if lams is None else as_penalties(lams)
    return solve_path(read_sample(X, y, intercept, missing), penalties, alpha, intercept)


def solve_path(sample: Sample, penalties: Floats | None, alpha: float, intercept: bool) -> PenaltyPath:
    if alpha == 0:
        return solve_ridge(sample, penalties, intercept, exact=False)
    regressors, response = sample.X, sample.y
    problem = (_Wide if regressors.columns > regressors.rows else _Tall)(regressors, response, intercept, alpha)
    penalties = problem.grid() if penalties is None else penalties
    unpenalised = None if penalties.all() else solve_ridge(sample, np.zeros(1), intercept, exact=True).coef
    order = np.argsort(-penalties)[: np.count_nonzero(penalties)]
    slopes = np.zeros((len(penalties), regressors.columns))
    slopes[order] = problem.solve(penalties[order]) * (problem.response_length / problem.lengths)
    anchor = Anchor.of(sample, intercept, problem.means)
    coef = anchor.with_intercept(slopes)
    if unpenalised is not None:
        coef[penalties == 0] = unpenalised
    return PenaltyPath(anchor.names, coef, penalties, alpha, _anchor=anchor)


class _Problem(ABC):
    """The state of the search among `members`, the columns that are in the Gram matrix."""

    means: Floats
    lengths: Floats
    response_length: float
    targets: Floats
    gram: Floats
    smallest_share: float

    def __init__(self, X: Table, y: Table, intercept: bool, alpha: float) -> None:
        self.X, self.y, self.intercept, self.alpha = X, y, intercept, alpha
        self.members: NDArray[np.intp] = np.arange(0)
        self.beta = np.zeros(X.columns)
        self.active = np.zeros(X.columns + 1, dtype=np.intp)
        self.size = 0
        self.lower: Floats = np.zeros((0, 0))
        self.work = np.empty((5, X.columns))
        self.stalled = False
        self.refiner: Refiner | None = None

    @abstractmethod
    def solve(self, lams: Floats) -> Floats:
        """The coefficients of the unit columns, for falling penalties."""

    def grid(self) -> Floats:
        top = 2 / self.alpha * float(np.abs(self.targets * self.lengths).max()) * self.response_length or 1.0
        return np.geomspace(top, top * self.smallest_share, GRID_SIZE)

    def _solve_members(self, lams: Floats) -> Floats:
        count = len(self.members)
        targets, lengths, beta = self.targets[self.members], self.lengths[self.members], self.beta[:count]
        path = np.empty((len(lams), count))
        for index, lam in enumerate(lams):
            with np.errstate(over="ignore"):
                thresholds = lam * self.alpha / 2 / lengths / self.response_length
                ridges = lam * (1 - self.alpha) / lengths / lengths
            if self.alpha < 1 and self.size and not self.stalled:
                self._refactor(ridges)
            if not self.stalled:
                state = beta, self.active, self.size, self.lower, self.work
                self.size, converged = minimise(self.gram, targets, thresholds, ridges, *state)
                self.stalled = not converged
            path[index] = beta
            if self.stalled or self.lower.diagonal()[: self.size].min(initial=1) ** 2 < _SOUND_PIVOT:
                units = self.response_length / lengths
                path[index] = self._refiner().refine(np.nan_to_num(beta) * units, lam, self.alpha) / units
                if self.stalled:
                    beta[:] = path[index]
        return path

    def _refactor(self, ridges: Floats) -> None:
        active = self.active[: self.size]
        matrix = self.gram[np.ix_(active, active)]
        np.fill_diagonal(matrix, 1 + ridges[active])
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        self.lower[: self.size, : self.size] = upper.T
        self.stalled = bool(failed)

    def _refiner(self) -> Refiner:
        if self.refiner is None:
            every = np.array_equal(self.members, np.arange(self.X.columns))
            X = self.X if every else self.X._replace(values=self.X.values[:, self.members])
            self.refiner = Refiner(X, self.y, self.intercept)
        return self.refiner


class _Tall(_Problem):
    smallest_share = 1e-4

    def __init__(self, X: Table, y: Table, intercept: bool, alpha: float) -> None:
        super().__init__(X, y, intercept, alpha)
        gram = centred_gram(X, y, centre=intercept)
        lengths = _nonzero(np.sqrt(np.diag(gram.products)))
        self.gram = gram.products[:-1, :-1] / lengths[:-1]
        self.gram /= lengths[:-1, None]
        self.targets = gram.products[:-1, -1] / lengths[:-1] / lengths[-1]
        self.lengths, self.response_length = (lengths * gram.scale)[:-1], float(lengths[-1] * gram.scale[-1])
        self.means, self.members, self.lower = gram.mean, np.arange(X.columns), np.zeros(self.gram.shape)

    def solve(self, lams: Floats) -> Floats:
        return self._solve_members(lams)


class _Wide(_Problem):
    smallest_share = 1e-2

    def __init__(self, X: Table, y: Table, intercept: bool, alpha: float) -> None:
        super().__init__(X, y, intercept, alpha)
        self.columns, means, self.lengths = _unit_columns(X, intercept)
        response, level, length = _unit_columns(y, intercept)
        self.response, self.response_length, self.means = response[:, 0], float(length[0]), np.append(means, level)
        self.targets = self.response @ self.columns
        self.gram, self.chosen = np.zeros((0, 0)), np.zeros((0, X.rows))

    def solve(self, lams: Floats) -> Floats:
        path = np.zeros((len(lams), self.X.columns))
        pull = np.abs(self.targets) * self.lengths
        # Penalties after a failed check are solved again, and the elastic net pays a factorisation for each.
        done, at_once = 0, _PENALTIES_AT_ONCE if self.alpha == 1 else 2
        while done < len(lams):
            if not done or pull.max() > _NEARLY_IN:
                self._admit(pull)
            batch = lams[done : done + at_once]
            betas = self._solve_members(batch)
            path[done : done + len(batch), self.members] = betas
            gradients = np.abs((self.response - betas @ self.chosen[: len(self.members)]) @ self.columns)
            gradients[:, self.members] = 0
            gradients -= _SLACK * (1 + np.abs(betas).sum(axis=1, keepdims=True))
            # An outside column is rightly at zero while its pull is at most 1.
            gradients *= self.lengths
            gradients /= (batch * self.alpha / 2 / self.response_length)[:, None]
            optimal = gradients.max(axis=1) <= 1
            done += len(batch) if optimal.all() else int(optimal.argmin())
            pull = gradients.max(axis=0)
        return path

    def _admit(self, pull: Floats) -> None:
        """Bring the outside columns with the greatest pull into the Gram matrix."""
        old = len(self.members)
        extra = min(max(_CANDIDATES_AT_ONCE, self.size // 4), self.X.columns - old)
        if not extra:
            return
        pull[self.members] = -np.inf
        newcomers = np.argpartition(-pull, extra - 1)[:extra]
        self.members, self.refiner, count = np.append(self.members, newcomers), None, old + extra
        if count > len(self.gram):
            room = min(max(2 * count, 4 * self.X.rows), self.X.columns)
            self.gram, self.lower = _grown(self.gram, room, room), _grown(self.lower, room, room)
            self.chosen = _grown(self.chosen, room, self.X.rows)
        self.chosen[old:count] = self.columns[:, newcomers].T
        self.gram[old:count, :count] = products = self.chosen[old:count] @ self.chosen[:count].T
        self.gram[:old, old:count] = products[:, :old].T


def _grown(matrix: Floats, rows: int, columns: int) -> Floats:
    larger = np.zeros((rows, columns))
    larger[: matrix.shape[0], : matrix.shape[1]] = matrix
    return larger


def _nonzero(lengths: Floats) -> Floats:
    """A constant column stays zero when divided by these, and so is never admitted."""
    return np.where(lengths > 0, lengths, 1.0)


def _unit_columns(table: Table, centre: bool) -> tuple[Floats, Floats, Floats]:
    """The columns centred and of unit length, with their means and lengths."""
    columns, means = centred_copy(table, centre)
    scale = binary_scale(columns)
    columns *= 1 / scale
    lengths = _nonzero(np.sqrt(np.einsum("ij,ij->j", columns, columns)))
    columns *= 1 / lengths
    return columns, means, lengths * scale

"""Choosing a penalty by k-fold cross-validation."""

import math
import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from numeric import plotting
from numeric.errors import CollinearError, InputError, ShapeError
from numeric.inputs import Data, Floats, as_count, as_number, is_vector, require_same_rows
from numeric.regression.lasso import elastic_net_path, solve_path
from numeric.regression.penalised_fit import PenalisedFit, PenaltyPath, as_penalties, method_name, penalty_axis
from numeric.regression.sample import Missing, Sample, read_labels, read_sample
from numeric.results import FrozenResult, Summary, TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FOLDS = 10


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(FrozenResult):
    """`mse` is the held-out mean squared error at each of `path.lams`, and `se` its standard error over the folds.

    `best` and `simplest` are fits to all the data: at the least error, and at the largest penalty within one standard
    error of it. `lam`, `coef` and `predict` are those of `best`.
    """

    path: PenaltyPath
    mse: Floats
    se: Floats
    folds: int
    best_index: int
    simplest_index: int

    @property
    def best(self) -> PenalisedFit:
        return self.path[self.best_index]

    @property
    def simplest(self) -> PenalisedFit:
        return self.path[self.simplest_index]

    @property
    def lam(self) -> float:
        return self.best.lam

    @property
    def coef(self) -> Floats:
        return self.best.coef

    @property
    def dropped(self) -> int:
        return self.path.dropped

    def predict(self, X: Data) -> Floats:
        return self.best.predict(X)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The held-out error against the penalty."""
        ax = plotting.axes(ax)
        order = np.argsort(self.path.lams)
        lams, mse, se = self.path.lams[order], self.mse[order], self.se[order]
        ax.fill_between(lams, mse - se, mse + se, alpha=0.2, linewidth=0)
        ax.plot(lams, mse)
        ax.axvline(self.best.lam, color="0.2", linewidth=1, label="Least error")
        ax.axvline(self.simplest.lam, color="0.2", linewidth=1, linestyle="--", label="Within one standard error")
        penalty_axis(ax, lams)
        ax.set(ylabel="Held-out mean squared error", title=self._title)
        ax.legend(loc="upper left")
        return ax

    def summary(self) -> Summary:
        rows = [
            (label, self.path.lams[i], self.mse[i], self.se[i], np.count_nonzero(self.path.slopes[i]))
            for label, i in (("best", self.best_index), ("simplest", self.simplest_index))
        ]
        at_end = self.lam in (self.path.lams.min(), self.path.lams.max()) and self.lam > 0
        notes = ["The least error is at an end of the penalties tried."] if at_end else []
        return Summary(
            self._title, self.path._anchor.layout.facts, [TextTable(["", "λ", "mse", "se", "nonzero"], rows)], notes
        )

    @property
    def _title(self) -> str:
        return f"{method_name(self.path.alpha)}, {self.folds}-fold cross-validation"


def ridge_cv(
    X: Data,
    y: Data,
    lams: Data = None,
    intercept: bool = True,
    *,
    folds: Data = None,
    seed: int = 0,
    missing: Missing = "raise",
) -> CrossValidation:
    """Ridge with a cross-validated penalty. See `elastic_net_cv`."""
    return elastic_net_cv(X, y, lams, 0.0, intercept, folds=folds, seed=seed, missing=missing)


def lasso_cv(
    X: Data,
    y: Data,
    lams: Data = None,
    intercept: bool = True,
    *,
    folds: Data = None,
    seed: int = 0,
    missing: Missing = "raise",
) -> CrossValidation:
    """The lasso with a cross-validated penalty. See `elastic_net_cv`."""
    return elastic_net_cv(X, y, lams, 1.0, intercept, folds=folds, seed=seed, missing=missing)


def elastic_net_cv(
    X: Data,
    y: Data,
    lams: Data = None,
    alpha: float = 0.5,
    intercept: bool = True,
    *,
    folds: Data = None,
    seed: int = 0,
    missing: Missing = "raise",
) -> CrossValidation:
    """`folds` is a number of random folds, by default 10 or one a row, or else a label for each row's fold.

    The RSS grows with the rows, so each training set is fitted at λ times its share of them.
    """
    alpha, penalties = as_number(alpha, "alpha", low=0, high=1), None if lams is None else as_penalties(lams)
    sample = read_sample(X, y, intercept, missing)
    regressors, response = sample.X, sample.y
    if is_vector(folds):
        require_same_rows(X=X, y=y, folds=folds)
    labels = _fold_labels(sample, folds, seed)
    path = solve_path(sample, penalties, alpha, intercept)
    sizes, observed = np.bincount(labels), response.floats()
    unit = float(np.ptp(observed)) or 1.0
    errors = np.empty((len(sizes), len(path)))
    for fold in range(len(sizes)):
        held = labels == fold
        share = 1 - sizes[fold] / regressors.rows
        try:
            trained = elastic_net_path(regressors.values[~held], observed[~held], path.lams * share, alpha, intercept)
        except CollinearError as error:
            raise CollinearError(
                f"without one of the folds the columns are collinear at the least λ: {error}"
            ) from None
        errors[fold] = np.mean(((observed[held] - trained.predict(regressors.values[held])) / unit) ** 2, axis=0)
    mse = np.average(errors, axis=0, weights=sizes)
    se = np.sqrt(np.average((errors - mse) ** 2, axis=0, weights=sizes)) / math.sqrt(len(sizes) - 1)
    best = int(np.argmax(np.where(mse == mse.min(), path.lams, -1)))
    simplest = int(np.argmax(np.where(mse <= mse[best] + se[best], path.lams, -1)))
    return CrossValidation(path, mse * unit * unit, se * unit * unit, len(sizes), best, simplest)


def _fold_labels(sample: Sample, folds: Data, seed: int) -> NDArray[np.intp]:
    rows = sample.X.rows
    if rows < 2:
        raise ShapeError("cross-validation needs at least 2 rows")
    if folds is None or isinstance(folds, numbers.Number | str):
        count = min(_FOLDS, rows) if folds is None else as_count(folds, "folds", low=2, high=rows)
        return np.random.default_rng(as_count(seed, "seed")).permutation(rows) % count
    labels = read_labels(folds, "folds", sample.layout, rows)
    if not labels.any():
        raise InputError("folds gives every row the same label, so nothing is left to train on")
    return labels

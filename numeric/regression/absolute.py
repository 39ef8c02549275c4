"""Least absolute deviations, or median regression.

Minimising Σ|rᵢ − qᵢ'θ| is dual to maximising r'd subject to Q'd = 0 and |dᵢ| ≤ 1, a linear programme with one
constraint for each coefficient. Q is an orthonormal basis of the columns, so their units and offsets do not matter.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from numeric.errors import ConvergenceError, ShapeError
from numeric.inputs import Data, Floats
from numeric.regression.basis import orthogonalise
from numeric.regression.design import Design, combine, make_design
from numeric.regression.sample import Missing, read_sample
from numeric.regression.weighting import Weighting
from numeric.results import FrozenResult, Summary, TextTable

_ROUNDS = 30
_CLIP = 1e6


@dataclass(frozen=True, repr=False, eq=False)
class LadFit(FrozenResult):
    """`coef` follows `names`. Where several fits tie, as the medians of an even count do, it is one of them."""

    names: tuple[str, ...]
    coef: Floats
    mean_absolute_error: float
    n: int
    _design: Design = field(kw_only=True)
    _basis: Floats = field(kw_only=True)
    _coordinates: Floats = field(kw_only=True)

    @property
    def dropped(self) -> int:
        """The number of rows left out by `missing="drop"`."""
        return len(self._design.layout.dropped)

    def predict(self, X: Data) -> Floats:
        """The fitted median at each row of X."""
        design = self._design
        runs = [
            self._coordinates @ combine(self._basis, tile)[:, : part.stop - part.start]
            for part, tile in design.tiles_at(design.new_rows(X))
        ]
        return np.asarray(np.concatenate(runs) + design.origin[design.response])

    def summary(self) -> Summary:
        layout = self._design.layout
        facts = {"Observations": self.n, **layout.facts, "Mean absolute error": self.mean_absolute_error}
        table = TextTable(["", "coef"], zip(self.names, self.coef, strict=True))
        return Summary("Least absolute deviations", facts, [table], layout.notes)


def lad(X: Data, y: Data, intercept: bool = True, *, missing: Missing = "raise") -> LadFit:
    """Minimise the sum of absolute residuals."""
    regressors, response, layout, _ = read_sample(X, y, intercept, missing)
    rows, terms = regressors.rows, regressors.columns + intercept
    if rows < terms:
        raise ShapeError(f"X has {rows} rows, but {terms} coefficients need at least as many")
    design = make_design(regressors, response, intercept, layout)
    basis = orthogonalise(design, Weighting().gram(design))
    combinations, sizes = basis.combinations[:, design.used], np.sqrt(basis.pivots[design.used] / rows)
    ((part, tile),) = design.tiles(whole=True)
    columns, unit = combine(combinations, tile)[:, part] / sizes[:, None], 1 / design.factor[design.response]
    observed = tile[design.response, part]
    theta = _minimise(columns, observed)
    coordinates = theta / sizes * unit
    coef = coordinates @ design.coefficients(combinations)
    if design.constant_term is not None:
        coef[design.constant_term] += design.origin[design.response]
    error = float(np.abs(observed - theta @ columns).mean() * unit)
    return LadFit(
        design.names, coef * design.units, error, rows, _design=design, _basis=combinations, _coordinates=coordinates
    )


def _minimise(columns: Floats, observed: Floats) -> Floats:
    """The solver's tolerances are absolute, so it is run again on the residuals, at their own scale."""
    from scipy.optimize import linprog

    theta, residuals = np.zeros(len(columns)), observed
    for _ in range(_ROUNDS):
        rounding = 1e-14 * (np.abs(observed) + np.abs(theta) @ np.abs(columns))
        if not (unfitted := np.abs(residuals) > rounding).any():
            return theta
        scale = float(np.median(np.abs(residuals[unfitted])))
        # An outlier counts only by its sign, as long as the fit does not reach it.
        costs = np.clip(residuals / scale, -_CLIP, _CLIP)
        answer = linprog(-costs, A_eq=columns, b_eq=np.zeros(len(columns)), bounds=(-1, 1), method="highs-ipm")
        if not answer.success:
            raise ConvergenceError(f"the median regression did not converge: {answer.message}")
        step = -answer.eqlin.marginals
        gain = math.fsum(np.abs(costs) - np.abs(costs - step @ columns))
        theta = theta + scale * step
        residuals = observed - theta @ columns
        if gain <= 1e-9 * len(costs) + float(np.median(rounding)) / scale * len(costs):
            return theta
    raise ConvergenceError(f"the median regression did not converge in {_ROUNDS} rounds")

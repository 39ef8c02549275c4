"""The method of `active_set` again, in doubled precision, for nearly collinear columns such as powers of a year.

It starts from the float64 answer, which usually has the right columns already, so one solve is the common cost.
"""

import numpy as np

from numeric.errors import ConvergenceError
from numeric.inputs import Floats, Table
from numeric.regression import doubled
from numeric.regression.basis import RESOLUTION, doubled_sum, symmetric
from numeric.regression.design import combine, make_design
from numeric.regression.weighting import Weighting

_TOLERANCE = 1e-24


class Refiner:
    def __init__(self, X: Table, y: Table, intercept: bool) -> None:
        self.design = make_design(X, y, intercept, find_constant=False)
        upper = Weighting().gram(self.design)
        # Padded, so that each half can serve as a tile.
        self.gram = np.pad(symmetric(upper), ((0, 0), (0, 0), (0, -upper.shape[2] % 8)))
        self.lengths = np.sqrt(upper[0].diagonal())

    def refine(self, slopes: Floats, lam: float, alpha: float) -> Floats:
        """The minimum, from any start."""
        last, factor = self.design.response, self.design.factor
        units = factor[1:last] / factor[last]
        lengths = self.lengths[1:last]
        with np.errstate(over="ignore"):
            thresholds = lam * alpha / 2 * factor[1:last] * factor[last]
            # The second term keeps the system definite when a dependent column is admitted.
            ridges = np.maximum(lam * (1 - alpha) * factor[1:last] * factor[1:last], (RESOLUTION * lengths / 4) ** 2)
        beta = slopes / units
        signs = np.sign(beta)
        for _ in range(100 + 20 * len(beta)):
            active = np.flatnonzero(signs)
            residual = self._solve(active, thresholds[active] * signs[active], ridges[active])
            goal = 0.0 - residual[0, 0, 1:last]
            if len(crossing := active[goal[active] * signs[active] <= 0]):
                reach = np.abs(beta[crossing]) / np.maximum(np.abs(beta - goal)[crossing], np.finfo(float).tiny)
                beta += reach.min() * (goal - beta)
                beta[crossing[reach.argmin()]] = signs[crossing[reach.argmin()]] = 0
                continue
            beta = goal
            gradient = (combine(residual, self.gram[0]) + residual[0] @ self.gram[1])[0, 1:last]
            noise = _TOLERANCE * lengths * (np.abs(residual[0, 0]) @ self.lengths)
            excess = np.where(signs == 0, np.abs(gradient) - thresholds * (1 + 1e-14) - noise, 0)
            if excess.max() <= 0:
                return np.asarray(beta * units)
            chosen = np.argmax(excess / np.where(lengths > 0, lengths, 1))
            signs[chosen] = np.sign(gradient[chosen])
        raise ConvergenceError(f"the fit at λ = {lam:g} did not converge: its columns are too nearly collinear")

    def _solve(self, active: np.ndarray, pushes: Floats, ridges: Floats) -> Floats:
        """The doubled combination of a tile's rows that is the residual, given the active columns and their signs."""
        first = int(self.design.intercept)
        rows = np.concatenate([np.zeros(first, dtype=int), active + 1, [self.design.response]])
        system = np.ascontiguousarray(self.gram[:, rows][:, :, rows])
        slopes = np.arange(first, first + len(active))
        system[:, slopes, slopes] = doubled_sum(system[:, slopes, slopes], ridges)
        system[:, slopes, -1] = doubled_sum(system[:, slopes, -1], -pushes)
        combinations = np.zeros(system.shape)
        if doubled.eliminate(system, np.zeros(len(rows)), combinations, np.zeros(len(rows))) < len(rows) - 1:
            raise ConvergenceError("the fit did not converge: its columns are too nearly collinear")
        residual = np.zeros((2, 1, len(self.lengths)))
        residual[:, 0, rows] = combinations[:, -1]
        return residual

"""GARCH(1, 1) with a constant mean, by Gaussian quasi-maximum likelihood.

The series is standardised first, so returns of 0.01 fit as returns of 1% do. The search runs over
(μ, ω, α, β / (1 − α)), in which α ≥ 0, β ≥ 0 and α + β ≤ 1 form a box.
"""

import math
from dataclasses import dataclass

import numpy as np

from numeric.errors import ConvergenceError, DegenerateError, NonStationaryError
from numeric.inputs import Data, Floats, as_count, as_level
from numeric.newton import Evaluation, Minimum, covariance_from, minimise
from numeric.results import Summary
from numeric.timeseries.dates import read_series
from numeric.timeseries.estimates import LikelihoodFit
from numeric.timeseries.forecast import Forecast
from numeric.timeseries.garch_kernels import garch_likelihood
from numeric.timeseries.series import centred, require_squarable, run_filter

_LOW, _HIGH = np.array([-np.inf, 1e-14, 0, 0]), np.array([np.inf, np.inf, 1, 1])
# α and β
_STARTS = ((0.08, 0.88), (0.02, 0.975), (0.15, 0.55), (0.2, 0.05), (0.02, 0.0), (0.005, 0.9), (0.05, 0.8), (0.5, 0.45))
_PILOT_ROWS = 5000
# Half the 95% point of a chi-square with two degrees of freedom.
_SIGNIFICANT_GAIN = 3.0
_CLEAR_GAIN = 25.0
# No returns are this like the ones before them, and prices are more so.
_CORRELATION_OF_PRICES = 0.8


@dataclass(frozen=True, repr=False, eq=False)
class Garch(LikelihoodFit):
    """xₜ = mean + eₜ, where eₜ has the variance hₜ = omega + alpha·eₜ₋₁² + beta·hₜ₋₁. `volatility` is √h.

    `coef` is (mean, omega, alpha, beta). Its standard errors are the sandwich ones, which hold for heavy tails too.
    """

    mean: float
    omega: float
    alpha: float
    beta: float
    volatility: Floats

    @property
    def parameters(self) -> int:
        return 4

    @property
    def persistence(self) -> float:
        return min(1.0, self.alpha + self.beta)

    @property
    def long_run_variance(self) -> float:
        return self.omega / (1 - self.persistence) if self.persistence < 1 else math.inf

    @property
    def standardised_residuals(self) -> Floats:
        return (self.series - self.mean) / self.volatility

    def forecast(self, steps: int = 10, *, level: float = 0.95) -> Forecast:
        """The mean, with the forecast volatility of each step as its `se`."""
        inflow = np.full(as_count(steps, "steps", low=1), self.omega)
        inflow[0] += self.alpha * (self.series[-1] - self.mean) ** 2 + self.beta * self.volatility[-1] ** 2
        se = np.sqrt(run_filter([1.0], [1.0, -self.persistence], inflow))
        return Forecast(self.name, self.series, np.full(steps, self.mean), se, as_level(level), self._calendar)

    def summary(self) -> Summary:
        facts = self._facts() | {"Persistence": self.persistence, "Long-run variance": self.long_run_variance}
        notes = []
        gain = self.loglik + self.n / 2 * (1 + math.log(2 * math.pi * float(self.series.var())))
        if self.alpha == 0 and self.beta > 0:
            notes.append("alpha is 0: the fitted variance drifts from its first value, and does not respond to shocks.")
        if gain < _SIGNIFICANT_GAIN:
            notes.append(f"A constant variance fits about as well: its log-likelihood is {max(gain, 0):.2f} lower.")
        if self.persistence >= 1:
            notes.append("alpha + beta is 1, so the variance has no long-run level.")
        if np.isnan(self.se).any():
            notes.append("A parameter at the edge of its range, or not identified, has no standard error.")
        return Summary(f"GARCH(1, 1) of {self.name}", facts, self._tables(), notes)


class _Likelihood:
    def __init__(self, x: Floats) -> None:
        self.x, self.variances = x, np.empty(len(x))
        # The variance before the sample is a weighted mean of the first squares, as in RiskMetrics and `arch`.
        first = x[:75]
        self.backcast = float(np.average(first**2, weights=0.94 ** np.arange(len(first))))
        self.constant_value = len(x) / 2 * (1 + math.log(max(x.var(), _LOW[1])))

    def run(self, point: Floats, scores: Floats) -> tuple[float, Floats, Floats]:
        parameters, jacobian = _parameters(point)
        value, gradient, rows = garch_likelihood(self.x, parameters, self.backcast, self.variances, scores)
        hessian = jacobian.T @ np.reshape(rows, (4, 4)) @ jacobian
        hessian[2, 3] = hessian[3, 2] = hessian[2, 3] - gradient[3]
        return value, np.array(gradient) @ jacobian, hessian

    def evaluate(self, point: Floats) -> Evaluation:
        value, gradient, hessian = self.run(point, np.empty((0, 4)))
        return value, gradient, lambda: hessian

    def climb(self, start: Floats, tolerance: float = 1e-7) -> Minimum:
        return minimise(self.evaluate, start, _LOW, _HIGH, tolerance=tolerance)


def garch(x: Data, *, allow_integrated: bool = False) -> Garch:
    """Fit a GARCH(1, 1) to returns, in any unit.

    The maximum may lie on the edge alpha + beta = 1. If it does because x holds prices, or because its variance
    explodes, that raises `NonStationaryError` unless `allow_integrated` is set.
    """
    column, calendar = read_series(x, min_rows=10)
    series = centred(column)
    values, n = series.varying("a model of its variance"), column.rows
    size = math.sqrt(values @ values / n)
    values /= size
    likelihood, scale = _Likelihood(values), series.scale * size
    require_squarable(scale)
    point = _maximum(likelihood, allow_integrated)

    scores = np.empty((n, 4))
    value, _, hessian = likelihood.run(point, scores)
    if likelihood.variances.min() < 100 * _LOW[1]:
        raise DegenerateError(
            f"the fitted variance falls to zero at row {np.argmin(likelihood.variances)}, where x stops varying, "
            "so the likelihood has no maximum"
        )
    parameters, jacobian = _parameters(point)
    free = (point > _LOW) & (point < _HIGH)
    inverse, se = covariance_from(hessian, free), np.full(4, np.nan)
    if inverse is not None:
        bread = jacobian @ inverse @ jacobian.T
        se[free] = np.sqrt(np.abs(np.diag(bread @ (scores.T @ scores) @ bread)))[free]
    units = np.array([scale, scale * scale, 1, 1])
    coef = parameters * units + [series.mean, 0, 0, 0]
    mean, omega, alpha, beta = coef.tolist()
    return Garch(
        name=column.names[0] if column.named else "x",
        series=column.values[:, 0].astype(np.float64),
        n=n,
        names=("mean", "omega", "alpha", "beta"),
        coef=coef,
        se=se * units,
        loglik=-value - n * math.log(scale * math.sqrt(2 * math.pi)),
        _calendar=calendar,
        mean=mean,
        omega=omega,
        alpha=alpha,
        beta=beta,
        volatility=scale * np.sqrt(likelihood.variances),
    )


def _parameters(point: Floats) -> tuple[Floats, Floats]:
    """(μ, ω, α, β), and their derivatives by the variables of the search."""
    mu, omega, alpha, share = point
    jacobian = np.eye(4)
    jacobian[3, 2:] = -share, 1 - alpha
    return np.array([mu, omega, alpha, share * (1 - alpha)]), jacobian


def _search(likelihood: _Likelihood) -> list[Minimum]:
    """Weak clustering, or an outlier, leaves several maxima. Strong clustering in a long series leaves one."""
    starts = [np.array([0, 1 - alpha - beta, alpha, beta / (1 - alpha)]) for alpha, beta in _STARTS]
    found = []
    if len(likelihood.x) >= 2 * _PILOT_ROWS:
        pilot = _Likelihood(likelihood.x[:_PILOT_ROWS])
        guess = pilot.climb(starts[0], tolerance=0.1)
        if pilot.constant_value - guess.value > _CLEAR_GAIN:
            found.append(likelihood.climb(guess.point))
            if found[0].converged and np.abs(found[0].point - guess.point)[2:].max() < 0.1:
                return found
    return found + [likelihood.climb(start) for start in starts]


def _maximum(likelihood: _Likelihood, allow_integrated: bool) -> Floats:
    found = _search(likelihood)
    # At α = 0 and β = 1 the variance is a straight line in time. That is no GARCH model, so it gives way to one.
    if any(each.converged and each.point[2] > 0 for each in found):
        found = [each for each in found if each.point[2] > 0 or each.point[3] < 1]
    best = min(found, key=lambda candidate: candidate.value + (0 if candidate.converged else 1e-3))
    if likelihood.constant_value - best.value < 1e-6:
        return np.array([0.0, 1.0, 0.0, 0.0])
    if best.point[2:].max() == 1 and not allow_integrated:
        _require_returns(likelihood, best)
    if not best.converged:
        raise ConvergenceError("the GARCH likelihood did not converge; look for outliers or constant stretches in x")
    return best.point


def _require_returns(likelihood: _Likelihood, integrated: Minimum) -> None:
    x = likelihood.x
    explosive = minimise(
        likelihood.evaluate, integrated.point, _LOW, np.array([np.inf, np.inf, 1, np.inf]), tolerance=0.1
    )
    if x[1:] @ x[:-1] > _CORRELATION_OF_PRICES * len(x):
        cause = "x looks like prices; pass returns"
    elif integrated.value - explosive.value > _CLEAR_GAIN:
        cause = "the variance of x explodes; look for a break or a trend in it"
    else:
        return
    raise NonStationaryError(
        f"the likelihood is greatest at alpha + beta = 1, as {cause}, or accept this fit with allow_integrated=True"
    )

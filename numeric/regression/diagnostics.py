"""Tests of a least-squares fit's residuals: for autocorrelation, and for a variance that changes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from numeric.errors import DegenerateError
from numeric.inputs import Floats, as_table
from numeric.regression.basis import orthogonalise
from numeric.regression.design import make_design
from numeric.regression.solution import TileSolution
from numeric.regression.weighting import Weighting
from numeric.results import FrozenResult, Summary

_MOST_ROWS_EXACTLY = 1000


@dataclass(frozen=True, repr=False, eq=False)
class DurbinWatsonTest(FrozenResult):
    """`statistic` is near 2 without autocorrelation, and lower if that is positive, the alternative "greater"."""

    statistic: float
    pvalue: float
    alternative: str

    def summary(self) -> Summary:
        facts = {"Statistic": self.statistic, f"p ({self.alternative})": self.pvalue}
        return Summary("Durbin–Watson test", facts, notes=["Null hypothesis: successive errors are uncorrelated."])


@dataclass(frozen=True, repr=False, eq=False)
class BreuschPaganTest(FrozenResult):
    """Koenker's form, which does not need normal errors: n·R² of the squared residuals on the regressors."""

    statistic: float
    df: int

    @property
    def pvalue(self) -> float:
        return float(special.chdtrc(self.df, self.statistic))

    def summary(self) -> Summary:
        facts = {"Chi-square": self.statistic, "Degrees of freedom": self.df, "p": self.pvalue}
        return Summary("Breusch–Pagan test", facts, notes=["Null hypothesis: the errors have one variance."])


def durbin_watson(solution: TileSolution, alternative: str) -> DurbinWatsonTest:
    _, bases, runs = zip(*solution.observations(), strict=True)
    basis, residuals = np.hstack(bases).T, np.concatenate(runs)
    residuals /= np.abs(residuals).max()
    statistic = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    below, above = (_exact_tails if len(basis) <= _MOST_ROWS_EXACTLY else _beta_tails)(basis, statistic)
    pvalue = {"greater": below, "less": above, "two-sided": 2 * min(below, above)}[alternative]
    return DurbinWatsonTest(statistic, min(1.0, pvalue), alternative)


def breusch_pagan(solution: TileSolution) -> BreuschPaganTest:
    squares = np.concatenate([residuals for _, _, residuals in solution.observations()]) ** 2
    squares /= squares.mean()
    squares -= 1
    intercept = solution.design.intercept or not solution.centred
    design = make_design(solution.design.X, as_table(squares), intercept)
    if len(design.names) == 1:
        raise DegenerateError("the model is only a constant, so the variance has no regressor to depend on")
    if np.abs(squares).max() < 1e-14:
        raise DegenerateError("the residuals are all of one size, so the Breusch–Pagan statistic is 0/0")
    basis = orthogonalise(design, Weighting().gram(design))
    explained = float(np.sum(basis.projections**2 / basis.pivots[:-1])) / design.factor[design.response] ** 2
    return BreuschPaganTest(len(squares) * explained / float(squares @ squares), len(design.names) - 1)


def _exact_tails(basis: Floats, statistic: float) -> tuple[float, float]:
    """For normal errors the statistic is Σ λⱼzⱼ² / Σ zⱼ², with the λ of differencing in the space of the residuals."""
    steps = np.diff(linalg.qr(basis)[0][:, basis.shape[1] :], axis=0)
    weights = np.asarray(linalg.eigvalsh(steps.T @ steps) - statistic, dtype=np.float64)
    if np.ptp(weights) < 1e-12:
        return 1.0, 1.0
    if weights.sum() > 0:
        return (below := _chance_negative(weights)), 1 - below
    return 1 - (above := _chance_negative(-weights)), above


def _chance_negative(weights: Floats) -> float:
    """P(Σ wⱼzⱼ² < 0). Its generating function is inverted along a line through the saddle, where nothing cancels."""
    from scipy import integrate, optimize

    if weights.min() >= 0:
        return 0.0
    weights = weights / -weights.min() / 2

    def log_integrand(s: complex) -> complex:
        return complex(-np.log(1 + 2 * s * weights).sum() / 2 - np.log(s))

    saddle = optimize.minimize_scalar(lambda s: log_integrand(s).real, bounds=(1e-9, 1 - 1e-9), method="bounded").x
    peak, width = log_integrand(saddle).real, min(saddle, 1 - saddle)
    area = integrate.quad(
        lambda t: np.exp(log_integrand(complex(saddle, t * width)) - peak).real, 0, math.inf, epsabs=1e-11, limit=200
    )[0]
    return float(math.exp(peak) * area * width / math.pi)


def _beta_tails(basis: Floats, statistic: float) -> tuple[float, float]:
    """Durbin and Watson's beta law on [0, 4], with the statistic's exact mean and variance."""
    (n, terms), steps = basis.shape, np.diff(basis, axis=0)
    products, bends = steps.T @ steps, np.diff(steps, axis=0, prepend=0, append=0)
    trace = 2 * (n - 1) - np.trace(products)
    trace_of_square = 2 * (3 * n - 4) - 2 * np.square(bends).sum() + np.square(products).sum()
    mean = trace / (n - terms)
    variance = 2 * (trace_of_square - trace * mean) / ((n - terms) * (n - terms + 2))
    size = mean * (4 - mean) / variance - 1
    a, b = size * mean / 4, size * (1 - mean / 4)
    return float(special.betainc(a, b, statistic / 4)), float(special.betaincc(a, b, statistic / 4))

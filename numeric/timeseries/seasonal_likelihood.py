"""Maximise the exact likelihood of an ARIMA model that has seasonal terms, or whose series has gaps.

The model is φ(B)Φ(Bˢ)((1 − B)ᵈ(1 − Bˢ)ᴰx − μ) = θ(B)Θ(Bˢ)ε. As in `arma_likelihood`, the search runs over the partial
autocorrelations of each factor. The likelihood comes from `kalman`, and its derivatives from differences. That is slow
beside the plain ARMA search, so the plain search, on a filled and filtered series, supplies the starts.
"""

import math
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import linalg

from numeric.errors import DegenerateError
from numeric.inputs import Floats
from numeric.newton import Evaluation, Minimum, covariance_from, minimise
from numeric.timeseries.arma_likelihood import best_maximum, from_partials, local_maxima
from numeric.timeseries.kalman import run_kalman
from numeric.timeseries.series import run_filter

# artanh of an AR partial autocorrelation within 3e-8 of ±1. Nearer, the first state's covariance has no digits left.
_AR_LIMIT = 9.0
_TOLERANCE = 1e-7
# Every start is followed roughly, and those that end within reach of the best are followed to the top.
_ROUGH, _REACH = 1e-2, 1.0
# A seasonal start whose log-likelihood is this far below the best one is not followed.
_HOPELESS = 20.0
_NUDGE = 2e-4
_PLAIN_STARTS = 3


class Orders(NamedTuple):
    p: int
    d: int
    q: int
    P: int = 0
    D: int = 0
    Q: int = 0
    period: int = 1

    @property
    def is_ar(self) -> np.ndarray:
        """For each coefficient, in the order ar, ma, seasonal ar, seasonal ma."""
        return np.array([True] * self.p + [False] * self.q + [True] * self.P + [False] * self.Q, dtype=bool)

    @property
    def differencing(self) -> Floats:
        factors = [_spaced(np.array([-1.0]), 1)] * self.d + [_spaced(np.array([-1.0]), self.period)] * self.D
        return reduce(np.convolve, factors, np.ones(1))

    def split(self, values: Floats) -> list[Floats]:
        p, q, P = self.p, self.p + self.q, self.p + self.q + self.P
        return [values[:p], values[p:q], values[q:P], values[P:]]

    def coefficients(self, point: Floats) -> Floats:
        partials = self.split(np.where(self.is_ar, np.tanh(point), point))
        return np.asarray(np.concatenate([from_partials(part) for part in partials]) * np.where(self.is_ar, 1, -1))

    def polynomials(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """φ(B)Φ(Bˢ) and θ(B)Θ(Bˢ)."""
        ar, ma, seasonal_ar, seasonal_ma = self.split(coefficients)
        return (
            np.convolve(_spaced(-ar, 1), _spaced(-seasonal_ar, self.period)),
            np.convolve(_spaced(ma, 1), _spaced(seasonal_ma, self.period)),
        )


@dataclass(frozen=True)
class SeasonalFit:
    """A fit in the units of the series that was passed. `covariance` is that of the coefficients, then the mean."""

    x: Floats
    orders: Orders
    coefficients: Floats
    mean: float
    sigma2: float
    loglik: float
    covariance: Floats
    on_boundary: bool
    residuals: Floats

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """The means, and their standard errors."""
        series = _with_trend(np.append(self.x, np.full(steps, np.nan)), self.orders)
        forecasts, variances = _filter(series, self.orders, self.coefficients)
        means = forecasts[0] + self.mean * (series[1] - forecasts[1])
        return means[-steps:], np.sqrt(self.sigma2 * variances[-steps:])


class _Profile(NamedTuple):
    """The best mean and noise variance at some coefficients. `value` is −log L less a constant."""

    value: float
    mean: float
    sigma2: float
    mean_information: float
    residuals: Floats


class _Likelihood:
    def __init__(self, x: Floats, orders: Orders, with_mean: bool) -> None:
        self.series, self.orders = _with_trend(x, orders)[: 1 + with_mean], orders
        self.limits = np.where(orders.is_ar, _AR_LIMIT, 1.0)
        # Beside an MA unit root the likelihood changes over a distance of 1/n.
        self.nudge = min(_NUDGE, 0.05 / len(x))

    def profile(self, point: Floats) -> _Profile:
        forecasts, variances = _filter(self.series, self.orders, self.orders.coefficients(point))
        counted = ~np.isnan(self.series[0]) & (variances != np.inf)
        errors, variances = (self.series - forecasts)[:, counted], variances[counted]
        information = float(errors[-1] @ (errors[-1] / variances)) if len(errors) > 1 else math.inf
        mean = float(errors[0] @ (errors[-1] / variances)) / information
        residuals = errors[0] - mean * errors[-1]
        sigma2 = float(np.mean(residuals**2 / variances))
        value = float(len(variances) * np.log(sigma2) + np.log(variances).sum()) / 2
        return _Profile(value, mean, sigma2, information, residuals)

    def evaluate(self, point: Floats, ceiling: float = math.inf) -> Evaluation:
        """Above the ceiling a point will be rejected, so its derivatives are left at zero."""
        moves, value = self.nudge * np.eye(len(point)), self.profile(point).value
        if not value <= ceiling:
            return value, np.zeros(len(point)), lambda: 0 * moves
        ahead, behind = (np.array([self.profile(point + sign * move).value for move in moves]) for sign in (1, -1))

        def hessian() -> Floats:
            bends = np.diag(ahead + behind - 2 * value)
            for i, j in combinations(range(len(point)), 2):
                both = sum(self.profile(point + sign * (moves[i] + moves[j])).value for sign in (1, -1))
                bends[i, j] = bends[j, i] = (both - 2 * value - bends[i, i] - bends[j, j]) / 2
            return np.asarray(bends / self.nudge**2)

        return value, (ahead - behind) / (2 * self.nudge), hessian

    def climb(self, start: Floats, tolerance: float) -> Minimum:
        lowest = math.inf

        def evaluate(point: Floats) -> Evaluation:
            nonlocal lowest
            evaluation = self.evaluate(point, lowest + tolerance)
            lowest = min(lowest, evaluation[0])
            return evaluation

        with np.errstate(all="ignore"):
            return minimise(evaluate, start, -self.limits, self.limits, tolerance=tolerance)


def differences_of(x: Floats, orders: Orders) -> Floats:
    """The differenced series, with straight lines drawn across the gaps."""
    seen = np.flatnonzero(~np.isnan(x))
    return np.asarray(np.convolve(np.interp(np.arange(len(x)), seen, x[seen]), orders.differencing, "valid"))


def fit_seasonal(x: Floats, orders: Orders, with_mean: bool) -> SeasonalFit:
    """The differences of `x` should be of order 1."""
    likelihood, is_ar = _Likelihood(x, orders, with_mean), orders.is_ar
    point = _search(likelihood, differences_of(x, orders)) if len(is_ar) else np.zeros(0)
    best, moves = likelihood.profile(point), 1e-5 * np.eye(len(point))

    def estimates(at: Floats) -> Floats:
        return np.append(orders.coefficients(at), likelihood.profile(at).mean)

    free = is_ar | (np.abs(point) < 1 - 1e-3 / len(x))
    slopes = [(estimates(point + move) - estimates(point - move)) / 2e-5 for move in moves]
    jacobian = np.reshape(slopes, (len(point), len(point) + 1)).T
    inverse = covariance_from(likelihood.evaluate(point)[2](), free)
    covariance = np.full((len(point) + 1,) * 2, np.nan) if inverse is None else jacobian @ inverse @ jacobian.T
    covariance[-1, -1] += best.sigma2 / best.mean_information
    at_edge = np.concatenate([np.full(len(part), not part.all()) for part in orders.split(free)] + [[False]])
    covariance[at_edge] = covariance[:, at_edge] = np.nan
    loglik = -best.value - len(best.residuals) / 2 * (1 + math.log(2 * math.pi))
    coefficients = orders.coefficients(point)
    return SeasonalFit(
        x, orders, coefficients, best.mean, best.sigma2, loglik, covariance, not free.all(), best.residuals
    )


def _search(likelihood: _Likelihood, differences: Floats) -> Floats:
    orders = likelihood.orders
    plain = orders.p + orders.q
    # A season that changes slowly is an MA root near 1 that cancels the seasonal difference, or an AR root.
    slow = np.concatenate([np.eye(1, orders.P)[0] * (0 if orders.D else 1.5), np.eye(1, orders.Q)[0] * 0.6])
    cancelling = np.concatenate([np.eye(1, orders.P)[0], np.eye(1, orders.Q)[0] * 0.9])
    seasonal = [slow, *([0 * slow, cancelling, -cancelling] if orders.P and orders.Q else [])]
    starts = [_starts(likelihood, differences, start)[0] for start in seasonal]
    with np.errstate(all="ignore"):
        values = np.nan_to_num([likelihood.profile(start).value for start in starts], nan=np.inf)
    found = [likelihood.climb(starts[place], _ROUGH) for place in np.flatnonzero(values <= values.min() + _HOPELESS)]
    if plain:
        starts = _starts(likelihood, differences, min(found, key=_height).point[plain:])
        found += [likelihood.climb(start, _ROUGH) for start in starts]
    found.sort(key=_height)
    finished: list[Minimum] = []
    for rough in found:
        inner = [each.value for each in finished if each.converged and np.abs(each.point).max() < _AR_LIMIT - 2]
        is_new = all(np.abs(rough.point - each.point).max() > 0.03 for each in finished)
        if is_new and not rough.value > min(inner, default=math.inf) + _REACH:
            finished.append(likelihood.climb(rough.point, _TOLERANCE))
    return best_maximum(finished, orders.is_ar, _AR_LIMIT)


def _height(minimum: Minimum) -> float:
    return math.inf if math.isnan(minimum.value) else minimum.value


def _starts(likelihood: _Likelihood, differences: Floats, seasonal: Floats) -> list[Floats]:
    """Points with these seasonal terms, and the plain terms that suit what they leave. There is at least one."""
    orders = likelihood.orders
    zero = np.zeros(orders.p + orders.q)
    ar, ma = orders.polynomials(orders.coefficients(np.append(zero, 0.98 * seasonal)))
    left = run_filter(ar, ma, differences - differences.mean() * (len(likelihood.series) - 1))
    is_fit = len(zero) and len(left) > 2 * len(zero) + 2 and left.any()
    maxima = local_maxima(left / math.sqrt(np.mean(left**2)), orders.p, orders.q)[:_PLAIN_STARTS] if is_fit else []
    inside = np.where(orders.is_ar[: len(zero)], 4.0, 0.99)
    return [np.append(start, seasonal) for start in (*(np.clip(each, -inside, inside) for each in maxima), zero)]


def _spaced(coefficients: Floats, spacing: int) -> Floats:
    """1 + c₁Bˢ + c₂B²ˢ + …"""
    polynomial: Floats = np.eye(1, len(coefficients) * spacing + 1)[0]
    polynomial[spacing::spacing] = coefficients
    return polynomial


def _with_trend(x: Floats, orders: Orders) -> Floats:
    """x, above a series whose differences are all 1."""
    return np.vstack([x, run_filter([1.0], orders.differencing, np.ones(len(x)))])


@lru_cache(maxsize=4)
def _fixed_parts(orders: Orders) -> tuple[Floats, np.ndarray, Floats]:
    """The differencing polynomial, the lag between each two entries of the state, and what undoes differencing."""
    differencing, period = orders.differencing, orders.period
    size = max(orders.p + orders.P * period + len(differencing) - 1, orders.q + orders.Q * period + 1)
    summing = np.tril(linalg.toeplitz(run_filter([1.0], differencing, np.eye(1, size)[0])))
    return differencing, np.subtract.outer(np.arange(size), np.arange(size)), summing


def _filter(series: Floats, orders: Orders, coefficients: Floats) -> tuple[Floats, Floats]:
    (ar, ma), (differencing, lags, summing) = orders.polynomials(coefficients), _fixed_parts(orders)
    whole, psi = np.convolve(ar, differencing), run_filter(ma, ar, np.eye(1, len(lags))[0])
    # Forecasts of the differences vary as those do, less the shocks still to come.
    to_come = np.where(lags > 0, psi[np.abs(lags) - 1], 0)
    covariance = _autocovariances(ar, ma, psi)[np.abs(lags)] - to_come @ to_come.T
    forecasts, variances = np.empty(series.shape), np.empty(series.shape[1])
    first = summing @ covariance @ summing.T, summing[:, : len(differencing) - 1].copy()
    if run_kalman(series, -whole[1:], summing @ psi, *first, forecasts, variances):
        raise DegenerateError("x has so many gaps that some season, or its level, is never observed")
    return forecasts, variances


def _autocovariances(ar: Floats, ma: Floats, psi: Floats) -> Floats:
    """As many as `psi` has entries. Multiply the model by xₜ₋ₖ and take means: Σ arⱼ·γ|ₖ₋ⱼ| = Σ maⱼ·ψⱼ₋ₖ."""
    size = len(psi) + 1
    forcing, system, lags = np.zeros(size), np.zeros((size, size)), np.arange(size)
    forcing[: len(ma)] = np.correlate(ma, psi[: len(ma)], "full")[len(ma) - 1 :]
    for j in np.flatnonzero(ar):
        system[lags, np.abs(lags - j)] += ar[j]
    return np.asarray(linalg.lapack.dgesv(system, forcing)[2][:-1])

"""Maximise the exact likelihood of an ARMA(p, q). `arma_kernels` derives it.

The search runs over partial autocorrelations, which turn the stationary and invertible region into a box. The
likelihood often has several maxima, which differ by an AR root that almost cancels an MA root, so the search starts
from a consistent estimate and again from models that hold such a pair at several frequencies.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from numeric.errors import ConvergenceError, NonStationaryError
from numeric.inputs import Floats
from numeric.newton import Evaluation, Minimum, covariance_from, minimise
from numeric.timeseries.arma_kernels import profile_likelihood
from numeric.timeseries.series import lag_products, levinson

# artanh of an AR partial autocorrelation within 3e-11 of ±1.
_AR_LIMIT = 12.5
_TOLERANCE = 1e-8
_LONG_SERIES = 5000
# A gain in log-likelihood that the spare parameters of a model do not earn by chance.
_CLEAR_GAIN = 10.0


@dataclass(frozen=True)
class ArmaFit:
    """A fit in the units of the series that was passed.

    `covariance` is that of (ar, ma, mean), and NaN where it does not exist. `states` holds the last max(p, q) values
    of the hidden autoregression: the best guess first, then independent errors in it, in units of σ.
    """

    ar: Floats
    ma: Floats
    mean: float
    sigma2: float
    loglik: float
    covariance: Floats
    on_boundary: bool
    residuals: Floats
    states: Floats

    @property
    def coefficients(self) -> Floats:
        return np.concatenate([self.ar, self.ma])


class _Likelihood:
    def __init__(self, x: Floats, p: int, q: int, with_mean: bool) -> None:
        self.x, self.p, self.q = x, p, q
        self.z = np.empty((q + with_mean + 1, len(x) + q))
        self.e = np.empty((q + with_mean + 2, len(x) + q))
        self.limits = np.concatenate([np.full(p, _AR_LIMIT), np.ones(q)])
        # Beside an MA unit root the likelihood changes over a distance of 1/n.
        self.nudge = min(1e-7, 1e-3 / len(x))

    def run(self, point: Floats) -> tuple[Floats, tuple[float, float, float, float, int]]:
        gradient = np.empty(len(point))
        return gradient, profile_likelihood(self.x, point, self.p, self.z, self.e, gradient)

    def differences(self, point: Floats, gradient: Floats, mean: float) -> tuple[Floats, Floats]:
        """The Hessian, and the slopes of the best mean."""
        hessian, mean_slopes = np.empty((len(point), len(point))), np.empty(len(point))
        for index, moved in enumerate(point + self.nudge * np.eye(len(point))):
            hessian[index], (_, _, mean_slopes[index], _, _) = self.run(moved)
        return ((hessian + hessian.T - gradient - gradient[:, None]) / 2 / self.nudge), (
            mean_slopes - mean
        ) / self.nudge

    def evaluate(self, point: Floats) -> Evaluation:
        gradient, (value, _, mean, _, _) = self.run(point)
        return value, gradient, lambda: self.differences(point, gradient, mean)[0]

    def climb(self, start: Floats) -> Minimum:
        with np.errstate(invalid="ignore"):
            return minimise(self.evaluate, start, -self.limits, self.limits, tolerance=_TOLERANCE)

    def coefficients(self, point: Floats) -> Floats:
        return np.concatenate([from_partials(np.tanh(point[: self.p])), -from_partials(point[self.p :])])


def fit_arma(x: Floats, p: int, q: int, with_mean: bool) -> ArmaFit:
    """`x` should be of order 1, and centred if its mean is fitted."""
    likelihood, n = _Likelihood(x, p, q, with_mean), len(x)
    point = best_maximum(_search(likelihood), np.arange(p + q) < p, _AR_LIMIT) if p + q else np.zeros(0)
    gradient, (value, squares, mean, mean_squares, reach) = likelihood.run(point)
    residuals = _innovations(likelihood, point, reach)
    memory = max(p, q)
    states = likelihood.z[[-1, *range(q)], n + q - memory :]
    hessian, mean_slopes = likelihood.differences(point, gradient, mean)

    free = np.concatenate([np.ones(p, dtype=bool), np.abs(point[p:]) < 1 - 1e-3 / n])
    coefficients = likelihood.coefficients(point)
    moves = [likelihood.coefficients(point + h) - likelihood.coefficients(point - h) for h in 1e-5 * np.eye(p + q)]
    jacobian = np.vstack([np.reshape(moves, (p + q, p + q)).T / 2e-5, mean_slopes])
    inverse = covariance_from(hessian, free)
    covariance = np.full((p + q + 1, p + q + 1), np.nan) if inverse is None else jacobian @ inverse @ jacobian.T
    if with_mean:
        covariance[-1, -1] += squares / n / mean_squares
    if not free.all():
        covariance[p:-1] = covariance[:, p:-1] = np.nan
    loglik = -value - n / 2 * (1 + math.log(2 * math.pi))
    return ArmaFit(
        coefficients[:p], coefficients[p:], mean, squares / n, loglik, covariance, not free.all(), residuals, states
    )


def local_maxima(x: Floats, p: int, q: int) -> list[Floats]:
    """The distinct maxima that the search finds for a model without a mean, best first."""
    found = sorted((each for each in _search(_Likelihood(x, p, q, False)) if each.converged), key=lambda it: it.value)
    return [each.point for place, each in enumerate(found) if not place or each.value > found[place - 1].value + 1e-3]


def _search(likelihood: _Likelihood) -> list[Minimum]:
    x, p, q = likelihood.x, likelihood.p, likelihood.q
    start = _point(*_hannan_rissanen(x, p, q))
    found = [likelihood.climb(start)]
    if not (found[0].converged and _has_no_rival(likelihood, start, found[0])):
        found += [likelihood.climb(_point(ar, ma)) for ar, ma in _other_starts(x, p, q)]
    return found


def best_maximum(found: list[Minimum], is_ar: np.ndarray, ar_limit: float) -> Floats:
    def at_unit_root(candidate: Minimum) -> bool:
        return bool(np.any(np.abs(candidate.point[is_ar]) > ar_limit - 2))

    def rank(candidate: Minimum) -> float:
        # A cancelling pair can always gain a little by sliding on to the unit circle, where no maximum is attained.
        return candidate.value + (0 if candidate.converged and not at_unit_root(candidate) else _CLEAR_GAIN)

    best = min(found, key=lambda candidate: math.inf if math.isnan(candidate.value) else rank(candidate))
    if at_unit_root(best):
        raise NonStationaryError(
            "the likelihood rises without a maximum as an AR root nears the unit circle, so no stationary model fits; "
            "difference x once more, or remove its trend or fixed cycle"
        )
    if not best.converged:
        raise ConvergenceError(
            "the ARMA likelihood did not converge: x may need differencing, or the orders may be too high"
        )
    return best.point


def _has_no_rival(likelihood: _Likelihood, start: Floats, found: Minimum) -> bool:
    """A long series needs no more search if the fit is near its start and predicts as well as a long autoregression."""
    x, n = likelihood.x, len(likelihood.x)
    if likelihood.q == 0:
        return True
    if n < _LONG_SERIES or likelihood.evaluate(start)[0] - found.value > n / 200:
        return False
    order = _long_order(n, likelihood.p, likelihood.q)
    products = lag_products(x, order)
    variance = products[0] / n * np.prod(1 - levinson(products)[0] ** 2)
    return bool(math.exp(2 * (found.value - order) / n) < variance)


def _long_order(n: int, p: int, q: int) -> int:
    return min(max(2 * (p + q), int(8 * math.log10(n))), n // 3)


def _yule_walker(x: Floats, order: int) -> Floats:
    return np.nan_to_num(levinson(lag_products(x, order))[1], posinf=0, neginf=0)


def _hannan_rissanen(x: Floats, p: int, q: int) -> tuple[Floats, Floats]:
    """Regress x on its own past and on the past residuals of a long autoregression."""
    order, memory = _long_order(len(x), p, q), max(p, q)
    if q == 0 or order <= p or len(x) - order - memory <= 2 * (p + q):
        return _yule_walker(x, p), np.zeros(q)
    noise = np.convolve(x, np.concatenate([[1.0], -_yule_walker(x, order)]), "valid")
    past_x, past_noise = (sliding_window_view(values[:-1], memory).T[::-1] for values in (x[order:], noise))
    design = np.vstack([past_x[:p], past_noise[:q]])
    solution = np.linalg.lstsq(design @ design.T, design @ x[order + memory :])[0]
    return solution[:p], solution[p:]


def _other_starts(x: Floats, p: int, q: int) -> Iterator[tuple[Floats, Floats]]:
    yield _yule_walker(x, p), np.zeros(q)
    yield np.zeros(p), np.zeros(q)
    # Each factor is a polynomial in the radius of its roots.
    real = [np.array([1.0, -1.0]), np.array([1.0, 1.0])]
    pairs = [np.array([1, -2 * math.cos(angle), 1]) for angle in np.pi * (np.arange(6) + 0.5) / 6]
    for factor in real + pairs:
        degree = len(factor) - 1
        if degree > q:
            break
        shared = degree if degree <= p else 0
        ar, ma = _hannan_rissanen(x, p - shared, q - degree)
        for ar_radius, ma_radius in ((0.8, 0.97), (0.95, 0.85)) if shared else ((0.0, 0.9),):
            ar_factor = (factor * ar_radius ** np.arange(degree + 1))[: shared + 1]
            ma_factor = factor * ma_radius ** np.arange(degree + 1)
            yield -np.convolve([1, *-ar], ar_factor)[1:], np.convolve([1, *ma], ma_factor)[1:]


def _point(ar: Floats, ma: Floats) -> Floats:
    return np.concatenate([np.arctanh(_to_partials(ar, 0.9999)), _to_partials(-ma, 0.99)])


def _to_partials(coefficients: Floats, limit: float) -> Floats:
    """Partial autocorrelations, after drawing the roots towards zero until all are within the limit."""
    radius = 1.0
    while True:
        partials = coefficients * radius ** np.arange(1, len(coefficients) + 1)
        for k in reversed(range(len(partials))):
            if abs(partials[k]) > limit:
                break
            partials[:k] = (partials[:k] + partials[k] * partials[:k][::-1]) / (1 - partials[k] ** 2)
        else:
            return partials
        radius *= 0.98


def from_partials(partials: Floats) -> Floats:
    coefficients = partials.copy()
    for k in range(1, len(partials)):
        coefficients[:k] -= partials[k] * coefficients[:k][::-1]
    return coefficients


def _innovations(likelihood: _Likelihood, point: Floats, reach: int) -> Floats:
    """One-step forecast errors: the residuals when the unknowns are estimated from the earlier rows alone."""
    p, q = likelihood.p, likelihood.q
    errors: Floats = likelihood.e[-2].copy()
    columns = likelihood.e[:q, :reach].T
    if q:
        products = np.cumsum(columns[:-1, :, None] * columns[:-1, None, :], axis=0)[q - 1 :]
        overlaps = np.cumsum(columns[:-1] * errors[: reach - 1, None], axis=0)[q - 1 :]
        errors[q:reach] -= np.einsum("ti,tij->t", columns[q:], np.linalg.solve(products, overlaps[..., None]))
    errors[:p] *= np.cumprod(np.cosh(point[:p])[::-1])[::-1]
    return errors[q:]

"""What follows from the coefficients of xₜ = Σ φᵢ·xₜ₋ᵢ + εₜ + Σ θⱼ·εₜ₋ⱼ. `ma_sign=-1` subtracts the MA terms.

Levinson's recursion, run backwards, peels an AR(2) with φ = (0.5, 0.25) down to the best AR(1), 0.5 / (1 − 0.25) = 2/3.
The last coefficients on the way, 0.25 and 2/3, are the partial autocorrelations. The model is stationary exactly when
all lie inside (−1, 1), and its variance is then σ² / ((1 − 0.25²)(1 − (2/3)²)). Near a repeated unit root each such
division cancels almost every digit, so this module works in long decimals and rounds once, at the end.
"""

import decimal
import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.errors import NonFiniteError, NonStationaryError
from numeric.inputs import Data, Floats, as_count, as_number, as_vector, require_choice
from numeric.results import FrozenResult, Summary, TextTable
from numeric.timeseries.series import run_filter

Decimals: TypeAlias = list[Decimal]

# A variance of more than 1e200 noise variances counts as infinite. Rounding grows no faster than its square.
_LEAST_NOISE_SHARE = Decimal("1e-200")
_PEELING_DIGITS = 500
_SPARE_DIGITS = 80


@dataclass(frozen=True, repr=False, eq=False)
class ArmaRoots(FrozenResult):
    """Characteristic roots, largest first: those of Φ(1/λ) and Θ(1/λ), which should lie inside the unit circle."""

    ar: NDArray[np.complex128]
    ma: NDArray[np.complex128]
    stationary: bool
    invertible: bool

    def summary(self) -> Summary:
        parts = (("AR", self.ar), ("MA", self.ma))
        rows = [(part, root.real, root.imag, abs(root)) for part, roots in parts for root in roots]
        facts = {"Stationary": self.stationary, "Invertible": self.invertible}
        return Summary("Characteristic roots", facts, [TextTable(["", "real", "imaginary", "modulus"], rows)])


@dataclass(frozen=True)
class _Peeled:
    """A stationary autoregression: its best predictors of orders 0..p, and their error variances over σ²."""

    predictors: list[Decimals]
    variances: Decimals

    @property
    def digits(self) -> int:
        return _SPARE_DIGITS + 2 * self.variances[0].adjusted()


def is_stationary(phi: Data) -> bool:
    """Whether every characteristic root is inside the unit circle. No root is computed, so none is misplaced."""
    return _peel(_coefficients(phi, "phi")) is not None


def is_invertible(theta: Data, *, ma_sign: int = 1) -> bool:
    """Whether the noise can be recovered from the past of the series."""
    return _peel(-_moving_average(theta, ma_sign)) is not None


def arma_roots(phi: Data, theta: Data = (), *, ma_sign: int = 1) -> ArmaRoots:
    """The characteristic roots of both parts, with the verdicts on stationarity and invertibility."""
    ar, ma = _coefficients(phi, "phi"), -_moving_average(theta, ma_sign)
    return ArmaRoots(_roots(ar), _roots(ma), _peel(ar) is not None, _peel(ma) is not None)


def impulse_response(phi: Data, theta: Data, nlags: int, *, ma_sign: int = 1) -> Floats:
    """Green's function ψ₀..ψ_nlags, with xₜ = Σ ψⱼ·εₜ₋ⱼ. It exists for a non-stationary model too."""
    return _quotient(_moving_average(theta, ma_sign), _coefficients(phi, "phi"), as_count(nlags, "nlags"))


def inverse_function(phi: Data, theta: Data, nlags: int, *, ma_sign: int = 1) -> Floats:
    """π₀..π_nlags of an invertible model, with εₜ = Σ πⱼ·xₜ₋ⱼ and π₀ = 1."""
    ma = -_moving_average(theta, ma_sign)
    _require_stable(ma, "theta", "invertible")
    return _quotient(-_coefficients(phi, "phi"), ma, as_count(nlags, "nlags"))


def arma_autocovariance(phi: Data, theta: Data, sigma2: float, nlags: int, *, ma_sign: int = 1) -> Floats:
    """γ₀..γ_nlags of a stationary model whose noise has variance `sigma2`."""
    noise = Decimal.from_float(as_number(sigma2, "sigma2", low=0))
    autocovariances, digits = _autocovariances(phi, theta, nlags, ma_sign)
    with _precision(digits):
        return _rounded([noise * value for value in autocovariances], "the autocovariance")


def arma_acf(phi: Data, theta: Data, nlags: int, *, ma_sign: int = 1) -> Floats:
    """The autocorrelations of a stationary model, at lags 0..nlags."""
    autocovariances, digits = _autocovariances(phi, theta, nlags, ma_sign)
    with _precision(digits):
        return _rounded([value / autocovariances[0] for value in autocovariances], "the autocorrelation")


def arma_pacf(phi: Data, theta: Data, nlags: int, *, ma_sign: int = 1) -> Floats:
    """The partial autocorrelations of a stationary model, at lags 0..nlags."""
    autocovariances, digits = _autocovariances(phi, theta, nlags, ma_sign)
    partials, variance = [Decimal(1)], autocovariances[0]
    predictor: Decimals = []
    with _precision(digits):
        for lag in range(1, len(autocovariances)):
            partial = (autocovariances[lag] - _predict(predictor, autocovariances[:lag])) / variance
            predictor = [*(a - partial * b for a, b in zip(predictor, predictor[::-1], strict=True)), partial]
            variance *= 1 - partial * partial
            partials.append(partial)
    rounded = _rounded(partials, "the partial autocorrelation")
    if not _coefficients(theta, "theta").any():
        rounded[len(np.trim_zeros(_coefficients(phi, "phi"), "b")) + 1 :] = 0
    return rounded


def simulate_arma(
    phi: Data,
    theta: Data,
    n: int,
    *,
    sigma2: float = 1.0,
    mean: float = 0.0,
    ma_sign: int = 1,
    seed: int | np.random.Generator | None = None,
) -> Floats:
    """A Gaussian sample that is stationary from its first value, so it needs no burn-in."""
    ar, ma, n = _coefficients(phi, "phi"), _moving_average(theta, ma_sign), as_count(n, "n", low=1)
    deviation, mean = math.sqrt(as_number(sigma2, "sigma2", low=0)), as_number(mean, "mean")
    peeled, p = _require_stable(ar, "phi", "stationary"), len(ar)
    if seed is not None and not isinstance(seed, np.random.Generator):
        seed = as_count(seed, "seed")
    shocks = np.random.default_rng(seed).standard_normal(p + len(ma) + n)
    first: Decimals = []
    with _precision(peeled.digits):
        for predictor, variance, shock in zip(peeled.predictors, peeled.variances, shocks[:p], strict=False):
            first.append(_predict(predictor, first) + variance.sqrt() * Decimal.from_float(shock))
        # The shocks that take the filter from rest through those first values.
        shocks[:p] = [float(first[t] - _predict(peeled.predictors[p], first[:t])) for t in range(p)]
    autoregression = run_filter([1.0], [1.0, *-ar], shocks)[p:]
    return mean + deviation * np.convolve(autoregression, [1.0, *ma], "valid")


def _coefficients(data: Data, argument: str) -> Floats:
    single = np.array(data, dtype=object).ndim == 0
    return as_vector([as_number(data, argument)] if single else data, argument, min_rows=0)


def _moving_average(theta: Data, ma_sign: int) -> Floats:
    require_choice(ma_sign, "ma_sign", (1, -1))
    return ma_sign * _coefficients(theta, "theta")


def _precision(digits: int) -> AbstractContextManager[decimal.Context]:
    """A whole context, so that the caller's rounding and traps do not apply."""
    limits = decimal.MIN_EMIN, decimal.MAX_EMAX
    return decimal.localcontext(decimal.Context(digits, decimal.ROUND_HALF_EVEN, *limits, traps=[]))


def _decimals(values: Floats) -> Decimals:
    return [Decimal.from_float(value) for value in values.tolist()]


def _rounded(values: Decimals, quantity: str) -> Floats:
    rounded = np.array([float(value) for value in values])
    if not np.isfinite(rounded).all():
        raise NonFiniteError(f"{quantity} is too large for float64 at lag {np.argmin(np.isfinite(rounded))}")
    return rounded


def _predict(predictor: Decimals, past: Decimals) -> Decimal:
    return sum((weight * value for weight, value in zip(predictor, reversed(past), strict=False)), Decimal(0))


def _means_unit_root(ar: Floats) -> bool:
    """Whether the short fractions that round to the coefficients have a root at ±1.

    0.7 and 0.3 sum to 1, though their floats fall short of it by 6e-17, and would pass for stationary.
    """
    meant = [Fraction(value).limit_denominator(10**6) for value in ar.tolist()]
    if [float(fraction) for fraction in meant] != ar.tolist():
        return False
    return sum(meant[1::2], Fraction()) + abs(sum(meant[::2], Fraction())) >= 1


def _peel(ar: Floats) -> _Peeled | None:
    """None unless the autoregression is stationary."""
    if _means_unit_root(ar):
        return None
    predictors, shares = [_decimals(ar)], [Decimal(1)]
    with _precision(_PEELING_DIGITS):
        while predictors[-1]:
            *rest, partial = predictors[-1]
            unexplained = 1 - partial * partial
            shares.append(shares[-1] * unexplained)
            if shares[-1] < _LEAST_NOISE_SHARE:
                return None
            predictors.append([(a + partial * b) / unexplained for a, b in zip(rest, rest[::-1], strict=True)])
        return _Peeled(predictors[::-1], [1 / share for share in shares[::-1]])


def _require_stable(ar: Floats, argument: str, quality: str) -> _Peeled:
    peeled = _peel(ar)
    if peeled is None:
        raise NonStationaryError(
            f"the model is not {quality}: {argument} has a characteristic root of modulus "
            f"{abs(_roots(ar)[0]):.6g}, and all must be below 1"
        )
    return peeled


def _roots(ar: Floats) -> NDArray[np.complex128]:
    """By exact root isolation: the eigenvalues of a companion matrix keep only a third of a triple root's digits."""
    import flint

    polynomial = flint.fmpq_poly([flint.fmpq(*value.as_integer_ratio()) for value in [*(-ar[::-1]).tolist(), 1.0]])
    roots = [complex(root) for root, multiplicity in polynomial.complex_roots() for _ in range(multiplicity)]
    return np.array(sorted(roots, key=lambda root: (-abs(root), -root.imag)), dtype=np.complex128)


def _quotient(ma: Floats, ar: Floats, nlags: int) -> Floats:
    """The power series of (1 + Σ maⱼ·Bʲ) / (1 − Σ arᵢ·Bⁱ)."""
    predictor, weights = _decimals(ar), [Decimal(1)]
    with _precision(_SPARE_DIGITS + 4 * len(ar)):
        for term in _decimals(ma[:nlags]) + [Decimal(0)] * (nlags - len(ma)):
            weights.append(term + _predict(predictor, weights))
    return _rounded(weights, "the weight")


def _autocovariances(phi: Data, theta: Data, nlags: int, ma_sign: int) -> tuple[Decimals, int]:
    """For unit noise, with the digits that they need: those of the autoregression, filtered by Θ(B)·Θ(1/B)."""
    ar, ma, nlags = _coefficients(phi, "phi"), _moving_average(theta, ma_sign), as_count(nlags, "nlags")
    peeled, q = _require_stable(ar, "phi", "stationary"), len(ma)
    with _precision(peeled.digits):
        pure = [peeled.variances[0]]
        for lag in range(1, nlags + q + 1):
            pure.append(_predict(peeled.predictors[min(lag, len(ar))], pure))
        weights = [Decimal(1), *_decimals(ma)]
        overlaps = [_predict(weights[gap:], weights[::-1]) for gap in range(q + 1)]
        gaps = range(-q, q + 1)
        mixed = [sum((overlaps[abs(g)] * pure[abs(lag + g)] for g in gaps), Decimal(0)) for lag in range(nlags + 1)]
    return mixed, peeled.digits

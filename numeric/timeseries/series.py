"""What the methods for a sample share: centring it without loss, its lagged products, and Levinson's recursion."""

import math
from dataclasses import dataclass

import numpy as np

from numeric.errors import DegenerateError, NonFiniteError
from numeric.gram import binary_scale, rough_centre, shifted
from numeric.inputs import Floats, Table

_SAFE_SQUARES = (1e-100, 1e100)
_MOST_LAGS_WITHOUT_FFT = 1000


@dataclass(frozen=True)
class Centred:
    """A series as mean + scale · values. The scale is a power of two, and is 1 on ordinary data."""

    values: Floats
    mean: float
    scale: float
    constant: bool

    def varying(self, quantity: str) -> Floats:
        if self.constant:
            raise DegenerateError(f"x is constant, so {quantity} is undefined")
        return self.values


def centred(column: Table) -> Centred:
    """Subtract one of the series' own values, then the small mean that is left, so an offset costs no digit."""
    origin, scale = rough_centre(column.values), 1.0
    values = np.empty(column.rows)
    with np.errstate(all="ignore"):
        shifted(column.values, origin, values[:, None])
        squares = values @ values
    if not _SAFE_SQUARES[0] < squares < _SAFE_SQUARES[1]:
        column.require_finite()
        scale = float(binary_scale(column.values)[0])
        shifted(column.values, origin, values[:, None], np.array([scale]))
        squares = values @ values
    rest = float(values.mean())
    values -= rest
    return Centred(values, float(origin[0]) + rest * scale, scale, constant=bool(squares == 0))


def require_squarable(deviation: float) -> None:
    if not 1e-150 < deviation < 1e150:
        raise NonFiniteError(f"x varies by about {deviation:.1g}, so its variance is beyond float64; change its unit")


def lag_products(values: Floats, nlags: int) -> Floats:
    """Σ xₜ·xₜ₊ₖ for k = 0..nlags.

    Fold the series into rows of two, X = [[x₀, x₁], [x₂, x₃], …]. The diagonals of X'X sum the pairs within a row,
    those of X[:-1]'X[1:] the pairs one row apart, and so on. A matrix product is several times quicker than a dot
    product for each lag, which must read the whole series each time.
    """
    if nlags > _MOST_LAGS_WITHOUT_FFT:
        size = 1 << (len(values) + nlags).bit_length()
        return np.fft.irfft(np.abs(np.fft.rfft(values, size)) ** 2, size)[: nlags + 1]
    reach = max(1, math.ceil(nlags / 56))
    width = 8 * max(1, math.ceil(nlags / reach / 8))
    rows = len(values) // width
    if rows <= 4 * reach:
        return np.correlate(np.concatenate([values, np.zeros(nlags)]), values)
    folded = values[: rows * width].reshape(rows, width)
    blocks = [folded[: rows - gap].T @ folded[gap:] for gap in range(reach + 1)]
    within = np.arange(width)[:, None]
    products: Floats = np.hstack(blocks)[within, within + np.arange(nlags + 1)].sum(axis=0)
    if rows * width < len(values):
        products += np.correlate(values[rows * width - nlags :], values[rows * width :])[::-1]
    return products


def levinson(autocovariances: Floats) -> tuple[Floats, Floats]:
    """Partial autocorrelations from lag 1, and the coefficients of the longest autoregression."""
    order = len(autocovariances) - 1
    partials, coefficients = np.zeros(order), np.zeros(order)
    variance = autocovariances[0]
    with np.errstate(all="ignore"):
        for lag in range(order):
            known = coefficients[:lag]
            partial = (autocovariances[lag + 1] - known @ autocovariances[lag:0:-1]) / variance
            known -= partial * known[::-1]
            partials[lag] = coefficients[lag] = partial
            variance *= (1 - partial) * (1 + partial)
    return partials, coefficients


def run_filter(numerator: Floats | list[float], denominator: Floats | list[float], values: Floats) -> Floats:
    """numerator(B) / denominator(B) applied along the last axis, from rest."""
    from scipy.signal import lfilter  # slow to import

    return np.asarray(lfilter(numerator, denominator, values), dtype=np.float64)

"""Kalman's filter for any ARIMA model, on a series that may have gaps.

The state is the next r values as they would be forecast from the infinite past: (xₜ, x̂ₜ₊₁, …). A step shifts it up,
appends the next forecast by the autoregression, and adds the new shock times the weights ψ. That costs about r².

Differencing leaves some starting values unknown, with no prior. `unknowns` holds their effects on the state. An
observation that depends on them is spent on eliminating one, and is no term of the likelihood.
"""

import math

import numpy as np

from numeric.inputs import Floats
from numeric.jit import helper, kernel

_NEGLIGIBLE = 1e-7


@kernel(fastmath={"contract"})
def run_kalman(
    series: Floats, ar: Floats, psi: Floats, covariance: Floats, unknowns: Floats, forecasts: Floats, variances: Floats
) -> int:
    """Write the one-step `forecasts` of each row of `series`, and their `variances` at a noise variance of 1.

    The first row is NaN at the gaps. A variance is infinite while the value depends on an unknown. `covariance` and
    `unknowns` describe the first state, and are overwritten. Returns the number of unknowns that no value settled.
    """
    size, left = len(psi), unknowns.shape[1]
    states, gain, spread = np.zeros((size, len(series))), np.zeros(size), np.zeros(size)
    lags, later = np.flatnonzero(ar), np.zeros((size, size))
    for t in range(series.shape[1]):
        pivot = _pivot(unknowns, left)
        variances[t] = covariance[0, 0] if pivot < 0 else math.inf
        for i in range(size):
            gain[i], spread[i] = 0.0, covariance[0, i]
        if not math.isnan(series[0, t]):
            if pivot < 0:
                for i in range(size):
                    gain[i] = spread[i] / spread[0]
            else:
                left = _eliminate(unknowns, left, pivot, covariance, gain, spread)
        for row in range(len(series)):
            forecasts[row, t] = states[0, row]
            error = 0.0 if math.isnan(series[0, t]) else series[row, t] - states[0, row]
            for i in range(size):
                states[i, row] += gain[i] * error
        _advance(states, len(series), ar, lags)
        _advance(unknowns, left, ar, lags)
        _advance_covariance(covariance, gain, spread, ar, lags, psi, later)
        covariance, later = later, covariance
    return int(left)


@helper()
def _pivot(unknowns: Floats, left: int) -> int:
    """The unknown on which the next value depends most, or −1."""
    best, largest = -1, _NEGLIGIBLE
    for j in range(left):
        if abs(unknowns[0, j]) > largest:
            best, largest = j, abs(unknowns[0, j])
    return best


@helper()
def _eliminate(unknowns: Floats, left: int, pivot: int, covariance: Floats, gain: Floats, spread: Floats) -> int:
    """Solve the observation for one unknown. The covariance gets half of its update, and the rest as it advances."""
    for i in range(len(gain)):
        gain[i] = unknowns[i, pivot] / unknowns[0, pivot]
    for i in range(len(gain) - 1, -1, -1):
        unknowns[i, pivot] = unknowns[i, left - 1]
    for i in range(len(gain) - 1, -1, -1):
        for j in range(left - 1):
            unknowns[i, j] -= gain[i] * unknowns[0, j]
        for j in range(len(gain)):
            covariance[i, j] -= (spread[i] - gain[i] * spread[0]) * gain[j]
    return left - 1


@helper(fastmath={"contract"})
def _advance(states: Floats, columns: int, ar: Floats, lags: np.ndarray) -> None:
    last = len(states) - 1
    for j in range(columns):
        appended = 0.0
        for lag in lags:
            appended += ar[lag] * states[last - lag, j]
        for i in range(last):
            states[i, j] = states[i + 1, j]
        states[last, j] = appended


@helper(fastmath={"contract"})
def _advance_covariance(
    covariance: Floats, gain: Floats, spread: Floats, ar: Floats, lags: np.ndarray, psi: Floats, out: Floats
) -> None:
    """out = T·(covariance − gain·spread')·T' + ψψ', where T is `_advance`."""
    last = len(psi) - 1
    for i in range(last):
        known, shock = gain[i + 1], psi[i]
        for j in range(last):
            out[i, j] = covariance[i + 1, j + 1] - known * spread[j + 1] + shock * psi[j]
    for j in range(last + 1):
        out[last, j] = psi[last] * psi[j]
    for lag in lags:
        i = last - lag
        for j in range(last):
            out[last, j] += ar[lag] * (covariance[i, j + 1] - gain[i] * spread[j + 1])
        for other in lags:
            out[last, last] += ar[lag] * ar[other] * (covariance[i, last - other] - gain[i] * spread[last - other])
    for j in range(last):
        out[j, last] = out[last, j]

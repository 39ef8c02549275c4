"""The exact Gaussian likelihood of an ARMA(p, q) and its gradient, compiled.

Write the series as x = μ + Θ(B)z, where z is a pure AR(p). For an MA(1), zₜ = xₜ − μ − θ·zₜ₋₁ gives every z from the
data and one unknown, u = z₀: z = z⁰ − μ·m + u·(1, −θ, θ², …). In general there are q unknowns. Levinson's predictors
whiten an AR(p) exactly, e = Az, so e is linear in the unknowns and in μ. Integrating out the unknowns, and maximising
over μ and σ², is then a least-squares problem with q + 1 columns:

    −log L = (n/2)·log S + Σ log(length of each unknown's column, once orthogonal) − log det A + a constant.

The unknowns' columns die out, so they are cut short. The gradient takes one backward pass over each column. This needs
no autocovariance and no Kalman filter, and holds with MA roots on the unit circle.
"""

import math

import numpy as np

from numeric.inputs import Floats
from numeric.jit import helper, kernel

_NEGLIGIBLE = 1e-30


@helper(fastmath={"reassoc", "contract"})
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for t in range(len(left)):
        total += left[t] * right[t]
    return total


@helper(fastmath={"contract"})
def _add(target: Floats, factor: float, source: Floats) -> None:
    for t in range(len(source)):
        target[t] += factor * source[t]


@helper(fastmath={"contract"})
def _divide_by_ma(z: Floats, theta: Floats, dying: bool) -> int:
    """zₜ −= Σ θⱼ·zₜ₋ⱼ from t = q. Returns the length reached, which is short if a `dying` column has died."""
    q = len(theta)
    if q == 0:
        return len(z)
    # The latest value stays in a register, because reading it back from memory would double the time of a step.
    latest, quiet = z[q - 1], 0
    for t in range(q, len(z)):
        value = z[t]
        for j in range(1, q):
            value -= theta[j] * z[t - 1 - j]
        latest = z[t] = value - theta[0] * latest
        if dying:
            quiet = quiet + 1 if abs(latest) < _NEGLIGIBLE else 0
            if quiet == q:
                return t + 1
    return len(z)


@helper()
def _fill_predictors(partials: Floats, predictors: Floats) -> None:
    """Row k becomes the best predictor of order k."""
    for k in range(len(partials)):
        for i in range(k):
            predictors[k + 1, i] = predictors[k, i] - partials[k] * predictors[k, k - 1 - i]
        predictors[k + 1, k] = partials[k]


@helper()
def _pull_back(partials: Floats, predictors: Floats, slopes: Floats, gradient: Floats) -> None:
    """Turn slopes with respect to the predictors into slopes with respect to the partial autocorrelations."""
    for k in range(len(partials) - 1, -1, -1):
        gradient[k] = slopes[k + 1, k]
        for i in range(k):
            gradient[k] -= slopes[k + 1, i] * predictors[k, k - 1 - i]
            slopes[k, i] += slopes[k + 1, i] - partials[k] * slopes[k + 1, k - 1 - i]


@helper()
def _whiten(z: Floats, predictors: Floats, weights: Floats, e: Floats) -> None:
    p, size = len(weights), len(z)
    for t in range(size):
        e[t] = z[t]
    for t in range(p):
        for i in range(t):
            e[t] -= predictors[t, i] * z[t - 1 - i]
        e[t] *= weights[t]
    for i in range(p):
        _add(e[p:], -predictors[p, i], z[p - 1 - i : size - 1 - i])


@helper(fastmath={"contract"})
def _add_slopes(
    z: Floats,
    e: Floats,
    factor: float,
    predictors: Floats,
    weights: Floats,
    theta: Floats,
    adjoint: Floats,
    predictor_slopes: Floats,
    log_weight_slopes: Floats,
    theta_slopes: Floats,
) -> None:
    """Add the slopes of factor·|e|²/2."""
    p, q, size = len(weights), len(theta), len(z)
    for t in range(p):
        log_weight_slopes[t] += factor * e[t] * e[t]
        for i in range(t):
            predictor_slopes[t, i] -= factor * weights[t] * e[t] * z[t - 1 - i]
    for i in range(p):
        predictor_slopes[p, i] -= factor * _dot(e[p:], z[p - 1 - i : size - 1 - i])
    if q == 0:
        return
    for t in range(size):
        adjoint[t] = e[t]
    for t in range(p):
        adjoint[t] *= weights[t]
        for i in range(t):
            adjoint[t - 1 - i] -= predictors[t, i] * weights[t] * e[t]
    for i in range(p):
        _add(adjoint[p - 1 - i : size - 1 - i], -predictors[p, i], e[p:])
    latest = 0.0
    for t in range(size - 1, q - 1, -1):
        value = adjoint[t]
        for j in range(1, min(q, size - 1 - t)):
            value -= theta[j] * adjoint[t + 1 + j]
        latest = adjoint[t] = value - theta[0] * latest
    for j in range(q):
        theta_slopes[j] -= factor * _dot(adjoint[q:size], z[q - 1 - j : size - 1 - j])


@kernel()
def profile_likelihood(
    x: Floats, point: Floats, p: int, z: Floats, e: Floats, gradient: Floats
) -> tuple[float, float, float, float, int]:
    """−log L less a constant, S, μ, the squared length of μ's column, and the length of the unknowns' columns.

    `point` holds artanh of the AR partial autocorrelations, then the MA ones as they are. `z` has n + q columns and a
    row for each unknown, for μ if it is fitted, and for the data; `e` has one more row, for scratch. They are left
    holding the unknowns' orthonormal columns, and the best z with its residuals.
    """
    n, q, last = len(x), len(point) - p, len(z) - 1
    partials, weights, theta = np.zeros(p), np.zeros(p), np.zeros(q)
    predictors, ma_predictors = np.zeros((p + 1, p)), np.zeros((q + 1, q))
    value, weight = 0.0, 1.0
    for k in range(p - 1, -1, -1):
        partials[k] = math.tanh(point[k])
        weight = weights[k] = weight / math.cosh(point[k])
        value -= math.log(weight)
    _fill_predictors(partials, predictors)
    _fill_predictors(point[p:], ma_predictors)
    _add(theta, -1.0, ma_predictors[q])

    reach = 0
    for row in range(last + 1):
        column = z[row]
        for t in range(n + q):
            column[t] = 0.0
        if row < q:
            column[row] = 1.0
        elif row < last:
            for t in range(n):
                column[q + t] = 1.0
        else:
            _add(column[q:], 1.0, x)
        length = _divide_by_ma(column, theta, row < q)
        if row < q:
            reach = max(reach, min(length + p, n + q))

    squares = mean = mean_squares = 0.0
    for row in range(last + 1):
        size = reach if row < q else n + q
        _whiten(z[row, :size], predictors, weights, e[row, :size])
        for earlier in range(row):
            span = reach if earlier < q else n + q
            overlap = _dot(e[earlier, :span], e[row, :span])
            if earlier == q:
                overlap = mean = overlap / mean_squares
            _add(e[row], -overlap, e[earlier, :span])
            _add(z[row], -overlap, z[earlier, :span])
        squares = _dot(e[row, :size], e[row, :size])
        if row < q:
            value += math.log(squares) / 2
            inverse = 1 / math.sqrt(squares)
            for t in range(size):
                e[row, t] *= inverse
                z[row, t] *= inverse
        elif row < last:
            mean_squares = squares
    value += n / 2 * math.log(squares / n)

    predictor_slopes, ma_slopes, log_weight_slopes = np.zeros((p + 1, p)), np.zeros((q + 1, q)), np.zeros(p)
    theta_slopes = np.zeros(q)
    for row in range(last + 1):
        if row < q or row == last:
            size, factor = (reach, 1.0) if row < q else (n + q, n / squares)
            slopes = predictor_slopes, log_weight_slopes, theta_slopes
            _add_slopes(z[row, :size], e[row, :size], factor, predictors, weights, theta, e[last + 1], *slopes)
    _add(ma_slopes[q], -1.0, theta_slopes)
    _pull_back(point[p:], ma_predictors, ma_slopes, gradient[p:])
    _pull_back(partials, predictors, predictor_slopes, gradient[:p])
    through_weights = 0.0
    for k in range(p):
        through_weights += 1 - log_weight_slopes[k]
        gradient[k] = gradient[k] / math.cosh(point[k]) ** 2 + partials[k] * through_weights
    return value, squares, mean, mean_squares, reach

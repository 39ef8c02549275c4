"""The Gaussian GARCH(1, 1) likelihood with its gradient and Hessian, in one compiled pass.

With eₜ = xₜ − μ, the variance hₜ = ω + α·eₜ₋₁² + β·hₜ₋₁ is a linear recursion, and so is each of its derivatives:
∂hₜ/∂α = eₜ₋₁² + β·∂hₜ₋₁/∂α, for example. Below, the letters m, w, a and b mark derivatives by μ, ω, α and β.
"""

import math

from numeric.inputs import Floats
from numeric.jit import kernel


@kernel(fastmath={"contract"})
def garch_likelihood(
    x: Floats, parameters: Floats, backcast: float, variances: Floats, scores: Floats
) -> tuple[float, tuple[float, ...], tuple[float, ...]]:
    """Σ (log hₜ + eₜ²/hₜ) / 2, its gradient, and its Hessian row by row.

    `variances` receives h. `scores` receives each term's gradient, unless it has no rows.
    """
    mu, omega, alpha, beta = parameters[0], parameters[1], parameters[2], parameters[3]
    h = omega + (alpha + beta) * backcast
    h_m, h_w, h_a, h_b = 0.0, 1.0, backcast, backcast
    h_mm = h_ma = h_mb = h_wb = h_ab = h_bb = 0.0
    total = f_m = f_w = f_a = f_b = 0.0
    f_mm = f_mw = f_ma = f_mb = f_ww = f_wa = f_wb = f_aa = f_ab = f_bb = 0.0
    product = 1.0
    for t in range(len(x)):
        variances[t] = h
        e, inverse = x[t] - mu, 1 / h
        pull = e * inverse
        ratio = e * pull
        total += ratio
        # A logarithm for each term would cost as much as all the rest.
        product *= h
        if not 1e-100 < product < 1e100:
            total += math.log(product)
            product = 1.0

        slope, bend, cross = 0.5 * (1 - ratio) * inverse, (ratio - 0.5) * inverse * inverse, pull * inverse
        f_m += slope * h_m - pull
        f_w += slope * h_w
        f_a += slope * h_a
        f_b += slope * h_b
        if len(scores):
            scores[t, 0], scores[t, 1] = slope * h_m - pull, slope * h_w
            scores[t, 2], scores[t, 3] = slope * h_a, slope * h_b
        by_m, by_w, by_a = bend * h_m + cross, bend * h_w, bend * h_a
        f_mm += (by_m + cross) * h_m + slope * h_mm + inverse
        f_mw += by_m * h_w
        f_ma += by_m * h_a + slope * h_ma
        f_mb += by_m * h_b + slope * h_mb
        f_ww += by_w * h_w
        f_wa += by_w * h_a
        f_wb += by_w * h_b + slope * h_wb
        f_aa += by_a * h_a
        f_ab += by_a * h_b + slope * h_ab
        f_bb += bend * h_b * h_b + slope * h_bb

        h_mm, h_ma, h_mb = 2 * alpha + beta * h_mm, beta * h_ma - 2 * e, h_m + beta * h_mb
        h_wb, h_ab, h_bb = h_w + beta * h_wb, h_a + beta * h_ab, 2 * h_b + beta * h_bb
        h_m, h_w, h_a, h_b = beta * h_m - 2 * alpha * e, 1 + beta * h_w, e * e + beta * h_a, h + beta * h_b
        h = omega + alpha * e * e + beta * h
    hessian = f_mm, f_mw, f_ma, f_mb, f_mw, f_ww, f_wa, f_wb, f_ma, f_wa, f_aa, f_ab, f_mb, f_wb, f_ab, f_bb
    return (total + math.log(product)) / 2, (f_m, f_w, f_a, f_b), hessian

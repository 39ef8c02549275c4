"""Confidence and prediction intervals in simple regression, each with the probability that it covers its target."""

from derive.catalog import normal_pivots
from derive.catalog.entry import Entries, Entry
from derive.catalog.normal_fit import Estimate
from derive.catalog.normal_pivots import (
    covers,
    errors,
    level,
    n,
    new_draw,
    new_error,
    normal_errors,
    sigma,
    variance_covered,
)
from derive.catalog.simple_regression import (
    M,
    coefficients,
    error_weights,
    fit,
    fit_weights,
    intercept,
    intercept_distribution,
    mean_response,
    mean_response_error,
    model,
    prediction,
    residuals,
    s2,
    s2_distribution,
    slope,
    slope_distribution,
    spread_at,
    x0,
    x_bar,
    x_variance,
    x_varies,
)
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.terms import Operand, distributed, eq, independent, normal, zeros

entries = Entries()

plainly = as_symbols(*coefficients)


def prove_pivot(proof: Proof, estimate: Estimate, law: Entry, at: Operand = x0) -> None:
    """Know all that makes an estimate's error, over its standard error, a t ratio."""
    stated = proof.have(law.theorem.conclusion, "", law)
    proof.note(estimate.error_law, stated, by=plainly)
    of_variance = proof.cite(s2_distribution, x_0=at)
    proof.have(residuals.variance_law, "", of_variance)
    proof.have(independent(estimate.error, s2), "", of_variance, by=plainly)
    proof.note(estimate.factor > 0, proof.note(x_varies), by=plainly)


_of_slope, _of_intercept = s2 / (n * x_variance), (1 + x_bar**2 / x_variance) * (s2 / n)


@entries.theorem(
    "simple.coefficient_intervals",
    "Confidence intervals for the slope and the intercept",
    covers(slope.value, slope.target, _of_slope, n - 2),
    covers(intercept.value, intercept.target, _of_intercept, n - 2),
    assuming=[*model, *level],
    remark="Each interval is the estimate, plus or minus the right side of its inequality.",
)
def coefficient_intervals(proof: Proof) -> None:
    prove_pivot(proof, slope, slope_distribution)
    residuals.prove_interval(proof, slope, _of_slope)
    prove_pivot(proof, intercept, intercept_distribution, at=0)
    residuals.prove_interval(proof, intercept, _of_intercept)


@entries.theorem(
    "simple.variance_interval",
    "The confidence interval for the variance of the errors",
    variance_covered(s2, n - 2),
    assuming=[*model, *level],
    remark=r"$\chi^2_\alpha$ is the value exceeded with probability $\alpha$. "
    "With lower quantiles the ends change places.",
)
def variance_interval(proof: Proof) -> None:
    proof.have(residuals.variance_law, "", s2_distribution)
    proof.have(variance_covered(s2, n - 2), "", proof.cite(normal_pivots.variance_interval, V=s2, d=n - 2))


_of_mean = (1 + spread_at(x0)) * (s2 / n)


@entries.theorem(
    "simple.mean_response_interval",
    "The confidence interval for a mean response",
    covers(fit, mean_response.target, _of_mean, n - 2),
    assuming=[*model, *level],
    remark=r"It is narrowest at $x_0 = \bar{x}$.",
)
def mean_response_interval(proof: Proof) -> None:
    prove_pivot(proof, mean_response, mean_response_error)
    residuals.prove_interval(proof, mean_response, _of_mean)


_prediction_law = distributed(prediction.error, normal(0, (1 + n + spread_at(x0)) * (sigma**2 / n)))


@entries.theorem(
    "simple.prediction_error",
    "The error of a prediction",
    _prediction_law,
    independent(prediction.error, residuals.values),
    assuming=[x_varies, normal_errors, *new_draw],
    remark="$y_0$ is a new observation at $x_0$, which took no part in the fit. For a point of the sample the "
    r"variance is smaller than $\sigma^2$, not larger.",
)
def prediction_error(proof: Proof) -> None:
    a = fit_weights
    known = proof.note(eq(mean_response.error, a.T * errors) & eq(a.T * a, mean_response.factor), error_weights)
    by_weights = eq(prediction.error, a.T * errors - new_error) & eq(a.T * a, mean_response.factor)
    linear = proof.note(by_weights, known, by=as_symbols(fit, a, mean_response.factor))
    proof.have(by_weights & eq(M * a, zeros(n)), "", error_weights)
    residuals.prove_prediction_error(proof, _prediction_law, a, linear)


_of_prediction = (1 + n + spread_at(x0)) * (s2 / n)


@entries.theorem(
    "simple.prediction_interval",
    "The prediction interval",
    covers(fit, prediction.target, _of_prediction, n - 2),
    assuming=[*model, *new_draw, *level],
    remark=r"The term $n$ is the new observation's own error, which no amount of data removes.",
)
def prediction_interval(proof: Proof) -> None:
    stated = proof.have(_prediction_law, "", prediction_error)
    proof.note(prediction.error_law, stated, by=plainly)
    residuals.pass_to_variance(proof, prediction.error, proof.note(independent(prediction.error, residuals.values)))
    proof.have(residuals.variance_law, "", s2_distribution)
    proof.note(prediction.factor > 0, proof.note(x_varies), by=plainly)
    residuals.prove_interval(proof, prediction, _of_prediction)

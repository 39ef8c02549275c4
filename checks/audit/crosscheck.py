"""Each closed form that `numeric` computes, paired with the catalog's oracle for it.

`hold` is the property: on any valid input, the function is within the error that conditioning explains.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings

import numeric
from checks.audit import strategies
from checks.audit.inputs import Arguments
from checks.audit.quantities import find
from checks.audit.report import evidence
from checks.audit.specification import DEFAULT
from checks.audit.trial import AuditSubject

_PHASES = (Phase.generate, Phase.shrink)


@dataclass(frozen=True)
class ClosedForm:
    quantity: str
    function: Callable[..., Any]
    convention: str = DEFAULT
    route: str = ""  # where `numeric` has more than one way to a quantity

    def __str__(self) -> str:
        return "-".join(part for part in (self.quantity, self.convention, self.route) if part and part != DEFAULT)


def hold(form: ClosedForm, examples: int = 100) -> int:
    """Search with Hypothesis for an input on which it fails. Returns how many inputs had an exact value to match."""
    quantity = find(form.quantity)
    subject, compared = AuditSubject(form.function, quantity, quantity.variant(form.convention)), 0

    @settings(
        max_examples=examples, derandomize=True, deadline=None, phases=_PHASES, suppress_health_check=list(HealthCheck)
    )
    @given(strategies.arguments(form.quantity))
    def agrees(arguments: Arguments) -> None:
        nonlocal compared
        if problem := subject.problem(arguments):
            compared += 1
            if failure := subject.judge(subject.call(arguments), problem):
                raise AssertionError(f"{form}: {evidence(subject, failure, is_fault=True)}")

    agrees()
    return compared


def _fit(X: Any, y: Any) -> numeric.LinearFit:
    return numeric.ols(X[:, 1:], y)


def _sums_of_squares(X: Any, y: Any) -> list[float]:
    table = _fit(X, y).anova()
    return [table.sst, table.ssr, table.sse]


def _unrelated(X: Any) -> Any:
    """A response, for what depends on the design alone."""
    return np.cos(np.arange(len(X)))


def _ridge_path(X: Any, y: Any, lam: float, intercept: bool) -> Any:
    return numeric.ridge_path(X[:, int(intercept) :], y, [lam + 1, lam], intercept=intercept).coef[1]


def _robust_errors(X: Any, y: Any, kind: str) -> Any:
    return _fit(X, y).robust(kind).se


def _both(quantity: str, function: Callable[..., Any], convention: str, **option: object) -> list[ClosedForm]:
    """The default, and the convention that an option selects."""
    return [ClosedForm(quantity, function), ClosedForm(quantity, partial(function, **option), convention)]


_divided = partial(_both, convention="divisor_n", ddof=0)
_adjusted = partial(_both, convention="divisor_n_minus_k", adjusted=True)
_signed = partial(_both, convention="ma_minus", ma_sign=-1)

CLOSED_FORMS = [
    ClosedForm("mean", numeric.mean),
    *_divided("variance", numeric.variance),
    *_divided("standard_deviation", numeric.standard_deviation),
    *_divided("standard_error", numeric.standard_error),
    *_divided("covariance", numeric.covariance),
    *_divided("covariance_matrix", numeric.covariance),
    ClosedForm("correlation", numeric.correlation),
    ClosedForm("correlation_matrix", numeric.correlation),
    ClosedForm("correlation_t", lambda x, y: numeric.correlation_test(x, y).statistic),
    ClosedForm("correlation_bounds", numeric.correlation_bounds),
    ClosedForm("expected_quadratic_form", numeric.expected_quadratic_form),
    *_divided("sharpe", numeric.sharpe),
    ClosedForm("sharpe_corrected", lambda returns, nlags: numeric.sharpe(returns, lags=nlags)),
    ClosedForm("ols", lambda X, y: _fit(X, y).coef),
    ClosedForm("ols", lambda X, y: numeric.ols(X, y, intercept=False).coef, route="own_ones"),
    ClosedForm("ols_se", lambda X, y: _fit(X, y).se),
    ClosedForm("ols_t", lambda X, y: _fit(X, y).t),
    ClosedForm("ols_robust_se", partial(_robust_errors, kind="HC3")),
    *(ClosedForm("ols_robust_se", partial(_robust_errors, kind=f"HC{k}"), f"hc{k}") for k in range(3)),
    ClosedForm("fitted", lambda X, y: _fit(X, y).fitted),
    ClosedForm("residuals", lambda X, y: _fit(X, y).residuals),
    ClosedForm("residual_variance", lambda X, y: _fit(X, y).sigma ** 2),
    ClosedForm("sums_of_squares", _sums_of_squares),
    ClosedForm("r_squared", lambda X, y: _fit(X, y).r_squared),
    ClosedForm("adjusted_r_squared", lambda X, y: _fit(X, y).adjusted_r_squared),
    ClosedForm("f_statistic", lambda X, y: _fit(X, y).f_test().statistic),
    ClosedForm("mean_response_se", lambda X, y, x0: _fit(X, y).confidence_interval(x0[None, 1:]).se),
    ClosedForm("prediction_se", lambda X, y, x0: _fit(X, y).prediction_interval(x0[None, 1:]).se),
    ClosedForm("newey_west_se", lambda X, y, nlags: _fit(X, y).newey_west(nlags).se),
    ClosedForm("standardised_residuals", lambda X, y: _fit(X, y).standardised_residuals),
    ClosedForm("cooks_distance", lambda X, y: _fit(X, y).cooks_distance),
    ClosedForm("durbin_watson", lambda X, y: _fit(X, y).durbin_watson().statistic),
    ClosedForm("breusch_pagan", lambda X, y: _fit(X, y).breusch_pagan().statistic),
    ClosedForm("leverage", lambda X: _fit(X, _unrelated(X)).leverage),
    ClosedForm("vif", lambda X: [*numeric.ols(X, _unrelated(X)).vif.values()]),
    ClosedForm("wls", lambda X, y, weights: numeric.wls(X[:, 1:], y, weights).coef),
    ClosedForm("gls", lambda X, y, Sigma: numeric.gls(X[:, 1:], y, Sigma).coef),
    ClosedForm("ridge", lambda X, y, lam: numeric.ridge(X, y, lam, intercept=False).coef),
    ClosedForm("ridge", partial(_ridge_path, intercept=False), route="path"),
    ClosedForm("ridge_with_intercept", lambda X, y, lam: numeric.ridge(X[:, 1:], y, lam).coef),
    ClosedForm("ridge_with_intercept", partial(_ridge_path, intercept=True), route="path"),
    ClosedForm("sigmoid", numeric.sigmoid),
    ClosedForm("logistic_loglik", numeric.logistic_loglik),
    *_divided("pca_variance", lambda X, ddof=1: numeric.pca(X, ddof=ddof).variances),
    ClosedForm("pca_shares", lambda X: numeric.pca(X).shares),
    ClosedForm("kmo", lambda X: numeric.kmo(X).overall),
    ClosedForm("bartlett_sphericity", lambda X: numeric.bartlett_sphericity(X).statistic),
    *_adjusted("autocovariance", numeric.autocovariance),
    *_adjusted("acf", numeric.acf),
    *_adjusted("pacf", numeric.pacf),
    ClosedForm("ljung_box", lambda x, nlags: numeric.ljung_box(x, nlags).statistic),
    ClosedForm("box_pierce", lambda x, nlags: numeric.box_pierce(x, nlags).statistic),
    ClosedForm("dickey_fuller", lambda x: numeric.adf(x, lags=0).statistic),
    ClosedForm("augmented_dickey_fuller", lambda x, nlags: numeric.adf(x, nlags).statistic),
    ClosedForm("phillips_perron", lambda x, nlags: numeric.phillips_perron(x, nlags).statistic),
    ClosedForm("exponential_smoothing", lambda x, alpha: numeric.exponential_smoothing(x, alpha).smoothed),
    *_signed("ma_autocovariance", partial(numeric.arma_autocovariance, [])),
    ClosedForm("ar1_autocovariance", lambda phi, sigma2, nlags: numeric.arma_autocovariance([phi], [], sigma2, nlags)),
    *_signed("arma_autocovariance", numeric.arma_autocovariance),
    *_signed("arma_acf", numeric.arma_acf),
    *_signed("arma_pacf", numeric.arma_pacf),
    *_signed("impulse_response", numeric.impulse_response),
    *_signed("inverse_function", numeric.inverse_function),
]

"""The quantities that can be audited by name.

To add one, define its term in the catalog, and give it a row here: its entry, its arguments with their symbols, and the
family of inputs to draw them from.
"""

from __future__ import annotations

import difflib
from dataclasses import replace
from math import inf
from typing import Any

from checks.audit import inputs, laws
from checks.audit.errors import AuditError
from checks.audit.inputs import InputFamily
from checks.audit.models import also_rounding, stacked_least_squares
from checks.audit.specification import Convention, Quantity, StatedDefinition
from checks.audit.tolerance import Model
from derive.catalog import inference_quantities
from derive.catalog import quantities as terms
from derive.terms import Term, number, tr

QUANTITIES: dict[str, Quantity] = {}
_ENTRIES = {entry.id: entry for entry in (*terms.entries, *inference_quantities.entries)}
_LIMITS = {
    **dict.fromkeys(("correlation", "correlation_matrix", "correlation_bounds", "arma_acf"), (-1.0, 1.0)),
    **dict.fromkeys(("sigmoid", "leverage", "pca_shares", "kmo"), (0.0, 1.0)),
    **dict.fromkeys(("variance", "standard_deviation", "residual_variance"), (0.0, inf)),
}
# A result with one of these attributes is held to it, right or wrong. Any other is searched for a part that fits.
_COEFFICIENTS = ("coef_", "params", "coef", "coefficients", "beta_", "beta", "weights_")
_RESULTS = {
    **dict.fromkeys(("ols", "wls", "gls", "ridge", "ridge_with_intercept"), _COEFFICIENTS),
    "mean": ("mean_", "mean"),
    "variance": ("var_", "variance", "variance_", "var"),
    "correlation": ("rvalue", "correlation", "r", "statistic"),
    "covariance_matrix": ("covariance_",),
    "ols_se": ("bse", "se", "se_", "standard_errors"),
    "ols_t": ("tvalues", "t"),
    "fitted": ("fittedvalues", "fitted"),
    "residuals": ("resid", "residuals"),
    "r_squared": ("rsquared", "r_squared", "r2", "r2_"),
    "adjusted_r_squared": ("rsquared_adj", "adjusted_r_squared"),
    "pca_variance": ("explained_variance_", "variances", "eigenvalues"),
    "pca_shares": ("explained_variance_ratio_", "shares"),
}


def find(name: str) -> Quantity:
    if not isinstance(name, str) or name not in QUANTITIES:
        near = difflib.get_close_matches(str(name), QUANTITIES)
        advice = f"did you mean {' or '.join(near)}?" if near else "quod audit --list shows them"
        raise AuditError(f"there is no quantity {name!r}; {advice}")
    return QUANTITIES[name]


def _entry(id: str) -> StatedDefinition:
    entry = _ENTRIES[id]
    return StatedDefinition(entry.term, entry.claim.hypotheses if entry.claim else (), id)


def _add(
    name: str, entry: str, parameters: dict[str, Term], family: InputFamily, *groups: list[Convention], **options: Any
) -> None:
    options |= {"limits": _LIMITS.get(name, (-inf, inf)), "results": _RESULTS.get(name, ())}
    QUANTITIES[name] = Quantity(name, _entry(entry), parameters, family, tuple(map(tuple, groups)), **options)


def _over_n(entry: str, usual: str = "n − 1") -> list[Convention]:
    return [Convention("divisor_n", f"divides by n in place of {usual}", _entry(entry))]


def _over_n_minus_k(entry: str) -> Convention:
    return Convention("divisor_n_minus_k", "divides lag k by n − k in place of n", _entry(entry))


def _ma_minus(stem: str) -> list[Convention]:
    return [Convention("ma_minus", "subtracts the MA terms in place of adding them", _entry(f"{stem}_minus"))]


_NO_LAG_0 = [Convention("without_lag_0", "leaves out lag 0", skips_first=True)]
_ANNUALISATION = [
    Convention("not_annualised", "does not annualise", constants={terms.N: 1}),
    *(
        Convention(f"periods_{periods}", f"annualises by √{periods} in place of √252", constants={terms.N: periods})
        for periods in (250, 260, 365, 52, 12)
    ),
]
_PENALTIES = [
    Convention(name, f"minimises {loss}", _entry(entry), {terms.c: number(factor)})
    for name, loss, entry, factor in (
        ("penalty_times_n", "RSS/n + λ‖β‖²", "ridge.mean_loss", "1"),
        ("penalty_times_2n", "RSS/(2n) + λ‖β‖²", "ridge.mean_loss", "2"),
        ("penalty_times_2", "RSS/2 + λ‖β‖²", "ridge.scaled_penalty", "2"),
        ("penalty_halved", "RSS + λ‖β‖²/2", "ridge.scaled_penalty", "1/2"),
    )
]

_x, _xy, _X = {"x": terms.x}, {"x": terms.x, "y": terms.y}, {"X": terms.X}
_Xy, _lags, _noise = _X | {"y": terms.y}, {"nlags": terms.m}, {"sigma2": terms.sigma2}
_arma = {"phi": terms.phi, "theta": terms.theta}

# Moments
_add("mean", "moments.average", _x, inputs.SAMPLE)
_add("variance", "ts.sample_mean_variance", _x, inputs.SAMPLE, _over_n("moments.variance_divisor_n"))
_add("standard_deviation", "moments.sample_deviation", _x, inputs.SAMPLE, _over_n("moments.deviation_divisor_n"))
_add("standard_error", "moments.estimated_error", _x, inputs.SAMPLE, _over_n("moments.error_divisor_n"))
_add("covariance", "moments.sample_covariance", _xy, inputs.PAIR, _over_n("moments.cov_divisor_n"))
_add("correlation", "corr.sample_correlation", _xy, inputs.PAIR)
_add("correlation_t", "corr.test_statistic", _xy, inputs.PAIR)
_add(
    "covariance_matrix",
    "moments.sample_covariance_matrix",
    _X,
    inputs.TABLE,
    _over_n("moments.covariance_matrix_divisor_n"),
)
_add("correlation_matrix", "corr.sample_matrix", _X, inputs.TABLE)
_add("correlation_bounds", "corr.bounds", {"a": terms.a, "b": terms.b}, inputs.CORRELATIONS)
_add(
    "expected_quadratic_form",
    "moments.quadratic_form_value",
    {"A": terms.A, "mu": terms.mu, "Sigma": terms.Sigma},
    inputs.MOMENTS,
)
_daily: dict[str, Any] = {"constants": {terms.N: 252}, "drawn_as": {"returns": "x", "nlags": "few_lags"}}
_add(
    "sharpe",
    "sharpe.annual",
    {"returns": terms.x},
    inputs.SAMPLE,
    _over_n("sharpe.divisor_n"),
    _ANNUALISATION,
    **_daily,
)
_add("sharpe_corrected", "sharpe.autocorrelated", {"returns": terms.x} | _lags, inputs.SERIES, _ANNUALISATION, **_daily)


# Regression. X comes with its column of ones, at least one regressor, and more rows than columns.
def _least_squares(
    name: str, entry: str, *groups: list[Convention], model: Model | None = None, **parameters: Term
) -> None:
    family = inputs.GENERALISED if "Sigma" in parameters else inputs.REGRESSION
    if name in ("newey_west_se", "standardised_residuals"):  # their oracles are too slow on long data
        family = replace(family, themes=inputs.GENERALISED.themes)
    _add(name, entry, _Xy | parameters, family, *groups, only_where=_design, model=model)


_design = (terms.has_intercept, terms.p > 1, terms.n > terms.p)
_robust = [
    Convention(kind, f"gives {kind.upper()} errors", _entry(f"ols.errors_{kind}")) for kind in ("hc0", "hc1", "hc2")
]
_explained = terms.SSR / terms.SST
_adjusted = 1 - (1 - _explained) * (terms.n - 1) / (terms.n - terms.p)
_least_squares("ols", "ols.coefficients")
_least_squares("ols_se", "ols.standard_errors", _over_n("ols.errors_divisor_n", "n − p"))
_least_squares("ols_t", "ols.t_statistics")
_least_squares("ols_robust_se", "ols.errors_hc3", _robust, model=also_rounding("h"))
_least_squares("fitted", "ols.fitted_values")
_least_squares("residuals", "ols.residuals")
_least_squares("residual_variance", "ols.residual_variance", _over_n("ols.residual_variance_divisor_n", "n − p"))
_add("sums_of_squares", "ols.sums_of_squares", _Xy, inputs.REGRESSION, only_where=(*_design, terms.SST > 0))
_least_squares("r_squared", "ols.determination", model=also_rounding(terms.fitted.data, _explained))
_least_squares("adjusted_r_squared", "ols.adjusted_determination", model=also_rounding(terms.fitted.data, _adjusted))
_least_squares("f_statistic", "ols.f_statistic")
_least_squares("mean_response_se", "ols.mean_response_se", x0=terms.x0)
_least_squares("prediction_se", "ols.prediction_se", x0=terms.x0)
_least_squares("wls", "ols.weighted_coefficients", weights=terms.w)
_least_squares("gls", "ols.generalised_coefficients", Sigma=terms.Sigma)
_least_squares("newey_west_se", "ols.errors_newey_west", nlags=terms.m)
_least_squares("standardised_residuals", "ols.standardised_residuals", model=also_rounding("h"))
_least_squares("cooks_distance", "ols.cooks_distance", model=also_rounding("h"))
_least_squares("durbin_watson", "ols.durbin_watson")
_least_squares("breusch_pagan", "ols.breusch_pagan")
_add("leverage", "ols.leverages", _X, inputs.REGRESSION, only_where=_design)
_tall: dict[str, Any] = {"only_where": (terms.n > terms.p + 1, terms.p > 1), "model": also_rounding("R")}
_add("vif", "ols.inflation_factors", _X, inputs.TABLE, **_tall)
_ridge = _Xy | {"lam": terms.lam}
_add(
    "ridge",
    "ridge.coefficients",
    _ridge,
    inputs.PENALISED,
    _PENALTIES,
    only_where=(terms.lam > 0,),
    drawn_as={"X": "features"},
    model=stacked_least_squares,
)
_add(
    "ridge_with_intercept",
    "ridge.free_intercept",
    _ridge,
    inputs.PENALISED,
    only_where=(*_design[:2], terms.lam > 0),
    model=stacked_least_squares,
)
_add("sigmoid", "logistic.sigmoid", _x, inputs.LOGITS, entrywise=True)
_add("logistic_loglik", "logistic.sample_log_likelihood", _Xy | {"beta": terms.beta}, inputs.CLASSES)

# Principal components
_varying = (terms.n > terms.p, tr(terms.S) > 0)
_add("pca_variance", "pca.variances", _X, inputs.TABLE, _over_n("pca.variances_divisor_n"), only_where=_varying)
_add("pca_shares", "pca.contribution", _X, inputs.TABLE, only_where=_varying)
_add("kmo", "pca.kmo_index", _X, inputs.TABLE, **_tall)
_add("bartlett_sphericity", "pca.sphericity_statistic", _X, inputs.TABLE, **_tall)

# Statistics of a series
_add(
    "autocovariance",
    "ts.autocovariances",
    _x | _lags,
    inputs.SERIES,
    [_over_n_minus_k("ts.adjusted_autocovariances")],
    _NO_LAG_0,
)
_pearson = Convention("lagged_pearson", "centres and scales each lagged pair on its own", _entry("ts.lagged_pearson"))
_add("acf", "ts.autocorrelations", _x | _lags, inputs.SERIES, [_over_n_minus_k("ts.sample_acf"), _pearson], _NO_LAG_0)
_regression = Convention("regression", "regresses the series on its lags", _entry("ts.regression_partials"))
_add(
    "pacf",
    "ts.partials",
    _x | _lags,
    inputs.SERIES,
    [_over_n_minus_k("ts.adjusted_partials"), _regression],
    _NO_LAG_0,
    only_where=(2 * terms.m < terms.n,),  # libraries rightly refuse more lags than half the series
    drawn_as={"nlags": "few_lags"},
    model=also_rounding(terms.acf.data),
)
_add("ljung_box", "ts.ljung_box", _x | _lags, inputs.SERIES)
_add("box_pierce", "ts.box_pierce", _x | _lags, inputs.SERIES)
_add("dickey_fuller", "ts.dickey_fuller", _x, inputs.SERIES)
_add("augmented_dickey_fuller", "ts.augmented_dickey_fuller", _x | _lags, inputs.SERIES, drawn_as={"nlags": "few_lags"})
_add("phillips_perron", "ts.phillips_perron", _x | _lags, inputs.SERIES)
_add(
    "exponential_smoothing",
    "ts.exponential_smoothing",
    _x | {"alpha": terms.alpha},
    inputs.SERIES,
    only_where=(terms.n > 1, terms.n < 50),  # each step adds 53 bits to the exact value
)


# ARMA models
def _process(name: str, stem: str, parameters: dict[str, Term], **options: Any) -> None:
    _add(name, f"{stem}_plus", parameters | _lags, inputs.PROCESS, _ma_minus(stem), _NO_LAG_0, **options)


_process("ma_autocovariance", "ma.autocovariances", {"theta": terms.theta} | _noise)
_process("impulse_response", "arma.green_weights", _arma)
_process("inverse_function", "arma.inverse_weights", _arma, drawn_as={"theta": "invertible", "phi": "theta"})
_process("arma_autocovariance", "arma.autocovariances", _arma | _noise)
_process("arma_acf", "arma.autocorrelations", _arma)
_process("arma_pacf", "arma.partials", _arma, only_where=(terms.m < 10,), model=also_rounding(r"\rho"))
_add(
    "ar1_autocovariance",
    "ar.ar1_autocovariances",
    {"phi": terms.phi_1} | _noise | _lags,
    inputs.PROCESS,
    _NO_LAG_0,
    drawn_as={"phi": "coefficient"},
)

QUANTITIES |= {quantity.name: quantity for quantity in laws.quantities()}

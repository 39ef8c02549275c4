"""The rest of `numeric` against the catalog: fits that have no closed form, p-values, and what follows from a fit.

Each case fits seeded data, and yields `Certificate`s: what `numeric` says, and the catalog's formula for it. Where the
formula is a step of an algorithm, it is taken from `numeric`'s own answer, which must then stay where it is.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

import numeric
from checks.audit.exact import ExactFormula
from checks.audit.inputs import Floats
from derive import catalog
from derive.terms import Op

Case = Callable[[Generator], Iterator["Certificate"]]
CASES: list[Case] = []


@dataclass(frozen=True)
class Certificate:
    """`claimed` should be the entry's value or, if `is_ceiling`, no less than it."""

    entry: str
    claimed: Any
    given: dict[str, Any]
    tolerance: float = 1e-9
    is_ceiling: bool = False

    def within(self, tolerance: float) -> Certificate:
        return replace(self, tolerance=tolerance)

    def check(self) -> None:
        exact, claimed = exact_value(self.entry, **self.given).ravel(), np.ravel(self.claimed)
        excess = exact - claimed if self.is_ceiling else abs(exact - claimed)
        # Beside a claim of 0, as for a gradient, the error is absolute.
        if exact.shape != claimed.shape or not np.all(excess <= self.tolerance * (abs(claimed).max() or 1)):
            raise AssertionError(f"{self.entry} is {exact}, but numeric gives {claimed}")


def exact_value(id: str, **given: Any) -> Floats:
    """A catalog entry's value, with its symbols named as in LaTeX but without the backslash."""
    entry = catalog[id]
    hypotheses = entry.claim.hypotheses if entry.claim else ()
    laws = tuple((each.args[0], each.args[1]) for each in hypotheses if each.op is Op.DISTRIBUTED)
    symbols = entry.term.free.union(*(law.free for _, law in laws))
    names = {symbol: symbol.name.strip("\\").replace("^", "").replace("lambda", "lam") for symbol in symbols}
    point = {symbol: np.asarray(given[name]).tolist() for symbol, name in names.items() if name in given}
    return ExactFormula(entry.term, tuple(point), laws=laws).at(point).values


def _is(entry: str, claimed: Any, **given: Any) -> Certificate:
    return Certificate(entry, claimed, given)


def _case(function: Case) -> Case:
    CASES.append(function)
    return function


def _regression(rng: Generator, rows: int = 14) -> tuple[Floats, Floats, Floats]:
    """Regressors, the same with their ones, and a response."""
    regressors = np.round(rng.standard_normal((rows, 2)) * [1, 30] + [0, 100], 2)
    return (
        regressors,
        np.column_stack([np.ones(rows), regressors]),
        np.round(regressors[:, 0] + rng.standard_normal(rows), 2),
    )


def _criteria(fit: Any, parameters: int) -> Iterator[Certificate]:
    yield _is("ols.akaike", fit.aic, ell=fit.loglik, K=parameters)
    yield _is("ols.schwarz", fit.bic, ell=fit.loglik, K=parameters, N=fit.n)


def _chi_square(test: Any, df: int) -> Certificate:
    return _is("prob.chi_square_pvalue", test.pvalue, s=test.statistic, nu=df)


@_case
def least_squares(rng: Generator) -> Iterator[Certificate]:
    regressors, X, y = _regression(rng)
    plain, groups = numeric.ols(regressors, y), np.arange(14) % 4
    yield _is("ols.errors_clustered", plain.clustered(groups).se, X=X, y=y, g=groups)
    for fit, df in (plain, 11), (plain.clustered(groups), 3):
        yield _is("prob.t_pvalue", fit.pvalues[1], s=fit.t[1], nu=df)
        yield _is("prob.t_pvalue", 0.1, s=(fit.conf_int(0.9)[1, 1] - fit.coef[1]) / fit.se[1], nu=df)
        yield _is("prob.t_pvalue", fit.t_test("x2", 1).pvalue, s=(fit.coef[2] - 1) / fit.covariance[2, 2] ** 0.5, nu=df)
        yield _is("prob.f_pvalue", fit.f_test().pvalue, s=fit.f_test().statistic, nu=2, kappa=df)
    yield _is("prob.chi_square_pvalue", 0.025, s=plain.anova().sse / plain.variance_interval()[0], nu=11)
    yield _is("ols.maximised_likelihood", plain.loglik, X=X, y=y)
    yield from _criteria(plain, 3)
    yield _chi_square(plain.breusch_pagan(), 2)
    tail = numeric.ols(regressors[:5], y[:5]).durbin_watson("greater").pvalue
    yield _is("ols.durbin_watson_tail", tail, X=X[:5], y=y[:5]).within(1e-7)
    test = numeric.correlation_test(X[:, 1], y)
    yield _is("prob.t_pvalue", test.pvalue, s=test.statistic, nu=12)
    yield _is("prob.normal_pvalue", 0.05, s=(math.atanh(test.conf_int()[1]) - math.atanh(test.r)) * 11**0.5)


@_case
def penalties(rng: Generator) -> Iterator[Certificate]:
    regressors, X, y = _regression(rng)
    lams, folds = [40.0, 3.0], np.arange(14) % 2
    fits = [numeric.lasso(regressors, y, 3), numeric.elastic_net(regressors, y, 3, 0.4)]
    for path in numeric.lasso_path(regressors, y, lams), numeric.elastic_net_path(regressors, y, lams, 0.4):
        fits += [path[0], path[1]]
        yield _is("ols.linear_predictor", path.predict(regressors)[:, 1], X=X, beta=[path.coef[1, 0], *path.slopes[1]])
    for alpha, chosen in (
        (0.0, numeric.ridge_cv(regressors, y, lams, folds=folds)),
        (1.0, numeric.lasso_cv(regressors, y, lams, folds=folds)),
        (0.5, numeric.elastic_net_cv(regressors, y, lams, folds=folds)),
    ):
        trained = [
            numeric.elastic_net(regressors[folds != k], y[folds != k], chosen.lam / 2, alpha).coef for k in (0, 1)
        ]
        yield _is("enet.held_out_error", chosen.mse.min(), X=X, y=y, B=np.array(trained)[folds])
        yield _is("ols.linear_predictor", chosen.predict(regressors), X=X, beta=chosen.coef)
        fits += [chosen.best, chosen.simplest]
    for fit in fits:
        yield _is("enet.coordinate_step", fit.coef, X=X, y=y, beta=fit.coef, lam=fit.lam, alpha=fit.alpha)
    x = np.sort(rng.random(8)).round(3) + np.arange(8)
    yield _is("simple.least_absolute_error", abs(y[:8] - numeric.lad(x, y[:8]).predict(x)).mean(), x=x, y=y[:8])


@_case
def logistic(rng: Generator) -> Iterator[Certificate]:
    regressors, X, response = _regression(rng, 30)
    y = 1.0 * (response + rng.standard_normal(30) > 0)
    for lam in 2.0, 0.0:
        fit = numeric.logistic(regressors, y, lam=lam)
        given = {"X": X, "y": y, "beta": fit.coef, "lam": lam}
        yield _is("logistic.newton_step", np.log(fit.odds_ratios), **given)
        yield _is("logistic.inverse_information", fit.covariance, **given)
        yield _is("logistic.sample_log_likelihood", -fit.deviance / 2, **given)
        yield _is("logistic.probabilities", fit.predict(regressors), **given)
    errors = fit.classify(regressors, fit.threshold("accuracy", regressors, y)) != y
    yield _is("logistic.fewest_errors", errors.sum(), **given)
    yield _is("prob.normal_pvalue", fit.pvalues[1], s=fit.coef[1] / fit.covariance[1, 1] ** 0.5)
    yield _is("prob.normal_pvalue", 0.05, s=(fit.conf_int()[1, 1] - fit.coef[1]) / fit.se[1])
    upper = fit.confidence_interval(regressors[:1]).upper[0]
    reach = math.log(upper / (1 - upper)) - X[0] @ fit.coef
    yield _is("prob.normal_pvalue", 0.05, s=reach / (X[0] @ fit.covariance @ X[0]) ** 0.5)
    null = {**given, "beta": [math.log(y.mean() / (1 - y.mean())), 0, 0]}
    yield _is("logistic.sample_log_likelihood", fit.loglik / (1 - fit.pseudo_r_squared), **null)
    yield _is("prob.chi_square_pvalue", fit.lr_pvalue, s=2 * (fit.loglik - fit.null_loglik), nu=2)
    yield from _criteria(fit, 3)


@_case
def components_and_factors(rng: Generator) -> Iterator[Certificate]:
    pattern = np.array([[1, 1, 1, 0.2, 0, 0], [0, 0.2, 0, 1, 1, 1]])
    X = np.round(rng.standard_normal((120, 2)) @ pattern + rng.standard_normal((120, 6)), 1)
    components = numeric.pca(X, 2)
    yield _is("pca.power_step", components.directions, X=X, V=components.directions)
    yield _is("pca.direction_loadings", components.loadings, X=X, V=components.directions)
    yield _is("pca.direction_scores", components.scores(X), X=X, V=components.directions)
    yield _is("pca.contribution", np.diff(numeric.pca(X).cumulative_shares, prepend=0), X=X)
    yield _chi_square(numeric.bartlett_sphericity(X), 15)
    for step, method in ("factor.principal_step", "principal_factors"), ("factor.likelihood_step", "ml"):
        fit = numeric.factor_analysis(X, 2, method)  # type: ignore[arg-type]
        given = {"X": X, "Lambda": fit.loadings, "psi": fit.uniquenesses}
        yield _is(step, fit.loadings, **given).within(1e-7)
        yield _is("factor.unique_variances", [1 - fit.communalities, fit.uniquenesses][method == "ml"], **given).within(
            1e-7
        )
    yield _is("factor.sufficiency_statistic", fit.statistic, **given).within(1e-7)
    yield _is("factor.thomson_scores", fit.scores(X), **given)
    yield _chi_square(fit, 4)
    for gamma, rotation in (1, "varimax"), (0, "quartimax"):
        turned = numeric.rotate(fit.loadings, rotation, normalise=False).loadings  # type: ignore[arg-type]
        yield _is("factor.orthomax_gradient", np.zeros(4), Lambda=turned, gamma=gamma).within(1e-7)
    oblique = numeric.rotate(fit.loadings, "oblimin", normalise=False)
    yield _is("factor.quartimin_gradient", np.zeros(4), Lambda=oblique.loadings, Phi=oblique.factor_correlation).within(
        1e-6
    )
    matrix = numeric.correlation(X)
    least = float(exact_value("pca.least_eigenvalue", A=matrix))
    shifts = least * (1 + np.arange(-9, 10) * 1e-10)
    yield _is(
        "pca.least_eigenvalue", max(s for s in shifts if numeric.is_psd(matrix - s * np.eye(6))), A=matrix
    ).within(2e-10)


@_case
def tests_of_a_series(rng: Generator) -> Iterator[Certificate]:
    x = np.round(rng.standard_normal(21) + 0.4 * rng.standard_normal(21).cumsum(), 2)
    yield _chi_square(numeric.ljung_box(x, 5, fitted=1), 4)
    yield _chi_square(numeric.box_pierce(x, 5), 5)
    for test in numeric.adf(x, 1), numeric.phillips_perron(x.cumsum(), 2), numeric.phillips_perron(np.diff(x), 2):
        if -18 < test.statistic < 2.7:
            yield _is("ts.unit_root_pvalue", test.pvalue, s=test.statistic)
        yield _is("ts.unit_root_critical_value", test.critical_values[0.05], N=test.n)
    runs = numeric.runs_test(x)
    yield _is("ts.runs_score", runs.statistic, x=x, c=np.median(x))
    yield _is("ts.runs_pvalue", runs.pvalue, a=runs.high, b=runs.low, r=runs.runs)
    correlogram = numeric.correlogram(x, 4)
    multiplier = correlogram.pacf_band[1] * 21**0.5
    yield _is("prob.normal_pvalue", 0.05, s=multiplier)
    yield _is("ts.bartlett_errors", [0, *correlogram.acf_band[1:] / multiplier], x=x, m=4)
    yield _is("ts.partials", correlogram.pacf, x=x, m=4)
    yield _is("ts.lagged_differences", [0, 0, 0, *numeric.difference(x, lag=3)], x=x, m=3)
    yield _is("ts.trailing_means", np.nan_to_num(numeric.moving_average(x, 3)), x=x, m=3)
    for period in 3, 4:
        yield _is("ts.seasonal_indices", numeric.decompose(x, period).indices, x=x, m=period)
    smoothing = numeric.exponential_smoothing(x)
    levels = [*smoothing.smoothed[:-1], smoothing.forecast(2).mean[1]]
    yield _is("ts.exponential_smoothing", levels, x=x, alpha=smoothing.alpha)


class _Impulse(Generator):
    """Noise that is 1 at one place, and 0 elsewhere."""

    place = 0

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        return np.eye(1, size, self.place)[0]


@_case
def processes(rng: Generator) -> Iterator[Certificate]:
    for phi in np.round(rng.uniform(-1, 1, (6, 2)) * [1.6, 1], 3):
        yield _is("ar.is_stationary", float(numeric.is_stationary(phi)), phi=phi)
        yield _is("ar.is_stationary", float(numeric.is_invertible(-phi)), phi=phi)
    phi = np.round(rng.uniform(0.1, 0.45, 2), 3)
    for root in numeric.arma_roots(phi, []).ar:
        yield _is("ar.characteristic_value", 0, phi=phi, z=root.real)
    noise, responses = _Impulse(rng.bit_generator), []
    for noise.place in range(7):
        responses.append(numeric.simulate_arma(phi, [0.5], 4, sigma2=2, seed=noise))
    covariances = np.transpose(responses)[0] @ np.array(responses)
    yield _is("arma.autocovariances_plus", covariances, phi=phi, theta=[0.5], sigma2=2, m=3)


def _gaussian_model(fit: numeric.Arima, coef: Floats, steps: int) -> dict[str, Any]:
    """The moments of the observed values and the next ones, given those that differencing uses up."""
    (p, d, q), (_, D, _, period) = fit.order, fit.seasonal_order or (0, 0, 0, 1)
    ar, ma, seasonal_ma, mean = np.split(coef, np.cumsum([p, q, len(fit.seasonal_ma)]))
    theta = np.convolve([1, *ma], np.kron([1, *seasonal_ma], np.eye(period)[0]))[1:]
    lost, size = d + D * period, len(fit.series) + steps
    model = {"phi": [*ar, 0], "theta": [*theta, 0], "sigma2": fit.sigma2, "m": size - lost - 1}
    times = np.arange(size - lost)
    gamma = exact_value("arma.autocovariances_plus", **model)[abs(times - times[:, None])]
    differencing = np.eye(size)
    for lag in [1] * d + [period] * D:
        differencing = differencing[lag:] - differencing[:-lag]
    summing = np.linalg.inv(differencing[:, lost:])
    means = summing @ (mean.sum() - differencing[:, :lost] @ fit.series[:lost])
    covariance, seen = summing @ gamma @ summing.T, np.flatnonzero(~np.isnan(fit.series[lost:]))
    past = {"x": fit.series[lost:][seen], "mu": means[seen], "Gamma": covariance[np.ix_(seen, seen)]}
    return past | {"nu": means[-steps:], "K": covariance[-steps:, seen], "v": covariance.diagonal()[-steps:]}


def _neighbours(coef: Floats) -> Floats:
    return np.asarray(coef + 1e-3 * np.vstack([np.eye(len(coef)), -np.eye(len(coef))]))


@_case
def arima(rng: Generator) -> Iterator[Certificate]:
    x = np.round(5 + np.convolve(rng.standard_normal(17), [1, 0.5], "valid"), 2)
    gapped = np.where(np.isin(np.arange(16), (7, 8, 15)), np.nan, x.cumsum())
    chosen = numeric.select_arima(x, max_p=1, max_q=1)
    for fit in numeric.arima(x, (1, 0, 1)), numeric.arima(gapped, (1, 1, 0), (0, 1, 1, 3)), chosen:
        model, forecast = _gaussian_model(fit, fit.coef, 4), fit.forecast(4)
        yield _is("arma.gaussian_likelihood", fit.loglik, **model)
        yield _is("arma.gaussian_forecast", (forecast.lower + forecast.upper) / 2, **model)
        yield _is("arma.gaussian_forecast_errors", forecast.se, **model)
        yield _is("prob.normal_pvalue", 0.05, s=(forecast.upper[0] - forecast.mean[0]) / forecast.se[0])
        yield from _criteria(fit, len(fit.coef) + 1)
        for nearby in _neighbours(fit.coef):
            if abs(nearby[: len(fit.coef) - (fit.order[1] == 0)]).max(initial=0) < 1:
                yield Certificate(
                    "arma.gaussian_likelihood", fit.loglik, _gaussian_model(fit, nearby, 1), is_ceiling=True
                )


@_case
def garch(rng: Generator) -> Iterator[Certificate]:
    x = np.round(rng.standard_normal(24) * np.repeat([1, 4, 1], 8), 2)
    fit = numeric.garch(x)
    start = np.average((x - x.mean()) ** 2, weights=0.94 ** np.arange(24))

    def model(coef: Floats) -> dict[str, Any]:
        return {"x": x, "b": start, "m": 3} | dict(zip(("mu", "omega", "alpha", "beta"), coef, strict=True))

    yield _is("ts.garch_likelihood", fit.loglik, **model(fit.coef))
    yield from _criteria(fit, 4)
    yield _is("ts.garch_variances", ((x - fit.mean) / fit.standardised_residuals) ** 2, **model(fit.coef))
    yield _is("ts.garch_forecast", fit.forecast(3).se ** 2, **model(fit.coef))
    for nearby in _neighbours(fit.coef):
        if nearby[1:].min() >= 0 and nearby[2:].sum() <= 1:
            yield Certificate("ts.garch_likelihood", fit.loglik, model(nearby), is_ceiling=True)

"""ARIMA and GARCH, and the Newton search beneath them."""

import warnings
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal

import numeric
from numeric.newton import minimise

seeded = settings(max_examples=10, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
NOISE = np.random.default_rng(0).standard_normal(300)
ARMA = numeric.simulate_arma([0.5, -0.3], [0.4], 300, mean=5, seed=1)


def dense_loglik(x, ar, ma, mean, sigma2):
    covariance = toeplitz(numeric.arma_autocovariance(ar, ma, sigma2, len(x) - 1))
    return multivariate_normal.logpdf(x - mean, cov=covariance)


def returns(seed, n=1500, alpha=0.15, beta=0.7):
    x, variance = np.random.default_rng(seed).standard_normal(n), 1.0
    for t in range(n):
        x[t] *= variance**0.5
        variance = 1 - alpha - beta + alpha * x[t] ** 2 + beta * variance
    return x + 0.05


@settings(seeded, max_examples=20)
@given(seeds, st.integers(0, 2), st.integers(0, 1), st.integers(0, 3))
def test_arima_is_the_gaussian_model_at_a_maximum(seed, p, d, q):
    w = numeric.simulate_arma([0.5], [-0.3, 0.3], 40, mean=1, seed=seed)
    x = np.concatenate([[7], 7 + w.cumsum()]) if d else w
    fit = numeric.arima(x, (p, d, q), mean=True)
    assert fit.loglik == pytest.approx(dense_loglik(w, fit.ar, fit.ma, fit.mean, fit.sigma2), abs=1e-7)
    best = np.append(fit.coef, fit.sigma2)
    for moved in best + 1e-4 * np.vstack([np.eye(len(best)), -np.eye(len(best))]):
        if numeric.is_stationary(moved[:p]):
            assert dense_loglik(w, moved[:p], moved[p:-2], *moved[-2:]) < fit.loglik + 1e-9

    factor = np.linalg.cholesky(toeplitz(numeric.arma_autocovariance(fit.ar, fit.ma, fit.sigma2, 43)))
    shocks = np.linalg.solve(factor[:40, :40], w - fit.mean)
    assert_allclose(fit.residuals, shocks * np.diag(factor)[:40], atol=1e-6)
    summed, forecast = np.tri(4) if d else np.eye(4), fit.forecast(4)
    assert_allclose(forecast.mean, d * x[-1] + summed @ (fit.mean + factor[40:, :40] @ shocks), atol=1e-6)
    assert_allclose(forecast.se, np.linalg.norm(summed @ factor[40:, 40:], axis=1), rtol=1e-6)


@pytest.mark.parametrize("order", [(2, 0, 1), (1, 1, 1), (0, 2, 1)])
def test_arima_agrees_with_statsmodels(order):
    from statsmodels.tsa.arima.model import ARIMA

    p, d, q = order
    x = [ARMA, (ARMA - 5).cumsum(), (ARMA - 5).cumsum().cumsum()][d]
    ours = numeric.arima(x, order)
    with warnings.catch_warnings(action="ignore"):
        theirs = ARIMA(x, order=order).fit(cov_type="approx")
    positions = list(range(p + q)) if d else [1, 2, 3, 0]
    assert_allclose([ours.coef, ours.se], [theirs.params[positions], theirs.bse[positions]], atol=2e-4)
    assert_allclose([ours.loglik, ours.aic, ours.bic], [theirs.llf, theirs.aic, theirs.bic], atol=1e-3)
    forecast = ours.forecast(5, level=0.9)
    assert_allclose(
        np.column_stack([forecast.lower, forecast.upper]), theirs.get_forecast(5).conf_int(alpha=0.1), atol=5e-3
    )


@pytest.mark.parametrize(("offset", "unit"), [(1e8, 1), (0, 1e-8), (0, 1e-100), (1e4, 1e100)])
def test_fits_follow_offsets_and_units(offset, unit):
    plain, moved = numeric.arima(ARMA, (2, 0, 1)), numeric.arima((ARMA + offset) * unit, (2, 0, 1))
    assert_allclose(moved.coef / [1, 1, 1, unit] - [0, 0, 0, offset], plain.coef, atol=1e-7)
    assert_allclose(moved.se / [1, 1, 1, unit], plain.se, rtol=1e-5)
    assert moved.loglik + 300 * np.log(unit) == pytest.approx(plain.loglik, abs=1e-5)
    plain, moved = numeric.garch(returns(1)), numeric.garch((returns(1) + offset) * unit)
    assert_allclose(moved.coef / [unit, unit**2, 1, 1] - [offset, 0, 0, 0], plain.coef, atol=1e-7)


def test_a_long_series_recovers_its_model():
    fit = numeric.arima(numeric.simulate_arma([0.5, -0.3], [0.4], 20_000, mean=2, seed=3), (2, 0, 1), ma_sign=-1)
    assert np.all(np.abs(fit.coef - [0.5, -0.3, -0.4, 2]) < 3 * fit.se)
    assert fit.intercept == pytest.approx(1.6, abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_the_highest_of_several_maxima_is_found(seed):
    x = np.random.default_rng(seed).standard_normal(30)
    values = []
    for phi in np.linspace(-0.95, 0.95, 12):
        for theta in np.linspace(-1, 1, 11):
            covariance = toeplitz(numeric.arma_autocovariance(phi, theta, 1, 29))
            variance = x @ np.linalg.solve(covariance, x) / 30
            values.append(-15 * (1 + np.log(2 * np.pi * variance)) - np.linalg.slogdet(covariance)[1] / 2)
    assert numeric.arima(x, (1, 0, 1), mean=False).loglik >= max(values)


def test_an_over_differenced_series_ends_on_the_unit_circle():
    fit = numeric.arima(np.random.default_rng(1).standard_normal(100), (0, 1, 1))
    assert fit.ma[0] == pytest.approx(-1)
    assert np.isnan(fit.se[0]) and "over-differenced" in repr(fit)


def test_order_selection_finds_the_model():
    assert numeric.select_arima(numeric.simulate_arma([0.7], [0.5], 400, seed=0), max_p=2, max_q=2).order == (1, 0, 1)


def test_forecast_plot_shows_the_past_and_the_future():
    from matplotlib.figure import Figure

    forecast = numeric.arima(pd.Series(ARMA, name="$ per $"), (1, 0, 0)).forecast(3)
    ax = forecast.plot(Figure().subplots(), past=4)
    assert_allclose([line.get_ydata() for line in ax.lines], [ARMA[-4:], [ARMA[-1], *forecast.mean]])
    assert ax.get_ylabel() == r"\$ per \$"


@settings(seeded, max_examples=5)
@given(seeds, st.sampled_from([1500, 10_000]))
def test_garch_agrees_with_arch(seed, n):
    from arch import arch_model

    x = returns(seed, n)
    ours, theirs = numeric.garch(x), arch_model(x).fit(disp="off")
    assert_allclose([ours.coef, ours.se], [theirs.params, theirs.std_err], atol=5e-4)
    assert theirs.loglikelihood - 1e-8 <= ours.loglik <= theirs.loglikelihood + 1e-3
    assert ours.bic == pytest.approx(theirs.bic)
    assert_allclose(ours.volatility, theirs.conditional_volatility, rtol=1e-3)
    assert_allclose(ours.forecast(3).se ** 2, theirs.forecast(horizon=3).variance.iloc[-1], rtol=1e-3)


@pytest.mark.parametrize(
    ("market", "year"), [("sp500", 1999), ("nasdaq", 2004), ("nasdaq", 2007), ("wti", 1990), ("wti", 2004)]
)
def test_garch_is_no_worse_than_arch_on_a_real_year(market, year):
    from arch import arch_model

    prices = import_module(f"arch.data.{market}").load().iloc[:, -1 if market == "wti" else -2].dropna()
    x = 100 * prices.pct_change().dropna().loc[str(year)]
    ours, theirs = numeric.garch(x), arch_model(x).fit(disp="off")
    assert ours.loglik >= theirs.loglikelihood - 1e-5
    assert_allclose([ours.alpha, ours.beta], theirs.params.iloc[2:], atol=2e-3)
    assert ("no long-run level" in repr(ours)) == (year == 1990)


def test_garch_says_when_a_constant_variance_would_do():
    assert_allclose(numeric.garch([1.0, -1.0] * 50).coef, [0, 1, 0, 0], atol=1e-14)
    assert "constant variance fits about as well" in repr(numeric.garch(NOISE))
    assert "constant variance" not in repr(numeric.garch(returns(1)))


@pytest.mark.parametrize(
    ("x", "cause"),
    [(NOISE * np.exp(np.arange(300) / 25), "explodes"), (np.exp((NOISE / 50 + 0.01).cumsum()), "prices")],
)
def test_garch_of_what_are_no_returns_must_be_asked_for(x, cause):
    with pytest.raises(numeric.NonStationaryError, match=rf"alpha \+ beta = 1.* {cause}"):
        numeric.garch(x)
    assert numeric.garch(x, allow_integrated=True).long_run_variance == np.inf


def test_results_neither_change_nor_follow_the_input():
    x = returns(2)
    original = x.copy()
    fits = [numeric.arima(x, (1, 0, 0)), numeric.garch(x), numeric.exponential_smoothing(x)]
    assert np.array_equal(x, original)
    x[:] = 0
    assert all(np.array_equal(fit.forecast().history, original) for fit in fits)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: numeric.arima(np.sin(np.arange(100)), (2, 0, 0)), numeric.NonStationaryError, "unit circle"),
        (
            lambda: numeric.arima(0.1 * np.arange(100), (1, 1, 0), mean=True),
            numeric.DegenerateError,
            "once differenced",
        ),
        (lambda: numeric.arima([1, 2, np.inf, np.nan, 5], (0, 1, 0)), numeric.NonFiniteError, "row 2"),
        (lambda: numeric.arima(NOISE[:4], (1, 0, 1)), numeric.ShapeError, "at least 5"),
        (lambda: numeric.arima(NOISE, (1, 1)), numeric.InputError, r"\(p, d, q\)"),
        (lambda: numeric.garch(np.ones(20)), numeric.DegenerateError, "constant"),
        (lambda: numeric.garch(NOISE * 1e200), numeric.NonFiniteError, "beyond float64"),
        (
            lambda: numeric.garch(np.append(NOISE, np.zeros(300)), allow_integrated=True),
            numeric.DegenerateError,
            "falls to zero",
        ),
    ],
)
def test_input_without_an_answer_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_search_that_is_cut_short_raises(monkeypatch):
    monkeypatch.setattr("numeric.newton._MAX_STEPS", 1)
    table = np.column_stack([np.roll(ARMA, shift) for shift in range(5)])
    for fit in (
        lambda: numeric.arima(ARMA, (2, 0, 1)),
        lambda: numeric.garch(returns(1)),
        lambda: numeric.factor_analysis(table, 1),
    ):
        with pytest.raises(numeric.ConvergenceError, match="did not converge"):
            fit()


def test_newton_leaves_a_saddle_and_stops_at_a_bound():
    def evaluate(point):
        x, y = point
        return (
            (x - 2) ** 2 + y**4 - 2 * y**2,
            np.array([2 * x - 4, 4 * y**3 - 4 * y]),
            lambda: np.diag([2, 12 * y**2 - 4]),
        )

    found = minimise(evaluate, np.zeros(2), np.array([-5.0, 0]), np.array([1.0, 5]), tolerance=1e-12)
    assert found.converged
    assert_allclose(found.point, [1, 1])


def test_a_printed_forecast_shows_its_interval_beside_a_large_level():
    forecast = numeric.arima(ARMA + 1e8, (1, 0, 0)).forecast(1)
    *_, lower, upper = repr(forecast).split()
    assert_allclose([float(lower), float(upper)], [forecast.lower[0], forecast.upper[0]], rtol=0, atol=0.01)

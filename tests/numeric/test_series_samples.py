"""Sample autocorrelations, smoothing, and the tests of randomness and of a unit root."""

import itertools
import warnings

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import numeric

seeded = settings(max_examples=20, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
NOISE = np.random.default_rng(0).standard_normal(201)
GRID = np.linspace(-1, 1, 201)
TRENDS = {"none": "n", "constant": "c", "linear": "ct"}


def exact_correlations(x, nlags):
    """The ACF, and the PACF from the Yule–Walker equations of each order."""
    with mpmath.workdps(80):
        values = [mpmath.mpf(value) for value in x.tolist()]
        mean = sum(values) / len(values)
        values = [value - mean for value in values]
        sums = [mpmath.fdot(values[lag:], values[: len(values) - lag]) for lag in range(nlags + 1)]
        acf = [total / sums[0] for total in sums]
        systems = [
            ([[acf[abs(i - j)] for j in range(k)] for i in range(k)], acf[1 : k + 1]) for k in range(1, nlags + 1)
        ]
        pacf = [1, *(mpmath.lu_solve(matrix, right)[len(right) - 1] for matrix, right in systems)]
        return np.array(acf, dtype=float), np.array(pacf, dtype=float)


HARD = {
    "offset": NOISE + 1e12,
    "tiny": NOISE * 1e-200,
    "huge": NOISE * 1e300,
    "int64 beyond 2^53": (NOISE * 5).astype(np.int64) - 2**62,
    "uint8": (NOISE * 30 + 128).astype(np.uint8),
    "float32": (NOISE + 1e4).astype(np.float32),
    "smooth pulse": GRID * np.exp(-15 * GRID**2),
    "whole sine": np.sin(3 * np.pi * GRID),
}


@pytest.mark.parametrize("x", HARD.values(), ids=HARD)
def test_correlations_keep_their_digits(x):
    acf, pacf = exact_correlations(x, 8)
    assert_allclose(numeric.acf(x, 8), acf, rtol=0, atol=1e-14)
    assert_allclose(numeric.pacf(x, 8), pacf, rtol=0, atol=1e-12)
    statistic = 201 * 203 * np.sum(acf[1:] ** 2 / np.arange(200, 192, -1))
    assert numeric.ljung_box(x, 8).statistic == pytest.approx(statistic, rel=1e-13)


@settings(seeded, max_examples=60)
@given(st.integers(2, 3000), st.floats(0, 1))
def test_autocovariances_are_the_plain_sums_at_every_size(n, share):
    x, nlags = np.random.default_rng(n).standard_normal(n), int(share**2 * (n - 1))
    plain = np.correlate(x - x.mean(), x - x.mean(), "full")[n - 1 : n + nlags]
    assert_allclose(numeric.autocovariance(x, nlags), plain / n, atol=1e-14)
    assert_allclose(numeric.autocovariance(x, nlags, adjusted=True), plain / (n - np.arange(nlags + 1)), atol=1e-11)


def test_correlogram_and_portmanteau_tests_agree_with_statsmodels():
    from statsmodels.stats.diagnostic import acorr_ljungbox
    from statsmodels.tsa import stattools

    x = numeric.simulate_arma([0.3], [0.1], 150, seed=1)
    assert_allclose(numeric.acf(x, 9, adjusted=True), stattools.acf(x, nlags=9, adjusted=True))
    assert_allclose(numeric.pacf(x, 9, adjusted=True), stattools.pacf(x, 9, "ywadjusted"))
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        intervals = stattools.acf(x, nlags=9, alpha=0.1)[1]
    assert_allclose(numeric.correlogram(x, 9, level=0.9).acf_band, np.diff(intervals)[:, 0] / 2)
    ljung, pierce = numeric.ljung_box(x, 9, fitted=2), numeric.box_pierce(x, 9, fitted=2)
    theirs = acorr_ljungbox(x, [9], boxpierce=True, model_df=2).to_numpy()[0]
    assert_allclose([ljung.statistic, ljung.pvalue, pierce.statistic, pierce.pvalue], theirs)


@pytest.mark.parametrize(
    ("phi", "theta", "order"),
    [([], [], (0, 0)), ([0.7], [], (1, 0)), ([0.5, -0.4], [], (2, 0)), ([], [0.7, 0.5], (0, 2)), ([0.9], [0.9], None)],
)
def test_the_suggested_order_is_usually_the_true_one(phi, theta, order):
    found = [numeric.correlogram(numeric.simulate_arma(phi, theta, 1000, seed=seed)).order for seed in range(30)]
    assert found.count(order) > 2 * len(found) / 3


def test_correlogram_plot_draws_both_sequences():
    from matplotlib.figure import Figure

    result = numeric.correlogram(NOISE, 5)
    heights = [[bar.get_height() for bar in bars] for bars in result.plot(Figure().subplots()).containers]
    assert_allclose(heights, [result.acf[1:], result.pacf[1:]])


def test_runs_pvalue_counts_every_arrangement():
    arrangements = [np.isin(np.arange(9), ones) for ones in itertools.combinations(range(9), 6)]
    runs = np.array([1 + np.count_nonzero(np.diff(x)) for x in arrangements])
    for x, count in zip(arrangements, runs, strict=True):
        test = numeric.runs_test(x)
        assert test.runs == count
        assert test.statistic == pytest.approx((count - runs.mean()) / runs.std())
        assert test.pvalue == pytest.approx(min(1, 2 * np.mean(runs <= count), 2 * np.mean(runs >= count)))


@seeded
@given(
    seeds, st.sampled_from(list(TRENDS)), st.sampled_from(["aic", "bic"]), st.sampled_from([15, 60, 300]), st.booleans()
)
def test_unit_root_tests_agree_with_peers(seed, trend, criterion, n, integrated):
    from arch.unitroot import PhillipsPerron
    from statsmodels.tsa.stattools import adfuller

    x = numeric.simulate_arma([0.5], [0.4], n, seed=seed)
    x = x.cumsum() if integrated else x
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        statistic, pvalue, lags, rows, critical, _ = adfuller(x, regression=TRENDS[trend], autolag=criterion)
    ours = numeric.adf(x, trend=trend, criterion=criterion)
    assert (ours.lags, ours.n) == (lags, rows)
    assert_allclose(
        [ours.statistic, ours.pvalue, *ours.critical_values.values()], [statistic, pvalue, *critical.values()]
    )
    assert numeric.phillips_perron(x, trend=trend).statistic == pytest.approx(
        PhillipsPerron(x, trend=TRENDS[trend]).stat
    )


@pytest.mark.parametrize("trend", TRENDS)
def test_unit_root_pvalues_agree_with_statsmodels_everywhere(trend):
    from statsmodels.tsa.adfvalues import mackinnonp

    for statistic in np.arange(-20, 4, 0.37):
        ours = numeric.UnitRootTest("", statistic, 0, 100, trend).pvalue
        assert ours == pytest.approx(mackinnonp(statistic, TRENDS[trend]), rel=1e-9, abs=0)


@pytest.mark.parametrize("test", [numeric.adf, numeric.phillips_perron])
@seeded
@given(seeds, st.sampled_from([1e-150, 1, 1e150]))
def test_unit_root_tests_ignore_offsets_trends_and_units(test, seed, unit):
    walk = np.random.default_rng(seed).integers(-9, 10, 200).cumsum()
    assert test((walk + 1e8) * unit).statistic == pytest.approx(test(walk).statistic, abs=1e-7)
    assert test(walk + 2**62).statistic == pytest.approx(test(walk).statistic, abs=1e-12)
    sloped = test(walk + 10**6 * np.arange(200), trend="linear")
    assert sloped.statistic == pytest.approx(test(walk, trend="linear").statistic, abs=1e-7)


def test_adf_of_an_almost_deterministic_series():
    x = np.sin(np.arange(60)) + 1e-7 * NOISE[:60]
    with mpmath.workdps(60):
        v = [mpmath.mpf(value) for value in x]
        X = mpmath.matrix([[v[t - 1], v[t - 1] - v[t - 2], v[t - 2] - v[t - 3], 1] for t in range(3, 60)])
        y = mpmath.matrix([v[t] - v[t - 1] for t in range(3, 60)])
        inverse = (X.T * X) ** -1
        coef = inverse * X.T * y
        exact = float(coef[0] / (mpmath.norm(y - X * coef) * mpmath.sqrt(inverse[0, 0] / 53)))
    assert numeric.adf(x, 2).statistic == pytest.approx(exact, rel=1e-7)


@pytest.mark.parametrize(("period", "model"), [(12, "additive"), (7, "multiplicative")])
def test_decomposition_agrees_with_statsmodels(period, model):
    from statsmodels.tsa.seasonal import seasonal_decompose

    x = 50 + NOISE.cumsum()
    ours, theirs = numeric.decompose(x, period, model=model), seasonal_decompose(x, model, period=period)
    assert_allclose(
        [ours.trend, ours.seasonal, ours.residual], [theirs.trend, theirs.seasonal, theirs.resid], atol=1e-12
    )


def test_differences_and_moving_averages():
    assert_array_equal(numeric.difference(np.array([200, 3], dtype=np.uint8)), [-197])
    assert_array_equal(numeric.difference([2**62, 2**62 + 1]), [1])
    assert_array_equal(numeric.difference(np.arange(7) ** 2, 2, lag=2), [8, 8, 8])
    assert_array_equal(numeric.moving_average([1e20, 1, 2, 4], 2), [np.nan, 5e19, 1.5, 3])
    assert_array_equal(numeric.moving_average([0, 4, 0, 8], 2, centre=True), [np.nan, 2, 3, np.nan])


def test_exponential_smoothing_minimises_its_errors():
    x = NOISE.cumsum() + 2 * NOISE[::-1]
    fit = numeric.exponential_smoothing(x)
    assert_allclose(fit.smoothed, pd.Series(x).ewm(alpha=fit.alpha, adjust=False).mean())
    assert fit.rmse == pytest.approx(np.sqrt(np.mean((x[1:] - fit.smoothed[:-1]) ** 2)))
    others = [fit.alpha - 1e-4, fit.alpha + 1e-4, *np.linspace(0, 1, 11)]
    assert all(numeric.exponential_smoothing(x, alpha).rmse > fit.rmse for alpha in others)
    assert numeric.exponential_smoothing(x + 1e8).alpha == pytest.approx(fit.alpha, abs=1e-6)
    assert_allclose(fit.forecast(2).se, fit.rmse * np.hypot(1, [0, fit.alpha]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.acf([0.1] * 7, 2), "constant"),
        (lambda: numeric.acf([1, 2, 4], 3), "between 0 and 2"),
        (lambda: numeric.pacf(pd.Series([1, None, 3], name="sales"), 1), "NaN.*row 1, column 'sales'"),
        (lambda: numeric.pacf([1, -1] * 3, 3, adjusted=True), "exactly at lag 1"),
        (lambda: numeric.ljung_box(NOISE, 2, fitted=2), "must exceed"),
        (lambda: numeric.runs_test([1, 1, 1]), "only one run"),
        (lambda: numeric.adf(0.1 * np.arange(50) + 1e8), "determined by its trend"),
        (lambda: numeric.adf(NOISE[:3]), "at least 4"),
        (lambda: numeric.decompose(NOISE, 4, model="multiplicative"), "positive values.*row 1"),
        (lambda: numeric.moving_average([1, 2], 3), "spans 3 values"),
    ],
)
def test_input_without_an_answer_is_refused(call, message):
    with pytest.raises(numeric.InputError, match=message):
        call()


def test_adf_of_a_long_series_is_the_t_ratio_of_its_regression():
    x = np.random.default_rng(1).standard_normal(40_000).cumsum()
    steps = np.diff(x)
    design = np.column_stack([x[2:-1], steps[1:-1], steps[:-2], np.arange(len(x) - 3)])
    fit = numeric.ols(design, steps[2:])
    assert numeric.adf(x, 2, trend="linear").statistic == pytest.approx(fit.coef[1] / fit.se[1], rel=1e-10)

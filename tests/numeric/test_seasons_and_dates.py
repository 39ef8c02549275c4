"""Seasonal ARIMA, gaps, and forecasts with dates."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from statsmodels.datasets import co2
from statsmodels.tsa.arima.model import ARIMA

import numeric

WEEKLY = co2.load_pandas().data
MONTHLY = WEEKLY.co2.resample("MS").mean()[:"1985"]
NOISE = np.random.default_rng(0).standard_normal(40)


def test_a_seasonal_fit_with_gaps_agrees_with_statsmodels():
    x, orders = MONTHLY["1959":], ((1, 1, 0), (0, 1, 1, 12))
    ours = numeric.arima(x, *orders)
    with warnings.catch_warnings(action="ignore"):
        theirs = ARIMA(x, order=orders[0], seasonal_order=orders[1]).fit(cov_type="approx")
    assert (ours.gaps, ours.names, ours.n) == (3, ("ar1", "sma1"), 324 - 13 - 3)
    assert_allclose([ours.coef, ours.se], [theirs.params[:2], theirs.bse[:2]], atol=1e-3)
    assert ours.loglik == pytest.approx(theirs.llf, abs=1e-3)
    forecast, expected = pickle.loads(pickle.dumps(ours)).forecast(14).to_pandas(), theirs.get_forecast(14)
    assert_allclose(forecast, expected.summary_frame(), atol=2e-3)
    assert forecast.index.equals(expected.predicted_mean.index)


def test_the_weekly_record_is_fitted_as_it_comes():
    fit = numeric.arima(WEEKLY, (0, 1, 1), (0, 1, 1, 52))
    assert_allclose(fit.coef, [-0.5686, -0.8329], atol=1e-4)
    assert "2002-01-05" in repr(fit.forecast(2))
    assert numeric.ljung_box(fit.residuals, fitted=2).df == 10


@pytest.mark.parametrize(
    ("order", "mean"), [((1, 0, 1), True), ((1, 1, 1), True), ((0, 2, 1), False), ((0, 1, 0), True)]
)
def test_gaps_at_the_ends_change_nothing(order, mean):
    x = 1e6 + MONTHLY["1965":"1970"].to_numpy()
    plain, padded = (numeric.arima(series, order, mean=mean) for series in (x, [None, *x, None]))
    assert_allclose(padded.coef, plain.coef, atol=1e-4)
    assert_allclose(padded.se, plain.se, rtol=1e-2)
    assert padded.loglik == pytest.approx(plain.loglik, abs=1e-6)
    assert_allclose(padded.forecast(2).upper, plain.forecast(3).upper[1:], rtol=0, atol=1e-3)


def test_a_skipped_date_is_a_gap_unless_every_season_skips_it():
    orders = (0, 1, 0), (0, 1, 1, 12)
    assert numeric.arima(MONTHLY.dropna(), *orders).loglik == numeric.arima(MONTHLY, *orders).loglik
    days = pd.date_range("2021-03-01", periods=46)
    assert numeric.arima(pd.Series(NOISE, days[days.day_of_week < 6]), (0, 0, 0), (1, 0, 0, 6)).gaps == 0


@pytest.mark.parametrize(
    ("index", "following"),
    [
        (pd.period_range("2010Q1", periods=40, freq="Q"), "2020Q1"),
        (pd.date_range("2020-01-31", periods=42, freq="ME").delete([5, 39]), "2023-07-31"),
        (pd.bdate_range(end="2024-01-05", periods=42).delete([32, 37]), "2024-01-08"),
        (pd.date_range(end="2024-03-31", periods=40, tz="Europe/Paris"), "2024-04-01 00:00:00+02:00"),
        (pd.to_datetime(np.arange(40) ** 3, unit="s"), None),
        (pd.RangeIndex(40), None),
    ],
)
def test_forecasts_continue_the_calendar(index, following):
    x = pd.Series(NOISE, index)
    for fit in numeric.arima(x, (1, 0, 0)), numeric.exponential_smoothing(x), numeric.garch(x):
        dates = fit.forecast(1).dates
        assert (None if dates is None else dates.astype(str)[0]) == following
    assert fit.forecast(1).plot(Figure().subplots()).get_xlabel() == ("Date" if following else "Observation")


def test_a_table_may_hold_the_dates_in_a_column():
    table = pl.DataFrame({"day": pd.date_range("2021-01-01", periods=40).date.tolist(), "sales": NOISE})
    forecast = numeric.arima(table, (1, 0, 0)).forecast(1)
    assert (forecast.name, str(forecast.dates[0].date())) == ("sales", "2021-02-10")


@pytest.mark.parametrize(
    ("x", "seasonal", "message"),
    [
        (MONTHLY[::-1], None, "go backwards at row 1"),
        (np.where(np.arange(40) % 4, NOISE, np.nan), (0, 1, 0, 4), "never observed"),
        (NOISE, (1, 0, 0, 52), "too few for terms at lag 52"),
        (NOISE, (1, 0, 0), "four whole numbers"),
        (np.tile([1.0, 5, 2], 9), (0, 1, 1, 3), "constant once differenced"),
        ([1.0, np.nan, np.nan, np.nan], None, "1 values beside its gaps"),
    ],
)
def test_a_series_without_an_answer_is_refused(x, seasonal, message):
    with pytest.raises(numeric.InputError, match=message):
        numeric.arima(x, (0, 0, 0), seasonal)


@pytest.mark.parametrize(
    "function", [numeric.acf, numeric.ljung_box, numeric.adf, numeric.runs_test, numeric.difference]
)
def test_shuffled_dates_are_refused(function):
    with pytest.raises(numeric.InputError, match="go backwards"):
        function(pd.Series(NOISE, pd.date_range("2020", periods=40)).sample(frac=1, random_state=0))

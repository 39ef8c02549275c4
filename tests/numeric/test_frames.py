"""Data frames: categories, missing values, dates and wide integers, in pandas, polars and Arrow."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numeric

RANDOM = np.random.default_rng(3)
SHOP = ["west", "north", "south", "north"] * 9
PRICE, SALES = RANDOM.random(36), RANDOM.integers(0, 2, 36).astype(float)
CODED = np.column_stack([np.equal(SHOP, "south"), np.equal(SHOP, "west"), PRICE])
LIBRARIES = pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table, pl.LazyFrame, pa.record_batch])
FITS = {
    "ols": numeric.ols,
    "lad": numeric.lad,
    "logistic": numeric.logistic,
    "ridge": lambda X, y, **options: numeric.ridge(X, y, 1, **options),
    "lasso_path": numeric.lasso_path,
    "ridge_cv": lambda X, y, **options: numeric.ridge_cv(X, y, [1, 9], folds=3, **options),
}


@LIBRARIES
@pytest.mark.parametrize("name", FITS)
def test_text_is_coded_and_missing_rows_are_dropped(table, name):
    shop, price, sales = [None, *SHOP, "east", "west"], [1.0, *PRICE, np.nan, 2.0], [1, *SALES, 0, None]
    fit, plain = FITS[name](table({"shop": shop, "price": price}), sales, missing="drop"), FITS[name](CODED, SALES)
    assert_allclose(fit.coef, plain.coef, atol=1e-12)
    assert (fit.dropped, plain.dropped) == (3, 0)
    assert ["Rows", "dropped", "as", "missing", "3"] in [line.split() for line in str(fit).splitlines()]
    new = table({"when": [datetime.date(2020, 1, 1)], "price": [0.5], "shop": ["west"]})
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(new), plain.predict([[0, 1, 0.5]]), atol=1e-12)
    with pytest.raises(numeric.NonFiniteError, match="row 0, column 'shop'"):
        FITS[name](table({"shop": shop, "price": price}), sales)


@pytest.mark.parametrize(
    ("column", "names"),
    [
        (pd.Series(pd.Categorical(SHOP, ["west", "east", "south", "north"]), name="s"), ("s[south]", "s[north]")),
        (pl.Series("s", SHOP, dtype=pl.Enum(["west", "south", "north"])), ("s[south]", "s[north]")),
        (pl.Series("s", SHOP, dtype=pl.Categorical), ("s[south]", "s[west]")),
        (pa.array([4, 1, 2] * 12).dictionary_encode(), ("x1[1]", "x1[2]")),
        (pd.Categorical([4, 1, 2] * 12), ("x1[2]", "x1[4]")),
        (pd.cut(pd.Series(PRICE, name="p"), [0, 0.5, 1]), ("p[(0.5, 1.0]]",)),
        (pd.Series(["07", "12"] * 18, name="zip"), ("zip[12]",)),
    ],
)
def test_the_first_level_that_occurs_is_the_baseline(column, names):
    fit = numeric.ols(column, SALES)
    assert fit.names[1:] == names
    assert_allclose(fit.predict(column), fit.fitted)


def test_without_a_constant_every_level_has_its_mean():
    frame = pd.DataFrame({"shop": SHOP})
    assert_allclose(numeric.ols(frame, SALES, intercept=False).coef, pd.Series(SALES).groupby(frame.shop).mean())
    assert numeric.ols(frame.assign(one=1), SALES, intercept=False).names == ("shop[south]", "shop[west]", "one")


def test_new_rows_come_as_the_fitted_ones_did():
    frame = pd.DataFrame({"quarter": pd.Categorical([1, 2, 3] * 12), "price": PRICE})
    fit = numeric.ols(frame, SALES)
    for row in frame.iloc[1][::-1], [2, PRICE[1]], [[2, PRICE[1]]], pl.DataFrame({"quarter": [2], "price": PRICE[1:2]}):
        assert_allclose(fit.predict(row), fit.fitted[1:2])
    with pytest.raises(numeric.InputError, match=r"'quarter' has 4 at row 0, .* 1, 2, 3"):
        fit.predict([4, 0.5])


def test_weights_and_covariances_lose_the_same_rows():
    x, y, weights = [0, 1, np.nan, 3, 4, 5], [1, 3, 0, 2, 7, 4], np.arange(1.0, 7)
    plain = numeric.wls(np.delete(x, 2), np.delete(y, 2), np.delete(weights, 2))
    assert_allclose(numeric.wls(x, y, weights, missing="drop").se, plain.se)
    assert_allclose(numeric.gls(x, y, np.diag(1 / weights), missing="drop").se, plain.se)
    with pytest.raises(numeric.NonFiniteError, match="infinite value at row 4"):
        numeric.ols(x, [1, 3, 0, 2, np.inf, 4], missing="drop")


@LIBRARIES
def test_wide_integers_keep_their_last_digits_beside_other_columns(table):
    steps, other = np.arange(6), np.array([0.5, 4, 2, 8, 5, 7])
    frame, small = table({"t": 1_800_000_000_000_000_000 + steps, "z": other}), np.column_stack([steps, other])
    assert_allclose(numeric.variance(frame), numeric.variance(small))
    assert_allclose(numeric.covariance(frame), numeric.covariance(small))
    assert_allclose(numeric.pca(frame).variances, numeric.pca(small).variances)
    assert_allclose(numeric.ols(frame, PRICE[:6]).t[1:], numeric.ols(small, PRICE[:6]).t[1:])
    assert_allclose(
        numeric.ridge(frame, PRICE[:6], 1).predict(frame), numeric.ridge(small, PRICE[:6], 1).predict(small)
    )


def test_nullable_and_decimal_columns_are_numbers():
    for wide in pd.array([2**62, 2**62 + 2], "Int64"), pl.Series([2**62, 2**62 + 2]).cast(pl.Decimal(38, 0)):
        assert numeric.variance(wide) == 2
    masked = np.ma.array(2**60 + np.arange(4), mask=[0, 1, 0, 0])
    assert numeric.ols(masked, [0, 9, 4, 6], missing="drop").coef[1] == pytest.approx(2)
    assert_array_equal(
        numeric.mean(pl.DataFrame({"d": [Decimal("0.5"), Decimal("1")], "b": [True, False]})), [0.75, 0.5]
    )
    assert numeric.mean(pd.Series([2.0, 4], index=["columns", "toarray"])) == 3


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (pd.DataFrame({"a": [1, 2], "c": pd.Categorical([True, None])}), "row 1, column 'c'"),
        (pd.Series([True, None], dtype="boolean"), "row 1"),
        (pa.chunked_array([[1], [None]]), "row 1"),
        ([np.ma.masked_equal([1, 9], 9), np.array([3, 4])], "row 0, column 'x2'"),
        (pd.Series(pd.Categorical([2, 3]), name="grade"), "'grade' holds categories"),
        (pl.DataFrame({"a": [1], "wait": [datetime.timedelta(1)]}), "'wait' .* durations"),
        (pa.table({"day": [datetime.date(2020, 1, 1)]}), "'day' .* dates"),
        (pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")}), "column 'month'"),
        (pd.Series([2**70, 2**70 + 2], dtype=object), "subtract an offset"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "same name"),
    ],
)
def test_what_is_no_number_is_not_averaged(x, message):
    with pytest.raises(numeric.InputError, match=message):
        numeric.mean(x)


@pytest.mark.parametrize("column", [["1.5", "2", "n/a", "7"], ["1,200", "950", "3,100", "87"], [1.5, 2, "?", 7]])
def test_measurements_read_as_text_are_not_coded(column):
    with pytest.raises(numeric.InputError, match="column 'size'"):
        numeric.ridge(pd.DataFrame({"size": column}), [1, 2, 4, 3], 1)


@pytest.mark.parametrize("rate", [1e-6, 2e-4, 0.05])
def test_a_fixed_rate_of_interest_has_no_sharpe_ratio(rate):
    prices = 37 * (1 + rate) ** np.arange(200)
    for returns in np.diff(prices) / prices[:-1], 100 * (prices[1:] / prices[:-1] - 1), np.diff(np.log(prices)):
        with pytest.raises(numeric.DegenerateError, match="rounding"):
            numeric.sharpe(returns)
    with pytest.raises(numeric.DegenerateError, match="rounding"):
        numeric.sharpe(prices[1:] / prices[:-1] - 1 - rate)
    assert numeric.sharpe(PRICE * 1e-30) == pytest.approx(numeric.sharpe(PRICE))

import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import numeric

RANDOM = np.random.default_rng(0)
COLUMNS = {
    "<b>area</b>": RANDOM.standard_normal(40),
    r"$\bad$": RANDOM.integers(0, 9, 40),
    "new": RANDOM.random(40) < 0.5,
}
Y = (RANDOM.random(40) < 0.5).astype(float)
FITS = {
    "ols": numeric.ols,
    "wls": lambda X, y: numeric.wls(X, y, np.arange(1, 41)),
    "gls": lambda X, y: numeric.gls(X, y, np.eye(40) + 0.5),
    "lad": numeric.lad,
    "ridge": lambda X, y: numeric.ridge(X, y, 1),
    "ridge_path": numeric.ridge_path,
    "lasso": lambda X, y: numeric.lasso(X, y, 1e-3),
    "lasso_path": numeric.lasso_path,
    "logistic": numeric.logistic,
}


def matrix():
    return np.column_stack(list(COLUMNS.values()))


@pytest.mark.parametrize("name", FITS)
def test_every_kind_of_table_gives_one_answer_and_keeps_its_names(name):
    X, y = matrix(), Y.copy()
    plain = FITS[name](X, y)
    assert_array_equal(X, matrix())
    assert_array_equal(y, Y)
    assert X.flags.writeable
    assert_allclose(FITS[name](X.tolist(), y.tolist()).coef, plain.coef)
    assert_allclose(pickle.loads(pickle.dumps(plain)).predict(X), plain.predict(X))
    frames = pd.DataFrame(COLUMNS), pd.DataFrame(COLUMNS).convert_dtypes(), pl.DataFrame(COLUMNS)
    for frame, response in zip(frames, [pd.Series(Y), pd.DataFrame(Y), pl.Series(Y)], strict=True):
        fit = FITS[name](frame, response)
        assert fit.names == ("intercept", *COLUMNS)
        assert_allclose(fit.coef, plain.coef, atol=1e-12)
        assert_allclose(fit.predict(frame[list(COLUMNS)[::-1]]), plain.predict(X), atol=1e-12)
        assert_allclose(fit.predict(frames[0].iloc[3][::-1]), plain.predict(X[3]), atol=1e-12)


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_located(name, bad):
    for row in 7, 39:
        X, y = matrix(), Y.copy()
        X[row, 1] = y[row] = bad
        with pytest.raises(numeric.NonFiniteError, match=f"X has .* at row {row}, column 'x2'"):
            FITS[name](X, Y)
        with pytest.raises(numeric.NonFiniteError, match=f"y has .* at row {row}"):
            FITS[name](matrix(), y)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3]], "different lengths"),
        ([], "0 rows"),
        (np.zeros((4, 0)), "no columns"),
        (np.zeros((4, 1, 1)), r"shape \(4, 1, 1\)"),
        ([1, 2, 3], "X has 3 rows, but y has 4"),
        ([1, 2, "3", 4], r"'3' \(str\) at row 2"),
        ([1, 2j, 3, 4], "complex"),
        ([1, None, 3, 4], "NaN .* at row 1"),
        (np.ma.masked_equal([1, 2, -999, 4], -999), "NaN .* at row 2"),
        (pd.DataFrame({"a": [1, 2, 3, 5], "b": pd.array([1, 2, 3, None])}), "row 3, column 'b'"),
        (np.arange(4).astype("datetime64[D]"), "dates"),
        (pd.Series([1, 2, 3, 5], index=[3, 2, 1, 0]), "different indexes"),
    ],
)
def test_bad_input_names_its_cause(X, message):
    with pytest.raises(numeric.InputError, match=message):
        numeric.ols(X, pd.Series([1, 3, 2, 5]))


def test_predicting_needs_the_fitted_columns():
    fit = numeric.ols(pd.DataFrame(COLUMNS), Y)
    with pytest.raises(numeric.ShapeError, match="lacks the column 'new'"):
        fit.predict(pd.DataFrame(COLUMNS).drop(columns="new"))
    with pytest.raises(numeric.ShapeError, match="2 columns, but the model was fitted with 3"):
        fit.predict([[1, 2]])


@pytest.mark.parametrize("name", FITS)
def test_results_are_frozen_and_their_html_is_escaped(name):
    fit = FITS[name](pd.DataFrame(COLUMNS), Y)
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.coef = None
    with pytest.raises(ValueError, match="read-only"):
        fit.coef[0] = 1
    assert "<b>" not in fit._repr_html_()
    assert name.endswith("path") or "&lt;b&gt;area" in fit._repr_html_()


def test_a_summary_as_the_user_sees_it():
    assert str(numeric.ols([0, 1, 2], [1, 3, 2]).anova()).splitlines() == [
        "Analysis of variance",
        "",
        "            df  sum of squares  mean square         F         p",
        "Regression   1             0.5          0.5  0.333333  0.666667",
        "Residual     1             1.5          1.5",
        "Total        2               2",
    ]


def test_plots_show_the_fit_and_take_names_literally():
    figure, frame = Figure(), pd.DataFrame(COLUMNS)
    first, second, third = figure.subplots(3)
    fit, path, validation = numeric.ols(frame, Y), numeric.ridge_path(frame, Y, [0, 1, 9]), numeric.lasso_cv(frame, Y)
    assert_allclose(fit.plot(first).collections[0].get_offsets().T, [fit.fitted, fit.residuals])
    assert {line.get_ydata()[1] for line in path.plot(second).lines[1:]} == set(path.slopes[1])
    assert_allclose(validation.plot(third).lines[0].get_ydata(), validation.mse[::-1])
    # Read as mathtext, the second name would fail to draw.
    figure.draw_without_rendering()

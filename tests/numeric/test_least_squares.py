import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.regression.linear_model import GLS, OLS, WLS
from statsmodels.stats.outliers_influence import variance_inflation_factor

import numeric
from tests.numeric.rational_fits import exact_ols, fractions, hard_designs, seeded, with_ones

HARD = hard_designs()
RESPONSE = np.random.default_rng(3).standard_normal(40)


def ordinary(rows=30, columns=3):
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns)) + np.arange(columns) * 5
    return X, X.sum(axis=1) + random.standard_normal(rows)


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("weighted", [False, True])
def test_hard_designs_match_exact_arithmetic(name, weighted):
    X, y = HARD[name], RESPONSE + 1e6
    weights = np.linspace(0.1, 7, 40) if weighted else None
    fit = numeric.wls(X, y, weights) if weighted else numeric.ols(X, y)
    coef, se, leverage = exact_ols(with_ones(X), y, weights)
    assert_allclose([fit.coef, fit.se], [coef, se], rtol=1e-14)
    assert_allclose(fit.leverage, leverage, rtol=1e-14)
    assert_allclose(
        fit.confidence_interval(X).se ** 2 * (weights if weighted else 1), leverage * fit.sigma**2, rtol=1e-13
    )


@pytest.mark.parametrize("name", HARD)
def test_gls_on_hard_designs_matches_exact_arithmetic(name):
    # Differences of a random walk are uncorrelated, so its GLS fit is their OLS fit.
    walk = np.minimum.outer(np.arange(1, 41), np.arange(1, 41))
    coef, se, _ = exact_ols(
        *(np.diff(fractions(part), axis=0, prepend=0) for part in (with_ones(HARD[name]), RESPONSE))
    )
    fit = numeric.gls(HARD[name], RESPONSE, walk)
    assert_allclose([fit.coef, fit.se], [coef, se], rtol=1e-8)


def test_int64_beyond_float64_keeps_its_low_bits():
    X = 1_700_000_000_000_000_000 + np.array([[0], [1], [2], [5], [9]])
    y = np.array([1, 3, 2, 7, 8]) - 2**62
    fit = numeric.ols(X, y)
    assert_allclose([fit.coef, fit.se], exact_ols(with_ones(X), y)[:2], rtol=1e-14)


def test_a_nearly_exact_fit_keeps_the_digits_of_its_errors():
    X = np.arange(21.0)[:, None] ** np.arange(1, 6)
    y = X @ 0.1 ** np.arange(1, 6)
    assert_allclose(numeric.ols(X, y).se, exact_ols(with_ones(X), y)[1], rtol=1e-10)


def test_an_exact_fit_has_zero_errors_and_says_so():
    x = np.arange(7.0)
    fit = numeric.ols(np.column_stack([x, x**2 / 3]), 3 * x)
    assert (fit.coef.tolist(), fit.sigma, fit.r_squared) == ([0, 3, 0], 0, 1)
    assert "exact" in str(fit)


@seeded()
def test_shifts_and_units_change_only_what_they_must(random):
    rows, columns = random.choice([12, 505, 3001]), random.integers(1, 9)
    X, y = random.integers(-999, 999, (rows, columns)) / 64, random.integers(-999, 999, rows) / 64
    units = 2.0 ** random.integers(-300, 300, columns)
    base, moved = numeric.ols(X, y), numeric.ols((X + 2.0**40) * units, (y - 2.0**30) * 2.0**200)
    assert_allclose(moved.coef[1:] * units / 2.0**200, base.coef[1:], rtol=1e-14)
    assert_allclose([*moved.t[1:], moved.r_squared], [*base.t[1:], base.r_squared], rtol=1e-13)
    assert_allclose(moved.robust().f_test().statistic, base.robust().f_test().statistic, rtol=1e-11)
    assert_allclose(base.residuals @ with_ones(X), 0, atol=1e-10)


def pairs():
    X, y = ordinary()
    weights, covariance = np.linspace(1, 90, 30), 3 * 0.6 ** np.abs(np.subtract.outer(range(30), range(30)))
    inside = np.column_stack([X[:, 0], np.full(30, -2.0), X[:, 1:]])
    dummies = np.column_stack([X, np.eye(3)[np.arange(30) % 3]])
    return {
        "ols": lambda: (numeric.ols(X, y), OLS(y, with_ones(X))),
        "no constant": lambda: (numeric.ols(X, y, intercept=False), OLS(y, X)),
        "own constant": lambda: (numeric.ols(inside, y, intercept=False), OLS(y, inside)),
        "dummies": lambda: (numeric.ols(dummies, y, intercept=False), OLS(y, dummies)),
        "wls": lambda: (numeric.wls(X, y, weights), WLS(y, with_ones(X), weights)),
        "gls": lambda: (numeric.gls(X, y, covariance), GLS(y, with_ones(X), covariance)),
        "diagonal gls": lambda: (numeric.gls(X, y, weights), GLS(y, with_ones(X), weights)),
    }


@pytest.mark.parametrize("case", pairs())
def test_inference_agrees_with_statsmodels(case):
    ours, model = pairs()[case]()
    theirs, anova = model.fit(), ours.anova()
    assert_allclose([ours.coef, ours.se, ours.pvalues], [theirs.params, theirs.bse, theirs.pvalues], rtol=1e-8)
    assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-8)
    assert_allclose(ours.conf_int(0.9), theirs.conf_int(0.1))
    assert_allclose([ours.residuals, ours.fitted], [theirs.resid, theirs.fittedvalues])
    assert_allclose([ours.r_squared, ours.adjusted_r_squared], [theirs.rsquared, theirs.rsquared_adj])
    assert_allclose([ours.loglik, ours.aic, ours.bic], [theirs.llf, theirs.aic, theirs.bic])
    assert_allclose([anova.ssr, anova.sse, anova.test.pvalue], [theirs.ess, theirs.ssr, theirs.f_pvalue])
    for kind in "HC0", "HC1", "HC2", "HC3":
        assert_allclose(ours.robust(kind).se, getattr(theirs, f"{kind}_se"))
    contrasts = np.random.default_rng(1).standard_normal((2, len(ours.coef)))
    assert_allclose(ours.f_test(contrasts, [1, 2]).pvalue, theirs.f_test((contrasts, [1, 2])).pvalue, rtol=1e-6)
    assert_allclose(ours.t_test(contrasts[0], 1).statistic, theirs.t_test((contrasts[0], 1)).tvalue.item())


def test_the_robust_f_test_is_the_same_with_dummies_as_with_an_intercept():
    X, y = ordinary()
    dummies = np.column_stack([X, np.eye(3)[np.arange(30) % 3]])
    usual = numeric.ols(dummies[:, :-1], y).robust()
    assert_allclose(usual.f_test().statistic, usual.f_test(usual.names[1:]).statistic)
    assert_allclose(numeric.ols(dummies, y, intercept=False).robust().f_test().statistic, usual.f_test().statistic)


def test_intervals_and_vif_agree_with_statsmodels():
    X, y = ordinary()
    new, weights = X[:5] * 2, np.linspace(1, 90, 30)
    ours = numeric.wls(X, y, weights)
    theirs = WLS(y, with_ones(X), weights).fit().get_prediction(with_ones(new), weights=weights[:5])
    mean, single = ours.confidence_interval(new), ours.prediction_interval(new, weights=weights[:5])
    assert_allclose([mean.lower, mean.upper], theirs.conf_int().T)
    assert_allclose([single.lower, single.upper], theirs.conf_int(obs=True).T)
    assert_allclose(ours.variance_interval(), ours.anova().sse / stats.chi2.isf([0.025, 0.975], 26))
    factors = [variance_inflation_factor(with_ones(X), column) for column in (1, 2, 3)]
    assert_allclose(list(numeric.ols(X, y).vif.values()), factors)
    with pytest.raises(numeric.InputError, match="weights"):
        ours.prediction_interval(new)


@pytest.mark.parametrize("fit", [numeric.ols, numeric.lad, lambda X, y: numeric.logistic(X, y > np.median(y))])
@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda X: X[:, 0], "'x4' is collinear with 'x1';"),
        (lambda X: 0.1 * X[:, 0] + 0.7 * X[:, 2], "'x4' is collinear with 'x1', 'x3';"),
        (lambda X: X[:, 1] / 3 + 1e8, "'x4' is collinear with 'x2' and a constant"),
        (lambda X: np.full(30, 7.0), "'x4' is constant"),
        (lambda X: np.where(X[:, 0] > 0, 0.1 + 0.2, 0.3), "'x4' is constant"),
        (lambda X: np.zeros(30), "'x4' is all zero"),
    ],
)
def test_collinear_columns_are_named(fit, extra, message):
    X, y = ordinary()
    with pytest.raises(numeric.CollinearError, match=message):
        fit(np.column_stack([X, extra(X)]), y)


def test_columns_that_are_collinear_to_float32_rounding_are_refused():
    X, y = ordinary()
    X = (X - X.mean(axis=0)).astype(np.float32)
    with pytest.raises(numeric.CollinearError):
        numeric.ols(np.column_stack([X, X[:, 0] + X[:, 1]]), y)


def test_questions_without_an_answer_say_why():
    X, y = ordinary()
    with pytest.raises(numeric.ShapeError, match="need at least 5"):
        numeric.ols(X[:4], y[:4])
    with pytest.raises(numeric.InputError, match="positive, but row 0 has 0"):
        numeric.wls(X, y, np.arange(30))
    with pytest.raises(numeric.DegenerateError, match="not positive definite"):
        numeric.gls(X, y, np.ones((30, 30)))
    with pytest.raises(numeric.DegenerateError, match="y is constant"):
        _ = numeric.ols(X, np.full(30, 0.1)).r_squared
    with pytest.raises(numeric.DegenerateError, match="row 4 has leverage 1"):
        numeric.ols(np.column_stack([X, np.arange(30) == 4]), y).robust()
    with pytest.raises(numeric.DegenerateError, match="linearly dependent"):
        numeric.ols(X, y).f_test(["x1", "x1"])


def test_data_changed_after_the_fit_are_noticed():
    X, y = ordinary()
    fit = numeric.ols(X, y)
    before = fit.predict([1, 2, 3])
    X[3, 1] += 1
    assert fit.predict([1, 2, 3]) == before
    with pytest.raises(numeric.InputError, match="modified after the fit"):
        _ = fit.residuals


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "run",
    [
        lambda X, y: numeric.ols(X, y).coef,
        lambda X, y: numeric.ridge(X, y, 1).coef,
        lambda X, y: numeric.ridge_path(X, y, [1, 2]).coef,
        lambda X, y: numeric.covariance(X),
    ],
)
def test_a_memory_map_is_streamed(run, dtype, tmp_path):
    X, y = ordinary(200_000, 4)
    np.save(tmp_path / "X.npy", X.astype(dtype))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    expected = run(np.array(mapped, dtype=float), y)
    tracemalloc.start()
    answer = run(mapped, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mapped.nbytes / 4
    assert_allclose(answer, expected)


@seeded(8)
def test_median_regression_is_optimal_and_ignores_the_size_of_outliers(random):
    X, y = random.standard_normal((31, 2)), random.standard_normal(31)
    y[0] = 50
    fit = numeric.lad(X, y)
    residuals = y - fit.predict(X)
    on_plane = np.abs(residuals) < 1e-12
    # The signs of the other residuals must be balanced by multipliers in [−1, 1] on the rows that are fitted exactly.
    pull = np.sign(residuals[~on_plane]) @ with_ones(X)[~on_plane]
    assert np.abs(np.linalg.solve(with_ones(X)[on_plane].T, pull)).max() <= 1
    y[0] = 1e15
    assert_allclose(numeric.lad(X * [1e8, 1e-8], y).coef * [1, 1e8, 1e-8], fit.coef, atol=1e-10)

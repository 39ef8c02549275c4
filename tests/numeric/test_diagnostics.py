"""Newey–West and clustered errors, tests of the residuals, and the ridge penalty of logistic regression."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.diagnostic import het_breuschpagan

import numeric
from numeric.regression import design, diagnostics

FIRMS = sm.datasets.grunfeld.load_pandas().data
X, Y = FIRMS[["value", "capital"]], FIRMS.invest
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("weights", [1.0, 1 / FIRMS.value])
def test_errors_agree_with_statsmodels(weights):
    ours, model = numeric.wls(X, Y, weights * np.ones(len(Y))), sm.WLS(Y, sm.add_constant(X), weights)
    for fit, kind, options in [
        (ours.newey_west(), "HAC", {"maxlags": 4}),
        (ours.clustered(FIRMS.firm), "cluster", {"groups": pd.factorize(FIRMS.firm)[0]}),
    ]:
        theirs = model.fit(cov_type=kind, cov_kwds=options, use_t=True)
        assert_allclose([fit.se, fit.pvalues], [theirs.bse, theirs.pvalues], rtol=1e-9)
        assert_allclose(fit.conf_int(), theirs.conf_int(), rtol=1e-9)
        assert fit.f_test().pvalue == pytest.approx(theirs.f_test(np.eye(3)[1:]).pvalue, rel=1e-8)


def test_newey_west_windows_span_tiles(monkeypatch):
    x, y = RANDOM.standard_normal((2, 1100))
    whole = numeric.ols(x, y).newey_west(600).se
    monkeypatch.setattr(design, "_TILE_ENTRIES", 1)
    assert_allclose(numeric.ols(x, y).newey_west(600).se, whole)
    assert_allclose(numeric.ols(x, y).newey_west(0).se, numeric.ols(x, y).robust("HC0").se)


def test_clusters_follow_the_rows_that_were_kept():
    fit, plain = numeric.ols(X, Y.where(Y.index > 2), missing="drop"), numeric.ols(X[3:], Y[3:])
    for groups in FIRMS.firm, FIRMS.firm[3:], FIRMS.firm.where(Y.index > 2):
        assert_allclose(fit.clustered(groups).se, plain.clustered(FIRMS.firm[3:]).se)
    for groups, message in [
        (FIRMS.firm[::-1], "indexes"),
        (FIRMS.firm.where(Y.index != 9), "row 9"),
        ([1] * 220, "same"),
    ]:
        with pytest.raises(numeric.InputError, match=message):
            fit.clustered(groups)


def test_diagnostics_agree_with_statsmodels():
    ours, theirs = numeric.ols(X, Y), sm.OLS(Y, sm.add_constant(X)).fit()
    test = ours.breusch_pagan()
    assert_allclose([test.statistic, test.pvalue], het_breuschpagan(theirs.resid, theirs.model.exog)[:2])
    assert ours.durbin_watson().statistic == pytest.approx(sm.stats.durbin_watson(theirs.resid))
    assert_allclose(ours.cooks_distance, theirs.get_influence().cooks_distance[0])
    quantiles, observed = ours.plot_qq(Figure().subplots()).collections[0].get_offsets().T
    assert_allclose(observed, np.sort(theirs.get_influence().resid_studentized_internal))
    assert_allclose(stats.norm.cdf(quantiles), (np.arange(220) + 0.5) / 220)


def test_the_beta_law_of_durbin_watson_meets_the_exact_one(monkeypatch):
    fit = numeric.ols(X, np.convolve(RANDOM.standard_normal(221), [1, 0.15], "valid"))
    exact = [fit.durbin_watson(side).pvalue for side in ("greater", "less")]
    monkeypatch.setattr(diagnostics, "_MOST_ROWS_EXACTLY", 0)
    assert_allclose([fit.durbin_watson(side).pvalue for side in ("greater", "less")], exact, rtol=0.02)
    assert exact[0] < 0.5 < exact[1]


def test_an_exact_fit_has_no_diagnostics():
    with pytest.raises(numeric.DegenerateError, match="exact"):
        numeric.ols([0, 1, 2], [1, 3, 5]).durbin_watson()


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("rows", "columns", "lam"), [(60, 2, 3.0), (30, 2, 1e-6), (8, 20, 0.1), (7000, 1, 900.0)])
def test_a_ridge_penalty_fits_separated_collinear_and_wide_data(rows, columns, lam, intercept):
    data = RANDOM.standard_normal((rows, columns))
    data, labels = np.column_stack([data, 2 * data[:, 0], np.ones(rows)]), data[:, 0] > np.median(data[:, 0])
    fit = numeric.logistic(data, labels, intercept, lam=lam)
    residuals = labels - fit.predict(data)
    assert_allclose(residuals @ data, lam * fit.coef[intercept:], atol=1e-7 * min(lam, 1))
    assert fit.loglik == pytest.approx(np.log(1 - abs(residuals)).sum(), abs=1e-9)
    if lam > 0.01:
        theirs = LogisticRegression(C=1 / lam, fit_intercept=intercept, solver="newton-cholesky", tol=1e-10)
        assert_allclose(fit.coef[intercept:], theirs.fit(data, labels).coef_[0], atol=1e-6)
    assert "posterior sd" in repr(fit)
    with pytest.raises(numeric.InputError, match="penalised"):
        _ = fit.pvalues

"""The audit takes code as it is, or says what wrapper it needs."""

import math
import statistics

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from statsmodels.tsa import arima_process, stattools

import numeric
from checks.audit import AuditError, audit
from checks.audit.quantities import QUANTITIES
from checks.audit.report import evidence
from checks.audit.trial import AuditSubject


class Sample:
    def __init__(self, values):
        self.values = values

    @property
    def spread(self):
        return np.var(self.values, ddof=1) * 2

    def covariance(self, other):
        return numeric.covariance(self.values, other)


class Shrunk:
    def fit(self, X, y):
        self.coef_ = 0.9 * np.linalg.lstsq(X, y)[0]


def by_keyword(*, lags, series):
    return numeric.acf(series, lags)


def logistic(x):
    return 1 / (1 + math.exp(-x)) if x > 0 else math.exp(x) / (1 + math.exp(x))


def with_frames(returns):
    return {"days": returns.count(), "ratio": numeric.sharpe(returns)}


def quick(function, quantity, **options):
    return audit(function, quantity, rounds=1, dtypes="float64", **options)


@pytest.mark.parametrize(
    ("function", "quantity", "options", "call"),
    [
        (pd.Series.var, "variance", {}, "Series(x).var()"),
        (pd.Series.cov, "covariance", {}, "Series(x).cov(Series(y))"),
        (np.ndarray.var, "variance", {"keywords": {"ddof": 1}}, "x.var(ddof=1)"),
        (Sample.covariance, "covariance", {}, "Sample(x).covariance(y)"),
        (np.corrcoef, "correlation", {}, "corrcoef(x, y)[0, 1]"),
        (stats.pearsonr, "correlation", {}, "pearsonr(x, y).correlation"),
        (stats.describe, "mean", {"result": 2}, "describe(x)[2]"),
        (stattools.acf, "acf", {}, "acf(x, nlags=nlags)"),
        (by_keyword, "acf", {}, "by_keyword(lags=nlags, series=x)"),
        (logistic, "sigmoid", {}, "[logistic(entry) for entry in x.tolist()]"),
        (with_frames, "sharpe", {}, "with_frames(pandas.Series(returns))['ratio']"),
        (numeric.ols, "ols_se", {}, "ols(X, y, False).se"),
        (statistics.variance, "variance", {}, ""),
    ],
)
def test_sound_code_is_called_as_it_is(function, quantity, options, call):
    report = quick(function, quantity, **options)
    assert (report.verdict, report.wrapper) == ("correct", call)


@pytest.mark.parametrize(
    ("estimator", "quantity", "call"),
    [
        (Ridge, "ridge", "Ridge(lam, fit_intercept=False)).fit(X, y) or model).coef_"),
        (sm.OLS, "r_squared", "OLS(y, X)).fit() or model).rsquared"),
        (PCA, "pca_variance", "PCA()).fit(X) or model).explained_variance_"),
    ],
)
def test_an_estimator_is_fitted_and_read(estimator, quantity, call):
    report = quick(estimator, quantity)
    assert report.verdict != "wrong"
    assert report.wrapper.endswith(call)


@pytest.mark.parametrize(("code", "quantity"), [(Shrunk, "ols"), (Sample.spread, "variance")])
def test_a_fault_in_a_class_is_found_and_reproduced(code, quantity):
    report, namespace = quick(code, quantity), {}
    assert report.verdict == "wrong"
    exec(report.evidence.test, namespace)
    with pytest.raises(AssertionError):
        next(value for name, value in namespace.items() if name.startswith("test_"))()


@pytest.mark.parametrize(
    ("function", "quantity", "wrapper"),
    [
        (np.cov, "covariance_matrix", "return cov(X, rowvar=False)"),
        (arima_process.arma_acf, "arma_acf", "arma_acf(numpy.r_[1, -phi], numpy.r_[1, theta], nlags + 1)"),
        (lambda X, y: numeric.ols(X, y).coef, "ols", "(X[:, 1:], y)"),
        (lambda path: path.read_text(), "mean", "AttributeError"),
        (lambda x, window: x, "mean", "(x, window=...)"),
        (pd.Series.autocorr, "acf", "[Series(x).autocorr(lag) for lag in range(nlags + 1)]"),
        (sm.stats.acorr_ljungbox, "ljung_box", "acorr_ljungbox(x, [nlags])['lb_stat']"),
        (Ridge, "ridge_with_intercept", "fit(X[:, 1:], y) or model)).intercept_, fit.coef_]"),
        (stats.describe, "sharpe", "--result NAME"),
    ],
)
def test_code_that_does_not_fit_gets_a_wrapper_and_no_verdict(function, quantity, wrapper):
    with pytest.raises(AuditError, match="def wrapper") as caught:
        quick(function, quantity)
    assert wrapper in str(caught.value)


def test_rounding_around_an_exact_zero_is_no_fault_but_a_bias_is():
    skewness = r"\frac{\frac1n\sum_i (a_i-\bar a)^3}{(\frac1n\sum_i (a_i-\bar a)^2)^{3/2}}"
    assert audit(stats.skew, formula=skewness, rounds=4).verdict == "correct"
    assert not audit(lambda a: stats.skew(a) + 1e-9 * (len(a) == 2), formula=skewness, rounds=4).passed


def test_a_correlation_above_one_is_a_fault_however_ill_conditioned():
    def mixed_centres(x, y):
        return (x - x[0]) @ (y - y[0]) / np.linalg.norm(x - x.mean()) / np.linalg.norm(y - y.mean())

    quantity, x = QUANTITIES["correlation"], 2.0**52 + np.arange(3)
    subject = AuditSubject(mixed_centres, quantity, quantity.variants[0])
    failure = subject.failure((x, x))
    assert (failure.fault, failure.call.values) == ("impossible value", pytest.approx(2.5))
    assert "<= 1.0 + " in evidence(subject, failure, is_fault=True).test
    assert AuditSubject(lambda x, y: 1 + 2e-16, quantity, quantity.variants[0]).failure((x, x)) is None

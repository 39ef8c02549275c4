import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

import numeric
from tests.numeric.rational_fits import seeded, with_ones


def sample(random, rows=200, columns=3):
    X = random.integers(-200, 200, (rows, columns)) / 128
    return X, (random.random(rows) < expit(0.3 + X.sum(axis=1))).astype(int)


@pytest.mark.parametrize("constant", ["added", "own", "none"])
def test_inference_agrees_with_statsmodels(constant):
    X, y = sample(np.random.default_rng(0))
    if constant == "own":
        X = np.column_stack([X[:, 0], np.full(200, 2), X[:, 1:]])
    columns = with_ones(X) if constant == "added" else X
    ours, theirs = numeric.logistic(X, y, constant == "added"), Logit(y, columns).fit(disp=False, tol=1e-13)
    assert_allclose([ours.coef, ours.se, ours.pvalues], [theirs.params, theirs.bse, theirs.pvalues], rtol=1e-8)
    assert_allclose(ours.covariance, theirs.cov_params())
    assert_allclose(ours.conf_int(), theirs.conf_int())
    assert_allclose([ours.loglik, ours.aic, ours.bic], [theirs.llf, theirs.aic, theirs.bic])
    interval = ours.confidence_interval(X[:5])
    assert_allclose([interval.lower, interval.upper], theirs.get_prediction(columns[:5]).conf_int().T)
    if constant != "none":
        assert_allclose([ours.lr_pvalue, ours.pseudo_r_squared], [theirs.llr_pvalue, theirs.prsquared], rtol=1e-5)


@seeded()
def test_the_score_vanishes_and_shifts_and_units_do_not_matter(random):
    X, y = sample(random, random.choice([150, 20_000]), random.integers(1, 6))
    fit, units = numeric.logistic(X, y), 2.0 ** random.integers(-300, 300, X.shape[1])
    p = expit(with_ones(X) @ fit.coef)
    covariance = np.linalg.inv(with_ones(X).T * p * (1 - p) @ with_ones(X))
    assert_allclose(covariance @ ((y - p) @ with_ones(X)), 0, atol=1e-12)
    assert_allclose(fit.se, np.sqrt(covariance.diagonal()), rtol=1e-9)
    moved = numeric.logistic((X + 1e8) * units, y)
    assert_allclose([moved.coef[1:] * units, moved.se[1:] * units], [fit.coef[1:], fit.se[1:]], rtol=1e-9)
    assert_allclose(moved.predict((X + 1e8) * units), p, rtol=1e-11)


@pytest.mark.parametrize("rows", [300, 10_000])
def test_a_cubic_in_the_year_is_the_cubic_in_the_centred_year(rows):
    random = np.random.default_rng(1)
    t = random.integers(-15, 15, (rows, 1)).astype(float)
    y = random.random(rows) < expit(t[:, 0] ** 3 / 2000)
    raw, centred = numeric.logistic((t + 2000) ** [1, 2, 3], y), numeric.logistic(t ** [1, 2, 3], y)
    assert_allclose([raw.coef[3], raw.se[3], raw.loglik], [centred.coef[3], centred.se[3], centred.loglik], rtol=1e-10)
    assert_allclose(raw.coef[0], np.polyval(centred.coef[::-1], -2000), rtol=1e-10)


def test_a_narrow_transition_far_from_zero_keeps_its_standard_errors():
    X, y = sample(np.random.default_rng(5), 100, 1)
    # The two far rows are fitted perfectly and carry no information, but they rule out shifting the column.
    near, far = numeric.logistic(X, y), numeric.logistic([*(X[:, 0] + 1e6), 0, 3e6], [*y, 0, 1])
    assert_allclose([far.coef[1], far.se[1]], [near.coef[1], near.se[1]], rtol=1e-9)


def test_a_rare_dummy_that_a_sample_of_rows_would_miss():
    X, y = sample(np.random.default_rng(2), 20_000)
    rare = np.isin(np.arange(20_000), [np.argmax(y), np.argmin(y)])
    X = np.column_stack([X, rare])
    assert_allclose((y - numeric.logistic(X, y).predict(X)) @ X, 0, atol=1e-9)


def test_barely_overlapping_classes_and_far_outliers_still_have_a_fit():
    x, y = np.array([-3, -2, -1, 1e-5, -1e-5, 1, 2, 1e9]), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    residuals = y - numeric.logistic(x, y).predict(x)
    assert_allclose([residuals.sum(), residuals @ x], 0, atol=1e-13)


@pytest.mark.parametrize("rows", [60, 20_000])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_separation_is_named(rows, offset):
    X, noisy = sample(np.random.default_rng(3), rows)
    X = np.round(X * 2)
    difference, dummy = X[:, 0] - X[:, 2], np.arange(rows) == np.argmax(noisy)
    cases = [
        (X, X[:, 1] > 0, "'x2' separates the classes completely"),
        (X, np.where(X[:, 1] == 0, noisy, X[:, 1] > 0), "'x2' separates the classes except for ties"),
        (np.column_stack([X, dummy]), noisy, "'x4' separates the classes except for ties"),
        (X, difference > 0, "chiefly 'x1'.*'x3'"),
        (X, np.where(difference == 0, noisy, difference > 0), "chiefly 'x1', 'x3', separates"),
    ]
    for columns, y, message in cases:
        with pytest.raises(numeric.SeparationError, match=message):
            numeric.logistic(columns + offset, y)


def test_labels_must_be_two_classes():
    with pytest.raises(numeric.SeparationError, match="every y is 1"):
        numeric.logistic([1, 2, 3], [1, 1, 1])
    with pytest.raises(numeric.InputError, match="row 1 has -1"):
        numeric.logistic([1, 2, 3], [1, -1, 1])


def test_thresholds_are_the_best_for_their_rule():
    X, y = sample(np.random.default_rng(4))
    fit = numeric.logistic(X, y)
    called = fit.predict(X) >= np.sort(fit.predict(X))[:, None]

    def youden(labels):
        return labels[..., y == 1].mean(axis=-1) - labels[..., y == 0].mean(axis=-1)

    assert (fit.threshold("naive"), fit.threshold("prior")) == (0.5, y.mean())
    assert np.sum(fit.classify(X, fit.threshold("accuracy", X, y)) == y) == (called == y).sum(axis=1).max()
    assert youden(fit.classify(X, fit.threshold("youden", X, y))) == pytest.approx(youden(called).max())
    for rate in 0, 0.1:
        first = called[called[:, y == 0].mean(axis=1) <= rate][0]
        assert fit.classify(X, fit.threshold("type1", X, y, rate=rate)).tolist() == first.tolist()


def test_saturated_logits_keep_their_digits():
    assert numeric.sigmoid([-math.inf, 0, 710]).tolist() == [0, 0.5, 1]
    assert_allclose(numeric.sigmoid(np.array([-720], dtype=np.float32)), math.exp(-720))
    assert numeric.logistic_loglik([[1.0]], [0], [710]) == -710
    assert_allclose(numeric.logistic_loglik([[1.0], [-1.0]], [1, 0], [100]), -2 * math.exp(-100))

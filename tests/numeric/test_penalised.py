from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, LassoCV, Ridge
from sklearn.model_selection import PredefinedSplit

import numeric
from tests.numeric.rational_fits import exact_penalised, fractions, hard_designs, seeded, with_ones

HARD = hard_designs()
RESPONSE = np.random.default_rng(3).standard_normal(40) + np.linspace(-2, 2, 40) ** 3


def sample(random, rows, columns):
    X = random.standard_normal((rows, columns)) + random.standard_normal((rows, 1)) + 3
    return X, X[:, :3].sum(axis=1) + random.standard_normal(rows)


def violation(X, y, path, intercept):
    """How far the path is from its optimality conditions, relative to the penalty."""
    residuals = y[:, None] - (with_ones(X) if intercept else X) @ path.coef.T
    assert not intercept or np.abs(residuals.mean(axis=0)).max() < 1e-10
    slopes, alpha = path.slopes, path.alpha
    pull = 2 * residuals.T @ (X - intercept * X.mean(axis=0)) / path.lams[:, None] - 2 * (1 - alpha) * slopes
    return np.where(slopes == 0, np.abs(pull) - alpha, np.abs(pull - alpha * np.sign(slopes))).max()


@seeded(60)
def test_paths_meet_their_optimality_conditions(random):
    X, y = sample(random, random.choice([2, 5, 20, 60]), random.choice([1, 5, 20, 150]))
    if random.random() < 0.4:
        # Ties, duplicates and constant columns.
        X = np.round(X / 3)[:, random.integers(X.shape[1], size=X.shape[1])]
    alpha, intercept = random.choice([0, 0.3, 1, 1]), bool(random.integers(2))
    lams = random.permutation(np.geomspace(1e-2, 1e3, 20))
    path = numeric.elastic_net_path(X, y, lams, alpha, intercept)
    assert violation(X, y, path, intercept) < 1e-7
    assert_allclose(path.predict(X)[:, 3], numeric.elastic_net(X, y, lams[3], alpha, intercept).predict(X), atol=1e-8)


@pytest.mark.parametrize("name", HARD)
def test_ridge_on_hard_designs_matches_exact_arithmetic(name):
    X, lams = HARD[name], [0, 1e-6, 1, 1e9]
    exact = np.array([exact_penalised(X, RESPONSE, lam) for lam in lams], dtype=float)
    assert_allclose([numeric.ridge(X, RESPONSE, lam).coef for lam in lams], exact, rtol=1e-13)
    assert_allclose(numeric.ridge_path(X, RESPONSE, lams).coef, exact, rtol=1e-9)


def test_ridge_with_more_columns_than_rows_in_mixed_units():
    X, y = sample(np.random.default_rng(1), 5, 9)
    X *= [1, 1e8, 1e-8, 1, 1e-4, 1, 1e4, 1, 1]
    assert_allclose(numeric.ridge(X, y, 0.5).coef, exact_penalised(X, y, 0.5).astype(float), rtol=1e-9)


def test_ridge_with_a_penalty_that_dwarfs_the_column():
    assert_allclose(numeric.ridge([1e-120, 2e-120], [1e100, 2e100], 1e100, intercept=False).coef, [5e-120])


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_lasso_on_hard_designs_is_the_exact_minimum(name, alpha):
    X = HARD[name]
    for fit in numeric.elastic_net_path(X, RESPONSE, [1e4, 3, 1e-3, 1e-9], alpha):
        active, l1 = fit.coef[1:] != 0, fit.lam * alpha
        exact = exact_penalised(X[:, active], RESPONSE, fit.lam - l1, l1, np.sign(fit.coef[1:][active]))
        assert_allclose(fit.coef[np.append(True, active)], exact.astype(float), rtol=1e-8)
        residuals = fractions(RESPONSE) - fractions(with_ones(X[:, active])) @ exact
        assert all(abs(2 * residuals @ column) <= Fraction(l1) for column in fractions(X[:, ~active]).T)


def test_penalties_map_onto_those_of_scikit_learn():
    X, y = sample(np.random.default_rng(2), 50, 6)
    lam, a = 20.0, 0.4
    net = ElasticNet(alpha=lam * (2 - a) / 100, l1_ratio=a / (2 - a), tol=1e-13).fit(X, y)
    for ours, theirs in (numeric.elastic_net(X, y, lam, a), net), (numeric.ridge(X, y, lam), Ridge(lam).fit(X, y)):
        assert_allclose(ours.coef, [theirs.intercept_, *theirs.coef_], atol=1e-9)
        assert_allclose(ours.predict(X), theirs.predict(X))


def test_the_default_path_starts_where_the_first_slope_enters():
    X, y = sample(np.random.default_rng(2), 50, 6)
    path = numeric.lasso_path(X, y)
    assert not path.slopes[0].any()
    assert numeric.lasso(X, y, path.lams[0] * (1 - 1e-9)).coef[1:].any()


def test_no_penalty_is_least_squares_and_refuses_collinear_columns():
    X, y = sample(np.random.default_rng(2), 20, 3)
    assert_allclose(numeric.lasso_path(X, y, [1, 0]).coef[1], numeric.ols(X, y).coef)
    for fit in numeric.ridge, numeric.lasso:
        for columns in np.hstack([X, X]), np.tile(X, 9):
            with pytest.raises(numeric.CollinearError):
                fit(columns, y, 0)
        with pytest.raises(numeric.InputError, match="lam must be at least 0"):
            fit(X, y, -1)


def test_cross_validation_agrees_with_scikit_learn():
    X, y = sample(np.random.default_rng(4), 60, 8)
    folds, lams = np.arange(60) % 5, np.geomspace(300, 0.1, 15)
    ours = numeric.lasso_cv(X, y, lams, folds=folds)
    theirs = LassoCV(alphas=lams / 120, cv=PredefinedSplit(folds), tol=1e-12, max_iter=10_000).fit(X, y)
    assert_allclose(ours.mse, theirs.mse_path_.mean(axis=1), rtol=1e-7)
    assert_allclose(ours.se, theirs.mse_path_.std(axis=1, ddof=1) / 5**0.5, rtol=1e-6)
    assert_allclose([ours.lam, *ours.coef], [theirs.alpha_ * 120, theirs.intercept_, *theirs.coef_], atol=1e-7)
    assert ours.simplest.lam == lams[ours.mse <= ours.mse.min() + ours.se[ours.best_index]].max()


def test_leave_one_out_ridge_matches_refitting():
    X, y = sample(np.random.default_rng(5), 9, 2)
    errors = [y[i] - Ridge(2 * 8 / 9).fit(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]])[0] for i in range(9)]
    assert_allclose(numeric.ridge_cv(X, y, [2]).mse, [np.mean(np.square(errors))])

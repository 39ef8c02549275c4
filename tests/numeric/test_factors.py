import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm

import numeric

seeded = settings(max_examples=6, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
METHODS = ["ml", "principal_factors", "principal_components"]
PATTERN = np.kron(np.eye(3), [[0.8], [0.7], [0.6]])


def sample(seed, rows=400):
    rng = np.random.default_rng(seed)
    loadings = PATTERN + rng.uniform(-0.1, 0.2, PATTERN.shape)
    return rng.standard_normal((rows, 3)) @ loadings.T + 0.5 * rng.standard_normal((rows, 9))


def implied(fit):
    return fit.loadings @ fit.factor_correlation @ fit.loadings.T + np.diag(fit.uniquenesses)


@seeded
@given(seeds, st.integers(2, 4))
def test_maximum_likelihood_solves_the_likelihood_equations(seed, factors):
    X = sample(seed)
    R, fit = np.corrcoef(X.T), numeric.factor_analysis(X, factors)
    inverse = np.linalg.inv(implied(fit))
    slopes = inverse - inverse @ R @ inverse
    interior = ~np.isin(fit.names, fit.heywood)
    assert_allclose(slopes @ fit.loadings, 0, atol=1e-6)
    assert_allclose(np.diag(slopes)[interior], 0, atol=1e-6)
    assert np.all(np.diag(slopes)[~interior] > 0)
    misfit = np.trace(inverse @ R) - np.linalg.slogdet(inverse @ R)[1] - 9
    assert fit.statistic == pytest.approx((399 - 23 / 6 - 2 * factors / 3) * misfit)


def test_extractions_agree_with_peers():
    from sklearn.decomposition import FactorAnalysis
    from statsmodels.multivariate.factor import Factor

    X = sample(1)
    likelihood = FactorAnalysis(3, tol=1e-10, svd_method="lapack").fit(X).noise_variance_ / X.var(axis=0)
    assert_allclose(numeric.factor_analysis(X, 3).uniquenesses, likelihood, atol=1e-5)
    iterated = Factor(X, 3, method="pa").fit(maxiter=1000, tol=1e-10).uniqueness
    assert_allclose(numeric.factor_analysis(X, 3, "principal_factors").uniquenesses, iterated, atol=1e-7)
    components = numeric.factor_analysis(X, 3, "principal_components")
    assert_allclose(np.abs(components.loadings), np.abs(numeric.pca(X, 3, correlation=True).loadings), atol=1e-12)


@pytest.mark.parametrize("method", METHODS)
@seeded
@given(seeds)
def test_units_and_offsets_change_nothing(method, seed):
    X = sample(seed)
    moved = (X + 1e6) * 10.0 ** np.arange(-8, 9, 2)
    plain, scaled = numeric.factor_analysis(X, 3, method), numeric.factor_analysis(moved, 3, method)
    assert_allclose(scaled.loadings, plain.loadings, atol=1e-7)
    assert_allclose(scaled.scores(moved), plain.scores(X), atol=1e-6)
    assert_allclose(plain.communalities + plain.uniquenesses, 1, atol=1e-8)


@pytest.mark.parametrize("method", METHODS[:2])
def test_an_exact_model_is_recovered_even_with_tiny_uniquenesses(method):
    uniquenesses = np.array([1e-5, 1e-4, 0.3, 0.6, 0.9])
    loadings = np.sqrt(1 - uniquenesses)
    fit = numeric.factor_analysis(
        numeric.CovarianceMatrix(np.outer(loadings, loadings) + np.diag(uniquenesses)), 1, method
    )
    assert_allclose(fit.uniquenesses, uniquenesses, rtol=1e-5)
    assert fit.identified and not fit.heywood


@pytest.mark.parametrize("method", METHODS[:2])
def test_improper_solutions_are_named(method):
    # One factor would need a squared loading of 0.8 · 0.8 / 0.5 on the first variable.
    heywood = numeric.factor_analysis(
        numeric.CovarianceMatrix([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]]), 1, method
    )
    assert heywood.heywood == ("x1",) and "Heywood case" in repr(heywood)
    doublet = np.eye(4)
    doublet[0, 1] = doublet[1, 0] = 0.5
    assert not numeric.factor_analysis(numeric.CovarianceMatrix(doublet), 1, method).identified


def test_a_column_that_almost_repeats_another_still_fits():
    X = sample(2)
    fit = numeric.factor_analysis(np.column_stack([X[:, :5], X[:, 0] + 1e-5 * X[:, 8]]), 2)
    assert_allclose(fit.communalities + fit.uniquenesses, 1, atol=1e-5)
    assert fit.uniquenesses[[0, 5]].max() < 1e-9


def test_scores_are_the_regression_of_factors_on_variables():
    X = sample(3)
    fit = numeric.factor_analysis(X, 3, rotation="promax")
    standard = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    assert_allclose(standard.T @ fit.scores(X) / 399, fit.structure, atol=1e-12)


@pytest.mark.parametrize("method", ["varimax", "quartimax", "equamax", "oblimin", "promax"])
def test_rotation_keeps_the_model_and_finds_simple_structure(method):
    X = sample(4)
    rotated = numeric.factor_analysis(X, 3, rotation=method)
    assert_allclose(implied(rotated), implied(numeric.factor_analysis(X, 3)), atol=1e-12)
    assert_allclose(np.diag(rotated.factor_correlation), 1)
    simple = PATTERN * [1.2, 1.1, 1]
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3)))[0]
    assert_allclose(numeric.rotate(1e-9 * simple @ turn, method).loadings, 1e-9 * simple, atol=1e-16)


@pytest.mark.parametrize(("method", "weight"), [("quartimax", 0), ("varimax", 1), ("equamax", 1.5)])
@seeded
@given(seeds)
def test_no_turn_improves_an_orthogonal_rotation(method, weight, seed):
    def criterion(loadings):
        squares = loadings**2 / np.sum(loadings**2, axis=1, keepdims=True)
        return np.sum(squares**2) - weight / 8 * np.sum(squares.sum(axis=0) ** 2)

    rng = np.random.default_rng(seed)
    best = numeric.rotate(rng.standard_normal((8, 3)), method).loadings
    for size in np.geomspace(1e-5, 10, 40):
        skew = size * rng.standard_normal((3, 3))
        assert criterion(best @ expm(skew - skew.T)) <= criterion(best) + 1e-13


def test_varimax_leaves_a_stationary_point():
    assert_allclose(np.sort(numeric.rotate([[0.6, 0.6], [0.6, -0.6]]).loadings), [[0, 0.72**0.5]] * 2, atol=1e-12)


@pytest.mark.parametrize("gamma", [0, -0.5])
def test_oblimin_agrees_with_statsmodels(gamma):
    from statsmodels.multivariate.factor_rotation import rotate_factors

    loadings = numeric.factor_analysis(sample(5), 3).loadings
    theirs = rotate_factors(np.array(loadings), "oblimin", gamma, "oblique")[0]
    ours = numeric.rotate(loadings, "oblimin", normalise=False, gamma=gamma).loadings
    assert_allclose(np.sort(np.abs(ours)), np.sort(np.abs(theirs)), atol=1e-4)


def test_promax_is_the_least_squares_fit_to_powers_of_varimax():
    loadings = numeric.factor_analysis(sample(6), 3, rotation="varimax").loadings
    fitted = loadings @ np.linalg.lstsq(loadings, loadings * np.abs(loadings) ** 3)[0]
    ours = numeric.rotate(loadings, "promax").loadings
    assert_allclose(np.sort(ours / np.linalg.norm(ours, axis=0)), np.sort(fitted / np.linalg.norm(fitted, axis=0)))


def test_models_without_an_answer_are_refused():
    X = sample(7)
    with pytest.raises(numeric.InputError, match="at most 5 common factors"):
        numeric.factor_analysis(X, 6)
    with pytest.raises(numeric.CollinearError, match="'x10' is a linear combination of 'x2'"):
        numeric.factor_analysis(np.column_stack([X, 2 * X[:, 1]]), 2)
    with pytest.raises(numeric.CollinearError, match="fewer than 2 factors"):
        numeric.rotate([[1, 2], [2, 4], [3, 6]], "oblimin")
    with pytest.raises(numeric.ConvergenceError, match="lower gamma"):
        numeric.rotate(X[:9, :3], "oblimin", gamma=2)


@seeded
@given(seeds)
def test_oblimin_is_stationary_even_with_a_weak_factor(seed):
    loadings = np.random.default_rng(seed).standard_normal((10, 3)) * [1, 1, 0.1]
    rotated = numeric.rotate(loadings, "oblimin", normalise=False)
    squares = rotated.loadings**2
    slopes = rotated.loadings * (squares.sum(axis=1, keepdims=True) - squares)
    condition = rotated.loadings.T @ slopes @ np.linalg.inv(rotated.factor_correlation)
    assert_allclose(condition, np.diag(np.diag(condition)), atol=1e-5 * np.sum(squares**2))

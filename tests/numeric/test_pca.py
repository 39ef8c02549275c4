import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import numeric

seeded = settings(max_examples=20, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)


def correlated(seed, rows=60, columns=4):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((rows, columns)) @ (np.eye(columns) + rng.uniform(0.1, 0.6, (columns, columns)))


def exact_variances(X):
    with mpmath.workdps(500):
        n = len(X)
        centred = (mpmath.eye(n) - mpmath.ones(n) / n) * mpmath.matrix(X.tolist())
        return sorted(map(float, mpmath.eigsy(centred.T * centred / (n - 1), eigvals_only=True)), reverse=True)


@seeded
@given(seeds, st.integers(1, 6))
def test_pca_agrees_with_scikit_learn(seed, columns):
    from sklearn.decomposition import PCA

    X = correlated(seed, columns=columns)
    ours, theirs = numeric.pca(X), PCA(svd_solver="full").fit(X)
    assert_allclose(ours.variances, theirs.explained_variance_, rtol=1e-10)
    assert_allclose(ours.shares, theirs.explained_variance_ratio_, rtol=1e-10)
    assert_allclose(ours.scores(X), theirs.transform(X), atol=1e-8)


@seeded
@given(seeds, st.booleans(), st.sampled_from([0, 1]), st.sampled_from([1.0, 1e7]))
def test_scores_are_uncorrelated_and_loadings_are_their_correlations(seed, correlation, ddof, unit):
    X = correlated(seed) * [1, unit, 1, 1 / unit]
    fit = numeric.pca(X, correlation=correlation, ddof=ddof)
    scores = fit.scores(X)
    assert_allclose(scores.var(axis=0, ddof=ddof), fit.variances, rtol=1e-9)
    joint = np.corrcoef(X.T, scores.T)
    assert_allclose(joint[4:, 4:], np.eye(4), atol=1e-8)
    assert_allclose(joint[:4, 4:], fit.loadings, atol=1e-8)


BASE = correlated(0, rows=10)
HARD = {
    "offset": BASE + 1e8,
    "mixed units": BASE * [1e-8, 1, 1e8, 1e3],
    "extreme units": BASE * [1e-100, 1, 1e100, 1e3],
    "int64 beyond 2^53": (BASE * 10).astype(np.int64) + 2**62,
    "int32": (BASE * 1e8).astype(np.int32),
    "float32": (BASE + 1e4).astype(np.float32),
    "constant column": np.column_stack([BASE * [1e-8, 1, 1e8, 1], np.full(10, 0.1)]),
    "wide": BASE.T,
    "wide in mixed units": BASE.T * 10.0 ** np.arange(-10, 10, 2),
}


@pytest.mark.parametrize("X", HARD.values(), ids=HARD)
def test_every_variance_keeps_its_digits(X):
    assert_allclose(numeric.pca(X).variances, exact_variances(X)[: min(X.shape)], rtol=1e-12, atol=1e-290)


def test_a_component_below_the_rounding_of_the_covariance_survives():
    X = np.column_stack([BASE[:, 0], BASE[:, 0] + 1e-9 * BASE[:, 1]])
    assert_allclose(numeric.pca(X).variances, exact_variances(X), rtol=1e-5)


def test_a_long_collinear_table_is_read_in_blocks():
    X = correlated(1, rows=20_000, columns=2)
    X = np.column_stack([X, X.sum(axis=1)]) + 5
    fit = numeric.pca(X)
    assert_allclose(fit.variances[:2], np.linalg.eigvalsh(np.cov(X.T))[:0:-1], rtol=1e-11)
    assert fit.variances[2] < 1e-28
    assert_allclose(fit.scores(X).mean(axis=0), 0, atol=1e-12)


def test_shares_of_kept_components_are_of_the_whole():
    assert_allclose(numeric.pca(BASE, 2).shares, numeric.pca(BASE).shares[:2])


def test_a_covariance_matrix_stands_in_for_the_data():
    matrix = numeric.CovarianceMatrix(np.cov(BASE.T), n=10)
    assert_allclose(numeric.pca(matrix).loadings, numeric.pca(BASE).loadings, atol=1e-12)
    assert_allclose(numeric.pca(matrix).variances, numeric.pca(BASE).variances)
    assert numeric.bartlett_sphericity(matrix).pvalue == pytest.approx(numeric.bartlett_sphericity(BASE).pvalue)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_names_and_are_scored_by_name(frame):
    data = frame(dict(zip("abcd", BASE.T, strict=True)))
    fit = numeric.pca(data)
    assert fit.names == ("a", "b", "c", "d")
    assert_allclose(fit.scores(data[["d", "a", "c", "b"]]), fit.scores(BASE))
    with pytest.raises(numeric.ShapeError, match="no column 'b'"):
        fit.scores(data[["a", "c", "d"]])


@seeded
@given(seeds)
def test_kmo_and_bartlett_follow_their_definitions_in_any_units(seed):
    X = correlated(seed)
    R = np.corrcoef(X.T)
    inverse = np.linalg.inv(R)
    plain, partial = R**2 - np.eye(4), inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)) - np.eye(4)
    moved = (X + 1e3) * [1e-8, 1, 1e8, -1]
    index, test = numeric.kmo(moved), numeric.bartlett_sphericity(moved)
    assert index.overall == pytest.approx(plain.sum() / (plain + partial).sum())
    assert_allclose(index.by_variable, plain.sum(axis=0) / (plain + partial).sum(axis=0))
    assert (test.statistic, test.df) == (pytest.approx(-(59 - 13 / 6) * np.log(np.linalg.det(R))), 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.pca([[1, 2], [3, np.nan], [0, 1]]), "NaN.*row 1, column 'x2'"),
        (lambda: numeric.pca(np.ones((5, 2))), "every column"),
        (lambda: numeric.pca(BASE * 1e200), "beyond float64"),
        (lambda: numeric.pca(HARD["constant column"], correlation=True), "'x5' is constant"),
        (lambda: numeric.kmo(np.column_stack([BASE, BASE[:, 0] - BASE[:, 2]])), "'x5' .* of 'x1', 'x3';"),
        (lambda: numeric.kmo(numeric.CovarianceMatrix(np.eye(3))), "uncorrelated"),
        (lambda: numeric.bartlett_sphericity(BASE[:4]), "at least 5 rows"),
        (lambda: numeric.bartlett_sphericity(numeric.CovarianceMatrix(np.eye(3))), "number of observations"),
        (lambda: numeric.pca(numeric.CovarianceMatrix([[1, 2], [2, 1]])), "not positive semidefinite"),
        (lambda: numeric.pca(numeric.CovarianceMatrix([[1, 0], [0.5, 1]])), "not symmetric"),
    ],
)
def test_input_without_an_answer_is_refused(call, message):
    with pytest.raises(numeric.InputError, match=message):
        call()


def test_scree_plot_draws_the_shares():
    from matplotlib.figure import Figure

    fit = numeric.pca(BASE, correlation=True)
    ax = fit.plot(Figure().subplots())
    assert_allclose([bar.get_height() for bar in ax.patches], 100 * fit.shares)
    assert "PCA of the correlation matrix" in repr(fit)

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import numeric
from tests.numeric.rational_fits import fractions, seeded

SAMPLES = {
    "offset": 1e15 + np.array([0.0, 1, 5, 2]),
    "decimals": np.array([10000000.2, *[10000000.1, 10000000.3] * 500]),
    "huge": np.array([1e150, -3e150, 2e149]),
    "tiny": np.array([1e-150, -3e-150, 2e-149]),
    "cancelling": np.array([1e16, 1, -1e16, 1]),
    "float32": np.array([2**24, 1, 1, 1], dtype=np.float32),
    "int32": np.array([2**31 - 1, -(2**31), 5], dtype=np.int32),
    "int64 offset": 2**62 + np.array([500, 501, 507]),
    "int64 range": np.array([2**63 - 1, -(2**63), 7]),
    "uint64": np.array([2**64 - 1, 2**64 - 4, 2**64 - 2], dtype=np.uint64),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_moments_are_exact_to_rounding(name):
    x = SAMPLES[name]
    centre = fractions(x).sum() / len(x)
    deviations = fractions(x) - centre
    assert numeric.mean(x) == float(centre)
    assert_allclose(numeric.variance(x), float(deviations @ deviations / (len(x) - 1)), rtol=2e-15)
    assert_allclose(numeric.covariance(x, x, ddof=0), float(deviations @ deviations / len(x)), rtol=1e-14)
    r = float(deviations @ deviations[::-1] / (deviations @ deviations))
    assert_allclose(numeric.correlation(x, x[::-1]), r, rtol=0, atol=1e-15)


def test_a_constant_has_exactly_its_value_and_no_variance():
    assert (numeric.mean([0.1] * 7), numeric.variance([0.1] * 7)) == (0.1, 0)
    with pytest.raises(numeric.DegenerateError, match="y is constant"):
        numeric.correlation([1, 2, 3], [0.1] * 3)


def test_spread_and_correlation_survive_squares_that_overflow():
    x = np.array([0, 1e300, 3e300])
    assert_allclose(numeric.standard_deviation(x), math.sqrt(7 / 3) * 1e300)
    assert_allclose(numeric.correlation(x, [0, 1e-300, 2e-300]), 3 / math.sqrt(28 / 3))


@seeded()
def test_tables_agree_with_numpy_in_any_layout_and_at_any_offset(random):
    X = random.integers(-99, 99, (random.choice([5, 300, 9000]), 4)) / 8
    moved = np.asarray(X + random.choice([0, 1e9]), order=random.choice(["C", "F"]))
    assert_allclose(numeric.covariance(moved), np.cov(X.T), atol=1e-12)
    assert_allclose(numeric.correlation(moved), np.corrcoef(X.T), atol=1e-13)
    assert_allclose(numeric.standard_error(moved), stats.sem(X), rtol=1e-13)
    assert_allclose(numeric.mean(X), X.mean(axis=0), atol=1e-14)


def test_covariance_recovers_from_a_misleading_sample():
    x = np.full(128_000, 1e9)
    x[::1000] = 0
    assert_allclose(numeric.covariance(x, x, ddof=0), 1e18 * 0.001 * 0.999, rtol=1e-14)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_correlation_test_agrees_with_scipy(alternative):
    x, y = np.random.default_rng(1).standard_normal((2, 30))
    ours, theirs = numeric.correlation_test(x, y - x, alternative), stats.pearsonr(x, y - x, alternative=alternative)
    assert_allclose([ours.r, ours.pvalue], [theirs.statistic, theirs.pvalue], rtol=1e-10)
    assert_allclose(ours.conf_int(0.9), stats.pearsonr(x, y - x).confidence_interval(0.9))


def test_correlation_test_keeps_its_statistic_where_r_rounds_to_one():
    x = np.arange(10.0)
    y = x + 2.0**-30 * (-1) ** x
    assert_allclose(numeric.correlation_test(x, y).statistic, numeric.ols(x, y).t[1], rtol=1e-6)


@seeded()
def test_correlation_bounds_are_the_edge_of_the_psd_matrices(random):
    a, b = random.uniform(-0.95, 0.95, 2)
    lower, upper = numeric.correlation_bounds(a, b)
    for c, valid in (lower, True), (upper, True), (lower - 1e-9, False), (upper + 1e-9, False):
        units = 10.0 ** random.integers(-50, 50, 3)
        assert numeric.is_psd(np.array([[1, a, c], [a, 1, b], [c, b, 1]]) * np.outer(units, units)) is valid


def test_psd_is_not_fooled_by_a_determinant_or_by_scale():
    assert not numeric.is_psd(-np.eye(2))
    assert not numeric.is_psd([[1e16, 0], [0, -1e-16]])
    assert not numeric.is_psd([[0, 1e-9], [1e-9, 1]])
    assert numeric.is_psd(np.zeros((2, 2)))
    with pytest.raises(numeric.InputError, match="symmetric, but has 2 at row 0, column 1"):
        numeric.is_psd([[1, 2], [0, 1]])


def test_expected_quadratic_form_is_the_average_over_a_distribution():
    random = np.random.default_rng(2)
    points, A = random.standard_normal((9, 3)) + 1, random.standard_normal((3, 3))
    value = numeric.expected_quadratic_form(A, points.mean(axis=0), np.cov(points.T, ddof=0))
    assert_allclose(value, np.mean([x @ A @ x for x in points]))


def test_sharpe_with_and_without_autocorrelation():
    returns = np.array([1.0, 2, 3, 4])
    assert_allclose(numeric.sharpe(returns * 1e-200), 2.5 / math.sqrt(5 / 3) * math.sqrt(252))
    # ρ₁ = 1/4, so a year of 12 periods has 12 + 2·11/4 times the variance of one.
    assert_allclose(numeric.sharpe(returns, 12, ddof=0, lags=1), 2.5 / math.sqrt(5 / 4) * 12 / math.sqrt(17.5))
    with pytest.raises(numeric.DegenerateError, match="constant"):
        numeric.sharpe([0.1, 0.1, 0.1])

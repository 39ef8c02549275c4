import decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import toeplitz

import numeric

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
roots = st.lists(st.integers(-90, 90).map(lambda hundredths: hundredths / 100), max_size=3)


def with_roots(values):
    return -np.atleast_1d(np.poly(values))[1:]


def exact_variance(phi):
    """γ₀ from the Yule–Walker equations, in rationals."""
    system = fmpq_mat(len(phi) + 1, len(phi) + 1)
    for lag in range(len(phi) + 1):
        for i, weight in enumerate([1.0, *-phi]):
            system[lag, abs(lag - i)] += fmpq(*weight.as_integer_ratio())
    variance = system.inv()[0, 0]
    return int(variance.p) / int(variance.q)


@seeded
@given(roots, roots)
def test_theory_agrees_with_statsmodels(ar_roots, ma_roots):
    from statsmodels.tsa.arima_process import ArmaProcess

    phi, theta = with_roots(ar_roots), -with_roots(ma_roots)
    peer = ArmaProcess([1, *-phi], [1, *theta])
    assert_allclose(numeric.arma_autocovariance(phi, theta, 2.0, 6), 2 * peer.acovf(7), rtol=1e-8, atol=1e-10)
    assert_allclose(numeric.arma_acf(phi, -theta, 6, ma_sign=-1), peer.acf(7), atol=1e-9)
    assert_allclose(numeric.arma_pacf(phi, theta, 6), peer.pacf(7), atol=1e-6)
    assert_allclose(numeric.impulse_response(phi, theta, 6), peer.arma2ma(7), atol=1e-12)
    assert_allclose(numeric.inverse_function(phi, theta, 6), peer.arma2ar(7), atol=1e-12)


@pytest.mark.parametrize("values", [[1 - 2**-53], [0.999999] * 2, [-0.9999] * 3, [0.999] * 4, [0.98] * 7])
def test_repeated_roots_near_the_circle_lose_no_digit(values):
    phi = with_roots(values)
    assert numeric.arma_autocovariance(phi, [], 1.0, 0)[0] == exact_variance(phi)
    assert_allclose(numeric.arma_autocovariance(phi, -phi, 3.0, 2), [3, 0, 0], atol=1e-60)
    assert_array_equal(numeric.arma_pacf(phi, [], len(phi) + 1)[-2:], [phi[-1], 0])


def test_green_function_is_correctly_rounded_far_out():
    phi, weights = with_roots([0.999] * 3), [Fraction(0), Fraction(0), Fraction(1)]
    for _ in range(150):
        weights.append(sum(Fraction(c) * w for c, w in zip(phi, weights[:-4:-1], strict=True)))
    assert_array_equal(numeric.impulse_response(phi, [], 150), [float(weight) for weight in weights[2:]])
    assert_array_equal(numeric.impulse_response(1, 0.5, 2), [1, 1.5, 1.5])


def test_extreme_magnitudes_and_the_callers_decimal_context():
    with decimal.localcontext(prec=3, traps=[decimal.Inexact, decimal.FloatOperation]):
        assert_allclose(numeric.arma_autocovariance([], [1e200], 1e-200, 2), [1e200, 1, 0], rtol=1e-15)


@settings(seeded, max_examples=100)
@given(st.integers(-25, 25), st.integers(-15, 15))
def test_order_two_is_stable_strictly_inside_the_triangle(first, second):
    inside = second > -10 and second + abs(first) < 10
    coefficients = [first / 10, second / 10]
    assert numeric.is_stationary(coefficients) == inside
    assert numeric.is_invertible(coefficients, ma_sign=-1) == inside


@pytest.mark.parametrize("phi", [[0.7, 0.3], [1 / 3] * 3, [2.3, -1.6, 0.3], [2 * np.cos(1), -1], [1.2]])
def test_a_non_stationary_model_is_refused(phi):
    with pytest.raises(numeric.NonStationaryError, match="not stationary: phi has a characteristic root of modulus 1"):
        numeric.arma_autocovariance(phi, [], 1.0, 3)


def test_other_models_without_an_answer_are_refused():
    with pytest.raises(numeric.NonStationaryError, match="not invertible"):
        numeric.inverse_function([], [2.0], 3)
    with pytest.raises(numeric.NonFiniteError, match="at lag 1024"):
        numeric.impulse_response([2.0], [], 1100)


def test_a_repeated_root_is_placed_exactly():
    found = numeric.arma_roots(with_roots([0.5] * 5), [0, 4])
    assert_array_equal(found.ar, [0.5] * 5)
    assert_allclose(found.ma, [2j, -2j], atol=1e-15)
    assert (found.stationary, found.invertible) == (True, False)


def test_simulation_is_stationary_from_its_first_value():
    phi, theta, rng = [1.7, -0.8], [0.5], np.random.default_rng(0)
    draws = np.array([numeric.simulate_arma(phi, theta, 3, sigma2=4, mean=100, seed=rng) for _ in range(1500)])
    whitened = np.linalg.solve(
        np.linalg.cholesky(toeplitz(numeric.arma_autocovariance(phi, theta, 4, 2))), draws.T - 100
    )
    assert_allclose(whitened @ whitened.T / 1500, np.eye(3), atol=0.12)

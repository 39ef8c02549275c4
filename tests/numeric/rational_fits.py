"""Least squares in exact fractions, and the hard designs that the regression tests share."""

from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st


def seeded(examples=20):
    """Run a test on `examples` random generators, the same ones every time."""

    def decorate(test):
        generators = st.integers(0, 2**32).map(np.random.default_rng)
        return settings(max_examples=examples, deadline=None, derandomize=True)(given(random=generators)(test))

    return decorate


def fractions(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values).astype(object))


def with_ones(X):
    return np.column_stack([np.ones(len(X), dtype=X.dtype), X])


def inverse(matrix):
    size = len(matrix)
    work = np.hstack([matrix, fractions(np.eye(size, dtype=int))])
    for k in range(size):
        work[k] = work[k] / work[k, k]
        for i in set(range(size)) - {k}:
            work[i] = work[i] - work[i, k] * work[k]
    return work[:, size:]


def exact_ols(X, y, weights=None):
    """Coefficients, standard errors and leverages, for an X that holds its own constant."""
    X, y = fractions(X), fractions(y)
    w = fractions(np.ones(len(y)) if weights is None else weights)
    unscaled = inverse(X.T * w @ X)
    coef = unscaled @ (X.T * w @ y)
    variance = (w * (y - X @ coef) ** 2).sum() / (len(y) - len(coef))
    leverage = w * (X @ unscaled * X).sum(axis=1)
    return coef.astype(float), np.sqrt((variance * unscaled.diagonal()).astype(float)), leverage.astype(float)


def exact_penalised(X, y, l2, l1=0.0, signs=None):
    """Intercept and slopes at which the gradient of RSS + l2·‖β‖² + l1·signs'β vanishes, as fractions."""
    X, y = fractions(with_ones(X)), fractions(y)
    slopes = np.append(0, np.ones(X.shape[1] - 1, dtype=int))
    push = fractions(slopes if signs is None else np.append(0, signs).astype(int)) * Fraction(l1) / 2
    return inverse(X.T @ X + fractions(np.diag(slopes)) * Fraction(l2)) @ (X.T @ y - push)


def hard_designs():
    random = np.random.default_rng(7)
    noise, years = random.standard_normal((40, 3)), np.arange(1981.0, 2021.0)
    counts = random.integers(0, 50, (40, 3))
    return {
        "cubic in the year": years[:, None] ** [1, 2, 3],
        "unix seconds": np.column_stack([1.7e9 + np.arange(40.0), noise[:, 0]]),
        "mixed units": noise * [1e8, 1e-8, 1],
        "offset": noise + 1e8,
        "huge and tiny": noise * [1e60, 1e-60, 1],
        "int32": (counts + 2_000_000_000).astype(np.int32),
        "float32": (noise + 1000).astype(np.float32),
        "by column": np.asfortranarray(noise + 1e8),
    }

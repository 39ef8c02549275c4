"""Neither the compiler, its cache nor the number of threads changes a digit."""

import os
import subprocess
import sys
from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import numeric
from numeric import lanes, threads
from numeric.jit import Kernel
from numeric.regression import active_set, doubled, logistic_kernel
from numeric.timeseries import arma_kernels, garch_kernels, kalman

RANDOM = np.random.default_rng(0)
YEAR = 1990 + np.arange(45.0)
X, Y = np.column_stack([YEAR, YEAR**2, YEAR**3]), RANDOM.standard_normal(45)


def figures(X=X, y=Y):
    linear, classes = numeric.ols(X, y), numeric.logistic(X, y > 0)
    return np.concatenate([linear.coef, linear.se, linear.residuals, classes.coef, classes.se, [classes.loglik]])


def test_python_gives_the_bits_of_the_compiled_kernels(monkeypatch):
    monkeypatch.setattr(Kernel, "seconds_left_in_python", 0)
    compiled = figures()
    monkeypatch.setattr(Kernel, "seconds_left_in_python", np.inf)
    kernels = [each for module in (doubled, logistic_kernel) for each in vars(module).values() if type(each) is Kernel]
    for each in kernels:
        monkeypatch.setattr(each, "compiled", None)
    assert_array_equal(figures(), compiled)
    assert not any(each.compiled for each in kernels)


@settings(max_examples=100, derandomize=True, database=None)
@given(*[st.floats(-1e150, 1e150)] * 2, st.sampled_from([0, 1, -1]))
def test_a_fused_product_is_rounded_once(a, b, share):
    assert lanes.fma(a, b, share * a * b) == float(Fraction(a) * Fraction(b) + Fraction(share * a * b))


def test_threads_change_no_digit(monkeypatch):
    whole, results = figures(X[:, :1]), []
    monkeypatch.setattr(threads, "_CHUNK_ENTRIES", 1)
    for count in 1, 3:
        monkeypatch.setattr(threads, "_thread_count", lambda count=count: count)
        results.append(figures(X[:, :1]))
    assert_array_equal(*results)
    assert_allclose(results[0], whole, rtol=1e-12)


def test_a_first_small_fit_loads_no_compiler_and_a_bad_cache_is_no_error(tmp_path):
    script, cache = tmp_path / "use.py", tmp_path / "cache"
    script.write_text(
        "import sys, pathlib, numeric\n"
        "from numeric.jit import kernel\n"
        "str(numeric.ols([0, 1, 2], [1, 3, 2]))\n"
        "print(sorted({'numba', 'pandas', 'narwhals', 'matplotlib', 'derive', 'checks'} & set(sys.modules)))\n"
        "def twice(x): return 2 * x\n"
        "print(kernel()(twice)(1))\n"
        "saved = list(pathlib.Path(sys.argv[1]).rglob('*.nb?'))\n"
        "for path in saved: path.write_text('broken')\n"
        "print(len(saved), kernel()(twice)(2), kernel()(twice)(3))\n"
        "import numba\n"
        "numba.config.CACHE_DIR = sys.argv[0]\n"
        "print(kernel()(twice)(4))\n"
        "numba.config.DISABLE_JIT = True\n"
        "print(kernel()(twice)(5))\n"
    )
    # A file where each cache directory would go cannot be written into, even by root.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(blocked), "HOME": str(blocked)}
    output = subprocess.check_output([sys.executable, script, cache], env=environment, text=True)
    assert output.splitlines() == ["[]", "2", "2 4 6", "8", "10"]


def test_every_other_kernel_runs_without_the_compiler(monkeypatch):
    def fits():
        models = numeric.lasso(X[:, 0], Y, 1), numeric.garch(Y * np.repeat([1, 4, 1], 15)), numeric.arima(Y, (0, 0, 1))
        return np.concatenate([each.coef for each in (*models, numeric.arima(Y[:16], (0, 0, 0), (1, 1, 0, 2)))])

    compiled = fits()
    for each in active_set.minimise, arma_kernels.profile_likelihood, garch_kernels.garch_likelihood, kalman.run_kalman:
        monkeypatch.setattr(each, "compiled", each._interpret)
    assert_allclose(fits(), compiled, rtol=1e-6)

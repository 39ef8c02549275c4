"""Extra memory, growth with the rows, and the cost of a first call."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import numeric
from benchmarks.harness import Clock, best_times
from benchmarks.regression import linear_data

MAX_MEMORY_SHARE = 0.25
MAX_GROWTH = 12
MAX_FIRST_SECONDS = {"`ols`": 1.0, "`logistic`": 1.0}

_STREAMED: dict[str, Callable[[np.ndarray, np.ndarray], object]] = {
    "`ols`": numeric.ols,
    "`ridge`": lambda X, y: numeric.ridge(X, y, 1.0),
    "`ridge_path`": numeric.ridge_path,
    "`covariance`": lambda X, y: numeric.covariance(X),
}
_FIRST_CALLS = {
    "`ols`": "numeric.ols(X, y)",
    "`lasso_path`": "numeric.lasso_path(X, y)",
    "`logistic`": "numeric.logistic(X, y > 0)",
    "`arima`": "numeric.arima(y, order=(1, 0, 0))",
    "`garch`": "numeric.garch(y * np.exp(np.sin(np.arange(500) / 20)))",
}
_SCRIPT = """
import time, numpy as np, numeric
random = np.random.default_rng(0)
X, y = random.standard_normal((500, 3)), random.standard_normal(500)
start = time.{clock}()
{call}
print(time.{clock}() - start)
"""


def streaming(clock: Clock) -> Iterator[tuple[str, float, float]]:
    """For a memory map of 2e6×20: the peak allocation over its size, and the time over that for a tenth of it."""
    X, y = linear_data(2_000_000, 20)
    with tempfile.TemporaryDirectory() as directory:
        np.save(Path(directory) / "X.npy", X)
        X, tenth = np.load(Path(directory) / "X.npy", mmap_mode="r"), len(y) // 10
        for name, run in _STREAMED.items():
            run(X[:tenth], y[:tenth])
            tracemalloc.start()
            run(X, y)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            small, large = best_times([partial(run, X[:tenth], y[:tenth]), partial(run, X, y)], clock)
            yield name, peak / X.nbytes, large / small


def first_calls(clock: Clock) -> Iterator[tuple[str, float, float]]:
    """Seconds for the first call in a new process, with an empty cache of compiled code and then with a full one."""
    for name, call in _FIRST_CALLS.items():
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", _SCRIPT.format(call=call, clock=clock.__name__)]
            environment = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
            cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
        yield name, cold, warm

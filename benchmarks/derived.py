"""Time the code that `quod derive` writes beside handwritten NumPy: python -m benchmarks.derived.

Exits with 1 if the answers disagree, or if the derived code takes more than 1.2 times as long.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import threadpool_limits

import derive
from benchmarks.harness import best_times

ROWS, COLUMNS = 100_000, 50
MOST_RATIO = 1.2
Array = NDArray[np.float64]
_SHAPES = r"Let $X$ be an $n \times p$ matrix, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^p$."


def least_squares(X: Array, y: Array, w: Array) -> Array:
    return np.asarray(2 * (X.T @ (X @ w - y)))


def logistic(X: Array, y: Array, w: Array) -> Array:
    return np.asarray(-(X.T @ (y * expit(-y * (X @ w)))))


JOBS: dict[str, tuple[str, Callable[[Array, Array, Array], Array]]] = {
    "Gradient of least squares": (r"\nabla_w \|y - Xw\|^2", least_squares),
    "Gradient of the logistic loss": (r"\nabla_w \sum_{i=1}^n \log(1 + e^{-y_i (Xw)_i})", logistic),
}


def compare(expression: str, by_hand: Callable[..., Array], data: dict[str, Array]) -> tuple[float, float, bool]:
    """The two best CPU times, and whether the answers agree."""
    derived = derive.find(expression, _SHAPES).function()
    ours, theirs = best_times([lambda: derived(**data), lambda: by_hand(**data)], time.process_time)
    return ours, theirs, bool(np.allclose(derived(**data), by_hand(**data), rtol=1e-10))


def main() -> int:
    rng = np.random.default_rng(0)
    data = {"X": rng.normal(size=(ROWS, COLUMNS)), "y": rng.choice([-1.0, 1.0], ROWS), "w": rng.normal(size=COLUMNS)}
    print("| Job | Derived | Handwritten | Ratio |\n| --- | --- | --- | --- |")
    failures = []
    for name, (expression, by_hand) in JOBS.items():
        with threadpool_limits(1):
            ours, theirs, agree = compare(expression, by_hand, data)
        print(f"| {name} | {ours * 1e3:.2f} ms | {theirs * 1e3:.2f} ms | {ours / theirs:.2f} |")
        failures += [f"{name}: the answers differ"] * (not agree)
        failures += [f"{name}: over {MOST_RATIO} times as long"] * (ours > MOST_RATIO * theirs)
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

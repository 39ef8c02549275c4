"""Errors that do not assume one variance: roots of the summed products of the scores.

The score of an observation is its row of the orthonormal basis times its residual. White's errors sum each score's
square, and clustered errors the square of each cluster's total. Newey and West's weights 1 − k/(L + 1) are the share of
windows of L + 1 observations that hold two scores k apart, so theirs sum the square of each window's total.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import linalg

from numeric.errors import DegenerateError
from numeric.inputs import Floats
from numeric.regression.inference import row_norms
from numeric.regression.solution import FULL_LEVERAGE, TileSolution


def white_root(solution: TileSolution, kind: str) -> Floats:
    def scores() -> Iterator[Floats]:
        for part, basis, residuals in solution.observations():
            if kind in ("HC2", "HC3"):
                leverage = row_norms(basis.T) ** 2
                if leverage.max() > FULL_LEVERAGE:
                    row = part.start + int(leverage.argmax())
                    raise DegenerateError(f"row {row} has leverage 1, so {kind} errors are undefined; use 'HC1'")
                residuals = residuals / (1 - leverage) ** (0.5 if kind == "HC2" else 1)
            yield (basis * residuals).T

    return _root(scores(), solution)


def newey_west_root(solution: TileSolution, lags: int) -> Floats:
    def windows() -> Iterator[Floats]:
        padding = recent = np.zeros((lags, len(solution.lengths)))
        for scores in (*((basis * residuals).T for _, basis, residuals in solution.observations()), padding):
            if len(recent := np.vstack([recent[len(recent) - lags :], scores])) > lags:
                yield sliding_window_view(recent, lags + 1, axis=0).sum(axis=2)

    return _root(windows(), solution) / math.sqrt(lags + 1)


def clustered_root(solution: TileSolution, clusters: NDArray[np.intp]) -> Floats:
    totals = np.zeros((clusters.max() + 1, len(solution.lengths)))
    for part, basis, residuals in solution.observations():
        np.add.at(totals, clusters[part], (basis * residuals).T)
    return _root([totals], solution)


def _root(blocks: Iterable[Floats], solution: TileSolution) -> Floats:
    """M with M·M' = Σ block'·block, by QR, which keeps the digits that the products would lose."""
    terms = len(solution.lengths)
    triangle = np.zeros((terms, terms))
    for block in blocks:
        triangle = linalg.qr(np.vstack([triangle, block]), mode="r")[0][:terms]
    return triangle.T

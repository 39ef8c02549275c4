"""Tests of pure randomness: Box–Pierce, Ljung–Box and the runs test."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from numeric.errors import DegenerateError, InputError
from numeric.inputs import Data, Floats, as_count, as_number
from numeric.results import FrozenResult, Summary
from numeric.timeseries.autocorrelation import acf
from numeric.timeseries.dates import as_series


@dataclass(frozen=True, repr=False, eq=False)
class PortmanteauTest(FrozenResult):
    """A small p-value is evidence of autocorrelation at some lag up to `lags`."""

    name: str
    statistic: float
    pvalue: float
    lags: int
    df: int

    def summary(self) -> Summary:
        facts = {"Statistic": self.statistic, "p-value": self.pvalue, "Lags": self.lags, "Degrees of freedom": self.df}
        return Summary(f"{self.name} test", facts, notes=["Null hypothesis: the series is white noise."])


@dataclass(frozen=True, repr=False, eq=False)
class RunsTest(FrozenResult):
    """`statistic` is the z score of the number of runs. `pvalue` is exact: twice the smaller tail."""

    statistic: float
    pvalue: float
    runs: int
    expected: float
    cut: float
    high: int
    low: int

    def summary(self) -> Summary:
        facts = {
            "Runs": self.runs,
            "Expected runs": self.expected,
            "z": self.statistic,
            "p-value (exact)": self.pvalue,
            "Cut": self.cut,
            "High values": self.high,
            "Low values": self.low,
        }
        return Summary("Runs test", facts, notes=["Null hypothesis: high and low values come in random order."])


def ljung_box(x: Data, nlags: int | None = None, *, fitted: int = 0) -> PortmanteauTest:
    """n(n + 2) Σ rₖ² / (n − k) over lags 1..nlags. For the residuals of an ARMA(p, q), pass `fitted=p + q`."""
    n, squares, df = _squared_correlations(x, nlags, fitted)
    statistic = n * (n + 2) * float(np.sum(squares / (n - np.arange(1, len(squares) + 1))))
    return PortmanteauTest("Ljung–Box", statistic, float(special.chdtrc(df, statistic)), len(squares), df)


def box_pierce(x: Data, nlags: int | None = None, *, fitted: int = 0) -> PortmanteauTest:
    """n Σ rₖ² over lags 1..nlags. For the residuals of an ARMA(p, q), pass `fitted=p + q`."""
    n, squares, df = _squared_correlations(x, nlags, fitted)
    statistic = n * float(squares.sum())
    return PortmanteauTest("Box–Pierce", statistic, float(special.chdtrc(df, statistic)), len(squares), df)


def runs_test(x: Data, cut: float | None = None) -> RunsTest:
    """Count the runs of values above `cut` (the median by default) and of the others.

    Values at the cut count as low, unless no value is above it. So a series of two values always splits into them.
    """
    column = as_series(x, min_rows=3)
    column.require_finite()
    values, n = column.values[:, 0], column.rows
    if cut is None:
        # The lower middle value splits the series as the median does, and needs no arithmetic that could round.
        lower, upper = np.sort(values)[[(n - 1) // 2, n // 2]]
        threshold, cut = lower, float(lower) / 2 + float(upper) / 2
    else:
        cut = as_number(cut, "cut")
        threshold = np.float64(cut)
    is_high = values > threshold if values.max() > threshold else values >= threshold
    high = int(np.count_nonzero(is_high))
    if high in (0, n):
        raise DegenerateError(f"every value of x is on the same side of the cut {cut:g}, so there is only one run")
    low, runs = n - high, 1 + int(np.count_nonzero(is_high[1:] != is_high[:-1]))
    expected = 1 + 2 * high * low / n
    deviation = math.sqrt((expected - 1) * (expected - 2) / (n - 1))
    law = _law_of_runs(high, low)
    pvalue = min(1.0, 2 * float(law[: runs - 1].sum()), 2 * float(law[runs - 2 :].sum()))
    return RunsTest((runs - expected) / deviation, pvalue, runs, expected, cut, high, low)


def _squared_correlations(x: Data, nlags: int | None, fitted: int) -> tuple[int, Floats, int]:
    column, fitted = as_series(x, min_rows=2), as_count(fitted, "fitted")
    column.require_finite()
    if nlags is None:
        nlags = min(fitted + max(1, min(10, column.rows // 5)), column.rows - 1)
    nlags = as_count(nlags, "nlags", low=1, high=column.rows - 1)
    if nlags <= fitted:
        raise InputError(f"nlags must exceed the {fitted} fitted parameters, but is {nlags}")
    return column.rows, acf(column.values, nlags)[1:] ** 2, nlags - fitted


def _law_of_runs(high: int, low: int) -> Floats:
    """The probabilities of 2, 3, … runs. There are C(m − 1, k − 1) ways to cut m values into k runs."""
    pieces = np.arange(1, min(high, low) + 1)
    log_ways = -sum(special.gammaln(pieces) + special.gammaln(size - pieces + 1) for size in (high, low))
    even = np.exp(log_ways - np.max(log_ways))
    law = np.column_stack([2 * even, even * (high + low - 2 * pieces) / pieces]).ravel()
    return np.asarray(law / law.sum(), dtype=np.float64)

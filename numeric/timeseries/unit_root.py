"""The augmented Dickey–Fuller and Phillips–Perron tests.

ADF regresses Δxₜ on a constant, xₜ₋₁ and Δxₜ₋₁, …, Δxₜ₋ₖ, for every k up to some K. With the columns in that order and
Δxₜ last, one triangular factor R serves them all: the last column of R splits Δxₜ into what each regressor adds, so the
residual sum of squares with k lags is the sum of the squares of its entries below row k. The cross-products that R
needs are lagged products of one series, less a few rows at either end, so the n × K design is never formed.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyval
from scipy import linalg, special

from numeric.errors import DegenerateError
from numeric.gram import row_blocks
from numeric.inputs import Data, Floats, as_count, require_choice
from numeric.results import FrozenResult, Summary
from numeric.timeseries.dates import as_series
from numeric.timeseries.series import centred, lag_products

Trend: TypeAlias = Literal["none", "constant", "linear"]

_TRENDS = ("none", "constant", "linear")  # in order of their number of terms
# Cross-products lose twice the digits of a QR factorisation, which takes over once a pivot is this small a share.
_LEAST_PIVOT_SHARE = 1e-6


@dataclass(frozen=True)
class _Surface:
    """MacKinnon's response surfaces, with powers ascending.

    The normal score of the p-value is a polynomial in the statistic, `left` up to `join` and `right` beyond it
    (J. Bus. Econ. Stat. 12, 1994). The 1%, 5% and 10% points are polynomials in 1/n (Queen's working paper 1227, 2010).
    """

    lowest: float
    join: float
    highest: float
    left: tuple[float, ...]
    right: tuple[float, ...]
    critical: tuple[tuple[float, ...], ...]


_SURFACES = {
    "none": _Surface(
        lowest=-19.04,
        join=-1.04,
        highest=math.inf,
        left=(0.6344, 1.2378, 0.032496),
        right=(0.4797, 0.93557, -0.06999, 0.033066),
        critical=((-2.56574, -2.2358, -3.627), (-1.941, -0.2686, -3.365, 31.223), (-1.61682, 0.2656, -2.714, 25.364)),
    ),
    "constant": _Surface(
        lowest=-18.83,
        join=-1.61,
        highest=2.74,
        left=(2.1659, 1.4412, 0.038269),
        right=(1.7339, 0.93202, -0.12745, -0.010368),
        critical=(
            (-3.43035, -6.5393, -16.786, -79.433),
            (-2.86154, -2.8903, -4.234, -40.04),
            (-2.56677, -1.5384, -2.809),
        ),
    ),
    "linear": _Surface(
        lowest=-16.18,
        join=-2.89,
        highest=0.7,
        left=(3.2512, 1.6047, 0.049588),
        right=(2.5261, 0.61654, -0.37956, -0.060285),
        critical=(
            (-3.95877, -9.0531, -28.428, -134.155),
            (-3.41049, -4.3904, -9.036, -45.374),
            (-3.12705, -2.5856, -3.925, -22.38),
        ),
    ),
}


@dataclass(frozen=True, repr=False, eq=False)
class UnitRootTest(FrozenResult):
    """A small p-value is evidence against a unit root. `n` counts the rows of the test's regression."""

    name: str
    statistic: float
    lags: int
    n: int
    trend: Trend

    @property
    def pvalue(self) -> float:
        """MacKinnon's asymptotic approximation."""
        surface = _SURFACES[self.trend]
        if not surface.lowest <= self.statistic <= surface.highest:
            return float(self.statistic > 0)
        score = polyval(self.statistic, surface.left if self.statistic <= surface.join else surface.right)
        return float(special.ndtr(score))

    @property
    def critical_values(self) -> Mapping[float, float]:
        """For this sample size, at the levels 0.01, 0.05 and 0.1. Reject below them."""
        points = [float(polyval(1 / self.n, powers)) for powers in _SURFACES[self.trend].critical]
        return MappingProxyType(dict(zip((0.01, 0.05, 0.1), points, strict=True)))

    def summary(self) -> Summary:
        facts = {"Statistic": self.statistic, "p-value": self.pvalue, "Lags": self.lags, "Rows": self.n}
        critical = {f"{level:.0%} critical value": point for level, point in self.critical_values.items()}
        around = {"none": "zero", "constant": "a constant", "linear": "a linear trend"}[self.trend]
        note = f"Null hypothesis: a unit root. Alternative: stationary around {around}."
        return Summary(f"{self.name} test", facts | critical, notes=[note])


def adf(
    x: Data,
    lags: int | None = None,
    *,
    trend: Trend = "constant",
    max_lags: int | None = None,
    criterion: Literal["aic", "bic"] = "aic",
) -> UnitRootTest:
    """The augmented Dickey–Fuller t test.

    Unless `lags` is given, `criterion` chooses it from 0..max_lags (12·(n/100)^¼ by default) on a common sample, and
    the test is then run on all the rows that this number of lags allows.
    """
    require_choice(criterion, "criterion", ("aic", "bic"))
    levels, terms, rounding = _prepare(x, trend)
    most = min(len(levels) // 2 - terms - 1, (len(levels) - 3) // 2)
    if lags is None:
        max_lags = min(_schwert_lags(len(levels)), most) if max_lags is None else max_lags
        max_lags = as_count(max_lags, "max_lags", high=most)
        rows = len(levels) - 1 - max_lags
        added = _triangular_factor(levels, terms, max_lags, rounding)[1:, -1]
        residual_squares = np.cumsum(added[::-1] ** 2)[::-1]
        price = 2 if criterion == "aic" else math.log(rows)
        lags = int(np.argmin(rows * np.log(residual_squares) + price * np.arange(max_lags + 1)))
    lags = as_count(lags, "lags", high=most)
    rows = len(levels) - 1 - lags
    statistic, _ = _level_t_ratio(_triangular_factor(levels, terms, lags, rounding), rows - terms - lags - 1)
    return UnitRootTest("Augmented Dickey–Fuller", statistic, lags, rows, trend)


def phillips_perron(x: Data, lags: int | None = None, *, trend: Trend = "constant") -> UnitRootTest:
    """The Phillips–Perron Z(t) test, with a Newey–West variance over `lags` lags (12·(n/100)^¼ by default)."""
    levels, terms, rounding = _prepare(x, trend)
    rows = len(levels) - 1
    lags = as_count(min(_schwert_lags(len(levels)), rows - 1) if lags is None else lags, "lags", high=rows - 1)
    factor = _triangular_factor(levels, terms, 0, rounding)
    ratio, level_norm = _level_t_ratio(factor, rows - terms - 1)
    residuals = _detrended(np.diff(levels), terms) - factor[0, 1] / factor[0, 0] * _detrended(levels[:-1], terms)
    autocovariances = lag_products(residuals, lags) / rows
    excess = 2 * float(autocovariances[1:] @ (1 - np.arange(1, lags + 1) / (lags + 1)))
    long_run = math.sqrt(autocovariances[0] + excess)
    statistic = (math.sqrt(autocovariances[0]) * ratio - excess * rows / (2 * level_norm)) / long_run
    return UnitRootTest("Phillips–Perron", statistic, lags, rows, trend)


def _schwert_lags(n: int) -> int:
    return math.ceil(12 * math.sqrt(math.sqrt(n / 100)))


def _prepare(x: Data, trend: str) -> tuple[Floats, int, float]:
    """The series in a safe range, the number of trend terms, and the size of the rounding in one of its values."""
    require_choice(trend, "trend", _TRENDS)
    terms = _TRENDS.index(trend)
    column = as_series(x, min_rows=max(3, 2 * terms + 2))
    series = centred(column)
    levels, offset = series.varying("a unit root test"), series.mean / series.scale
    exact = terms > 0 and column.values.dtype.kind != "f"
    size = math.sqrt(levels @ levels / len(levels)) + (0 if exact else abs(offset))
    return levels if terms else column.floats()[:, 0] / series.scale, terms, size * 2.0**-51


def _trend_basis(rows: int, terms: int) -> Floats:
    """Orthonormal rows."""
    basis = np.full((terms, rows), 1 / math.sqrt(rows))
    if terms == 2:
        basis[1] = (np.arange(rows) - (rows - 1) / 2) / math.sqrt(rows * (rows * rows - 1) / 12)
    return basis


def _detrended(values: Floats, terms: int) -> Floats:
    if terms < 2:
        return values - values.mean() if terms else values
    basis = _trend_basis(len(values), terms)
    return values - basis @ values @ basis


def _triangular_factor(levels: Floats, terms: int, lags: int, rounding: float) -> Floats:
    """R of the columns xₜ₋₁, Δxₜ₋₁, …, Δxₜ₋ₖ, Δxₜ for k = lags, with the trend terms projected out."""
    steps = _detrended(np.diff(levels), min(terms, 1))
    level = _detrended(levels[lags:-1], terms)
    factor = _factor_from_products(level, steps, terms, lags)
    if factor is None:
        factor = _factor_from_rows(level, steps, terms, lags)
    dependent = np.flatnonzero(np.abs(factor.diagonal()) <= rounding * math.sqrt(len(level)))
    if len(dependent):
        cause = "its trend" if dependent[0] == 0 else "its trend and its own past"
        remedy = f"; if it varies only briefly, use fewer than {lags} lags" if lags else ""
        raise DegenerateError(f"x is determined by {cause} to within rounding, so the test is undefined{remedy}")
    return factor


def _factor_from_products(level: Floats, steps: Floats, terms: int, lags: int) -> Floats | None:
    # Column j of the lagged design is Δxₜ₋ⱼ. Padded with zeros it has Toeplitz products; `ends` are the rows added.
    ends = sliding_window_view(np.concatenate([steps[len(steps) - lags :], np.zeros(lags + 1), steps[:lags]]), lags + 1)
    padded = lag_products(steps, lags)
    lagged = linalg.toeplitz(padded) - (ends.T @ ends)[::-1, ::-1]
    if terms:
        sums = (steps.sum() - ends.sum(axis=0))[::-1]
        lagged -= np.outer(sums, sums) / len(level)
    if terms == 2:
        slopes = _against_lags(_trend_basis(len(level), terms)[1], steps)
        lagged -= np.outer(slopes, slopes)
    products = np.empty((lags + 2, lags + 2))
    products[0, 0] = level @ level
    products[0, 1:] = products[1:, 0] = np.roll(_against_lags(level, steps), -1)
    products[1:, 1:] = np.roll(lagged, (-1, -1), (0, 1))
    factor, failed = linalg.lapack.dpotrf(products)
    return None if failed or factor.diagonal()[1:].min() ** 2 < _LEAST_PIVOT_SHARE * padded[0] else factor


def _against_lags(column: Floats, steps: Floats) -> Floats:
    """The column's products with Δxₜ, Δxₜ₋₁, …, in blocks that stay in the cache from one lag to the next."""
    lags = len(steps) - len(column)
    total = np.zeros(lags + 1)
    for part in row_blocks(len(column), 2):
        total += np.correlate(steps[part.start : part.stop + lags], column[part])
    return total[::-1]


def _factor_from_rows(level: Floats, steps: Floats, terms: int, lags: int) -> Floats:
    windows, basis = sliding_window_view(steps, lags + 1), _trend_basis(len(level), terms).T
    factor = np.empty((0, terms + lags + 2))
    for part in row_blocks(len(level), factor.shape[1]):
        block = np.column_stack([basis[part], level[part], windows[part, :-1][:, ::-1], windows[part, -1]])
        factor = np.asarray(np.linalg.qr(np.vstack([factor, block]), mode="r"))
    return factor[terms:, terms:]


def _level_t_ratio(factor: Floats, df: int) -> tuple[float, float]:
    """The t ratio of the first regressor, and that regressor's norm once the others are projected out."""
    first = linalg.solve_triangular(factor[:-1, :-1], np.eye(len(factor) - 1)[0], trans="T")
    norm = 1 / math.sqrt(first @ first)
    return float(first @ factor[:-1, -1] * norm * math.sqrt(df) / abs(factor[-1, -1])), norm

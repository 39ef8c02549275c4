"""Differencing, smoothing and the classical decomposition."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from numeric.errors import InputError, NonFiniteError, ShapeError
from numeric.gram import shifted
from numeric.inputs import Data, Floats, Table, as_count, as_level, as_number, require_choice
from numeric.results import FrozenResult, Summary, TextTable
from numeric.timeseries.dates import Calendar, as_series, read_series
from numeric.timeseries.forecast import Forecast
from numeric.timeseries.series import centred, run_filter


@dataclass(frozen=True, repr=False, eq=False)
class Decomposition(FrozenResult):
    """x = trend + seasonal + residual, or their product. The first and last half period of the trend are NaN."""

    model: str
    period: int
    trend: Floats
    seasonal: Floats
    residual: Floats

    @property
    def indices(self) -> Floats:
        """One period of `seasonal`, from the first observation."""
        return self.seasonal[: self.period]

    def summary(self) -> Summary:
        facts = {"Observations": len(self.trend), "Period": self.period, "Residual sd": np.nanstd(self.residual)}
        table = TextTable(["position", "seasonal index"], enumerate(self.indices))
        return Summary(f"Classical {self.model} decomposition", facts, [table])


@dataclass(frozen=True, repr=False, eq=False)
class ExponentialSmoothing(FrozenResult):
    """`smoothed[t]` is the forecast of x[t + 1], and `rmse` the root mean square error of those forecasts."""

    name: str
    series: Floats
    alpha: float
    smoothed: Floats
    rmse: float
    _calendar: Calendar | None

    def forecast(self, steps: int = 10, *, level: float = 0.95) -> Forecast:
        """The last smoothed value, with the intervals of the ARIMA(0, 1, 1) for which it is the best forecast."""
        steps = as_count(steps, "steps", low=1)
        se = self.rmse * np.sqrt(1 + self.alpha**2 * np.arange(steps))
        return Forecast(self.name, self.series, np.full(steps, self.smoothed[-1]), se, as_level(level), self._calendar)

    def summary(self) -> Summary:
        facts = {
            "Observations": len(self.series),
            "alpha": self.alpha,
            "Last level": self.smoothed[-1],
            "One-step RMSE": self.rmse,
        }
        return Summary(f"Exponential smoothing of {self.name}", facts)


def difference(x: Data, order: int = 1, *, lag: int = 1) -> Floats:
    """(1 − B^lag)^order x, which is shorter than x by order·lag. Integers do not wrap around."""
    order, lag = as_count(order, "order"), as_count(lag, "lag", low=1)
    return differenced(as_series(x, min_rows=order * lag + 1), order, lag)


def differenced(column: Table, order: int, lag: int = 1) -> Floats:
    column.require_finite()
    values = column.values[:, 0]
    with np.errstate(all="ignore"):
        for _ in range(order):
            steps = np.empty(len(values) - lag)
            shifted(values[lag:], values[:-lag], steps)
            values = steps
    if not np.isfinite(values).all():
        raise NonFiniteError("the differences of x are too large for float64")
    return values.astype(np.float64)


def moving_average(x: Data, window: int, *, centre: bool = False) -> Floats:
    """The mean of the last `window` values, or of those around each one. NaN where the window does not fit.

    A centred even window spans one more value, with half weights at both ends. Each mean is summed afresh, so a huge
    value leaves no trace once it has left the window.
    """
    values = as_series(x).floats()[:, 0]
    window = as_count(window, "window", low=1)
    weights = np.full(window, 1 / window)
    if centre and window % 2 == 0:
        weights = np.convolve(weights, [0.5, 0.5])
    if len(weights) > len(values):
        raise ShapeError(f"the window spans {len(weights)} values, but x has only {len(values)}")
    first = len(weights) // 2 if centre else window - 1
    averages = np.full(len(values), np.nan)
    averages[first : first + len(values) - len(weights) + 1] = np.convolve(values, weights, "valid")
    return averages


def exponential_smoothing(x: Data, alpha: float | None = None) -> ExponentialSmoothing:
    """sₜ = α·xₜ + (1 − α)·sₜ₋₁ from s₀ = x₀. By default α minimises the squared one-step errors."""
    column, calendar = read_series(x, min_rows=3 if alpha is None else 2)
    series, values = centred(column), column.floats()[:, 0].copy()
    steps = np.diff(series.values)
    alpha = _best_weight(steps) if alpha is None else as_number(alpha, "alpha", low=0, high=1)
    smoothed = run_filter([1.0], [1.0, alpha - 1], np.concatenate([values[:1], alpha * values[1:]]))
    rmse = math.sqrt(_mean_square_error(alpha, steps)) * series.scale
    return ExponentialSmoothing(column.names[0] if column.named else "x", values, alpha, smoothed, rmse, calendar)


def decompose(x: Data, period: int, *, model: Literal["additive", "multiplicative"] = "additive") -> Decomposition:
    """The trend is a centred moving average over one period, and a seasonal index is the mean of what it leaves."""
    require_choice(model, "model", ("additive", "multiplicative"))
    period = as_count(period, "period", low=2)
    column = as_series(x, min_rows=2 * period)
    if model == "additive":
        series = centred(column)
        values, offset = series.values * series.scale, series.mean
    else:
        values, offset = column.floats()[:, 0], 0.0
        if values.min() <= 0:
            row = int(np.argmax(values <= 0))
            raise InputError(f"a multiplicative model needs positive values, but x has {values[row]:g} at row {row}")
    remove = np.subtract if model == "additive" else np.divide
    trend = moving_average(values, period, centre=True)
    detrended = remove(values, trend)
    indices = np.array([np.nanmean(detrended[position::period]) for position in range(period)])
    seasonal = np.resize(remove(indices, indices.mean()), len(values))
    return Decomposition(model, period, trend + offset, seasonal, remove(detrended, seasonal))


def _mean_square_error(alpha: float, steps: Floats) -> float:
    errors = run_filter([1.0], [1.0, alpha - 1], steps)
    return float(errors @ errors) / len(errors)


def _best_weight(steps: Floats) -> float:
    """A grid first, because the error can have several minima, and one may be at either end."""
    from scipy.optimize import minimize_scalar

    grid = np.linspace(0, 1, 33) ** 2
    errors = [_mean_square_error(alpha, steps) for alpha in grid]
    best = int(np.argmin(errors))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(_mean_square_error, bounds=bounds, args=(steps,), options={"xatol": 1e-10})
    return float(found.x if found.fun < errors[best] else grid[best])

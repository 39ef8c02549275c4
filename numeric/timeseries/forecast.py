"""Point forecasts with normal intervals."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from numeric.inputs import Floats, as_count
from numeric.plotting import axes, literal
from numeric.results import FrozenResult, Summary, TextTable
from numeric.timeseries.dates import Calendar

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Forecast(FrozenResult):
    """Arrays run over steps 1, 2, … past the end of `history`. The fitted parameters are taken as known."""

    name: str
    history: Floats
    mean: Floats
    se: Floats
    level: float
    _calendar: Calendar | None = None

    @property
    def dates(self) -> Any:
        """A pandas index, if the series had dates that keep to a frequency, and otherwise None."""
        return None if self._calendar is None else self._calendar.following(len(self.mean))

    @property
    def lower(self) -> Floats:
        return self.mean - self._half_width()

    @property
    def upper(self) -> Floats:
        return self.mean + self._half_width()

    def to_pandas(self) -> "DataFrame":
        """`mean`, `se`, `lower` and `upper`, by date or else by step."""
        import pandas

        dates, columns = self.dates, {"mean": self.mean, "se": self.se, "lower": self.lower, "upper": self.upper}
        return pandas.DataFrame(
            columns, pandas.RangeIndex(1, len(self.mean) + 1, name="step") if dates is None else dates
        )

    def _half_width(self) -> Floats:
        return -float(special.ndtri((1 - self.level) / 2)) * self.se

    def summary(self) -> Summary:
        percent = f"{100 * self.level:g}%"
        # Enough digits for the interval to show beside a large level.
        size, width = float(np.abs(self.mean).max()), float(self.se[0])
        digits = max(6, 4 + int(math.log10(min(size / width, 1e13)))) if size > width > 0 else 6
        mean, lower, upper = ([f"{value:.{digits}g}" for value in path] for path in (self.mean, self.lower, self.upper))
        dates = self.dates
        rows = zip(
            range(1, len(mean) + 1) if dates is None else dates.astype(str), mean, self.se, lower, upper, strict=True
        )
        header = ["step" if dates is None else "date", "forecast", "se", f"{percent} lower", f"{percent} upper"]
        return Summary(f"Forecast of {self.name}", tables=[TextTable(header, rows)])

    def plot(self, ax: "Axes | None" = None, *, past: int | None = None) -> "Axes":
        """The last `past` observations (by default five times the horizon, and at least 50), then the forecast."""
        n, steps = len(self.history), len(self.mean)
        shown = min(n, max(50, 5 * steps) if past is None else as_count(past, "past", low=1))
        ax = axes(ax)
        times, dates = np.arange(n + steps), self.dates
        if self._calendar is not None and dates is not None:
            every = self._calendar.index.append(dates)
            times = (every.to_timestamp() if hasattr(every, "to_timestamp") else every.tz_localize(None)).to_numpy()
        ax.plot(times[n - shown : n], self.history[-shown:], color="0.25", linewidth=1.1, label="Observed")
        times = times[n - 1 :]
        mean, lower, upper = (np.concatenate([self.history[-1:], path]) for path in (self.mean, self.lower, self.upper))
        ax.plot(times, mean, color="C0", label="Forecast")
        ax.fill_between(
            times, lower, upper, color="C0", alpha=0.2, linewidth=0, label=f"{100 * self.level:g}% interval"
        )
        if dates is None:
            ax.locator_params(axis="x", integer=True)
        else:
            from matplotlib.dates import ConciseDateFormatter

            ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
        ax.set(xlabel="Observation" if dates is None else "Date", ylabel=literal(self.name), title="Forecast")
        ax.legend()
        return ax

"""Point forecasts with normal intervals."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from numeric.inputs import Floats, as_count
from numeric.plotting import axes, literal
from numeric.results import Grid, Result, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Forecast(Result):
    """Arrays run over steps 1, 2, … past the end of `history`. The fitted parameters are taken as known."""

    name: str
    history: Floats
    mean: Floats
    se: Floats
    level: float

    @property
    def lower(self) -> Floats:
        return self.mean - self._half_width()

    @property
    def upper(self) -> Floats:
        return self.mean + self._half_width()

    def _half_width(self) -> Floats:
        return -float(special.ndtri((1 - self.level) / 2)) * self.se

    def summary(self) -> Summary:
        percent = f"{100 * self.level:g}%"
        # Enough digits for the interval to show beside a large level.
        size, width = float(np.abs(self.mean).max()), float(self.se[0])
        digits = max(6, 4 + int(math.log10(min(size / width, 1e13)))) if size > width > 0 else 6
        mean, lower, upper = ([f"{value:.{digits}g}" for value in path] for path in (self.mean, self.lower, self.upper))
        rows = zip(range(1, len(mean) + 1), mean, self.se, lower, upper, strict=True)
        header = ["step", "forecast", "se", f"{percent} lower", f"{percent} upper"]
        return Summary(f"Forecast of {self.name}", tables=[Grid(header, rows)])

    def plot(self, ax: "Axes | None" = None, *, past: int | None = None) -> "Axes":
        """The last `past` observations (by default five times the horizon, and at least 50), then the forecast."""
        n, steps = len(self.history), len(self.mean)
        shown = min(n, max(50, 5 * steps) if past is None else as_count(past, "past", low=1))
        ax = axes(ax)
        ax.plot(np.arange(n - shown, n), self.history[-shown:], color="0.25", linewidth=1.1, label="Observed")
        times = np.arange(n - 1, n + steps)
        mean, lower, upper = (np.concatenate([self.history[-1:], path]) for path in (self.mean, self.lower, self.upper))
        ax.plot(times, mean, color="C0", label="Forecast")
        ax.fill_between(
            times, lower, upper, color="C0", alpha=0.2, linewidth=0, label=f"{100 * self.level:g}% interval"
        )
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Observation", ylabel=literal(self.name), title="Forecast")
        ax.legend()
        return ax

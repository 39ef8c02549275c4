"""The sample ACF and PACF, their bands, and the orders that they suggest."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from scipy import special

from numeric.errors import DegenerateError
from numeric.inputs import Data, Floats, as_count, as_level, require_choice
from numeric.plotting import axes
from numeric.results import FrozenResult, Summary, TextTable
from numeric.timeseries.dates import as_series
from numeric.timeseries.series import Centred, centred, lag_products, levinson

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Correlogram(FrozenResult):
    """Arrays run over lags 0..nlags. A band is a half-width around zero.

    `acf_band[k]` is Bartlett's, for an MA(k − 1); `pacf_band` is that of white noise. A cut-off is the last lag that
    matters, or None if the sequence tails off.
    """

    n: int
    level: float
    acf: Floats
    pacf: Floats
    acf_band: Floats
    pacf_band: Floats
    acf_cutoff: int | None
    pacf_cutoff: int | None

    @property
    def order(self) -> tuple[int, int] | None:
        """(p, 0) or (0, q), whichever cuts off sooner. None if both tail off, as they do for a mixed model."""
        candidates = [] if self.pacf_cutoff is None else [(self.pacf_cutoff, 0)]
        candidates += [] if self.acf_cutoff is None else [(0, self.acf_cutoff)]
        return min(candidates, key=sum, default=None)

    def summary(self) -> Summary:
        if self.order is None:
            suggestion = "ARMA"
        else:
            p, q = self.order
            suggestion = f"AR({p})" if p else f"MA({q})" if q else "white noise"
        facts = {
            "Observations": self.n,
            "ACF": _describe_cutoff(self.acf_cutoff),
            "PACF": _describe_cutoff(self.pacf_cutoff),
            "Suggests": suggestion,
        }
        rows = list(zip(range(len(self.acf)), self.acf, self.acf_band, self.pacf, self.pacf_band, strict=True))[1:]
        band = f"± ({100 * self.level:g}%)"
        notes = ["The suggestion holds for a stationary series; `adf` tests for a unit root."]
        return Summary("Correlogram", facts, [TextTable(["lag", "ACF", band, "PACF", band], rows)], notes)

    def plot(self, ax: "Axes | None" = None, *, show: Literal["both", "acf", "pacf"] = "both") -> "Axes":
        """Bars from lag 1, over their bands."""
        require_choice(show, "show", ("both", "acf", "pacf"))
        ax = axes(ax)
        lags = np.arange(1, len(self.acf))
        edges = np.arange(len(self.acf)) + 0.5
        nudge = 0.17 if show == "both" else 0.0
        for name, values, band, colour, shift in (
            ("ACF", self.acf, self.acf_band, "C0", -nudge),
            ("PACF", self.pacf, self.pacf_band, "C1", nudge),
        ):
            if show in ("both", name.lower()):
                ax.bar(lags + shift, values[1:], width=0.32, color=colour, label=name, zorder=2)
                label = f"{name}, {100 * self.level:g}% band"
                ax.stairs(band[1:], edges, baseline=-band[1:], fill=True, color=colour, alpha=0.15, label=label)
        ax.axhline(0, color="black", linewidth=0.6)
        ax.use_sticky_edges = False
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Lag", ylabel="Correlation", xlim=(edges[0], edges[-1]), title="Correlogram")
        ax.legend(ncols=2)
        return ax


def autocovariance(x: Data, nlags: int | None = None, *, adjusted: bool = False) -> Floats:
    """Sample autocovariances at lags 0..nlags, divided by n, or by n − k if `adjusted`."""
    series, nlags = _series_and_lags(x, nlags)
    divisors = len(series.values) - adjusted * np.arange(nlags + 1)
    return lag_products(series.values, nlags) / divisors * series.scale * series.scale


def acf(x: Data, nlags: int | None = None, *, adjusted: bool = False) -> Floats:
    """Sample autocorrelations at lags 0..nlags (10·log₁₀ n by default).

    Autocovariances are divided by n, which keeps the values in [−1, 1]. `adjusted` divides by n − k.
    """
    series, nlags = _series_and_lags(x, nlags)
    return _correlations(series, nlags, adjusted)


def pacf(x: Data, nlags: int | None = None, *, adjusted: bool = False) -> Floats:
    """Sample partial autocorrelations at lags 0..nlags: the Yule–Walker solutions for `acf`."""
    series, nlags = _series_and_lags(x, nlags)
    correlations = _correlations(series, nlags, adjusted)
    if not adjusted:
        return _partials(series.values, correlations)
    partials = levinson(correlations)[0]
    singular = np.flatnonzero(np.abs(np.abs(partials[:-1]) - 1) < 1e-14)
    if len(singular):
        raise DegenerateError(
            f"the adjusted autocorrelations of x predict it exactly at lag {singular[0] + 1}, "
            "so later partial autocorrelations are undefined; use adjusted=False"
        )
    return np.concatenate([[1.0], partials])


def correlogram(x: Data, nlags: int | None = None, *, level: float = 0.95) -> Correlogram:
    """The ACF and PACF with their bands, and the AR or MA order that they suggest."""
    series, nlags = _series_and_lags(x, nlags, fewest=1)
    level, n = as_level(level), len(series.values)
    correlations = _correlations(series, nlags, adjusted=False)
    partials = _partials(series.values, correlations)
    acf_errors = np.sqrt((2 * np.cumsum(correlations[:-1] ** 2) - 1) / n)
    pacf_errors = np.full(nlags, 1 / math.sqrt(n))
    quantile = -special.ndtri((1 - level) / 2)
    return Correlogram(
        n=n,
        level=level,
        acf=correlations,
        pacf=partials,
        acf_band=np.concatenate([[0.0], quantile * acf_errors]),
        pacf_band=np.concatenate([[0.0], quantile * pacf_errors]),
        acf_cutoff=_cutoff(correlations[1:], acf_errors, level),
        pacf_cutoff=_cutoff(partials[1:], pacf_errors, level),
    )


def _series_and_lags(x: Data, nlags: int | None, fewest: int = 0) -> tuple[Centred, int]:
    column = as_series(x, min_rows=2)
    if nlags is None:
        nlags = min(int(10 * math.log10(column.rows)), column.rows - 1)
    return centred(column), as_count(nlags, "nlags", low=fewest, high=column.rows - 1)


def _correlations(series: Centred, nlags: int, adjusted: bool) -> Floats:
    products = lag_products(series.varying("its autocorrelation"), nlags)
    if adjusted:
        products = products / (len(series.values) - np.arange(nlags + 1))
    correlations: Floats = products / products[0]
    return correlations


def _partials(values: Floats, correlations: Floats) -> Floats:
    partials, coefficients = levinson(correlations)
    # Levinson's recursion works on squares. It magnifies rounding by about |φ|² over the unexplained share, which is
    # ruinous for a smooth pulse. The lattice gives the same numbers from the series itself, at a pass for each lag.
    with np.errstate(all="ignore"):
        unexplained = np.prod(np.maximum(1 - partials**2, 0))
        if not 1 + coefficients @ coefficients < 2 * len(values) * unexplained:
            partials = _lattice(values, len(partials))
    return np.concatenate([[1.0], partials])


def _lattice(values: Floats, nlags: int) -> Floats:
    """Correlate the forward and backward prediction errors of the series, padded with zeros."""
    padding = np.zeros(nlags)
    forward, backward = np.concatenate([values, padding]), np.concatenate([padding, values])
    partials = np.empty(nlags)
    for lag in range(1, nlags + 1):
        ahead, behind = forward[: len(values) + lag], backward[nlags - lag :]
        partial = partials[lag - 1] = 2 * (ahead @ behind) / (ahead @ ahead + behind @ behind)
        ahead[:], behind[:] = ahead - partial * behind, behind - partial * ahead
    return partials


def _cutoff(values: Floats, errors: Floats, level: float) -> int | None:
    """The first lag, within the first quarter, after which the values pass for noise.

    The next value must lie inside the band. Of the rest, a share 1 − level strays outside by chance, so they fail
    only if too many do, or one goes too far, for chance to explain it.
    """
    chance = 1 - level
    for cutoff in range(min(max(2, len(values) // 4) + 1, len(values))):
        tails = 2 * special.ndtr(-np.abs(values[cutoff:]) / errors[cutoff])
        strays = np.count_nonzero(tails < chance)
        too_many = strays > 0 and special.bdtrc(strays - 1, len(tails), chance) < chance / 2
        if tails[0] >= chance and not too_many and tails.min() * len(tails) >= chance / 2:
            return cutoff
    return None


def _describe_cutoff(cutoff: int | None) -> str:
    return "tails off" if cutoff is None else f"cuts off after lag {cutoff}"

"""ARIMA, seasonal or not, by exact maximum likelihood, its forecasts, and the choice of its orders."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from numeric.errors import ConvergenceError, DegenerateError, InputError, NonStationaryError, ShapeError
from numeric.gram import binary_scale, shifted
from numeric.inputs import Data, Floats, Table, as_column, as_count, as_level, require_choice
from numeric.results import Summary
from numeric.timeseries.arma_likelihood import ArmaFit, fit_arma
from numeric.timeseries.dates import on_grid, read_series
from numeric.timeseries.estimates import LikelihoodFit
from numeric.timeseries.forecast import Forecast
from numeric.timeseries.seasonal_likelihood import Orders, SeasonalFit, differences_of, fit_seasonal
from numeric.timeseries.series import centred, run_filter
from numeric.timeseries.smoothing import differenced


class _Scaled(NamedTuple):
    """A fit to (x − origin) / scale, whose differences have had `offset` taken from them."""

    fit: ArmaFit | SeasonalFit
    scale: float
    origin: float = 0.0
    offset: float = 0.0
    last_differences: tuple[float, ...] = ()


@dataclass(frozen=True, repr=False, eq=False)
class Arima(LikelihoodFit):
    """`mean` is that of the differenced series, and `sigma` the standard deviation of the noise.

    `coef` is (ar, ma, seasonal_ar, seasonal_ma, mean), with standard errors from the observed information. `residuals`
    are the n one-step forecast errors: there is none at a gap, or for a value that differencing uses up.
    """

    order: tuple[int, int, int]
    ar: Floats
    ma: Floats
    seasonal_order: tuple[int, int, int, int] | None
    seasonal_ar: Floats
    seasonal_ma: Floats
    mean: float
    sigma: float
    residuals: Floats
    _scaled: _Scaled

    @property
    def sigma2(self) -> float:
        return self.sigma * self.sigma

    @property
    def intercept(self) -> float:
        """φ₀ = μ·Φ(1), the constant in the model's equation."""
        return self.mean * math.fsum([1, *-self.ar]) * math.fsum([1, *-self.seasonal_ar])

    @property
    def gaps(self) -> int:
        """The number of missing values in the series."""
        return int(np.isnan(self.series).sum())

    @property
    def parameters(self) -> int:
        return len(self.coef) + 1

    def forecast(self, steps: int = 10, *, level: float = 0.95) -> Forecast:
        """The mean of each future value given the whole sample, with its interval."""
        steps, level, fit = as_count(steps, "steps", low=1), as_level(level), self._scaled.fit
        if isinstance(fit, SeasonalFit):
            mean, se = (self._scaled.scale * path for path in fit.forecast(steps))
            mean += self._scaled.origin + self._scaled.offset
        else:
            mean, se = self._from_states(fit, steps)
        return Forecast(self.name, self.series, mean, se, level, self._calendar)

    def _from_states(self, fit: ArmaFit, steps: int) -> tuple[Floats, Floats]:
        memory, p = fit.states.shape[1], len(fit.ar)
        hidden = np.hstack([fit.states, np.zeros((len(fit.states), steps))])
        for t in range(memory, memory + steps):
            hidden[:, t] = hidden[:, t - p : t] @ fit.ar[::-1]
        paths = run_filter([1.0, *fit.ma], [1.0], hidden)[:, memory:]
        response = run_filter([1.0, *fit.ma], [1.0, *-fit.ar], np.eye(1, steps)[0])
        mean, state_errors = self.mean + paths[0] * (self.sigma / math.sqrt(fit.sigma2)), paths[1:]
        for last in reversed(self._scaled.last_differences):
            mean, response, state_errors = last + mean.cumsum(), response.cumsum(), state_errors.cumsum(axis=1)
        return mean, self.sigma * np.sqrt(np.cumsum(response**2) + np.sum(state_errors**2, axis=0))

    def summary(self) -> Summary:
        notes = []
        if self._scaled.fit.on_boundary:
            notes.append(
                "An MA root lies on the unit circle, so the terms of its factor have no standard errors. "
                "The series may be over-differenced, or the orders too high."
            )
        elif np.isnan(self.se).any():
            notes.append("The coefficients are not identified, so they have no standard errors. Lower the orders.")
        facts = self._facts() | ({"Gaps": self.gaps} if self.gaps else {}) | {"Noise variance": self.sigma2}
        return Summary(f"ARIMA{self.order}{self.seasonal_order or ''} of {self.name}", facts, self._tables(), notes)


def arima(
    x: Data,
    order: tuple[int, int, int],
    seasonal_order: tuple[int, int, int, int] | None = None,
    *,
    mean: bool | None = None,
    ma_sign: int = 1,
) -> Arima:
    """Fit φ(B)Φ(Bˢ)((1 − B)ᵈ(1 − Bˢ)ᴰx − μ) = θ(B)Θ(Bˢ)ε by its exact Gaussian likelihood.

    `order` is (p, d, q) and `seasonal_order` (P, D, Q, s). Missing values are gaps. For a seasonal model, so are dates
    that the series skips.

    By default μ is fitted if nothing is differenced, and is zero otherwise; `mean=True` then fits a drift. The AR parts
    are stationary, and the MA parts invertible or on the edge of it. `ma_sign=-1` reports MA terms that are subtracted.
    """
    orders = _read_orders(order, seasonal_order)
    require_choice(ma_sign, "ma_sign", (1, -1))
    require_choice(mean, "mean", (None, True, False))
    lost, is_seasonal = len(orders.differencing) - 1, any(orders[3:6])
    with_mean = lost == 0 if mean is None else bool(mean)
    count = len(orders.is_ar) + with_mean
    column, calendar = read_series(x, min_rows=lost + count + 2)
    if is_seasonal:
        column, calendar = on_grid(column, calendar, orders.period)
    series = column.values[:, 0].astype(np.float64)
    if (observed := int(np.count_nonzero(~np.isnan(series)))) < (needed := lost + count + 2):
        raise ShapeError(f"x has {observed} values beside its gaps, but needs at least {needed}")
    if observed <= lost + orders.period * bool(orders.P + orders.Q):
        raise ShapeError(f"x has {observed - lost} values once differenced, too few for terms at lag {orders.period}")
    scaled = (_fit_by_filter if is_seasonal or observed < len(series) else _fit_plainly)(column, orders, with_mean)
    fit, scale = scaled.fit, scaled.scale
    coefficients, fitted_mean = fit.coefficients * np.where(orders.is_ar, 1, ma_sign), scaled.offset + scale * fit.mean
    ar, ma, seasonal_ar, seasonal_ma = parts = orders.split(coefficients)
    names = [
        f"{stem}{lag + 1}"
        for stem, part in zip(("ar", "ma", "sar", "sma"), parts, strict=True)
        for lag in range(len(part))
    ]
    return Arima(
        name=column.names[0] if column.named else "x",
        series=series,
        n=len(fit.residuals),
        names=(*names, "drift" if lost else "mean")[:count],
        coef=np.append(coefficients, fitted_mean)[:count],
        se=(np.sqrt(fit.covariance.diagonal()) * np.append(np.ones(len(names)), scale))[:count],
        loglik=fit.loglik - len(fit.residuals) * math.log(scale),
        _calendar=calendar,
        order=orders[:3],
        ar=ar,
        ma=ma,
        seasonal_order=orders[3:] if is_seasonal else None,
        seasonal_ar=seasonal_ar,
        seasonal_ma=seasonal_ma,
        mean=fitted_mean,
        sigma=scale * math.sqrt(fit.sigma2),
        residuals=scale * fit.residuals,
        _scaled=scaled,
    )


def select_arima(
    x: Data,
    d: int = 0,
    *,
    seasonal_order: tuple[int, int, int, int] | None = None,
    max_p: int = 3,
    max_q: int = 3,
    criterion: Literal["aic", "bic"] = "bic",
    mean: bool | None = None,
) -> Arima:
    """The ARIMA(p, d, q) with the least BIC or AIC, among the orders whose likelihood has a maximum.

    A `seasonal_order` is held fixed.
    """
    require_choice(criterion, "criterion", ("aic", "bic"))
    d, max_p, max_q = as_count(d, "d"), as_count(max_p, "max_p"), as_count(max_q, "max_q")
    fits = []
    for p, q in itertools.product(range(max_p + 1), range(max_q + 1)):
        try:
            fits.append(arima(x, (p, d, q), seasonal_order, mean=mean))
        except (ConvergenceError, NonStationaryError):
            continue
    if not fits:
        raise ConvergenceError("no order has a maximum of its likelihood; x may need differencing once more")
    return min(fits, key=lambda fit: fit.aic if criterion == "aic" else fit.bic)


def _read_orders(order: Data, seasonal_order: Data) -> Orders:
    if np.array(order, dtype=object).shape != (3,):
        raise InputError(f"order must be three whole numbers (p, d, q), but is {order!r}")
    counts = [as_count(count, f"{letter} in order") for count, letter in zip(order, "pdq", strict=True)]
    if seasonal_order is None:
        return Orders(*counts)
    if np.array(seasonal_order, dtype=object).shape != (4,):
        raise InputError(f"seasonal_order must be four whole numbers (P, D, Q, period), but is {seasonal_order!r}")
    seasonal = [
        as_count(count, f"{name} in seasonal_order") for count, name in zip(seasonal_order, "PDQ", strict=False)
    ]
    period = as_count(seasonal_order[3], "the period in seasonal_order", low=2) if any(seasonal) else 1
    return Orders._make([*counts, *seasonal, period])


def _fit_plainly(column: Table, orders: Orders, with_mean: bool) -> _Scaled:
    d = orders.d
    standard, offset, scale = _standardised(differenced(column, d) if d else column.values, with_mean)
    _require_noise(column, d, scale if standard.any() else 0.0)
    tail = as_column(column.values[-d - 1 :])
    last = tuple(float(differenced(tail, times)[-1]) for times in range(d))
    return _Scaled(fit_arma(standard, orders.p, orders.q, with_mean), scale, 0.0, offset, last)


def _fit_by_filter(column: Table, orders: Orders, with_mean: bool) -> _Scaled:
    values, times = column.values[:, 0], orders.d + orders.D
    seen = ~np.isnan(values)
    column._replace(values=np.where(seen, values, 0)[:, None]).require_finite()
    origin = values[seen][0] if times or with_mean else 0
    x = np.empty(len(values))
    shifted(values, np.asarray(origin), x)
    x = x[int(seen.argmax()) :]
    standard, _, scale = _standardised(differences_of(x, orders), with_mean)
    _require_noise(as_column(values[seen]), times, scale if standard.any() else 0.0)
    fit = fit_seasonal(x / scale, orders, with_mean)
    return _Scaled(fit, scale, origin=float(origin)) if times else _Scaled(fit, scale, offset=float(origin))


def _require_noise(column: Table, differences: int, scale: float) -> None:
    """Differences of 0.1·t are constant but for rounding, which is no noise to fit."""
    is_rounded = differences and column.values.dtype.kind == "f"
    if scale <= (2.0 ** (differences - 54) * float(np.abs(column.values).max()) if is_rounded else 0.0):
        raise DegenerateError(f"x is constant{' once differenced' if differences else ''}, so it has no noise to model")


def _standardised(data: Data, centre: bool) -> tuple[Floats, float, float]:
    """Values of mean square 1 (or all zero), with the offset and scale that restore them."""
    column = as_column(data)
    if centre:
        series = centred(column)
        values, offset, scale = series.values, series.mean, series.scale
    else:
        values, offset, scale = column.floats()[:, 0], 0.0, float(binary_scale(column.values)[0])
        values = values / scale
    size = math.sqrt(values @ values / len(values)) or 1.0
    return values / size, offset, scale * size
